"""Tell whose files are whose in a file, a folder or an archive, and make an entry for each."""

import functools
import itertools
import re
import sys
import unicodedata
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import msgspec

from snakery.errors import InputError
from snakery.players.handins.attendance import Attendance
from snakery.players.handins.bot_choice import BotChooser, Upload, listing
from snakery.players.handins.code_outline import BASES, Completeness, Graph
from snakery.players.handins.entry import (
    OWN_FOLDER_FIX,
    STUDENT_QUOTA,
    Entry,
    Student,
    Workspace,
)
from snakery.players.handins.file_names import (
    DATA,
    PYTHON,
    SUBMISSION,
    TEACHERS_FILE,
    WEIGHTS,
    is_archive,
    is_code,
    is_hidden,
    is_label,
    preference,
    stem,
)
from snakery.players.handins.roster import Roster
from snakery.players.handins.sites import (
    LIST_SUFFIX,
    FolderContents,
    HandIn,
    merge,
    read_download,
    read_list,
)
from snakery.rules.spec import GameSpec
from snakery.storage.folder_listing import files_under, real, visible_children
from snakery.storage.script_dependencies import mentioned, with_neighbours

MAX_WRAPPERS = 8
PROJECT_PART = re.compile("|".join(["src|source|code|submission|main", *BASES]), re.I)
"""The usual names inside a project, which say nothing about whose it is."""
FOLDER_DOCUMENTS = {"readme", "license", "makefile", "requirements", "notes"}


