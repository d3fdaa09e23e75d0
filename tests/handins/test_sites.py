"""Downloads from course sites."""

import json
import os

import pytest
from finding import BOT, S, bots, faults, find, ids
from hypothesis import given, settings
from hypothesis import strategies as st
from layouts import (
    BOTLESS,
    LAYOUTS,
    STALE,
    WORKING,
    Student,
    classes,
    write_class,
    write_roster,
    zipped,
)
from support import bot, write

from snakery import InputError

KIM, LEE = Student("Kim", "Ash", 1, "a helper", resubmitted=True), Student("Lee", "Oak", 2)


@pytest.mark.parametrize("layout", LAYOUTS)
@settings(max_examples=12)
@given(classes(), st.booleans())
def test_each_student_has_one_entry_with_their_bot(tmp_path_factory, layout, students, as_zip):
    folder = tmp_path_factory.mktemp("class")
    path = write_class(folder, layout, students, as_zip)
    assert len(find(path).entries) == len(students)

    absent = Student("No", "Show", 99)
    found = find(path, roster=write_roster(folder, [*students, absent]))
    rows = {ids(entry)[0]: name for name, entry in found.entries.items()}
    assert sorted(rows) == sorted(one.id for one in [*students, absent])
    assert len(rows) == len(found.entries) and found.bots["No Show"] is None
    for one in students:
        assert rows[one.id] in (one.name, f"{one.name} ({int(one.id)})")
        file, files = found.bots[rows[one.id]], found.files[rows[one.id]]
        assert (file is None) == (one.style in BOTLESS)
        if file:
            played = [files[name] for name in files if name.startswith(file)]
            assert f"{one.mark}\n".encode() in b"".join(played)
            assert b"".join(files.values()).count(b"OWNER") == 1


@pytest.mark.parametrize("layout", ["canvas", "blackboard"])
def test_every_way_to_hand_in_plays_and_earlier_attempts_do_not(tmp_path, layout):
    students = [Student("A", style, n, style, resubmitted=True) for n, style in enumerate(WORKING)]
    assert list(faults(write_class(tmp_path, layout, students)).values()) == [None] * len(WORKING)


@pytest.mark.parametrize(
    ("layout", "expected"),
    [
        ("canvas", {"ashkim": "101", "oaklee": "102"}),
        ("moodle", {"Kim Ash": "501", "Lee Oak": "502"}),
        ("moodle without folders", {"Kim Ash": "501", "Lee Oak": "502"}),
        ("blackboard", {"Kim Ash": "user_1", "Lee Oak": "user_2"}),
        ("gradescope", {"Kim Ash": "00071", "Lee Oak": "00072"}),
        ("brightspace", {"Kim Ash": "101", "Lee Oak": "102"}),
        ("github", {"user_1": None, "user_2": None}),
    ],
)
@pytest.mark.parametrize("size", [1, 2])
def test_without_a_roster_the_site_names_the_rows(tmp_path, layout, expected, size):
    found = find(write_class(tmp_path, layout, [KIM, LEE][:size], as_zip=True))
    own = {name: ids(entry)[0] for name, entry in found.entries.items()}
    assert own == dict(list(expected.items())[:size])
    assert {S, "helper.py"} <= found.files[next(iter(expected))].keys()


def test_namesakes_are_told_apart_by_their_ids(tmp_path):
    path = write_class(tmp_path, "moodle", [KIM, Student("Kim", "Ash", 2)])
    assert list(find(path).bots) == ["Kim Ash (501)", "Kim Ash (502)"]


def test_canvas_as_it_names_every_kind_of_submission(tmp_path):
    files = {
        "ashkim_101_9001_submission.py": STALE,
        "ashkim_LATE_101_10002_submission-0f8fad5b-d9cb-469f-a165-70867728950e.py": BOT,
        "ashkim_LATE_101_10003_level-1.txt": "one",
        "ashkim_LATE_101_10004_weights-3.txt": "w",
        "oaklee_102_9005_work.zip": zipped({S: STALE}),
        "oaklee_102_9006_mine.py": BOT,
        "fox_sam_103_text.html": "",
        "yewjo_LATE_104_link.html": "",
        "LATE_anon_aB3x9_9007_submission.py": BOT,
        "zed.py": BOT,
        "marks.csv": "",
    }
    found = find(write(tmp_path, files))
    assert found.bots == {
        **{"ashkim": S, "oaklee": "mine.py", "anon_aB3x9": S, "zed": "zed.py"},
        **{"fox_sam": None, "yewjo": None},
    }
    kims = found.files["ashkim"]
    assert (kims[S], kims["level-1.txt"], kims["weights.txt"]) == (BOT.encode(), b"one", b"w")
    assert f"ashkim: using the latest {S}" in found.notes


