"""One death, and the sentences that tell it."""

from itertools import zip_longest

from msgspec import Struct


class WayOut(Struct, frozen=True):
    """The last position from which a trapped snake could have got away, and how."""

    tick: int
    moves: list[str]


class Miss(Struct, frozen=True):
    """A move that a bot did not give, so that its snake kept going."""

    tick: int
    reason: str


class PostMortem(Struct, frozen=True, kw_only=True):
    """How a snake died. The names in it are users' text, which whoever shows it has to escape."""

    tick: int
    """The first tick that shows it dead."""
    last_tick: int
    """The tick of the position in which it chose its last move, which `board` shows."""
    cause: str
    """The cause, as the results' `ends` name it."""
    hit: str | None
    """What it ran into, in words such as "its own body" or "the head of ada"."""
    hit_seat: int | None
    """The seat of the snake that it ran into, which may be its own."""
    last_moves: list[str]
    """Its last moves, the oldest first. One that its bot did not give is "missed"."""
    miss: Miss | None = None
    """The move at its last way out, if its bot missed that, or else the last that it missed."""
    safe_moves: list[str] | None
    """The moves that it would have survived, had the others moved as they did.

    It is None if the replay holds frames and not moves, since the rules cannot then be asked.
    """
    way_out: WayOut | None = None
    """It is looked for only if the snake crashed when no move was safe."""
    starved: bool = False
    last_meal: int | None = None
    """If it starved, the tick at which it last ate, if it ever did."""
    free_sides: list[str]
    """The ways in which the next cell was empty."""
    board: list[str]
    """The rows round its head, from the top, with one character a cell."""
    crash: tuple[int, int] | None
    """The column and the row of `board` at which it crashed."""
    legend: dict[str, str]
    """What the characters of `board` stand for."""

    @property
    def headline(self) -> str:
        if self.cause == "fault":
            return f"At tick {self.last_tick:,} its bot failed."
        what = f"it hit {self.hit} ({self.cause})" if self.hit else f"it ended: {self.cause}"
        if self.starved:
            what = "it starved" + f" ({self.cause})" * (self.cause != "starved")
        last_chance = self.way_out.tick if self.way_out else self.last_tick
        if self.miss and self.miss.tick == last_chance:
            what += ", after it missed its move"
        return f"At tick {self.tick:,} {what}."

    def drawing(self) -> list[str]:
        """The board with its cells spaced out, and brackets round that of the crash."""
        rows = [f" {' '.join(row)} " for row in self.board]
        if self.crash:
            at, row = 2 * self.crash[0], rows[self.crash[1]]
            rows[self.crash[1]] = f"{row[:at]}[{row[at + 1]}]{row[at + 3 :]}"
        return rows

    def drawing_with_legend(self) -> list[str]:
        drawing, legend = self.drawing(), (f"{mark}  {text}" for mark, text in self.legend.items())
        rows = zip_longest(drawing, legend, fillvalue="")
        return [f"{row:{len(drawing[0])}}   {meaning}".rstrip() for row, meaning in rows]

    def remarks(self) -> list[str]:
        remarks = [f"Its last moves: {', '.join(self.last_moves) or 'none'}."]
        if miss := self.miss:
            remarks.append(
                f"It missed its move at tick {miss.tick:,}, and kept going. {miss.reason}"
            )
        return remarks if self.cause == "fault" else [*remarks, self._what_would_have_helped()]

    def _what_would_have_helped(self) -> str:
        if self.starved:
            return self._hunger()
        if self.safe_moves is None:
            return f"Free cells lay: {', '.join(self.free_sides) or 'nowhere'}."
        if self.way_out:
            way = f"at tick {self.way_out.tick:,}: {', '.join(self.way_out.moves)}"
            return f"No move was safe by then. Its last way out was {way}."
        if not self.safe_moves:
            return "No move was safe by then, so look at the ticks before."
        return f"Safe at tick {self.last_tick:,}: {', '.join(self.safe_moves)}."

    def _hunger(self) -> str:
        meal = "It never ate."
        if self.last_meal is not None:
            meal = f"It last ate at tick {self.last_meal:,}."
        if not self.safe_moves:
            return meal
        return f"{meal} Safe at tick {self.last_tick:,}: {', '.join(self.safe_moves)}."
