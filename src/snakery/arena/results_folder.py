"""A contest's results folder, which stores each game as it ends so that a broken run can resume."""

import itertools
import re
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from snakery.arena.leaderboard import Leaderboard
from snakery.arena.match import MatchResult, Outcome
from snakery.arena.results import MatchLog, Results
from snakery.arena.schedule import Match, paired, position_for, schedule
from snakery.arena.verdict import Judge, Question
from snakery.errors import InputError
from snakery.players.handins.entry import NO_BOT
from snakery.prints import write_prints
from snakery.storage import files
from snakery.storage.folder_listing import RESULTS_DATABASE
from snakery.storage.format_errors import FileFormat
from snakery.storage.output_folder import FEEDBACK, PRINTS, REPLAYS, REPORT, OutputFolder
from snakery.style import without_graphics

FORMAT = FileFormat("results", 3, "use a new folder")
RESULTS_CSV, RESULTS_JSON, RESULTS_XLSX = "results.csv", "results.json", "results.xlsx"
REPORTS = (REPORT, RESULTS_CSV, RESULTS_JSON)
REPLAY_NAMES = "[0-9]" * 5 + "*.replay"

SCHEMA = f"""
    BEGIN;
    CREATE TABLE contest (identity TEXT NOT NULL);
    CREATE TABLE matches (
        round INTEGER, number INTEGER, players TEXT, outcomes TEXT, replay TEXT,
        PRIMARY KEY (round, number)
    );
    PRAGMA user_version = {FORMAT.version};
    COMMIT;
"""
MAX_RESULTS_BYTES = 1 << 28


class StoredMatch(NamedTuple):
    round: int
    players: list[str]
    outcomes: list[Outcome]
    replay: str
    """The replay's path, relative to the folder."""


class ResultsReader:
    """Reads a results folder."""

    def __init__(self, folder: Path, database: Path) -> None:
        self.folder = folder
        with self.explaining_errors():
            self._database = sqlite3.connect(database, 0, isolation_level=None)
            try:
                self._open()
            except BaseException:
                self.close()
                raise

    def _open(self) -> None:
        (self.version,) = self._database.execute("PRAGMA user_version").fetchone()
        FORMAT.check_version(self.folder, self.version)

    def close(self) -> None:
        self._database.close()

    @property
    def identity(self) -> dict[str, Any]:
        """The settings, seed and players of the stored games. It is empty if there are none."""
        with self.explaining_errors():
            query = "SELECT identity FROM contest"
            row = self._database.execute(query).fetchone() if self.rounds_begun() else None
            return msgspec.json.decode(str(row[0]), type=dict[str, Any]) if row else {}

    def rounds_begun(self) -> int:
        """How many rounds have a row or a replay, so that no replay without a row is lost."""
        with self.explaining_errors():
            query = "SELECT count(DISTINCT round) FROM matches"
            rows = self._database.execute(query).fetchone()[0] if self.version else 0
        labels = (re.split(r"\D", file.name)[0] for file in self.replay_files())
        return max([int(rows), *map(int, labels)])

    def replay_files(self) -> list[Path]:
        return sorted(self.folder.joinpath(REPLAYS).glob(REPLAY_NAMES))

    def matches(self) -> Iterator[StoredMatch]:
        """The matches so far, in the order of the schedule."""
        everyone = set(self.identity.get("players", ()))
        due, waiting = (0, 0), set(everyone)
        with self.explaining_errors():
            for row in self._database.execute("SELECT * FROM matches ORDER BY round, number"):
                *place, names, listed, replay = msgspec.convert(row, tuple[int, int, str, str, str])
                players = msgspec.json.decode(names, type=list[str])
                outcomes = msgspec.json.decode(listed, type=list[Outcome])
                seated = len(waiting.intersection(players)) == len(players) == len(outcomes) > 0
                if tuple(place) != due or not seated or not all(map(_has_all_measures, outcomes)):
                    raise sqlite3.DatabaseError(f"game {due[0] + 1} is missing or changed")
                yield StoredMatch(due[0], players, outcomes, replay)
                waiting.difference_update(players)
                due = (due[0], due[1] + 1) if waiting else (due[0] + 1, 0)
                waiting = waiting or set(everyone)

    @contextmanager
    def explaining_errors(self) -> Iterator[None]:
        """Turn errors of the disk and the database into messages that name the fix."""
        try:
            yield
        except (OSError, sqlite3.OperationalError) as error:
            if "locked" in str(error):
                raise InputError(f"Another run is using {self.folder}: let it finish.") from None
            if "no such" in str(error):
                raise FORMAT.damaged(self.folder, error) from None
            reason = getattr(error, "strerror", None) or error
            raise InputError(
                f"Cannot write to {self.folder} ({reason}). Finished games are kept: free some "
                "space or fix the permissions, and repeat the command to resume."
            ) from None
        except (sqlite3.DatabaseError, msgspec.DecodeError) as error:
            raise FORMAT.damaged(self.folder, error) from None


