"""Choose the file that plays, among all that one student handed in."""

import functools
import itertools
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from snakery.bots.faults import Fault, cause_and_fix
from snakery.extras import require
from snakery.players.handins import code_outline, file_names, notebooks
from snakery.players.handins.archives import Unpacker
from snakery.players.handins.code_outline import ANY_API, FIXED_NAMES, Completeness, Outline
from snakery.players.handins.entry import (
    STUDENT_QUOTA,
    Entry,
    ServerCommands,
    Workspace,
    copy_files,
    copy_problem,
)
from snakery.players.handins.file_names import (
    ARCHIVE,
    MODEL,
    NOTEBOOK,
    PICKLED_MODEL,
    is_code,
    is_hidden,
    is_submission,
)
from snakery.players.handins.server_choice import ServerChoice, ServerChooser, files_used
from snakery.policies.onnx_file import not_onnx
from snakery.rules.built_in import built_in_games
from snakery.rules.spec import GameSpec
from snakery.storage.folder_listing import files_under, real
from snakery.storage.script_dependencies import mentioned

MAX_LISTED = 5
MAX_ARCHIVES = 10
"""The most archives that are opened for one student, counting those inside others."""
POLICY_API, ONNX_API = (f"snakery.policies.protocol:{name}" for name in ("PolicyApi", "OnnxApi"))
DOWNLOAD_NUMBER = re.compile(r" ?\(\d\d?\)(?=\.py$)")


class Upload(NamedTuple):
    path: Path
    name: str = ""
    """What the student called it. A folder with no name gives its contents."""
    attempt: int = 0
    """A later attempt has a higher number."""

    @classmethod
    def of(cls, path: Path, attempt: int = 0) -> "Upload":
        """A file under its own name, or a folder's contents. If it is a link, that is followed."""
        return cls(real(path), "" if path.is_dir() else path.name, attempt)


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
    is_given: bool = False
    """Whether the user named the bot's file."""
    passed_over: list[str] = field(default_factory=list)
    resubmitted: set[str] = field(default_factory=set)
    """The names that an earlier attempt had too."""
    server: ServerChoice | None = None

    def private_files(self, bot: str) -> dict[str, Path]:
        """The files in the bot's archive, and those that were uploaded beside that archive."""
        archive, files = self.files[bot].archive, self.files.items()
        own = {n: f.path for n, f in files if archive and not (f.archive or ARCHIVE.search(n))}
        own |= {n.removeprefix(archive): f.path for n, f in files if f.archive == archive}
        # A browser saves `helper.py` as `helper (1).py`, and the bot still imports `helper`.
        bots = {self.files[name].path for name in (bot, *self.passed_over)}
        numbered = sorted(n for n in own if DOWNLOAD_NUMBER.search(n) and own[n] not in bots)
        return {DOWNLOAD_NUMBER.sub("", name): own[name] for name in numbered} | own


