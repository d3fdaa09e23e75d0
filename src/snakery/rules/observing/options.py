"""What a learner observes, how it acts, and what it earns."""

from dataclasses import dataclass, field
from typing import Literal

from snakery.errors import InputError
from snakery.rules.spec import Rewards
from snakery.settings import setting

WIDEST_WINDOW = 127
PICTURE_PIXELS, MOST_PIXELS = 84, 4096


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
