"""Moves and points. The rules number cells row by row from the top left, so up lowers y."""

from enum import IntEnum

UP, RIGHT, DOWN, LEFT = range(4)
WORDS = ("up", "right", "down", "left")
Point = tuple[int, int]
MAX_SIDE = 1024
"""The most rows, and the most columns, that a board can have."""
STEPS = ((0, -1), (1, 0), (0, 1), (-1, 0))

MAINTAIN = 4
"""In a game with momentum, this move keeps the velocity as it is."""
FORFEIT = 5
"""This is played for a bot that has failed, and takes its snake out of the game."""


class Move(IntEnum):
    """A move equals both its number and its word. It can hash as only one, which is the number."""

    UP = UP
    RIGHT = RIGHT
    DOWN = DOWN
    LEFT = LEFT

    @property
    def opposite(self) -> "Move":
        return MOVES[self ^ 2]

    def __str__(self) -> str:
        return WORDS[self]

    def __eq__(self, other: object) -> bool:
        if type(other) is Move:
            return self is other
        return other.lower() == WORDS[self] if isinstance(other, str) else other == self._value_

    def __ne__(self, other: object) -> bool:
        if type(other) is Move:
            return self is not other
        return other.lower() != WORDS[self] if isinstance(other, str) else other != self._value_

    __hash__ = int.__hash__

    @classmethod
    def _missing_(cls, value: object) -> "Move | None":
        return next((move for move in cls if move == value), None)


MOVES = tuple(Move)
MOVE_CODES: dict[object, int] = {key: int(move) for move in Move for key in (move, str(move))}
ACTION_CODES: dict[object, int] = MOVE_CODES | {MAINTAIN: MAINTAIN, "maintain": MAINTAIN}
