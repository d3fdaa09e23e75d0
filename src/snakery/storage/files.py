"""Reading users' files within limits, and writing them so that none is left half done."""

import errno
import itertools
import logging
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from snakery.errors import InputError

CHUNK_BYTES = 1 << 20
TOKEN_DIGITS = 16
MAX_NAME_LENGTH = 48
"""A temporary file's name holds at most this much of the real one, so that long names still fit."""
RETRY_SECONDS = (0.01, 0.05, 0.25)
"""On Windows, a virus scanner or an indexer holds a new file open for a moment."""

log = logging.getLogger("snakery")


class InUse(PermissionError):
    """A file cannot be replaced. On Windows that is so while a program such as Excel has it."""


def as_path(given: Any, what: str) -> Path:
    """Convert a path that a user gave as text or as a `Path`. `what` names it in the error."""
    text = os.fspath(given) if isinstance(given, os.PathLike) else given
    if not isinstance(text, str) or "\0" in text:
        raise InputError(f"{what} must be a path, as a str or a Path, not {given!r:.60}.")
    return Path(text)


def read_bytes(path: Path, limit: int, signature: bytes = b"") -> bytes:
    """The content of a file of at most `limit` bytes.

    If it does not start with `signature`, only its start is read, for the caller to refuse.
    """
    too_large = InputError(f"{path} is over the limit of {limit >> 20} MB for such a file.")
    try:
        with path.open("rb") as file:
            if (size := os.fstat(file.fileno()).st_size) > limit:
                raise too_large
            content = file.read(len(signature))
            if content != signature:
                return content
            # A pipe has no size, and one read of `limit` bytes would reserve them all.
            while more := file.read(max(size, len(content), CHUNK_BYTES)):
                content += more
                if len(content) > limit:
                    raise too_large
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    return content


def read_text(path: Path, limit: int) -> str:
    try:
        return read_bytes(path, limit).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text: save it as UTF-8.") from None


def decode(content: bytes) -> str:
    """Text in whichever encoding a spreadsheet or an editor saved it."""
    return content.decode(encoding_of(content), "replace")


def encoding_of(content: bytes) -> str:
    import chardet

    # A list of names says little about its language, and Zoë is too often taken for Baltic.
    found = chardet.detect(
        content,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        exclude_encodings=["cp1257", "iso-8859-13"],
        max_bytes=len(content) or 1,
    )
    return found["encoding"] or "utf-8"


def is_closed_pipe(error: BaseException | None) -> bool:
    """Whether a write failed because its reader has gone. Windows calls that a bad argument."""
    if sys.platform == "win32" and isinstance(error, OSError) and error.errno == errno.EINVAL:
        return not (error.filename or error.winerror)
    return isinstance(error, BrokenPipeError)


def check_target(path: Path) -> None:
    """Refuse a file that cannot be written, before the work of making its content."""
    if path.is_dir():
        raise InputError(f"{path} is a folder: name a file.")
    _refuse_special(path)
    if not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise InputError(f"Cannot write {path}: name a file in a folder that you can write to.")


@contextmanager
def atomically(path: Path, or_beside: bool = False) -> Iterator[Path]:
    """A new temporary file to write to. It replaces `path` only if the block succeeds.

    If `path` is open in another program, this raises `InUse`. With `or_beside` it keeps the work
    instead, under a free name such as "results (2).csv", and tells the user.
    """
    _refuse_special(path)
    token = os.urandom(TOKEN_DIGITS // 2).hex()
    partial = path.with_name(_partial_name(token, path.name[-MAX_NAME_LENGTH:]))
    try:
        partial.touch(exist_ok=False)
        try:
            yield partial
            _put_in_place(partial, path, or_beside)
        except BaseException:
            with suppress(OSError):  # The first error is the one to report.
                partial.unlink()
            raise
    except OSError as error:
        if error.filename in (None, str(partial)):
            error.filename, error.filename2 = str(path), None
        raise


def write_bytes(path: Path, content: bytes, or_beside: bool = False) -> None:
    with atomically(path, or_beside) as partial:
        partial.write_bytes(content)


def remove_leftovers(folder: Path, *names: str) -> None:
    """Delete the temporary files of a process that was killed while it wrote one of `names`.

    A name may be a glob pattern. Only files that `atomically` named can match.
    """
    for name in names:
        for leftover in folder.glob(_partial_name("[0-9a-f]" * TOKEN_DIGITS, name)):
            with suppress(OSError):  # A leftover does no harm.
                leftover.unlink()


def _partial_name(token: str, name: str) -> str:
    return f".snakery-{token}.partial.{name}"


def _refuse_special(path: Path) -> None:
    """Refuse a device or a pipe, such as /dev/null, since replacing it would delete it."""
    if path.exists() and not (path.is_file() or path.is_dir()):
        raise InputError(f"{path} is a device or a pipe: name a file.")


def _put_in_place(partial: Path, path: Path, or_beside: bool) -> None:
    for seconds in (0, *RETRY_SECONDS):
        if seconds:
            time.sleep(seconds)
        with suppress(PermissionError):
            partial.replace(path)
            return
    if not or_beside:
        raise InUse(errno.EACCES, "Close the program that has this file open, or name another")
    names = (path.with_stem(f"{path.stem} ({number})") for number in itertools.count(2))
    free = partial.rename(next(name for name in names if not os.path.lexists(name)))
    log.warning("%s is open in another program, so the new version is %s.", path, free.name)
