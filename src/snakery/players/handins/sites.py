"""Read course sites' downloads, which say in their files' names whose each one is."""

import itertools
import os
import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from snakery.errors import InputError
from snakery.players.handins.bot_choice import Upload
from snakery.players.handins.entry import Student
from snakery.players.handins.file_names import (
    ARCHIVE,
    DOCUMENT,
    MODEL,
    PICKLED_MODEL,
    is_code,
    safe_parts,
)
from snakery.players.handins.matching import Matcher
from snakery.storage.files import read_bytes
from snakery.storage.folder_listing import files_under
from snakery.storage.format_errors import FileFormat

CANVAS = re.compile(
    r"(?:(?:LATE_)?anon_(?P<anonymous>[A-Za-z0-9]{5})"
    r"|(?P<student>[^\s.]+?)(?:_LATE|_late)?_(?P<user>[1-9]\d*))"
    r"_(?:(?P<file>[1-9]\d*)_(?P<name>.+)|(?P<online>(?:text|link)\.html))"
)
CANVAS_ID_GAP = 10
OTHER_WORK = ARCHIVE, DOCUMENT, MODEL, PICKLED_MODEL
CANVAS_REPEAT = re.compile(
    r"-(\d\d?|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=(\.[A-Za-z]\w*)*\.\w+$)"
)
MOODLE = re.compile(
    r"(?P<student>.+?)(?:_(?P<number>\d+))?_assignsubmission_[a-z]+(?:_(?P<name>.*))?", re.S
)
BLACKBOARD = re.compile(
    r"(?P<owner>.+?_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<name>.+))", re.S
)
RECEIPT_STUDENT = re.compile(r"[^:\n]+: *(?P<name>.+?) *\((?P<username>[^()\n]+)\)\s*$", re.M)
RECEIPT_FILE = re.compile(r"Original filename: (.+)\n\s*Filename: (.+)")
MAX_RECEIPT = 1 << 20
BRIGHTSPACE = re.compile(
    r"(?P<number>\d+)-\d+ - (?P<owner>.+?) ?- (?P<day>[^-]*\d{4}[^-]*?) "
    r"(?P<hour>\d\d?)(?P<minute>\d\d)(?P<half> ?[AaPp][Mm])?(?: - (?P<name>.+))?"
)
LIST_FORMAT = FileFormat("entries", 1, "restore it from a backup")
LIST_SUFFIX, MAX_LIST_BYTES = ".entries", 16 << 20
GRADESCOPE = "submission_metadata.yml"


@dataclass
class HandIn:
    """A student's or a team's files, under their original names."""

    students: tuple[Student, ...]
    uploads: list[Upload] = field(default_factory=list)
    name: str | None = None
    """What its row is called, if that is not after its students."""
    bot: str | None = None
    """The name of the upload that must play, if the user chose it."""
    may_be_teachers: bool = False
    """It holds no bot, so it may be the teacher's file. A roster settles that."""
    withheld: tuple[str, ...] = ()
    """The files beside a single-file bot that it names, but is not given."""
    notes: list[str] = field(default_factory=list)
    servers: tuple[str, ...] | None = None
    """If it is from a league, the languages in which a bot may be a server there."""

    @property
    def is_named_by_path(self) -> bool:
        """Whether it is named only by a file or a folder, and not by a course site."""
        return self.students == (Student(self.students[0].name),)

    def add_attempt(self, later: "HandIn") -> None:
        attempt, self.bot = 1 + max((one.attempt for one in self.uploads), default=0), later.bot
        self.uploads += [upload._replace(attempt=attempt) for upload in later.uploads]
        self.notes.append(f"{later.uploads[0].path.name} counts as their latest attempt.")


FolderContents = tuple[list[HandIn], list[Path]]
"""A folder holds hand-ins, and other paths that are no student's."""
Download = tuple[list[HandIn], set[Path]]
"""A site's hand-ins, and all the paths that it wrote."""


class Listed(msgspec.Struct):
    name: str
    students: tuple[Student, ...]
    folder: str
    main: str | None


class EntryList(msgspec.Struct):
    """A file that leaves nothing to guess. A league writes one for each final."""

    version: int
    entries: list[Listed]
    servers: tuple[str, ...] = ()


def read_list(path: Path) -> list[HandIn]:
    with LIST_FORMAT.decoding(path):
        stored = msgspec.json.decode(read_bytes(path, MAX_LIST_BYTES), type=EntryList)
    LIST_FORMAT.check_version(path, stored.version)
    handins = []
    for one in stored.entries:
        folder = path.parent.joinpath(*safe_parts(one.folder))
        if one.main and folder / one.main not in files_under(folder):
            raise LIST_FORMAT.damaged(path, f"{folder} does not hold {one.main}")
        uploads = [Upload.of(folder)] if one.main else []
        handins.append(HandIn(one.students, uploads, one.name, one.main, servers=stored.servers))
    return handins


