"""What classic Snake tells the `general` sensors."""

from snakery.core.compiler.jit import Words, inlined
from snakery.rules.classic import state as classic
from snakery.rules.classic.state import classic_of
from snakery.rules.observing.hints import Hints


@inlined
def vacated_in(state: Words, notes: Words, cell: int) -> int:
    return classic.vacated_in(state, cell)


@inlined
def hunger(state: Words, seat: int) -> float:
    """Hunger grows even if the snake cannot starve, which keeps a brain from circling for ever."""
    game = classic_of(state)
    return float(min(1.0, game.hunger / (game.starve_after or 4 * game.cells)))


HINTS = Hints(vacated_in, hunger=hunger)
