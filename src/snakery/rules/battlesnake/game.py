"""Battlesnake as a Python object."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Self

import msgspec
import numpy as np

from snakery.bots.api import Encoder
from snakery.core.compiler.jit import Words
from snakery.core.end_reasons import FAULT, NOT_DEATHS, PLAYING
from snakery.core.moves import FORFEIT, MAINTAIN, Point
from snakery.core.seeds import derive
from snakery.errors import InputError
from snakery.frame import Figure
from snakery.rules.batch_loops import Flags, Numbers
from snakery.rules.battlesnake.api_json import Board, Request
from snakery.rules.battlesnake.kernels import read_scores
from snakery.rules.battlesnake.maps import most_snakes
from snakery.rules.battlesnake.position import put_items, put_position, put_stacks
from snakery.rules.battlesnake.requests import RequestWriter, points_of
from snakery.rules.battlesnake.settings import MAX_HEALTH, MAX_SIDE, BattlesnakeSettings
from snakery.rules.battlesnake.spec import ENDS, Battlesnake
from snakery.rules.battlesnake.state import (
    BATTLESNAKE,
    NOBODY,
    SNAKE,
    battlesnake_of,
    blank,
    hazard_stacks,
    list_cells,
)
from snakery.rules.battlesnake.transcript import Items, Transcript
from snakery.rules.game import Game
from snakery.rules.standing import Bounds, Standing
from snakery.style import APPLE_COLOR

HAZARD_COLORS = {
    "hazard": (150, 110, 220),
    "deep hazard": (255, 90, 235),
    "deadly hazard": (255, 50, 40),
}
DEEP, DEADLY = MAX_HEALTH // 2, MAX_HEALTH - 1
"""The health that a stack of hazards must take to be drawn as deep or deadly, besides the 1 that
any turn takes."""
FIELDS = {name: index for index, name in enumerate(SNAKE.names or ())}


class BattlesnakeGame(Game):
    """Points are (x, y) from the bottom left, as in the API."""

    spec: Battlesnake
    settings: BattlesnakeSettings
    measure = "Length"
    revision = 0
    """A count that rises whenever the requests change other than by a move."""
    _header = BATTLESNAKE
    _transcript: Transcript | None
    _names: Sequence[str]

    @property
    def turn(self) -> int:
        """The API's count of turns, which a position may start above 0."""
        return int(self._board["first_turn"] + self._board["ticks"])

    @property
    def alive(self) -> list[bool]:
        return [end in NOT_DEATHS for end in self._ends.tolist()]

    @property
    def health(self) -> list[int]:
        return list(self._columns[FIELDS["health"]].tolist())

    @property
    def bodies(self) -> list[list[Point]]:
        """Each seat's segments, the head first. A snake that is out has none."""
        return list(map(self._points, self.cells()[0]))

    @property
    def food(self) -> list[Point]:
        return self._points(self.cells()[1])

    @property
    def hazards(self) -> list[Point]:
        """A cell is listed once for each hazard that is stacked on it."""
        stacks = hazard_stacks(self.state)
        return self._points(np.repeat(np.arange(len(stacks)), stacks).tolist())

    def direction_of(self, seat: int, code: int) -> int | None:
        """Where a move takes a snake. A missed move keeps its heading, and a forfeit has none."""
        if code == MAINTAIN:
            return self.snakes_as("heading")[seat][0]
        return None if code == FORFEIT else code

    def request(self, seat: int = 0) -> dict[str, Any]:
        """What the API would send this seat now."""
        return dict(msgspec.json.decode(self.encoder()(self._checked_seat(seat), 0)))

    def position(self, seat: int = 0) -> str:
        return msgspec.json.format(self.encoder()(self._checked_seat(seat), 0).decode(), indent=0)

    def encoder(self) -> Encoder:
        return RequestWriter(self)

    def playing(self) -> Sequence[int]:
        return [seat for seat, end in enumerate(self._ends.tolist()) if end == PLAYING]

    def figures(self, names: Sequence[str]) -> Sequence[Figure]:
        figures, colors, (bodies, foods) = [], self.transcript.colors(), self.cells()
        snakes = self.snakes_as("head", "heading", "length", "health", "end", "out_at")
        for seat, (head, heading, length, health, end, out_at) in enumerate(snakes):
            cells, is_in = tuple(bodies[seat]), end in NOT_DEATHS
            crash = head if not is_in and out_at == self.ticks and end != FAULT else None
            look = names[seat], colors[seat], cells, heading, length, ENDS[end], crash
            figures.append(Figure("snake", *look, health=health * is_in))
        return [*figures, Figure("food", "food", APPLE_COLOR, tuple(foods)), *self._hazards_drawn()]

    def standings(self) -> list[Standing]:
        """The score is the percentage of its rivals that a snake outlasted, a tie counting half.

        A lone snake has no rivals, and scores the turns that it played.
        """
        snakes, standings = self.snakes_as("end", "out_at", "length", "by"), []
        lasted = [math.inf if end in NOT_DEATHS else out_at for end, out_at, *_ in snakes]
        for own, (end, _, length, by) in zip(lasted, snakes, strict=True):
            ahead, level = sum(other > own for other in lasted), lasted.count(own) - 1
            ticks, rivals = min(own, self.ticks), self.seats - 1
            score = 100 * (rivals - ahead - level / 2) / rivals if rivals else ticks
            standings.append(
                Standing(
                    ENDS[end],
                    won=self.done and rivals > 0 and not ahead and not level,
                    measures={"score": score, "length": length, "ticks": ticks, "place": ahead + 1},
                    deaths={} if end in NOT_DEATHS else {str(ENDS[end]): 1},
                    by=None if by == NOBODY else by,
                )
            )
        return standings

    def _outcomes(self, states: Words, done: Flags) -> tuple[Numbers, Flags]:
        scores = np.empty((len(states), self.seats))
        read_scores(states, scores)
        return scores, (scores == 100) & (done & (self.seats > 1))[:, None]

    def bounds(self) -> Bounds:
        ticks = 0, self.settings.max_ticks
        score = (0, 100) if self.seats > 1 else ticks
        return {"score": score, "ticks": ticks, "place": (1, self.seats)}

    @property
    def transcript(self) -> Transcript:
        """It is made on first use, since most games between agents never need it."""
        if self._transcript is None:
            self._transcript = self._new_transcript()
        return self._transcript

    def introduce(self, names: Sequence[str]) -> None:
        self._names, self._transcript = names, None

    def hear(self, seat: int, said: Mapping[str, str]) -> None:
        self.transcript.note(self.ticks + 1, seat, said)
        self.revision += "color" in said

    def annotations(self) -> Any:
        is_plain = self._transcript is None or self._transcript == self._new_transcript()
        return None if is_plain else msgspec.to_builtins(self._transcript)

    def annotate(self, annotations: Any) -> None:
        transcript = msgspec.convert(annotations, Transcript)
        if len(transcript.profiles) != self.seats:
            raise ValueError("its snakes and players do not match")
        self._transcript = transcript

    def load(self, request: Request) -> None:
        """Jump to another turn of the game that gave this one its position."""
        put_position(self.state, request.board, self.transcript.ids)
        self._board["ticks"] = max(0, request.turn - self._board["first_turn"])
        self._board["over"], self.done = False, False
        self.revision += 1

    def follow(self, moves: Words) -> int:
        if not (self._transcript and (drawn := self._transcript.items)):
            return super().follow(moves)
        used = 0
        while used < len(moves) and not self.done:
            hazards = hazard_stacks(self.state).copy()
            used += super().follow(moves[used : used + self.seats]) or len(moves)
            if self.ticks in drawn:
                self._replace_items(drawn[self.ticks], hazards)
        return used

    def reset(self, seed: int | None = None) -> None:
        super().reset(seed)
        self.introduce(())
        self._serial = derive(self.seed, "ids")  # Bots see the ids, so they must hide the seed.

    def take_position(self, other: Self, seed: int) -> None:
        super().take_position(other, seed)
        self._transcript, self._names = other._transcript, other._names

    def blank_state(self) -> Words:
        settings, start = self.settings, self.settings.start()
        state = blank(settings, self.seats)
        battlesnake_of(state).shows_depth = settings.has_trails or self.spec.is_variant
        if start:
            if len(start.board.snakes) != self.seats:
                raise InputError(
                    f"This position has {len(start.board.snakes)} snakes, so it takes as many "
                    f"players, not {self.seats}."
                )
            put_position(state, start.board, [snake.id for snake in start.board.snakes])
            battlesnake_of(state).first_turn = start.turn
            ids = [snake.id for snake in start.board.snakes]
            self.you = ids.index(start.you.id) if start.you and start.you.id in ids else 0
        elif self.seats > (most := most_snakes(settings.width, settings.height)):
            raise InputError(
                f"A {settings.width} x {settings.height} board takes {most} snakes, not "
                f"{self.seats}: raise width and height, or have fewer."
            )
        return state

    def snakes_as(self, *fields: str) -> list[tuple[int, ...]]:
        """These fields of each snake, read by column since a NumPy record is slow to read."""
        columns = [self._columns[FIELDS[field]].tolist() for field in fields]
        return list(zip(*columns, strict=True))

    def cells(self) -> tuple[list[list[int]], list[int]]:
        """The cells of each seat's segments, the head first, and those of the food."""
        lengths, ends = self._lengths.tolist(), self._ends.tolist()
        out = np.empty(sum(lengths) + MAX_SIDE**2, np.int32)
        cells, bodies, start = out[: list_cells(self.state, out)].tolist(), [], 0
        for length, end in zip(lengths, ends, strict=True):
            bodies.append(cells[start : (start := start + length * (end in NOT_DEATHS))])
        return bodies, cells[start:]

    def _hazards_drawn(self) -> Iterator[Figure]:
        """Where hazards stack, there is a figure for each kind, by the health that it takes."""
        stacks, shows_depth = hazard_stacks(self.state), self._board["shows_depth"]
        cells = np.flatnonzero(stacks)
        if not shows_depth:
            name, color = (
                "hazard" * bool(len(cells) or self.settings.shrinks),
                HAZARD_COLORS["hazard"],
            )
            yield Figure("hazard", name, color, tuple(cells.tolist()), ground=True)
            return
        kinds = np.digitize(stacks[cells].astype(int) * self.settings.hazard_damage, (DEEP, DEADLY))
        for kind, (name, color) in enumerate(HAZARD_COLORS.items()):
            yield Figure("hazard", name, color, tuple(cells[kinds == kind].tolist()), ground=True)

    def _new_transcript(self) -> Transcript:
        start = self.settings.start()
        new = Transcript.starting_at(start) if start else Transcript.new(self._serial, self.seats)
        for profile, name in zip(new.profiles, self._names, strict=False):
            profile.name = name
        return new

    def _replace_items(self, items: Items, hazards_before: Any) -> None:
        size = {"width": self.width, "height": self.height}
        undrawn = hazard_stacks(self.state).copy() if self.settings.has_trails else hazards_before
        put_items(
            self.state, Board(**size, snakes=[], food=items.food, hazards=items.hazards or [])
        )
        if items.hazards is None:
            put_stacks(self.state, undrawn)

    def _points(self, cells: Sequence[int]) -> list[Point]:
        points = points_of(self.width, self.height)
        return [(points[cell].x, points[cell].y) for cell in cells]

    def _adopt(self, state: Words) -> None:
        super()._adopt(state)
        first, end = self._board["snakes"], self._board["foods"]
        self._columns = state[first:end].reshape(self.seats, -1).T
        self._ends, self._lengths = self._columns[FIELDS["end"]], self._columns[FIELDS["length"]]

    def _is_over(self) -> bool:
        return bool(self._board["over"])

    def _facts(self) -> list[Any]:
        (bodies, food), snakes = self.cells(), self.snakes_as("health", "end", "out_at", "by")
        return [*([-1, *body] for body in bodies), *snakes, [-1, *food], hazard_stacks(self.state)]
