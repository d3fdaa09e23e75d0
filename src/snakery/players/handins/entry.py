"""An entry: these students, these files, and this main file. Nothing here guesses."""

import errno
import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
import weakref
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from snakery.bots.faults import Fault
from snakery.players.ctrl_c import OWN_GROUP
from snakery.players.handins.file_names import MODEL, PYTHON, SOURCE, is_code
from snakery.storage.file_transfer import FileBundle

Key = TypeVar("Key")

WITHHELD_FIX = (
    "A single file is not given what may be someone else's. Put the bot and its own files in a "
    "folder of their own, and enter that."
)
NO_BOT = "no bot"
"""The fingerprint of an entry that cannot play."""
CLEANER_SCRIPT = "import sys; sys.stdin.read(); import shutil; shutil.rmtree(sys.argv[1], True)"


@dataclass(frozen=True)
class Student:
    name: str
    """It is empty if the roster has none."""
    id: str | None = None
    keys: dict[str, str] = field(default_factory=dict, hash=False)
    """Usernames, emails and further ids, by the headings of their columns."""
    team: str | None = None
    site_number: str | None = None
    """A course site's own number for them, which a roster may use for someone else."""

    @property
    def identifiers(self) -> list[str]:
        return [key for key in (self.id, *self.keys.values()) if key]

    @property
    def label(self) -> str:
        """What the teacher knows them by. Only their name may be shown to the class."""
        return self.name or [*self.keys.values(), (self.id or "").lstrip("0") or "0"][0]


@dataclass(frozen=True)
class ServerCommands:
    """How a bot that is a web server is run. The commands are for a shell."""

    source: str
    """The file that they were taken from."""
    folder: str
    """The folder under the entry's root in which they run."""
    run: str
    build: str = ""
    install: str = ""
    manifests: tuple[str, ...] = ()
    """The files that `install` reads. It is given no others."""
    python: str | None = None
    """The version of Python that its environment needs: "" for any, or None if it has none."""
    lacks: tuple[str, ...] = field(default=(), repr=False)
    """The libraries that it needs and this machine lacks, until `install` has been run."""
    path: str = ""
    """The path under which it answers."""
    environment: tuple[tuple[str, str], ...] = ()
    has_old_api: bool = False
    why: str = field(default="", repr=False)
    """Why a worker cannot simply call its functions, if it has any."""
    is_fixed: bool = field(default=False, repr=False)
    """Whether a league chose these commands. The bot's own files then have no say in them."""


@dataclass(frozen=True)
class Entry:
    name: str
    file: Path
    """The file under `root` that defines the bot, or that says how its server is run."""
    root: Path
    """A private copy of the student's files. The bot may read nothing else."""
    fault: Fault | None = None
    """Why it cannot play, if that is known before it is loaded."""
    students: tuple[Student, ...] = ()
    """One student or a team, if a roster or a course site says who."""
    original: Path | None = None
    """The real folder that corresponds to `root`, if `file` is there under the same name."""
    origin: str = ""
    """Where the hand-in was found, which shows whether one finder has found it twice."""
    contents: tuple[str, ...] = ()
    """The paths under `root` that the fingerprint covers, which leaves out hidden files."""
    withheld: tuple[str, ...] = ()
    """The files beside a single-file bot that it names, but was not given."""
    attempt: int = 0
    """On a course site, a later hand-in has a higher number."""
    server: ServerCommands | None = None
    """With none, it is a Python bot that a worker loads."""
    protocol: str = ""
    """Its `BotApi`, as "module:Class", unless that is the game's own."""

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the entry with its files, for another machine, where it has no `original`."""
        file, root = FileBundle(self.file, empty=True), FileBundle(self.root)
        rest = self.fault, self.students, None, self.origin, self.contents, self.withheld
        return Entry, (self.name, file, root, *rest, self.attempt, self.server, self.protocol)

    def sources(self) -> list[Path]:
        """The files that hold the student's Python. Each cell of a notebook is one."""
        files = (self.root / name for name in self.contents)
        own = (f for f in files if PYTHON.search(f.name) or f.name.startswith(self.file.name))
        return [file for file in own if not MODEL.search(file.name)]

    def explain_withheld(self, fault: Fault) -> Fault:
        """Replace the fault's fix if the bot failed because a file beside it was withheld."""
        names = "|".join(re.escape(name.removesuffix(".py")) for name in self.withheld)
        if names and re.match(rf"\w*(NotFound|Import)Error.*\b({names})\b", fault.message, re.S):
            return replace(fault, fix=WITHHELD_FIX)
        return fault

    def fingerprint(self) -> str:
        """A digest that changes when the bot's code or data does. Results folders store it."""
        if self.fault:
            return NO_BOT
        digest = hashlib.sha256(repr(self.file.relative_to(self.root)).encode())
        if self.server:  # Its commands may come from a hidden file.
            digest.update(ascii(self.server).encode())
        for name in self.contents:
            with (self.root / name).open("rb") as content:
                digest.update(os.fsencode(Path(name)))
                digest.update(hashlib.file_digest(content, "sha256").digest())
        return digest.hexdigest()


