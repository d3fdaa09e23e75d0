"""What Battlesnake tells the `general` sensors."""

from snakery.core.compiler.jit import Words, inlined, kernel, unsigned, wide
from snakery.core.end_reasons import PLAYING
from snakery.core.grid import GRID, NOWHERE, neighbour
from snakery.rules.battlesnake.settings import MAX_HEALTH
from snakery.rules.battlesnake.state import FOOD, ahead_of, battlesnake_of, hazards_on, snake_at
from snakery.rules.observing.hints import NEVER, Hints


@kernel
def take_notes(state: Words, notes: Words) -> None:
    """Number each body's cells from its tail."""
    game = battlesnake_of(state)
    for seat in range(game.seats):
        snake = snake_at(state, seat)
        cell = wide(snake.tail)
        for ticks in range(snake.stacked + 1, snake.length + 1 if snake.end == PLAYING else 0):
            notes[cell], cell = NEVER if game.constricts else ticks, ahead_of(state, cell)
            if cell == NOWHERE:
                break


@inlined
def vacated_in(state: Words, notes: Words, cell: int) -> int:
    return wide(notes[unsigned(cell)])


@inlined
def hunger(state: Words, seat: int) -> float:
    return float(1 - snake_at(state, seat).health / MAX_HEALTH)


@inlined
def effect(state: Words, seat: int, move: int) -> tuple[float, int]:
    """A hazard is the opposite of a meal."""
    cell = neighbour(state, snake_at(state, seat).head, move)
    if state[GRID + cell] == FOOD:
        return 1.0, 1
    return -1.0 if hazards_on(state, cell) * battlesnake_of(state).hazard_damage > 0 else 0.0, 0


HINTS = Hints(vacated_in, take_notes, hunger, effect)
