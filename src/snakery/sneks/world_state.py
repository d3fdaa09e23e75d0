"""The compiled state behind a `World`, which grows as entities join it."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from snakery.core.compiler.jit import Words
from snakery.core.grid import GRID
from snakery.core.seeds import derive
from snakery.errors import InputError
from snakery.players.seats import Seating
from snakery.rules.game import Game
from snakery.rules.sneks.bot_api.cell import Cell
from snakery.rules.sneks.editing import lay, nodes_for_a_tick
from snakery.rules.sneks.game import SneksEncoder
from snakery.rules.sneks.settings import MAX_ENTITIES, Config
from snakery.rules.sneks.spec import Sneks
from snakery.rules.sneks.state import (
    ENTITY,
    VACANT,
    blank,
    cells_of,
    entity_table,
    sneks_of,
    with_space_for,
)


class WorldState:
    """To seats and agents it looks like a game, in which every entity has a seat."""

    spec = Sneks()
    done = False

    def __init__(self, config: Config, seed: int, growth: int) -> None:
        if config.position:
            raise InputError("A custom mode sets its own board up: leave out `position`.")
        self.settings, self.has_momentum = config, config.snek.has_momentum
        self.width, self.height = config.world.columns, config.world.rows
        self.state = blank(config, entities=0, nodes=0)
        self.header = sneks_of(self.state)
        self.header["rng"], self.header["growth"] = derive(seed, "rules"), growth
        self.table = entity_table(self.state)
        self.encode = SneksEncoder(self)
        self.seating = Seating(self, self.encode)
        self.ticks = 0
        self._vacant: list[int] = []

    @property
    def seats(self) -> int:
        return len(self.table)

    safe_moves, _checked_seat = Game.safe_moves, Game._checked_seat

    def state_for_bot(self, seat: int) -> None:
        """Its rules are partly a mode's Python, so a bot gets no copy of it."""

    def take_position(self, other: "WorldState", seed: int) -> None:
        """Become a copy of `other`, but with future draws that come from `seed`."""
        self._adopt(other.state.copy())
        self.header["rng"], self.ticks, self.encode = (
            derive(seed, "rules"),
            other.ticks,
            SneksEncoder(self),
        )
        self._vacant = list(other._vacant)

    def add(self, row: Any, cells: Iterable[Cell]) -> int:
        """Put an entity in the table, and return its index."""
        if self._vacant:
            index = self._vacant.pop()
        elif (index := self.seats) < MAX_ENTITIES:
            self._reserve(entities=1)
            self.header["count"] = self.header["seats"] = index + 1
            self.table = entity_table(self.state)
        else:
            raise InputError(f"A world holds at most {MAX_ENTITIES:,} entities.")
        self.table[index] = row
        self.lay(index, cells)
        return index

    def remove(self, index: int) -> Any:
        """Take an entity off the board, and return its row."""
        self.lay(index, [])
        row = self.table[index : index + 1].copy()[0]
        self.table[index] = np.zeros((), ENTITY)
        self.table[index]["kind"], self.table[index]["ended"] = VACANT, True
        self._vacant.append(index)
        return row

    def lay(self, index: int, cells: Iterable[Cell]) -> None:
        width, height = self.width, self.height
        numbers = [(height - 1 - cell.y % height) * width + cell.x % width for cell in cells]
        self._reserve(nodes=len(numbers))
        lay(self.state, index, np.array(numbers, np.int32))

    def prepare_to_move(self) -> None:
        self._reserve(nodes=nodes_for_a_tick(self.state))

    def cell(self, number: int) -> Cell:
        return Cell(number % self.width, self.height - 1 - number // self.width)

    def cells(self, index: int, with_swept: bool = False) -> list[Cell]:
        row = self.table[index]
        count = row["length"] + (row["swept"] if with_swept else 0)
        return [self.cell(number) for number in cells_of(self.state, index, count)]

    @property
    def grid(self) -> Any:
        return self.state[GRID : GRID + self.width * self.height]

    def where(self, mask: Any) -> list[Cell]:
        return [self.cell(number) for number in np.flatnonzero(mask).tolist()]

    def _reserve(self, entities: int = 0, nodes: int = 0) -> None:
        state = with_space_for(self.state, entities, nodes)
        if state is not self.state:
            self._adopt(state)

    def _adopt(self, state: Words) -> None:
        self.state, self.header, self.table = state, sneks_of(state), entity_table(state)
