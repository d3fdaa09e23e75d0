"""Games that start at positions, and whether several can share one array."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from snakery.errors import InputError
from snakery.rules.game import Game
from snakery.rules.registry import make
from snakery.settings import POSITION, describe


def listed(given: Any) -> list[Any]:
    """`given` as a list. A single thing becomes a list of one."""
    is_many = isinstance(given, Iterable) and not isinstance(given, str | bytes | Mapping)
    return list(given) if is_many else [given]


def game_at(position: Any, game: Any, seed: int, settings: Mapping[str, Any]) -> Game:
    position = os.fspath(position) if isinstance(position, os.PathLike) else position
    if not (isinstance(position, str | Mapping) and position):
        raise InputError(f"{position!r:.60} is no position: give the text of `game.position()`.")
    if game is None:
        raise InputError('Say which game the positions are of, as in game="classic".')
    made: Game = make(game, seed, **{**settings, POSITION: position})
    return made


def rules_of(game: Game) -> dict[str, Any]:
    """A game's name and settings, without its position.

    The size is read from the board, since a position may set it in place of a setting.
    """
    settings = {one.name: one.value for one in describe(game.settings) if one.name != POSITION}
    board = {"width": game.width, "height": game.height, "players": game.seats}
    return {"game": game.name} | settings | board


def check_alike(rules: Mapping[str, Any], others: Mapping[str, Any]) -> None:
    if rules != others:
        name = next(name for name in {**rules, **others} if rules.get(name) != others.get(name))
        raise InputError(
            f"These games differ in {name}, which is {rules.get(name)!r:.40} and "
            f"{others.get(name)!r:.40}: they may differ only in their positions."
        )
