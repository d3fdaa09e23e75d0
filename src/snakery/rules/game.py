"""What all games have in common, as Python objects."""

import math
import zlib
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from struct import pack_into
from typing import Any, Self

import numpy as np

from snakery.bots.api import Encoder
from snakery.bots.board_view import encode_board
from snakery.core.compiler.function_pointers import address_of
from snakery.core.compiler.jit import Words
from snakery.core.compiler.records import record_in
from snakery.core.end_reasons import NOT_DEATHS, PLAYING, WON
from snakery.core.game_loops import follow
from snakery.core.grid import BOARD, GRID
from snakery.core.seeds import derive, given_or_drawn
from snakery.errors import InputError
from snakery.frame import Figure, Frame, Gauge, checked
from snakery.lazy import load
from snakery.rules.batch_loops import Flags, Numbers, sole_best, statuses
from snakery.rules.spec import GameSpec
from snakery.rules.standing import Bounds, Standing, result_of
from snakery.style import ColorConfig

COLORS = ColorConfig()
ONE_MOVE = (int, str, np.integer)
MOVES_IN = [[move for move in range(8) if bits >> move & 1] for bits in range(1 << 8)]


class Game(ABC):
    """A friendly object over a compiled state. A subclass defines `blank_state` and `figures`."""

    done: bool
    score_can_fall = False
    """Whether playing on can lower a score. If so, a game in which a bot failed counts last."""
    measure = "Score"
    """The name of what a snake's `score` counts while the game is under way."""
    has_momentum = False
    """Whether a move pushes a snake rather than turns it, so that it may also coast."""
    hides_nothing = False
    """Whether bots may have copies of the whole state, but for its random stream."""
    you = 0
    """The seat that a position was saved for, or whose bot has this copy of the game."""
    _header = BOARD

    def __init__(self, spec: GameSpec, settings: Any, seed: int, seats: int) -> None:
        if seats not in spec.seats:
            if spec.solo:
                raise InputError(f"{spec.name} is a game for one snake: leave out `players`.")
            takes = f"{spec.seats[0]} to {spec.seats[-1]:,} players"
            raise InputError(f"A board of {spec.name} takes {takes}, not {seats}.")
        self.spec, self.name, self.settings, self.seats = spec, spec.name, settings, seats
        self.blank = self.blank_state()
        """The state before anything is drawn."""
        if getattr(self.blank, "dtype", None) != np.int32 or self.blank.ndim != 1:
            raise InputError(f"{type(self).__name__}.blank_state must give a flat int32 array.")
        self._adopt(self.blank.copy())
        self.reset(seed)

    @abstractmethod
    def blank_state(self) -> Words:
        """A state that holds the settings and the number of seats, and has not been dealt."""

    @abstractmethod
    def figures(self, names: Sequence[str]) -> Sequence[Figure]:
        """What is on the board, the seats' snakes first. Each keeps its place in every tick."""

    def gauges(self) -> Sequence[Gauge]:
        return ()

    def reset(self, seed: int | None = None) -> None:
        """Start again, as `make` would with this seed."""
        self.seed = given_or_drawn(seed)
        self.state[:] = self.blank
        self.reseed(self.seed)
        self.spec.kernels.deal(self.state)
        self.refresh()

    def reseed(self, seed: int) -> None:
        """Change the future draws and nothing else."""
        self._board["rng"] = derive(given_or_drawn(seed), "rules")

    def clone(self) -> Self:
        """An exact copy, future draws included. Reseed it to look ahead without peeking."""
        return self.with_state(self.state.copy())

    def take_position(self, other: Self, seed: int) -> None:
        """Become a copy of `other`, a game of the same settings, but with this seed's future."""
        self.state[:] = other.state
        self.seed, self.done = seed, other.done
        self.reseed(seed)

    def with_state(self, state: Words) -> Self:
        """A game like this one that reads and changes `state`."""
        other = object.__new__(type(self))
        other.__dict__.update(self.__dict__)
        other._adopt(state)
        other.refresh()
        return other

    def seen_by(self, seat: int) -> Words | None:
        """A new state that holds only what a seat's bot may know, or None if it gets no copy."""
        return self.state.copy() if self.hides_nothing else None

    def state_for_bot(self, seat: int) -> Words | None:
        """The result of `seen_by`, with the random stream zeroed even if a subclass keeps it."""
        if (state := self.seen_by(seat)) is not None:
            record_in(state, BOARD)["rng"] = 0
        return state

    def copy_for(self, seat: int, state: Words) -> Self:
        other = self.with_state(state)
        other.you, other.seed = seat, 0
        return other

    def __copy__(self) -> Self:
        return self.clone()

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        self.__dict__.update(attributes)
        self._adopt(self.state)

    def _adopt(self, state: Words) -> None:
        self.state = state
        self._board = record_in(state, self._header)
        self._moves: Any = np.zeros(self.seats, np.int32)  # Refilling is quicker than a new one.
        self._moves_format = f"{self.seats}i"

    def refresh(self) -> None:
        """Bring `done` up to date after a kernel has changed the state."""
        self.done = self._is_over()

    def step(self, moves: Any) -> None:
        """Play one move for each seat. Those of snakes that are out are ignored."""
        moves = (moves,) if isinstance(moves, ONE_MOVE) else tuple(moves)
        if len(moves) != self.seats:
            raise InputError(f"Give {self.seats} moves, one a seat, not {len(moves)}.")
        code_of, codes = self.spec.move_codes.get, []
        for move in moves:
            if self.done or not isinstance(move, ONE_MOVE) or (code := code_of(move)) is None:
                raise self._bad_step(move)
            codes.append(code)
        self.play_codes(codes)

    def play_codes(self, codes: Sequence[int]) -> None:
        """Play one tick of codes that are known to be moves of this game, or FORFEIT."""
        pack_into(self._moves_format, self._moves, 0, *codes)
        self.done = self.spec.kernels.advance(self.state, self._moves, 0) != 0

    def follow(self, moves: Words) -> int:
        """Play checked move codes, `seats` a tick, up to the end. Returns how many were used."""
        if self.done:
            return 0
        used = follow(self.state, address_of(self.spec.kernels.advance), self.seats, moves)
        self.refresh()
        return used

    @property
    def ticks(self) -> int:
        return int(self._board["ticks"])

    @property
    def turn(self) -> int:
        """The tick as bots are told it, which a game that began at a position may count on from."""
        return self.ticks

    @property
    def width(self) -> int:
        return int(self._board["width"])

    @property
    def height(self) -> int:
        return int(self._board["height"])

    @property
    def wraps(self) -> bool:
        return bool(self._board["wrap"])

    def checksum(self) -> int:
        """A digest of the position that does not depend on how the state is laid out."""
        return zlib.crc32(np.concatenate([[self.ticks], *self._facts()]).astype("<i8").tobytes())

    def playing(self) -> Sequence[int]:
        """The seats whose moves matter in this tick."""
        status = self.spec.kernels.status
        return [seat for seat in range(self.seats) if status(self.state, seat)[0] == PLAYING]

    def safe_moves(self, seat: int = 0) -> list[int]:
        """The codes of the moves that are neither ignored nor fatal at once."""
        if not 0 <= seat < self.seats:
            raise self._bad_seat(seat)
        return MOVES_IN[self.spec.kernels.safe_moves(self.state, seat) & 0xFF].copy()

    def frame(self, names: Sequence[str] = ()) -> Frame:
        """The present picture, with the snakes called `names`."""
        word = self.spec.snake_word
        names = names or [word + f" {n + 1}" * (not self.spec.solo) for n in range(self.seats)]
        result = result_of(names, self.standings()) if self.done else ()
        board = self.ticks, self.width, self.height, self.wraps
        drawn = tuple(self.figures(names)), tuple(self.gauges())
        if not self.spec.is_built_in:
            drawn = self._checked_drawing(drawn)
        return Frame(*board, *drawn, measure=self.measure, result=result)

    def __str__(self) -> str:
        return str(self.frame())

    def _repr_svg_(self) -> str:
        return str(load("snakery.views.notebook:game_picture")(self))

    def snake_figure(self, seat: int, name: str, cells: Sequence[int]) -> Figure:
        """For `figures`: a seat's snake on these cells, the head first."""
        end, score, _ = self.spec.kernels.status(self.state, seat)
        _, heading, _ = self.spec.kernels.snake(self.state, seat)
        look = name, COLORS.of_seat(seat), tuple(map(int, cells))
        return Figure("snake", *look, heading, score, self._end_name(end))

    def standings(self) -> list[Standing]:
        """How each seat has done so far. On a shared board, the highest score alone wins."""
        kernels, standings = self.spec.kernels, []
        statuses = [kernels.status(self.state, seat) for seat in range(self.seats)]
        scores = [score for _, score, _ in statuses]
        for seat, (code, score, _) in enumerate(statuses):
            end, length = self._end_name(code), kernels.snake(self.state, seat)[2]
            is_best = self.seats > 1 and score == max(scores) and scores.count(score) == 1
            standings.append(
                Standing(
                    end,
                    won=end == "won" or (self.done and is_best),
                    measures={"score": score, "length": length, "ticks": self.ticks},
                    deaths={} if code in NOT_DEATHS else {str(end): 1},
                    counts_last=end == "fault" and self.score_can_fall,
                )
            )
        return standings

    def outcomes(self, states: Words, done: Flags) -> tuple[Numbers, Flags]:
        """The score and `won` of `standings` for many games like this one, a row for each.

        If you replace only `standings`, it is asked for each game, which is slow.
        """
        if not type(self).standings.__module__.startswith("snakery."):
            each = [self.with_state(state).standings() for state in states]
            shape = len(states), self.seats
            scores = np.array([[one.measures["score"] for one in row] for row in each], float)
            won = np.array([[one.won for one in row] for row in each], np.bool_)
            return scores.reshape(shape), won.reshape(shape)
        return self._outcomes(states, done)

    def _outcomes(self, states: Words, done: Flags) -> tuple[Numbers, Flags]:
        ends, scores = statuses(self.spec.kernels, states, self.seats)
        return scores, (ends == WON) | sole_best(scores) & done[:, None]

    def bounds(self) -> Bounds:
        """The values that the measures of a standing can take."""
        return {"score": (-math.inf if self.score_can_fall else 0, math.inf)}

    def encoder(self) -> Encoder:
        """A new function that writes this game's messages to bots, as its `bot_api` reads them."""
        safe_moves = self.spec.kernels.safe_moves
        return lambda seat, wanted: encode_board(self.frame(), seat, safe_moves(self.state, seat))

    def position(self, seat: int = 0) -> str:
        """What this seat knows of the position, as text for the setting `position`."""
        raise InputError(f"A game of {self.name} cannot be saved as a position.")

    def introduce(self, names: Sequence[str]) -> None:  # noqa: B027
        """Tell the game its players' names, before a match."""

    def hear(self, seat: int, said: Mapping[str, str]) -> None:  # noqa: B027
        """Tell the game what a bot has said besides its move, such as its colour."""

    def annotations(self) -> Any:
        """Plain data that a replay has to keep besides the seed and the moves, or None."""
        return None

    def annotate(self, annotations: Any) -> None:  # noqa: B027
        """Restore `annotations` from a replay, at the start.

        Raise ValueError if they are damaged.
        """

    def _checked_drawing(self, drawn: Any) -> Any:
        """Check what a user's game draws.

        Bots see only the figures, so food that is missing there would make a contest unfair.
        """
        maker = f"{type(self).__name__}.figures or gauges"
        figures, gauges = checked(drawn, tuple[tuple[Figure, ...], tuple[Gauge, ...]], maker)
        on_grid = np.flatnonzero(self.state[GRID : GRID + self.width * self.height] < 0)
        if {*on_grid.tolist()} - {cell for figure in figures for cell in figure.cells}:
            raise InputError(f"{maker} leaves out food that is on the grid: add a 'food' Figure.")
        return figures, gauges

    def _end_name(self, code: int) -> str | None:
        if not 0 <= code < len(self.spec.ends):
            raise InputError(f"{self.name} has no end {code}: set `ends = (*GameSpec.ends, name)`.")
        return self.spec.ends[code]

    def _checked_seat(self, seat: int) -> int:
        if not 0 <= seat < self.seats:
            raise self._bad_seat(seat)
        return seat

    def _bad_seat(self, seat: int) -> InputError:
        return InputError(f"This game's seats are 0 to {self.seats - 1}, not {seat}.")

    def _bad_step(self, move: object) -> InputError:
        if self.done:
            return InputError("The game is over: call reset(), or make a new one.")
        words = ", ".join(repr(key) for key in self.spec.move_codes if isinstance(key, str))
        return InputError(f"{move!r} is not a move: use a snakery.Move, or one of {words}.")

    def _is_over(self) -> bool:
        return not self.playing()

    def _facts(self) -> list[Any]:
        """Sequences of whole numbers that pin the position down."""
        return [(-1, *figure.cells) for figure in self.frame().figures]
