"""Archives of every kind, sound and not. At most their own student's row suffers."""

import errno
import io
import stat
import tarfile
import tempfile
import unicodedata
import zipfile

import py7zr
import pytest
from finding import BOT, PAIR, S, bots, faults, find, limit_students
from hypothesis import given, settings
from hypothesis import strategies as st
from layouts import seven_zipped, tarred, zipped
from support import bot, write

from snakery import InputError
from snakery.players.handins import Workspace
from snakery.players.handins.archives import Unpacker

PACKERS = {
    "zip": zipped,
    "bzip2.zip": lambda files: zipped(files, zipfile.ZIP_BZIP2),
    "lzma.zip": lambda files: zipped(files, zipfile.ZIP_LZMA),
    "tar": lambda files: tarred(files, ""),
    "tar.gz": tarred,
    "tgz": tarred,
    "tar.bz2": lambda files: tarred(files, "bz2"),
    "tar.xz": lambda files: tarred(files, "xz"),
    "7z": seven_zipped,
    "renamed.zip": seven_zipped,
}
each_format = pytest.mark.parametrize("kind", PACKERS)


def with_bobs(folder, content, kind="zip"):
    """A class of Ada and Bob, who handed in this archive."""
    extension = kind.rpartition(".")[2] if kind.endswith("zip") else kind
    return write(folder, bots(f"ada/{S}") | {f"bob.{extension}": content})


@pytest.fixture
def small_limits(monkeypatch):
    limit_students(monkeypatch, 1 << 20, 20)


@each_format
def test_every_format_gives_its_files(tmp_path, kind):
    files = {f"p/{S}": BOT.encode(), "p/données/a.txt": b"1", "p/empty.txt": b""}
    found = find(with_bobs(tmp_path, PACKERS[kind](files), kind))
    assert (found.bots["bob"], found.files["bob"]) == (f"p/{S}", files)


@each_format
@settings(max_examples=30)
@given(place=st.integers(0, 600), byte=st.integers(0, 255), cut=st.booleans())
def test_damage_costs_at_most_that_students_row(tmp_path_factory, kind, place, byte, cut):
    content = bytearray(PACKERS[kind](bots(S)))
    place %= len(content)
    content[place : None if cut else place + 1] = [byte]
    found = find(with_bobs(tmp_path_factory.mktemp("class"), bytes(content), kind))
    assert list(found.bots) == ["ada", "bob"] and found.bots["ada"] == S


@pytest.mark.parametrize(
    ("content", "kind", "words"),
    [
        (b"Rar!\x1a\x07\x01\x00", "rar", "RAR archive"),
        (b"Rar!\x1a\x07\x01\x00", "zip", "RAR archive"),
        (b"", "zip", "damaged"),
        (seven_zipped(bots(S), password="x"), "7z", "password"),
        (zipped(bots(S)).replace(b"\x14\0\0\0\x08", b"\x14\0\1\0\x08"), "zip", "password"),
    ],
    ids=["rar", "renamed rar", "empty", "locked 7z", "locked zip"],
)
def test_an_archive_that_cannot_be_opened_says_why(tmp_path, content, kind, words):
    fault = find(with_bobs(tmp_path, content, kind)).entries["bob"].fault
    assert fault.kind == "missing" and f"bob.{kind}" in fault.message and words in fault.message
    with pytest.raises(InputError, match=words):
        find(tmp_path / f"bob.{kind}")


def test_damaged_data_in_a_class_zip_faults_only_its_student(tmp_path):
    content = bytearray(zipped(PAIR, zipfile.ZIP_LZMA))
    content[60:70] = bytes(range(200, 210))
    found = find(write(tmp_path, {"class.zip": bytes(content)}) / "class.zip")
    assert found.bots == {"ada": None, "bob": S}
    assert found.entries["ada"].fault.message == f"{S} is damaged."


def test_an_undecodable_name_in_a_class_zip_harms_nobody(tmp_path):
    content = zipped(PAIR | {"bob/é.txt": ""}).replace("bob/é".encode(), b"bob/\xff\xfe")
    assert find(write(tmp_path, {"c.zip": content}) / "c.zip").bots == {"ada": S, "bob": S}


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_utf8_names_without_the_flag(tmp_path, form):
    names = [unicodedata.normalize(form, n).encode() for n in (f"Zoë/{S}", "Zoë/données.txt")]
    code, data = "a" * len(names[0]), "b" * len(names[1])
    content = zipped({code: bot(top="open('données.txt')"), data: ""} | bots(f"bob/{S}"))
    content = content.replace(code.encode(), names[0]).replace(data.encode(), names[1])
    assert faults(write(tmp_path, {"c.zip": content}) / "c.zip") == {"Zoë": None, "bob": None}


