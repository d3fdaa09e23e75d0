"""Draw a frame as rows of coloured characters that fit the available space."""

import math
from typing import NamedTuple

from snakery.frame import MARKS, Color, Frame
from snakery.views.colors import SHADES, WHITE, back_to_front, is_dead, mix, shades, tints

HEADS, BODY, PLANNED = "^>v<", "*", "."


class Glyph(NamedTuple):
    text: str
    color: Color
    background: Color


Marks = dict[int, tuple[str, Color]]


def text_board(
    frame: Frame, follow: int | None, room: tuple[int, int], background: Color, unicode: bool
) -> list[list[Glyph]]:
    """Give each cell two columns if they fit, and otherwise half a character.

    A board that is still too large scrolls with the snake that is followed, or is shrunk.
    """
    columns, rows = room
    marks, ground = _marks(frame, background), tints(frame, background, follow)
    centre = next(iter(frame.figures[follow].cells), None) if follow is not None else None
    if (2 * frame.width <= columns and frame.height <= rows) or not unicode:
        empty = "·" if unicode else " ", mix(background, WHITE, 0.16)
        hazards = _ground_marks(frame, background)
        return [
            [
                Glyph(f"{mark} ", color, ground.get(cell, background))
                for cell in row
                for mark, color in [marks.get(cell, hazards.get(cell, empty))]
            ]
            for row in _viewport(frame, centre, columns // 2, rows)
        ]
    marks = {cell: (" ", color) for cell, color in ground.items()} | marks
    if centre is None:
        shrink = math.ceil(max(frame.width / columns, frame.height / rows / 2))
        marks, frame = _shrunk(frame, marks, shrink)
    grid = _viewport(frame, centre, columns, 2 * rows)
    grid += [[-1] * len(grid[0])] * (len(grid) % 2)
    return [
        [_half_blocks(marks, *pair, background) for pair in zip(upper, lower, strict=True)]
        for upper, lower in zip(grid[::2], grid[1::2], strict=True)
    ]


def _marks(frame: Frame, background: Color) -> Marks:
    marks: Marks = {}
    for index, reasoning in frame.thoughts.items():
        faint = mix(frame.figures[index].color, background, 0.6)
        marks |= dict.fromkeys(reasoning.path, (PLANNED, faint))
    for figure in back_to_front(frame):
        cells = frame.covered(figure.cells, figure.thickness)
        if figure.kind != "snake":
            color = mix(figure.color, WHITE, 0.15 if figure.kind == "obstacle" else 0)
            marks |= dict.fromkeys(cells, (MARKS[figure.kind], color))
            continue
        colors = shades(figure.color, background, is_dead(figure))
        marks |= {cell: (BODY, colors[at * SHADES // len(cells)]) for at, cell in enumerate(cells)}
        head = HEADS[figure.heading], mix(colors[0], WHITE, 0.2 if is_dead(figure) else 0.45)
        marks |= dict.fromkeys(frame.covered(figure.cells[:1], figure.thickness), head)
    return marks


def _ground_marks(frame: Frame, background: Color) -> Marks:
    """Mark the tinted cells faintly too, for terminals that show no colour."""
    return {
        cell: (MARKS.get(figure.kind, BODY), mix(background, figure.color, 0.6))
        for figure in frame.figures
        if figure.ground
        for cell in frame.covered(figure.cells, figure.thickness)
    }


def _viewport(frame: Frame, centre: int | None, columns: int, rows: int) -> list[list[int]]:
    y, x = divmod(centre or 0, frame.width)
    across = _span(frame.width, columns, x, frame.wrap)
    down = _span(frame.height, rows, y, frame.wrap)
    return [[row * frame.width + column for column in across] for row in down]


def _span(size: int, room: int, centre: int, wrap: bool) -> list[int]:
    if size <= room:
        return list(range(size))
    first = centre - room // 2 if wrap else min(max(centre - room // 2, 0), size - room)
    return [place % size for place in range(first, first + room)]


def _shrunk(frame: Frame, marks: Marks, by: int) -> tuple[Marks, Frame]:
    width, height = math.ceil(frame.width / by), math.ceil(frame.height / by)
    fewer = {
        cell // frame.width // by * width + cell % frame.width // by: mark
        for cell, mark in marks.items()
    }
    return fewer, Frame(frame.tick, width, height, frame.wrap, ())


def _half_blocks(marks: Marks, upper: int, lower: int, background: Color) -> Glyph:
    if upper not in marks and lower not in marks:
        return Glyph(" ", background, background)
    if upper not in marks:
        return Glyph("▄", marks[lower][1], background)
    if lower not in marks:
        return Glyph("▀", marks[upper][1], background)
    if marks[upper][1] == marks[lower][1]:
        return Glyph("█", marks[upper][1], background)
    return Glyph("▀", marks[upper][1], marks[lower][1])
