"""A student's files, from the editor or an upload. Nothing here runs them."""

import io
import tempfile
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

import msgspec
from msgspec import Struct

from snakery.errors import InputError
from snakery.extras import require
from snakery.league import quotas
from snakery.players.handins import Workspace, archives
from snakery.players.handins.bot_choice import BotChooser, Upload, pickled_model_among
from snakery.players.handins.entry import Quota
from snakery.players.handins.file_names import (
    ARCHIVE,
    MODEL,
    MODEL_FILE,
    NOTEBOOK,
    PICKLED_MODEL,
    is_hidden,
    safe_parts,
)
from snakery.players.handins.languages import JAVASCRIPT, PYTHON, Language, language_of
from snakery.policies.onnx_file import not_onnx
from snakery.rules.spec import GameSpec
from snakery.storage.folder_listing import files_under

MAX_PATH_LENGTH = 200
IF_A_MODEL = ' If it is a model, save that with snakery.envs.save_model(model, "model.onnx", env).'
PLAYS_A_MODEL = f"""from snakery.envs import OnnxPolicy


class Trained(OnnxPolicy):
    def __init__(self):
        super().__init__("{MODEL_FILE}")
"""
"""The code that is put beside an uploaded model, so that it is a bot like any other."""


class BotFiles(Struct, frozen=True):
    main: str
    """The file that plays."""
    files: dict[str, bytes]
    """Their contents, by paths that are relative and safe to write to."""

    @classmethod
    def decode(cls, stored: bytes) -> "BotFiles":
        return msgspec.msgpack.decode(stored, type=cls)

    def encode(self) -> bytes:
        return msgspec.msgpack.encode(self, order="deterministic")

    @property
    def code(self) -> str:
        return self.files[self.main].decode(errors="replace")

    @property
    def others(self) -> list[str]:
        return sorted(self.files.keys() - {self.main})

    @property
    def sources(self) -> list[str]:
        """The files in the language of the one that plays, which comes first."""
        language = language_of(self.main)
        return [name for name in [self.main, *self.others] if language_of(name) == language]

    def check(self, upload: Quota = quotas.UPLOAD) -> None:
        """Refuse files from the editor that could not be written to a folder, or are too much."""
        folders = {str(folder) for name in self.files for folder in PurePosixPath(name).parents}
        for name in self.files:
            parts = safe_parts(name)
            is_long = len(name) > MAX_PATH_LENGTH or any(len(one.encode()) > 255 for one in parts)
            if not parts or "/".join(parts) != name or is_long or is_hidden(name):
                raise InputError(f"No file can be named {name!r}: rename it.")
            if name in folders:
                raise InputError(f"{name} is both a file and a folder: rename one.")
            if ARCHIVE.search(name) or NOTEBOOK.search(name):
                raise InputError(f"A bot may have no archive or notebook: rename {name}.")
        if self.main not in self.files or not language_of(self.main):
            raise InputError("The file that plays has to be one of the bot's files of code.")
        size = sum(map(len, self.files.values()))
        if size > upload.size or len(self.files) > upload.files:
            raise InputError(too_large(size, upload, "A bot may have"))
        _check_code_size(self.files)

    def with_code(self, code: str) -> "BotFiles":
        clean = code.removeprefix("\N{BYTE ORDER MARK}").replace("\r\n", "\n")
        files = self.files | {self.main: clean.encode(errors="replace")}
        _check_code_size(files)
        return BotFiles(self.main, files)

    def write_to(self, folder: Path) -> None:
        for name, content in self.files.items():
            path = folder.joinpath(*safe_parts(name))
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)

    def as_zip(self) -> bytes:
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w") as archive:
            for name, file in self.files.items():
                archive.writestr(name, file)
        return content.getvalue()


def kinds_of_file(languages: Sequence[Language]) -> str:
    *others, last = (one.ending for one in languages)
    return f"{', '.join(others)} or {last} file" if others else f"{last} file"


def too_large(size: int, upload: Quota, subject: str = "An upload may hold") -> str:
    limit = f"{subject} {upload.size >> 20} MB and {upload.files} files"
    raising = f" {quotas.how_to_raise(size)}" if size > upload.size else ""
    return f"{limit}: keep only what the bot needs.{raising}"


