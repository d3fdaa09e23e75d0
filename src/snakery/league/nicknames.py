"""Names that say nothing of whose they are."""

import itertools
import random
from collections.abc import Iterator

COLOURS = """Amber Azure Bronze Cedar Cobalt Copper Coral Crimson Dusky Ember Flint Frosty Golden
    Indigo Ivory Lemon Lilac Lunar Maple Minty Misty Mossy Ochre Onyx Plum Polar Russet Silver
    Solar Stormy Teal Velvet"""
SNAKES = """Adder Anaconda Asp Boa Cobra Cribo Dugite Garter Habu Keelback Krait Mamba Moccasin
    Mulga Python Racer Rattler Rinkhals Serpent Taipan Urutu Viper"""


def drawn_nicknames() -> Iterator[str]:
    """Each comes once, in an order that nobody can repeat. When they run out, numbers are added."""
    names = [f"{colour} {snake}" for colour in COLOURS.split() for snake in SNAKES.split()]
    random.Random().shuffle(names)
    yield from names
    for number in itertools.count(2):
        yield from (f"{name} {number}" for name in names)
