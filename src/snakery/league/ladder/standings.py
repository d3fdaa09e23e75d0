"""The ladder's places, from the same test that `snakery run` uses."""

from collections.abc import Sequence

import msgspec
import numpy as np
from msgspec import Struct

from snakery.league.database import Database
from snakery.league.ladder.records import WINDOW, Contender
from snakery.stats import FEWEST_ROUNDS, Interval, clearly_better, mean_interval


class Row(Struct):
    """A version's line on the ladder. Once the next is submitted, it is a line of history."""

    games: int = 0
    can_play: bool = True
    faults: int = 0
    """The number of its games in which it failed."""
    rank: int = 0
    """Its position by mean score, from 1. It is 0 until it has played enough."""
    places: tuple[int, int] = (0, 0)
    """The best and the worst place that its games leave open."""
    out_of: int = 0
    score: float = 0
    interval: Interval = (0, 0)

    @property
    def place(self) -> str:
        best, worst = self.places
        return "" if not self.rank else str(best) if best == worst else f"{best}-{worst}"

    @property
    def figures(self) -> list[str]:
        """The score and the ends of its interval, as text."""
        digits = 2 if abs(self.score) < 10 else 1
        return [f"{value:z,.{digits}f}" for value in (self.score, *self.interval)]


def rank(field: Sequence[Contender], possible: Interval) -> dict[Contender, Row]:
    """Everyone's row. `possible` holds the lowest and the highest score."""
    rows = {
        one: Row(one.record.games, one.record.status != "cannot play", one.record.faulty_games)
        for one in field
    }
    placed = [one for one in field if one.record.games >= FEWEST_ROUNDS]
    placed.sort(key=lambda one: (-np.mean(one.record.scores), -np.mean(one.record.tie_breaks)))
    keys = np.full((len(placed), WINDOW), np.nan)
    for index, one in enumerate(placed):
        keys[index, : len(one.record.scores)] = np.add(one.record.scores, one.record.tie_breaks)
    better = np.triu(clearly_better(keys))
    for index, one in enumerate(placed):
        row, own = rows[one], np.array(one.record.scores)
        row.rank, row.out_of, row.score = index + 1, len(placed), float(own.mean())
        # Unlike a contest's, these are not widened to match their neighbours'. Each new version
        # would otherwise undo what is known of everyone else.
        row.places = 1 + int(better[:, index].sum()), len(placed) - int(better[index].sum())
        row.interval = mean_interval(row.score, float(own.var(ddof=1)), len(own), possible)
    return rows


def save_rows(database: Database, rows: dict[Contender, Row]) -> None:
    with database.transaction(durable=False):
        for one, row in rows.items():
            values = one.version.id, msgspec.msgpack.encode(row)
            database.change("REPLACE INTO standings VALUES (?, ?)", *values)
        database.set("rankings", (database.get("rankings") or 0) + 1)


def load_rows(database: Database, versions: Sequence[int]) -> list[Row]:
    query = f"SELECT * FROM standings WHERE version IN ({', '.join('?' * len(versions))})"
    stored = dict(database.rows(query, *versions))
    decode = msgspec.msgpack.Decoder(Row).decode
    return [decode(stored[version]) if version in stored else Row() for version in versions]
