"""What bots printed, kept beside a results folder's replays and never inside one.

A replay can then be shared, and prints still show at their ticks to whoever has the folder.
"""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, replace

from snakery.bots.output import Prints
from snakery.errors import InputError
from snakery.frame import Frame
from snakery.replay import Replay
from snakery.safe_text import say
from snakery.storage import files
from snakery.storage.format_errors import FileFormat
from snakery.storage.output_folder import PRINTS, REPLAYS

FORMAT = FileFormat("prints", 1, "the game is shown without them")
MAX_BYTES = 1 << 28

SeatPrints = dict[int, Prints]
"""By seat. A seat that printed nothing is left out."""


class _Version(Struct):
    format: int


class _Stored(_Version):
    prints: SeatPrints


class ReplayWithPrints(Replay, frozen=True, kw_only=True):
    """Its frames have `prints`. Saving it leaves them out."""

    prints: SeatPrints

    def frames(self, start: int = 0, end: int | None = None) -> Iterator[Frame]:
        by_tick: dict[int, dict[int, str]] = {}
        for seat in self.prints.keys() & range(len(self.players)):
            for tick, text in self.prints[seat].items():
                by_tick.setdefault(tick, {})[seat] = text
        for frame in super().frames(start, end):
            texts = by_tick.get(frame.tick, {}).items()
            placed = ((frame.index_of(self.players[seat], seat), text) for seat, text in texts)
            shown = {index: text for index, text in placed if index is not None}
            yield replace(frame, prints=shown) if shown else frame

    def to_bytes(self) -> bytes:
        return Replay(**{name: getattr(self, name) for name in Replay.__struct_fields__}).to_bytes()


def with_prints(replay: Replay, prints: SeatPrints) -> Replay:
    fields: dict[str, Any] = asdict(replay) | {"prints": prints}
    return ReplayWithPrints(**fields) if prints else replay


def load_with_prints(path: str | os.PathLike[str]) -> Replay:
    """Open a replay, with its prints if it lies in a results folder."""
    return with_prints(Replay.load(path), read_prints(Path(path)))


def read_prints(replay: Path) -> SeatPrints:
    if replay.absolute().parent.name != REPLAYS or not (path := prints_path(replay)).is_file():
        return {}
    try:
        content = files.read_bytes(path, MAX_BYTES).removeprefix(b"\xef\xbb\xbf")
        with FORMAT.decoding(path):
            FORMAT.check_version(path, msgspec.json.decode(content, type=_Version).format)
            return msgspec.json.decode(content, type=_Stored).prints
    except InputError as error:
        say(str(error))
        return {}


def write_prints(replay: Path, prints: SeatPrints) -> None:
    if prints:
        prints_path(replay).parent.mkdir(exist_ok=True)
        files.write_bytes(prints_path(replay), msgspec.json.encode(_Stored(FORMAT.version, prints)))


def prints_path(replay: Path) -> Path:
    return replay.absolute().parent.parent / PRINTS / f"{replay.stem}.json"
