"""Which of one student's files plays."""

import pytest
from finding import BOT, S, bots, faults, find
from layouts import notebook, zipped
from support import FIRST_LINE, bot, write

SOLO_BASE = "from snakery import Bot as B\nclass Base(B):\n    def move(self, view): return 'up'\n"
SOLO = "from base import Base\nclass Mine(Base): pass\n"
BROKEN = bot("return (")


def lees(tmp_path, files):
    return write(tmp_path, bots(f"ada/{S}") | {f"lee/{name}": files[name] for name in files})


@pytest.mark.parametrize(
    ("chosen", "others"),
    [
        (f"Version 2/{S}", [f"Version 1/{S}"]),
        (f"snake_v10/{S}", [f"snake_v9/{S}", f"snake/{S}"]),
        ("attempt 2/mine.py", [f"attempt 1/{S}"]),
        (f"2026-10-02/{S}", [f"2026-09-30/{S}"]),
        (f"final/{S}", [f"v3/{S}"]),
        ("submission (1).py", [S]),
        ("submission_v2.py", [S, "submission_v1.py"]),
        (S, ["submission_v1.py", "submission - Copy.py", "submission_old.py", "idea2.py"]),
        (S, [f"v1/{S}", f"v2/{S}", f"old/{S}"]),
        (f"z/y/{S}", [f"backup/{S}"]),
        ("Submission.py", []),
        (f"{S}.txt", []),
        ("old_faithful.py", []),
        ("test_pilot.py", []),
    ],
)
def test_among_equal_bots_the_latest_plays(tmp_path, chosen, others):
    found = find(lees(tmp_path, bots(chosen, *others)))
    assert found.bots["lee"] == chosen
    assert all(name in found.notes for name in [chosen, *others])


@pytest.mark.parametrize(
    ("files", "chosen"),
    [
        ({S: "print('see mine.py')", "mine.py": BOT}, "mine.py"),
        ({"a.py": '"""class CustomSnek(Snek): is in b."""', "b.py": BOT}, "b.py"),
        ({"a.py": bot(name="Helper"), "z/test.py": BOT}, "z/test.py"),
        ({"base.py": SOLO_BASE, "mine.py": SOLO}, "mine.py"),
        ({"base.py": SOLO_BASE, "a.py": SOLO}, "a.py"),
        ({S: "from mine import CustomSnek", "mine.py": BOT}, S),
        ({"check.py": "from mine import CustomSnek", "mine.py": BOT}, "mine.py"),
        ({"mine.py": bot(name="A") + "CustomSnek = A", "a.py": bot(name="B")}, "mine.py"),
        ({"mine.py": BOT, "mine.ipynb": notebook(BOT)}, "mine.py"),
        ({S: BOT, "backup.zip": zipped(bots("later.py"))}, S),
        ({"v1.zip": zipped(bots("a.py")), "v2.zip": zipped(bots("b.py"))}, "b.py"),
        ({"helper.py": "", "a.zip": zipped({"b.zip": zipped(bots("c.py"))})}, "c.py"),
        # A fault in the current bot is reported. It does not bring an old one back.
        ({"mine.py": BROKEN, "old/mine.py": BOT, "helper.py": ""}, "mine.py"),
        ({"mine.py": BROKEN.replace("class ", "clas "), "base.py": bot(name="Base")}, "mine.py"),
        ({"mine.py": BOT.encode("utf-16"), "helper.py": ""}, "mine.py"),
        ({S: bot(name="MySnek"), f"old/{S}": BOT}, S),
        ({"mine.py": "def (", "helper.py": ""}, "mine.py"),
        ({"mine.py": BOT + "x = " + "-" * 100_000 + "1", "helper.py": ""}, "mine.py"),
    ],
)
def test_what_the_files_hold_decides(tmp_path, files, chosen):
    assert find(lees(tmp_path, files)).bots["lee"] == chosen


def test_a_syntax_error_is_reported_at_its_line(tmp_path):
    files = {"mine.py": BROKEN, "old/mine.py": BOT, "helper.py": ""}
    fault = faults(lees(tmp_path, files))["lee"]
    assert (fault.kind, fault.file, fault.line) == ("syntax", "mine.py", FIRST_LINE)


def test_a_students_warnings_are_not_shown_to_the_teacher(tmp_path, recwarn):
    find(lees(tmp_path, {S: bot(top=r"PATTERN = '\d'")}))
    assert not recwarn.list


FUNCTIONS = "".join(f"def {name}(game_state): pass\n" for name in ("info", "start", "move", "end"))
EVERY_KIND = {"mine.py": BOT, "main.py": FUNCTIONS, "solo.py": SOLO_BASE}


@pytest.mark.parametrize(
    ("game", "files", "chosen"),
    [
        ("sneks", {S: BOT, "main.py": FUNCTIONS}, S),
        ("sneks", {S: BOT, "check.py": FUNCTIONS, "try_it.py": FUNCTIONS}, S),
        ("sneks", {S: BROKEN, "main.py": FUNCTIONS}, S),
        ("battlesnake", {S: BOT, "main.py": FUNCTIONS}, "main.py"),
        ("sneks", EVERY_KIND, "mine.py"),
        ("battlesnake", EVERY_KIND, "main.py"),
        ("classic", EVERY_KIND, "solo.py"),
        ("sneks", {"main.py": FUNCTIONS, "helper.py": ""}, "main.py"),  # Its fault names the game.
    ],
)
def test_the_games_own_kind_of_bot_plays(tmp_path, game, files, chosen):
    folder = write(tmp_path / "lee", files)
    assert find(folder, game=game).bots == {"lee": chosen}


def test_a_classmate_with_a_bot_for_another_game_keeps_their_row(tmp_path):
    folder = write(tmp_path, {"ada.py": BOT, "bob.py": FUNCTIONS})
    assert find(folder).bots == {"ada": "ada.py", "bob": "bob.py"}
