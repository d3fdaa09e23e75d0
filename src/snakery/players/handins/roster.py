"""Read a class list, as spreadsheets and course sites save it."""

import csv
import io
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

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
EMAIL = r"\S+@\S+\.\w+"
FIGURE = r"\d|\w+ \d+,"
ID = r"#[\w.-]+|[^\W\d][\w/.-]* ?\d{3,}\w*|[^\W\d][\w.-]*\d\w*|\d{4,}\w*"
WORDS = r"[^\W\d_][^\d@_]*"
STAFF = re.compile("instructor|teacher|ta|teachingassistant|reader|grader|observer")
NO_TEAM = re.compile("|0|na|null|tb[adc]|no(ne|team|group)?|solo|individual|unassigned|keine?")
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
    sheet: str
    """The name of the sheet that holds the table, or the delimiter of a text file."""
    table: dict[int, Row]
    """The headings and the rows below them, by their indices in the sheet."""
    student_in_row: dict[int, Student]


def read_roster(given: str | os.PathLike[str], content: bytes | None = None) -> Roster:
    """The students in a table. `FILE:id=HEADING,team=HEADING` says what its columns hold."""
    path, named = files.as_path(given, "`roster`").expanduser(), dict[str, str]()
    if not path.exists() and (found := WITH_COLUMNS.fullmatch(os.fspath(given))):
        path = Path(found["file"]).expanduser()
        named = dict(re.findall(r"(\w+)=(.*?)(?:,\s*(?=\w+=)|$)", found["columns"]))
    tables = _tables(path, files.read_bytes(path, MAX_BYTES) if content is None else content)
    sheet, table = max(tables, key=lambda t: _fit([*t[1].values()]), default=("", {0: Row()}))
    header = table[min(table)]
    rows = {n: row + [""] * (len(header) - len(row)) for n, row in table.items() if row != header}
    kinds, notes = _kinds(header, named), list[str]()
    for index, heading in enumerate(header):
        cells = [row[index] for row in rows.values()]
        if kinds[index] == "group" and any(cells.count(one) > MAX_TEAM for one in {*cells} - {""}):
            kinds[index] = None
            notes.append(f"The groups in {heading} are large, so they are not taken for teams.")
        elif not (kinds[index] or _kind(heading)) and (kind := _by_content(cells, kinds, index)):
            kinds[index] = kind
            notes.append(f"By what its cells hold, the roster is read with {kind}={heading}.")
        if kinds[index] and (long := next((cell for cell in cells if "\n" in cell), None)):
            fix = "close its quotation mark, or put it on one line"
            raise InputError(f"In {path}, the cell {long[:40]!r} runs over several lines: {fix}.")
    # Unknown headings can be told from a first student only if ids or emails stand below.
    keys = "".join(heading for heading, kind in zip(header, kinds, strict=True) if kind in KEYS)
    if not (named or any(map(_kind, header)) or re.fullmatch(WORDS, keys)):
        raise InputError(
            f"{path} has no row of headings that Snakery knows: head a column Name (or First "
            f"name and Last name), ID, Username or Email, or give {path}:name=HEADING."
        )
    if not (in_row := _students(header, kinds, rows, notes)):
        raise InputError(f"{path} lists no students: add a row for each below the headings.")
    students = tuple({id(one): one for one in in_row.values()}.values())
    has_teams = "team" in (*kinds, *named)
    return Roster(students, path.resolve(), has_teams, tuple(notes), sheet, table, in_row)


