"""Asking the opponents that are not compiled for their moves, before the compiled loop runs."""

import weakref
from contextlib import ExitStack
from typing import Any

import numpy as np

from snakery.agents.compiled import RNG_WORDS
from snakery.core.compiler.jit import Words
from snakery.core.seeds import derive
from snakery.envs.opponents import DRAWN, Opponents
from snakery.errors import InputError
from snakery.players.limits import Limits
from snakery.players.sandbox.launcher import fork_server
from snakery.players.seats import Place, Seat
from snakery.rules.game import Game


class Asker:
    """It puts each move in the memory of its seat."""

    def __init__(self, opponents: Opponents, model: Game) -> None:
        self._opponents, self._model, self._stack = opponents, model, ExitStack()
        self._seats: dict[int, list[Seat]] = {}
        self._stack.enter_context(fork_server())
        self._stack.callback(_close_all, self._seats)
        self.close = weakref.finalize(self, self._stack.close)

    def ask(self, rows: Words, episodes: Any) -> None:
        members, starts = self._opponents.members, self._opponents.starts
        drawn = rows[:, np.add(starts, DRAWN)]
        is_seated = np.array([not member.is_compiled for member in members])[drawn]
        for game in [game for game in self._seats if episodes["steps"][game] == 0]:
            _close_all({game: self._seats.pop(game)})
        for game in np.flatnonzero(is_seated.any(axis=1) & (episodes["over"] == 0)).tolist():
            row, seed = rows[game], int(episodes["seed"][game])
            if game not in self._seats:
                self._take_seats(game, row, seed, np.flatnonzero(is_seated[game]).tolist())
            self._ask_seats(self._seats[game], row)

    def follow(self, rows: Words) -> None:
        """The games have moved to these rows."""
        for game, seats in self._seats.items():
            seats[0].game._adopt(rows[game, : len(self._model.state)])

    def _take_seats(self, number: int, row: Words, seed: int, opponents: list[int]) -> None:
        game = self._model.with_state(row[: len(self._model.state)])
        encode, seats = game.encoder(), []
        for opponent in opponents:
            index = game.seats - len(self._opponents) + opponent
            place, own_seed = Place(game, index, encode), derive(seed, "seat", index)
            seats.append(self._player(row, opponent).take_seat(place, own_seed, Limits()))
        self._seats[number] = seats

    def _ask_seats(self, seats: list[Seat], row: Words) -> None:
        in_game = seats[0].game.playing()
        playing = [seat for seat in seats if seat.index in in_game]
        playing.sort(key=lambda seat: not seat.is_timed)
        for seat in playing:
            seat.ask()
        for seat in playing:
            opponent = seat.index - self._model.seats
            row[self._opponents.starts[opponent] + RNG_WORDS] = seat.answer()
            if fault := seat.fault:
                name = self._player(row, opponent).name
                raise InputError(f"The opponent {name} failed: {fault} {fault.fix}")

    def _player(self, row: Words, opponent: int) -> Any:
        return self._opponents.members[row[self._opponents.starts[opponent] + DRAWN]].player


def _close_all(games: dict[int, list[Seat]]) -> None:
    for seats in games.values():
        for seat in seats:
            seat.close()
