"""Battlesnake with a map or a rule of your own. docs/extending.md explains it.

The functions here are all that such a rule needs. Each checks what it is given, and leaves a
position that the other rules can rely on.
"""

import difflib
import functools
from collections.abc import Callable
from typing import Any, NamedTuple

from snakery.core.compiler.function_pointers import compile_now
from snakery.core.compiler.jit import Words, inlined, kernel, wide
from snakery.core.end_reasons import PLAYING, STARVED
from snakery.core.grid import GRID, NOWHERE
from snakery.errors import InputError
from snakery.rules.battlesnake import maps, step
from snakery.rules.battlesnake import state as board
from snakery.rules.battlesnake.kernels import KERNELS
from snakery.rules.battlesnake.settings import MAX_HEALTH
from snakery.rules.battlesnake.spec import Battlesnake
from snakery.rules.battlesnake.state import FOOD, NOBODY, battlesnake_of, snake_at
from snakery.rules.kernels import Kernels


class Variant(Battlesnake):
    """Subclass this, and define `set_up`, `after_turn` or both. They are compiled as kernels."""

    summary = "Battlesnake with rules of its own."
    game_file = None  # The official tool could not have played such a game.
    is_variant = True

    def __init_subclass__(cls) -> None:
        cls.name = vars(cls).get("name", cls.__name__.lower())
        for rule in {"set_up", "after_turn"} - vars(cls).keys():
            for near in difflib.get_close_matches(rule, vars(cls), n=1, cutoff=0.85):
                raise InputError(f"{cls.__name__}.{near} would never be called: name it {rule}.")

    @staticmethod
    def set_up(state: Words) -> None:
        """This runs once the snakes and their food are dealt, but not on a saved position."""

    @staticmethod
    def after_turn(state: Words) -> None:
        """This runs in every turn, before the game is judged over and before new food appears."""

    @property
    def kernels(self) -> Kernels:  # type: ignore[override]
        return self._compiled.kernels

    @property
    def play_turn(self) -> Callable[[Words, Words, int], int]:
        """A turn without the usual draws, for a search."""
        return self._compiled.play_turn

    @property
    def has_own_step(self) -> bool:
        return True

    @property
    def hides_its_step(self) -> bool:
        return type(self).kernels is not Variant.kernels

    @property
    def _compiled(self) -> "_Compiled":
        return _compile(type(self).__name__, type(self).set_up, type(self).after_turn)


class _Compiled(NamedTuple):
    kernels: Kernels
    play_turn: Callable[[Words, Words, int], int]


@functools.cache
def _compile(variant: str, *rules: Callable[[Words], None]) -> _Compiled:
    set_up, after_turn = map(kernel, rules)

    @kernel
    def deal(state: Words) -> None:
        step.deal(state)
        if not battlesnake_of(state).is_dealt:
            set_up(state)

    @kernel
    def play_turn(state: Words, moves: Words, first: int) -> int:
        step.move_snakes(state, moves, first)
        after_turn(state)
        return step.end_turn(state)

    @kernel
    def advance(state: Words, moves: Words, first: int) -> int:
        over = play_turn(state, moves, first)
        maps.add_food(state)
        maps.shrink(state)
        return over

    for name, rule in (("set_up", set_up), ("after_turn", after_turn)):
        compile_now(rule, f"{variant}.{name}")
    return _Compiled(KERNELS._replace(deal=deal, advance=advance), play_turn)


class Snake(NamedTuple):
    """The head and the tail are cells. Those of a snake that is out are where it ended."""

    is_alive: bool
    head: int
    tail: int
    length: int
    health: int


@kernel
def turn_of(state: Words) -> int:
    """The API's number for the position that this turn leads to."""
    return wide(battlesnake_of(state).first_turn + battlesnake_of(state).ticks)


@kernel
def seats_of(state: Words) -> int:
    return wide(battlesnake_of(state).seats)


@kernel
def cell_at(state: Words, x: int, y: int) -> int:
    """The cell at a point of the API, or NOWHERE if that is off the board."""
    game = battlesnake_of(state)
    return board.cell_at(state, x, y) if 0 <= x < game.width and 0 <= y < game.height else NOWHERE


@kernel
def hazards_on(state: Words, cell: int) -> int:
    return board.hazards_on(state, cell) if _holds(state, cell) else 0


@kernel
def set_hazards(state: Words, cell: int, depth: int) -> None:
    if _holds(state, cell):
        board.put_hazards(state, cell, depth)
        battlesnake_of(state).has_hazards |= depth > 0


@kernel
def has_food(state: Words, cell: int) -> bool:
    return bool(_holds(state, cell) and state[GRID + cell] == FOOD)


@kernel
def add_food(state: Words, cell: int) -> None:
    """Put food on a cell, unless it has a snake or food already."""
    if _holds(state, cell) and state[GRID + cell] == 0:
        board.put_food(state, cell)


@kernel
def remove_food(state: Words, cell: int) -> None:
    if has_food(state, cell):
        board.take_food(state, cell)


@kernel
def snake_in(state: Words, seat: int) -> Snake:
    own = _checked_snake(state, seat)
    return Snake(
        own.end == PLAYING, wide(own.head), wide(own.tail), wide(own.length), wide(own.health)
    )


@kernel
def set_health(state: Words, seat: int, health: int) -> None:
    """Set a snake's health, which is kept within 0 to 100. At 0 the snake is out."""
    snake = _checked_snake(state, seat)
    if snake.end == PLAYING:
        snake.health = min(max(health, 0), MAX_HEALTH)
        if snake.health == 0:
            step.eliminate(state, seat, STARVED, NOBODY)
            board.take_off_board(state, seat)


@kernel
def grow(state: Words, seat: int) -> None:
    """Double its last segment, as a meal does. A snake as long as the board grows no more."""
    snake = _checked_snake(state, seat)
    if snake.end == PLAYING and snake.length < battlesnake_of(state).cells:
        step.grow(snake)


@inlined
def _holds(state: Words, cell: int) -> bool:
    return bool(0 <= cell < battlesnake_of(state).cells)


@inlined
def _checked_snake(state: Words, seat: int) -> Any:
    if not 0 <= seat < battlesnake_of(state).seats:
        raise IndexError("The game has no such seat: loop over range(seats_of(state)).")
    return snake_at(state, seat)