class Finder:
    """Finds entries, and keeps a note of each choice and of all that it passes over.

    The entries' files last as long as its `workspace`, or until it is closed.
    """

    def __init__(self, game: GameSpec | None, roster: Roster | None = None) -> None:
        """`game` is None only to find out which game some bots are for."""
        self.workspace = Workspace()
        self.notes = list(roster.notes) if roster else []
        self._chooser = BotChooser(self.workspace, game)
        self._attendance = Attendance(roster.students, roster.has_teams) if roster else None
        self._roster_file = roster.path if roster else None
        # A shell pattern such as `class/*.py` asks about one folder many times.
        self._beside = functools.cache(self._read_beside)

    def find(self, path: Path) -> list[Entry]:
        """One entry for each hand-in in a file, a folder or an archive."""
        try:
            handins, others = self._read(path)
            if self._attendance:
                handins, teachers = self._attendance.identify(handins)
                others += [handin.uploads[0].path for handin in teachers]
            entries = list(map(self._make_entry, handins, _distinct_names(handins)))
        except OSError as error:
            raise InputError(
                f"Cannot copy the bots in {path} ({error.strerror}): check that you may read "
                "them, and that the temporary folder has room, or set TMPDIR to another."
            ) from None
        if others:
            listed = ", ".join(sorted(other.name for other in others))
            self.notes.append(f"Not entered, as they do not look like hand-ins: {listed}.")
        return entries

    def whole_class(self, found: list[Entry]) -> list[Entry]:
        """Given all that `find` found, one entry for each team, and one for whoever is absent."""
        if not self._attendance:
            return found
        entries = self._attendance.join_teams(found, self.notes)
        absent = self._attendance.absent(entries)
        return entries + list(map(self._make_entry, absent, _distinct_names(absent)))

    def close(self) -> None:
        self.workspace.close()

    def _make_entry(self, handin: HandIn, name: str) -> Entry:
        choice = self._chooser.choose(handin.uploads, handin.bot)
        choice.files = {n: f for n, f in choice.files.items() if f.path != self._roster_file}
        entry, notes = self._chooser.make_entry(name, choice)
        if handin.withheld:
            notes.append(
                f"{handin.bot} names {listing(handin.withheld)}, which may be someone else's, so "
                f"it plays without. {OWN_FOLDER_FIX}"
            )
        self.notes += [f"{name}: {note}" for note in handin.notes + notes]
        students = tuple(
            msgspec.structs.replace(one, id=one.id or one.site_number, site_number=None)
            for one in handin.students
        )
        origin = entry.origin or str(handin.uploads[0].path if handin.uploads else students)
        return replace(entry, students=students, origin=origin, withheld=handin.withheld)

    def _read(self, path: Path) -> FolderContents:
        """The hand-ins at a path, and whatever else lies among them."""
        if not path.exists():
            raise InputError(f"There is no file or folder {path}.")
        place = path.resolve()
        if place.is_file() and place.suffix == LIST_SUFFIX:
            return read_list(place), []
        if place.is_file() and is_code(place.name):
            return [self._read_file(place)], []
        if not (place.is_dir() or is_archive(place)):
            raise InputError(
                f"{path} is not a bot: give a .py file, a notebook, a folder or an archive."
            )
        unpacker = self._chooser.unpacker
        if is_archive(place) and not unpacker.unpack(place, whole_class=True):
            raise InputError(f"{path} {unpacker.problems[place]}. Make a new zip of it.")
        handins, others = self._read_folder(place)
        if not handins:
            raise InputError(
                f"No bots in {path}. Looked for submission.py, and for .py files and notebooks "
                f"with a {' or '.join(sorted(BASES))} class or a function move(game_state), in it "
                "and in its folders and archives. A bot that is a web app plays by its URL."
            )
        return handins, others

    def _read_file(self, file: Path) -> HandIn:
        """A bot's file that is named by itself. Its folder may hold other people's files."""
        downloaded, children, class_folder = self._beside(file.parent)
        if file in downloaded:
            handin, upload = downloaded[file]
            uploads = [other for other in handin.uploads if other.name != upload.name]
            return HandIn(handin.students, [upload, *uploads], bot=upload.name)
        name = stem(file)
        if SUBMISSION in name.lower() or PROJECT_PART.fullmatch(name):  # That names nobody.
            named = (one.name for one in file.parents if not PROJECT_PART.fullmatch(one.name))
            name = next(named, "") or name
        if class_folder:
            return class_folder.single_file(file, name)
        usable = [child for child in children if child.is_dir() or _goes_with(file, child)]
        return _single_file(file, name, usable, children, self._chooser)

    def _read_beside(self, folder: Path) -> "Neighbours":
        children = self._children(folder)
        handins, _ = read_download(folder.name, children)
        downloaded = {upload.path: (one, upload) for one in handins for upload in one.uploads}
        is_class = not (handins or _is_one_students(children, self._chooser))
        return downloaded, children, ClassFolder(children, self._chooser) if is_class else None

    def _read_folder(self, place: Path, depth: int = 0) -> FolderContents:
        """Read a folder or an archive. There are no hand-ins if it holds no bot at all."""
        name = stem(place)
        folder: Path | None = place
        if is_archive(place):
            folder = self._chooser.unpacker.unpack(real(place), whole_class=depth < 2)
        if folder is None or depth > MAX_WRAPPERS:
            return [_one_students_handin(name, place)], []
        children = self._children(folder)
        handins, rest = read_download(name, children)
        if handins:
            return merge([(handins, [])], late=self._class(rest))
        if downloads := self._downloads_among(children):
            rest = [child for child in children if stem(child) not in set(map(stem, downloads))]
            return merge(
                [self._read_folder(one, depth + 1) for one in downloads], late=self._class(rest)
            )
        if not self._on_roster(name) and any(self._on_roster(stem(child)) for child in children):
            return self._class(children)
        handins, others = self._read_plain(name, folder, children, depth)
        if is_archive(place) and len(handins) == 1 and handins[0].is_named_by_path:
            handins[0].students = (Student(name),)
        return handins, others

    def _children(self, folder: Path) -> list[Path]:
        return [child for child in visible_children(folder) if child != self._roster_file]

    def _read_plain(
        self, name: str, folder: Path, children: list[Path], depth: int
    ) -> FolderContents:
        if _is_one_students(children, self._chooser):
            return [_one_students_handin(name, folder)], []
        containers = _containers(children)
        filled = list(filter(self._chooser.holds_bot, containers))
        loose = _bot_files(children, self._chooser)
        named = [container for container in filled if not is_label(stem(container))]
        if loose or len(named) > 1:
            return self._class(children)
        if not named and len(filled) > 1:  # They are versions of one student's work.
            return [_one_students_handin(name, folder)], []
        if not filled:
            if len(containers) == 1:  # It may be a class that is too large to be searched whole.
                return self._read_folder(containers[0], depth + 1)
            return self._class(children) if any(map(is_archive, children)) else ([], [])

        # The bots are in one place, which is a class, a part of a project, or one student.
        (only,) = named or filled
        is_part = not named or bool(PROJECT_PART.fullmatch(stem(only)))
        if is_part or len(containers) == 1:
            inner, others = self._read_folder(only, depth + 1)
            if len(inner) > 1:
                return inner, others + [child for child in children if stem(child) != stem(only)]
            # A class of one has its bot one level down. Any deeper, this is a project.
            if is_part or (only.is_dir() and not self._has_bot_on_top(only)):
                return [_one_students_handin(name, folder)], []
        return self._class(children)

    def _on_roster(self, name: str) -> bool:
        return self._attendance is not None and self._attendance.knows(name)

    def _has_bot_on_top(self, folder: Path) -> bool:
        tops = (p for p in self._children(folder) if p.is_file() or is_label(p.name))
        return any(map(self._chooser.holds_bot, tops))

    def _downloads_among(self, children: list[Path]) -> list[Path]:
        """The course sites' downloads among a folder's children, the oldest first."""
        filled = filter(self._chooser.holds_bot, _containers(children))
        sizes = {container: self._count_downloaded(container) for container in filled}
        downloads = [container for container, students in sizes.items() if students]
        others = len(sizes) - len(downloads) + len(_bot_files(children, self._chooser))
        # They must hold most of the class, or one student could enter many by imitating a site.
        if others and max(sizes.values(), default=0) < max(2, others):
            return []
        return sorted(downloads, key=lambda one: (int(one.stat().st_mtime), preference(one.name)))

    def _count_downloaded(self, place: Path) -> int:
        """The number of students in a folder or archive, if it is a course site's download."""
        for _ in range(MAX_WRAPPERS):
            folder = self._chooser.unpacker.unpack(real(place)) if is_archive(place) else place
            children = self._children(folder) if folder else []
            try:
                handins, _others = read_download(stem(place), children)
            except InputError:  # A student's imitation of a site must not stop the run.
                return 0
            if handins or len(children) != 1:
                return len(handins)
            place = children[0]
        return 0

    def _class(self, children: list[Path]) -> FolderContents:
        folder = ClassFolder(children, self._chooser)
        handins, others = [], []
        for name, paths in folder.owned.items():
            if all(map(_is_teachers, paths)) and not self._on_roster(name):
                others += paths
            else:
                handins.append(folder.hand_in(name))
        return handins, others