def from_upload(
    name: str,
    content: bytes,
    game: GameSpec,
    languages: Sequence[Language],
    upload: Quota = quotas.UPLOAD,
) -> BotFiles:
    """Read a file of code, a model, or a zip, whose main file is guessed.

    Python gets the starter's name.
    """
    if PICKLED_MODEL.search(name):
        raise InputError(not_onnx(name[-MAX_PATH_LENGTH:]))
    if len(content) > upload.size:
        raise InputError(too_large(len(content), upload))
    if MODEL.search(name):
        return _for_model(content, game, upload)
    if content.startswith(b"PK"):
        main, files = _unzip(content, game, languages, upload)
        if MODEL.search(main):
            return _for_model(files[main], game, upload)
    elif language_of(name) in languages:
        main = game.starter_name if language_of(name) == PYTHON else safe_parts(name)[-1]
        BotFiles(main, files := {main: content}).check(upload)
    else:
        raise InputError(
            f"Upload a {kinds_of_file(languages)}, or a zip that holds one, or an .onnx model."
        )
    try:
        return BotFiles(main, files).with_code(files[main].decode())
    except UnicodeDecodeError:
        raise InputError(f"{main} is not UTF-8 text: save it as UTF-8.") from None


def _for_model(content: bytes, game: GameSpec, upload: Quota) -> BotFiles:
    require("onnx", "To take models, the league's machine")
    files = {game.starter_name: PLAYS_A_MODEL.encode(), MODEL_FILE: content}
    (bot := BotFiles(game.starter_name, files)).check(upload)
    return bot


def _unzip(
    content: bytes, game: GameSpec, languages: Sequence[Language], upload: Quota
) -> tuple[str, dict[str, bytes]]:
    with tempfile.TemporaryDirectory(prefix="snakery-") as scratch:
        archive, folder = Path(scratch, "upload.zip"), Path(scratch, "files")
        archive.write_bytes(content)
        try:
            if not zipfile.is_zipfile(archive) or content[257:262] == b"ustar":
                raise archives.ArchiveError("it is damaged")
            problems = archives.unpack(archive, folder, upload)
        except archives.ArchiveError as error:
            raise InputError(f"The zip cannot be unpacked, as {error}: make a new one.") from None
        for path, problem in problems.items():
            raise InputError(f"{path.name} {problem}. {too_large(_size_inside(archive), upload)}")
        found = {path.relative_to(folder).as_posix(): path for path in files_under(folder)}
        files = {name: path.read_bytes() for name, path in found.items() if not is_hidden(name)}
        for name in files:
            # The chooser would open these, under a student's far larger limits.
            if ARCHIVE.search(name) or NOTEBOOK.search(name):
                refusal = f"A zip may hold no archive or notebook: take {name} out of it."
                raise InputError(refusal + IF_A_MODEL * name.lower().endswith(".zip"))
            if len(name) > MAX_PATH_LENGTH:
                raise InputError(f"Keep each path in the zip within {MAX_PATH_LENGTH} characters.")
        _check_code_size(files)
        names = [n for n in sorted(files) if language_of(n) in languages or MODEL.search(n)]
        code = [Upload(found[name], name) for name in names]
        main = BotChooser(Workspace(), game).choose(code).bot if code else None
    if not main and (pickled := pickled_model_among(files)):
        raise InputError(not_onnx(pickled))
    if not main:
        kinds = kinds_of_file(languages)
        raise InputError(f"No bot was found in the zip: put the {kinds} that defines it in there.")
    if language_of(main) == JAVASCRIPT:  # The file that listens may be one that these load.
        usual = (str(PurePosixPath(main).with_name(one)) for one in (JAVASCRIPT.main, "index.js"))
        main = next((one for one in usual if one in files), main)
    return main, files


def _size_inside(archive: Path) -> int:
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(archive) as opened:
        return sum(member.file_size for member in opened.infolist())
    return 0


def _check_code_size(files: dict[str, bytes]) -> None:
    if sum(len(files[name]) for name in files if language_of(name)) > quotas.CODE_BYTES:
        limit = f"{quotas.CODE_BYTES // 1000} kB"
        raise InputError(f"A bot may have {limit} of code: move its data to a file in a zip.")
