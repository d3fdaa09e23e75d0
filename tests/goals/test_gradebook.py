"""Points go into a copy of the roster, and nothing else in it changes."""

import csv
import io
import shutil
import subprocess

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import bot, command, write

import snakery
from snakery import InputError
from snakery.arena.results import PlayerResult, Results
from snakery.goals.gradebook import GradebookFile, Points, fill_in, place_points
from snakery.players.handins import Student, read_roster
from snakery.storage.table_edits import edit_text

# In each export, what stands in «» is what Snakery adds.
CANVAS = (
    "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (8),Snake (9)«,Snakery»,Current Score\n"
    ",,,,,,Manual Posting«,»,\n"
    "    Points Possible,,,,,5.00,100.00«,10»,(read only)\n"
    '"Ash, Kim",101,0071,akim,A,4.00,«,7.5»,80.00\n'
    '"Oak, Zoë",102,72,zoak,A,EX,«,0»,\n'
    '"Student, Test",999,,f3a9,A,,«,»,\n'
)
MOODLE = (
    '"First name";"Last name";"ID number";"Email address";"Assignment: Snake (Real)"«;"Snakery"»;'
    '"Last downloaded from this course"\n'
    "Kim;Ash;71;k@example.edu;-«;7.5»;1767225600\nZoë;Oak;72;z@example.edu;-«;0»;1767225600\n"
    "Al;Fox;73;a@example.edu;-«;-»;1767225600\n"
)
WORKSHEET = (
    '\ufeffIdentifier,"Full name","Email address",Status,Grade,"Maximum Grade",'
    '"Grade can be changed","Last modified (grade)","Feedback comments"\n'
    '"Participant 501","Kim Ash",k@example.edu,Submitted,«15»,20.00,Yes,-,"Good,\nso ""far"""\n'
    '"Participant 502","Zoë Oak",z@example.edu,"No submission",«0»,20.00,Yes,-,\n'
)
BLACKBOARD = (
    '\ufeff"Last Name"\t"First Name"\t"Username"\t"Student ID"\t'
    '"Total [Total Pts: up to 5 Score] |66"\t"Snake [Total Pts: 100 Score] |67"«\t"Snakery"»\r\n'
    '"Ash"\t"Kim"\t"akim"\t"71"\t"4.00"\t"Needs Grading"«\t"7.5"»\r\n'
    '"Oak"\t"Zoë"\t"zoak"\t"72"\t""\t""«\t"0"»\r\n'
)
BRIGHTSPACE = (
    "OrgDefinedId,Username,Snake Points Grade <Numeric MaxPoints:100 Weight:5>"
    "«,Snakery Points Grade»,End-of-Line Indicator\r\n#71,#akim,«,7.5»,#\r\n#72,#zoak,«,0»,#\r\n"
)
PLAIN = (
    'CS 101\n\nName;ID;Note«;Snakery»\nKim Ash;="0071"«;;7,5»\nZoë Oak;72;=1+1«;0»\n'
    "Kim Ash;0071;lab«;7,5»"
)
POINTS = Points({Student("Kim Ash", "71"): 7.5, Student("Zoë Oak", "72"): None}, 10)


def before(text):
    return "".join(part.rpartition("»")[2] for part in text.split("«"))


def after(text):
    return text.replace("«", "").replace("»", "")


def filled(text, *points, column=None):
    content, notes = fill_in("r.csv", before(text).encode(), *points or [POINTS], column=column)
    return content.decode(), " ".join(notes)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((one, "utf-8") for one in (CANVAS, MOODLE, WORKSHEET, BRIGHTSPACE, PLAIN)),
        (BLACKBOARD, "utf-16-le"),
        (BLACKBOARD.replace("\t", ","), "utf-8"),
        (PLAIN, "cp1252"),
    ],
    ids=lambda text: text[:12],
)
def test_only_the_points_are_added_and_a_second_run_updates_them(text, encoding):
    expected = after(text).encode(encoding)
    assert fill_in("r", before(text).encode(encoding), POINTS).content == expected
    earlier = Points({**POINTS.earned, Student("Kim Ash", "71"): 1}, 4)
    first = fill_in("r", before(text).encode(encoding), earlier).content
    content, notes = fill_in("r", first, POINTS)
    assert content == expected
    assert "Earlier marks are changed" in notes[-1]


