"""Tell whose files are whose in a file, a folder or an archive, and make an entry for each."""

import functools
import itertools
import re
import sys
import unicodedata
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

from snakery.errors import InputError
from snakery.players.handins import file_names, sites
from snakery.players.handins.attendance import Attendance
from snakery.players.handins.bot_choice import (
    BotChooser,
    Upload,
    listing,
    pickled_model_among,
    source_of,
)
from snakery.players.handins.code_outline import BASES, Completeness, Graph
from snakery.players.handins.entry import STUDENT_QUOTA, WITHHELD_FIX, Entry, Student, Workspace
from snakery.players.handins.file_names import (
    MODEL,
    is_archive,
    is_code,
    is_label,
    may_go_with,
    stem,
)
from snakery.players.handins.league_choice import choose_in_league
from snakery.players.handins.roster import Roster
from snakery.players.handins.server_commands import TOML_TO_WRITE, is_project_file
from snakery.players.handins.sites import FolderContents, HandIn, merge, read_download
from snakery.policies.onnx_file import not_onnx
from snakery.rules.spec import GameSpec
from snakery.storage.folder_listing import files_under, real, visible_children
from snakery.storage.script_dependencies import mentioned, with_neighbours

MAX_WRAPPERS = 8
PROJECT_PART = re.compile("|".join(["src|source|code|submission|main|index", *BASES]), re.I)
"""The usual names inside a project, which say nothing about whose it is."""
MAY_BE_TEACHERS = ("dockerfile", ".replit")
"""Of the files that say how a server is run, only these may also lie in a class's own folder."""


