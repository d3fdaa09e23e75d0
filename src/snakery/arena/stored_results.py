"""Reading the `Results` of a contest back from its folder."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from snakery.arena.game_rows import MatchLog
from snakery.arena.results import Results
from snakery.arena.results_folder import RESULTS_JSON, read_only
from snakery.arena.schedule import Match, schedule
from snakery.errors import InputError
from snakery.storage import files
from snakery.storage.folder_listing import RESULTS_DATABASE

MAX_RESULTS_BYTES = 1 << 28


class Identity(msgspec.Struct):
    seed: int
    seats: int
    settings: dict[str, Any]
    players: dict[str, str | None]
    until_clear: bool | int = msgspec.field(name="--until-clear")
    byes: bool = False

    def schedule(self, rounds: int) -> Iterator[Match]:
        return schedule(len(self.players), self.seats, rounds, self.seed, byes=self.byes)


def load_results(folder: Path) -> Results:
    if not (folder / RESULTS_DATABASE).is_file():
        raise InputError(f"{folder} is not a results folder: name one that `run --out` wrote.")
    with read_only(folder) as stored:
        results, log = read_ranking(folder), MatchLog(folder)
        if results.games:
            with stored.explaining_errors():
                identity = msgspec.convert(stored.identity, Identity)
            games, results.seats = stored.matches(), identity.seats  # Format 1 did not publish it.
            for match in identity.schedule(results.games):
                if (game := next(games, None)) is None:
                    raise InputError(f"{folder} has lost some of its games: repeat the run.")
                log.add(match, game.players, game.outcomes, game.replay)
    results.match_log = log.finish()
    return results


def read_ranking(folder: Path) -> Results:
    if not (path := folder / RESULTS_JSON).exists():
        raise InputError(f"The contest in {path.parent} did not finish: repeat the run to resume.")
    try:
        results = msgspec.json.decode(files.read_bytes(path, MAX_RESULTS_BYTES), type=Results)
        if not results.players:
            raise msgspec.DecodeError("it has no players")
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"{path} is damaged ({error}): repeat the run to write it.") from None
    return results
