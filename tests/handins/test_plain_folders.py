"""Who the students are, in a folder that no course site laid out."""

import pytest
from finding import BOT, PAIR, S, bots, faults, find
from layouts import notebook, zipped
from support import bot, write

import snakery
from snakery import InputError

BASE = bot(name="Base")
DERIVED = "from base import Base\nclass CustomSnek(Base): pass\n"
BOTH = {"ada": S, "bob": S}


@pytest.mark.parametrize(
    ("files", "expected", "note"),
    [
        (PAIR, BOTH, ""),
        # One student's own folder.
        (bots(f"project/src/{S}"), {"top": f"project/src/{S}"}, ""),
        (bots(S, f"old/{S}", f"backup/{S}") | {"data/a.txt": ""}, {"top": S}, f"old/{S}"),
        (bots(f"src/submission/{S}") | {"docs/a.md": ""}, {"top": f"src/submission/{S}"}, ""),
        ({S: DERIVED, "base.py": BASE}, {"top": S}, "not base.py"),
        ({"mine.py": DERIVED, "base.py": BASE}, {"top": "mine.py"}, "not base.py"),
        (bots(S, "submission_old.py", "idea.py") | {"helper.py": ""}, {"top": S}, "idea.py"),
        (bots(f"Version 1/{S}", f"Version 2/{S}"), {"top": f"Version 2/{S}"}, "Version 1"),
        (bots(S, "snake_2026_10_01.py") | {"run_1_200_log.txt": ""}, {"top": S}, ""),
        # Classes.
        (PAIR | bots(S), {"submission": S} | BOTH, ""),
        (bots("ada.py", f"bob/{S}"), {"ada": "ada.py", "bob": S}, ""),
        (bots(f"old/{S}", f"test/{S}") | PAIR, {"old": S, "test": S} | BOTH, ""),
        (bots(f"v001234/{S}", f"v001235/{S}"), {"v001234": S, "v001235": S}, ""),
        (bots(f"team-a/{S}", f"team-b/{S}"), {"team-a": S, "team-b": S}, ""),
        (
            bots("hw_1_2026_ada.py", "hw_1_2026_bob.py"),
            {"hw_1_2026_ada": "hw_1_2026_ada.py", "hw_1_2026_bob": "hw_1_2026_bob.py"},
            "",
        ),
        (
            {"ada.py": bot(top="import bob"), "bob.py": BOT},
            {"ada": "ada.py", "bob": "bob.py"},
            "names bob.py",
        ),
        ({"ada.zip": zipped(bots(S)), "bob.ZIP": zipped(bots(S))}, BOTH, ""),
        (PAIR | {"ada.zip": zipped(bots(S))}, BOTH, "not ada.zip"),
        (PAIR | bots("ada.py") | {"bob.pdf": ""}, BOTH, "not ada.py"),
        (PAIR | bots(f"__MACOSX/ada/{S}", f"bob/.venv/{S}", f"ada/._{S}"), BOTH, ""),
        # Whatever a student hands in, they have a row.
        (bots(f"ada/{S}") | {"bob/essay.pdf": ""}, {"ada": S, "bob": None}, ""),
        (bots(f"ada/{S}") | {"bob.zip": b"PK broken"}, {"ada": S, "bob": None}, ""),
        (
            PAIR | {"cy.pdf": "", "di.ipynb": notebook(BOT), "ed.docx": "", "flo.py": "x = 1"},
            BOTH | {"cy": None, "di": "di.ipynb", "ed": None, "flo": "flo.py"},
            "",
        ),
        (PAIR | {"ada/pyvenv.cfg": "", "ada/bin/python": "", "bob/results.sqlite": ""}, BOTH, ""),
        (
            PAIR | {"cy/pyvenv.cfg": "", "di/results.sqlite": "", "ed/.venv/a.py": ""},
            BOTH | {"cy": None, "di": None, "ed": None},
            "",
        ),
        (PAIR | {"cy/submission_metadata.yml": "["} | bots(f"cy/{S}"), BOTH | {"cy": S}, ""),
        # The teacher's files are nobody's.
        (
            PAIR | dict.fromkeys(["marks.csv", "marks.xlsx", "contest.toml", "README.txt"], ""),
            BOTH,
            "README.txt, contest.toml, marks.csv, marks.xlsx",
        ),
        (PAIR | {"env/pyvenv.cfg": "", "env/bin/activate_this.py": ""}, BOTH, ""),
        # Wrappers are looked through, whatever they are called.
        *(
            ({f"{title}/{path}": BOT for path in PAIR}, BOTH, "")
            for title in ["week 3", "Build a Snake Bot", "Test 1", "src", "a/b/c", "final", "old"]
        ),
        ({"all.zip": zipped(PAIR)}, BOTH, ""),
        ({"all.zip": zipped(PAIR)} | {f"all/{path}": BOT for path in PAIR}, BOTH, ""),
    ],
)
def test_a_folder_and_its_zip_give_the_same_entries(tmp_path, files, expected, note):
    write(tmp_path, {"top.zip": zipped(files)})
    for path in (write(tmp_path / "top", files), tmp_path / "top.zip"):
        found = find(path)
        assert found.bots == expected and note in found.notes


def test_a_class_of_one(tmp_path):
    assert find(write(tmp_path, bots(f"ada/{S}")))[:2] == ({"ada": S}, "")


def test_an_empty_class_says_what_was_looked_for(tmp_path):
    with pytest.raises(InputError, match=r"No bots in .* Looked for submission.py"):
        find(write(tmp_path, {"notes/a.txt": ""}))


def test_a_results_folder_among_the_students_is_none_of_them(tmp_path):
    write(tmp_path, PAIR)
    for games in (1, 2):
        snakery.run("sneks", tmp_path, games=games, turn_limit=1, out=tmp_path / "round one")
    assert find(tmp_path).bots == BOTH


def test_overlapping_folders_enter_nobody_twice(tmp_path):
    write(tmp_path, PAIR | {"cy.zip": zipped(bots(S))} | bots("di.py"))
    for part in ("ada", "cy.zip", "di.py"):
        assert sorted(faults(tmp_path, tmp_path / part)) == ["ada", "bob", "cy", "di"]


@pytest.mark.posix
def test_links_to_hand_ins_are_followed_and_broken_ones_have_a_row(tmp_path):
    write(tmp_path, bots(f"elsewhere/{S}", f"class/bob/{S}"))
    (tmp_path / "class/ada").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "class/loop").symlink_to("loop")
    assert find(tmp_path / "class").bots == BOTH | {"loop": None}


def test_a_base_class_in_its_own_file_plays(tmp_path):
    write(tmp_path, {f"ada/{S}": DERIVED, "ada/base.py": BASE})
    assert faults(tmp_path / "ada") == {"ada": None}


def test_a_bot_named_as_a_module_does_not_hide_that_module(tmp_path):
    lee = bot("statistics.mean([1])", "return 'up'", top="import statistics")
    write(tmp_path, {"statistics.py": BOT, "lee.py": lee})
    assert faults(tmp_path) == {"statistics": None, "lee": None}
    assert find(tmp_path).notes == ""