@contextmanager
def read_only(folder: Path) -> Iterator[ResultsReader]:
    """Read a copy of the database, since even reading an SQLite file writes beside it."""
    with tempfile.TemporaryDirectory(prefix="snakery-") as scratch:
        for name in (RESULTS_DATABASE, f"{RESULTS_DATABASE}-wal"):
            if (folder / name).is_file():
                shutil.copyfile(folder / name, Path(scratch, name))
        with closing(ResultsReader(folder, Path(scratch, RESULTS_DATABASE))) as stored:
            yield stored


class ResultsWriter(ResultsReader):
    """Opens or creates a results folder, and holds it against other runs until it is closed."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._output = folder, OutputFolder(folder)
        if not (folder / RESULTS_DATABASE).exists():
            self._output.refuse_to_overwrite(REPLAYS, PRINTS, FEEDBACK, *REPORTS)
        with self.explaining_errors():
            self._output.prepare()
        super().__init__(folder, folder / RESULTS_DATABASE)

    def _open(self) -> None:
        self._database.execute("PRAGMA locking_mode = EXCLUSIVE")
        super()._open()
        if self.version == 0:  # The file is new, has been emptied, or is not one of ours.
            self._output.refuse_to_overwrite(REPLAYS, *REPORTS)
            if self._database.execute("SELECT 1 FROM sqlite_master").fetchone():
                self._output.refuse_to_overwrite(RESULTS_DATABASE)
        for pragma in ("journal_mode = WAL", "synchronous = NORMAL"):
            self._database.execute(f"PRAGMA {pragma}")
        self._database.executescript("BEGIN EXCLUSIVE; COMMIT;")
        if self.version == 0:
            self._database.executescript(SCHEMA)
            self.version = FORMAT.version
        self._output.prepare(*REPORTS, RESULTS_XLSX, f"{REPLAYS}/*.replay")
        files.remove_leftovers(self.folder / PRINTS, "*.json")
        files.remove_leftovers(self.folder / FEEDBACK, "*.html")

    def begin_contest(self, identity: dict[str, Any], rounds: int) -> None:
        """Start this contest here, or make sure that it is the one that is stored."""
        encoded, begun = msgspec.json.encode(identity), self.rounds_begun()
        if not begun:
            with self.explaining_errors():
                self._database.execute("DELETE FROM contest")
                self._database.execute("INSERT INTO contest VALUES (?)", [encoded.decode()])
        elif not (stored := self.identity):
            raise FORMAT.damaged(self.folder, "it does not say what contest its games are from")
        else:
            check_same_identity(self._output, self._with_no_bot(stored), identity, "contest")
        if begun > rounds:
            raise InputError(
                f"{self.folder} holds {begun} games already: ask for as many, or use a new folder."
            )

    def _with_no_bot(self, identity: dict[str, Any]) -> dict[str, Any]:
        """Give today's fingerprint, NO_BOT, to the players of a format 1 folder who had no bot.

        That format seated them, and took a digest of their fault's wording as their fingerprint.
        """
        for game in itertools.takewhile(
            lambda one: self.version == 1 and not one.round, self.matches()
        ):
            for name, outcome in zip(game.players, game.outcomes, strict=True):
                if outcome.fault and outcome.fault.kind == "missing":
                    identity["players"][name] = NO_BOT
        return identity

    def add(self, match: Match, names: Sequence[str], played: MatchResult) -> str:
        """Store a match, and return its replay's path within the folder."""
        replay = replay_path(match.round, match.table, names)
        encoded = [msgspec.json.encode(part).decode() for part in (names, played.outcomes)]
        with self.explaining_errors():
            files.write_bytes(self.folder / replay, played.replay or b"")
            write_prints(self.folder / replay, played.prints)
            row = [match.round, match.table, *encoded, replay]
            self._database.execute("INSERT INTO matches VALUES (?, ?, ?, ?, ?)", row)
        return replay

    def write(self, name: str, content: bytes) -> None:
        with self.explaining_errors():
            (self.folder / name).parent.mkdir(exist_ok=True)
            files.write_bytes(self.folder / name, content, or_beside=True)


