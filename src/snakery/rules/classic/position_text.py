"""Positions as text.

. . @ .        ^ > v <   the head, and where it is heading
. r > .        u r d l   the body: the way to the next segment
. u l .        @ apple, . empty
"""

from itertools import pairwise
from typing import NamedTuple

from snakery.core.moves import STEPS, Point
from snakery.errors import InputError

HEADS, SEGMENTS, APPLE, EMPTY = "^>v<", "urdl", "@", "."


class Position(NamedTuple):
    size: tuple[int, int]
    body: list[Point]
    food: list[Point]
    heading: int
    # Only a saved position has the rest.
    ticks: int = 0
    score: int = 0
    hunger: int = 0
    end: int = 0

    def __str__(self) -> str:
        width, height = self.size
        marks = dict.fromkeys(self.food, APPLE) | {self.body[0]: HEADS[self.heading]}
        for ahead, (x, y) in pairwise(self.body):
            step = (ahead[0] - x, ahead[1] - y)
            if step not in STEPS:  # across the border
                step = (-step[0] // (width - 1), -step[1] // (height - 1))
            marks[x, y] = SEGMENTS[STEPS.index(step)]
        rows = ((marks.get((x, y), EMPTY) for x in range(width)) for y in range(height))
        return "\n".join(map(" ".join, rows))

    @classmethod
    def parse(cls, text: str, wrap: bool) -> "Position":
        rows = ["".join(line.lower().split()) for line in text.splitlines() if line.strip()]
        if len({len(row) for row in rows}) != 1:
            raise InputError("The rows of a position must all have the same number of cells.")
        width, height = len(rows[0]), len(rows)
        marks = {(x, y): mark for y, row in enumerate(rows) for x, mark in enumerate(row)}
        if strange := set(marks.values()) - set(HEADS + SEGMENTS + APPLE + EMPTY):
            raise InputError(
                f"A position cannot hold {min(strange)!r}: use one of {HEADS} for the head, "
                f"{SEGMENTS} for the body, {APPLE} and {EMPTY}"
            )
        body = [point for point, mark in marks.items() if mark in HEADS]
        if len(body) != 1:
            raise InputError(f"A position needs exactly one head ({HEADS}), not {len(body)}.")

        segments = [point for point, mark in marks.items() if mark in SEGMENTS]
        behind = {}
        for x, y in segments:
            dx, dy = STEPS[SEGMENTS.index(marks[x, y])]
            behind[((x + dx) % width, (y + dy) % height) if wrap else (x + dx, y + dy)] = (x, y)
        while body[-1] in behind:
            body.append(behind[body[-1]])
        if len(body) != len(segments) + 1:
            raise InputError(f"Each of {SEGMENTS} in a position must point along one snake.")
        food = [point for point, mark in marks.items() if mark == APPLE]
        return cls((width, height), body, food, HEADS.index(marks[body[0]]))
