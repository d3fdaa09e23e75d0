"""The frames that a replay holds in place of moves, and the checks on them."""

import zlib
from collections.abc import Iterable, Iterator
from typing import Annotated

from msgspec import Meta, Struct

from snakery.frame import Delta

SPARE_FRAMES = 100_000
"""How many more frames than ticks a film may have, since a custom mode can set its clock back."""
MAX_FIGURES = 20_000
MAX_COVERED = 1 << 23
"""The most cells that one figure of a film can cover, counting those that it covers twice."""

BoardSide = Annotated[int, Meta(ge=2, le=1024)]


class FrameLog(Struct, frozen=True):
    """The frames of a game whose rules cannot be found again by name, such as a custom mode."""

    width: BoardSide
    height: BoardSide
    deltas: list[Delta]
    measure: str = ""
    """The name of the number that the frames show for each snake. Older files lack it."""
    wrap: bool = True


def frames_checksum(deltas: Iterable[Delta]) -> int:
    """Hash only where things are, so that figures can gain fields without changing the result."""
    checksum = 0
    for delta in deltas:
        places = [(change.index, change.figure.cells, change.kept) for change in delta.changes]
        checksum = zlib.crc32(repr((delta.tick, places)).encode(), checksum)
    return checksum


def checked_deltas(deltas: Iterable[Delta], film: FrameLog, ticks: int) -> Iterator[Delta]:
    """Yield the deltas, and raise ValueError at the first that does not fit the film's board."""
    lengths: dict[int, int] = {}
    cells, last_tick = range(film.width * film.height), None
    for number, delta in enumerate(deltas):
        for change in delta.changes:
            figure = change.figure
            follows = change.index in lengths or (change.index == len(lengths) and not change.kept)
            inside = all(cell in cells for cell in (*figure.cells, figure.crash or 0))
            length = len(figure.cells) + min(change.kept, lengths.get(change.index, 0))
            fits = change.index < MAX_FIGURES and length * figure.thickness**2 <= MAX_COVERED
            if not (follows and inside and fits and change.kept >= 0):
                raise ValueError(f"the frame of tick {delta.tick} makes no sense")
            lengths[change.index] = length
        if not 0 <= delta.figures <= len(lengths):
            raise ValueError(f"the frame of tick {delta.tick} lacks figures")
        if number > delta.tick + SPARE_FRAMES:
            raise ValueError("it has more frames than ticks")
        last_tick = delta.tick
        yield delta
    if last_tick != ticks:
        raise ValueError("its last frame is missing")
