"""An environment's opponents. Compiled agents play inside its loop, and others are asked first."""

import weakref
from collections.abc import Sequence
from contextlib import ExitStack, closing
from typing import Any

import numpy as np

from snakery.agents.compiled import RNG_WORDS, CompiledAgent, Decide
from snakery.core.compiler.jit import Words, kernel
from snakery.core.seeds import derive
from snakery.errors import InputError
from snakery.players.handins import Finder
from snakery.players.limits import Limits
from snakery.players.player import Player
from snakery.players.resolve import resolve_each
from snakery.players.sandbox.launcher import fork_server
from snakery.players.seats import Place, Seat
from snakery.rules.game import Game
from snakery.rules.spec import GameSpec


class Opponents:
    def __init__(self, given: Any, spec: GameSpec) -> None:
        """`given` is any PLAYERs. They take their seats in that order."""
        if spec.solo and given:
            raise InputError(f"{spec.name} is a game for one snake: leave out opponents.")
        self._given, self._spec, stack = given, spec, ExitStack()
        self._seats: dict[int, tuple[Game, list[Seat]]] = {}
        self.close = weakref.finalize(self, stack.close)
        groups = resolve_each(given, spec, stack.enter_context(closing(Finder())))
        self._players = [player for group in groups for player in group]
        self.names = [player.name for player in self._players]
        self.agents = list(map(_compiled, self._players))
        self.asked = [n for n, agent in enumerate(self.agents) if isinstance(agent, _Relay)]
        if self.asked:
            stack.enter_context(fork_server())
            stack.callback(_close_all, self._seats)

    def __reduce__(self) -> tuple[Any, ...]:
        return Opponents, (self._given, self._spec)

    def ask(self, number: int, model: Game, row: Words, seed: int, starts: Sequence[int]) -> None:
        """Put the moves for a game's next tick in its row, where their memories start."""
        if number not in self._seats or self._seats[number][0].ticks == 0:
            self._take_seats(number, model.with_state(row[: len(model.state)]), seed)
        game, seats = self._seats[number]
        playing = [seat for seat in seats if seat.index in game.playing()]
        playing.sort(key=lambda seat: not seat.is_timed)
        for seat in playing:
            seat.ask()
        for seat in playing:
            opponent = seat.index - game.seats
            row[starts[opponent] + RNG_WORDS] = seat.answer()
            if fault := seat.fault:
                raise InputError(f"The opponent {self.names[opponent]} failed: {fault} {fault.fix}")

    def _take_seats(self, number: int, game: Game, seed: int) -> None:
        _close_all({number: self._seats.pop(number, (game, []))})
        encode, seats = game.encoder(), []
        for opponent in self.asked:
            index = game.seats - len(self.names) + opponent
            place, own_seed = Place(game, index, encode), derive(seed, "seat", index)
            seats.append(self._players[opponent].take_seat(place, own_seed, Limits()))
        self._seats[number] = game, seats


class _Relay(CompiledAgent):
    """It plays the move that has been put in its memory."""

    def build(self, game: Any) -> tuple[Decide, Words]:
        return _relay, np.zeros(RNG_WORDS + 1, np.int32)


@kernel
def _relay(state: Words, memory: Words, seat: int) -> int:
    return int(memory[RNG_WORDS])


def _compiled(player: Player) -> CompiledAgent:
    agent = player.new_agent()
    return agent if isinstance(agent, CompiledAgent) and agent.is_one_kernel else _Relay()


def _close_all(tables: dict[int, tuple[Game, list[Seat]]]) -> None:
    for _, seats in tables.values():
        for seat in seats:
            seat.close()