def read_download(name: str, children: list[Path]) -> FolderContents:
    """The hand-ins that a course site wrote in a folder, and the children that are left."""
    for read in (_gradescope, _moodle, _blackboard, _brightspace, _canvas, _github):
        handins, used = read(name, children)
        if handins:
            return handins, [child for child in children if child not in used]
    return [], children


def merge(downloads: list[FolderContents], late: FolderContents) -> FolderContents:
    """Give each student one hand-in. `downloads` come oldest first, and newer files win."""
    merged: dict[object, HandIn] = {}
    for handin in (handin for handins, _ in downloads for handin in handins):
        owner = id(handin) if handin.is_named_by_path else handin.students
        first = merged.setdefault(owner, handin)
        if first is not handin:
            first.uploads += handin.uploads
    handins = list(merged.values())
    matcher = Matcher([handin.students[0] for handin in handins])
    for handin in late[0]:
        if (place := matcher.find(handin.students[0])) is None:
            handins.append(handin)
        else:
            handins[place].add_attempt(handin)
    return handins, [other for _, others in (*downloads, late) for other in others]


def _canvas(folder: str, children: list[Path]) -> Download:
    """`ashkim_LATE_101_9001_helper-2.py` has a name, a user's id, a file's id and a file's name.

    Canvas adds `-2` to a name that the student has uploaded before, and later a random id.
    """
    found = {path: match for path in children if (match := CANVAS.fullmatch(path.name))}
    if not _is_canvas(found, children):
        return [], set()
    handins: dict[str, HandIn] = {}
    for path, match in found.items():
        number = match["user"] or match["anonymous"]
        student = Student(match["student"] or f"anon_{number}", site_number=number)
        uploads = handins.setdefault(number, HandIn((student,))).uploads
        name = "" if path.is_dir() else match["name"] or match["online"]
        original = CANVAS_REPEAT.sub("", name)
        uploads.append(Upload(path, original, int(match["file"] or 0)))
        # A bot may open `level-1.txt` by that very name.
        if name != original and not (is_code(name) or ARCHIVE.search(name) or MODEL.search(name)):
            uploads.append(uploads[-1]._replace(name=name))
    for handin in handins.values():
        _join_uploads(handin.uploads)
    return list(handins.values()), set(found)


def _join_uploads(uploads: list[Upload]) -> None:
    """A new name with a close id was uploaded with the file before it, and is no later attempt."""
    uploads.sort(key=lambda upload: upload.attempt)
    for place, (upload, before) in enumerate(zip(uploads[1:], uploads, strict=False), 1):
        is_new = upload.path.name.endswith(f"_{upload.name}")
        if is_new and upload.attempt - before.attempt <= CANVAS_ID_GAP:
            uploads[place] = upload._replace(attempt=before.attempt)


def _is_canvas(found: dict[Path, re.Match[str]], children: list[Path]) -> bool:
    """Rule out names that merely fit, such as `run_1_200_log.txt` and `bot_2026_10_01.py`."""
    files = [match["file"] for path, match in found.items() if match["file"] and path.is_file()]
    users = {(match["user"], match["student"]) for match in found.values() if match["user"]}
    ids_are_unique = len(set(files)) == len(files) and len(dict(users)) == len(users)
    with_work = {
        match["user"] or match["anonymous"]
        for path, match in found.items()
        if is_code(path.name) or any(kind.search(path.name) for kind in OTHER_WORK)
    }
    has_other_code = any(is_code(child.name) for child in children if child not in found)
    return ids_are_unique and len(with_work) >= (2 if has_other_code else 1)


def _moodle(folder: str, children: list[Path]) -> Download:
    """`Kim Ash_501_assignsubmission_file/helper.py` has a student's or a group's name and number.

    Some versions end the folder's name with `_`. Without folders, the file's name follows that.
    """
    found = {path: match for path in children if (match := MOODLE.fullmatch(path.name))}
    handins: dict[Student, HandIn] = {}
    for path, match in found.items():
        student = Student(match["student"], site_number=match["number"])
        name = match["name"] or ("" if path.is_dir() else path.name)
        handins.setdefault(student, HandIn((student,))).uploads.append(Upload(path, name))
    return list(handins.values()), set(found)


def _blackboard(folder: str, children: list[Path]) -> Download:
    """`Title_akim_attempt_2026-10-01-09-15-02_helper.py` has a username and an attempt's time.

    Each attempt's `.txt` receipt gives the student's full name, and their files' original names.
    """
    found = {path: match for path in children if (match := BLACKBOARD.fullmatch(path.name))}
    by_owner: dict[str, list[Path]] = defaultdict(list)
    for path, match in found.items():
        by_owner[match["owner"]].append(path)
    # Titles and usernames may both hold `_`, so the title is what all the names start with.
    title = _common_start(list(by_owner), "_")
    handins = []
    for owner, paths in by_owner.items():
        username = owner.removeprefix(title) if title else owner.rpartition("_")[2]
        receipts = [_text(path) for path in paths if not found[path]["name"]]
        student = next(filter(None, map(RECEIPT_STUDENT.match, receipts)), None)
        name, username = student.groups() if student else (username, username)
        originals = {new: old for text in receipts for old, new in RECEIPT_FILE.findall(text)}
        handin = HandIn((Student(name, username),))
        for path in paths:
            if stored := found[path]["name"]:
                original = "/".join(safe_parts(originals.get(path.name, ""))) or stored
                attempt = int(found[path]["time"].replace("-", ""))
                handin.uploads.append(Upload(path, original, attempt))
        handins.append(handin)
    return handins, set(found)


