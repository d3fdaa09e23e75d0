"""The systemd unit in the examples. Its restrictions need systemd itself, and are not applied."""

import configparser
import os
import shlex
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from leagues import League, is_alive, secret_in, wait_for
from support import ROOT, wait_until

from snakery.core.compiler.cache import cache_folder

UNIT = ROOT / "examples/snakery-league.service"
SAFE_BOT = """
from snakery.sneks import Direction, Snek

class CustomSnek(Snek):
    def get_next_action(self):
        return max(Direction, key=self.look).get_action()
"""


@pytest.fixture
def unit(tmp_path):
    """The unit with only its folders and its port changed."""
    text = UNIT.read_text("utf-8")
    for given, here in {
        "/opt/snakery/bin": Path(sys.executable).parent,
        "/var/lib/snakery": tmp_path,
        "/var/cache/snakery": cache_folder().parent,
        "/run/": f"{tmp_path}/",
        "--port 8000": "--port 0",
    }.items():
        assert given in text
        text = text.replace(given, str(here))
    (tmp_path / UNIT.name).write_text(text)
    return tmp_path / UNIT.name


def service_in(unit):
    parser = configparser.ConfigParser(strict=False, interpolation=None)
    parser.read(unit)
    return parser["Service"]


def launch(service, *arguments):
    """Start the command as systemd does, with a file in place of the journal."""
    home = Path(service["WorkingDirectory"])
    variables = dict(pair.split("=", 1) for pair in shlex.split(service["Environment"]))
    links = Path(service["StandardOutput"].removeprefix("truncate:"))
    with links.open("w") as output, (home / "journal").open("w") as journal:
        return psutil.Popen(
            [*shlex.split(service["ExecStart"]), *arguments],
            cwd=home,
            env={"PATH": os.defpath, "HOME": str(home), "TMPDIR": str(home), **variables},
            umask=int(service["UMask"], 8),
            start_new_session=True,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=journal,
        )


class Service(League):
    def __init__(self, service):
        self.process, self._log = launch(service), Path(service["WorkingDirectory"], "journal")
        self._wait_for_links(Path(service["StandardOutput"].removeprefix("truncate:")).read_text)

    def stop(self, how):
        """Whatever is asked for, systemd sends SIGTERM to all of a service's processes."""
        family = [self.process, *self.process.children(recursive=True)]
        for process in family:
            with suppress(psutil.NoSuchProcess):
                process.terminate()
        assert self.process.wait(30) in (0, -signal.SIGTERM)  # systemd takes these as clean.
        wait_until(lambda: not any(map(is_alive, family)), 30)


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
def test_systemd_finds_no_fault_in_it(unit):
    checked = subprocess.run(
        ["systemd-analyze", "verify", unit], capture_output=True, text=True, check=False
    )
    assert checked.returncode == 0, checked.stderr
    assert unit.name not in checked.stderr  # An unknown key is only a warning.


def test_it_serves_a_class_and_carries_on_after_a_stop(unit):
    with Service(service_in(unit)) as first:
        assert first.listener.ip == "127.0.0.1"
        ada = first.student("Ada", SAFE_BOT)
        wait_for(ada, "/bot/goals", "You have [1-9]")
        assert not any(secret_in(link) in first.log for link in first.links.values())
    with Service(service_in(unit)) as second:
        wait_for(second.enter(ada.link), "/bot/goals", "You have [1-9]")
        assert "Ada" in second.enter(first.links["Organiser"]).get("/organiser").text


def test_bad_input_ends_it_with_the_status_that_prevents_a_restart(unit):
    service = service_in(unit)
    assert launch(service, "--roster=absent.csv").wait() == int(service["RestartPreventExitStatus"])
    assert "absent.csv" in unit.with_name("journal").read_text()