def test_blackboard_without_receipts_and_with_nothing_but_one(tmp_path):
    files = {
        "Snake_1_akim_attempt_2026-10-01-09-15-02_mine.py": BOT,
        "Snake_1_akim_attempt_2026-10-02-08-00-00_report.pdf": "",
        "Snake_1_l_oak_attempt_2026-10-01-09-15-02_mine.py": BOT,
        "Snake_1_sfox_attempt_2026-10-01-09-15-02.txt": "Name: Sam (Sammy) Fox (sfox)\n",
    }
    found = find(write(tmp_path, files))
    assert found.bots == {"akim": "mine.py", "l_oak": "mine.py", "Sam (Sammy) Fox": None}


def test_a_receipt_cannot_place_a_file_outside_the_copy(tmp_path):
    stored = "T_akim_attempt_2026-10-01-09-15-02"
    receipt = f"Name: Kim (akim)\nOriginal filename: ../../a.py\nFilename: {stored}_b.py\n"
    write(tmp_path, {f"{stored}.txt": receipt, f"{stored}_b.py": BOT})
    assert find(tmp_path).files == {"Kim": {"a.py": BOT.encode()}}


GRADESCOPE = """\
---
submission_2:
  :submitters:
  - :name: Kim Ash
    :sid: 0071
    :email: kim@example.edu
  - :name: No
    :sid:
    :email: no@example.edu
  :created_at: 2026-10-01 09:15:02.123456000 Z
  :results: !ruby/hash:ActiveSupport::HashWithIndifferentAccess
    score: 0.0
submission_3:
  :submitters:
  - :name: Lee Oak
"""


def test_a_gradescope_team_has_one_row_and_none_of_it_is_absent(tmp_path):
    write(tmp_path, {"x/submission_metadata.yml": GRADESCOPE, f"x/submission_2/{S}": BOT})
    assert find(tmp_path / "x").bots == {"Kim Ash & No": S, "Lee Oak": None}
    write(tmp_path, {"r.csv": "Name,SID,Email\nKimberly Ash,71,\nNo Yun,72,no@example.edu"})
    found = find(tmp_path / "x", roster=tmp_path / "r.csv")
    assert found.bots == {"Kimberly Ash & No Yun": S, "Lee Oak": None}
    assert ids(found.entries["Kimberly Ash & No Yun"]) == ["71", "72"]


def test_damaged_gradescope_metadata_is_refused(tmp_path):
    write(tmp_path, {"submission_metadata.yml": "a: [", f"submission_2/{S}": BOT})
    with pytest.raises(InputError, match="export the submissions again"):
        find(tmp_path)


def test_github_clones_in_a_folder_of_any_name(tmp_path):
    for repository in ("snake-2-ada-l", "snake-2-adam"):
        write(tmp_path / repository, {S: BOT, ".git/HEAD": ""})
    assert find(tmp_path).bots == {"ada-l": S, "adam": S}


def test_downloads_side_by_side_are_one_class(tmp_path):
    files = {
        "monday.zip": zipped(LAYOUTS["blackboard"]([KIM, LEE])),
        "friday.zip": zipped(LAYOUTS["blackboard"]([LEE, Student("Sam", "Fox", 3)])),
    }
    found = find(write(tmp_path, files | bots("zed.py")))
    assert sorted(found.bots) == ["Kim Ash", "Lee Oak", "Sam Fox", "zed"]


def test_a_student_cannot_enter_a_class_of_their_own(tmp_path):
    files = bots(f"ada/{S}", "bo.py", "cy.py") | {"eve.zip": zipped(LAYOUTS["moodle"]([KIM, LEE]))}
    assert sorted(find(write(tmp_path, files)).bots) == ["ada", "bo", "cy", "eve"]