class BotChooser:
    def __init__(self, workspace: Workspace, game: GameSpec | None) -> None:
        """With no `game`, the bots of all built-in games are as good as each other."""
        self.unpacker = Unpacker(workspace)
        self._apis = [game.bot_api] if game else ANY_API
        self._usual_file = game.starter_name if game else "submission.py"
        games = [game] if game else built_in_games().values()
        self.servers = next((ServerChooser(one) for one in games if one.bot_api.server_code), None)
        self.outline = functools.cache(_outline)
        self.holds_code = functools.cache(self._holds_code)
        self.holds_bot = functools.cache(self._holds_bot)

    def _holds_bot(self, path: Path) -> bool:
        """Whether a file, folder or archive has a bot or a model, even a broken one."""
        return self.holds_code(path) or any(map(MODEL.search, self.names_in(path)))

    def names_in(self, path: Path) -> list[str]:
        self._open_archives(files := _list(Upload.of(path)))
        return _visible(files)

    def _holds_code(self, path: Path) -> bool:
        self._open_archives(files := _list(Upload.of(path)))
        return any(self._rate(files).values()) or any(self.servers_in(files))

    def servers_in(
        self, files: Path | dict[str, File]
    ) -> Iterator[tuple[str, ServerCommands | None]]:
        listed = _list(Upload.of(files)) if isinstance(files, Path) else files
        return self.servers.servers_in(_paths(listed)) if self.servers else iter(())

    def files_used(self, folder: Path, commands: ServerCommands) -> list[str]:
        return files_used(_paths(_list(Upload.of(folder))), commands)

    def is_entry_point(self, file: Path, name: str) -> bool:
        """Whether a file has the name of a starter, which says nothing about whose it is."""
        is_main = file_names.unlabelled(_module(name)) == "main" and not name.startswith("test")
        return is_submission(name) or (is_main and bool(self.outline(file).rate_functions()))

    def rate(self, files: dict[str, Path], any_game: bool = False) -> dict[str, Completeness]:
        """Rate how complete a bot each of one student's code files is, by its original name.

        Bots for other games count only if there is none for this one, so that the fault says so.
        """
        outlines = {name: self.outline(file) for name, file in files.items()}
        apis = ANY_API if any_game else self._apis
        rated = code_outline.rate_outlines(outlines, apis)
        for name in self._policies(outlines):
            is_trainer = "save_model" in outlines[name].imports and not is_submission(name)
            rated[name] = Completeness.PARTIAL if is_trainer else Completeness.COMPLETE
        for name in filter(is_submission, rated):
            # It may import its bot from another file, or be too broken to show one.
            outline = outlines[name]
            is_broken = outline.broken and not NOTEBOOK.search(name)
            may_play = is_broken or FIXED_NAMES & outline.imports
            least = Completeness.COMPLETE if may_play else Completeness.NAME_ONLY
            rated[name] = max(rated[name], least)
        return rated if apis is ANY_API or any(rated.values()) else self.rate(files, any_game=True)

    def _policies(self, outlines: dict[str, Outline]) -> list[str]:
        """The files that play as policies. One that a bot wraps is a part of that bot."""
        found = code_outline.policy_files(outlines)
        rated = code_outline.rate_outlines(outlines, ANY_API) if found else {}
        bots = [name for name in rated if rated[name] == Completeness.COMPLETE]
        wrapped = set(map(_module, bots)).union(*(outlines[name].imports for name in bots))
        found = [name for name in found if _module(name) not in wrapped]
        modules, mains = set(map(_module, found)), set(filter(is_submission, outlines)) - {*bots}
        return found + [name for name in mains if modules & outlines[name].imports]

    def choose(self, uploads: list[Upload], bot: str | None = None) -> Choice:
        choice = Choice(bot=bot, is_given=bool(bot))
        for upload in sorted(uploads, key=lambda upload: upload.attempt):
            listed = _list(upload)
            choice.resubmitted |= listed.keys() & choice.files.keys()
            choice.files |= listed
        if not bot:
            self._open_archives(choice.files)
            if ranked := self._rank(choice.files):
                choice.bot, choice.passed_over = ranked[0], ranked[1:]
        choice.server = self._server_of(choice)
        if choice.server and choice.server.file != choice.bot:
            choice.bot, choice.passed_over = choice.server.file, []
        if not (bot or choice.server):
            self._consider_models(choice)
        return choice

    def _consider_models(self, choice: Choice) -> None:
        """Choose a model if there is no complete bot, or only an older one that does not use it."""
        files, bot = choice.files, choice.bot

        def rank_key(name: str) -> tuple[object, ...]:
            is_current = not file_names.is_backup(name)
            is_usual = file_names.is_usual_model(name)
            return files[name].attempt, is_current, is_usual, file_names.preference(name), name

        models = sorted(filter(MODEL.search, _visible(files)), key=rank_key, reverse=True)
        if not models:
            return
        if bot and self._rate(files)[bot] == Completeness.COMPLETE:
            is_used = PurePosixPath(models[0]).name in mentioned(source_of(files[bot].path))
            if is_used or files[bot].attempt >= files[models[0]].attempt:
                choice.passed_over += [] if is_used else filter(file_names.is_usual_model, models)
                return
        choice.bot, choice.passed_over = models[0], models[1:]

    def _protocol_of(self, bot: str, files: dict[str, Path]) -> str:
        if MODEL.search(bot):
            require("onnx", "A model in an .onnx file")
            return ONNX_API
        code = {name: self.outline(files[name]) for name in _visible(files) if is_code(name)}
        if bot not in self._policies(code):
            return ""
        return ONNX_API if any(map(MODEL.search, files)) else POLICY_API

    def _server_of(self, choice: Choice) -> ServerChoice | None:
        if not self.servers or MODEL.search(choice.bot or ""):
            return None
        bot, files = choice.bot, _paths(choice.files)
        if bot and NOTEBOOK.search(bot):
            return None
        is_python = bot and is_code(bot) and self.outline(files[bot])
        has_functions = is_python and (is_python.rate_functions() or is_python.broken)
        if bot and is_python and self._protocol_of(bot, files):
            return None
        if bot and choice.is_given and not has_functions:
            return self.servers.for_file(files, bot)
        if bot and not has_functions and self._rate(choice.files)[bot] == Completeness.COMPLETE:
            return None  # It is a class that Snakery's own API calls.
        attempts = {name: file.attempt for name, file in choice.files.items()}
        return self.servers.choose(files, attempts, bot if has_functions else None, choice.is_given)

    def make_entry(self, name: str, choice: Choice) -> tuple[Entry, list[str]]:
        """Copy the chosen bot's files. The notes say what was chosen, and what was left out."""
        workspace, unpacking = self.unpacker.workspace, self.unpacker.problems
        root = workspace.new_folder()
        problems = {n: unpacking[f.path] for n, f in choice.files.items() if f.path in unpacking}

        def refuse(why: str) -> tuple[Entry, list[str]]:
            fix = f"Hand in a folder or zip that holds {self._usual_file}."
            return Entry(name, root, root, Fault("missing", why, fix)), []

        if not choice.files:
            return refuse("Nothing was handed in.")
        pickled = pickled_model_among(choice.files)
        if pickled and not (choice.is_given or choice.server or self._has_bot(choice)):
            why, fix = cause_and_fix(not_onnx(pickled[-100:]))
            return Entry(name, root, root, Fault("bad model", why, fix)), []
        if not choice.bot:
            return refuse(_sentences(problems) or "No bot was found in it.")
        if choice.server and choice.server.fault:
            return Entry(name, root, root, choice.server.fault), []
        chosen = choice.files[choice.bot]
        bot = choice.bot.removeprefix(chosen.archive)
        files = {n: f for n, f in choice.private_files(choice.bot).items() if f not in unpacking}
        problems |= (left_out := copy_files(files, root, bot))
        if problem := problems.get(choice.bot) or problems.get(bot):
            return refuse(f"{bot} {problem}.")
        contents = dict.fromkeys(file for file in _visible(files) if file not in left_out)
        if NOTEBOOK.search(bot):
            try:
                cells = notebooks.convert(root / bot)
            except notebooks.NotebookError:
                return refuse(f"{bot} is damaged, or is not a Jupyter notebook.")
            except OSError as error:
                return refuse(f"{bot} {copy_problem(error)}.")
            contents |= dict.fromkeys(cell.relative_to(root).as_posix() for cell in cells)
        folder = chosen.path.parents[bot.count("/")]
        is_copy = folder / bot != chosen.path or workspace.holds(folder) or NOTEBOOK.search(bot)
        entry = Entry(name, root / bot, root, origin=str(chosen.path), attempt=chosen.attempt)
        entry = replace(entry, original=None if is_copy else folder, contents=tuple(contents))
        entry = entry if choice.server else replace(entry, protocol=self._protocol_of(bot, files))
        if server := choice.server:
            server.prepare(entry.file)
            entry = replace(entry, original=None) if server.skips_server else entry
        if server and server.commands:
            inside = f"{server.commands.folder}/".removeprefix(chosen.archive).strip("/")
            entry = replace(entry, server=replace(server.commands, folder=inside))
        return entry, list(self._notes(choice, choice.bot, problems))

    def _has_bot(self, choice: Choice) -> bool:
        """Whether the chosen file holds a bot. As a last resort, any lone script is chosen."""
        if not choice.bot or MODEL.search(choice.bot):
            return bool(choice.bot)
        is_broken = self.outline(choice.files[choice.bot].path).broken
        return is_broken or bool(self._rate(choice.files)[choice.bot])

    def _notes(self, choice: Choice, bot: str, problems: dict[str, str]) -> Iterator[str]:
        which = "the latest " if bot in choice.resubmitted else ""
        yield from choice.server.notes() if choice.server else ()
        if choice.server and choice.server.commands and not choice.passed_over:
            pass  # The note on the server has named its file already.
        elif choice.passed_over:
            yield f"using {which}{bot}, not {listing(choice.passed_over)}."
        elif which or not (
            Path(bot).name in (self._usual_file, file_names.MODEL_FILE) or choice.is_given
        ):
            yield f"using {which}{bot}."
        if problems:
            attempts = (choice.files[name].attempt for name in problems & choice.files.keys())
            is_earlier = max(attempts, default=0) > choice.files[bot].attempt
            how = f"{bot} from an earlier upload" if is_earlier else "without some files"
            yield f"playing {how}. {_sentences(problems)}"

    def _open_archives(self, files: dict[str, File]) -> None:
        """Add the contents of each archive that could hold a better or a later bot."""
        opened: set[str] = set()
        while len(opened) < MAX_ARCHIVES:
            closed = [n for n in _visible(files) if ARCHIVE.search(n) and n not in opened]
            rated = self._rate(files) if closed else {}
            bots = [files[name] for name in rated if rated[name] == Completeness.COMPLETE]
            closed = [n for n in closed if not any(_makes_redundant(b, files[n]) for b in bots)]
            if not closed:
                return
            name = max(closed, key=lambda n: (files[n].attempt, file_names.preference(n)))
            opened.add(name)
            if folder := self.unpacker.unpack(files[name].path):
                files |= _list(Upload(folder, name, files[name].attempt), f"{name}/")

    def _rate(self, files: dict[str, File]) -> dict[str, Completeness]:
        return self.rate({n: files[n].path for n in _visible(files) if is_code(n)})

    def _rank(self, files: dict[str, File]) -> list[str]:
        """List the files that could be the bot, the best first."""
        rated = self._rate(files)
        outlines = {name: self.outline(files[name].path) for name in rated}
        bots = [name for name in rated if rated[name]]
        if not bots:  # Loading one of these gives a more useful fault than "no bot".
            scripts = [name for name in rated if file_names.PYTHON.search(name)]
            bots = scripts if len(scripts) == 1 else [n for n in rated if outlines[n].broken]

        def recency(name: str) -> tuple[object, ...]:
            return files[name].attempt, file_names.preference(name)

        # If an equally good file imports this one, this one holds only its base class.
        best_importer: dict[str, Completeness] = {}
        for name in sorted(bots, key=rated.__getitem__):
            if not file_names.is_backup(name):
                imported = outlines[name].imports - {_module(name)}
                best_importer |= dict.fromkeys(imported, rated[name])
        latest = {file_names.unversioned_path(name): name for name in sorted(bots, key=recency)}

        def rank_key(name: str) -> tuple[object, ...]:
            is_base = best_importer.get(_module(name), -1) >= rated[name]
            is_entry_point = self.is_entry_point(files[name].path, name)
            return (
                rated[name] >= Completeness.PARTIAL,
                is_entry_point or not is_base,
                files[name].attempt,
                latest[file_names.unversioned_path(name)] == name,
                rated[name],
                is_entry_point and not is_submission(name) and not file_names.is_backup(name),
                file_names.preference(name),
            )

        return sorted(sorted(bots), key=rank_key, reverse=True)


