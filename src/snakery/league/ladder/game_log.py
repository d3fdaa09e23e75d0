"""The ladder's games that are kept for watching. Older ones make way for new ones."""

from collections.abc import Collection
from typing import NamedTuple

import msgspec

from snakery.bots.faults import Fault
from snakery.bots.output import Prints
from snakery.league.database import Database
from snakery.league.playing import Played
from snakery.league.submissions import Version
from snakery.prints import SeatPrints
from snakery.rules.standing import result_of

LATEST_GAMES = 300
GAMES_EACH = 10
"""Besides the ladder's latest games, this many of each player's are kept, and as many failures."""
LINKED_VERSIONS = 5
"""For this many of each player's latest versions, the first game of each fault is kept too."""
PRUNE_EVERY = 50

GAMES_OF = "SELECT game FROM seats WHERE player = ?"
LINKED = (
    f"is_first_fault AND seats.number + {LINKED_VERSIONS} > "
    "(SELECT max(versions.number) FROM versions WHERE versions.player = seats.player)"
)


class Appearance(NamedTuple):
    """One player's part in a game."""

    player: int
    number: int
    """The number of the version that played."""
    place: int
    score: str
    ending: str


class LoggedGame(NamedTuple):
    id: int
    """Its number among all of the ladder's games, kept or not."""
    time: float
    seats: list[Appearance]
    """The best comes first. Practice opponents are left out."""


class NewGame(NamedTuple):
    id: int
    time: float
    versions: list[Version]
    """They are in order of seat."""
    played: Played
    first_faults: Collection[int]
    """The seats whose version failed in a way that no earlier kept game shows."""


class SeatFaults(NamedTuple):
    """One player's seat and faults in a game, which are private."""

    seat: int
    faults: list[Fault]


class GameLog:
    def __init__(self, database: Database) -> None:
        self._database, self._added = database, 0

    def add(self, game: NewGame) -> None:
        database, played, encode = self._database, game.played, msgspec.json.encode
        standings = [outcome.standing for outcome in played.outcomes]
        database.change("INSERT INTO games VALUES (?, ?, ?)", game.id, game.time, played.replay)
        for place, seat, _, score, end in result_of([""] * len(standings), standings):
            if seat < len(game.versions):
                version, faults = game.versions[seat], played.outcomes[seat].faults
                ending = "fault" if faults else end or "limit"
                appearance = version.player, version.number, place, score, ending
                private = encode(played.prints.get(seat, {})), encode(faults)
                row = game.id, seat, *appearance, *private, seat in game.first_faults
                database.change("INSERT INTO seats VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", *row)
        if self._added % PRUNE_EVERY == 0:
            self._prune()
        self._added += 1

    def last_number(self) -> int:
        return self._database.value("SELECT max(id) FROM games") or 0

    def get(self, game: int) -> LoggedGame | None:
        return next(iter(self._select("WHERE id = ?", game, 1)), None)

    def recent(self, count: int, player: int | None = None) -> list[LoggedGame]:
        """The latest games, of everyone or of one player."""
        if player:
            return self._select(f"WHERE id IN ({GAMES_OF})", player, count)
        return self._select("", count)

    def failures(self, player: int) -> list[LoggedGame]:
        """The latest games in which a player's bot failed."""
        return self._select(f"WHERE id IN ({GAMES_OF} AND ending = 'fault')", player, GAMES_EACH)

    def first_faults(self, version: Version) -> set[int]:
        """The games that are kept because each is the first to show a fault of this version."""
        query = f"SELECT game FROM seats WHERE player = ? AND number = ? AND {LINKED}"
        return {game for (game,) in self._database.rows(query, version.player, version.number)}

    def replay(self, game: int) -> bytes | None:
        return self._database.value("SELECT replay FROM games WHERE id = ?", game)  # type: ignore[no-any-return]

    def seats(self, game: int) -> tuple[dict[int, int], SeatPrints]:
        """Who had each seat, and what their bot printed."""
        rows = self._database.rows("SELECT seat, player, prints FROM seats WHERE game = ?", game)
        decode = msgspec.json.Decoder(Prints).decode
        return {row[0]: row[1] for row in rows}, {row[0]: decode(row[2]) for row in rows}

    def part(self, game: int, player: int) -> SeatFaults | None:
        query = "SELECT seat, faults FROM seats WHERE game = ? AND player = ?"
        for seat, faults in self._database.rows(query, game, player):
            return SeatFaults(seat, msgspec.json.decode(faults, type=list[Fault]))
        return None

    def _select(self, condition: str, *values: object) -> list[LoggedGame]:
        """The games that meet a condition, the latest first. The last of `values` limits them."""
        rows = self._database.rows(
            f"SELECT id, time, {', '.join(Appearance._fields)} FROM seats JOIN "
            f"(SELECT id, time FROM games {condition} ORDER BY id DESC LIMIT ?) ON id = game "
            "ORDER BY id DESC, place",
            *values,
        )
        games: dict[int, LoggedGame] = {}
        for game, time, *appearance in rows:
            games.setdefault(game, LoggedGame(game, time, [])).seats.append(Appearance(*appearance))
        return list(games.values())

    def _prune(self) -> None:
        self._database.change(
            f"""DELETE FROM games
            WHERE id NOT IN (SELECT id FROM games ORDER BY id DESC LIMIT ?)
            AND id NOT IN (SELECT game FROM seats WHERE {LINKED})
            AND id NOT IN (SELECT game FROM (
                SELECT game, row_number()
                OVER (PARTITION BY player, ending = 'fault' ORDER BY game DESC) AS age FROM seats
            ) WHERE age <= ?)""",
            LATEST_GAMES,
            GAMES_EACH,
        )
        self._database.change("DELETE FROM seats WHERE game NOT IN (SELECT id FROM games)")
