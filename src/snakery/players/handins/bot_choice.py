"""Choose the file that plays, among all that one student handed in."""

import itertools
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from snakery.players.handins import limits, notebooks, versions
from snakery.players.handins.code_outline import (
    FIXED_NAMES,
    MAX_SOURCE_BYTES,
    Completeness,
    Outline,
    outline_of,
    rate_outlines,
)
from snakery.players.handins.filetypes import (
    ARCHIVE,
    NOTEBOOK,
    PYTHON,
    is_code,
    is_hidden,
    without_extension,
)
from snakery.players.handins.handin import Upload
from snakery.players.handins.versions import is_submission
from snakery.players.handins.workspace import Workspace
from snakery.storage.folder_listing import files_under


class SourceCache:
    def __init__(self) -> None:
        self._outlines: dict[Path, Outline] = {}

    def text(self, file: Path) -> str:
        """A file's Python, or that of a notebook's cells."""
        return b"\n".join(_code_of(file)).decode(errors="replace")

    def outline(self, file: Path) -> Outline:
        if file not in self._outlines:
            self._outlines[file] = outline_of(_code_of(file))
        return self._outlines[file]

    def is_entry_point(self, file: Path, name: str) -> bool:
        """Whether a file has the name of a starter, which says nothing about whose it is."""
        is_main = versions.unlabelled(_module(name)) == "main" and not name.startswith("test")
        return is_submission(name) or (is_main and bool(self.outline(file).rate_functions()))

    def rate(self, files: dict[str, Path]) -> dict[str, Completeness]:
        """Rate how complete a bot each of one student's code files is, by its original name."""
        outlines = {name: self.outline(file) for name, file in files.items()}
        rated = rate_outlines(outlines)
        for name in filter(is_submission, rated):
            # It may import its bot from another file, or be too broken to show one.
            outline = outlines[name]
            is_broken = outline.broken and not NOTEBOOK.search(name)
            may_play = is_broken or FIXED_NAMES & outline.imports
            rated[name] = max(
                rated[name], Completeness.COMPLETE if may_play else Completeness.NAME_ONLY
            )
        return rated


def _code_of(file: Path) -> list[bytes]:
    is_notebook = NOTEBOOK.search(file.name)
    content = b""
    with suppress(OSError), file.open("rb") as stream:
        most = limits.STUDENT.size if is_notebook else MAX_SOURCE_BYTES + 1
        content = stream.read(min(most, file.stat().st_size))
    if is_notebook:
        with suppress(notebooks.NotebookError):
            return [cell.code.encode(errors="replace") for cell in notebooks.cells_of(content)]
    return [content]


class File(NamedTuple):
    path: Path
    attempt: int
    archive: str = ""
    """The prefix of its name for the archive that it came in, such as `work.zip/`."""


@dataclass
class Choice:
    files: dict[str, File] = field(default_factory=dict)
    """All the student's files, by their original names."""
    bot: str | None = None
    passed_over: list[str] = field(default_factory=list)
    resubmitted: set[str] = field(default_factory=set)
    """The names that an earlier attempt had too."""


class BotChooser:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.sources = SourceCache()
        self._holds_bot: dict[Path, bool] = {}

    def holds_bot(self, path: Path) -> bool:
        """Whether a file, folder or archive has a bot, even a broken one."""
        if path not in self._holds_bot:
            files = _list(Upload.of(path))
            self._open_archives(files)
            self._holds_bot[path] = any(self._rate(files).values())
        return self._holds_bot[path]

    def choose(self, uploads: list[Upload], bot: str | None = None) -> Choice:
        choice = Choice(bot=bot)
        for upload in sorted(uploads, key=lambda upload: upload.attempt):
            listed = _list(upload)
            choice.resubmitted |= listed.keys() & choice.files.keys()
            choice.files |= listed
        if not bot:
            self._open_archives(choice.files)
            if ranked := self._rank(choice.files):
                choice.bot, choice.passed_over = ranked[0], ranked[1:]
        return choice

    def _open_archives(self, files: dict[str, File]) -> None:
        """Add the contents of each archive that could hold a better or a later bot."""
        opened: set[str] = set()
        while len(opened) < limits.MAX_ARCHIVES:
            closed = [name for name in _visible(files) if ARCHIVE.search(name)]
            rated = self._rate(files) if closed else {}
            bots = [files[name] for name in rated if rated[name] == Completeness.COMPLETE]
            closed = [
                name
                for name in closed
                if name not in opened
                and not any(_makes_redundant(bot, files[name]) for bot in bots)
            ]
            if not closed:
                return
            name = max(closed, key=lambda name: (files[name].attempt, versions.preference(name)))
            opened.add(name)
            if folder := self.workspace.unpack(files[name].path):
                files |= _list(Upload(folder, name, files[name].attempt), f"{name}/")

    def _rate(self, files: dict[str, File]) -> dict[str, Completeness]:
        return self.sources.rate({n: files[n].path for n in _visible(files) if is_code(n)})

    def _rank(self, files: dict[str, File]) -> list[str]:
        """List the files that could be the bot, the best first."""
        rated = self._rate(files)
        outlines = {name: self.sources.outline(files[name].path) for name in rated}
        bots = [name for name in rated if rated[name]]
        if not bots:  # Loading one of these gives a more useful fault than "no bot".
            scripts = [name for name in rated if PYTHON.search(name)]
            bots = scripts if len(scripts) == 1 else [n for n in rated if outlines[n].broken]

        def recency(name: str) -> tuple[object, ...]:
            return files[name].attempt, versions.preference(name)

        # A file that an equally good one imports holds its base class.
        best_importer: dict[str, Completeness] = {}
        for name in sorted(bots, key=rated.__getitem__):
            if not versions.is_backup(name):
                imported = outlines[name].imports - {_module(name)}
                best_importer |= dict.fromkeys(imported, rated[name])
        latest = {versions.unversioned_path(name): name for name in sorted(bots, key=recency)}

        def rank_key(name: str) -> tuple[object, ...]:
            is_base = best_importer.get(_module(name), -1) >= rated[name]
            is_entry_point = self.sources.is_entry_point(files[name].path, name)
            return (
                rated[name] >= Completeness.PARTIAL,
                is_entry_point or not is_base,
                files[name].attempt,
                latest[versions.unversioned_path(name)] == name,
                rated[name],
                is_entry_point and not is_submission(name) and not versions.is_backup(name),
                versions.preference(name),
            )

        return sorted(sorted(bots), key=rank_key, reverse=True)


def _makes_redundant(bot: File, archive: File) -> bool:
    """Whether an archive need not be opened: it is older than the bot, or a backup beside it."""
    is_beside = archive.archive.startswith(bot.archive)
    return bot.attempt > archive.attempt or (bot.attempt == archive.attempt and is_beside)


def _list(upload: Upload, archive: str = "") -> dict[str, File]:
    if upload.path.is_symlink():
        return {}
    if not upload.path.is_dir():
        found = {upload.name: upload.path} if upload.path.is_file() else {}
    else:
        # Stored fingerprints depend on this order.
        paths = sorted(itertools.islice(files_under(upload.path), limits.STUDENT.files + 1))
        top = PurePosixPath(upload.name)
        found = {str(top.joinpath(*path.relative_to(upload.path).parts)): path for path in paths}
    return {
        unicodedata.normalize("NFC", name): File(path, upload.attempt, archive)
        for name, path in found.items()
    }


def _visible(files: dict[str, File]) -> list[str]:
    return [name for name in files if not is_hidden(name)]


def _module(name: str) -> str:
    return without_extension(PurePosixPath(name).name)
