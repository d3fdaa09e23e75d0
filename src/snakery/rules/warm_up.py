"""Loading all that a bot may call on a copy of a game, before any bot's clock runs."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from snakery.errors import InputError
from snakery.rules.game import Game
from snakery.rules.registry import find_game, make


def warm_up(name: str, settings: dict[str, Any], seats: int) -> Callable[[bytes, int], Game]:
    """Return a function that makes a game of a state's bytes and a seat."""
    spec = find_game(name)
    template: Game = spec.new(spec.settings(settings), 0, seats)
    with suppress(InputError):  # Not every game has positions.
        _exercise(make(spec, 0, position=template.position(0)))
    _exercise(template.clone())

    def game_of(state: bytes, seat: int) -> Game:
        return template.copy_for(seat, np.frombuffer(state, np.int32).copy())

    return game_of


def _exercise(game: Game) -> None:
    kind = type(game)
    for name in dir(kind):
        if isinstance(getattr(kind, name), property):
            with suppress(Exception):  # A user's property may not suit a game at its start.
                getattr(game, name)
    game.safe_moves(0), game.playing(), game.standings(), game.checksum(), game.frame(), str(game)
    game.encoder()(0, 0), game.seen_by(0)
    game.clone().play_codes([0] * game.seats)
    game.follow(np.zeros(game.seats, np.int32))
