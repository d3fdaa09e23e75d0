"""What the store of drafts keeps, and the files that it takes from a page."""

import json
import random

import pytest

from snakery.errors import InputError
from snakery.league import quotas
from snakery.league.bot_files import BotFiles
from snakery.league.database import Database
from snakery.league.drafts import Draft, Drafts, Stamp
from snakery.league.web.editor_files import for_editor, read_bot

FUNCTION = "def a():\n    b()\n    c()\n"


def files(code, **others):
    return BotFiles("bot.py", {"bot.py": code.encode(), **others})


@pytest.fixture
def drafts(tmp_path):
    return Drafts(Database(tmp_path), files("starter"))


def save(drafts, code, writer, serial, **seen):
    return drafts.save(1, Draft(files(code), Stamp(writer, serial)), {"": 0} | seen)


def kept(drafts):
    return [(one.reason, drafts.earlier_files(1, one.id).code) for one in drafts.earlier(1)]


def test_a_save_that_comes_twice_or_late_changes_nothing(drafts):
    assert save(drafts, "ab", "a", 2) and save(drafts, "abc", "b", 1, a=2)
    before = kept(drafts)
    assert save(drafts, "ab", "a", 2) and save(drafts, "a", "a", 1)
    assert drafts.current(1).files.code == "abc" and kept(drafts) == before


def test_a_text_that_has_not_seen_the_draft_is_set_aside_once(drafts):
    save(drafts, "from a", "a", 1)
    for code, serial in [("b", 1), ("from b", 3), ("from b", 3), ("fr b", 2)]:
        assert not save(drafts, code, "b", serial)
    assert kept(drafts) == [("set aside", "from b")]
    assert save(drafts, "from b", "b", 4, a=1)
    assert kept(drafts) == [("another tab", "from a")]


def test_typing_is_kept_now_and_then_and_before_a_deletion(drafts, monkeypatch):
    for serial, code in enumerate(["x", "xy", "xyz", FUNCTION, ""]):
        save(drafts, code, "a", serial)
    assert kept(drafts) == [("deleting", FUNCTION), ("typing", "x")]
    monkeypatch.setattr(quotas, "DRAFT_MINUTES", -1)
    monkeypatch.setattr(quotas, "EARLIER_DRAFTS", 3)
    for serial in range(10, 20):
        save(drafts, str(serial), "a", serial)
    assert [code for _, code in kept(drafts)] == ["18", "17", "16", FUNCTION]


def test_the_history_is_bounded_and_equal_data_counts_once(drafts, tmp_path, monkeypatch):
    monkeypatch.setattr(quotas, "DRAFT_BYTES", 10_000)
    drafts.replace(2, files("of another student"), "upload")
    drafts.replace(2, files(""), "upload")
    for number in range(21):
        drafts.replace(1, files(str(number), data=bytes(3000)), "upload")
    assert len(kept(drafts)) == 20
    for number in range(6):
        drafts.replace(1, files(f"v{number}", data=random.randbytes(3000)), "upload")
    assert [code for _, code in kept(drafts)] == ["v4", "v3", "v2"]
    assert Database(tmp_path).value("SELECT total(length(content)) FROM draft_files") < 10_000
    (other,) = drafts.earlier(2)
    assert drafts.earlier_files(2, other.id) and not drafts.earlier_files(1, other.id)


def test_files_that_were_not_edited_come_back_byte_for_byte(drafts):
    others = {
        "a.csv": b"\xef\xbb\xbf1\r\n2\r",
        "w": b"\0\1",
        "old.py": b"#\xe9",
        "long": b"1" * 300_000,
    }
    drafts.replace(1, uploaded := files("x", **others), "upload")
    sent = for_editor(drafts.current(1))["bot"]
    assert [file.get("text") for file in sent["files"]] == ["1\n2\n", "x", None, None, None]
    assert read_bot(json.dumps(sent), drafts, 1) == uploaded
    drafts.replace(1, files("from another tab"), "upload")
    assert read_bot(json.dumps(sent), drafts, 1).files["w"] == b"\0\1"
    assert "w" not in read_bot(json.dumps(sent), drafts, 2).files


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        *(({name: ""}, "rename it") for name in ["../up.py", "/a", "", "a\\b", ".a", "é" * 150]),
        ({"bot.py/a": ""}, "both a file and a folder"),
        ({"a.zip": ""}, "no archive"),
        ({"a.py": "#" * 150_000, "b.py": "#" * 150_000}, "200 kB of code"),
        ({"a.txt": "#" * 200_001}, "within 200 kB"),
        ({str(number): "" for number in range(100)}, "100 files"),
        ({"bot.py": None}, "The file that plays"),
        ({"bot.py": 1}, "did not arrive"),
    ],
)
def test_files_that_could_not_play_are_refused(drafts, texts, message):
    listed = [{"name": name, "text": text} for name, text in ({"bot.py": ""} | texts).items()]
    with pytest.raises(InputError, match=message):
        read_bot(json.dumps({"main": "bot.py", "files": listed}), drafts, 1)
