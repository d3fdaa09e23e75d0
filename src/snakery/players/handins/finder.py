"""Find the entries in a file, a folder or an archive."""

import unicodedata
from collections import Counter
from dataclasses import replace
from pathlib import Path

from snakery.bots.faults import Fault
from snakery.errors import InputError
from snakery.players.handins.bot_choice import BotChooser
from snakery.players.handins.code_outline import BASES
from snakery.players.handins.entry import Entry
from snakery.players.handins.filetypes import is_archive, is_code
from snakery.players.handins.handin import HandIn
from snakery.players.handins.layouts.any_folder import FolderReader
from snakery.players.handins.layouts.single_file import SingleFileReader
from snakery.players.handins.name_matching import RosterCheck
from snakery.players.handins.people import Person
from snakery.players.handins.private_copy import MISSING_FIX, make_entry
from snakery.players.handins.roster import Roster
from snakery.players.handins.workspace import Workspace


class Finder:
    """Finds entries, and keeps a note of each choice and of all that it passes over.

    The entries' files last as long as its `workspace`, or until it is closed.
    """

    def __init__(self, roster: Roster | None = None) -> None:
        self.workspace = Workspace()
        self.notes: list[str] = []
        self._roster_check = RosterCheck(roster) if roster else None
        self._roster_file = roster.path if roster else None
        self._chooser = BotChooser(self.workspace)
        knows = self._roster_check.knows if self._roster_check else lambda name: False
        self._folders = FolderReader(self._chooser, knows, self._roster_file)
        self._files = SingleFileReader(self._folders)

    def find(self, path: Path) -> list[Entry]:
        """One entry for each student in a file, a folder or an archive."""
        try:
            handins, others = self._read(path)
            if self._roster_check:
                students = self._roster_check.identify(handins)
                kept = set(map(id, students))
                others += [one.uploads[0].path for one in handins if id(one) not in kept]
                handins = students
            names = _distinct_names([handin.people for handin in handins])
            entries = [self._make_entry(*pair) for pair in zip(handins, names, strict=True)]
        except OSError as error:
            raise InputError(
                f"Cannot copy the bots in {path} ({error.strerror}): check that you may read "
                "them, and that the temporary folder has room, or set TMPDIR to another."
            ) from None
        if others:
            listed = ", ".join(sorted(other.name for other in others))
            self.notes.append(f"Not entered, as they do not look like hand-ins: {listed}.")
        return entries

    def absent(self) -> list[Entry]:
        """An entry that cannot play for each student on the roster whom no `find` has found."""
        students = self._roster_check.absent() if self._roster_check else []
        if not students:
            return []
        fault, root = (
            Fault("missing", "Nothing was handed in.", MISSING_FIX),
            self.workspace.new_folder(),
        )
        names = _distinct_names([(student,) for student in students])
        return [
            Entry(name, root, root, fault, student.id, origin=f"roster {place}")
            for place, (student, name) in enumerate(zip(students, names, strict=True))
        ]

    def close(self) -> None:
        self.workspace.close()

    def _read(self, path: Path) -> tuple[list[HandIn], list[Path]]:
        """The hand-ins at a path, and whatever else lies among them."""
        if not path.exists():
            raise InputError(f"There is no file or folder {path}.")
        place = path.resolve()
        if place.is_file() and is_code(place.name):
            return [self._files.read(place)], []
        if not (place.is_dir() or is_archive(place)):
            raise InputError(
                f"{path} is not a bot: give a .py file, a notebook, a folder or an archive."
            )
        if is_archive(place) and not self.workspace.unpack(place, whole_class=True):
            raise InputError(f"{path} {self.workspace.problems[place]}. Make a new zip of it.")
        handins, others = self._folders.read(place)
        if not handins:
            raise InputError(
                f"No bots in {path}. Looked for submission.py, and for .py files and notebooks "
                f"with a {' or '.join(sorted(BASES))} class or a function move(game_state), in it "
                "and in its folders and archives. A bot that is a web app plays by its URL."
            )
        return handins, others

    def _make_entry(self, handin: HandIn, name: str) -> Entry:
        choice = self._chooser.choose(handin.uploads, handin.bot)
        choice.files = {n: f for n, f in choice.files.items() if f.path != self._roster_file}
        entry = make_entry(handin, choice, self.workspace)
        self.notes += [f"{name}: {note}" for note in handin.notes]
        ids = filter(None, (person.id or person.site_number for person in handin.people))
        return replace(entry, name=name, student_id=" & ".join(ids) or None)


def _distinct_names(teams: list[tuple[Person, ...]]) -> list[str]:
    """Name each team. Namesakes get their ids as well, so the teacher can tell them apart."""
    names = [unicodedata.normalize("NFC", HandIn(team).name) for team in teams]
    counts = Counter(names)
    ids = [first.id or first.site_number or next(iter(first.logins), "") for first, *_ in teams]
    return [
        f"{name} ({id})" if counts[name] > 1 and id else name
        for name, id in zip(names, ids, strict=True)
    ]
