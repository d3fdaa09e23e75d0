"""Reading a death from the frames before and after it."""

from collections.abc import Iterator, Sequence
from itertools import cycle
from typing import Any

from snakery.core.moves import MOVES, STEPS, Point
from snakery.frame import MARKS, Figure, Frame

RADIUS = 5
HEADS, BODY, EMPTY, BORDER = "^>v<", "o", ".", "+"
RIVAL_MARKS = "abcdefghijklmnpqrstuwxyz"
HARMLESS = ("food", "bonus")


class Scene:
    """`seat` is the snake's index among the figures, and `by` whom the rules blame, if anyone."""

    def __init__(self, before: Frame, after: Frame, seat: int, by: int | None = None) -> None:
        self._before, self._after, self._seat, self._by = before, after, seat, by
        self._head = before.figures[seat].cells[0] if before.figures[seat].cells else 0

    def facts(self, cause: str, ends_without_crash: Sequence[str]) -> dict[str, Any]:
        """The fields of a `PostMortem` that frames can give."""
        spot = None if cause in ends_without_crash else self._last_spot()
        hit, hit_seat = self._what_was_hit(spot, cause) if spot else (None, None)
        marks, legend = self._marks()
        columns, rows = self._span(0, self._before.width), self._span(1, self._before.height)
        board = ["".join(marks.get(self._cell((x, y)), EMPTY) for x in columns) for y in rows]
        is_shown = hit and spot and spot[0] in columns and spot[1] in rows
        free = (str(move) for move in MOVES if self._is_free(self._cell(STEPS[move])))
        return {
            "tick": self._after.tick,
            "last_tick": self._before.tick,
            "cause": cause,
            "hit": hit,
            "hit_seat": hit_seat,
            "free_sides": list(free),
            "board": board,
            "crash": (spot[0] - columns[0], spot[1] - rows[0]) if spot and is_shown else None,
            "legend": {mark: name for mark, name in legend.items() if mark[0] in "".join(board)},
        }

    def _cell(self, spot: Point) -> int | None:
        """The cell at this offset from the head, or None if that is off the board."""
        width, height = self._before.width, self._before.height
        x, y = self._head % width + spot[0], self._head // width + spot[1]
        inside = self._before.wrap or (0 <= x < width and 0 <= y < height)
        return y % height * width + x % width if inside else None

    def _spot(self, cell: int, origin: int) -> Point:
        width, height = self._before.width, self._before.height
        x, y = cell % width - origin % width, cell // width - origin // width
        if self._before.wrap:
            x, y = (x + width // 2) % width - width // 2, (y + height // 2) % height - height // 2
        return x, y

    def _span(self, axis: int, side: int) -> range:
        """The offsets that are drawn along an axis.

        They repeat no cell, and show one line of wall.
        """
        if self._before.wrap:
            return range(max(-RADIUS, -(side // 2)), min(RADIUS + 1, side - side // 2))
        at = divmod(self._head, self._before.width)[1 - axis]
        return range(max(-RADIUS, -at - 1), min(RADIUS, side - at) + 1)

    def _last_spot(self) -> Point:
        """Where its head went. Some games leave the head where it was, facing what it hit."""
        own = self._after.figures[self._seat]
        cell = next(iter(own.cells), self._head) if own.crash is None else own.crash
        if own.thickness > 1:
            return self._leading_spot(own)
        if cell != self._head:
            return self._spot(cell, self._head)
        has_respawned = not own.end  # It was struck as it stood still.
        return (0, 0) if has_respawned else STEPS[own.heading]

    def _leading_spot(self, own: Figure) -> Point:
        """A thick head covers a line of new cells, of which the first that is taken was hit."""
        side, (dx, dy) = self._before.figures[self._seat].thickness, STEPS[own.heading]
        front = side if dx + dy > 0 else -1
        spots = [(front, along) if dx else (along, front) for along in range(side)]
        body = {None, *self._covered(self._before, self._seat)}
        return next((spot for spot in spots if self._cell(spot) in body), spots[0])

    def _what_was_hit(self, spot: Point, cause: str) -> tuple[str | None, int | None]:
        if (cell := self._cell(spot)) is None:
            return "the border", None
        index = self._seat if cause == "self" else self._by
        if index is None:
            index = next(self._suspects(cell), None)
        if index is None:
            return None, None
        old, new = self._before.figures[index], self._after.figures[index]
        if new.kind != "snake":
            return f"the {(new.name or new.kind).lower()}", None
        if index == self._seat:
            return "its own body", index
        met = cell in (new.crash, *new.cells[:1]) or (
            new.crash == self._head and cell in old.cells[:1]
        )
        part = "remains" if old.end else "head" if met else "body"
        return f"the {part} of {new.name}", index

    def _suspects(self, cell: int) -> Iterator[int]:
        """What was on the cell, the likeliest first, and then what may have swept across it."""
        figures = self._after.figures[: len(self._before.figures)]
        solid = [n for n, one in enumerate(figures) if one.kind not in HARMLESS and not one.ground]
        others = [index for index in solid if index != self._seat]
        yield from (n for n in others if figures[n].crash == cell)
        for frame in (self._after, self._before):
            yield from (n for n in others if cell in self._covered(frame, n))
        for lying in (self._before.figures, figures):  # A hazard may fade as it kills.
            yield from (n for n, one in enumerate(lying) if one.ground and cell in one.cells)
        if cell in figures[self._seat].cells[1:]:
            yield self._seat
        if not figures[self._seat].end or self._spot(cell, self._head) not in STEPS:
            yield from sorted(others, key=lambda index: self._detour(index, cell))

    def _detour(self, index: int, cell: int) -> float:
        """How far out of its way a figure would have gone to cross the cell in this tick."""

        def steps(one: int, other: int) -> int:
            return sum(map(abs, self._spot(one, other)))

        ways = zip(*(at.figures[index].cells for at in (self._before, self._after)), strict=False)
        detours = (steps(old, cell) + steps(cell, new) - steps(old, new) for old, new in ways)
        return min(detours, default=float("inf"))

    def _covered(self, frame: Frame, index: int) -> Sequence[int]:
        return frame.covered(frame.figures[index].cells, frame.figures[index].thickness)

    def _is_free(self, cell: int | None) -> bool:
        figures = enumerate(self._before.figures)
        solid = (n for n, one in figures if one.kind not in HARMLESS and not one.ground)
        return cell is not None and all(cell not in self._covered(self._before, n) for n in solid)

    def _marks(self) -> tuple[dict[int | None, str], dict[str, str]]:
        frame, letters = self._before, cycle(RIVAL_MARKS)
        own, near = frame.figures[self._seat], range(-RADIUS, RADIUS + 1)
        shown = {self._cell((x, y)) for x in near for y in near}
        marks: dict[int | None, str] = {None: BORDER}
        legend = {HEADS[own.heading]: "its head", BODY: "its body", BORDER: "the border"}
        order = sorted(range(len(frame.figures)), key=lambda n: not frame.figures[n].ground)
        for index in order:
            figure, cells = frame.figures[index], shown.intersection(self._covered(frame, index))
            if index == self._seat or not cells:
                continue
            mark = MARKS.get(figure.kind) or next(letters)
            marks |= dict.fromkeys(cells, mark)
            if figure.kind == "snake":
                marks[figure.cells[0]] = mark.upper()
                mark = " ".join(one for one in (mark.upper(), mark) if one in map(marks.get, cells))
            is_named = legend.setdefault(mark, figure.name) == figure.name
            legend[mark] = figure.name if is_named else figure.kind
        marks |= dict.fromkeys(self._covered(frame, self._seat), BODY)
        marks |= dict.fromkeys(frame.covered(own.cells[:1], own.thickness), HEADS[own.heading])
        return marks, legend
