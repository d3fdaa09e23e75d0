"""Reading and writing users' files safely."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from snakery.errors import InputError


def read_bytes(path: Path, limit: int) -> bytes:
    """The content of a file of at most `limit` bytes."""
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if len(content) > limit:
        raise InputError(f"{path} is over the limit of {limit >> 20} MB for such a file.")
    return content


def check_target(path: Path) -> None:
    """Refuse a file that cannot be written, before the work of making its content."""
    if path.is_dir():
        raise InputError(f"{path} is a folder: name a file.")
    if not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise InputError(f"Cannot write {path}: name a file in a folder that you can write to.")


@contextmanager
def atomically(path: Path) -> Iterator[Path]:
    """A temporary name to write to. It replaces `path` only if the block succeeds."""
    partial = path.with_name(f".{os.getpid()}.partial.{path.name}")
    try:
        yield partial
        partial.replace(path)
    except OSError as error:
        if error.filename in (None, str(partial)):
            error.filename, error.filename2 = str(path), None
        raise
    finally:
        partial.unlink(missing_ok=True)


def write_bytes(path: Path, content: bytes) -> None:
    with atomically(path) as partial:
        partial.write_bytes(content)