class Quota(NamedTuple):
    size: int
    files: int

    def over_limit_text(self, size: int = 0) -> str:
        """Say why a file of this size was left out."""
        limit = STUDENT_QUOTA if size > STUDENT_QUOTA.size else self
        return f"does not fit in the limit of {limit.size >> 20:,} MB and {limit.files:,} files"

    def fitting(self, sizes: Mapping[Key, int]) -> set[Key]:
        """Choose the files that fit. The largest are left out, since code is small."""
        kept, total = set(), 0
        for key in sorted(list(sizes)[: self.files], key=sizes.__getitem__):
            total += sizes[key]
            if total > self.size or sizes[key] > STUDENT_QUOTA.size:
                break
            kept.add(key)
        return kept


STUDENT_QUOTA = Quota(100 << 20, 5_000)
CLASS_QUOTA = Quota(2_000 << 20, 200_000)


class Workspace:
    """A temporary folder that lasts as long as this object, or until it is closed.

    It is deleted even if this process is killed: a small cleaner process waits for the end of its
    input, which comes when this process ends.
    """

    def __init__(self) -> None:
        self._path: Path | None = None

    def __reduce__(self) -> tuple[type, tuple[()]]:
        """Pickle as an empty workspace, since each entry takes its own files along."""
        return Workspace, ()

    def new_folder(self) -> Path:
        if not self._path:
            self._path = Path(tempfile.mkdtemp(prefix="snakery-")).resolve()
            cleaner = subprocess.Popen(
                [sys.executable, "-I", "-S", "-c", CLEANER_SCRIPT, self._path],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                **OWN_GROUP,
            )
            self._delete = weakref.finalize(self, _delete, self._path, cleaner, os.getpid())
        return Path(tempfile.mkdtemp(dir=self._path))

    def holds(self, path: Path) -> bool:
        return self._path is not None and path.is_relative_to(self._path)

    def close(self) -> None:
        if self._path:
            self._delete()


def _delete(path: Path, cleaner: subprocess.Popen[bytes], owner: int) -> None:
    if os.getpid() == owner:  # A fork of this process only has a copy of the object.
        with cleaner:
            shutil.rmtree(path, ignore_errors=True)
            cleaner.kill()


def copy_files(files: Mapping[str, Path], root: Path, bot: str) -> dict[str, str]:
    """Copy as much as a student is allowed, and return why each other file was left out."""
    code_first = sorted(
        files, key=lambda name: (name != bot, not (is_code(name) or SOURCE.search(name)))
    )
    fitting = STUDENT_QUOTA.fitting({name: files[name].stat().st_size for name in code_first})
    problems = {}
    for name in code_first:
        if name not in fitting:
            problems[name] = STUDENT_QUOTA.over_limit_text()
            continue
        try:
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(files[name], root / name)
        except OSError as error:
            problems[name] = copy_problem(error)
    return problems


def copy_problem(error: OSError) -> str:
    raise_if_disk_is_full(error)
    return f"cannot be copied: {error.strerror}"


def raise_if_disk_is_full(error: Exception) -> None:
    """Stop the run for a full disk, which is no student's fault."""
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        raise error
