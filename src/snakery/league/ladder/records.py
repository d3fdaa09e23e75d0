"""How each version has done on the ladder, in space that does not grow with its games."""

from collections import Counter
from dataclasses import asdict, dataclass, field
from typing import Literal

import msgspec
from msgspec import Struct

from snakery.arena.field import MOST_DEFAULT_GAMES
from snakery.arena.leaderboard import Totals
from snakery.arena.results import FaultReport
from snakery.bots.faults import Fault
from snakery.league.database import Database
from snakery.league.playing import Contestant
from snakery.league.submissions import Version
from snakery.rules.standing import Standing
from snakery.stats import FEWEST_ROUNDS

WINDOW = MOST_DEFAULT_GAMES
"""Only a version's latest games count, since its earlier ones were against other versions."""
COST_DECAY = 0.7


class Record(Struct):
    status: Literal["untried", "playing", "cannot play"] = "untried"
    games: int = 0
    scores: list[float] = []
    """The scores of its latest games, the newest first."""
    tie_breaks: list[float] = []
    """For each score, the little that a quick win adds to it in a ranking. It is never shown."""
    newest_versions: list[int] = []
    """For each score, the id of the newest version that was then on the ladder."""
    cost: float = 0
    """The seconds that a game waits for it, as a moving average."""
    ends: dict[str, int] = {}
    faulty_games: int = 0
    faults: list[FaultReport] = []
    """The `game` of each is the ladder's number for a kept game that shows it, or else 0."""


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
        self._add_faults([fault] if fault else [], game=0)

    def add_game(
        self, game: int, standing: Standing, faults: list[Fault], waited: float, newest: int
    ) -> None:
        record, end, score = self.record, standing.end or "limit", standing.measures["score"]
        decay = COST_DECAY if record.games else 0
        record.cost = decay * record.cost + (1 - decay) * waited
        record.games += 1
        record.scores = [score, *record.scores[: WINDOW - 1]]
        record.tie_breaks = [standing.rank_key - score, *record.tie_breaks[: WINDOW - 1]]
        record.newest_versions = [newest, *record.newest_versions[: WINDOW - 1]]
        record.ends[end] = record.ends.get(end, 0) + 1
        self.fresh_games += 1
        record.faulty_games += bool(faults)
        self._add_faults(faults, game)

    def first_failed_in(self, game: int) -> bool:
        """Whether that game is the one that shows any of its faults."""
        return any(fault.game == game for fault in self.record.faults)

    def drop_games_before(self, version: int) -> None:
        """Stop counting the games from before a version came, but keep enough for a place."""
        record = self.record
        kept = max(FEWEST_ROUNDS, sum(newest >= version for newest in record.newest_versions))
        del record.scores[kept:], record.tie_breaks[kept:], record.newest_versions[kept:]

    def save(self, database: Database) -> None:
        row = self.version.id, msgspec.json.encode(self.record)
        database.change("REPLACE INTO records VALUES (?, ?)", *row)

    def _add_faults(self, faults: list[Fault], game: int) -> None:
        reports = self._totals.faults
        for fault in faults:
            self._totals.add_fault(fault, game)
            if (known := reports.get(fault.key)) and not known.game:  # No kept game shows it yet.
                reports[fault.key] = FaultReport(**asdict(fault), game=game, count=known.count)
            self.record.faults = list(reports.values())
