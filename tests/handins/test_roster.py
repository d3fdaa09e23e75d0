"""Reading a roster, and matching hand-ins to it."""

import pytest
from finding import S, bots, find, ids
from layouts import Student, write_class
from support import write

from snakery import InputError
from snakery.players.handins import read_roster

BOTH = [("Kim Ash", "71"), ("Zoë Oak", "72")]
CANVAS = (
    "Student,ID,SIS User ID,SIS Login ID,Section,Snake (1)\n"
    ",,,,,Manual Posting\n"
    "    Points Possible,,,,,10.00\n"
    '"Ash, Kim",101,71,akim,A,\n"Oak, Zoë",102,72,zoak,A,\n"Student, Test",999,,f3a9,A,\n'
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("name,id\nKim Ash,71\nZoë Oak,72", BOTH),
        ("\ufeffStudent ID;Full name\r\n71;Kim Ash\r\n;\r\n72; Zoë  Oak\r\n", BOTH),
        ("sep=;\nCS 101, autumn\n\nName;ID\nKim Ash;71\nName;ID\nZoë Oak;72\nTotal;2", BOTH),
        ("Nachname\tVorname\tMatrikelnummer\nAsh\tKim\t71\nOak\tZoë\t72", BOTH),
        ("name,id\nKim Ash\0,71.0\nZoë Oak,72.0", BOTH),
        ("Name;Vorname;ID\nAsh;Kim;71\nOak;Zoë;72", BOTH),
        ("Name,First name,ID\nKim Ash,Kim,71\nZoë Oak,Zoë,72", BOTH),
        ("Name,ID,Section\nKim Ash,71,A\nKim Ash,71,Lab\nZoë Oak,72,A", BOTH),
        ("Name\nAsh, Kim\nAsh, Kim", [("Ash, Kim", None)] * 2),
        ("Email\nkim@example.edu", [("kim@example.edu", None)]),
        (CANVAS, [("Ash, Kim", "101"), ("Oak, Zoë", "102")]),
        (
            '"Last Name","First Name","Username","Student ID","Snake [Total Pts: 10] |664"\n'
            '"Ash","Kim","akim","71",""\n"Oak","Zoë","zoak","72",""',
            BOTH,
        ),
        (
            '"First name","Last name","ID number",Institution,"Email address"\n'
            "Kim,Ash,71,,k@example.edu\nZoë,Oak,72,,z@example.edu",
            BOTH,
        ),
        ("Name,SID,Role\nKim Ash,71,Student\nA Teacher,,Instructor\nZoë Oak,72,Student", BOTH),
        (
            '"identifier","github_username","github_id","name"\n'
            '"Kim Ash","kimmy","123","xX kim Xx"\n"72","zo","124","Zoë Oak"\n"73","","",""',
            [("Kim Ash", None), ("Zoë Oak", "72"), ("73", "73")],
        ),
    ],
)
def test_rosters_as_they_are_saved(tmp_path, text, expected):
    roster = read_roster(write(tmp_path, {"r.csv": text}) / "r.csv")
    assert [(student.label, student.id) for student in roster.students] == expected


@pytest.mark.parametrize(
    ("content", "fix"),
    [
        ("", "head a column Name"),
        ("Kim Ash,71\nZoë Oak,72", "head a column Name"),
        ("Name,ID\n", "lists no students"),
        (b"PK\3\4\x14\0\xff", "is damaged"),
        ('Name,ID\n"Kim Ash,71\nZoë Oak,72', "quotation mark"),
    ],
)
def test_a_bad_roster_names_the_fix(tmp_path, content, fix):
    with pytest.raises(InputError, match=fix):
        read_roster(write(tmp_path, {"r.csv": content}) / "r.csv")


ROSTER = """\
Name,Student ID,Email
Kim Ash,0071,akim@example.edu
Zoë Marie Oak,72,zo@example.edu
Alex Fox,73,af1@example.edu
Alex Fox,74,af2@example.edu
"""
EVERYONE = {"Kim Ash": None, "Zoë Marie Oak": None, "Alex Fox (73)": None, "Alex Fox (74)": None}


def matched(tmp_path, files):
    write(tmp_path, files | {"roster.csv": ROSTER})
    return find(tmp_path, roster=tmp_path / "roster.csv")


@pytest.mark.parametrize(
    ("folder", "name", "is_a_guess"),
    [
        *((one, "Kim Ash", False) for one in ["Ash, Kim", "kim_ash", "71", "AKIM", "ashkim"]),
        ("akim@example.edu", "Kim Ash", False),
        ("oak zoe marie", "Zoë Marie Oak", False),
        *((one, "Kim Ash", True) for one in ["kim", "kim-ash-snake", "snake-akim", "hw_0071"]),
        *((one, "Zoë Marie Oak", True) for one in ["Zoe Oak", "oakzoe"]),
    ],
)
def test_a_hand_in_takes_the_rosters_name(tmp_path, folder, name, is_a_guess):
    found = matched(tmp_path, bots(f"{folder}/{S}"))
    assert found.bots == EVERYONE | {name: S}
    assert ("part of the name" in found.notes) == is_a_guess


def test_the_absent_have_their_ids_and_a_fault(tmp_path):
    entry = matched(tmp_path, bots(f"72/{S}")).entries["Kim Ash"]
    assert (*ids(entry), entry.fault.kind) == ("0071", "missing")


def test_a_stranger_plays_and_is_noted(tmp_path):
    found = matched(tmp_path, bots(f"Kim Yew/{S}", f"72/{S}"))
    assert found.bots == EVERYONE | {"Kim Yew": S, "Zoë Marie Oak": S}
    assert "Kim Yew: not on the roster" in found.notes


def test_an_ambiguous_name_is_not_guessed_and_nobody_is_called_absent_for_it(tmp_path):
    found = matched(tmp_path, bots(f"alex fox/{S}", f"72/{S}"))
    assert found.bots == {"alex fox": S, "Zoë Marie Oak": S, "Kim Ash": None}
    assert "may be Alex Fox (73) or Alex Fox (74)" in found.notes


def test_two_hand_ins_do_not_share_a_student(tmp_path):
    found = matched(tmp_path, bots(f"kim/{S}", f"ash/{S}", f"zoe/{S}", f"72/{S}"))
    assert [ids(found.entries[name]) for name in ("kim", "ash", "zoe")] == [[None]] * 3
    assert "Kim Ash" not in found.bots and found.bots["Zoë Marie Oak"] == S


def test_the_roster_tells_the_teachers_files_from_the_students(tmp_path):
    files = {"akim.py": bots(S)[S], "72.csv": "", "task.pdf": "", "grade.py": "", "kim ash.pdf": ""}
    found = matched(tmp_path, files)
    assert found.bots == EVERYONE | {"Kim Ash": "akim.py"}
    assert found.entries["Zoë Marie Oak"].fault.message == "No bot was found in it."
    assert "grade.py, kim ash.pdf, task.pdf" in found.notes


def test_no_bot_gets_the_roster(tmp_path):
    assert list(matched(tmp_path, bots(S)).files[tmp_path.name]) == [S]


def test_canvas_ids_match_a_changed_name_and_never_a_rosters_own_numbers(tmp_path):
    students = [Student("Kimberly", "Ash", 1), Student("Sam", "Yew", 2)]
    path = write_class(tmp_path, "canvas", students)
    found = find(path, roster=write(tmp_path, {"r.csv": CANVAS}) / "r.csv")
    assert found.bots == {"Ash, Kim": S, "yewsam": S, "Oak, Zoë": None}
