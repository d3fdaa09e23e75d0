"""The range of each option that is searched, and the scale on which it is searched."""

import math
import re
import typing
from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from typing import Any

from msgspec import Struct

from snakery.errors import InputError
from snakery.players.player import AgentPlayer, FilePlayer, Player
from snakery.settings import describe, flatten

MAX_RANGES = 50
MAX_SIZE = 1e15
"""Up to here, a float holds every whole number."""
WIDE = 100
"""A range whose ends differ by this factor is searched by factors, and not in even steps."""
DIGITS = 3
NUMBER = r"\s*([-+]?(?:\d{1,99}(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?)\s*"
LOW_TO_HIGH = re.compile(rf"(?!.*\.\.\.){NUMBER}\.\.{NUMBER}", re.I | re.A)


class Range(Struct, frozen=True):
    """A place in it runs from 0 at `low` to 1 at `high`."""

    key: str
    low: float
    high: float
    whole: bool

    @property
    def by_factors(self) -> bool:
        smaller, larger = sorted((abs(self.low), abs(self.high)))
        return (self.low > 0 or self.high < 0) and larger >= WIDE * smaller

    def at(self, place: float) -> float:
        first, last = self._ends()
        scaled = first + float(place) * (last - first)
        return math.copysign(math.exp(scaled), self.low) if self.by_factors else scaled

    def value_at(self, place: float) -> float:
        """It is rounded, so that the text of a tuned player is short and is just what played."""
        value = self.at(min(max(place, 0), 1))
        if self.whole:
            return int(min(max(round(value), self.low), self.high))
        size = abs(value) if self.by_factors else self.high - self.low
        value = round(value, DIGITS - 1 - math.floor(math.log10(size))) + 0.0  # never -0.0
        return float(min(max(value, self.low), self.high))

    def place_of(self, value: float) -> float:
        """A value outside the range has the place of the nearer end."""
        first, last = self._ends()
        return (self._scaled(min(max(value, self.low), self.high)) - first) / (last - first)

    def __str__(self) -> str:
        kind = "whole numbers" if self.whole else "any number"
        steps = ", by factors" * self.by_factors
        return f"{self.key}: {kind} from {self.low:.15g} to {self.high:.15g}{steps}"

    def _ends(self) -> tuple[float, float]:
        """Half a step more on each side gives the first and last whole number a full share."""
        margin = 0.5 * self.whole
        return self._scaled(self.low - margin), self._scaled(self.high + margin)

    def _scaled(self, value: float) -> float:
        return math.log(abs(value)) if self.by_factors else value


def split_ranges(texts: Sequence[str]) -> dict[str, str]:
    """Each "KEY=LOW..HIGH" as its key and its range."""
    ranges: dict[str, str] = {}
    for text in texts:
        key, equals, ends = text.partition("=")
        if not equals:
            raise InputError(f"Write each option to tune as KEY=LOW..HIGH, not {text!r:.60}.")
        if key in ranges:
            raise InputError(f"{key} is given twice: keep one.")
        ranges[key] = ends
    return ranges


def read_ranges(given: Mapping[str, Any], player: Player) -> list[Range]:
    """Check ranges that are given as "LOW..HIGH" or as pairs, against the player's options.

    An agent's option is whole if its type is `int`. A bot's has no type, so it is whole if both
    ends are written as whole numbers: a bot that wants a float can read those too.
    """
    if not (isinstance(given, Mapping) and 1 <= len(given) <= MAX_RANGES):
        raise InputError(f"Give 1 to {MAX_RANGES} options to tune, each with its LOW..HIGH.")
    ranges: list[Range] = []
    for key, ends in given.items():
        low, high = _ends(key, ends)
        for end in (low, high):
            player.with_options({key: end})
        key, kinds = _declared(player, key)
        if any(key == one.key for one in ranges):
            raise InputError(f"{key} is given twice: keep one.")
        whole = isinstance(low, int) and isinstance(high, int)
        if kinds & {int, float}:
            whole = float not in kinds
        number = int if whole else float
        ranges.append(Range(key, number(low), number(high), whole))
    return ranges


def starting_values(ranges: Sequence[Range], player: Player) -> list[float | None]:
    """None stands for a value that Snakery cannot know, such as a default in a bot's own code."""
    held: Mapping[str, Any] = player.options if isinstance(player, FilePlayer) else {}
    if isinstance(player, AgentPlayer):
        held = {name: value for name, value, _ in describe(player.options)}
    return [_number(held.get(one.key)) for one in ranges]


def _ends(key: str, given: Any) -> tuple[float, float]:
    found = LOW_TO_HIGH.fullmatch(given) if isinstance(given, str) else None
    pair = found.groups() if found else given
    ends = list(map(_number, pair)) if isinstance(pair, tuple | list) else []
    if len(ends) != 2 or ends[0] is None or ends[1] is None:
        raise InputError(f"Write a range as two numbers, like {key}=0.5..2, not {given!r:.60}.")
    low, high = ends[0], ends[1]
    if not low < high:
        raise InputError(f"The range of {key} must rise: write LOW..HIGH, not {low}..{high}.")
    if max(-low, high) > MAX_SIZE:
        raise InputError(f"The range of {key} is too wide: keep within {MAX_SIZE:g} of zero.")
    return low, high


def _number(given: Any) -> float | None:
    if isinstance(given, str) and re.fullmatch(NUMBER, given, re.I | re.A):
        return int(given) if re.fullmatch(r"[-+\d\s]+", given) else float(given)
    if isinstance(given, Integral):
        return int(given)
    return float(given) if isinstance(given, Real) and math.isfinite(given) else None


def _declared(player: Player, key: str) -> tuple[str, set[Any]]:
    """The key as an agent spells it, and the types that its value may have."""
    if not isinstance(player, AgentPlayer):
        return key, set()
    (plain,) = flatten({key: 0})
    name = next(name for name, *_ in describe(player.options) if name.lower() == plain)
    *path, field = name.split(".")
    owner = player.options
    for step in path:
        owner = getattr(owner, step)
    kind = typing.get_type_hints(type(owner))[field]
    kinds = {kind, *typing.get_args(kind)}
    if not kinds & {int, float, Any}:
        raise InputError(f"{name} is not a number, so it cannot be tuned: compare its values.")
    return name, kinds
