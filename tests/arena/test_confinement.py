"""The guards, tried only on files, listeners and processes that these tests set up."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from support import bot, write

import snakery
from snakery.players.sandbox import launcher
from snakery.worker.confine import missing_guards

pytestmark = pytest.mark.skipif(bool(missing_guards()), reason="needs Landlock and libseccomp")

IMPORTS = "import fcntl, os, resource, signal, socket, subprocess, sys, tempfile"


def attempt(folder, *lines, games=1):
    write(folder, {"class/ada/submission.py": bot(*lines, "return 'up'", top=IMPORTS)})
    return snakery.run("sneks", folder / "class" / "ada", games=games, jobs=1, turn_limit=1)


def is_refused(folder, *lines):
    return [fault.kind for fault in attempt(folder, *lines).players[0].faults] == ["forbidden"]


@pytest.mark.parametrize(
    "line",
    [
        "open('../../class/bob/submission.py')",
        "os.listdir('..')",
        "open('../../marks.txt', 'a')",
        "open('notes.txt', 'w')",
        "os.remove('submission.py')",
        "os.truncate('../../marks.txt', 0)",
        "os.chmod('../../marks.txt', 0o777)",
        "os.utime('../../marks.txt', (0, 0))",
        "os.open('../../marks.txt', os.O_ACCMODE)",
        "fcntl.fcntl(open('a.txt'), fcntl.F_SETLEASE, fcntl.F_RDLCK)",
        "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, os.getpid())",
        "os.fork()",
        "subprocess.run([sys.executable, '-c', ''])",
    ],
)
def test_files_and_processes_are_out_of_reach(tmp_path, line):
    write(tmp_path, {"class/bob/submission.py": bot(), "marks.txt": "A", "class/ada/a.txt": ""})
    before = (tmp_path / "marks.txt").stat()
    assert is_refused(tmp_path, line.replace("../..", str(tmp_path)))
    assert (tmp_path / "marks.txt").stat() == before


@pytest.mark.parametrize(
    ("family", "kind"),
    [("AF_INET", "SOCK_STREAM"), ("AF_INET", "SOCK_DGRAM"), ("AF_UNIX", "SOCK_STREAM")],
)
def test_there_is_no_network(tmp_path, family, kind):
    with socket.socket(getattr(socket, family), getattr(socket, kind)) as listener:
        listener.bind(str(tmp_path / "s") if family == "AF_UNIX" else ("127.0.0.1", 0))
        if kind == "SOCK_STREAM":
            listener.listen()
        opened = f"s = socket.socket(socket.{family}, socket.{kind})"
        assert is_refused(
            tmp_path, opened, f"s.connect({listener.getsockname()!r})", "s.send(b'x')"
        )


def test_other_processes_cannot_be_signalled_or_read(tmp_path):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as other:
        assert is_refused(tmp_path, f"os.kill({other.pid}, signal.SIGKILL)")
        assert is_refused(tmp_path, f"open('/proc/{other.pid}/environ')")
        other.communicate(b"\n")
    assert other.returncode == 0


def test_the_memory_cap_cannot_be_lifted(tmp_path):
    results = attempt(tmp_path, "resource.setrlimit(resource.RLIMIT_DATA, (-1, -1))")
    assert "not allowed" in results.players[0].faults[0].message


def test_the_environment_is_clean(tmp_path, monkeypatch):
    monkeypatch.setenv("TEACHERS_TOKEN", "hunter2")
    printed = attempt(tmp_path, "print(dict(os.environ))").output["ada"]
    assert "HOME" in printed and "hunter2" not in printed


def test_scratch_is_private_to_one_game(tmp_path):
    lines = ["folder = tempfile.gettempdir()", "assert not os.listdir(folder)"]
    results = attempt(
        tmp_path, *lines, "open(folder + '/a', 'w').write('a')", "print(folder)", games=2
    )
    assert results.players[0].faults == []
    first, label, second = results.output["ada"].splitlines()
    assert label == "[game 2]" and not Path(first).exists() and not Path(second).exists()


def test_a_readable_file_takes_no_ioctl(tmp_path):
    get_flags = "fcntl.ioctl(open('submission.py'), 0x80086601, bytes(8))"
    assert "Inappropriate ioctl" in attempt(tmp_path, get_flags).players[0].faults[0].message


def test_a_project_on_the_import_path_shows_only_its_packages(tmp_path, monkeypatch):
    files = {"course/__init__.py": "", "marks.txt": "A", "class/bob/submission.py": bot()}
    project = write(tmp_path / "project", files)
    command = launcher._python
    monkeypatch.setattr(launcher, "_python", lambda module: [*command(module), str(project)])
    assert attempt(tmp_path, "import course").players[0].faults == []
    for name in ("marks.txt", "class/bob/submission.py"):
        assert is_refused(tmp_path, f"open({str(project / name)!r})")


def test_nothing_of_a_bot_stays_in_the_memory_that_workers_inherit(tmp_path):
    secret = "a secret of Ada's"
    lines = [f"print({secret!r})", f"open(tempfile.gettempdir() + {'/' + secret!r}, 'w')"]
    with launcher.fork_server():
        assert secret in attempt(tmp_path, *lines).output["ada"]
        (server,) = [
            one for one in psutil.Process().children() if "fork_server" in str(one.cmdline())
        ]
        with Path(f"/proc/{server.pid}/mem").open("rb") as file:
            memory = b""
            for region in server.memory_maps(grouped=False):
                if "w" in region.perms:
                    start, end = (int(address, 16) for address in region.addr.split("-"))
                    memory += os.pread(file.fileno(), end - start, start)
    assert b"snakery.worker" in memory and secret.encode() not in memory