def _text(receipt: Path) -> str:
    with receipt.open(encoding="utf-8-sig", errors="replace") as file:
        return file.read(MAX_RECEIPT)


def _brightspace(folder: str, children: list[Path]) -> Download:
    """`4101-880 - Kim Ash - Oct 2, 2026 1105 AM - helper.py`, or a folder for each attempt.

    The first number is the student's or the group's. A group's name comes before the student's.
    """
    found = {path: match for path in children if (match := BRIGHTSPACE.fullmatch(path.name))}
    by_number: dict[str, list[Path]] = defaultdict(list)
    for path, match in found.items():
        by_number[match["number"]].append(path)
    handins = []
    for number, paths in by_number.items():
        times = {path: found[path].expand(r"\g<day> \g<hour>:\g<minute>\g<half>") for path in paths}
        order = {t: _as_number(t) for t in times.values()} if len({*times.values()}) > 1 else {}
        uploads = [Upload(p, found[p]["name"] or "", order.get(times[p], 0)) for p in paths]
        student = Student(found[paths[0]]["owner"].split(" - ")[0], site_number=number)
        handins.append(HandIn((student,), uploads))
    return handins, {*found, *(child for child in children if child.name == "index.html")}


def _as_number(time: str) -> int:
    from dateutil import parser

    try:
        return int(f"{parser.parse(time):%Y%m%d%H%M}")
    except (ValueError, OverflowError):
        raise InputError(
            f"Cannot tell which attempt is the latest from a date such as {time}: set "
            "Brightspace's language to English, and download the submissions again."
        ) from None


def _github(folder: str, children: list[Path]) -> Download:
    """`snake-submissions/snake-akim/` has the assignment's name, and a username or a team."""
    folders = [child for child in children if child.is_dir()]
    prefix = _repository_prefix(folder, folders)
    repositories = [path for path in folders if prefix and path.name[:-1].startswith(prefix)]
    names = {path: path.name.removeprefix(prefix) for path in repositories}
    students = {path: Student(name, keys={"GitHub": name}) for path, name in names.items()}
    return [HandIn((students[path],), [Upload.of(path)]) for path in names], set(names)


def _repository_prefix(folder: str, folders: list[Path]) -> str:
    """The assignment's name and a hyphen. If the folder was renamed, the clones still share it."""
    if folder.endswith("-submissions"):
        prefix = folder.removesuffix("submissions")
        if any(path.name.startswith(prefix) for path in folders):
            return prefix
    clones = [path.name for path in folders if os.access(path / ".git", os.F_OK)]
    return _common_start(clones, "-") if len(clones) >= max(2, len(folders) / 2) else ""


def _common_start(names: list[str], separator: str) -> str:
    """The parts that all the names begin with, such as a title before each student's username."""
    columns = zip(*(name.split(separator)[:-1] for name in names), strict=False)
    shared = itertools.takewhile(lambda column: len(set(column)) == 1, columns)
    return "".join(column[0] + separator for column in shared)


class Submitter(msgspec.Struct, rename=":{}".format):
    name: str = ""
    sid: str = ""
    email: str = ""


class Submission(msgspec.Struct, rename=":{}".format):
    submitters: list[Submitter] = []
    created_at: str = ""


def _gradescope(folder: str, children: list[Path]) -> Download:
    """`submission_7001/helper.py`, beside a file that lists each folder's submitters."""
    paths = {path.name: path for path in children}
    if GRADESCOPE not in paths:
        return [], set()
    submissions = _load_submissions(paths[GRADESCOPE])
    handins: dict[object, HandIn] = {}
    for attempt, name in enumerate(sorted(submissions, key=lambda n: submissions[n].created_at)):
        students = tuple(
            Student(one.name, one.sid or None, {"Email": one.email} if one.email else {})
            for one in submissions[name].submitters
        ) or (Student(name),)
        is_identified = all(student.identifiers for student in students)
        owner = frozenset(students) if is_identified else name
        handin = handins.setdefault(owner, HandIn(students))
        if name in paths:
            handin.uploads.append(Upload.of(paths[name], attempt))
    return list(handins.values()), {paths[n] for n in (GRADESCOPE, *submissions) if n in paths}


def _load_submissions(metadata: Path) -> dict[str, Submission]:
    import yaml

    # The base loaders build only strings, lists and dicts, so an id such as 0071 stays as it is.
    loader = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader
    try:
        return msgspec.convert(yaml.load(metadata.read_bytes(), loader), dict[str, Submission])
    except (yaml.YAMLError, msgspec.ValidationError, RecursionError):
        raise InputError(
            f"{GRADESCOPE} is not as Gradescope writes it: export the submissions again."
        ) from None
