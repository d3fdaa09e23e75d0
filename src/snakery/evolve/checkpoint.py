"""The checkpoint file: a line that names the format, a checksum, and MessagePack."""

import re
import zlib
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from snakery.errors import InputError
from snakery.evolve.evolution import Progress
from snakery.evolve.history import ROW
from snakery.storage import files
from snakery.storage.format_errors import FileFormat

FORMAT = FileFormat("checkpoint", 1, "restore it from a copy, or give --out a new folder")
SIGNATURE = b"snakery checkpoint "
HEADER = re.compile(SIGNATURE + rb"(?P<version>\d{1,9}) (?P<checksum>[0-9a-f]{8})")
MAX_BYTES = 3 << 30

Count = Annotated[int, msgspec.Meta(ge=0, le=2**62)]


class Checkpoint(NamedTuple):
    identity: dict[str, str]
    seed: int
    progress: Progress


class PackedArray(msgspec.Struct, array_like=True):
    kind: Annotated[str, msgspec.Meta(pattern=r"^[<>|](b1|[iu][1248]|f[248])$")]
    shape: Annotated[list[Count], msgspec.Meta(max_length=8)]
    content: bytes

    @classmethod
    def of(cls, given: Any) -> "PackedArray":
        array = np.asarray(given)
        if array.dtype.kind not in "biuf":
            raise InputError(f"An optimiser's state may hold only numbers, not {given!r:.60}.")
        return cls(array.dtype.str, list(array.shape), array.tobytes())

    def unpacked(self) -> NDArray[Any]:
        return np.frombuffer(self.content, self.kind).reshape(self.shape).copy()


class CheckpointBody(msgspec.Struct, omit_defaults=True):
    """The MessagePack part of the file. Its encoded field names are part of the format."""

    identity: dict[str, str]
    seed: int
    state: dict[str, PackedArray]
    history: bytes
    overrides: dict[str, float] = msgspec.field(name="dials")
    best: PackedArray
    best_generation: Count
    validation_steps: Count
    champions: PackedArray | None = None


def save(path: Path, checkpoint: Checkpoint, or_beside: bool = False) -> None:
    identity, seed, progress = checkpoint
    state = {name: PackedArray.of(array) for name, array in progress.state.items()}
    arrays: dict[str, Any] = {"state": state, "best": PackedArray.of(progress.best)}
    arrays["history"] = progress.history.tobytes()
    arrays["champions"] = None if progress.champions is None else PackedArray.of(progress.champions)
    body = msgspec.msgpack.encode(CheckpointBody(identity, seed, **vars(progress) | arrays))
    header = f"snakery checkpoint {FORMAT.version} {zlib.crc32(body):08x}\n"
    files.write_bytes(path, header.encode() + body, or_beside)


def load(path: Path) -> Checkpoint:
    header, _, body = files.read_bytes(path, MAX_BYTES, SIGNATURE).partition(b"\n")
    with FORMAT.decoding(path):
        if not (match := HEADER.fullmatch(header)):
            raise ValueError("it is not a checkpoint")
        FORMAT.check_version(path, int(match["version"]))
        if int(match["checksum"], 16) != zlib.crc32(body):
            raise ValueError("its checksum is wrong")
        stored = msgspec.msgpack.decode(body, type=CheckpointBody)
        state = {name: array.unpacked() for name, array in stored.state.items()}
        history = np.frombuffer(stored.history, ROW).copy()
        best = stored.best.unpacked().astype(np.float32)
        champions = stored.champions.unpacked().astype(np.float32) if stored.champions else None
    counts = stored.best_generation, stored.validation_steps
    progress = Progress(state, history, stored.overrides, best, *counts, champions)
    return Checkpoint(stored.identity, stored.seed, progress)
