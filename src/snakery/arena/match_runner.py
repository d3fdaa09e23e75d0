"""A game with its settings, ready to play matches."""

import os
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple, cast

from msgspec import Struct

from snakery.agents.base import Agent
from snakery.agents.compiled import CompiledAgent
from snakery.agents.compiled_games import SelfPlay
from snakery.bots.faults import Fault
from snakery.core.moves import FORFEIT
from snakery.errors import InputError
from snakery.parallel import check_cancelled
from snakery.players.cpu_use import CpuUse
from snakery.players.replies import Replies
from snakery.players.seats import AgentSeat, Place, Seat
from snakery.players.tick_loop import Spectator, play_by_ticks, play_for
from snakery.prints import SeatPrints
from snakery.replay import CHECKSUM_TICKS, MoveRecorder
from snakery.rules.registry import find_game
from snakery.rules.spec import GameSpec
from snakery.rules.standing import Bounds, Standing
from snakery.settings import flatten
from snakery.storage.file_transfer import FileBundle
from snakery.storage.script_dependencies import with_neighbours


class Entrant(NamedTuple):
    name: str
    take_seat: Callable[[Place], Seat]


class Outcome(Struct, frozen=True, omit_defaults=True):
    """What one player got from one game."""

    standing: Standing
    fault: Fault | None = None
    output: str = ""
    replies: Replies | None = None
    cpu: CpuUse | None = None

    @property
    def faults(self) -> list[Fault]:
        """The one that put it out, and those that only cost it moves."""
        return [*filter(None, [self.fault]), *(self.replies.faults if self.replies else ())]


class MatchResult(NamedTuple):
    outcomes: list[Outcome]
    replay: bytes | None
    prints: SeatPrints
    """By the seats of the replay, which holds none of them."""


class MatchRunner(ABC):
    in_process = False
    """Whether it runs the user's Python during a game, which threads cannot share."""

    def __init__(self, spec: GameSpec, changes: Mapping[str, Any]) -> None:
        self.spec, self.name = spec, spec.name
        self.settings, self._changes = spec.settings(changes), changes
        self.seats = spec.seats_for(self.settings)
        self.solo = self.seats[-1] == 1

    def __reduce_ex__(self, protocol: Any) -> Any:
        """A game's file goes to a cluster with the neighbours that it names, and is run there."""
        if not self.spec.file:
            return super().__reduce_ex__(protocol)
        files = [FileBundle(file) for file in with_neighbours(self.spec.file)]
        folder = FileBundle(Path.cwd(), empty=True)
        return _open_on_worker, (files, folder, self.spec.class_name, self._changes)

    @abstractmethod
    def warm_up(self, agents: Sequence[Agent], seats: int, by_ticks: bool) -> None:
        """Refuse what cannot be played, and load the compiled code that the matches need."""

    @abstractmethod
    def play(
        self, entrants: Sequence[Entrant], seed: int, record: bool, spectator: Spectator | None
    ) -> MatchResult: ...

    @abstractmethod
    def ask_first_move(self, entrant: Entrant, seed: int, seats: int) -> None:
        """Seat one entrant at the start of a game, ask it for a move, and close its seat."""

    @abstractmethod
    def bounds(self, seats: int) -> Bounds:
        """The values that the measures of a standing can take."""


class _PerThread(threading.local):
    def __reduce__(self) -> tuple[type, tuple[()]]:
        return _PerThread, ()


class CompiledRunner(MatchRunner):
    def __init__(self, spec: GameSpec, changes: Mapping[str, Any]) -> None:
        super().__init__(spec, changes)
        self._kept = _PerThread()

    def warm_up(self, agents: Sequence[Agent], seats: int, by_ticks: bool) -> None:
        game = self._game(0, seats)
        for agent in agents:
            if isinstance(agent, CompiledAgent):
                agent.prepare(game)
        if agents:
            SelfPlay.load(game)
        if by_ticks:
            game.encoder()(0, 0)
            game.play_codes([FORFEIT] * seats)

    def play(
        self, entrants: Sequence[Entrant], seed: int, record: bool, spectator: Spectator | None
    ) -> MatchResult:
        game = self._game(seed, len(entrants))
        game.introduce(names := [entrant.name for entrant in entrants])
        recorder, encode = MoveRecorder(game) if record else None, game.encoder()
        seats: list[Seat] = []
        try:
            for index, entrant in enumerate(entrants):
                seats.append(entrant.take_seat(Place(game, index, encode)))
            for seat in seats:
                seat.greet()
            for seat in seats:
                seat.start()
            shown = play_for(spectator, game, seats, names, recorder) if spectator else None
            for moves in shown or self._moves(game, seats, record):
                check_cancelled()
                if recorder:
                    recorder.add(moves)
            for seat in seats if game.done else ():
                seat.finish()
        finally:
            for seat in reversed(seats):
                seat.close()
        faults = (str(seat.fault) if seat.fault else None for seat in seats)
        replay = recorder.replay(names, list(faults)).to_bytes() if recorder else None
        return match_result(game.standings(), seats, replay)

    def ask_first_move(self, entrant: Entrant, seed: int, seats: int) -> None:
        game = self._game(seed, seats)
        with closing(entrant.take_seat(Place(game, 0, game.encoder()))) as seat:
            seat.ask()
            seat.answer()

    def bounds(self, seats: int) -> Bounds:
        return cast(Bounds, self._game(0, max(seats, self.seats[0])).bounds())

    def _game(self, seed: int, seats: int) -> Any:
        """A game at its start. Each thread keeps one, since a reset is cheaper than a new one."""
        game = getattr(self._kept, "game", None)
        if game is None or game.seats != seats:
            game = self._kept.game = self.spec.new(self.settings, seed, seats)
            self._kept.self_play = SelfPlay()
        else:
            game.reset(seed)
        return game

    def _moves(self, game: Any, seats: list[Seat], record: bool) -> Any:
        agents = [seat.agent for seat in seats if type(seat) is AgentSeat]
        if len(agents) == len(seats):  # these are all built in, and may read the real game
            return self._kept.self_play.play(game, agents, CHECKSUM_TICKS if record else 0)
        return play_by_ticks(game, seats)


def match_result(
    standings: Sequence[Standing], seats: Sequence[Seat], replay: bytes | None
) -> MatchResult:
    outcomes = [
        Outcome(standing, seat.fault, seat.output, seat.replies, seat.cpu)
        for standing, seat in zip(standings, seats, strict=True)
    ]
    return MatchResult(
        outcomes, replay, {n: one.prints for n, one in enumerate(seats) if one.prints}
    )


def open_runner(game: Any, changes: Mapping[str, Any]) -> MatchRunner:
    spec = find_game(game)
    for name in flatten(changes).keys() & spec.unused_settings.keys():
        advice = spec.unused_settings[name]
        raise InputError(f"{name} is only for organisers' scripts: use {advice}.")
    runner: MatchRunner = (spec.runner or CompiledRunner)(spec, changes)
    return runner


def _open_on_worker(files: list[Path], folder: Path, name: str, changes: Any) -> MatchRunner:
    folder.mkdir(parents=True, exist_ok=True)
    os.chdir(folder)  # The game may open its neighbours by paths from the working folder.
    return open_runner(f"{files[0]}:{name}", changes)
