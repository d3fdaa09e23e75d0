"""Room and shortest paths for Python bots. Each row of a board is an integer, with a bit a cell."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import repeat

from snakery.core.moves import Point

FIRST_WINDOW = 8192
"""A path is first looked for in the rows that hold this many cells on either side of its goal."""


def free_rows(width: int, height: int, blocked: Iterable[Point]) -> list[int]:
    """The rows in which bit x of row y is set unless (x, y) is blocked."""
    rows = [(1 << width) - 1] * height
    for x, y in blocked:
        rows[y % height] &= ~(1 << x % width)
    return rows


class Flood:
    """The free cells of one position.

    `landings` are where the safe moves lead. One may hold a tail that is about to leave, so all
    count as free. Two moves into the same space then have the same room.
    """

    def __init__(
        self, rows: list[int], width: int, wrap: bool, landings: Sequence[Point] = ()
    ) -> None:
        self._width, self._wrap, self._landings = width, wrap, landings
        # With a blocked row between its bottom and its top, every board can be taken to wrap.
        self._rows = rows = [*rows] if wrap else [*rows, 0]
        for x, y in landings:
            rows[y] |= 1 << x
        self._unreached = rows.copy()
        self._rooms: dict[Point, int] = {}

    def is_free(self, point: Point) -> bool:
        x, y = point
        is_inside = 0 <= x < self._width and 0 <= y < len(self._rows)
        return is_inside and bool(self._rows[y] >> x & 1)

    def room(self, landing: Point) -> int:
        """How many cells can be reached from one of the landings, itself included."""
        rooms = self._rooms
        if landing not in rooms:
            count = self._fill(*landing)
            for other in self._landings:
                if other not in rooms and not self._unreached[other[1]] >> other[0] & 1:
                    rooms[other] = count
        return rooms[landing]

    def path(
        self, starts: Sequence[Point], goal: Point, steps: Sequence[Point]
    ) -> tuple[Point, list[int]] | None:
        """The free start that is nearest to `goal`, and the way from it as indexes into `steps`.

        Ties go to the earlier start and the earlier step. The goal itself need not be free.
        """
        reach = FIRST_WINDOW // self._width
        while True:
            window = _Window(self._rows, self._width, self._wrap, goal, reach)
            wanted, by_distance = sum(1 << at for at in window.places(starts)), [0, 0, 0]
            for distance, ring in enumerate(window.rings()):
                by_distance[distance % 3] |= ring  # This is enough to tell nearer from farther.
                if ring & wanted:
                    start = starts[window.first_in(ring, starts)]
                    return start, window.walk(start, distance, by_distance, steps)
                if distance == reach and not window.is_whole:
                    break
            else:
                return None
            reach *= 4

    def _fill(self, x: int, y: int) -> int:
        """Take a point's region out of the unreached cells, whole runs at a time, and count it."""
        rows, height = self._unreached, len(self._unreached)
        ends = 1 | 1 << self._width - 1 if self._wrap else 0
        count, waiting = 0, [(y, 1 << x)]
        for y, run in waiting:
            free = rows[y]
            if not (run := run & free):
                continue
            if run != free:
                run |= (free + run ^ free) & free  # The carry runs on to the next blocked cell.
                while lower := run >> 1 & (free ^ run):
                    below = (1 << lower.bit_length()) - 1
                    run |= below + 1 - (1 << (below & ~free).bit_length())
                if run & ends:
                    waiting.append((y, ends))
            rows[y] = free ^ run
            count += run.bit_count()
            if rows[y - 1] & run:
                waiting.append(((y - 1) % height, run))
            if rows[y + 1 - height] & run:
                waiting.append(((y + 1) % height, run))
        return count


class _Window:
    """The rows within `reach` of a goal as one integer, so that a search steps from all at once."""

    def __init__(self, rows: list[int], width: int, wrap: bool, goal: Point, reach: int) -> None:
        self._columns, self._height = width if wrap else width + 1, len(rows)
        self._goal, self._top = goal, (goal[1] - reach) % len(rows)
        rows = (rows[self._top :] + rows[: self._top])[: 2 * reach + 1]
        self.is_whole = len(rows) == self._height
        size = width // 8 + 1  # This leaves a blocked column after each row.
        self._stride, self._bits = 8 * size, 8 * size * len(rows)
        self._free = int.from_bytes(b"".join(map(int.to_bytes, reversed(rows), repeat(size))))
        self._first_column = _first_column(size, len(rows)) if wrap else 0

    def rings(self) -> Iterator[int]:
        """The cells that are 0, 1, 2 and more steps from the goal."""
        stride, lap, across = self._stride, self._bits - self._stride, self._columns - 1
        first, ring = self._first_column, 1 << self._place(*self._goal)
        unreached = self._free & ~ring
        while ring:
            yield ring
            beside = ring << 1 | ring >> 1 | ring << stride | ring >> stride
            beside |= ring >> lap | (ring & (1 << stride) - 1) << lap
            if first:
                beside |= ring >> across & first | (ring & first) << across
            ring = beside & unreached
            unreached ^= ring

    def places(self, points: Iterable[Point]) -> set[int]:
        return {at for point in points if (at := self._place(*point)) < self._bits}

    def first_in(self, cells: int, points: Sequence[Point]) -> int:
        return next(n for n, point in enumerate(points) if cells >> self._place(*point) & 1)

    def walk(
        self, start: Point, distance: int, by_distance: list[int], steps: Sequence[Point]
    ) -> list[int]:
        (x, y), way = start, []
        for left in reversed(range(distance)):
            for index, (dx, dy) in enumerate(steps):
                if by_distance[left % 3] >> self._place(x + dx, y + dy) & 1:
                    x, y = x + dx, y + dy
                    way.append(index)
                    break
        return way

    def _place(self, x: int, y: int) -> int:
        return (y - self._top) % self._height * self._stride + x % self._columns


@lru_cache(maxsize=8)
def _first_column(row_bytes: int, rows: int) -> int:
    return int.from_bytes((1).to_bytes(row_bytes) * rows)
