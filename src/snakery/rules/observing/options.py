"""What a learner observes, how it acts, and what it earns."""

import re
from dataclasses import dataclass, field
from typing import Any, Literal

from snakery.errors import InputError
from snakery.rules.spec import Rewards
from snakery.settings import setting

MOST_SETS = 8
KINDS = ("planes", "window", "features", "pixels")
WIDEST_WINDOW = 127
PICTURE_PIXELS, MOST_PIXELS = 84, 4096


@dataclass(frozen=True)
class Options:
    """An environment's options. Once checked they are plain data, except a user's own `Sensors`."""

    observation: Any = setting(None, "a kind, or a list; none: planes, or with sensors features")
    actions: Literal["absolute", "relative"] = "absolute"
    window_size: int = setting(11, "cells a side", 3, WIDEST_WINDOW)
    cell_pixels: int | None = setting(None, "none: the picture fits 84 x 84", 1, 64)
    sensors: Any = setting(None, "the sets behind the features; none: the game's first")
    rewards: Rewards = field(default=Rewards())

    @property
    def kinds(self) -> tuple[str, ...]:
        return _parts(self.observation) or ("features" if self.sensor_sets else "planes",)

    @property
    def sensor_sets(self) -> tuple[Any, ...]:
        return _parts(self.sensors)

    def check(self) -> None:
        """This also spells the lists one way, so that equal options compare and hash alike."""
        kinds = tuple(one.lower() if isinstance(one, str) else one for one in self.kinds)
        sets = self.sensor_sets
        if any(not isinstance(one, str) or one not in KINDS for one in kinds):
            wanted = f"one of {', '.join(KINDS)}, or a list of them"
            raise InputError(f"observation must be {wanted}, not {self.observation!r:.80}.")
        if not all(isinstance(one, str) or _is_sensors(one) for one in sets):
            wanted = "a name, a Sensors object, or a list of those"
            raise InputError(f"sensors must be {wanted}, not {self.sensors!r:.80}.")
        for name, parts in (("observation", kinds), ("sensors", sets)):
            if len(set(map(str, parts))) < len(parts) or len(parts) > MOST_SETS:
                raise InputError(f"{name} may list up to {MOST_SETS} parts, each only once.")
            object.__setattr__(self, name, parts[0] if len(parts) == 1 else parts or None)
        if self.window_size % 2 == 0:
            raise InputError(f"window_size must be odd, to have a middle, not {self.window_size}.")

    def pixels_a_cell(self, side: int) -> int:
        pixels = self.cell_pixels or max(1, PICTURE_PIXELS // side)
        if pixels * side > MOST_PIXELS:
            raise InputError(f"A picture has at most {MOST_PIXELS} a side: lower cell_pixels.")
        return pixels


def _is_sensors(given: Any) -> bool:
    """Recognise `Sensors` without importing them, which would load Numba in a confined policy."""
    return hasattr(given, "check_fits")


def _parts(given: Any) -> tuple[Any, ...]:
    """Split an observation into its parts, as in "window+features"."""
    if isinstance(given, str):
        words = (word.strip(" '\"") for word in re.split("[+,]", given.strip("[]()")))
        return () if given.lower() in ("none", "null") else tuple(words)
    if _is_sensors(given):
        return tuple(given.parts)
    if isinstance(given, list | tuple) and given:
        named = (
            _parts(one) if isinstance(one, str) or _is_sensors(one) else [one] for one in given
        )
        return tuple(part for parts in named for part in parts)
    return () if given is None else (given,)