class ClassFolder:
    """The children of a class folder, by the name of the student that each belongs to."""

    def __init__(self, children: list[Path], chooser: BotChooser) -> None:
        self._chooser, self._children = chooser, children
        self.owned: dict[str, list[Path]] = defaultdict(list)
        for child in children:
            self.owned[stem(child)].append(child)
        self._bot_files = set(_bot_files(children, chooser))
        self._assign_helpers()

    def hand_in(self, name: str) -> HandIn:
        paths = self.owned[name]
        handin = HandIn((Student(name),))
        bots = [path for path in paths if self._chooser.holds_bot(path)]
        if len(bots) == 1 and bots[0] in self._bot_files:
            return self.single_file(bots[0], name)
        if any(path.is_dir() for path in bots):  # It was unpacked from the archive beside it.
            handin.notes += [f"using the folder, not {p.name}." for p in bots if is_archive(p)]
            bots = [path for path in bots if not is_archive(path)]
        work = [path for path in paths if path.is_dir() or is_code(path.name) or is_archive(path)]
        handin.uploads = list(map(Upload.of, bots or work or paths))
        handin.may_be_teachers = not bots
        return handin

    def single_file(self, file: Path, name: str) -> HandIn:
        own = [path for path in self.owned.get(stem(file), []) if _goes_with(file, path)]
        return _single_file(file, name, own, self._children, self._chooser)

    def _assign_helpers(self) -> None:
        """`bob_brain.py` is Bob's if `bob.py` uses it, and it is not a bot itself."""
        by_prefix: dict[str, list[Path]] = defaultdict(list)
        owners = {stem(file) for file in self._bot_files}
        for name, paths in self.owned.items():
            prefixes = [name[: gap.start()] for gap in re.finditer(r"[_\W]", name)]
            owner = max(owners.intersection(prefixes), key=len, default=None)
            if owner and name not in owners and all(path.is_file() for path in paths):
                by_prefix[owner] += paths
        for file in sorted(self._bot_files):
            own = [path for path in by_prefix[stem(file)] if _goes_with(file, path)]
            _, *helpers = with_neighbours(file, own, self._chooser.sources.text)
            for helper in helpers:
                self.owned[stem(file)] += self.owned.pop(stem(helper), [])


Neighbours = tuple[dict[Path, tuple[HandIn, Upload]], list[Path], ClassFolder | None]
"""A folder's files that a site wrote, all its children, and the class that it is, if any."""


def _goes_with(bot: Path, file: Path) -> bool:
    """Whether a single file may be given this one. Anything else may be private."""
    bears_its_name = re.match(rf"{re.escape(stem(bot))}[_\W]", file.name) and DATA.search(file.name)
    return bool(PYTHON.search(file.name) or WEIGHTS.search(file.name) or bears_its_name)