def test_a_zip_from_powershell(tmp_path):
    assert find(with_bobs(tmp_path, zipped(bots(f"p\\{S}")))).bots["bob"] == f"p/{S}"


@pytest.mark.parametrize("pack", [zipped, tarred])
@given(st.lists(st.sampled_from(["..", "/", "\\", "a", "C:", "."]), max_size=7).map("".join))
def test_an_archive_cannot_write_outside_its_place(tmp_path_factory, pack, prefix):
    folder = write(tmp_path_factory.mktemp("zip"), {"a.zip": pack({f"{prefix}/x.py": "x"})})
    workspace = Workspace()
    target = Unpacker(workspace).unpack(folder / "a.zip")
    assert len(list(target.rglob("x.py"))) == 1 and list(target.parent.iterdir()) == [target]
    workspace.close()


@pytest.mark.posix
def test_links_in_archives_lead_nowhere(tmp_path):
    secret = write(tmp_path, {"marks.csv": "A", f"source/{S}": BOT}) / "marks.csv"
    (tmp_path / "source/link").symlink_to("../marks.csv")
    (tmp_path / "class").mkdir()
    with zipfile.ZipFile(tmp_path / "class/a.zip", "w") as archive:
        archive.writestr(S, BOT)
        (link := zipfile.ZipInfo("link")).external_attr = stat.S_IFLNK << 16
        archive.writestr(link, str(secret))
    with tarfile.open(tmp_path / "class/b.tar", "w") as archive:
        archive.add(tmp_path / "source", ".")
        (link := tarfile.TarInfo("hard")).type, link.linkname = tarfile.LNKTYPE, str(secret)
        archive.addfile(link, io.BytesIO())
    with py7zr.SevenZipFile(tmp_path / "class/c.7z", "w") as archive:
        for name in (S, "link"):
            archive.write(tmp_path / "source" / name, name)
    assert find(tmp_path / "class").files == {name: {S: BOT.encode()} for name in "abc"}


@pytest.mark.parametrize("kind", ["zip", "tar.gz", "7z"])
@pytest.mark.parametrize("name", ["a/" * 1100 + S, "a" * 300 + ".py"], ids=["deep", "long"])
def test_impossible_paths(tmp_path, kind, name):
    assert find(with_bobs(tmp_path, PACKERS[kind](bots(name)), kind)).bots == {
        "ada": S,
        "bob": None,
    }


@each_format
def test_a_bomb_is_never_written_out(tmp_path, monkeypatch, small_limits, kind):
    bomb = PACKERS[kind]({S: b" " * (8 << 20)})
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    folder = write(tmp_path / "class", PAIR | {"cy.zip": bomb})
    assert " MB" in find(folder).entries["cy"].fault.message
    workspace = Workspace()
    Unpacker(workspace).unpack(folder / "cy.zip")
    assert sum(path.stat().st_size for path in tmp_path.glob("snakery-*/**/*")) < 1 << 20
    workspace.close()


def test_a_huge_file_in_a_class_zip_is_left_out_and_its_bot_plays(tmp_path, small_limits):
    write(tmp_path, {"c.zip": zipped(PAIR | {"bob/demo.mp4": bytes(2 << 20)})})
    found = find(tmp_path / "c.zip")
    assert list(found.files["bob"]) == [S] and "demo.mp4 does not fit" in found.notes


def test_a_class_zip_in_a_folder_has_the_allowance_of_a_class(tmp_path, small_limits):
    write(tmp_path, {"all.zip": zipped(bots(*(f"student {n}/{S}" for n in range(30))))})
    assert list(find(tmp_path).bots.values()) == [S] * 30


def test_archives_nested_without_end(tmp_path):
    content = zipped(bots(S))
    for _ in range(40):
        content = zipped({"a.zip": content, "b.zip": b""})
    assert find(with_bobs(tmp_path, content)).bots == {"ada": S, "bob": None}


def test_a_full_disk_is_no_students_fault(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("shutil.copyfile", full)
    with pytest.raises(InputError, match=r"No space left.*TMPDIR"):
        find(write(tmp_path, PAIR))
