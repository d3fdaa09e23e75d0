"""The eight ways to turn and mirror a board."""

from itertools import product
from typing import NamedTuple

from snakery.core.moves import STEPS, WORDS, Point


class Symmetry(NamedTuple):
    """A board is mirrored first, and then its rows may become its columns."""

    mirrors_x: bool
    mirrors_y: bool
    transposes: bool

    def size(self, size: Point) -> Point:
        return (size[1], size[0]) if self.transposes else size

    def step(self, step: Point, y_is_up: bool = False) -> Point:
        x, y = -step[0] if self.mirrors_x else step[0], -step[1] if self.mirrors_y else step[1]
        if not self.transposes:
            return x, y
        return (-y, -x) if y_is_up else (y, x)

    def point(self, point: Point, size: Point, y_is_up: bool = False) -> Point:
        """Where a point of a board of this `size` goes."""
        x, y = self.step(point, y_is_up)
        far_x, far_y = self.step((size[0] - 1, size[1] - 1), y_is_up)
        return x - min(0, far_x), y - min(0, far_y)

    def move(self, word: str) -> str:
        """A move that is no direction, such as "maintain", stays as it is."""
        return WORDS[STEPS.index(self.step(STEPS[WORDS.index(word)]))] if word in WORDS else word


SYMMETRIES = tuple(Symmetry(*choices) for choices in product((False, True), repeat=3))
"""The first changes nothing."""
