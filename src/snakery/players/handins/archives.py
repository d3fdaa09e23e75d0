"""Unpack untrusted zip, tar and 7z archives, within a quota and without making links."""

import bz2
import functools
import gzip
import io
import itertools
import lzma
import posixpath
import stat
import tarfile
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, NamedTuple

from snakery.players.handins.entry import (
    CLASS_QUOTA,
    STUDENT_QUOTA,
    Quota,
    Workspace,
    raise_if_disk_is_full,
)
from snakery.players.handins.file_names import safe_parts
from snakery.storage.folder_listing import MAX_DEPTH, is_clutter

INFLATED_PER_KEPT = 5
"""An archive may inflate to this many times the quota, since much of it may be clutter."""

Parts = tuple[str, ...]
CHUNK = 1 << 12
MAX_BAD_NAMES = 100
COMPRESSIONS: dict[bytes, Callable[[Path], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}


class ArchiveError(Exception):
    """An archive cannot be unpacked at all. The message says why."""


class Item(NamedTuple):
    name: str
    size: int = 0
    read: Callable[[], Iterator[bytes]] | None = None
    """Yields a file's content. A folder has none."""


@dataclass
class Unpacker:
    """Unpacks each archive once, into a workspace."""

    workspace: Workspace
    problems: dict[Path, str] = field(default_factory=dict)
    """What is wrong with each archive or file that could not be unpacked."""
    _unpacked: dict[Path, Path | None] = field(default_factory=dict)
    _partial: set[Path] = field(default_factory=set)

    def unpack(self, archive: Path, whole_class: bool = False) -> Path | None:
        """Return the folder of an archive's contents, or None with the reason in `problems`."""
        if whole_class and archive in self._partial:  # More of it may fit a class's quota.
            self._partial.remove(archive)
            self.problems.pop(archive, None)
            del self._unpacked[archive]
        if archive in self._unpacked or archive in self.problems:
            return self._unpacked.get(archive)
        quota = CLASS_QUOTA if whole_class else STUDENT_QUOTA
        target: Path | None
        try:
            problems = unpack(archive, target := self.workspace.new_folder(), quota)
        except ArchiveError as error:
            target, problems = None, {archive: f"cannot be unpacked: {error}"}
        if problems and not whole_class:
            self._partial.add(archive)
        self.problems |= problems
        self._unpacked[archive] = target
        return target


def unpack(archive: Path, target: Path, quota: Quota) -> dict[Path, str]:
    """Unpack into `target`, and return why each file that had to be left empty is so.

    One bad item does not spoil the rest, which may be the other students' work.
    """
    most_bytes = min(INFLATED_PER_KEPT * quota.size, CLASS_QUOTA.size)
    with ExitStack() as stack:
        try:
            found = items(archive, stack, target.parent, most_bytes)
            listed = list(itertools.islice(found, CLASS_QUOTA.files))
        except ArchiveError:
            raise
        except Exception as error:  # Each library has many kinds of error for damaged data.
            raise_if_disk_is_full(error)
            raise ArchiveError("it is damaged") from None
        places, problems = _destinations(listed), {}
        if len(places) > quota.files:
            problems[archive] = quota.over_limit_text()
            places = dict(itertools.islice(places.items(), quota.files))
        fitting = quota.fitting({parts: item.size for parts, item in places.items()})
        for parts, item in places.items():
            path = target.joinpath(*parts)
            if parts not in fitting:
                problems[path] = quota.over_limit_text(item.size)
            if not _write(item, path, empty=parts not in fitting):
                problems[path] = "is damaged"
        return problems


def _destinations(listed: Iterable[Item]) -> dict[Parts, Item]:
    """Decide where each item goes, and list the shallowest first."""
    places: dict[Parts, Item] = {}
    for item in listed:
        parts = safe_parts(item.name)
        kept = tuple(itertools.takewhile(lambda part: not is_clutter(part), parts))[:MAX_DEPTH]
        if kept != parts:  # Its folder is still made, since that may be a student's.
            places.setdefault(kept, Item(item.name))
        elif ".." in item.name:
            places.setdefault(parts, item)
        else:
            places[parts] = item
    return {parts: places[parts] for parts in sorted(places, key=len) if parts}


def _write(item: Item, path: Path, empty: bool) -> bool:
    try:
        (path.parent if item.read else path).mkdir(parents=True, exist_ok=True)
        if item.read:
            with path.open("wb") as file:
                file.writelines(() if empty else item.read())
    except Exception as error:
        raise_if_disk_is_full(error)
        with suppress(OSError):
            path.write_bytes(b"")
        return False
    return True


def items(path: Path, stack: ExitStack, scratch: Path, most_bytes: int) -> Iterator[Item]:
    """List an archive's items, which can be read until `stack` closes.

    The format is told from the content, as students rename archives to get past upload forms.
    A tar or 7z archive can only be inflated whole, so it is refused above `most_bytes`.
    """
    file = stack.enter_context(path.open("rb"))
    start = file.read(512)
    file.seek(0)
    if start.startswith(b"Rar!"):
        raise ArchiveError("it is a RAR archive")
    if start.startswith(b"7z\xbc\xaf"):
        return _seven_zip(file, stack, scratch, most_bytes)
    for magic, decompress in COMPRESSIONS.items():
        if start.startswith(magic):
            inflated = stack.enter_context(tempfile.TemporaryFile(dir=scratch))  # noqa: SIM115
            for chunk in _chunks(decompress(path), 1 << 20):
                if inflated.tell() > most_bytes:
                    raise _too_large(most_bytes)
                inflated.write(chunk)
            inflated.seek(0)
            return _tar(inflated)
    return _tar(file) if start[257:262] == b"ustar" else _zip(file)


def _zip(file: IO[bytes]) -> Iterator[Item]:
    archive = _open_zip(file)
    for info in archive.infolist():
        name = info.filename
        if not info.flag_bits & 0x800:  # macOS and `zip` write UTF-8 without this flag.
            with suppress(UnicodeError):
                name = name.encode("cp437").decode()
        if info.flag_bits & 1:
            raise ArchiveError("it has a password")
        if name.endswith(("/", "\\")):
            yield Item(name)
        elif stat.S_ISLNK(info.external_attr >> 16):
            yield Item(posixpath.dirname(name))
        else:
            yield Item(name, info.file_size, functools.partial(_read_zipped, archive, info))


def _open_zip(file: IO[bytes]) -> zipfile.ZipFile:
    """One undecodable name makes zipfile refuse a whole class, so such bytes become `_`."""
    for _ in range(MAX_BAD_NAMES):
        try:
            return zipfile.ZipFile(file)
        except UnicodeDecodeError as error:
            mended = bytes(byte if byte < 128 else ord("_") for byte in error.object)
            file.seek(0)
            file = io.BytesIO(file.read().replace(error.object, mended))
    raise zipfile.BadZipFile


def _read_zipped(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> Iterator[bytes]:
    # zipfile inflates all the bzip2 that it has read at once, and 4 kB of that can be 4 GB.
    step = 64 if info.compress_type == zipfile.ZIP_BZIP2 else CHUNK
    content = archive.open(info)
    vars(content)["MIN_READ_SIZE"] = step
    return _chunks(content, step)


def _tar(file: IO[bytes]) -> Iterator[Item]:
    def read(info: tarfile.TarInfo) -> Iterator[bytes]:
        return _chunks(archive.extractfile(info) or io.BytesIO())

    archive = tarfile.TarFile(fileobj=file, encoding="utf-8", errors="replace")
    for info in archive:
        if info.isdir():
            yield Item(info.name)
        elif info.isfile():
            yield Item(info.name, info.size, functools.partial(read, info))
        else:
            yield Item(posixpath.dirname(info.name))


def _seven_zip(file: IO[bytes], stack: ExitStack, scratch: Path, most_bytes: int) -> Iterator[Item]:
    import py7zr  # It is slow to import, and seldom needed.

    def read(name: str) -> Iterator[bytes]:
        return _chunks((inflated / name).open("rb"))

    inflated = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=scratch)))
    try:
        with py7zr.SevenZipFile(file, max_extract_size=most_bytes) as archive:
            listed = archive.list()
            if sum(info.uncompressed for info in listed) > most_bytes:
                raise _too_large(most_bytes)
            others = {info.filename for info in listed if not info.is_file}
            wanted = [info for info in listed if _is_plain(info.filename, others)]
            archive.extract(inflated, [info.filename for info in wanted])
    except py7zr.PasswordRequired:
        raise ArchiveError("it has a password") from None
    yield from (Item(info.filename) for info in listed if info.is_directory)
    for info in wanted:
        yield Item(info.filename, info.uncompressed, functools.partial(read, info.filename))


def _is_plain(name: str, not_files: set[str]) -> bool:
    """Whether py7zr may write this item: a file, at a short path inside its folder."""
    path = Path(name)
    return not (name in not_files or path.anchor or ".." in path.parts or len(path.parts) > 100)


def _chunks(file: IO[bytes], size: int = CHUNK) -> Iterator[bytes]:
    with file:
        yield from iter(lambda: file.read(size), b"")


def _too_large(most_bytes: int) -> ArchiveError:
    return ArchiveError(f"it unpacks to over {most_bytes >> 20:,} MB")