def pickled_model_among(names: Iterable[str]) -> str | None:
    """The first of these files that is a pickled model, or the zip that holds it."""
    name = next(filter(PICKLED_MODEL.search, sorted(names)), None)
    return name and re.sub(r"(?i)(?<=\.zip)/policy[\w.]*$", "", name)


def source_of(file: Path) -> str:
    """A file's Python, or that of a notebook's cells."""
    return b"\n".join(_code_of(file)).decode(errors="replace")


def _outline(file: Path) -> Outline:
    return code_outline.outline_of(_code_of(file))


def _code_of(file: Path) -> list[bytes]:
    is_notebook = NOTEBOOK.search(file.name)
    content = b""
    with suppress(OSError), file.open("rb") as stream:
        most = STUDENT_QUOTA.size if is_notebook else code_outline.MAX_SOURCE_BYTES + 1
        content = stream.read(min(most, file.stat().st_size))
    if is_notebook:
        with suppress(notebooks.NotebookError):
            return [cell.code.encode(errors="replace") for cell in notebooks.cells_of(content)]
    return [content]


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
        paths = sorted(itertools.islice(files_under(upload.path), STUDENT_QUOTA.files + 1))
        top = PurePosixPath(upload.name)
        found = {str(top.joinpath(*path.relative_to(upload.path).parts)): path for path in paths}
    return {
        unicodedata.normalize("NFC", name): File(path, upload.attempt, archive)
        for name, path in found.items()
    }


def _paths(files: dict[str, File]) -> dict[str, Path]:
    return {name: file.path for name, file in files.items()}


def _visible(files: Iterable[str]) -> list[str]:
    return [name for name in files if not is_hidden(name)]


def _module(name: str) -> str:
    return file_names.without_extension(PurePosixPath(name).name)


def listing(names: Sequence[str]) -> str:
    more = f" and {len(names) - MAX_LISTED:,} more" if len(names) > MAX_LISTED else ""
    return ", ".join(names[:MAX_LISTED]) + more


def _sentences(problems: dict[str, str]) -> str:
    return " ".join(f"{name} {problems[name]}." for name in list(problems)[:MAX_LISTED])
