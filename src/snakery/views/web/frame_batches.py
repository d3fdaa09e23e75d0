"""Encode a game's frames in batches, which scripts/viewer/frame_log.js reads as they arrive."""

import operator
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, repeat
from typing import Any

from msgspec.structs import replace

from snakery.frame import Change, Color, Figure, Frame, Placing, Thoughts, carried_on, difference
from snakery.safe_text import printable
from snakery.views.deaths import cause_of_death
from snakery.views.light_colors import on_light
from snakery.views.panel import leaders, outcome, verdict
from snakery.views.short_names import short_names

FIRST_BATCH, LARGEST_BATCH = 2_000, 32_000
"""Batches hold this many changes. A small first one opens the page, and large ones pack better."""
ZEROS = repeat(0)

Batch = dict[str, Any]


def batches(frames: Iterable[Frame]) -> Iterator[Batch]:
    encoder, size = FrameEncoder(), FIRST_BATCH
    for frame in frames:
        if encoder.changes >= size:
            yield encoder.take()
            size = min(4 * size, LARGEST_BATCH)
        encoder.add(frame)
    yield encoder.take() | {"complete": True}


def light_colors(colors: Iterable[Color]) -> list[tuple[Color, Color]]:
    """Pair each colour with its version for the light theme."""
    return [(color, on_light(color)) for color in dict.fromkeys(colors)]


def _rows(frame: Frame, placings: Iterable[Placing]) -> list[dict[str, Any]]:
    return [one._asdict() | {"index": frame.index_of(one.name, one.seat)} for one in placings]


class FrameEncoder:
    """Groups changes by figure, and gives numbers as differences, so that they compress well."""

    def __init__(self) -> None:
        self._number, self._tick = 0, 0
        self._before: tuple[Figure, ...] = ()
        self._expected: Thoughts = {}
        self._looks: dict[int, Figure] = {}
        self._changed_at: dict[int, int] = {}
        self._colors: set[Color] = set()
        self._names: dict[str, None] = {}
        self._tagged = 0
        self._begin_batch()

    def _begin_batch(self) -> None:
        self.changes = 0
        self._tracks: dict[int, list[Any]] = defaultdict(list)
        lists = "ticks", "counts", "gauges", "thoughts", "prints", "deaths", "lightColors"
        self._batch: Batch = {name: [] for name in lists} | {"tracks": self._tracks}

    def take(self) -> Batch:
        has_new_names, self._tagged = len(self._names) > self._tagged, len(self._names)
        batch = self._batch | {"tags": short_names(self._names) if has_new_names else {}}
        self._begin_batch()
        return batch

    def add(self, frame: Frame) -> None:
        batch, number = self._batch, self._number
        if not number:
            batch["board"] = {n: getattr(frame, n) for n in ("width", "height", "wrap", "measure")}
        batch["ticks"].append(frame.tick - self._tick)
        batch["counts"].append(len(frame.figures))
        batch["gauges"].append(frame.gauges)
        changes = difference(self._before, frame).changes
        for change in changes:
            self._add_change(change)
        if frame.thoughts != self._expected:
            batch["thoughts"].append((number, frame.thoughts))
        for index, text in frame.prints.items():
            batch["prints"].append((number, index, printable(text.rstrip("\n"), "\n\t")))
        if frame.result:
            batch["result"] = {
                "rows": _rows(frame, frame.result),
                "leaders": _rows(frame, leaders(frame.result)),
                "outcome": outcome(frame.result),
                "verdict": verdict(frame.result),
            }
        self._before, self._expected = frame.figures, carried_on(frame.thoughts)
        self._number, self._tick = number + 1, frame.tick
        self.changes += 1 + len(changes)

    def _add_change(self, change: Change) -> None:
        """A row is [frames passed, new cells, cells dropped, heading, score, health, look]."""
        figure, index = change.figure, change.index
        fresh = index >= len(self._before)
        old = Figure("food", "", (0, 0, 0), ()) if fresh else self._before[index]
        row: tuple[Any, ...] = (
            self._number - self._changed_at.get(index, 0),
            tuple(map(operator.sub, figure.cells, chain(old.cells, ZEROS))),
            len(old.cells) - change.kept,
            figure.heading,
            figure.score - old.score,
            (figure.health or 0) - (old.health or 0),
        )
        health = None if figure.health is None else 0
        look = replace(figure, cells=(), heading=0, score=0, health=health)
        if fresh or look != self._looks[index]:
            row += (look,)
            self._looks[index] = look
            self._describe(look)
        if not fresh and (cause := cause_of_death(old, figure)):
            self._batch["deaths"].append((self._number, index, cause))
        self._tracks[index].append(row)
        self._changed_at[index] = self._number

    def _describe(self, look: Figure) -> None:
        if look.kind == "snake":
            self._names[look.name] = None
        if look.color not in self._colors:
            self._colors.add(look.color)
            self._batch["lightColors"] += light_colors([look.color])
