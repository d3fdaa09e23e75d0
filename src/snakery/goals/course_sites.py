"""Where each course site's importer looks for an assignment's points in its own export."""

import re
from dataclasses import dataclass

from snakery.errors import InputError
from snakery.players.handins import Roster, Student
from snakery.players.handins.matching import letters
from snakery.players.handins.roster import HEADINGS

MAX_HEADING = 200
DECORATED = (
    r"(?P<title>.+) \(\d+\)",  # Canvas
    r"(?P<title>.+?) ?\[[^]]*\] ?\|\d+",  # Blackboard
    r"(?P<title>.+) Points Grade( <.*>)?",  # Brightspace
    r"(\w+ ?: )?(?P<title>.+) \((Real|Punkte|Brut)\)",  # Moodle
)
"""What the sites write round an assignment's title."""
MAXIMUM = re.compile(r"(?:<Numeric MaxPoints:|\[Total Pts: )([\d.,]+)")
TAKES_NO_POINTS = re.compile(
    r"\[Total Pts: up to|(Current|Final|Override) (Score|Points|Grade)|^End-of"
)
WORKSHEET_HEADINGS = {
    "gradecanbechanged": ("grade", "maximumgrade"),
    "bewertungkanngeandertwerden": ("bewertung", "bestwertung"),
}
"""A heading that only Moodle's grading worksheet has, then those of its grade and its maximum."""


@dataclass(frozen=True)
class Column:
    index: int
    heading: str
    is_new: bool
    maximum: float | None = None
    """What the course site says that the assignment is out of."""
    maximum_row: int | None = None
    """The row in which Canvas reads what a new assignment is out of."""
    no_mark: str = ""
    needs_decimal_point: bool = False
    advice: str = ""
    """What the teacher must still do on the site."""


def find_column(roster: Roster, title: str) -> Column:
    """The column of the assignment with this title or heading, or else the place for a new one."""
    header = roster.table[min(roster.table)]
    plain, title = [letters(heading) for heading in header], " ".join(title.split())
    for sign, headings in WORKSHEET_HEADINGS.items():
        if sign in plain:
            return _in_worksheet(roster, plain, *headings)
    index = _index_of(title, header)
    heading = title if index is None else header[index]
    if TAKES_NO_POINTS.search(heading) or any(
        re.fullmatch(h, letters(heading)) for h in HEADINGS.values()
    ):
        raise InputError(f"{heading!r} is no heading for an assignment: name another column.")
    end = max(map(len, roster.table.values()))
    for number, row in roster.table.items():
        if row[0] == "Points Possible" and "section" in plain:
            return _in_canvas(heading, index, number, row + [""] * (end - len(row)))
    exported_at = _export_time_column(roster)
    if index is not None:
        if all(_names(_cell(row, index), one) for row, one in _student_rows(roster)):
            raise InputError(f"{heading!r} says who the students are: name another column.")
        maximum = as_number(found[1]) if (found := MAXIMUM.search(heading)) else None
        return Column(index, heading, False, maximum, needs_decimal_point=bool(exported_at))
    if "endoflineindicator" in plain:
        advice = "In Brightspace, let the import create the grade item, and give it its maximum."
        heading = f"{title.removesuffix(' Points Grade')} Points Grade"
        return Column(plain.index("endoflineindicator"), heading, True, advice=advice)
    if exported_at:
        advice = f"In Moodle, map {title} to the assignment's grade item, or to a new one."
        return Column(
            exported_at, title, True, no_mark="-", needs_decimal_point=True, advice=advice
        )
    is_blackboard = {"username", "lastaccess"} <= {*plain} or any("[Total Pts" in h for h in header)
    advice = "Blackboard makes a new column one of text: edit it there to give it points possible."
    return Column(end, title, True, advice=advice * is_blackboard)


def as_number(cell: str) -> float | None:
    """The number in a cell, which may have a decimal comma, or a comma between its thousands."""
    if not (found := re.fullmatch(r"(\d[\d.,]*?)(?:[.,](\d{1,2}|\d{4,}))?", cell)):
        return None
    return float(re.sub("[.,]", "", found[1]) + "." + (found[2] or "0"))


def _index_of(title: str, header: list[str]) -> int | None:
    if not (title.isprintable() and title[:1].isalnum() and len(title) <= MAX_HEADING):
        raise InputError(
            f"A column's name must start with a letter or a digit, and be one line of at most "
            f"{MAX_HEADING} characters, unlike {title!r:.60}."
        )
    whole = [n for n, heading in enumerate(header) if heading.casefold() == title.casefold()]
    found = whole or [n for n, heading in enumerate(header) if title.casefold() in _titles(heading)]
    if len(found) > 1:
        headings = " and ".join(repr(header[index]) for index in found)
        raise InputError(f"{title!r} fits {headings}: give a whole heading that only one has.")
    return found[0] if found else None


def _titles(heading: str) -> list[str]:
    matches = (re.fullmatch(pattern, heading[: 2 * MAX_HEADING]) for pattern in DECORATED)
    return [found["title"].casefold() for found in matches if found]


def _in_canvas(heading: str, index: int | None, maximum_row: int, maxima: list[str]) -> Column:
    totals = [n for n, cell in enumerate(maxima) if n and cell and as_number(cell) is None]
    if index is None:
        # Teachers' own columns of notes are read-only too, and must stay before the assignments.
        last = max((n for n, cell in enumerate(maxima) if as_number(cell) is not None), default=0)
        index = min((n for n in totals if n > last > 0), default=len(maxima))
        advice = "When Canvas asks, say that this is a new assignment."
        return Column(index, heading, True, maximum_row=maximum_row, advice=advice)
    has_id = re.fullmatch(DECORATED[0], heading)
    if index in totals or not (has_id or maxima[index]):
        raise InputError(f"Canvas takes no points in {heading!r}: name another column.")
    if has_id:
        return Column(index, heading, False, as_number(maxima[index]))
    return Column(index, heading, False, maximum_row=maximum_row)  # An earlier run added it.


def _in_worksheet(roster: Roster, plain: list[str], grade: str, maximum: str) -> Column:
    """A worksheet is of one assignment, and Moodle reads no other column of points from it."""
    if not {grade, maximum} <= {*plain}:
        raise InputError(
            "This Moodle worksheet takes no points: set the assignment's type of grade to Point, "
            "and download the worksheet again."
        )
    index, first = plain.index(grade), roster.table[min(roster.student_in_row)]
    heading = roster.table[min(roster.table)][index]
    return Column(index, heading, False, as_number(_cell(first, plain.index(maximum))))


def _export_time_column(roster: Roster) -> int | None:
    """In any language, Moodle's gradebook ends each row with the same Unix time."""
    last = len(roster.table[min(roster.table)]) - 1
    times = {
        _cell(row, last) for row, one in _student_rows(roster) if row[-1] not in one.identifiers
    }
    return last if len(times) == 1 and re.fullmatch(r"\d{10}", times.pop()) else None


def _names(cell: str, student: Student) -> bool:
    known = [*student.identifiers, student.team]
    return cell.removeprefix("#") in known or (cell not in ("", "-") and cell in student.name)


def _student_rows(roster: Roster) -> list[tuple[list[str], Student]]:
    return [(roster.table[number], one) for number, one in roster.student_in_row.items()]


def _cell(row: list[str], index: int) -> str:
    return "".join(row[index : index + 1])
