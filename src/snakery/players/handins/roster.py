"""Read a class list, as spreadsheets and course sites save it."""

import csv
import io
import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from snakery.errors import InputError, unknown
from snakery.players.handins.entry import Student
from snakery.players.handins.matching import letters, team_key, words
from snakery.storage import files

MAX_BYTES = 16 << 20
MAX_TITLE_ROWS = 30
MAX_TEAM = 8
"""Larger groups are tutorials or sections."""
WORKBOOK_STARTS = (b"PK\3\4", b"\xd0\xcf\x11\xe0")
WITH_COLUMNS = re.compile(r"(?P<file>.+?):(?P<columns>\w+=.*)")

HEADINGS = {
    "name": "names?|student|(student|full|display)name|nom|naam",
    "first": "first(name)?|givenname|forename|vorname|prenom|nombre|voornaam",
    "last": "last(name)?|surname|familyname|nachname|nomdefamille|apellidos?|achternaam",
    "id": "s?id|(student|user|sisuser)id|(student|id|matri[a-z]+)(number|nummer|no|nr)",
    "identifier": "(roster)?identifier",
    "login": "(github)?username|(sis)?login(id)?|netid|github|(student)?e?mail(address|adresse)?",
    "team": "team(name|id|number)?",
    "group": "(group|gruppe|groupe|grupo|groep)(name)?",
    "role": "role",
}
"""Each kind of column, and its usual headings. Other columns are known by what they hold."""
KEYS = ("id", "identifier", "login")
EMAIL = re.compile(r"\S+@\S+\.\w+")
ID = re.compile(r"#[\w.-]+|[^\W\d][\w/.-]* ?\d{3,}\w*|[^\W\d][\w.-]*\d\w*|\d{4,}\w*")
WORDS = re.compile(r"[^\W\d_][^\d@_]*")
STAFF = re.compile("instructor|teacher|ta|teachingassistant|reader|grader|observer")
# Canvas adds the first three to a gradebook. Spreadsheets often end with one of the others.
NOT_STUDENTS = {"pointspossible", "studenttest", "teststudent", "total", "average"}

Row = list[str]
Kinds = list[str | None]


@dataclass(frozen=True)
class Roster:
    students: tuple[Student, ...]
    path: Path
    """The file that it came from, which is no student's even if it lies among the hand-ins."""
    has_teams: bool
    """Whether it is known to say who is in which team. A column of groups may not."""
    notes: tuple[str, ...]


def read_roster(given: str | os.PathLike[str]) -> Roster:
    """The students in a table. `FILE:id=HEADING,team=HEADING` says what its columns hold."""
    path, named = files.as_path(given, "`roster`").expanduser(), dict[str, str]()
    if not path.exists() and (found := WITH_COLUMNS.fullmatch(os.fspath(given))):
        path = Path(found["file"]).expanduser()
        named = dict(re.findall(r"(\w+)=(.*?)(?:,\s*(?=\w+=)|$)", found["columns"]))
    header, *rows = max(_tables(path), key=_fit, default=[[]])
    rows = [row + [""] * (len(header) - len(row)) for row in rows if row != header]
    kinds = _kinds(header, rows, named)
    guessed = [pair for pair in zip(header, kinds, strict=True) if pair[1] != _kind(pair[0])]
    if not {"name", "first", "last", *KEYS} & {*kinds} or not _is_header(header, kinds, named):
        raise InputError(
            f"{path} has no row of headings that Snakery knows: head a column Name (or First "
            f"name and Last name), ID, Username or Email, or give {path}:name=HEADING."
        )
    for kind, cell in (pair for row in rows for pair in zip(kinds, row, strict=False)):
        if kind and len(lines := cell.splitlines()) > 1:
            raise InputError(
                f"In {path}, the cell {lines[0]!r} runs over several lines: close its quotation "
                "mark, or put it on one line."
            )
    students, skipped = _students(header, kinds, rows)
    if not students:
        raise InputError(f"{path} lists no students: add a row for each below the headings.")
    notes = (
        [f"In {path.name}, these rows are no students: {', '.join(skipped)}."] if skipped else []
    )
    if guessed and not named:
        columns = ",".join(f"{kind or 'team'}={heading * bool(kind)}" for heading, kind in guessed)
        notes.append(f"By what its columns hold, the roster is read as {path.name}:{columns}")
    return Roster(students, path.resolve(), "team" in (*kinds, *named), tuple(notes))


def _tables(path: Path) -> Iterator[list[Row]]:
    """Yield each sheet, or the text under each delimiter, from each row that may be its header."""
    from python_calamine import CalamineError, CalamineWorkbook

    content = files.read_bytes(path, MAX_BYTES)
    try:
        if content.startswith(WORKBOOK_STARTS):
            book = CalamineWorkbook.from_filelike(io.BytesIO(content))
            sheets: list[Sequence[Sequence[object]]] = [
                book.get_sheet_by_name(name).to_python() for name in book.sheet_names
            ]
        else:
            lines = list(io.StringIO(files.decode(content), newline=""))
            sheets = [list(csv.reader(lines, delimiter=d, skipinitialspace=True)) for d in ",;\t|"]
    except (CalamineError, csv.Error):
        raise InputError(f"{path} is damaged, or is no table: save it as CSV or .xlsx.") from None
    for sheet in sheets:
        rows = [cells for row in sheet if any(cells := [_tidy(str(cell)) for cell in row])]
        yield from (rows[start:] for start in range(min(len(rows), MAX_TITLE_ROWS)))


