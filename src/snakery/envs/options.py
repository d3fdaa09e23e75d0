"""What can be asked of an environment, besides its game's settings."""

from collections.abc import Mapping
from typing import Any

import gymnasium

from snakery.errors import InputError, unknown
from snakery.rules.observing.options import Options
from snakery.rules.spec import GameSpec
from snakery.settings import configure, describe, flatten

NAMESPACE = "snakery/"
MOST = 10**9
UNEXPECTED = "Got an unexpected keyword argument"


class UnexpectedKeyword(InputError, TypeError):
    """TorchRL and others try a keyword, and drop it if they get Python's usual TypeError text."""


def game_and_keywords(given: Any, keywords: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """`given` is any GAME, or an environment's id, which may bring keywords of its own."""
    if not (isinstance(given, str) and given.startswith(NAMESPACE) and ".py:" not in given):
        return given, keywords
    ours = [name for name in gymnasium.registry if name.startswith(NAMESPACE)]
    if given not in ours:
        raise unknown("environment", given, ours)
    keywords = gymnasium.spec(given).kwargs | keywords
    return keywords.pop("game"), keywords


def options_and_settings(rules: GameSpec, keywords: Mapping[str, Any]) -> tuple[Options, Any]:
    """An environment's options and its game's settings, from the keywords that mix them."""
    defaults = Options(rewards=rules.rewards)
    own, games = ({one.name for one in describe(group)} for group in (defaults, rules.defaults))
    given = flatten(keywords)
    if "rewards" in given:
        raise InputError('Give rewards as a dict, such as rewards={"death": -2}.')
    for name in sorted(given.keys() - own - games):
        error = unknown("option or setting", name, sorted(own | games))
        if name in keywords:
            raise UnexpectedKeyword(str(error).replace("Unknown option or setting", UNEXPECTED))
        raise error
    options = configure(defaults, {name: given[name] for name in given.keys() & own})
    return options, rules.settings(settings_among(rules, keywords))


def settings_among(rules: GameSpec, keywords: Mapping[str, Any]) -> dict[str, Any]:
    """The keywords that are the game's settings, by their dotted names."""
    games = {one.name for one in describe(rules.defaults)}
    return {name: value for name, value in flatten(keywords).items() if name in games}


def whole_number(name: str, value: Any, low: int, high: int) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__") or not low <= value <= high:
        raise InputError(f"{name} must be a whole number from {low} to {high:,}, not {value!r}.")
    return int(value)
