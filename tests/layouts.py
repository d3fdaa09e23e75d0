"""Classes of students, laid out as each course site delivers them.

`write_class(folder, layout, students)` writes a class, and `classes()` draws the students.
"""

import csv
import io
import json
import re
import tarfile
import unicodedata
import zipfile
from dataclasses import dataclass, replace

import py7zr
import yaml
from hypothesis import strategies as st
from support import bot, write

TITLE = "Build a Snake_Bot"


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(content := io.BytesIO(), "w", method) as archive:
        for name, text in files.items():
            archive.writestr(zipfile.ZipInfo(name), text, method)
    return content.getvalue()


def tarred(files, compression="gz"):
    with tarfile.open(fileobj=(content := io.BytesIO()), mode=f"w:{compression}") as archive:
        for name, text in files.items():
            data = text if isinstance(text, bytes) else text.encode()
            (member := tarfile.TarInfo(name)).size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return content.getvalue()


def seven_zipped(files, **options):
    with py7zr.SevenZipFile(content := io.BytesIO(), "w", **options) as archive:
        for name, text in files.items():
            archive.writestr(text, name)
    return content.getvalue()


def notebook(*cells):
    code = [{"cell_type": "code", "source": cell.splitlines(True), "outputs": []} for cell in cells]
    title = {"cell_type": "markdown", "source": ["# My bot"]}
    return json.dumps({"cells": [title, *code], "nbformat": 4, "nbformat_minor": 5})


# Each takes a bot's source, and gives the files that the student uploads.
WORKING = {
    "one file": lambda source: {"submission.py": source},
    "another name": lambda source: {"my snek.py": source},
    "a helper": lambda source: {"submission.py": f"{source}import helper\n", "helper.py": "A = 1"},
    "a base class": lambda source: {
        "mine.py": source.replace("(Snek)", "(__import__('base').Base)") + "import base\n",
        "base.py": bot("return 'up'", name="Base"),
    },
    "a report": lambda source: {"report.pdf": b"%PDF", "submission.py": source},
    "stray files": lambda source: {"bot.py": source, "pyvenv.cfg": "", "results.sqlite": ""},
    "a notebook": lambda source: {"Untitled3.ipynb": notebook("!pip install x", source, "1 / 0")},
    "a zip": lambda source: {"work.zip": zipped({"work/src/submission.py": source})},
    "a tar": lambda source: {"work.tar.gz": tarred({"submission.py": source})},
    "versions": lambda source: {
        "work.zip": zipped({"Version 9/submission.py": STALE, "Version 10/submission.py": source})
    },
}
BROKEN = {
    "a syntax error": lambda source: {"mine.py": f"{source}def (", "helper.py": "A = 1"},
    "a misnamed class": lambda source: {"mine.py": source.replace("CustomSnek", "MySnek")},
}
BOTLESS = {
    "a PDF": lambda source: {"essay.pdf": b"%PDF"},
    "a damaged zip": lambda source: {"work.zip": b"PK\3\4 and no more"},
}
STYLES = WORKING | BROKEN | BOTLESS
STALE = bot("raise AssertionError('an earlier version played')")


@dataclass(frozen=True)
class Student:
    first: str
    last: str
    number: int
    """Unique in the class. Their ids are made from it."""
    style: str = "one file"
    source: str = bot()
    resubmitted: bool = False
    """Whether an earlier attempt is there too, in the layouts that can show one."""
    team: str = ""
    mates: tuple["Student", ...] = ()
    """The rest of their team, for whom they hand in."""

    @property
    def name(self):
        return f"{self.first} {self.last}"

    @property
    def id(self):
        return f"{self.number + 70:05}"

    @property
    def username(self):
        return f"user_{self.number}"

    @property
    def mark(self):
        """A line that is in this student's current bot, and nowhere else."""
        return f"OWNER = {self.number}"

    @property
    def files(self):
        marked = self.source.replace("    turn = 0\n", f"    turn = 0; {self.mark}\n")
        return STYLES[self.style](marked)

    @property
    def attempts(self):
        earlier = self.resubmitted and self.style not in BOTLESS
        return [{"submission.py": STALE}] * earlier + [self.files]


def plain(students):
    names = [student.name for student in everyone_in(students)]
    files = {"marks.csv": "name,mark", "contest.toml": ""}
    for one in students:
        folder = one.team or (one.name if names.count(one.name) == 1 else one.id)
        files |= {f"{folder}/{name}": content for name, content in one.files.items()}
    return files


def canvas(students):
    files, file_id = {}, 9000
    for one in students:
        squashed = re.sub(r"\W", "", one.team or one.last + one.first).lower()
        prefix = f"{squashed}{'_LATE' * one.resubmitted}_{100 + one.number}"
        for attempt, uploads in enumerate(one.attempts):
            for name, content in uploads.items():
                stored = name.replace(".", "-2.", 1) if attempt else name
                files[f"{prefix}_{(file_id := file_id + 1)}_{stored}"] = content
    return files


def moodle(students, separator="_/"):
    files = {}
    for one in students:
        # A group has a number of its own, which may also be some student's.
        prefix = f"{one.team or one.name}_{500 if one.team else 500 + one.number}_assignsubmission"
        files[f"{prefix}_onlinetext{separator}onlinetext.html"] = "<p>Here it is.</p>"
        files |= {f"{prefix}_file{separator}{name}": text for name, text in one.files.items()}
    return files