def _tidy(cell: str) -> str:
    """Programs that take an id for a number write it as `71.0`, and some guard it as `="0071"`."""
    cell = re.sub(r"[^\S\r\n]+", " ", cell.replace("\0", " ")).strip()
    return re.sub(r'^(\d+)[.,]0+$|^="(.*)"$', r"\1\2", cell)


def _fit(table: list[Row]) -> tuple[int, int, int]:
    """Score a table by its known headings, by its width, and by how few of its rows overflow."""
    header = [cell for cell in table[0] if cell]
    overflowing = sum(len(row) > len(table[0]) for row in table)
    known = sum(_kind(cell) is not None for cell in header)
    return known, len(header) * all(map(WORDS.match, header[:2])), -overflowing


def _kind(heading: str) -> str | None:
    return next((kind for kind in HEADINGS if re.fullmatch(HEADINGS[kind], letters(heading))), None)


def _kinds(header: Row, rows: list[Row], named: dict[str, str]) -> Kinds:
    """What each column holds, as the user says, as its heading says, or else as its cells show."""
    kinds = [kind if (kind := _kind(heading)) not in named else None for heading in header]
    if "team" in named:
        kinds = [None if kind == "group" else kind for kind in kinds]
    for kind, heading in named.items():
        if kind not in HEADINGS:
            raise unknown("kind of column", kind, HEADINGS)
        if heading and letters(heading) not in map(letters, header):
            raise unknown("heading", heading, header)
        kinds = [
            kind if heading and letters(h) == letters(heading) else k
            for h, k in zip(header, kinds, strict=True)
        ]
    for index, kind in enumerate(kinds):
        cells = [row[index] for row in rows if row[index]]

        def mostly(fits: Callable[[str], object], cells: Row = cells) -> bool:
            return 2 * sum(bool(fits(cell)) for cell in cells) > len(rows)

        is_distinct = len(set(cells)) > 0.8 * len(cells)
        has_name = not {"name", "first", "last"}.isdisjoint(kinds)
        if kind == "group" and max(Counter(cells).values(), default=0) > MAX_TEAM:
            kinds[index] = None
        elif kind or _kind(header[index]):
            continue
        elif mostly(EMAIL.fullmatch) and is_distinct:
            kinds[index] = "login"
        elif mostly(ID.fullmatch) and is_distinct:
            kinds[index] = "login" if {*KEYS[:2]} & {*kinds, *named} else "id"
        elif mostly(WORDS.fullmatch) and not has_name and 2 * len(set(cells)) > len(cells):
            kinds[index] = "name" if mostly(lambda cell: " " in cell) else "first"
        elif (
            mostly(WORDS.fullmatch)
            and kinds[index - 1] == "first"
            and not {"last", "name"} & {*kinds}
        ):
            kinds[index] = "last"
    return kinds


def _is_header(row: Row, kinds: Kinds, named: dict[str, str]) -> bool:
    """Unknown headings can be told from a first student only above ids or emails."""
    keys = [cell for cell, kind in zip(row, kinds, strict=True) if kind in KEYS]
    return bool(named or any(map(_kind, row)) or (keys and not re.search(r"[\d@]", "".join(keys))))


def _students(header: Row, kinds: Kinds, rows: list[Row]) -> tuple[tuple[Student, ...], list[str]]:
    """The students, and the first cells of the rows that are only taken to be the gradebook's."""
    teams: dict[str, str] = {}
    found = [(one, row) for row in rows if (one := _student(header, kinds, row, teams))]
    has_key = [any(re.search(r"[\d@]|^\S+$", key) for key in one.identifiers) for one, _ in found]
    students: dict[object, Student] = {}
    skipped = []
    for place, (student, row) in enumerate(found):
        # A gradebook's own rows, for dates or points, lie above or below all those with keys.
        is_outside = any(has_key) and not (any(has_key[: place + 1]) and any(has_key[place:]))
        figures = (cell for cell, kind in zip(row, kinds, strict=False) if not kind)
        if is_outside and (not student.name or any(re.match(r"\d|\w+ \d+,", c) for c in figures)):
            skipped.append(student.label)
        else:  # A row that repeats an id is one student in two sections. Names may be namesakes.
            students.setdefault(
                (student.name, *student.identifiers) if has_key[place] else place, student
            )
    return tuple(students.values()), skipped


def _student(header: Row, kinds: Kinds, row: Row, teams: dict[str, str]) -> Student | None:
    cells: dict[str | None, dict[str, str]] = {kind: {} for kind in (*HEADINGS, None)}
    for heading, kind, cell in zip(header, kinds, row, strict=False):
        # GitHub Classroom's identifier is whatever the teacher typed, which is often a name.
        if kind == "identifier" and " " in cell and WORDS.fullmatch(cell):
            cells["name"] = {heading: cell} | cells["name"]
        elif cell := cell.removeprefix("#") if kind in KEYS else cell:  # Brightspace adds the sign.
            cells[kind][heading] = cell
    first, last, name, team, group, role = (
        next(iter(cells[kind].values()), "")
        for kind in ("first", "last", "name", "team", "group", "role")
    )
    # Beside only one of the other two columns, "Name" may be the missing part or the whole.
    if (first and last) or not set(words(first or last)) <= set(words(name)):
        name = f"{first or name} {last or name}".strip()
    keys = cells["id"] | cells["identifier"]
    id = keys.pop(next(iter(keys))) if keys else None
    team = team if "team" in kinds else group
    team = teams.setdefault(team_key(team), team)
    student = Student(name, id, keys | cells["login"], team or None)
    is_nobody = not (letters(name) or student.identifiers) or letters(student.label) in NOT_STUDENTS
    return None if is_nobody or STAFF.fullmatch(letters(role)) else student
