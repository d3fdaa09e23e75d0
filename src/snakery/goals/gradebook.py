"""Putting a class's points into a copy of its roster, which the course site imports as it is.

goals = Points({student: 7.5, absent_student: None}, out_of=10)
content, notes = fill_in("export.csv", export, goals, place_points(final, 5), column="Snake")
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from snakery.arena.results import Results
from snakery.errors import InputError
from snakery.goals.course_sites import Column, as_number, find_column
from snakery.goals.marking import Marks
from snakery.players.handins import Roster, Student, read_roster
from snakery.players.handins.matching import Candidates, MatchedBy, Matcher, assign
from snakery.players.handins.roster import MAX_BYTES, WORKBOOK_STARTS
from snakery.storage import files
from snakery.storage.table_edits import edit_text, edit_workbook

DEFAULT_COLUMN = "Snakery"
EMPTY = ("", "-")
EXCUSED = ("ex", "excused", "exempt")
MAX_POINTS = 1_000_000


class Points(NamedTuple):
    earned: Mapping[Student, float | None]
    """Each member of a team is listed. None stands for a student who handed in nothing."""
    out_of: float
    notes: tuple[str, ...] = ()


class Gradebook(NamedTuple):
    content: bytes
    """A file of the roster's own kind, encoding and delimiter."""
    notes: list[str]
    """What to tell the teacher: where the points are, and whose need a look."""


def goal_points(marks: Marks) -> Points:
    """Whoever has several hand-ins is left out, since only the teacher knows which counts."""
    pairs = [(one, player) for player in marks.players for one in player.students]
    handed_in = [(one, p) for one, p in pairs if not (p.fault and p.fault.kind == "missing")]
    count = Counter(one for one, _ in handed_in)
    earned: dict[Student, float | None] = {one: None for one, _ in pairs if one not in count}
    earned |= {one: player.points for one, player in handed_in if count[one] == 1}
    twice = [_with_points(one, player.points) for one, player in handed_in if count[one] > 1]
    notes = _listed("Not entered, as they have several hand-ins", twice)
    return Points(earned, marks.course.points, tuple(notes))


def place_points(final: Results, out_of: float) -> Points:
    """Each gets the share of the other entrants that it beat, where a tie counts as half.

    So the first gets all and the last nothing. Agents and those who never played do not count.
    """
    if not 0 < out_of <= MAX_POINTS:
        raise InputError(f"The points for first place must be above 0, and at most {MAX_POINTS:,}.")
    entrants = [one for one in final.players if one.students] or final.players
    played = [one for one in entrants if one.games]
    earned: dict[Student, float | None] = {}
    for place, player in reversed([*enumerate(played)]):  # A student's best entry comes last.
        beaten = [
            0.5 if other.name in player.tied_with else other_place > place
            for other_place, other in enumerate(played)
            if other is not player
        ]
        share = sum(beaten) / len(beaten) if beaten else 1
        earned |= dict.fromkeys(
            player.students or [Student(player.name, player.id)], share * out_of
        )
    return Points(earned, out_of)


def fill_in(
    name: str, content: bytes, points: Points, *more: Points, column: str | None = None
) -> Gradebook:
    """The roster file of this `name` and `content`, with each student's points in their row.

    `column` is the title or the heading of an assignment, which is added if the roster lacks it.
    `more` points are added to those of the students in `points`. Other rows are left as they are.
    """
    roster = read_roster(name, content)
    target = find_column(roster, column or DEFAULT_COLUMN)
    notes = [note for part in (points, *more) for note in part.notes]
    earned = _by_row(roster, points.earned, notes)
    for part in more:
        for row, extra in _by_row(roster, part.earned, notes).items():
            if row in earned and extra is not None:
                earned[row] = (earned[row] or 0) + extra
    out_of = sum(part.out_of for part in (points, *more))
    maximum = target.maximum if target.maximum and out_of else out_of
    scale = maximum / out_of if out_of else 1
    scaled = {row: value and round(value * scale, 2) for row, value in earned.items()}
    cells: dict[int, str | float] = {}
    if target.is_new:
        cells |= dict.fromkeys(roster.table, target.no_mark) | {min(roster.table): target.heading}
    if target.maximum_row:
        cells[target.maximum_row] = out_of
    cells |= _marks(roster, target, scaled, notes)
    where = f"the {'new ' * target.is_new}column {target.heading!r}"
    how = f", scaled from {out_of:g} to the assignment's" if scale != 1 else ", out of"
    summary = f"The points are in {where}{how} {maximum:g}. {target.advice}".strip()
    return Gradebook(_written(content, roster, target, cells), [summary, *notes])


