"""What a game looks like at one tick. Views draw frames, and know no rules.

A cell is `y * width + x`, counted from the top left in every game.
"""

from collections.abc import Iterable, Iterator
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from snakery.core.moves import WORDS
from snakery.errors import InputError

Shade = Annotated[int, Meta(ge=0, le=255)]
Color = tuple[Shade, Shade, Shade]

MARKS = {"food": "@", "bonus": "$", "obstacle": "#", "hazard": "!"}
"""How each kind of figure but a snake is written as text."""


class Figure(Struct, frozen=True, omit_defaults=True):
    kind: Literal["snake", "food", "bonus", "obstacle", "hazard"]
    name: str
    color: Color
    cells: tuple[int, ...]
    """A snake lists its head first."""
    heading: Annotated[int, Meta(ge=0, le=3)] = 0
    """The `Move` that it faces."""
    score: float = 0
    """How well it is doing so far, in the frame's `measure`."""
    end: str | None = None
    """Why its game is over, if it is."""
    crash: int | None = None
    """The cell where it crashed in this tick, which it may already have respawned from."""
    sight: int | None = None
    """The snake sees cells that are nearer than this. It is None if the snake sees all."""
    thickness: Annotated[int, Meta(ge=1, le=64)] = 1
    """Each of its cells is the top left of a square of this side."""
    health: Annotated[int, Meta(ge=0, le=100)] | None = None
    """A snake's health as a percentage, in a game that has it."""
    ground: bool = False
    """Whether it only tints its cells, so that other figures may lie on top of it."""
    crash_cause: str | None = None
    """Why it crashed in this tick, if it has respawned and so has no `end` to say."""


class Gauge(NamedTuple):
    """A reading to show beside the score, such as a hunger clock."""

    name: str
    value: float
    maximum: float | None = None


class Reasoning(Struct, frozen=True, omit_defaults=True):
    """What an agent offers to show about its latest move."""

    path: tuple[int, ...] = ()
    """The cells that it plans to enter."""
    values: dict[int, float] = {}
    """What it thinks each `Move` is worth."""
    mode: str = ""
    unit: str = ""
    """What follows each value when it is shown, such as "%" for a chance of winning."""
    territory: dict[int, tuple[int, ...]] = {}
    """The cells that it thinks each snake controls, by the snake's index among the figures."""


Thoughts = dict[int, Reasoning]
"""Each agent's reasoning, by its snake's index among the figures."""


class Placing(NamedTuple):
    """One player's line in the result of a game."""

    place: int
    """Players who tie have the same place."""
    seat: int
    name: str
    score: str
    """The score as text, so that every view shows the same digits."""
    end: str | None


class Outlook(NamedTuple):
    """What a search makes of one snake's choice."""

    chances: dict[int, float]
    """The chance of winning after each move that is not fatal at once."""
    is_guess: bool = False
    """Whether the turn hangs on which way a near rival goes."""


def percent(chance: float) -> str:
    """A chance is shown as 0% only if there is none."""
    return "<1%" if 0 < chance <= 0.005 else f"{chance:.0%}"


class Mistake(Struct, frozen=True):
    """A move that threw away a player's chances, which are from 0 to 1."""

    tick: int
    """The tick of the position in which the move was chosen."""
    seat: int
    played: int
    better: int
    chance_played: float
    chance_better: float
    missed: str | None = None
    """Why its bot gave no move, if `played` is only the way that the snake kept going."""

    @property
    def action(self) -> str:
        way = WORDS[self.played]
        return f"missed its move and kept going {way}" if self.missed else f"went {way}"


class Verdict(Struct, frozen=True):
    """How a player lost: in one turn, or slowly from `tick` to `last_tick`."""

    seat: int
    kind: Literal["mistake", "guess", "slow", "forced"]
    tick: int
    last_tick: int
    chance_before: float
    chance_after: float
    move: Mistake | None = None
    """The mistake or the guess, beside the best of its other moves."""
    is_sequel: bool = False
    """Whether it only ended a game that an earlier verdict says was lost."""

    def words(self, name: str) -> str:
        name += " then" * self.is_sequel
        fall = f"from {percent(self.chance_before)} to {percent(self.chance_after)}"
        if self.kind == "forced":
            return f"{name} had no way out from tick {self.tick:,}."
        if not (move := self.move):
            return f"{name} lost slowly, {fall} in ticks {self.tick:,} to {self.last_tick:,}."
        played = f"at tick {self.tick:,}: it {move.action} ({percent(move.chance_played)})"
        other = f"{WORDS[move.better]} ({percent(move.chance_better)})"
        if self.kind == "guess":
            return f"{name} lost a guess {played}. Its other way was {other}."
        cause = "a fault" if move.missed else "a mistake"
        return f"{name} lost by {cause} {played}. Better was {other}."


