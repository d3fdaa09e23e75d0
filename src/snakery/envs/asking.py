"""Asking the opponents that are not compiled for their moves, before the compiled loop runs.

A policy that acts on a batch is asked once for all its seats. Any other player is given each seat
as in a contest.
"""

import functools
import weakref
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import numpy as np
from numpy.typing import NDArray

from snakery.agents.compiled import RNG_WORDS
from snakery.core.compiler.jit import Words, kernel
from snakery.core.end_reasons import PLAYING
from snakery.envs.batch_step import episode_ids
from snakery.envs.opponents import DRAWN, Opponent, Opponents
from snakery.players.limits import Limits
from snakery.players.sandbox.launcher import fork_server
from snakery.players.seats import Seating
from snakery.rules.game import Game
from snakery.rules.kernels import Kernels

FAILED = "The opponent {} failed"

Flags = NDArray[np.bool_]


class Asker:
    """Asks the opponents for their moves, and puts each move in the memory of its seat."""

    def __init__(self, opponents: Opponents, model: Game) -> None:
        self._opponents, self._model, self._stack = opponents, model, ExitStack()
        self._first_seat = model.seats - len(opponents)
        self._seatings: dict[int, Seating] = {}
        self._stack.enter_context(fork_server())
        self._stack.callback(_close_all, self._seatings)
        self.close = weakref.finalize(self, self._stack.close)

    def ask(self, rows: Words, episodes: Any, start_of: Callable[[int], Game]) -> None:
        """`start_of` gives a game that has the settings of the episode in a row."""
        members, goes_on = self._opponents.members, episodes["over"] == 0
        drawn = rows[:, np.add(self._opponents.starts, DRAWN)]
        in_batch = np.array([_acts_on_a_batch(member) for member in members])
        is_seated = (~in_batch & [not member.is_compiled for member in members])[drawn]
        for game in [game for game in self._seatings if episodes["steps"][game] == 0]:
            self._seatings.pop(game).end(is_over=False)  # It was reset before its end.
        for game in np.flatnonzero(is_seated.any(axis=1) & goes_on).tolist():
            if game not in self._seatings:
                seed, seated = int(episodes["seed"][game]), np.flatnonzero(is_seated[game])
                self._take_seats(game, start_of(game), rows[game], seed, seated.tolist())
            self._ask_seats(self._seatings[game], rows[game])
        if in_batch.any():
            wanted = in_batch[drawn] & goes_on[:, None]
            _keep_playing_for(self._model.spec.kernels)(rows, self._first_seat, wanted)
            ids = episode_ids(episodes, self._model.seats)[:, self._first_seat :]
            for member in np.unique(drawn[wanted]).tolist():
                self._ask_policy(members[member].agent, rows, wanted & (drawn == member), ids)

    def end_games(self, episodes: Any) -> None:
        """Tell the seats of each episode that has just ended, while its last position is there."""
        for game in [game for game in self._seatings if episodes["over"][game]]:
            (seating := self._seatings.pop(game)).end(is_over=True)
            seating.raise_fault(FAILED)

    def follow(self, rows: Words) -> None:
        """The games have moved to these rows."""
        for game, seating in self._seatings.items():
            seating.game._adopt(rows[game, : len(seating.game.state)])

    def _ask_policy(self, policy: Any, rows: Words, seated: Flags, ids: NDArray[np.int64]) -> None:
        view, (opponents, games) = policy._view_of(self._model), seated.T.nonzero()
        parts = [
            view.observe(rows, games[opponents == opponent], self._first_seat + opponent)
            for opponent in np.flatnonzero(seated.any(axis=0)).tolist()
        ]
        observations, masks, headings = map(np.concatenate, zip(*parts, strict=True))
        actions = policy._act_on_many(observations, masks, ids[games, opponents])
        columns = np.add(self._opponents.starts, RNG_WORDS)[opponents]
        rows[games, columns] = view.moves_for(headings, actions)

    def _take_seats(
        self, number: int, start: Game, row: Words, seed: int, opponents: list[int]
    ) -> None:
        game = start.clone()
        game.reset(seed)  # This gives it the names and ids that a contest's game would have.
        game._adopt(row[: len(game.state)])
        players = [self._member(row, opponent).player for opponent in range(len(self._opponents))]
        game.introduce(["learner"] * self._first_seat + [player.name for player in players])
        seating = self._seatings[number] = Seating(game)
        for opponent in opponents:
            index = self._first_seat + opponent
            seating.add(players[opponent].entrant(seed, index, Limits()), index)

    def _ask_seats(self, seating: Seating, row: Words) -> None:
        codes: dict[int, int] = {}
        seating.ask([index for index in seating.game.playing() if index in seating.seats], codes)
        seating.raise_fault(FAILED)
        for index, code in codes.items():
            row[self._opponents.starts[index - self._first_seat] + RNG_WORDS] = code

    def _member(self, row: Words, opponent: int) -> Opponent:
        return self._opponents.members[int(row[self._opponents.starts[opponent] + DRAWN])]


def _acts_on_a_batch(member: Opponent) -> bool:
    return getattr(member.agent, "_acts_on_batches", False)


@functools.cache
def _keep_playing_for(kernels: Kernels) -> Callable[[Words, int, Flags], None]:
    status = kernels.status

    @kernel
    def keep_playing(rows: Words, first_seat: int, wanted: Flags) -> None:
        for game in range(len(rows)):
            for opponent in range(wanted.shape[1]):
                wanted[game, opponent] &= status(rows[game], first_seat + opponent)[0] == PLAYING

    return keep_playing


def _close_all(seatings: dict[int, Seating]) -> None:
    for seating in seatings.values():
        seating.end(is_over=False)
