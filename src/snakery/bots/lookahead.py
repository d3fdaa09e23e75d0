"""A bot's copy of the game, on which it can look ahead. Only a bot that asks pays for Numba."""

import random
from collections.abc import Callable
from typing import Any, NoReturn

from snakery.bots.faults import BotError

FetchGame = Callable[[], Any]
"""It gives a new `Game`: the present position, as far as the bot's snake can know it."""


def copy_game(fetch_game: FetchGame, seed: int | None) -> Any:
    """A copy of the game. Its future draws follow from `seed`, or else from the bot's `random`."""
    game = fetch_game()
    game.seed = random.getrandbits(63) if seed is None else seed
    game.reseed(game.seed)
    return game


def no_copy() -> NoReturn:
    raise BotError(
        "forbidden",
        "It asked for a copy of the game, and there is none to give.",
        "Do without copy_game(): a custom mode has no copies, and nor has a game whose `extras` "
        "setting is off.",
    )