class Analysis(Struct, frozen=True):
    """What a search makes of a finished game."""

    chances: list[list[float]]
    """`[tick][seat]` is that seat's chance of winning."""
    mistakes: list[Mistake]
    verdicts: list[Verdict] = []
    """For each loser, what cost it the game, and then what ended it if that came later."""


class Frame(Struct, frozen=True):
    tick: int
    width: int
    height: int
    wrap: bool
    figures: tuple[Figure, ...]
    """Each figure keeps its place from tick to tick. The seats' snakes come first."""
    gauges: tuple[Gauge, ...] = ()
    thoughts: Thoughts = {}
    """What lies behind the moves that agents are about to make from here."""
    measure: str = "Score"
    """The name of what a snake's `score` counts. Some games have a true score only at their end."""
    result: tuple[Placing, ...] = ()
    """The players, the best first. Only the last frame of a finished game has this."""
    prints: dict[int, str] = {}
    """What each bot printed as it chose its move from here, by its snake's index."""

    def index_of(self, name: str, seat: int) -> int | None:
        """Find a player's snake among the figures, which a custom mode may put in any order."""
        figures = enumerate(self.figures)
        own = [index for index, one in figures if one.kind == "snake" and one.name == name]
        return seat if seat in own else next(iter(own), None)

    def covered(self, cells: tuple[int, ...], thickness: int) -> tuple[int, ...]:
        """Every cell under the squares that are anchored at `cells`."""
        if thickness == 1:
            return cells
        width, height, span = self.width, self.height, range(thickness)
        spots = ((c % width + x, c // width + y) for c in cells for y in span for x in span)
        return tuple(
            y % height * width + x % width
            for x, y in spots
            if self.wrap or (x < width and y < height)
        )

    def __str__(self) -> str:
        """Snakes as letters with a capital head, and the rest as their MARKS."""
        marks = ["."] * (self.width * self.height)
        top_first = sorted(enumerate(self.figures), key=lambda pair: pair[1].ground)
        for index, figure in reversed(top_first):
            mark = MARKS.get(figure.kind, chr(ord("a") + index % 26))
            for cell in self.covered(figure.cells, figure.thickness):
                marks[cell] = mark
            for head in self.covered(figure.cells[:1], figure.thickness):
                marks[head] = mark.upper()
        rows = range(0, len(marks), self.width)
        return "\n".join(" ".join(marks[row : row + self.width]) for row in rows)


def carried_on(thoughts: Thoughts) -> Thoughts:
    """The thoughts a tick later if every agent keeps to its plan. Replays need not store these."""
    return {index: replace(plan, path=plan.path[1:]) for index, plan in thoughts.items()}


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
    gauges: tuple[Gauge, ...] = ()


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
    return Delta(frame.tick, len(frame.figures), tuple(changes), frame.gauges)


def unfold(empty: Frame, deltas: Iterable[Delta]) -> Iterator[Frame]:
    """The frames that `deltas` describe, on the board of `empty`."""
    figures: dict[int, Figure] = {}
    for delta in deltas:
        for change in delta.changes:
            kept = figures[change.index].cells[: change.kept] if change.kept else ()
            figures[change.index] = replace(change.figure, cells=change.figure.cells + kept)
        shown = tuple(figures[index] for index in range(delta.figures))
        yield replace(empty, tick=delta.tick, figures=shown, gauges=delta.gauges)


def checked(made: Any, kind: Any, maker: str) -> Any:
    """Check what a user's code has made for the views, and turn NumPy's numbers into Python's."""
    try:
        return msgspec.convert(msgspec.to_builtins(made, enc_hook=lambda one: one.tolist()), kind)
    except (msgspec.ValidationError, AttributeError, TypeError) as error:
        advice = "A cell is the number y * width + x, and a colour is three numbers from 0 to 255."
        raise InputError(
            f"{maker} returned something that cannot be drawn ({error}). {advice}"
        ) from None