def test_one_file_of_a_download_gets_that_students_files(tmp_path):
    files = {
        "ashkim_101_9001_submission.py": bot(top="import helper"),
        "ashkim_101_9002_helper.py": "kim's",
        "oaklee_102_9003_helper.py": "lee's",
    }
    found = find(write(tmp_path, files) / "ashkim_101_9001_submission.py")
    assert found.files["ashkim"]["helper.py"] == b"kim's"


CANVAS = bots(*(f"{name}_10{n}_900{n}_{S}" for n, name in enumerate(["ashkim", "ngbo", "ohcy"])))


@pytest.mark.parametrize("late", [{f"zoe/{S}": BOT}, {"zoe.zip": zipped(bots(S))}, bots("zoe.py")])
@pytest.mark.parametrize("roster", [None, "Name\nKim Ash\nBo Ng\nCy Oh\nZoe\n"])
def test_a_late_hand_in_may_lie_beside_a_download(tmp_path, late, roster):
    write(tmp_path, {"roster.csv": roster or ""})
    folder = write(tmp_path / "class", {"submissions.zip": zipped(CANVAS), **late})
    found = find(folder, roster=roster and tmp_path / "roster.csv")
    assert len(found.bots) == 4 and all(found.bots.values())


def test_a_late_file_under_a_students_name_is_their_latest_attempt(tmp_path):
    found = find(write(tmp_path, CANVAS | bots("ashkim.py")))
    assert found.bots == {"ashkim": "ashkim.py", "ngbo": S, "ohcy": S}


@pytest.mark.parametrize("newer", ["Snake (1).zip", "Snake-late.zip"])
def test_the_newer_of_two_downloads_plays(tmp_path, newer):
    name = f"Kim Ash_501_assignsubmission_file/{S}"
    write(tmp_path, {"Snake.zip": zipped({name: STALE}), newer: zipped({name: BOT})})
    os.utime(tmp_path / "Snake.zip", (0, 0))
    assert find(tmp_path).files == {"Kim Ash": {S: BOT.encode()}}


def test_a_roster_with_the_sites_ids_finds_a_student_who_has_changed_name(tmp_path):
    folder = write(tmp_path / "class", CANVAS | bots(f"smith_103_9004_{S}"))
    write(tmp_path, {"roster.csv": "Student,ID\nKim Ash,100\nBø Ng,101\nCy Oh,102\nJan Doe,103\n"})
    found = find(folder, roster=tmp_path / "roster.csv")
    assert found.bots == dict.fromkeys(["Kim Ash", "Bø Ng", "Cy Oh", "Jan Doe"], S)


def test_a_helper_that_a_browser_has_numbered_is_found(tmp_path):
    files = {"ada/submission (1).py": bot(top="import helper"), "ada/helper (1).py": ""}
    assert faults(write(tmp_path, files) / "ada") == {"ada": None}


def test_the_teacher_is_told_when_an_earlier_attempt_plays(tmp_path):
    start = "T_dz_attempt_2026-10-0"
    files = {f"{start}1-09-15-02_{S}": BOT, f"{start}2-09-15-02_new.zip": "damaged"}
    assert "from an earlier upload. new.zip cannot" in find(write(tmp_path, files)).notes


def test_brightspace_dates_in_another_language_are_not_guessed_at(tmp_path):
    first = bots(
        f"41-88 - Kim Ash - 30 mei 2026 2105 - {S}", f"42-88 - Bo Ng - 2 okt. 2026 905 - {S}"
    )
    assert find(write(tmp_path, first)).bots == {"Kim Ash": S, "Bo Ng": S}
    with pytest.raises(InputError, match="which attempt is the latest"):
        find(write(tmp_path, bots(f"41-88 - Kim Ash - 2 okt. 2026 905 - {S}")))


def test_a_list_of_entries_is_followed_and_never_guessed_at(tmp_path):
    entry = {"name": "Red", "folder": "red", "main": "old.py", "students": [{"name": "Kim"}]}
    listed = json.dumps({"version": 1, "entries": [entry]})
    path = write(tmp_path, bots("red/old.py", f"red/{S}") | {"a.entries": listed}) / "a.entries"
    assert find(path).bots == {"Red": "old.py"}
    for change, fix in [(("old.py", "../a.entries"), "does not hold"), (("1", "2"), "upgrade")]:
        path.write_text(listed.replace(*change))
        with pytest.raises(InputError, match=fix):
            find(path)
