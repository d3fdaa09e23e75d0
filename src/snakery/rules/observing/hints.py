"""What a game may tell the `general` sensors beyond its grid. Each hint has a default."""

from collections.abc import Callable
from typing import NamedTuple

from snakery.core.compiler.jit import Words, inlined
from snakery.core.grid import NOWHERE

NEVER = 1 << 20
"""The ticks for which a cell stays blocked if nothing will free it."""
UNLIMITED = 1 << 15
"""The sight of a snake that sees the whole board."""


@inlined
def _no_notes(state: Words, notes: Words) -> None:
    pass


@inlined
def _never(state: Words, notes: Words, cell: int) -> int:
    return NEVER


@inlined
def _no_items(state: Words, seat: int) -> tuple[int, int]:
    return NOWHERE, NOWHERE


@inlined
def _never_hungry(state: Words, seat: int) -> float:
    return 0.0


@inlined
def _one(state: Words, seat: int) -> int:
    return 1


@inlined
def _unlimited(state: Words, seat: int) -> int:
    return UNLIMITED


class Hints(NamedTuple):
    vacated_in: Callable[[Words, Words, int], int] = _never
    """`vacated_in(state, notes, cell)` is the first tick in which a blocked cell may be entered."""
    take_notes: Callable[[Words, Words], None] = _no_notes
    """`take_notes(state, notes)` runs first, and may fill a word for each cell for `vacated_in`."""
    hunger: Callable[[Words, int], float] = _never_hungry
    """`hunger(state, seat)` goes from 0 after a meal to 1 when the snake starves."""
    effect: Callable[[Words, int, int], tuple[float, int]] | None = None
    """`effect(state, seat, move)` gives a safe move's gain, where a meal is 1, and its growth.

    By default both are 1 for a step on to food.
    """
    nearest_food: Callable[[Words, int], int] | None = None
    """`nearest_food(state, head)` replaces the game's kernel of that name."""
    items: Callable[[Words, int], tuple[int, int]] = _no_items
    """`items(state, seat)` gives the cells of the nearest bonus and penalty, or NOWHERE."""
    thickness: Callable[[Words, int], int] = _one
    """`thickness(state, seat)` is the side of a square head, whose top left cell `snake` gives."""
    sight: Callable[[Words, int], int] = _unlimited
    """`sight(state, seat)`: a snake sees bodies only nearer than this, and not their lengths."""

    @property
    def has_items(self) -> bool:
        return self.items is not _no_items
