"""Serpent as a Python object."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from snakery.bots.api import Encoder, pack
from snakery.core.compiler.jit import Words
from snakery.core.compiler.records import record_in
from snakery.core.moves import Point
from snakery.frame import Figure, Gauge
from snakery.rules.observing.tiles import COLORS, Tile
from snakery.rules.serpent import step as rules
from snakery.rules.serpent.bot_api import SerpentView
from snakery.rules.serpent.position import lay_out, position_of
from snakery.rules.serpent.settings import FRAGILE, HAZARD, KINDS, SerpentSettings
from snakery.rules.serpent.state import (
    DETAILS,
    SERPENT,
    blank,
    body_cells,
    item_table,
)
from snakery.rules.solo_game import SoloGame
from snakery.rules.standing import Bounds

LOOKS = (
    Figure("food", "food", COLORS[Tile.FOOD], ()),
    Figure("bonus", "bonus", COLORS[Tile.BONUS], ()),
    Figure("obstacle", "fragile wall", COLORS[Tile.FRAGILE], ()),
    Figure("obstacle", "brick wall", COLORS[Tile.BRICK], ()),
    Figure("obstacle", "iron wall", COLORS[Tile.IRON], ()),
    Figure("hazard", "hazard", COLORS[Tile.HAZARD], ()),
)
"""How each kind of item is drawn, in the order of KINDS."""
WITH_TALLIES = "tallies"
"""A replay with this annotation has more gauges, which would crowd an ordinary game's panel."""
HIT_GAUGES = {kind: f"Hits, {kind}" for kind in KINDS}
MIX_GAUGES = {kind: f"New walls, % {kind}" for kind in KINDS[FRAGILE:HAZARD]}


class SerpentGame(SoloGame):
    score_can_fall = True
    _shows_tallies = False
    _header = SERPENT
    _step = staticmethod(rules.step)
    settings: SerpentSettings

    @property
    def won(self) -> bool:
        """Serpent has no goal but the score."""
        return False

    @property
    def body(self) -> list[Point]:
        """Each segment's top left cell, the head first."""
        return self._points(body_cells(self.state))

    @property
    def food(self) -> list[Point]:
        return [point for point, kind in self.items.items() if kind == "food"]

    @property
    def items(self) -> dict[Point, str]:
        """What lies where: "food", "bonus", "fragile", "brick", "iron" or "hazard"."""
        table = item_table(self.state)
        table = table[table["cell"] >= 0]
        kinds = (KINDS[kind] for kind in table["kind"])
        return dict(zip(self._points(table["cell"]), kinds, strict=True))

    @property
    def thickness(self) -> int:
        return int(self._board["thickness"])

    @property
    def pressure(self) -> int:
        return self.length * self.thickness**2

    @property
    def covered(self) -> int:
        """The cells under the snake. Segments overlap, so this is at most the pressure."""
        return int(self._board["covered"])

    @property
    def hunger(self) -> int:
        """Ticks since the last food or bonus."""
        return int(self._board["hunger"])

    @property
    def hits(self) -> dict[str, int]:
        """How many items of each kind it has hit."""
        return dict(zip(KINDS, self._details["hits"].tolist(), strict=True))

    @property
    def walls_drawn(self) -> dict[str, int]:
        """How many walls of each kind there have been, those on the board included."""
        hits, left = self.hits, Counter(self.items.values())
        return {kind: hits[kind] + left[kind] for kind in MIX_GAUGES}

    @property
    def absorbed(self) -> int:
        """How many segments could not be trimmed, since the length never falls below 1."""
        return int(self._details["absorbed"])

    def view(self) -> SerpentView:
        """What a bot would be shown now."""
        return SerpentView(self._message(body=True, items=True))

    def encoder(self) -> Encoder:
        """It sends the body once, and the items whenever one has come or gone."""
        last_sent = None

        def encode(seat: int, wanted: int) -> bytes:
            nonlocal last_sent
            before, last_sent = last_sent, int(self._board["changes"])
            return pack(self._message(body=before is None, items=before != last_sent))

        return encode

    def _message(self, body: bool, items: bool) -> list[int]:
        clock = self.settings.starve_after
        cells = body_cells(self.state).tolist() if body else []
        pairs = item_table(self.state).view("i4").tolist() if items else []
        return [
            *(self.settings.width, self.settings.height, self.settings.wrap, self.ticks),
            *(self.score, self.heading, self.length, self.thickness),
            *(clock - self.hunger if clock else -1, int(self._board["bonus_left"])),
            *(rules.safe_moves(self.state, 0), len(cells), len(pairs), *cells, *pairs),
        ]

    def position(self, seat: int = 0) -> str:
        self._checked_seat(seat)
        return position_of(self)

    def figures(self, names: Sequence[str]) -> Sequence[Figure]:
        snake = self._snake(body_cells(self.state), names[0], self.thickness)
        cells: list[list[int]] = [[] for _ in KINDS]
        for kind, cell in item_table(self.state).tolist():
            if cell >= 0:
                cells[kind].append(cell)
        items = [replace(look, cells=tuple(own)) for look, own in zip(LOOKS, cells, strict=True)]
        return snake, *items

    def gauges(self) -> Sequence[Gauge]:
        gauges = [Gauge("Pressure", self.pressure), Gauge("Thickness", self.thickness)]
        if clock := self.settings.starve_after:
            left, whole = (
                ticks * self.settings.tick_seconds for ticks in (clock - self.hunger, clock)
            )
            gauges.append(Gauge("Clock, s", round(left, 1), round(whole, 1)))
        return [*gauges, *self._tallies()] if self._shows_tallies else gauges

    def annotate(self, annotations: Any) -> None:
        self._shows_tallies = annotations == WITH_TALLIES

    def _tallies(self) -> Iterator[Gauge]:
        hits, walls = self.hits, self.walls_drawn
        yield Gauge("Covered", self.covered)
        for kind, name in HIT_GAUGES.items():
            yield Gauge(name, hits[kind])
        for kind, name in MIX_GAUGES.items():
            yield Gauge(name, round(100 * walls[kind] / max(1, sum(walls.values())), 1))

    def bounds(self) -> Bounds:
        return bounds_of(self.settings)

    def _measures(self) -> dict[str, float]:
        own = {"thickness": self.thickness, "pressure": self.pressure, "absorbed": self.absorbed}
        return super()._measures() | own | self.hits

    def _adopt(self, state: Words) -> None:
        super()._adopt(state)
        self._details = record_in(state, DETAILS, int(self._board["details"]))

    def blank_state(self) -> Words:
        state = blank(self.settings)
        if self.settings.position:
            lay_out(state, self.settings)
        return state

    def _facts(self) -> list[Any]:
        numbers = [self.score, self.thickness, self.hunger, self._board["end"]]
        return [numbers, body_cells(self.state), item_table(self.state).view("i4")]


def bounds_of(settings: SerpentSettings) -> Bounds:
    return {
        "score": (-math.inf, math.inf),
        "length": (1, math.inf),
        "ticks": (0, settings.max_ticks or math.inf),
        "thickness": (1, settings.max_thickness),
        "pressure": (1, math.inf),
    }
