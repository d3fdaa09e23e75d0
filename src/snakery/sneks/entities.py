"""Entities: thin views on rows of the compiled state, whose hooks a custom mode may override."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import InitVar, dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from snakery.bots.faults import not_a_move
from snakery.core.moves import ACTION_CODES, MAINTAIN
from snakery.errors import InputError
from snakery.rules.sneks import step as rules
from snakery.rules.sneks.bot_api.cell import Action, Cell
from snakery.rules.sneks.settings import Bearing
from snakery.rules.sneks.state import DYNAMIC, ENTITY, FOOD, STATIC
from snakery.sneks.entity_fields import Column, Ended, LiveCells, Steering
from snakery.sneks.world_state import WorldState
from snakery.style import Color

Position = Cell | Sequence[Cell]


@dataclass(kw_only=True, eq=False)
class Entity(ABC):
    name: str
    color: Color
    ended: Ended = Ended("ended", bool)
    ended_this_step: Column[bool] = Column("crashed", bool)
    bearing_manager: Steering = Steering()
    initial_position: InitVar[Position]
    initial_bearing: InitVar[Bearing | None] = None

    size = Column("size", int, low=1)
    distance = Column("distance", float)
    steps = Column("steps", int)
    count_ended = Column("crashes", int)

    # Dataclasses compare their fields, so this field keeps two entities unequal.
    _identity: object = field(init=False, repr=False)

    _kind: ClassVar[int] = STATIC
    if TYPE_CHECKING:  # At run time, these would become fields of the dataclass.
        _board: WorldState | None = field(init=False)
        _index: int = field(init=False)
        _own_row: Any = field(init=False)
        _cells: list[Cell] = field(init=False)

    def __new__(cls, *arguments: Any, **keywords: Any) -> Self:
        # Set up here, because a subclass's own dataclass __init__ replaces this one's.
        entity = super().__new__(cls)
        entity._identity = object()
        row = np.zeros(1, ENTITY)[0]
        row["kind"] = cls._kind
        row["moves_itself"] = cls.step is not Entity.step
        row["settles_itself"] = cls.after_step is not Entity.after_step
        entity._unseat(row, [])
        return entity

    def __post_init__(self, initial_position: Position, initial_bearing: Bearing | None) -> None:
        ended, crashed = self.ended, self.ended_this_step
        self.reset(initial_position=initial_position, initial_bearing=initial_bearing)
        self._row["ended"] |= ended
        self._row["crashed"] |= crashed

    def reset(self, initial_position: Position, initial_bearing: Bearing | None = None) -> None:
        """Start again on these cells. Age, distance and crashes carry over."""
        cells = [initial_position] if isinstance(initial_position, Cell) else initial_position
        if not cells:
            raise InputError(f"The board is too small: there is no free cell for {self.name}.")
        self.position_cells = cells
        self.size, self.ended, self.ended_this_step = len(cells), False, False
        self._row["lives"] += 1
        if initial_bearing is not None:
            self.bearing_manager.update(initial_bearing)

    @abstractmethod
    def get_next_action(self) -> Action: ...

    def before_step(self, occupied: frozenset[Cell], food: frozenset[Cell]) -> None:  # noqa: B027
        """A hook that runs before anything moves."""

    def step(self, idle_allowed: bool = True) -> None:
        """Act and move. Whether it may idle is a setting of the world."""
        board, action = self._seated_board(), self._action_code()
        board.prepare_to_move()
        rules.move(board.state, self._index, action)

    def after_step(self, occupied: Counter[Cell]) -> None:
        """With everything moved: crash, eat or be eaten. `occupied` counts the claims on cells."""
        rules.settle(self._seated_board().state, self._index)

    @property
    def position_cells(self) -> LiveCells:
        """Cells on the board, the head first. Changing them moves the entity."""
        cells = LiveCells(self._board.cells(self._index) if self._board else self._cells)
        cells.on_change = self._lay
        return cells

    @position_cells.setter
    def position_cells(self, cells: Iterable[Cell]) -> None:
        self._lay(cells)

    @property
    def _row(self) -> Any:
        return self._board.table[self._index] if self._board else self._own_row

    def _lay(self, cells: Iterable[Cell]) -> None:
        if self._board:
            self._board.lay(self._index, cells)
        else:
            self._cells = list(cells)

    def _join(self, board: WorldState) -> None:
        if self._board:
            raise InputError(f"{self.name} is in a world already: register each entity once.")
        self._index = board.add(self._own_row, self._cells)
        self._board = board

    def _leave(self) -> None:
        cells = list(self.position_cells)
        self._unseat(self._seated_board().remove(self._index), cells)

    def _unseat(self, row: Any, cells: list[Cell]) -> None:
        self._board = None
        self._own_row, self._cells = row, cells

    def _seated_board(self) -> WorldState:
        if not self._board:
            raise InputError(f"{self.name} is in no world: call world.register(entity) first.")
        return self._board

    def _claims(self) -> Iterable[Cell]:
        """Its cells, and once each those others that it swept through in this tick."""
        cells, length = (
            self._seated_board().cells(self._index, with_swept=True),
            self._row["length"],
        )
        return () if self._kind == FOOD else [*cells[:length], *{*cells} - {*cells[:length]}]

    def _action_code(self) -> int:
        return MAINTAIN


class StaticEntity(Entity):
    """Keeps its shape, and drifts at its bearing."""

    def get_next_action(self) -> Action:
        return Action.MAINTAIN

    @property
    def position_set(self) -> frozenset[Cell]:
        return frozenset(self.position_cells)


class Asteroid(StaticEntity):
    pass


class FoodEntity(StaticEntity):
    """Ends when anything claims its cell, and returns elsewhere before the next tick."""

    _kind = FOOD


class DynamicEntity(Entity):
    """Steers by `get_next_action`, and trails a body of `size` cells. It never crashes."""

    _kind = DYNAMIC

    @property
    def head(self) -> Cell:
        return self._board.cell(int(self._row["head"])) if self._board else self._cells[0]

    def _action_code(self) -> int:
        if self.ended:
            return MAINTAIN
        action = self.get_next_action()
        if not isinstance(action, str) or action not in ACTION_CODES:
            raise not_a_move(action, "an Action", self.get_next_action)
        return ACTION_CODES[action]