def _tables(path: Path, content: bytes) -> Iterator[tuple[str, dict[int, Row]]]:
    """Yield each sheet, or the text under each delimiter, from each row that may be its header."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if content.startswith(WORKBOOK_STARTS):
            book = CalamineWorkbook.from_filelike(io.BytesIO(content))
            read = (book.get_sheet_by_name(n, load_merged_cells=False) for n in book.sheet_names)
            sheets: dict[str, Any] = {s.name: s.to_python(skip_empty_area=False) for s in read}
        else:
            lines = list(io.StringIO(files.decode(content), newline=""))
            sheets = {d: [*csv.reader(lines, delimiter=d, skipinitialspace=True)] for d in ",;\t|"}
    except (CalamineError, csv.Error):
        raise InputError(f"{path} is damaged, or is no table: save it as CSV or .xlsx.") from None
    for name, sheet in sheets.items():
        rows = [(n, c) for n, row in enumerate(sheet) if any(c := [_tidy(str(x)) for x in row])]
        yield from ((name, dict(rows[start:])) for start in range(min(len(rows), MAX_TITLE_ROWS)))


def _tidy(cell: str) -> str:
    """Programs that take an id for a number write it as `71.0`, and some guard it as `="0071"`."""
    cell = re.sub(r"[^\S\r\n]+", " ", cell.replace("\0", " ")).strip()
    return re.sub(r'^(\d+)[.,]0+$|^="(.*)"$', r"\1\2", cell)


def _fit(table: list[Row]) -> tuple[int, int, int]:
    """Score a table by its known headings, by its width, and by how few of its rows overflow."""
    header = [cell for cell in table[0] if cell]
    overflowing = sum(len(row) > len(table[0]) for row in table)
    known = sum(_kind(cell) is not None for cell in header)
    return known, len(header) * all(re.match(rf"{WORDS}|\W$", h) for h in header[:2]), -overflowing


def _kind(heading: str) -> str | None:
    return next((kind for kind in HEADINGS if re.fullmatch(HEADINGS[kind], letters(heading))), None)


def _kinds(header: Row, named: dict[str, str]) -> Kinds:
    """What each column holds, as the user says, or else as its heading says."""
    kinds = [_kind(heading) for heading in header]
    for kind, heading in named.items():
        if kind not in HEADINGS:
            raise unknown("kind of column", kind, HEADINGS)
        replaced = ("team", "group") if kind == "team" else (kind,)
        kinds = [("login" if kind in KEYS else None) if k in replaced else k for k in kinds]
        if heading and letters(heading) not in map(letters, header):
            raise unknown("heading", heading, header)
        if heading:
            kinds[[*map(letters, header)].index(letters(heading))] = kind
    return kinds


def _by_content(cells: Row, kinds: Kinds, index: int) -> str | None:
    """What the column at `index` holds, as its cells show."""

    def mostly(pattern: str) -> bool:
        return 2 * sum(bool(re.fullmatch(pattern, cell)) for cell in cells) > len(cells)

    variety = len({*cells} - {""}) / max(1, sum(map(bool, cells)))
    if variety > 0.8 and (mostly(EMAIL) or mostly(ID)):
        return "login" if mostly(EMAIL) or {"id", "identifier"} & {*kinds} else "id"
    if not mostly(WORDS) or {"name", "last"} & {*kinds}:
        return None
    if "first" in kinds:
        return "last" if kinds[index - 1] == "first" else None
    return None if variety <= 0.5 else "name" if mostly(".+ .+") else "first"


def _students(
    header: Row, kinds: Kinds, rows: dict[int, Row], notes: list[str]
) -> dict[int, Student]:
    teams: dict[str, str] = {}
    found = [(one, n) for n, row in rows.items() if (one := _student(header, kinds, row, teams))]
    has_key = [any(re.search(r"[\d@]|^\S+$", key) for key in one.identifiers) for one, _ in found]
    students: dict[object, Student] = {}
    in_row = {}
    for place, (student, number) in enumerate(found):
        # A gradebook's own rows, for dates or points, lie above or below all those with keys.
        is_outside = any(has_key) and not (any(has_key[: place + 1]) and any(has_key[place:]))
        others = (cell for cell, kind in zip(rows[number], kinds, strict=False) if not kind)
        if is_outside and (not student.name or any(re.match(FIGURE, cell) for cell in others)):
            notes.append(f"The roster's row {student.label!r} has no id, and is no student.")
        else:  # A row that repeats an id is one student in two sections. Names may be namesakes.
            key = (student.name, *student.identifiers) if has_key[place] else place
            in_row[number] = students.setdefault(key, student)
    return in_row


def _student(header: Row, kinds: Kinds, row: Row, teams: dict[str, str]) -> Student | None:
    cells: dict[str | None, dict[str, str]] = {kind: {} for kind in (*HEADINGS, None)}
    for heading, kind, cell in zip(header, kinds, row, strict=False):
        # GitHub Classroom's identifier is whatever the teacher typed, which is often a name.
        if kind == "identifier" and " " in cell and re.fullmatch(WORDS, cell):
            cells["name"] = {heading: cell} | cells["name"]
        elif cell := cell.removeprefix("#") if kind in KEYS else cell:  # Brightspace adds the sign.
            cells[kind][heading] = cell
    cell_of = {kind: next(iter(cells[kind].values()), "") for kind in HEADINGS}
    first, last, name = cell_of["first"], cell_of["last"], cell_of["name"]
    # Beside only one of the other two columns, "Name" may be the missing part or the whole.
    if (first and last) or not set(words(first or last)) <= set(words(name)):
        name = f"{first or name} {last or name}".strip()
    keys = cells["id"] | cells["identifier"]
    # Moodle's own number, as in `Teilnehmer/in501`, gives way to the school's.
    id = keys.pop(min(keys, key=lambda one: bool(re.match(r"\D{8}", keys[one])))) if keys else None
    team = cell_of["team" if "team" in kinds else "group"]
    team = "" if NO_TEAM.fullmatch(letters(team)) else teams.setdefault(team_key(team), team)
    student = Student(name, id, keys | cells["login"], team or None)
    is_nobody = not (letters(name) or student.identifiers) or letters(student.label) in NOT_STUDENTS
    return None if is_nobody or STAFF.fullmatch(letters(cell_of["role"])) else student
