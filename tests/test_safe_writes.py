"""Writing replaces only the file that is named, and deletes only what it made."""

import os
import subprocess
import sys

import pytest
from support import hold_open, write

from snakery import InputError
from snakery.storage import files

KILLED_WHILE_WRITING = """
import os, pathlib, sys
from snakery.storage import files
with files.atomically(pathlib.Path(sys.argv[1])):
    os._exit(0)
"""


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_two_writers_of_one_file_do_not_share_a_temporary_one(tmp_path):
    with files.atomically(tmp_path / "a") as first:
        first.write_text("first")
        files.write_bytes(tmp_path / "a", b"second")
    assert names(tmp_path) == ["a"] and (tmp_path / "a").read_text() == "first"


@pytest.mark.posix
def test_a_name_may_be_as_long_as_the_system_allows(tmp_path):
    files.write_bytes(tmp_path / ("a" * 250), b"")
    assert names(tmp_path) == ["a" * 250]


def test_only_leftovers_of_the_named_files_are_removed(tmp_path):
    subprocess.run([sys.executable, "-c", KILLED_WHILE_WRITING, tmp_path / "a.csv"], check=True)
    (leftover,) = names(tmp_path)
    write(tmp_path, {".1.partial.a.csv": "mine"})
    files.remove_leftovers(tmp_path, "b.csv")
    assert leftover in names(tmp_path)
    files.remove_leftovers(tmp_path, "*.csv")
    assert names(tmp_path) == [".1.partial.a.csv"]


@pytest.mark.posix
def test_a_pipe_or_device_is_never_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with pytest.raises(InputError, match="device or a pipe"):
        files.write_bytes(pipe, b"")
    assert pipe.is_fifo()


def test_a_file_that_is_open_elsewhere(tmp_path, monkeypatch):
    write(tmp_path, {"a.csv": "old", "a (2).csv": "mine"})
    held = hold_open(monkeypatch, tmp_path / "a.csv")
    with pytest.raises(files.InUse, match=r"Close the program.*a\.csv"):
        files.write_bytes(tmp_path / "a.csv", b"new")
    files.write_bytes(tmp_path / "a.csv", b"new", or_beside=True)
    found = {path.name: path.read_text() for path in tmp_path.iterdir()}
    assert found == {"a.csv": "old", "a (2).csv": "mine", "a (3).csv": "new"}

    monkeypatch.setattr("time.sleep", lambda seconds: held.clear())
    files.write_bytes(tmp_path / "a.csv", b"after a scan")
    assert (tmp_path / "a.csv").read_text() == "after a scan"
