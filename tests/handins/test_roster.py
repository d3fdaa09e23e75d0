"""Reading a roster, and matching hand-ins to it."""

import shutil
import subprocess

import pytest
from finding import S, bots, find, ids
from layouts import Student, write_class
from support import write

import snakery
from snakery import InputError
from snakery.players.handins import read_roster
from snakery.views.spreadsheet import workbook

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


def read(tmp_path, content, columns=""):
    roster = read_roster(f"{write(tmp_path, {'r.xls': content}) / 'r.xls'}{columns}")
    return [(one.name, one.id, *one.keys.values(), one.team) for one in roster.students]


@pytest.mark.parametrize(
    ("text", "kim"),
    [
        (
            "OrgDefinedId,Username,Last Name,First Name,Email,Quiz,End-of-Line Indicator\n"
            "#0071,#akim,Ash,Kim,k@x.edu,95,#\n#0072,#zoak,Oak,Zoë,z@x.edu,80,#",
            ("Kim Ash", "0071", "akim", "k@x.edu", None),
        ),
        (
            'ID,"Vollständiger Name",E-Mail-Adresse,Status,Gruppe\n'
            "Teilnehmer/in501,Kim Ash,k@x.de,Keine Abgabe,Rot\n"
            "Teilnehmer/in502,Zoë Oak,z@x.de,Keine Abgabe,Rot",
            ("Kim Ash", "Teilnehmer/in501", "k@x.de", "Rot"),
        ),
        (
            "Kurssi 2026\nEtunimi;Sukunimi;Tunnus;Sähköposti;Pisteet\n"
            "Kim;Ash;20260071;k@x.fi;95\nZoë;Oak;20260072;z@x.fi;80",
            ("Kim Ash", "20260071", "k@x.fi", None),
        ),
        (
            "Name,ID,Snake,Essay\nDue,,2026-10-01,2026-11-01\nOut of,,10,20\nKim Ash,71,9,\n"
            "Zoë Oak,72,,\nMedian,,9,",
            ("Kim Ash", "71", None),
        ),
        ("Name,ID,Email\nKim Ash,,k@x.edu\nZoë Oak,,z@x.edu", ("Kim Ash", None, "k@x.edu", None)),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_columns_are_known_by_what_they_hold(tmp_path, text, kim, encoding):
    first, second = read(tmp_path, text.encode(encoding))
    assert (first, second[0]) == (kim, "Zoë Oak")


def test_columns_can_be_named(tmp_path):
    text = "Tutor,Oppilas,Nro,ID,Pöytä\nAl Bo,Kim Ash,1,9,Red"
    assert read(tmp_path, text, ":name=Oppilas,id=nro,team=Pöytä") == [("Kim Ash", "1", "9", "Red")]
    with pytest.raises(InputError, match="Oppilas"):
        read(tmp_path, text, ":name=Opilas")


def test_large_groups_are_no_teams_unless_named(tmp_path):
    text = "Name,Group\n" + "Kim Ash,Monday\n" * 12
    assert read(tmp_path, text)[0][-1] is None
    assert read(tmp_path, text, ":team=Group")[0][-1] == "Monday"


def test_a_workbook_is_read(tmp_path):
    rows = [{"Name": "Kim Ash", "ID": "0071"}, {"Name": "Zoë Oak", "ID": 72}]
    assert read(tmp_path, workbook(rows)) == [("Kim Ash", "0071", None), ("Zoë Oak", "72", None)]


def test_moodles_worksheet_in_another_language_tells_namesakes_apart(tmp_path):
    path = write_class(tmp_path, "moodle", [Student("Kim", "Ash", n) for n in (1, 2)])
    rows = "".join(f"Teilnehmer/in{n},Kim Ash,k{n}@x.de\n" for n in (503, 502, 501))
    rows += "".join(f"Teilnehmer/in60{n},Bo {name},b{n}@x.de\n" for n, name in enumerate("ABC"))
    write(tmp_path, {"r.csv": f"ID,Vollständiger Name,E-Mail-Adresse\n{rows}"})
    found = find(path, roster=tmp_path / "r.csv")
    played = {ids(found.entries[name])[0]: bot for name, bot in found.bots.items()}
    assert [played[f"Teilnehmer/in{n}"] for n in (501, 502, 503)] == [S, S, None]


GROUPS = "Name,ID,{}\nKim Ash,1,Red\nBo Ng,2,Red\nCy Oh,3,Blue\nDi Wu,4,Blue\nEd Yu,5,Green\n"


@pytest.mark.parametrize("one_by_one", [False, True])
@pytest.mark.parametrize(
    ("heading", "expected", "note"),
    [
        ("Team", {"Red": "12", "Blue": "34", "Green": "5"}, "not that of"),
        (
            "Group",
            {"Kim Ash": "1", "Bo Ng": "2", "Cy Oh": "3", "Di Wu": "4", "Ed Yu": "5"},
            "are not teams",
        ),
    ],
)
def test_students_of_one_group_who_each_hand_in(tmp_path, one_by_one, heading, expected, note):
    folder = write(tmp_path / "class", bots("1.py", "2.py", "3.py", "4.py"))
    roster = write(tmp_path, {"r.csv": GROUPS.format(heading)}) / "r.csv"
    found = find(*(sorted(folder.iterdir()) if one_by_one else [folder]), roster=roster)
    assert {name: "".join(ids(entry)) for name, entry in found.entries.items()} == expected
    assert note in found.notes


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_rosters_and_marks_survive_a_real_spreadsheet(tmp_path):
    def saved_again(file, kind, *options):
        profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
        line = [
            "soffice",
            profile,
            *options,
            "--headless",
            "--convert-to",
            kind,
            "--outdir",
            tmp_path / kind,
            file,
        ]
        subprocess.run(line, check=True, capture_output=True)
        return tmp_path / kind / f"{file.stem}.{kind}"

    write(
        tmp_path,
        {"r.csv": "\ufeff" + ROSTER + "=1+1,75,x@example.edu\n"}
        | bots("class/0071/a.py", "class/72/a.py"),
    )
    roster = write(tmp_path, {"plain.csv": "\ufeff" + ROSTER}) / "plain.csv"
    expected = find(tmp_path / "class", roster=roster).bots
    for kind in ("xls", "ods"):
        assert (
            find(
                tmp_path / "class", roster=saved_again(roster, kind, "--infilter=CSV:44,34,76")
            ).bots
            == expected
        )
    snakery.run(
        "sneks",
        tmp_path / "class",
        roster=tmp_path / "r.csv",
        out=tmp_path / "out",
        games=1,
        turn_limit=2,
    )
    marks = read_roster(saved_again(tmp_path / "out" / "results.xlsx", "ods")).students
    assert {("Kim Ash", "0071"), ("=1+1", "75")} <= {(one.name, one.id) for one in marks}