class Finder:
    """Finds entries, and keeps a note of each choice and of all that it passes over.

    The entries' files last as long as its `workspace`, or until it is closed.
    """

    def __init__(self, game: GameSpec | None, roster: Roster | None = None) -> None:
        """`game` is None only to find out which game some bots are for."""
        self.workspace = Workspace()
        self.notes = list(roster.notes) if roster else []
        self._game = game
        self._chooser = BotChooser(self.workspace, game)
        self._unpacker = self._chooser.unpacker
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
        """Join the entries that were found into teams, and add an empty one for each absentee."""
        if not self._attendance:
            return found
        entries = self._attendance.join_teams(found, self.notes)
        absent = self._attendance.absent(entries)
        return entries + list(map(self._make_entry, absent, _distinct_names(absent)))

    def close(self) -> None:
        self.workspace.close()

    def _make_entry(self, handin: HandIn, name: str) -> Entry:
        uploads, bot, servers = handin.uploads, handin.bot, handin.servers
        if self._game and bot and servers is not None:
            choice = choose_in_league(self._chooser, self._game, uploads, bot, servers)
        else:
            choice = self._chooser.choose(uploads, bot)
        choice.files = {n: f for n, f in choice.files.items() if f.path != self._roster_file}
        entry, notes = self._chooser.make_entry(name, choice)
        if handin.withheld:
            notes.append(f"{handin.bot} names {listing(handin.withheld)}. {WITHHELD_FIX}")
        self.notes += [f"{name}: {note}" for note in handin.notes + notes]
        students = tuple(
            replace(s, id=s.id or s.site_number, site_number=None) for s in handin.students
        )
        origin = entry.origin or str(handin.uploads[0].path if handin.uploads else students)
        return replace(entry, students=students, origin=origin, withheld=handin.withheld)

    def _read(self, path: Path) -> FolderContents:
        """The hand-ins at a path, and whatever else lies among them."""
        if not path.exists():
            raise InputError(f"There is no file or folder {path}.")
        place = path.resolve()
        if place.is_file() and place.suffix == sites.LIST_SUFFIX:
            if self._attendance:
                raise InputError(f"{path} names its own students: leave out the roster.")
            return sites.read_list(place), []
        if place.is_file() and (is_code(place.name) or self._bot_files([place])):
            return [self._read_file(place)], []
        if not (place.is_dir() or is_archive(place)):
            self._refuse_pickled_model(path)
            raise InputError(
                f"{path} is not a bot: give a .py or .onnx file, notebook, folder or archive."
            )
        if not self._opened(place, whole_class=True):
            raise InputError(f"{path} {self._unpacker.problems[place]}. Make a new zip of it.")
        handins, others = self._read_folder(place)
        if not handins:
            self._refuse_pickled_model(path)
            raise InputError(
                f"No bots in {path}. Looked for submission.py, for .onnx files, and for .py files "
                f"and notebooks with a {' or '.join(sorted(BASES))} class, a Policy or a function "
                "move(game_state), in it and in its folders and archives."
                f"{self._server_hint()}"
            )
        return handins, others

    def _refuse_pickled_model(self, path: Path) -> None:
        if name := pickled_model_among(self._chooser.names_in(path)):
            raise InputError(not_onnx(str(path / name if path.is_dir() else path)))

    def _server_hint(self) -> str:
        return f" Is it a server? {TOML_TO_WRITE}" if self._chooser.servers else ""

    def _read_file(self, file: Path) -> HandIn:
        """A bot's file that is named by itself. Its folder may hold other people's files."""
        downloaded, children, owned = self._beside(file.parent)
        for handin, upload in ((one, upload) for one in downloaded for upload in one.uploads):
            if upload.path == file:
                uploads = [other for other in handin.uploads if other.name != upload.name]
                return HandIn(handin.students, [upload, *uploads], bot=upload.name)
        # A name such as `submission.py` is nobody's, so the nearest folder's is taken.
        is_nobodys = "submission" in stem(file).lower() or file.name == file_names.MODEL_FILE
        name = "submission" if is_nobodys else stem(file)
        names = (name, *(folder.name for folder in file.parents))
        name = next(itertools.filterfalse(PROJECT_PART.fullmatch, names)) or stem(file)
        if MODEL.search(file.name) and file.parent.samefile(Path.cwd()):
            name = stem(file)  # It is the user's own, so their working folder does not name it.
        return self._single_file(
            file, name, owned.get(stem(file), []) if owned else children, children
        )

    def _read_beside(self, folder: Path) -> tuple[list[HandIn], list[Path], dict[str, list[Path]]]:
        """What lies in a folder: a course site's hand-ins, its children, and who owns each child.

        The owners are given only if the folder holds a class.
        """
        children = self._children(folder)
        owned = {} if self._is_one_students(children) else self._owners(children)
        return read_download(folder.name, children)[0], children, owned

    def _single_file(self, file: Path, name: str, own: list[Path], beside: list[Path]) -> HandIn:
        """The hand-in of a single file, with the files of `own` that it names and may be given."""
        if MODEL.search(file.name):
            return HandIn((Student(name),), [Upload(real(file), file.name)], bot=file.name)
        usable = [path for path in own if path.is_dir() or may_go_with(file, path.name)]
        used = with_neighbours(file, usable, source_of)
        uploads, refused = [Upload(real(file), file.name)], set(beside) - set(used)
        for top in used[1:]:
            inside = itertools.islice(files_under(top), STUDENT_QUOTA.files)
            for path in sorted(inside) if top.is_dir() else [top]:
                if may_go_with(file, relative := path.relative_to(file.parent).as_posix()):
                    uploads.append(Upload(path, relative))
                else:
                    refused.add(path)
        texts = (source_of(path) for path in used if is_code(path.name))
        missed = mentioned("\n".join(texts)) & {path.name for path in refused}
        withheld = (one for one in missed if one.removesuffix(".py") not in sys.stdlib_module_names)
        return HandIn((Student(name),), uploads, bot=file.name, withheld=tuple(sorted(withheld)))

    def _read_folder(self, place: Path, depth: int = 0) -> FolderContents:
        """Read a folder or an archive. There are no hand-ins if it holds no bot at all."""
        name, folder = stem(place), self._opened(place, whole_class=depth < 2)
        if folder is None or depth > MAX_WRAPPERS:
            return [HandIn((Student(name),), [Upload.of(place)])], []
        children = self._children(folder)
        handins, rest = read_download(name, children)
        if handins:
            return merge([(handins, [])], late=self._class(rest))
        if downloads := self._downloads_among(children):
            rest = [child for child in children if stem(child) not in set(map(stem, downloads))]
            read = [self._read_folder(one, depth + 1) for one in downloads]
            return merge(read, late=self._class(rest))
        if not self._on_roster(name) and any(self._on_roster(stem(child)) for child in children):
            return self._class(children)
        handins, others = self._read_plain(name, folder, children, depth)
        if is_archive(place) and len(handins) == 1 and handins[0].is_named_by_path:
            handins[0].students = (Student(name),)
        return handins, others

    def _opened(self, place: Path, whole_class: bool = False) -> Path | None:
        return self._unpacker.unpack(real(place), whole_class) if is_archive(place) else place

    def _children(self, folder: Path) -> list[Path]:
        return [child for child in visible_children(folder) if child != self._roster_file]

    def _read_plain(
        self, name: str, folder: Path, children: list[Path], depth: int
    ) -> FolderContents:
        whole: FolderContents = [HandIn((Student(name),), [Upload.of(folder)])], []
        if self._is_one_students(children) or self._is_one_server(folder, children):
            return whole
        containers = _containers(children)
        filled = list(filter(self._chooser.holds_bot, containers))
        named = [container for container in filled if not is_label(stem(container))]
        if self._bot_files(children) or len(named) > 1:
            return self._class(children)
        if not named and len(filled) > 1:  # They are versions of one student's work.
            return whole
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
            tops = (path for path in self._children(only) if path.is_file() or is_label(path.name))
            if is_part or (only.is_dir() and not any(map(self._chooser.holds_bot, tops))):
                return whole
        return self._class(children)

    def _on_roster(self, name: str) -> bool:
        return self._attendance is not None and self._attendance.knows(name)

    def _downloads_among(self, children: list[Path]) -> list[Path]:
        """The course sites' downloads among a folder's children, the oldest first."""
        filled = filter(self._chooser.holds_bot, _containers(children))
        sizes = {container: self._count_downloaded(container) for container in filled}
        downloads = [container for container, students in sizes.items() if students]
        others = len(sizes) - len(downloads) + len(self._bot_files(children))
        # The downloads must hold most of the class, or one student could enter many by imitating a
        # site.
        if others and max(sizes.values(), default=0) < max(2, others):
            return []
        downloads.sort(key=lambda one: (int(one.stat().st_mtime), file_names.preference(one.name)))
        return downloads

    def _count_downloaded(self, place: Path) -> int:
        """The number of students in a folder or archive, if it is a course site's download."""
        for _ in range(MAX_WRAPPERS):
            children = self._children(folder) if (folder := self._opened(place)) else []
            try:
                handins, _others = read_download(stem(place), children)
            except InputError:  # A student's imitation of a site must not stop the run.
                return 0
            if handins or len(children) != 1:
                return len(handins)
            place = children[0]
        return 0

    def _class(self, children: list[Path]) -> FolderContents:
        handins, others = [], []
        for name, paths in self._owners(children).items():
            bots = list(filter(self._chooser.holds_bot, paths))
            bots = [one for one in bots if one not in self._models_used(paths)]
            if all(map(file_names.is_teachers, paths)) and not self._on_roster(name):
                others += paths
            elif len(bots) == 1 and self._bot_files(bots):
                handins.append(self._single_file(bots[0], name, paths, children))
            else:
                # A folder was unpacked from the archive beside it.
                packed = list(filter(is_archive, bots)) if any(map(Path.is_dir, bots)) else []
                work = [p for p in paths if p.is_dir() or is_code(p.name) or is_archive(p)]
                uploads = [Upload.of(path) for path in bots or work or paths if path not in packed]
                handins.append(HandIn((Student(name),), uploads, may_be_teachers=not bots))
                handins[-1].notes += [f"using the folder, not {path.name}." for path in packed]
        return handins, others

    def _owners(self, children: list[Path]) -> dict[str, list[Path]]:
        """Group a folder's children by student.

        Things of one name are one student's, and `bob_brain.py` is Bob's if `bob.py` uses it.
        """
        owned, bots = defaultdict[str, list[Path]](list), self._bot_files(children)
        for child in children:
            owned[stem(child)].append(child)
        spare = {name for name in owned if all(map(Path.is_file, owned[name]))} - {*map(stem, bots)}
        for bot in sorted(bots, reverse=True):  # `bob_jr.py` chooses before `bob.py`.
            names = filter(re.compile(rf"{re.escape(stem(bot))}[_\W]").match, spare & owned.keys())
            own = [
                path
                for name in sorted(names)
                for path in owned[name]
                if may_go_with(bot, path.name)
            ]
            for helper in with_neighbours(bot, own, source_of)[1:]:
                owned[stem(bot)] += owned.pop(stem(helper), [])
        return owned

    def _bot_files(self, paths: list[Path]) -> list[Path]:
        models = {path for path in paths if MODEL.search(path.name) and path.is_file()}
        bots = {*self._code_files(paths), *(models and models - self._models_used(paths))}
        return [path for path in paths if path in bots]

    def _code_files(self, paths: list[Path]) -> list[Path]:
        sources = (p for p in paths if is_code(p.name) or file_names.SOURCE.search(p.name))
        return [path for path in sources if path.is_file() and self._chooser.holds_bot(path)]

    def _models_used(self, children: list[Path]) -> set[Path]:
        """The models, and folders of models, that are no players, since a bot here names them."""
        chooser = self._chooser
        models = [one for one in children if chooser.holds_bot(one) and not chooser.holds_code(one)]
        if not (models and self._code_files(children)):
            return set()
        code = (p for p in children if is_code(p.name) or file_names.SOURCE.search(p.name))
        names = mentioned("\n".join(source_of(file) for file in code if file.is_file()))
        return {model for model in models if model.name in names}

    def _is_one_server(self, folder: Path, children: list[Path]) -> bool:
        """Whether a server is run from this folder, and the bots in it are not a class's."""
        if not any(map(Path.is_file, children)):
            return False
        found = self._chooser.servers_in(folder)
        tops = ((n, one) for n, one in found if not (one.folder if one else "/" in n))
        name, commands = next(tops, ("", None))
        if not commands or (is_project_file(name) and name.lower() not in MAY_BE_TEACHERS):
            return bool(name)
        used = {file.partition("/")[0] for file in self._chooser.files_used(folder, commands)}
        others = [
            child
            for child in (*self._bot_files(children), *_containers(children))
            if child.name not in used | {name.partition("/")[0]}
            and not (is_label(stem(child)) or PROJECT_PART.fullmatch(stem(child)))
            and self._chooser.holds_bot(child)
        ]
        others = list(set(others) - self._models_used(children))
        # A file such as `index.js` names nobody, and so may have one experiment beside it.
        return len(others) <= (file_names.is_main_file(name) or is_project_file(name))

    def _is_one_students(self, children: list[Path]) -> bool:
        """Whether a folder has a bot's file at its top, and no bots that could be classmates'."""
        chooser = self._chooser
        code = {path.name: path for path in children if is_code(path.name) and path.is_file()}
        entry_points = {file for file in code.values() if chooser.is_entry_point(file, file.name)}
        # A bot for another game is the same student's only if it lies beside `submission.py`.
        rated = {code[n]: rate for n, rate in chooser.rate(code, not entry_points).items() if rate}
        models = [path for path in children if MODEL.search(path.name) and path.is_file()]
        usual = [path for path in models if file_names.is_usual_model(path.name)]
        if usual and not entry_points and Completeness.COMPLETE not in rated.values():
            return self._has_no_classmates({stem(usual[0])}, 2, children)
        if not rated:
            return False
        main = max(rated, key=lambda file: (file in entry_points, rated[file]))
        imports = {stem(file): chooser.outline(file).imports for file in code.values()}
        used = Graph((one, other) for one in imports for other in imports[one]).reach([stem(main)])
        # What a student's own file imports may be the teacher's, which the whole class imports.
        mains_own = used & set(map(stem, rated)) if main in entry_points else {stem(main)}

        def goes_with_main(file: Path) -> bool:
            """Whether a file is a version of the main one, or its base class, logic or tests."""
            is_linked = stem(file) in used or bool(mains_own & imports[stem(file)])
            is_part = rated[file] < Completeness.COMPLETE or chooser.outline(file).rate_functions()
            return file in entry_points or bool(is_linked and is_part)

        owners = {stem(main), *(stem(file) for file in rated if not goes_with_main(file))}
        # `submission.py` names nobody, so its folder does. It may have one experiment beside it.
        if models and main not in entry_points:
            owners |= set(map(stem, set(models) - self._models_used(children)))
        return self._has_no_classmates(owners, 2 if main in entry_points else 1, children)

    def _has_no_classmates(self, owners: set[str], most: int, children: list[Path]) -> bool:
        """Whether `owners` and the folders and archives with a bot number no more than `most`."""
        chooser = self._chooser
        for child in _containers(children):
            if len(owners) > most or is_label(stem(child)) or not chooser.holds_bot(child):
                continue
            if chooser.holds_code(child) or child not in self._models_used(children):
                owners.add(stem(child))
        return len(owners) <= most


def _containers(children: list[Path]) -> list[Path]:
    """The folders and archives. An archive beside its unpacked folder is left out."""
    folders = {child.name for child in children if child.is_dir()}
    return [c for c in children if c.is_dir() or (is_archive(c) and stem(c) not in folders)]


def _distinct_names(handins: list[HandIn]) -> list[str]:
    """Name each row. Namesakes get their ids as well, so that the teacher can tell them apart."""
    names = [one.name or " & ".join(student.label for student in one.students) for one in handins]
    counts = Counter(names)
    for index, first in enumerate((*one.students, Student(""))[0] for one in handins):
        id = first.id or first.site_number or next(iter(first.keys.values()), "")
        if counts[names[index]] > 1 and id:
            names[index] += f" ({id.lstrip('0') or 0})"  # A spreadsheet may drop those zeros.
    return [unicodedata.normalize("NFC", name) for name in names]
