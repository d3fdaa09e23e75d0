"""The command where things are not as they should be: the cache, the disk, the pipe."""

import os
import shutil
import subprocess
import sys

import pytest
from support import CLASS, ROOT, SNAKERY, command

from snakery.study.study_folder import StudyFolder

ONE_GAME = ["run", "classic", "greedy", "--games", "1", "--seed", "1", "--json"]
REPLAY = ROOT / "tests" / "stored" / "sneks-v1.replay"


def caching_in(folder):
    return os.environ | {"SNAKERY_CACHE": str(folder)}


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    """Filled by two first runs at once."""
    folder = tmp_path_factory.mktemp("cache")
    options = {"env": caching_in(folder), "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    runs = [subprocess.Popen([*SNAKERY, *ONE_GAME], **options, text=True) for _ in range(2)]
    (first, said), (second, also_said) = (run.communicate() for run in runs)
    assert "compiled only once" in said + also_said
    assert first.partition('"players"')[2] == second.partition('"players"')[2] != ""
    return folder


def test_a_first_run_compiles_only_what_it_needs_and_the_next_nothing(cache):
    assert list(cache.glob("*/*.classic.*")) and not list(cache.glob("*/*.sneks.*"))
    run = command(*ONE_GAME, env=caching_in(cache))
    assert (run.returncode, run.stderr) == (0, "")


def test_a_damaged_cache_mends_itself(cache, tmp_path):
    shutil.copytree(cache, tmp_path, dirs_exist_ok=True)
    for pattern in ("*/*.self_play.*.nbi", "*/*.advance.*.nbc"):
        for file in tmp_path.glob(pattern):
            file.write_bytes(file.read_bytes()[:30])
    runs = [command(*ONE_GAME, env=caching_in(tmp_path)) for _ in range(2)]
    assert [(run.returncode, "Compiling" in run.stderr) for run in runs] == [(0, True), (0, False)]


def test_a_cache_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    run = command(*ONE_GAME, env=caching_in(tmp_path / "file" / "cache"))
    assert run.returncode == 0 and "set SNAKERY_CACHE" in run.stderr


PRINTING = {
    "help": ["--help"],
    "list": ["list"],
    "new": ["new", "ada"],
    "run": ONE_GAME[:-1],
    "json": ONE_GAME,
    "validate": ["validate", CLASS / "reckless", "--games", "1"],
    "verify": ["verify", REPLAY],
}


def printing_to(file, arguments, folder):
    line = [*SNAKERY, *arguments]
    run = subprocess.run(line, stdout=file, stderr=subprocess.PIPE, text=True, cwd=folder)
    return run.returncode, [said for said in run.stderr.splitlines() if "Compiling" not in said]


@pytest.mark.parametrize("name", PRINTING)
def test_a_closed_pipe_ends_it_quietly(name, tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as pipe:
        assert printing_to(pipe, PRINTING[name], tmp_path) == (141, [])


@pytest.mark.posix
def test_it_runs_with_no_output_at_all():
    assert command(*ONE_GAME[:-1], preexec_fn=lambda: os.close(1)).returncode == 0


@pytest.mark.skipif(not os.access("/dev/full", os.W_OK), reason="needs /dev/full")
@pytest.mark.parametrize("name", ["list", "run", "verify"])
def test_output_that_is_lost_is_an_error(name, tmp_path):
    with open("/dev/full", "wb") as full:  # noqa: PTH123
        status, said = printing_to(full, PRINTING[name], tmp_path)
    assert (status, said) == (2, ["Error: No space left on device."])


def with_room_for(size):
    import resource

    return {
        "preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
        "env": os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},  # Python would keep a cut .pyc
    }


@pytest.mark.parametrize("name", ["a.png", "a.html"])
@pytest.mark.posix
def test_a_full_disk_leaves_the_earlier_recording(name, tmp_path):
    (tmp_path / name).write_text("earlier")
    run = command("record", REPLAY, name, cwd=tmp_path, **with_room_for(100))
    assert run.returncode == 2 and f"too large: {name}" in run.stderr
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.posix
def test_a_full_disk_leaves_the_earlier_study(tmp_path):
    StudyFolder(tmp_path, []).replace_study({"old.csv": b"1", "report.html": b"earlier"})
    script = "from snakery.study.study_folder import *\n"
    script += "StudyFolder(Path(), []).replace_study({'a.csv': bytes(999)})"
    line, options = [sys.executable, "-c", script], {"cwd": tmp_path, "capture_output": True}
    assert b"too large" in subprocess.run(line, **options, **with_room_for(500)).stderr
    assert (tmp_path / "old.csv").exists() and (tmp_path / "report.html").read_text() == "earlier"