def replay_path(round: int, table: int, names: Sequence[str]) -> str:
    label = f"{round + 1:05}-{table + 1:03}"
    if len(names) == 1:
        label += "-" + re.sub(r"[^A-Za-z0-9]+", "_", names[0])[:40]
    return f"{REPLAYS}/{label}.replay"


def without_newer_settings(
    settings: dict[str, Any], stored: dict[str, Any], defaults: dict[str, Any]
) -> dict[str, Any]:
    """Leave out the settings that a folder is too old to know, if they have their defaults."""
    newer = settings.keys() - stored.keys()
    harmless = {name for name in newer & defaults.keys() if settings[name] == defaults[name]}
    return {name: value for name, value in settings.items() if name not in harmless}


def _has_all_measures(outcome: Outcome) -> bool:
    standing = outcome.standing
    return {"score", "length", "ticks", *standing.normalised} <= standing.measures.keys()


def check_same_identity(
    folder: OutputFolder, stored: dict[str, Any], asked: dict[str, Any], what: str
) -> None:
    """Refuse to add to games that were, or may have been, played on other terms."""
    if unproven := without_fingerprint(asked):
        raise InputError(
            f"{folder.path} holds games already, and there is no way to tell that "
            f"{_listed(unproven)} is unchanged: give --out a new folder. To be able to resume, "
            "give an agent a fingerprint() method and a server a `version`, and name a bot or "
            "a mode by its file."
        )
    if changed := _differences(stored, msgspec.json.decode(msgspec.json.encode(asked))):
        raise folder.refusal(f"holds another {what} (changed: {_listed(changed)})")


def without_fingerprint(identity: dict[str, Any]) -> list[str]:
    opponents = identity.get("compare", {}).get("against", {})
    fingerprints = {"the game": identity["game"], **identity["players"], **opponents}
    return [name for name, fingerprint in fingerprints.items() if fingerprint is None]


def _differences(old: dict[str, Any], new: dict[str, Any]) -> list[str]:
    changed = []
    for key in sorted(old.keys() | new.keys()):
        before, after = old.get(key), new.get(key)
        if isinstance(before, dict) and isinstance(after, dict):
            relevant = without_graphics if key == "settings" else dict
            changed += _differences(relevant(before), relevant(after))
        elif before != after or (key in old) != (key in new):
            changed.append(key)
    return changed


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:5]) + (", ..." if len(names) > 5 else "")


class Compared(msgspec.Struct):
    """What a comparison adds to the identity of a contest between its two players."""

    question: Question
    order: list[str]
    """The new player, the old one, and their opponents."""
    against: dict[str, str | None]
    board: int
    positions: list[dict[str, Any]]
    """Each position's settings, if the games start from positions."""


class Identity(msgspec.Struct):
    seed: int
    seats: int
    settings: dict[str, Any]
    players: dict[str, str | None]
    until_clear: bool | int = msgspec.field(name="--until-clear")
    byes: bool = False
    compare: Compared | None = None

    @property
    def names(self) -> list[str]:
        """All who take a seat, as the schedule numbers them."""
        return self.compare.order if self.compare else list(self.players)

    def settings_of(self, match: Match) -> dict[str, Any]:
        positions = self.compare.positions if self.compare else []
        return position_for(match.seed, positions or [self.settings])

    def new_leaderboard(self) -> Leaderboard:
        if self.compare:
            return Judge(self.compare.question, self.names[:2], self.seats == 2, {}).leaderboard
        return Leaderboard.of_contest(self.names, self.seats == 1, bool(self.until_clear), {})

    def schedule(self, rounds: int) -> Iterator[Match]:
        if how := self.compare:
            return paired(self.seats == 2, len(how.against), how.board, rounds, self.seed)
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
