"""Finding the moves that an official file leaves out, such as the last of a snake that goes out.

Each such snake has up to four possible moves, and 16 snakes may go out at once. But what becomes of
a snake or a food depends only on the snakes beside it, so on a contradiction the search backtracks
straight to one of those.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from snakery.core.grid import NOWHERE, neighbour
from snakery.rules.battlesnake.game import BattlesnakeGame
from snakery.rules.battlesnake.step import play_turn

MAX_TRIES = 20_000


class Outcome(NamedTuple):
    """What is known of the end of a turn."""

    lives: Mapping[int, bool]
    """Whether each seat that was playing is still in."""
    stays: Mapping[int, bool]
    """Whether the food on each of these cells was left uneaten."""


def likeliest_first(game: BattlesnakeGame, seat: int, eaten: set[int]) -> list[int]:
    """Sort moves: onto `eaten` food, then to a free cell, then straight on, and backwards last."""
    (head, heading), safe = game.snakes_as("head", "heading")[seat], game.safe_moves(seat)
    food = game.cells()[1]

    def doubt(move: int) -> tuple[bool, ...]:
        cell = neighbour(game.state, head, move)
        return (
            cell not in eaten,
            cell in food,
            move not in safe,
            move != heading,
            move == heading ^ 2,
        )

    return sorted(range(4), key=doubt)


def moves_to(
    game: BattlesnakeGame, choices: Sequence[Sequence[int]], outcome: Outcome
) -> list[int] | None:
    """Pick one of `choices` for each seat so that the turn has this outcome.

    Earlier ones win ties.
    """
    search = _Search(game, choices, outcome)
    blamed = search.broken_by(None)
    blamed = search.settle(0) if blamed is None else blamed
    return None if blamed is not None else list(search.moves.tolist())


class _Search:
    """A backtracking search.

    Its methods return None if all is well, and otherwise the seats whose moves are to blame.
    """

    def __init__(
        self, game: BattlesnakeGame, choices: Sequence[Sequence[int]], outcome: Outcome
    ) -> None:
        self._start, self._trial, self._choices, self._outcome = (
            game,
            game.clone(),
            choices,
            outcome,
        )
        self.moves, self._tries = np.array([one[0] for one in choices], np.int32), 0
        self._open = [seat for seat, one in enumerate(choices) if len(one) > 1]
        bodies, reach = game.cells()[0], {seat: _reach(game, seat) for seat in outcome.lives}
        self._around_snake = {
            seat: {one for one in self._open if reach[seat] & {*reach[one], *bodies[one]}}
            for seat in outcome.lives
        }
        self._around_food = {
            cell: {one for one in self._open if cell in reach[one]} for cell in outcome.stays
        }

    def settle(self, depth: int) -> set[int] | None:
        """Choose a move for each undecided seat, from this one on."""
        if depth == len(self._open):
            return None
        seat, all_blamed = self._open[depth], set()
        for move in self._choices[seat]:
            self.moves[seat] = move
            blamed = self.broken_by(seat)
            if blamed is None and (blamed := self.settle(depth + 1)) is None:
                return None
            if seat not in blamed:  # No other move of this snake would help.
                return blamed
            all_blamed |= blamed - {seat}
        return all_blamed

    def broken_by(self, seat: int | None) -> set[int] | None:
        """Check the facts that depend on this seat's move and on no later seat's."""
        self._tries += 1
        if self._tries > MAX_TRIES:
            return set()
        self._trial.state[:] = self._start.state
        play_turn(self._trial.state, self.moves, 0)
        alive, (lives, stays) = self._trial.alive, self._outcome
        heads = self._trial.snakes_as("head")
        entered = {heads[one][0] for one in lives}
        broken = [self._around_snake[one] for one in lives if alive[one] != lives[one]]
        broken += [self._around_food[cell] for cell in stays if (cell in entered) == stays[cell]]
        return next((seats for seats in broken if max(seats, default=None) == seat), None)


def _reach(game: BattlesnakeGame, seat: int) -> set[int]:
    (head,) = game.snakes_as("head")[seat]
    return {neighbour(game.state, head, move) for move in range(4)} - {NOWHERE}
