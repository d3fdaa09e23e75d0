"""The ladder's games that are kept for watching. Older ones make way for new ones."""

from typing import NamedTuple

import msgspec

from snakery.bots.output import Prints
from snakery.league.database import Database
from snakery.league.playing import Played
from snakery.league.submissions import Version
from snakery.prints import SeatPrints
from snakery.rules.result import result_of

LATEST_GAMES = 300
GAMES_EACH = 10
"""Besides the latest, this many of each player's games stay, and as many in which it failed."""
PRUNE_EVERY = 50


class Seating(NamedTuple):
    """One player's part in a game."""

    player: int
    number: int
    """The number of the version that played."""
    place: int
    score: str
    ending: str


class Game(NamedTuple):
    id: int
    time: float
    seats: list[Seating]
    """The best comes first. Practice opponents are left out."""


class GameLog:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, time: float, versions: list[Version], played: Played) -> None:
        database, standings = self._database, [outcome.standing for outcome in played.outcomes]
        game = database.change("INSERT INTO games VALUES (NULL, ?, ?)", time, played.replay)
        for place, seat, _, score, end in result_of([""] * len(standings), standings):
            if seat < len(versions):
                ending = "fault" if played.outcomes[seat].faults else end or "limit"
                seating = versions[seat].player, versions[seat].number, place, score, ending
                row = game, seat, *seating, msgspec.json.encode(played.prints.get(seat, {}))
                database.change("INSERT INTO seats VALUES (?, ?, ?, ?, ?, ?, ?, ?)", *row)
        if game % PRUNE_EVERY == 0:
            self._prune(game - LATEST_GAMES)

    def recent(self, count: int, player: int | None = None) -> list[Game]:
        """The latest games, of everyone or of one player."""
        own = "WHERE id IN (SELECT game FROM seats WHERE player = ?)" if player else ""
        rows = self._database.rows(
            f"SELECT id, time, {', '.join(Seating._fields)} FROM seats JOIN (SELECT id, time "
            f"FROM games {own} ORDER BY id DESC LIMIT ?) ON id = game ORDER BY id DESC, place",
            *filter(None, [player, count]),
        )
        games: dict[int, Game] = {}
        for game, time, *seating in rows:
            games.setdefault(game, Game(game, time, [])).seats.append(Seating(*seating))
        return list(games.values())

    def replay(self, game: int) -> bytes | None:
        return self._database.value("SELECT replay FROM games WHERE id = ?", game)  # type: ignore[no-any-return]

    def seats(self, game: int) -> tuple[dict[int, int], SeatPrints]:
        """Who had each seat, and what their bot printed."""
        rows = self._database.rows("SELECT seat, player, prints FROM seats WHERE game = ?", game)
        decode = msgspec.json.Decoder(Prints).decode
        return {row[0]: row[1] for row in rows}, {row[0]: decode(row[2]) for row in rows}

    def _prune(self, up_to: int) -> None:
        self._database.change(
            "DELETE FROM games WHERE id <= ? AND id NOT IN (SELECT game FROM (SELECT game, "
            "row_number() OVER (PARTITION BY player, ending = 'fault' ORDER BY game DESC) AS age "
            "FROM seats) WHERE age <= ?)",
            up_to,
            GAMES_EACH,
        )
        self._database.change("DELETE FROM seats WHERE game NOT IN (SELECT id FROM games)")
