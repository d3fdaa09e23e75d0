"""Each student's latest comparison of two versions, which runs while they do other things."""

import sqlite3
import threading
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from typing import NamedTuple

import msgspec

from snakery.errors import InputError
from snakery.league.comparison import VersionsVerdict, compare
from snakery.league.database import Database
from snakery.league.playing import Contestant
from snakery.league.processes import explain
from snakery.league.rules import Rules
from snakery.league.sharing import Showing
from snakery.parallel import Pool
from snakery.prints import SeatPrints


class Comparison(NamedTuple):
    verdict: VersionsVerdict
    is_running: bool
    trouble: str | None
    """Why the site could not go on with it."""


class Comparisons:
    def __init__(self, database: Database, rules: Rules, pool: Pool) -> None:
        self._database, self._rules, self._pool = database, rules, pool
        self._lock = threading.RLock()
        self._running: dict[int, threading.Event] = {}
        """By player, the event that stops theirs."""

    def get(self, player: int) -> Comparison | None:
        is_running = player in self._running  # Read first, or its last verdict could be missed.
        query = "SELECT verdict, trouble FROM comparisons WHERE player = ?"
        for verdict, trouble in self._database.rows(query, player):
            return Comparison(
                msgspec.json.decode(verdict, type=VersionsVerdict), is_running, trouble
            )
        return None

    def game(self, player: int) -> Showing | None:
        """The first game that it counted."""
        query = "SELECT replay, prints FROM comparisons WHERE player = ? AND replay IS NOT NULL"
        for replay, prints in self._database.rows(query, player):
            printed = msgspec.json.decode(prints, type=SeatPrints)
            return Showing(replay, own_seats=[0, 1], prints=printed)
        return None

    def start(self, player: int, versions: list[Contestant], seed: int) -> None:
        """It takes the place of their last one."""
        verdict = msgspec.json.encode(VersionsVerdict([one.name for one in versions]))
        with self._lock:
            self.stop(player)
            statement = "REPLACE INTO comparisons (player, verdict) VALUES (?, ?)"
            self._database.change(statement, player, verdict, durable=False)
            stop = self._running[player] = threading.Event()
        threading.Thread(target=self._run, args=(player, versions, seed, stop), daemon=True).start()

    def stop(self, player: int) -> None:
        with self._lock:
            if stop := self._running.pop(player, None):
                stop.set()

    def _run(
        self, player: int, versions: list[Contestant], seed: int, stop: threading.Event
    ) -> None:
        def store(columns: str, *values: object) -> None:
            with self._lock:
                if not stop.is_set():
                    statement = f"UPDATE comparisons SET {columns} WHERE player = ?"
                    self._database.change(statement, *values, player, durable=False)

        owner = player, "background"  # It is counted apart, so that it delays no Try of theirs.
        try:
            for verdict, played in compare(self._pool, self._rules, versions, seed, owner, stop):
                if verdict.games == 1:
                    prints = msgspec.json.encode(played.prints)
                    store("replay = ?, prints = ?", played.replay, prints)
                store("verdict = ?", msgspec.json.encode(verdict))
        except (InputError, OSError, sqlite3.OperationalError, BrokenExecutor) as error:
            with suppress(sqlite3.OperationalError):
                store("trouble = ?", explain(error))
        finally:
            with self._lock:
                if not stop.is_set():
                    self.stop(player)
