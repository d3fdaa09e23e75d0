"""The values in a window, and their colours in a picture."""

from enum import IntEnum

from snakery.style import APPLE_COLOR, SNAKE_COLOR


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
    LONGER_HEAD = 14
    """The head of a rival that is at least as long as the learner's snake."""
    SHORTER_HEAD = 15


COLORS = {
    Tile.EMPTY: (0, 0, 0),
    Tile.BORDER: (113, 121, 113),
    Tile.BODY: SNAKE_COLOR,
    Tile.TAIL: (40, 130, 70),
    Tile.HEAD: (255, 255, 255),
    Tile.FOOD: APPLE_COLOR,
    Tile.BONUS: (250, 204, 64),
    Tile.FRAGILE: (150, 205, 225),
    Tile.BRICK: (190, 120, 80),
    Tile.IRON: (125, 130, 145),
    Tile.HAZARD: (205, 95, 235),
    Tile.WAKE: (20, 70, 60),
    Tile.OBSTACLE: (90, 130, 255),
    Tile.UNSEEN: (36, 36, 36),
    Tile.LONGER_HEAD: (255, 140, 0),
    Tile.SHORTER_HEAD: (0, 220, 255),
}
