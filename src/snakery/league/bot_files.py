"""A student's files, from the editor or an upload. Nothing here runs them."""

import io
import tempfile
import zipfile
from pathlib import Path, PurePosixPath

import msgspec
from msgspec import Struct

from snakery.errors import InputError
from snakery.league import quotas
from snakery.players.handins import Workspace, archives
from snakery.players.handins.bot_choice import BotChooser, Upload
from snakery.players.handins.file_names import ARCHIVE, NOTEBOOK, PYTHON, is_hidden, safe_parts
from snakery.rules.spec import GameSpec
from snakery.storage.folder_listing import files_under

SIZE_LIMIT = f"{quotas.UPLOAD.size >> 20} MB and {quotas.UPLOAD.files} files"
TOO_LARGE = f"An upload may hold {SIZE_LIMIT}."
MAX_PATH_LENGTH = 200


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

    def check(self) -> None:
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
        if self.main not in self.files or not PYTHON.search(self.main):
            raise InputError("The file that plays has to be one of the bot's .py files.")
        size = sum(map(len, self.files.values()))
        if size > quotas.UPLOAD.size or len(self.files) > quotas.UPLOAD.files:
            raise InputError(f"A bot may have {SIZE_LIMIT}: delete what it does not need.")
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


def from_upload(name: str, content: bytes, game: GameSpec) -> BotFiles:
    """Read a Python file, which gets the starter's name, or a zip, whose main file is guessed."""
    if len(content) > quotas.UPLOAD.size:
        raise InputError(f"{TOO_LARGE} Send only what the bot needs.")
    if content.startswith(b"PK"):
        main, files = _unzip(content, game)
    elif PYTHON.search(name):
        main, files = game.starter_name, {game.starter_name: content}
    else:
        raise InputError("Upload a .py file, or a zip that holds one.")
    try:
        return BotFiles(main, files).with_code(files[main].decode())
    except UnicodeDecodeError:
        raise InputError(f"{main} is not UTF-8 text: save it as UTF-8.") from None


def _unzip(content: bytes, game: GameSpec) -> tuple[str, dict[str, bytes]]:
    with tempfile.TemporaryDirectory(prefix="snakery-") as scratch:
        archive, folder = Path(scratch, "upload.zip"), Path(scratch, "files")
        archive.write_bytes(content)
        try:
            if not zipfile.is_zipfile(archive) or content[257:262] == b"ustar":
                raise archives.ArchiveError("it is damaged")
            problems = archives.unpack(archive, folder, quotas.UPLOAD)
        except archives.ArchiveError as error:
            raise InputError(f"The zip cannot be unpacked, as {error}: make a new one.") from None
        for path, problem in problems.items():
            raise InputError(f"{path.name} {problem}. {TOO_LARGE}")
        found = {path.relative_to(folder).as_posix(): path for path in files_under(folder)}
        files = {name: path.read_bytes() for name, path in found.items() if not is_hidden(name)}
        for name in files:
            # The chooser would open these, under a student's far larger limits.
            if ARCHIVE.search(name) or NOTEBOOK.search(name):
                raise InputError(f"A zip may hold no archive or notebook: take {name} out of it.")
            if len(name) > MAX_PATH_LENGTH:
                raise InputError(f"Keep each path in the zip within {MAX_PATH_LENGTH} characters.")
        _check_code_size(files)
        main = BotChooser(Workspace(), game).choose([Upload.of(folder)]).bot if files else None
    if not main:
        raise InputError("No bot was found in the zip: put the .py file that defines it in there.")
    return main, files


def _check_code_size(files: dict[str, bytes]) -> None:
    if sum(len(files[name]) for name in files if PYTHON.search(name)) > quotas.CODE_BYTES:
        limit = f"{quotas.CODE_BYTES // 1000} kB"
        raise InputError(f"A bot may have {limit} of Python: move its data to a file in a zip.")
