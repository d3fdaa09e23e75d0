"""The positions at which `reset` may start episodes, in place of the usual deal."""

import difflib
from collections.abc import Mapping
from typing import Any

from snakery.errors import InputError, unknown
from snakery.rules.game import Game
from snakery.rules.starts import check_alike, game_at, rules_of
from snakery.settings import POSITION, flatten, values


def positions_in(options: Any, count: int) -> dict[int, Any]:
    """The position that `reset`'s options give each game, by its index, if it has one."""
    if not options:
        return {}
    if not isinstance(options, Mapping):
        raise InputError('Give options as a dict, such as options={"position": text}.')
    for name in options.keys() - {POSITION}:  # Wrappers pass on options that are their own.
        if difflib.get_close_matches(str(name), [POSITION], cutoff=0.85):
            raise unknown("option", str(name), [POSITION])
    given = options.get(POSITION)
    each = list(given) if isinstance(given, list | tuple) else [given] * count
    if len(each) != count:
        raise InputError(f"Give one position, or a list of {count}, not of {len(each)}.")
    return {index: one for index, one in enumerate(each) if one is not None}


def games_at(
    positions: Mapping[int, Any], model: Game, given: Mapping[str, Any]
) -> dict[int, Game]:
    """A game like `model` at each position. `given` are the settings that the user chose."""
    distinct = {id(position): position for position in positions.values()}
    made = {key: _game_like(model, position, given) for key, position in distinct.items()}
    return {index: made[id(position)] for index, position in positions.items()}


def _game_like(model: Game, position: Any, given: Mapping[str, Any]) -> Game:
    """A game at this position, with the environment's settings in place of the position's own."""
    spec, seats, rules = model.spec, {"players": model.seats}, rules_of(model)
    game = game_at(position, spec, 0, {**given, **seats})
    if (game.width, game.height) != (model.width, model.height):
        raise InputError(
            f"That position is {game.width} x {game.height}, and this environment's board is "
            f"{model.width} x {model.height}: make an environment of that size."
        )
    if rules_of(game) != rules:
        game = game_at(position, spec, 0, flatten(values(model.settings)) | seats)
        check_alike(rules, rules_of(game))
    return still_playing(game)


def still_playing(game: Game) -> Game:
    if game.done:
        raise InputError("That position is already won or lost: give one with a move to make.")
    return game