@pytest.mark.parametrize(
    ("text", "row"),
    [
        (CANVAS, "A,4.00,75,80.00"),
        (MOODLE, "k@example.edu;7.5;1767225600"),
        (BLACKBOARD, '"4.00"\t"75"\r\n'),
        (BRIGHTSPACE, "#71,#akim,75,#"),
    ],
    ids=["Canvas", "Moodle", "Blackboard", "Brightspace"],
)
def test_an_existing_assignment_gets_points_on_its_own_scale(text, row):
    content, notes = filled(text, column="snake")
    assert row in content
    assert content.splitlines()[0] == before(text).splitlines()[0]
    assert ("scaled from 10 to the assignment's 100" in notes) == ("75" in row)


@pytest.mark.parametrize(
    ("text", "column"),
    [
        *((CANVAS, one) for one in ("Current Score", "Section", "ID", "=1+1", "My Final Grade")),
        (BLACKBOARD, "Total"),
        (BRIGHTSPACE, "OrgDefinedId"),
        (BRIGHTSPACE, "End-of-Line Indicator"),
        ("Pupil,Email\nKim Ash,k@example.edu\n", "Pupil"),
        (CANVAS.replace("Quiz (8)", "Snake (8)"), "Snake"),
        (WORKSHEET.replace("Maximum Grade", "Scale"), None),
    ],
    ids=lambda text: str(text)[:12],
)
def test_a_column_that_takes_no_points_is_refused(text, column):
    with pytest.raises(InputError):
        filled(text, column=column)


def test_nobody_loses_a_mark_or_gets_one_by_a_guess():
    roster = "Name,Snakery\nKim Ash,EX\nZoë Oak,6\nAl Fox,\nAl Fox,\nBo Li Yew,\n"
    names = {"Kim Ash": 1, "Zoë Oak": None, "Al Fox": 2, "Bo Li": 3}
    content, notes = filled(roster, Points({Student(n): p for n, p in names.items()}, 10))
    assert content == roster
    assert "surely theirs: Al Fox (2 points); Bo Li (3 points)." in notes
    assert "here: Kim Ash (EX); Zoë Oak (6)." in notes
    assert "surely theirs: Al Fox; Bo Li Yew." in notes


def final(*players):
    """Each player is its name, its games, and the names that it is tied with."""
    rest = {"mean": {}, "interval": {}, "normalised": {}, "ends": {}, "deaths": {}, "faults": []}
    rest |= {"places": (1, 1), "wins": 0}
    rows = [PlayerResult(name=n, games=g, tied_with=list(tied), **rest) for n, g, tied in players]
    for row in rows:
        row.students = [Student(one) for one in row.name if one.isupper()]
    rest = {"game": "sneks", "seed": 0, "games": 1, "seconds": 0, "clear": None, "settings": {}}
    return Results(players=rows, notes=[], head_to_head=[], **rest)


def test_tied_places_share_their_points_and_agents_take_none():
    results = final(
        *[("agent", 1, ""), ("AB", 1, ""), ("C", 1, "D"), ("D", 1, "C"), ("E", 1, ""), ("F", 0, "")]
    )
    places = place_points(results, 6)
    earned = {student.name: points for student, points in places.earned.items()}
    assert earned == {"A": 6, "B": 6, "C": 3, "D": 3, "E": 0}
    goals = Points({Student("A"): 1, Student("C"): None, Student("F"): 2}, 4)
    content, notes = filled("Name\nA\nB\nC\nF\n", goals, places)
    assert content == "Name,Snakery\nA,7\nB,\nC,3\nF,2\n"
    assert "out of 10" in notes


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.text(' ,"\r\nab', max_size=20), st.integers(0, 3), st.booleans())
def test_a_cell_is_set_where_the_csv_module_finds_it(text, column, insert):
    def rows(text):
        return [*csv.reader(io.StringIO(text, newline=""), skipinitialspace=True)]

    expected = rows(text + ",z")
    if expected != rows(text + ",z\n"):  # A quotation mark is left open.
        return
    row = expected[-1]
    row += [""] * (column - len(row))
    row[column : column + (not insert)] = ['x,"']
    edited = edit_text(f"{text},z".encode(), ",", column, {len(expected) - 1: 'x,"'}, insert)
    assert rows(edited.decode()) == expected


