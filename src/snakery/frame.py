"""What a game looks like at one tick. Views draw frames, and know no rules.

A cell is `y * width + x`, counted from the top left in every game.
"""

from collections.abc import Iterable, Iterator
from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

Shade = Annotated[int, Meta(ge=0, le=255)]
Color = tuple[Shade, Shade, Shade]


class Figure(Struct, frozen=True, omit_defaults=True):
    kind: Literal["snake", "food", "obstacle"]
    name: str
    color: Color
    cells: tuple[int, ...]
    """For a snake, the head first."""
    heading: Annotated[int, Meta(ge=0, le=3)] = 0
    """The `Move` that it faces."""
    score: float = 0
    end: str | None = None
    """Why its game is over, if it is."""
    crash: int | None = None
    """The cell where it crashed in this tick, which it may already have respawned from."""
    sight: int | None = None
    """It sees cells nearer than this; None if it sees all."""


class Frame(Struct, frozen=True):
    tick: int
    width: int
    height: int
    wrap: bool
    figures: tuple[Figure, ...]
    """Each figure keeps its place from tick to tick."""

    def __str__(self) -> str:
        """Snakes as letters with a capital head, `@` for food and `#` for obstacles."""
        marks = ["."] * (self.width * self.height)
        for index, figure in reversed(list(enumerate(self.figures))):
            mark = {"food": "@", "obstacle": "#"}.get(figure.kind, chr(ord("a") + index % 26))
            for cell in figure.cells:
                marks[cell] = mark
            for head in figure.cells[:1]:
                marks[head] = mark.upper()
        rows = range(0, len(marks), self.width)
        return "\n".join(" ".join(marks[row : row + self.width]) for row in rows)


class Reasoning(Struct, frozen=True, omit_defaults=True):
    """What an agent offers to show about its latest move."""

    path: tuple[int, ...] = ()
    """The cells that it plans to enter."""
    values: dict[int, float] = {}
    """What it thinks each `Move` is worth."""
    mode: str = ""


class Change(Struct, frozen=True, array_like=True):
    """A figure that differs from the frame before. It lists only its new cells."""

    index: int
    figure: Figure
    kept: int
    """How many of its old cells, from the front, follow the new ones."""


class Delta(Struct, frozen=True, array_like=True):
    """What turns one frame into the next."""

    tick: int
    figures: int
    changes: tuple[Change, ...]


def difference(before: tuple[Figure, ...], frame: Frame) -> Delta:
    changes = []
    for index, figure in enumerate(frame.figures):
        if index < len(before) and before[index] == figure:
            continue
        old, new = before[index].cells if index < len(before) else (), figure.cells
        fresh = new.index(old[0]) if old and old[0] in new else len(new)
        if new[fresh:] != old[: len(new) - fresh]:
            fresh = len(new)
        changes.append(Change(index, replace(figure, cells=new[:fresh]), len(new) - fresh))
    return Delta(frame.tick, len(frame.figures), tuple(changes))


def unfold(empty: Frame, deltas: Iterable[Delta]) -> Iterator[Frame]:
    """The frames that `deltas` describe, on the board of `empty`."""
    figures: dict[int, Figure] = {}
    for delta in deltas:
        for change in delta.changes:
            kept = figures[change.index].cells[: change.kept] if change.kept else ()
            figures[change.index] = replace(change.figure, cells=change.figure.cells + kept)
        shown = tuple(figures[index] for index in range(delta.figures))
        yield replace(empty, tick=delta.tick, figures=shown)
