"""Seats, each of which is one player in one game, and how they are started, asked and ended."""

import copy
import sys
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import ExitStack, redirect_stdout
from typing import Any, NamedTuple, Self

from msgspec import Struct
from msgspec.structs import replace

from snakery.agents.base import Agent
from snakery.bots.api import Encoder, Host, Said
from snakery.bots.faults import Fault
from snakery.bots.output import Prints
from snakery.core.moves import FORFEIT, UP
from snakery.core.seeds import derive
from snakery.errors import InputError
from snakery.frame import Frame, Reasoning, checked
from snakery.players.limits import CpuUse, TimedMove
from snakery.plugins import one_line_errors

MAX_FAULTS = 5

Spectator = Callable[[Frame], bool]
"""It is shown each frame, and answers whether the game should go on."""


class Place(NamedTuple):
    """Where a player sits."""

    game: Any
    index: int  # type: ignore[assignment]
    host: Host


class Entrant(NamedTuple):
    """A player whose seed and limits for one game have been settled."""

    name: str
    take_seat: "Callable[[Place], Seat]"


class Replies(Struct, omit_defaults=True):
    """How well a bot answered, in a game where a late or bad answer only misses a move."""

    moves: int = 0
    missed: int = 0
    faults: list[Fault] = []
    """The first fault of each kind at each line."""
    latencies: dict[int, int] = {}
    """For a bot at a URL: how many moves took each whole number of milliseconds."""

    def add_fault(self, fault: Fault) -> None:
        if len(self.faults) < MAX_FAULTS and fault.key not in (old.key for old in self.faults):
            self.faults.append(fault)

    def add(self, other: "Replies") -> None:
        """Add another game's counts."""
        self.moves += other.moves
        self.missed += other.missed
        for milliseconds, count in other.latencies.items():
            self.latencies[milliseconds] = self.latencies.get(milliseconds, 0) + count


class Seat:
    """One player in one game, which only a `Seating` drives.

    Once its bot is out, it keeps the `fault` and answers FORFEIT.
    """

    info: Said | None = None
    """What it said of itself when it was greeted."""
    replies: Replies | None = None
    cpu: CpuUse | None = None
    slowest: TimedMove | None = None
    repeats = True
    """Whether the same seed would make it play this game again, as far as can be told."""
    is_timed = False
    """Whether its clock runs until its answer is collected. Such seats are collected first."""
    keeps_prints = False
    """Whether it keeps its bot's prints. If so, it is asked before a frame is shown with them."""

    def __init__(self, place: Place, fault: Fault | None = None) -> None:
        self.game, self.index, self.host = place
        self.fault = fault
        self.misses: dict[int, str] = {}
        """Why it missed a move, by the tick in which it was asked."""
        self.prints: Prints = {}
        """This, `cpu`, `slowest` and `repeats` are filled in when it is closed."""

    @property
    def faults(self) -> list[Fault]:
        """The fault that put its player out, and those that only cost it moves."""
        return [*filter(None, [self.fault]), *(self.replies.faults if self.replies else ())]

    @property
    def has_only_missed(self) -> bool:
        return bool(self.replies and self.replies.missed == self.replies.moves)

    @property
    def output(self) -> str:
        return "".join(self.prints.values())

    def printed(self) -> str:
        """What it printed in this tick, once it has answered."""
        return self.prints.get(self.game.ticks, "")

    def take_output(self) -> str:
        """What it has printed since the last call, which is then not kept."""
        text, self.prints = self.output, {}
        return text

    def greet(self) -> None:
        pass

    def start(self) -> None:
        pass

    def allow(self, seconds: float, cores: int = 1) -> None:
        """Say how many seconds and cores the next answer may use."""

    def ask(self) -> None:
        pass

    def answer(self) -> int:
        return FORFEIT

    def reasoning(self) -> Reasoning | None:
        """Why it will give its next answer, if it can say."""
        return None

    def finish(self) -> None:
        pass

    def close(self) -> None:
        pass