def test_a_workbook_keeps_its_other_sheets_its_formulas_and_its_text(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = "About this course"
    sheet = book.create_sheet("Class")
    for row in ([], ["Name", "ID", "Quiz", "Sum"], ["Kim Ash", "0071", 4, "=C3*2"]):
        sheet.append(row)
    sheet.append(["Zoë Oak", 72, "=1+1"])
    sheet["C4"].data_type = "s"
    book.save(saved := io.BytesIO())
    content = fill_in("r.xlsx", saved.getvalue(), POINTS).content
    content = fill_in("r.xlsx", content, POINTS).content
    book = openpyxl.load_workbook(io.BytesIO(content))
    assert book.sheetnames == ["Sheet", "Class"]
    assert [*book["Class"].values][1:] == [
        ("Name", "ID", "Quiz", "Sum", "Snakery"),
        ("Kim Ash", "0071", 4, "=C3*2", 7.5),
        ("Zoë Oak", 72, "=1+1", None, 0),
    ]
    assert book["Class"]["C4"].data_type == "s"
    with pytest.raises(InputError, match="D3 is a formula"):
        fill_in("r.xlsx", content, POINTS, column="Sum")


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_a_gradebook_survives_a_real_spreadsheet(tmp_path):
    def saved_again(file, kind, *options):
        profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
        line = ["soffice", profile, "--headless", "--convert-to", kind, "--outdir", tmp_path, file]
        subprocess.run([*line, *options], check=True, capture_output=True)
        return file.with_suffix(f".{kind}")

    export = write(tmp_path, {"r.csv": filled(CANVAS)[0]}) / "r.csv"
    book = saved_again(export, "xlsx", "--infilter=CSV:44,34,76")
    points = Points({Student("Zoë Oak"): 2.25}, 10)
    book.write_bytes(fill_in(book.name, book.read_bytes(), points).content)
    table = read_roster(saved_again(book, "ods")).table
    assert [row[7] for row in table.values()] == ["Snakery", "", "10", "7.5", "2.25", ""]


@pytest.mark.parametrize(("name", "why"), [("a/../r.csv", "roster itself"), ("r.xlsx", "as text")])
def test_a_bad_name_for_the_gradebook_is_refused_before_marking(tmp_path, name, why):
    write(tmp_path, {"r.csv": before(CANVAS), "a/bot.py": ""})
    with pytest.raises(InputError, match=why):
        GradebookFile(tmp_path / name, str(tmp_path / "r.csv"), None, None, None)


def test_a_class_is_marked_from_its_roster_to_its_gradebook(tmp_path):
    roster = "Name,ID,Team\nKim Ash,71,Red\nZoë Oak,72,Red\nAl Fox,73,\nBo Yew,74,\n"
    goal = 'name = "Live"\npoints = 4\nmeasure = "ticks"\nat_least = 3\ngames = 2'
    goals = f'format = 1\ngame = "sneks"\n[[goal]]\n{goal}\nsettings = {{ turn_limit = 3 }}'
    bots = {"class/71.py": bot(), "class/Al Fox.py": bot("1 / 0"), "class/stranger.py": bot()}
    write(tmp_path, {"r.csv": roster, "goals.toml": goals} | bots)
    entrants = [tmp_path / "class" / name for name in ("71.py", "Al Fox.py")]
    contest = {"games": 4, "seed": 1, "jobs": 1, "settings": {"turn_limit": 9}}
    snakery.run("sneks", entrants, roster=tmp_path / "r.csv", out=tmp_path / "final", **contest)
    line = ["grade", "goals.toml", "class", "--seed", 1, "--jobs", 1, "--roster", "r.csv"]
    places = ["--places", "final", "--place-points", 2]
    done = command(*line, "--gradebook", "out.csv", *places, cwd=tmp_path)
    assert "stranger (4 points)" in done.stderr
    assert "handed in no bot: Bo Yew." in done.stderr
    assert [row[3] for row in read_roster(tmp_path / "out.csv").table.values()] == [
        *("Snakery", "6", "6", "0", "0")
    ]
    assert (tmp_path / "r.csv").read_bytes() == roster.encode()