def blackboard(students):
    files = {}
    for one in students:
        for day, uploads in enumerate(one.attempts, 1):
            prefix = f"{TITLE}_{one.username}_attempt_2026-10-0{day}-09-15-02"
            receipt = f"Name: {one.name} ({one.username})\r\nAssignment: {TITLE}\r\n\r\nFiles:\r\n"
            for name, content in uploads.items():
                files[stored := f"{prefix}_{name.replace(' ', '20')}"] = content
                receipt += f"\tOriginal filename: {name}\r\n\tFilename: {stored}\r\n\r\n"
            files[f"{prefix}.txt"] = receipt
    return files


def brightspace(students, separator=" - "):
    files = {"index.html": "<table></table>"}
    for one in students:
        owner = f"{one.team} - {one.name}" if one.team else one.name
        # As text, the earlier time would sort last.
        for time, uploads in zip(
            ["Sep 30, 2026 905 PM", "Oct 2, 2026 1105 AM"], one.attempts, strict=False
        ):
            prefix = f"{100 + one.number}-880 - {owner} - {time}{separator}"
            files |= {prefix + name: content for name, content in uploads.items()}
    return files


def gradescope(students):
    files, metadata = {}, {}
    for one in students:
        folder = f"submission_{7000 + one.number}"
        submitters = [
            {":name": mate.name, ":sid": mate.id, ":email": f"{mate.username}@example.edu"}
            for mate in (one, *one.mates)
        ]
        metadata[folder] = {":submitters": submitters, ":score": 0.0, ":history": []}
        files |= {f"{folder}/{name}": content for name, content in one.files.items()}
    files["submission_metadata.yml"] = yaml.safe_dump(metadata, explicit_start=True)
    return {f"assignment_42_export/{name}": content for name, content in files.items()}


def github(students):
    files = {}
    for one in students:
        owner = one.team.lower().replace(" ", "-") or one.username
        own = one.files | {"README.md": "", ".git/HEAD": ""}
        files |= {f"snake-bot-submissions/snake-bot-{owner}/{name}": own[name] for name in own}
    return files


LAYOUTS = {
    "plain": plain,
    "canvas": canvas,
    "moodle": moodle,
    "moodle 4": lambda students: moodle(students, "/"),
    "moodle without folders": lambda students: moodle(students, "_"),
    "blackboard": blackboard,
    "brightspace": brightspace,
    "brightspace with folders": lambda students: brightspace(students, "/"),
    "gradescope": gradescope,
    "github": github,
}


def write_class(folder, layout, students, as_zip=False):
    """Write the class into `folder`, and return the path to give to Snakery."""
    files = LAYOUTS[layout](students)
    if as_zip:  # with the decomposed accents of a zip that was made on a Mac
        files = {unicodedata.normalize("NFD", name): text for name, text in files.items()}
        return write(folder, {"download.zip": zipped(files)}) / "download.zip"
    return write(folder / "download", files)


def everyone_in(students):
    return [mate for one in students for mate in (one, *one.mates)]


def write_roster(folder, students, zeros=True, encoding="utf-8", delimiter=","):
    """A roster with the columns that tell namesakes apart in every layout."""
    rows = [["Name", "Student ID", "ID", "Identifier", "Username", "Group"]]
    for one in everyone_in(students):
        numbers = one.id if zeros else int(one.id), 100 + one.number
        rows.append([one.name, *numbers, f"Participant {500 + one.number}", one.username, one.team])
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows(rows)
    return write(folder, {"roster.csv": text.getvalue().encode(encoding)}) / "roster.csv"


# Some of these are also words for a backup, a part of a project or a module.
FIRST_NAMES = ["Kim", "Zoë", "李", "Mary Jane", "Test", "Src"]
LAST_NAMES = ["Ash", "O'Neil", "Old", "de la Cruz", "Build-Random"]


@st.composite
def classes(draw, styles=tuple(STYLES), sources=None, min_size=2, max_size=6):
    """Students, some of one name. The first two have bots, or it would not look like a class."""
    return [
        Student(
            draw(st.sampled_from(FIRST_NAMES)),
            draw(st.sampled_from(LAST_NAMES)),
            number,
            draw(st.sampled_from([s for s in styles if number > 1 or s not in BOTLESS])),
            bot() if sources is None else draw(sources),
            draw(st.booleans()),
        )
        for number in range(draw(st.integers(min_size, max_size)))
    ]


@st.composite
def classes_with_teams(draw, **options):
    """Those who hand in. Some of them do so for a team."""
    students = []
    for one in draw(classes(**options)):
        if size := draw(st.integers(0, 2)):
            team = f"Team {'ABCDEF'[one.number]}"
            names = [
                (draw(st.sampled_from(FIRST_NAMES)), draw(st.sampled_from(LAST_NAMES)))
                for _ in range(size)
            ]
            mates = [
                Student(*name, 10 * n + one.number, team=team) for n, name in enumerate(names, 1)
            ]
            one = replace(one, team=team, mates=tuple(mates))
        students.append(one)
    return students


SIGNING = bot(
    "if self.turn: raise ValueError(f'signed by {self.OWNER}.')", "self.turn += 1", "return 'up'"
)
"""A bot whose fault shows in the marks whose it is."""


def marks_in(results):
    with (results / "results.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def check_marks(rows, students, absent):
    """Each has one row, under their own id and keys, with the result of their team's bot."""
    assert sorted(row["id"] for row in rows) == sorted(
        one.id for one in everyone_in(students + absent)
    )
    by_id = {row["id"]: row for row in rows}
    for one in students:
        for mate in everyone_in([one]):
            row = by_id[mate.id]
            assert f"signed by {one.number}." in row["first_fault"] and row["games"] == "1"
            assert (row["Username"], row.get("team", "")) == (mate.username, one.team)
            assert row["name"].startswith(mate.name) and row["score"] == by_id[one.id]["score"]
    assert all(by_id[one.id]["games"] == "0" for one in absent)
