"""Users' files on their way to another machine.

A `FileBundle` is pickled as a path with the files at it, and unpickled as the path of a copy.
Copies keep their places relative to each other, in the temporary folder of the unpacking process.
"""

import functools
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from snakery.errors import InputError
from snakery.storage.folder_listing import children, real

MAX_BYTES = 500 << 20
MAX_FILES = 50_000

Parts = tuple[str, ...]
"""A path in a form that every system can unpickle."""
Contents = dict[Parts, bytes | Parts | None]
"""Each path maps to a file's bytes, to a link's target, or to None for a folder."""


class FileBundle:
    def __init__(self, path: Path, empty: bool = False) -> None:
        """If `empty`, only the path is sent, without the files at it."""
        self._path, self._empty = path, empty

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpack, (_parts(self._path), {} if self._empty else _contents(self._path))


def _contents(top: Path) -> Contents:
    contents: Contents = {}
    size = 0
    for path in _walk(top):
        size += path.lstat().st_size
        if size > MAX_BYTES or len(contents) > MAX_FILES:
            raise InputError(
                f"{top} is over the limit of {MAX_BYTES >> 20} MB or {MAX_FILES:,} files for "
                "sending to workers: keep there only what the games need."
            )
        if path.is_symlink():  # A link is never followed, since it could lead to another's work.
            contents[_parts(path)] = _parts(real(path))
        else:
            contents[_parts(path)] = path.read_bytes() if path.is_file() else None
    return contents


def _walk(path: Path) -> Iterator[Path]:
    if path.is_symlink() or (path.is_file() and os.access(path, os.R_OK)):
        yield path
    elif path.is_dir() and os.access(path, os.R_OK | os.X_OK):
        yield path
        for child in children(path):
            yield from _walk(child)


def _parts(path: Path) -> Parts:
    return path.absolute().parts[1:]


def _unpack(top: Parts, contents: Contents) -> Path:
    for parts, content in contents.items():
        path = _unpacking_folder().joinpath(*parts)
        if os.path.lexists(path):  # Several entries may share a helper.
            continue
        path.parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            path.mkdir()
        elif isinstance(content, bytes):
            path.write_bytes(content)
        else:
            path.symlink_to(_unpacking_folder().joinpath(*content))
    return _unpacking_folder().joinpath(*top)


@functools.cache
def _unpacking_folder() -> Path:
    return Path(tempfile.mkdtemp()).resolve()