class GradebookFile:
    """A gradebook that is yet to be written. All that can be refused is, before any marking."""

    def __init__(
        self, path: Path, roster: str, column: str | None, final: Path | None, first: float | None
    ) -> None:
        """`final` is a results folder, in which first place earns `first` points."""
        files.check_target(path)
        source = read_roster(roster).path
        if path.exists() and path.samefile(source):
            raise InputError(f"{path} is the roster itself: name a new file for the gradebook.")
        self._path, self._roster, self._column = path, roster, column
        self._content = files.read_bytes(source, MAX_BYTES)
        if self._content.startswith(WORKBOOK_STARTS) != (path.suffix.lower() == ".xlsx"):
            kind = "as .xlsx" if path.suffix.lower() != ".xlsx" else "as text, not as .xlsx"
            raise InputError(f"The gradebook for {source.name} is written {kind}: rename {path}.")
        self._places = [place_points(Results.load(final), first or 0)] if final else []
        fill_in(roster, self._content, Points({}, 1), column=column)

    def write(self, marks: Marks) -> list[str]:
        """Returns what to tell the teacher."""
        points = goal_points(marks), *self._places
        content, notes = fill_in(self._roster, self._content, *points, column=self._column)
        files.write_bytes(self._path, content, or_beside=True)
        return notes


def _by_row(
    roster: Roster, earned: Mapping[Student, float | None], notes: list[str]
) -> dict[int, float | None]:
    """Find each student's rows. A mark is not given on part of a name, nor in any doubt."""
    listed = [replace(one, team=None) for one in roster.students]
    matcher, matches = Matcher(listed), []
    for student in earned:
        same = frozenset(n for n, one in enumerate(listed) if one == replace(student, team=None))
        match = Candidates(MatchedBy.ID, same) if same else matcher.match(student)
        matches.append(match if match.basis >= MatchedBy.NAME else Candidates(match.basis, same))
    found, lost = {}, []
    for (student, value), place in zip(earned.items(), assign(matches), strict=True):
        if place is not None:
            found[roster.students[place]] = value
        elif value is not None:
            lost.append(_with_points(student, value))
    notes += _listed("Not entered, as no one row of the roster is surely theirs", lost)
    return {row: found[one] for row, one in roster.student_in_row.items() if one in found}


def _marks(
    roster: Roster, target: Column, earned: Mapping[int, float | None], notes: list[str]
) -> dict[int, float]:
    """The cells to write. An excuse stays, and so does the mark of whoever handed in nothing."""
    marks, zeros, kept, unmarked, changed = {}, [], [], [], []
    for row, student in roster.student_in_row.items():
        old = "" if target.is_new else "".join(roster.table[row][target.index : target.index + 1])
        if row not in earned:
            unmarked.append(student.label)
        elif (value := earned[row]) is None and (old in EMPTY or as_number(old) == 0):
            marks[row] = 0.0
            zeros.append(student.label)
        elif value is None or old.casefold() in EXCUSED:
            kept.append(f"{student.label} ({old})")
        else:
            marks[row] = value
            if as_number(old) not in (None, value):
                changed.append(f"{student.label} ({old} to {value:g})")
    notes += _listed("Given 0, as they handed in no bot", zeros)
    notes += _listed("Kept as they were, being excused or having no hand-in here", kept)
    notes += _listed("Left for you to mark, as no one hand-in is surely theirs", unmarked)
    notes += _listed("Earlier marks are changed", changed)
    return marks


def _written(
    content: bytes, roster: Roster, target: Column, cells: Mapping[int, str | float]
) -> bytes:
    if content.startswith(WORKBOOK_STARTS):
        # To insert a column would break the formulas that refer to those after it.
        filled = {row: cell for row, cell in cells.items() if cell != ""}
        return edit_workbook(content, roster.sheet, None if target.is_new else target.index, filled)
    # Spreadsheets part cells with semicolons in the countries that write a decimal comma.
    has_points = any(re.fullmatch(r"\d+\.\d\d?", c) for row in roster.table.values() for c in row)
    comma = roster.sheet == ";" and not (has_points or target.needs_decimal_point)
    texts = {row: c if isinstance(c, str) else _decimal(c, comma) for row, c in cells.items()}
    return edit_text(content, roster.sheet, target.index, texts, target.is_new)


def _decimal(value: float, comma: bool) -> str:
    return f"{value:.2f}".rstrip("0").rstrip(".").replace(".", "," if comma else ".")


def _with_points(student: Student, points: float) -> str:
    return f"{student.label} ({round(points, 2):g} points)"


def _listed(what: str, who: Iterable[str]) -> list[str]:
    names = "; ".join(dict.fromkeys(who))
    return [f"{what}: {names}."] if names else []