def _single_file(
    file: Path, name: str, usable: list[Path], beside: list[Path], chooser: BotChooser
) -> HandIn:
    """A bot's file, with those of the `usable` files and folders that it names."""
    used = with_neighbours(file, usable, chooser.sources.text)
    uploads, refused = [], []
    for top in used:
        inside = itertools.islice(files_under(top), STUDENT_QUOTA.files) if top.is_dir() else [top]
        for path in sorted(inside):
            relative = path.relative_to(file.parent).as_posix()
            if path == file or (_goes_with(file, path) and not is_hidden(relative)):
                uploads.append(Upload(real(path), relative))
            else:
                refused.append(path)
    named = {
        one for path in used if is_code(path.name) for one in mentioned(chooser.sources.text(path))
    }
    withheld = {
        path.name for path in (*beside, *refused) if path.name in named and path not in used
    }
    withheld -= {one for one in withheld if one.removesuffix(".py") in sys.stdlib_module_names}
    return HandIn((Student(name),), uploads, bot=file.name, withheld=tuple(sorted(withheld)))


def _bot_files(children: list[Path], chooser: BotChooser) -> list[Path]:
    return [c for c in children if is_code(c.name) and c.is_file() and chooser.holds_bot(c)]


def _is_one_students(children: list[Path], chooser: BotChooser) -> bool:
    """Whether a folder has a bot's file at its top, and no bots that could be other students'."""
    code = {path.name: path for path in children if is_code(path.name) and path.is_file()}
    # Beside `submission.py`, a bot for another game is the same student's. Else it is another's.
    any_game = not any(chooser.sources.is_entry_point(code[name], name) for name in code)
    rated = {
        code[name]: rate for name, rate in chooser.sources.rate(code, any_game).items() if rate
    }
    if not rated:
        return False
    entry_points = [file for file in rated if chooser.sources.is_entry_point(file, file.name)]
    main = max(rated, key=lambda file: (file in entry_points, rated[file]))

    imports = {stem(file): chooser.sources.outline(file).imports for file in code.values()}
    used = Graph((name, other) for name in imports for other in imports[name]).reach([stem(main)])
    # What a student's own file imports may be the teacher's, which the whole class imports.
    mains_own = used & set(map(stem, rated)) if entry_points else {stem(main)}

    def goes_with_main(file: Path) -> bool:
        """It is a version of the entry point, or holds main's base class, logic or tests."""
        is_linked = stem(file) in used or bool(mains_own & imports[stem(file)])
        is_part = (
            rated[file] < Completeness.COMPLETE or chooser.sources.outline(file).rate_functions()
        )
        return file in entry_points or bool(is_linked and is_part)

    owners = {stem(main), *(stem(file) for file in rated if not goes_with_main(file))}
    # `submission.py` names nobody, so its folder does. It may have one experiment beside it.
    most = 2 if entry_points else 1
    for child in children:
        if len(owners) > most:
            break
        is_container = child.is_dir() or is_archive(child)
        if is_container and not is_label(stem(child)) and chooser.holds_bot(child):
            owners.add(stem(child))
    return len(owners) <= most


def _containers(children: list[Path]) -> list[Path]:
    """The folders and archives. An archive beside its unpacked folder is left out."""
    folders = {child.name for child in children if child.is_dir()}
    return [c for c in children if c.is_dir() or (is_archive(c) and stem(c) not in folders)]


def _one_students_handin(name: str, place: Path) -> HandIn:
    return HandIn((Student(name),), [Upload.of(place)])


def _is_teachers(path: Path) -> bool:
    if path.is_dir() or is_archive(path) or is_code(path.name):
        return False
    return bool(TEACHERS_FILE.search(path.name)) or stem(path).lower() in FOLDER_DOCUMENTS


def _distinct_names(handins: list[HandIn]) -> list[str]:
    """Name each row. Namesakes get their ids as well, so that the teacher can tell them apart."""
    names = [one.name or " & ".join(student.label for student in one.students) for one in handins]
    counts = Counter(names)
    for index, first in enumerate((*one.students, Student(""))[0] for one in handins):
        id = first.id or first.site_number or next(iter(first.keys.values()), "")
        if counts[names[index]] > 1 and id:
            names[index] += f" ({id.lstrip('0') or 0})"  # A spreadsheet may drop those zeros.
    return [unicodedata.normalize("NFC", name) for name in names]