class Seating:
    """The seats of one game. Every way of playing opens, starts, asks and ends its seats here.

    As a context manager, it ends them when the block is left.
    """

    def __init__(self, game: Any, encode: Encoder | None = None) -> None:
        self.game, self._encode = game, encode or game.encoder()
        self.seats: dict[int, Seat] = {}
        self.names: dict[int, str] = {}
        self._unstarted: list[Seat] = []
        self._any_timed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        self.end(is_over=self.game.done and not failure)

    def add(self, entrant: Entrant, index: int) -> Seat:
        place = Place(self.game, index, Host(self.game, index, self._encode))
        seat = self.seats[index] = entrant.take_seat(place)
        self.names[index] = entrant.name
        self._unstarted.append(seat)
        self._any_timed |= seat.is_timed
        return seat

    def remove(self, index: int) -> None:
        self._unstarted = [seat for seat in self._unstarted if seat.index != index]
        self.seats.pop(index).close()

    def greet(self) -> None:
        for seat in self._unstarted:
            if seat.info is None:
                seat.greet()

    def start(self) -> None:
        """Every new seat is greeted before any is started, so that each hears of the others."""
        self.greet()
        while self._unstarted:
            self._unstarted.pop(0).start()

    def ask(self, indices: Iterable[int], codes: Any) -> None:
        """Put these seats' moves in `codes`. All are asked before any answer is awaited."""
        if self._unstarted:
            self.start()
        seats = [self.seats[index] for index in indices]
        if self._any_timed:
            seats.sort(key=lambda seat: not seat.is_timed)
        for seat in reversed(seats):  # The first is asked last, so most answer before it does.
            seat.ask()
        for seat in seats:
            codes[seat.index] = seat.answer()

    def play(self) -> Iterator[list[int]]:
        """Play to the end, yielding each tick's codes. A snake that is out is not asked."""
        game = self.game
        while not game.done:
            self.ask(self._playing(), codes := [UP] * game.seats)
            game.play_codes(codes)
            yield codes

    def play_for(
        self, spectator: Spectator, note: Callable[[dict[int, Reasoning]], object]
    ) -> Iterator[list[int]]:
        """Play as `play` does, and show each position with the reasons for the coming moves."""
        game, seats, names = self.game, self.seats, list(self.names.values())
        while True:
            playing, codes = [] if game.done else self._playing(), [UP] * game.seats
            note(thoughts := {one: why for one in playing if (why := seats[one].reasoning())})
            self.ask(early := [one for one in playing if seats[one].keeps_prints], codes)
            prints = {one: text for one in early if (text := seats[one].printed())}
            frame = replace(game.frame(names), thoughts=thoughts, prints=prints)
            if not spectator(frame) or game.done:
                return
            self.ask([one for one in playing if not seats[one].keeps_prints], codes)
            game.play_codes(codes)
            yield codes

    def raise_fault(self, role: str = "{} failed") -> None:
        """Raise the first fault of any seat, for callers to whom such a game is worth nothing."""
        for index, seat in self.seats.items():
            for fault in seat.faults:
                raise InputError(f"{role.format(self.names[index])}: {fault.with_fix}")

    def end(self, is_over: bool) -> None:
        """Close every seat. If the game `is_over`, and was not abandoned, they are told first."""
        try:
            for seat in self.seats.values() if is_over and not self._unstarted else ():
                seat.finish()
        finally:
            with ExitStack() as stack:
                for seat in self.seats.values():
                    stack.callback(seat.close)

    def _playing(self) -> Sequence[int]:
        if playing := self.game.playing():
            return playing  # type: ignore[no-any-return]
        raise InputError(f"No snake is left in {self.game.name}: its `advance` must then return 1.")


class AgentSeat(Seat):
    def __init__(self, place: Place, agent: Agent) -> None:
        super().__init__(place)
        self.agent = agent
        self._shown = self.game
        self._decided: tuple[int, int] | None = None

    def allow(self, seconds: float, cores: int = 1) -> None:
        self.agent.allow(seconds)
        self.agent.allow_cores(cores)

    def reasoning(self) -> Reasoning | None:
        self._decided = self.game.ticks, self.answer()
        return self.agent.reasoning(self._shown)

    def answer(self) -> int:
        if self._decided and self._decided[0] == self.game.ticks:
            return self._decided[1]
        self._catch_up()
        move = self.agent.move(self._shown, self.index)
        if not isinstance(move, Hashable) or move not in self.game.spec.move_codes:
            raise InputError(f"{type(self.agent).__name__}.move returned {move!r}, not a move.")
        return int(self.game.spec.move_codes[move])

    def _catch_up(self) -> None:
        """Bring the game that the agent is shown up to date."""


class UsersAgentSeat(AgentSeat):
    """The agent gets a copy of the game, so it can neither foretell nor change the real one."""

    def __init__(self, place: Place, agent: Agent, seed: int) -> None:
        super().__init__(place, agent)
        agent.reseed(seed)
        self._seed, self._shown = seed, copy.copy(self.game)

    def reasoning(self) -> Reasoning | None:
        why = super().reasoning()
        if isinstance(why, Reasoning) and isinstance(why.values, dict):  # Moves may be words.
            codes = self.game.spec.move_codes
            why = replace(why, values={codes.get(move, move): v for move, v in why.values.items()})
        return checked(why, Reasoning | None, f"{type(self.agent).__name__}.reasoning")  # type: ignore[no-any-return]

    def _catch_up(self) -> None:
        self._shown.take_position(self.game, derive(self._seed, "copy", self.game.ticks))


class NamedAgentSeat(UsersAgentSeat):
    """The seat of a user's agent that was named by text. Its errors are cut to one line."""

    def answer(self) -> int:
        with one_line_errors(type(self.agent).__name__), redirect_stdout(sys.stderr):
            return super().answer()

    def reasoning(self) -> Reasoning | None:
        with one_line_errors(type(self.agent).__name__):
            return super().reasoning()
