"""One tick of an environment: the opponents choose, all move, and the learners are rewarded."""

from collections.abc import Callable

from snakery.core.compiler.function_pointers import call
from snakery.core.compiler.jit import Words, inlined, kernel, unsigned
from snakery.core.end_reasons import LIMIT, NOT_DEATHS, PLAYING, WON
from snakery.core.grid import NOWHERE, distance
from snakery.envs.opponents import DRAWN, PLAYED
from snakery.errors import InputError
from snakery.rules.kernels import Kernels
from snakery.rules.observing.workspace import options_of, tables_of

GONE = -1
"""The end of a snake that was already out before this tick."""


def tick_for(kernels: Kernels, solo: bool) -> Callable[[Words, Words], None]:
    """The kernel takes the learners' moves from the workspace, and leaves their outcomes there."""
    advance, snake, status = kernels.advance, kernels.snake, kernels.status
    crashes, nearest_food = kernels.crashes, kernels.nearest_food

    @kernel
    def count_living(state: Words, seats: int) -> int:
        living = 0
        for seat in range(seats):
            living += status(state, seat)[0] in NOT_DEATHS
        return living

    @inlined
    def tick(state: Words, workspace: Words) -> None:
        options, tables = options_of(workspace), tables_of(workspace)
        learners = 1 if solo else len(tables.outcomes)
        for index in range(0 if solo else len(tables.opponents)):
            start = tables.opponents[index, 2]
            member = state[unsigned(start + PLAYED)] = state[unsigned(start + DRAWN)]
            address, first, last = tables.members[unsigned(member)]
            move = call(address, state, state[start : start + last - first], learners + index)
            if not 0 <= move <= options.highest_move:
                raise InputError("An opponent's kernel returned a number that is not a move.")
            tables.moves[learners + index] = move
        closer = options.closer
        for seat in range(learners):
            was = tables.outcomes[seat]
            (was.end, was.score, was.meals), was.crashes = status(state, seat), crashes(state, seat)
            if closer:
                was.head = snake(state, seat)[0]
                was.food = nearest_food(state, was.head)
        for_place, seats = options.place, len(tables.moves)
        living_before = count_living(state, seats) if for_place else 0
        advance(state, tables.moves, 0)
        living = count_living(state, seats) if for_place else 0
        for_food, for_score, for_win = options.food, options.score, options.win
        for_death, for_tick = options.death, options.tick
        for seat in range(learners):
            was, (end, score, meals) = tables.outcomes[seat], status(state, seat)
            died = end not in NOT_DEATHS or crashes(state, seat) > was.crashes
            reward = for_food * (meals - was.meals) + for_score * (score - was.score)
            reward += (for_death if died else for_tick) + for_win * (end == WON)
            if for_place and end != PLAYING and end != LIMIT:
                reward += for_place * _placing(end == WON, seats, living_before, living)
            if closer and was.food != NOWHERE:
                gap = distance(state, snake(state, seat)[0], was.food)
                reward += closer * (distance(state, was.head, was.food) - gap)
            was.score = score
            was.reward, was.end = (reward, end) if was.end == PLAYING else (0.0, GONE)

    return tick


@inlined
def _placing(has_won: bool, seats: int, living_before: int, living: int) -> float:
    """The rivals that a snake outlasted, less those that outlast it, as a share of them all."""
    if seats == 1:
        return 1.0 if has_won else -1.0
    return (seats - living if has_won else seats - living_before - living) / (seats - 1)
