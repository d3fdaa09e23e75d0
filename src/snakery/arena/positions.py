"""Games that start from a folder of saved positions. A game's seed chooses its position."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from snakery.agents.base import Agent
from snakery.arena.match import MatchResult, MatchRunner, open_runner
from snakery.arena.schedule import position_for
from snakery.errors import InputError
from snakery.players.seats import Entrant, Seat, Spectator
from snakery.rules.standing import Bounds
from snakery.settings import MAX_POSITION_BYTES, POSITION, flatten
from snakery.storage import files
from snakery.storage.folder_listing import visible_children

SUFFIXES = (".json", ".txt")
MAX_POSITIONS = 5000


class PositionsRunner(MatchRunner):
    """Plays each game from one of the positions. Its `settings` are those of the first."""

    def __init__(self, game: Any, changes: Mapping[str, Any], folder: Path) -> None:
        usual = open_runner(game, changes)
        if POSITION in flatten(changes):
            raise InputError("--positions gives the games their starts: leave out the position.")
        if usual.spec.runner or not hasattr(usual.settings, POSITION):
            raise InputError(f"{usual.name} cannot start from a position: leave out --positions.")
        found = _files_in(folder)
        self.__setstate__([_starting_at(file, usual, changes) for file in found])
        for file, runner in zip(found, self.runners, strict=True):
            if runner.seats != self.seats:
                raise InputError(
                    f"{found[0].name} and {file.name} have different numbers of snakes: keep "
                    "each kind in a folder of its own."
                )

    def __reduce_ex__(self, protocol: Any) -> Any:
        """Pickle it as its runners, each of which can take a user's game to a cluster."""
        return object.__new__, (PositionsRunner,), self.runners

    def __setstate__(self, runners: list[MatchRunner]) -> None:
        self.runners, first = runners, runners[0]
        self.spec, self.name, self.settings = first.spec, first.name, first.settings
        self.seats, self.solo = first.seats, first.solo

    def warm_up(self, agents: Sequence[Agent], seats: int, by_ticks: bool) -> None:
        for runner in self.runners:
            runner.warm_up(agents, seats, by_ticks)

    def play(
        self, entrants: Sequence[Entrant], seed: int, record: bool, spectator: Spectator | None
    ) -> MatchResult:
        return position_for(seed, self.runners).play(entrants, seed, record, spectator)

    def ask_first_move(self, entrant: Entrant, seed: int, seats: int) -> list[Seat]:
        return position_for(seed, self.runners).ask_first_move(entrant, seed, seats)

    def bounds(self, seats: int) -> Bounds:
        each = [runner.bounds(seats) for runner in self.runners]
        return {
            name: (min(one[name][0] for one in each), max(one[name][1] for one in each))
            for name in each[0]
        }


def _files_in(folder: Path) -> list[Path]:
    found = [file for file in visible_children(folder) if file.suffix.lower() in SUFFIXES]
    if not 1 <= len(found) <= MAX_POSITIONS:
        raise InputError(
            f"{folder} holds {len(found):,} positions: give a folder of 1 to {MAX_POSITIONS:,} "
            ".json or .txt files, as `snakery position` saves them."
        )
    return found


def _starting_at(file: Path, usual: MatchRunner, changes: Mapping[str, Any]) -> MatchRunner:
    try:
        if not (text := files.read_text(file, MAX_POSITION_BYTES)).strip():
            raise InputError("It is empty: save it again.")
        runner = open_runner(usual.spec, {**changes, POSITION: text})
        if usual.spec.new(runner.settings, 0).done:
            raise InputError("Its game is over: save an earlier tick.")
    except InputError as error:
        raise InputError(f"{file} is no position to start from. {error}") from None
    return runner
