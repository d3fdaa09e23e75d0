"""How each version has done on the ladder, in space that does not grow with its games."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

import msgspec
from msgspec import Struct

from snakery.arena.options import MOST_DEFAULT_GAMES
from snakery.arena.results import FaultReport
from snakery.arena.totals import Totals
from snakery.bots.faults import Fault
from snakery.league.database import Database
from snakery.league.playing import Contestant
from snakery.league.submissions import Version
from snakery.rules.standing import Standing
from snakery.stats.significance import FEWEST_ROUNDS

WINDOW = MOST_DEFAULT_GAMES
"""Only a version's latest games count, since its earlier ones were against other versions."""
COST_DECAY = 0.7


class Record(Struct):
    status: Literal["untried", "playing", "cannot play"] = "untried"
    games: int = 0
    scores: list[float] = []
    """Those of the latest games, the newest first."""
    newest_versions: list[int] = []
    """For each score, the id of the newest version that was then on the ladder."""
    cost: float = 0
    """The seconds that a game waits for it, as a moving average."""
    ends: dict[str, int] = {}
    faulty_games: int = 0
    faults: list[FaultReport] = []


def load_record(database: Database, version: int) -> Record | None:
    stored = database.value("SELECT record FROM records WHERE version = ?", version)
    return msgspec.json.decode(stored, type=Record) if stored else None


@dataclass(eq=False)
class Contender:
    """A player's last version, while it is on the ladder."""

    version: Version
    contestant: Contestant
    record: Record
    boards: int = 0
    """The games that it has been dealt and that have not ended."""
    fresh_games: int = 0
    """Its games since anyone last entered or left."""
    open_places: int = 1
    """The width of its range of places."""
    met: Counter[int] = field(default_factory=Counter)
    shown_at: float = 0
    """When one of its games was last kept for watching."""
    _totals: Totals = field(default_factory=Totals)

    def __post_init__(self) -> None:
        self._totals.faults = {(f.kind, f.file, f.line): f for f in self.record.faults}

    def seated(self) -> Contestant:
        return self.contestant._replace(probation=self._totals.probation)

    def add_trial(self, fault: Fault | None) -> None:
        self.record.status = "cannot play" if fault else "playing"
        self._add_faults([fault] if fault else [])

    def add_game(self, standing: Standing, faults: list[Fault], waited: float, newest: int) -> None:
        record, end = self.record, standing.end or "limit"
        decay = COST_DECAY if record.games else 0
        record.cost = decay * record.cost + (1 - decay) * waited
        record.games += 1
        record.scores = [standing.rank_key, *record.scores[: WINDOW - 1]]
        record.newest_versions = [newest, *record.newest_versions[: WINDOW - 1]]
        record.ends[end] = record.ends.get(end, 0) + 1
        self.fresh_games += 1
        record.faulty_games += bool(faults)
        self._add_faults(faults)

    def drop_games_before(self, version: int) -> None:
        """Stop counting those from before that version came, but keep enough for a place."""
        kept = max(FEWEST_ROUNDS, sum(newest >= version for newest in self.record.newest_versions))
        del self.record.scores[kept:], self.record.newest_versions[kept:]

    def save(self, database: Database) -> None:
        row = self.version.id, msgspec.json.encode(self.record)
        database.change("REPLACE INTO records VALUES (?, ?)", *row)

    def _add_faults(self, faults: list[Fault]) -> None:
        for fault in faults:
            self._totals.add_fault(fault, self.record.games)
            self.record.faults = list(self._totals.faults.values())
