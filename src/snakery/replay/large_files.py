"""Checking a large replay as a stream, before it is given any memory."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import msgspec
from msgspec.structs import replace

from snakery.errors import Mismatch
from snakery.frame import Delta, Thoughts
from snakery.replay.film import SPARE_FRAMES, FrameLog, checked_deltas, frames_checksum
from snakery.replay.replay import CHECKSUM_TICKS, Replay
from snakery.storage.msgpack_stream import Reader

TRIED_MOVES = 1 << 22
"""About this many moves of a long game must play as recorded before the rest are loaded."""


def check_large_file(reader: Reader, with_game: bool) -> dict[str, Any]:
    """Refuse a large replay whose parts do not fit its summary, without holding those parts.

    No limit on size could do this, since a long game compresses as well as a run of zeros.
    Returns the summary's fields.
    """
    fields: dict[str, Any] = {}
    names = reader.field_names()
    for name in names:
        if name == "moves":
            break
        fields[name] = reader.value()
    else:
        raise ValueError("it holds no game")
    start = msgspec.convert(fields | {"checksums": []}, Replay)
    start._check_shape()
    if not with_game:
        return fields

    count, seats = reader.binary_length(), len(start.players)
    if count > (start.ticks + 1) * seats:
        raise ValueError("it has more moves than ticks")
    strides = TRIED_MOVES // (CHECKSUM_TICKS * seats) + 1
    tried = min(count, strides * CHECKSUM_TICKS * seats)
    start = replace(start, moves=reader.binary(tried))
    reader.skip_binary(count - tried)
    film = None
    for name in names:
        if name == "checksums":
            start = replace(start, checksums=msgspec.convert(reader.value(), list[int]))
        elif name == "film":
            film = _check_large_film(reader, start)
        elif name == "thoughts":
            _check_large_thoughts(reader, start, start.ticks if film else count // seats, film)
        elif name in Replay.__struct_fields__ and name not in ("annotations", "misses"):
            raise ValueError(f"its {name} is out of place")
        else:
            reader.value()
    reader.expect_end()
    if tried < count:
        next(islice(start._simulate(start._new_game(), stride=CHECKSUM_TICKS), strides, None))
    return fields


def _check_large_film(reader: Reader, replay: Replay) -> FrameLog | None:
    """Returns the log without its frames, or None if the replay holds moves."""

    def deltas(count: int) -> Iterator[Delta]:
        for _ in range(count):
            reader.start_piece()
            yield msgspec.convert(reader.value(), Delta)

    fields: dict[str, Any] = {"deltas": []}
    for name in reader.field_names():
        if name != "deltas":
            fields[name] = reader.value()
            continue
        if replay.moves:
            raise ValueError("it has both moves and frames")
        if (count := reader.array_length()) > replay.ticks + 1 + SPARE_FRAMES:
            raise ValueError("it has more frames than ticks")
        checked = checked_deltas(deltas(count), msgspec.convert(fields, FrameLog), replay.ticks)
        if [frames_checksum(checked)] != replay.checksums:
            raise Mismatch("its frames are not those that were recorded")
    return msgspec.convert(fields, FrameLog) if "width" in fields else None


def _check_large_thoughts(
    reader: Reader, replay: Replay, ticks: int, film: FrameLog | None
) -> None:
    if (count := reader.map_length()) > ticks + 1:
        raise ValueError("it has more thoughts than ticks")
    if count:
        board = film or replay._new_game()
        for _ in range(count):
            # An agent's planned path may cross the board several times.
            reader.start_piece(len(replay.players) * (8 * board.width * board.height + 1000))
            msgspec.convert([reader.value(), reader.value()], tuple[int, Thoughts])
