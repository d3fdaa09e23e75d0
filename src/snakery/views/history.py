"""The frames that have been shown, kept compactly so that a viewer can go back to them."""

import zlib
from bisect import bisect_left
from collections import deque
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from snakery.frame import Delta, Figure, Frame, difference, unfold
from snakery.views.deaths import cause_of_death

BLOCK_FRAMES = 64
MAX_BYTES = 64 << 20
"""Past this, the oldest frames are forgotten."""


class Death(NamedTuple):
    number: int
    """The number of the first frame that shows it."""
    snake: int


class _Block(NamedTuple):
    last_tick: int
    packed: bytes


class History:
    """Frames are numbered from 0 as they are added. A game's ticks may start higher."""

    def __init__(self) -> None:
        self.first, self.last = 0, -1
        self.deaths: list[Death] = []
        self._blocks: deque[_Block] = deque()
        self._bytes = 0
        self._recent: list[Frame] = []
        self._unpacked: tuple[_Block | None, list[Frame]] = None, []

    def add(self, frame: Frame) -> None:
        self.last += 1
        before = self._recent[-1].figures if self._recent else ()
        for snake, (old, new) in enumerate(zip(before, frame.figures, strict=False)):
            if cause_of_death(old, new):
                self.deaths.append(Death(self.last, snake))
        if len(self._recent) == BLOCK_FRAMES:
            self._pack_recent()
        self._recent.append(frame)

    def __getitem__(self, number: int) -> Frame:
        block, place = divmod(number - self.first, BLOCK_FRAMES)
        return self._frames_of(block)[place]

    def number_of(self, tick: int) -> int:
        """The first frame that is kept of this tick or a later one, or else the last."""
        block = bisect_left(self._blocks, tick, key=lambda block: block.last_tick)
        place = bisect_left(self._frames_of(block), tick, key=lambda frame: frame.tick)
        return min(self.first + block * BLOCK_FRAMES + place, self.last)

    def _frames_of(self, block: int) -> list[Frame]:
        if block == len(self._blocks):
            return self._recent
        if self._unpacked[0] is not self._blocks[block]:
            self._unpacked = self._blocks[block], _unpack(self._blocks[block].packed)
        return self._unpacked[1]

    def _pack_recent(self) -> None:
        self._blocks.append(_Block(self._recent[-1].tick, _pack(self._recent)))
        self._bytes, self._recent = self._bytes + len(self._blocks[-1].packed), []
        while self._bytes > MAX_BYTES:
            self._bytes -= len(self._blocks.popleft().packed)
            self.first += BLOCK_FRAMES


def _pack(frames: list[Frame]) -> bytes:
    before: list[tuple[Figure, ...]] = [(), *(frame.figures for frame in frames)]
    parts = list(map(difference, before, frames)), [replace(one, figures=()) for one in frames]
    return zlib.compress(msgspec.msgpack.encode(parts), 1)


def _unpack(packed: bytes) -> list[Frame]:
    deltas, bare = msgspec.msgpack.decode(
        zlib.decompress(packed), type=tuple[list[Delta], list[Frame]]
    )
    drawn = zip(bare, unfold(bare[0], deltas), strict=True)
    return [replace(frame, figures=unfolded.figures) for frame, unfolded in drawn]
