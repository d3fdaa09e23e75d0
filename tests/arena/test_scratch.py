"""A bot's scratch folder has a cap, and the machine's failures are not a bot's."""

import json
import os
import subprocess

import pytest
from support import SNAKERY, bot, by_name, skip_unless, write

import snakery
from snakery.worker import scratch

TOP = "import os, tempfile, time; folder = tempfile.gettempdir(); kept = []"
NEW = "open(f'{folder}/{n}', 'wb')"
FILLERS = {
    "writes": f"for n in range(6): {NEW}.write(bytes(15 << 20))",
    "reserves": f"for n in range(6): f = {NEW}; os.posix_fallocate(f.fileno(), 0, 15 << 20)",
    "has holes": f"for n in range(6): {NEW}.truncate(15 << 20)",
    "has many": f"for n in range(1100): {NEW}.close()",
    "hides": "kept += [tempfile.TemporaryFile() for _ in range(6)]\n"
    "for file in kept: file.write(bytes(15 << 20))",
    "nests": "os.chdir(folder)\nfor _ in range(1100): os.mkdir('deep'); os.chdir('deep')",
}


@pytest.mark.linux
@pytest.mark.parametrize("name", FILLERS)
def test_a_bot_that_fills_its_scratch_is_out_alone(tmp_path, name):
    filler = bot("print(folder)", "global kept", FILLERS[name], "while True: pass", top=TOP)
    files = {"ada/submission.py": filler, "bob/submission.py": bot("print('hi')", "return 'up'")}
    results = snakery.run("sneks", write(tmp_path, files), games=1, seed=0, turn_limit=2)
    (fault,) = by_name(results)["ada"].faults
    assert fault.kind == "forbidden" and "64 MB" in fault.message
    assert by_name(results)["bob"].faults == []
    assert not os.path.lexists(results.output["ada"].split()[0])


def test_a_bot_may_write_more_than_the_cap_if_it_deletes_as_it_goes(tmp_path):
    source = bot("tempfile.TemporaryFile().write(bytes(15 << 20))", "return 'up'", top=TOP)
    write(tmp_path, {"submission.py": source})
    (ada,) = snakery.run("sneks", tmp_path, games=1, turn_limit=8).players
    assert ada.faults == []


@pytest.mark.linux
def test_removal_reaches_any_depth_and_follows_no_link(tmp_path, monkeypatch):
    write(tmp_path, {"marks/ada.txt": "A"})
    monkeypatch.chdir(folder := scratch.make_folder(str(tmp_path)))
    for _ in range(1100):
        os.mkdir("a long name")  # noqa: PTH102
        os.chdir("a long name")
    os.symlink(tmp_path / "marks", "link")  # noqa: PTH211
    os.mkdir("locked", 0)  # noqa: PTH102
    scratch.remove_folder(folder)
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["ada.txt", "marks"]


def on_a_small_disk(tmp_path, *arguments):
    """Run the command with a temp folder of 4 MB."""
    skip_unless("linux")
    if subprocess.run("unshare -Urm true", shell=True, capture_output=True).returncode:
        pytest.skip("needs to mount a file system")
    (disk := tmp_path / "disk").mkdir()
    mount = 'mount -t tmpfs -o size=4m none "$TMPDIR" && exec "$@"'
    line = ["unshare", "-Urm", "sh", "-c", mount, "sh", *SNAKERY, *map(str, arguments)]
    return subprocess.run(line, capture_output=True, text=True, env=os.environ | {"TMPDIR": disk})


FILL = "open(folder + '/a', 'wb', 0).write(bytes(8 << 20))"


@pytest.mark.parametrize(
    "lines",
    [
        [FILL, FILL],
        [f"with suppress(OSError): {FILL}", "return 'up'"],
        [FILL, "tempfile.tempdir = None", "tempfile.gettempdir()"],
    ],
)
def test_a_full_disk_stops_the_run_and_blames_nobody(tmp_path, lines):
    write(tmp_path, {"ada.py": bot(*lines, top=TOP + "; from contextlib import suppress")})
    run = on_a_small_disk(tmp_path, "run", "sneks", tmp_path / "ada.py", "--games", 1)
    assert run.returncode and "No space left" in run.stderr and "Traceback" not in run.stderr
    assert "ada.py" not in run.stdout


def test_printing_needs_no_disk(tmp_path):
    lines = ["print('x' * 9000)", "os.write(1, bytes(2 << 20))", "return 'up'"]
    write(tmp_path, {"ada.py": bot(*lines, top="import os")})
    options = ["--games", 1, "--set", "turn_limit=3", "--json"]
    run = on_a_small_disk(tmp_path, "run", "sneks", tmp_path / "ada.py", *options)
    assert json.loads(run.stdout)["players"][0]["faults"] == []


def test_a_bot_cannot_stop_the_run_by_claiming_a_full_disk(tmp_path):
    write(tmp_path, {"submission.py": bot("raise OSError(28, os.strerror(28))", top=TOP)})
    (fault,) = snakery.run("sneks", tmp_path, games=1).players[0].faults
    assert fault.kind == "exception"
