"""What can be asked of an environment, besides its game's settings."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import gymnasium

from snakery.errors import InputError, unknown
from snakery.rules.spec import GameSpec, Rewards
from snakery.settings import configure, describe, flatten, setting

NAMESPACE = "snakery/"
MOST = 10**9
UNEXPECTED = "Got an unexpected keyword argument"
WIDEST_WINDOW = 127
PICTURE_PIXELS, MOST_PIXELS = 84, 4096


class UnexpectedKeyword(InputError, TypeError):
    """Clients such as TorchRL offer a keyword, and drop it on Python's usual error and words."""


@dataclass(frozen=True)
class Options:
    observation: Literal["planes", "window", "features", "pixels"] = "planes"
    actions: Literal["absolute", "relative"] = "absolute"
    window_size: int = setting(11, "cells a side", 3, WIDEST_WINDOW)
    cell_pixels: int | None = setting(None, "none: the picture fits 84 x 84", 1, 64)
    sensors: str | None = setting(None, "the set behind the features; none: the game's first")
    rewards: Rewards = field(default=Rewards())

    def check(self) -> None:
        if self.window_size % 2 == 0:
            raise InputError(f"window_size must be odd, to have a middle, not {self.window_size}.")

    def pixels_a_cell(self, side: int) -> int:
        pixels = self.cell_pixels or max(1, PICTURE_PIXELS // side)
        if pixels * side > MOST_PIXELS:
            raise InputError(f"A picture has at most {MOST_PIXELS} a side: lower cell_pixels.")
        return pixels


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
    return options, rules.settings({name: given[name] for name in given.keys() & games})


def whole_number(name: str, value: Any, low: int, high: int) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__") or not low <= value <= high:
        raise InputError(f"{name} must be a whole number from {low} to {high:,}, not {value!r}.")
    return int(value)
