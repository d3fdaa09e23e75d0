"""The values in a window, and their colours in a picture."""

from enum import IntEnum

from snakery.games.serpent import LOOKS
from snakery.games.solo import SNAKE_COLOR


class Tile(IntEnum):
    EMPTY = 0
    BORDER = 1
    BODY = 2
    TAIL = 3
    HEAD = 4
    FOOD = 5
    BONUS = 6
    FRAGILE = 7
    BRICK = 8
    IRON = 9
    HAZARD = 10
    WAKE = 11
    OBSTACLE = 12
    UNSEEN = 13


COLORS = {
    Tile.EMPTY: (0, 0, 0),
    Tile.BORDER: (113, 121, 113),
    Tile.BODY: SNAKE_COLOR,
    Tile.TAIL: (40, 130, 70),
    Tile.HEAD: (255, 255, 255),
    Tile.WAKE: (20, 70, 60),
    Tile.OBSTACLE: (90, 130, 255),
    Tile.UNSEEN: (36, 36, 36),
} | {Tile(Tile.FOOD + kind): look.color for kind, look in enumerate(LOOKS)}
