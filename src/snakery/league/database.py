"""The SQLite file that holds all of a league's state, shared by the site and the ladder."""

import os
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from snakery.errors import InputError
from snakery.league import format_1
from snakery.storage.format_errors import FileFormat

FORMAT = FileFormat("league", 2, "restore it from a backup, or use a new folder")
FILE_NAME = "league.sqlite"
BUSY_SECONDS = 30
MAX_LOG_BYTES = 8 << 20

FORMAT_1 = """
    BEGIN;
    CREATE TABLE state (key TEXT PRIMARY KEY, value BLOB NOT NULL);
    CREATE TABLE players (
        id INTEGER PRIMARY KEY, name TEXT NOT NULL, student_id TEXT, agent TEXT, roster_key TEXT,
        has_visited INTEGER NOT NULL DEFAULT 0, is_removed INTEGER NOT NULL DEFAULT 0
    );
    CREATE TABLE secrets (hash BLOB PRIMARY KEY, role TEXT NOT NULL, player INTEGER);
    CREATE TABLE drafts (player INTEGER PRIMARY KEY, files BLOB NOT NULL);
    CREATE TABLE practice (player INTEGER PRIMARY KEY, report BLOB NOT NULL, page BLOB);
    CREATE TABLE versions (
        id INTEGER PRIMARY KEY, player INTEGER NOT NULL, number INTEGER NOT NULL,
        time REAL NOT NULL, files BLOB NOT NULL, UNIQUE (player, number)
    );
    CREATE TABLE records (version INTEGER PRIMARY KEY, record BLOB NOT NULL);
    CREATE TABLE standings (version INTEGER PRIMARY KEY, row BLOB NOT NULL);
    CREATE TABLE games (
        id INTEGER PRIMARY KEY AUTOINCREMENT, time REAL NOT NULL, replay BLOB NOT NULL
    );
    CREATE TABLE seats (
        game INTEGER, seat INTEGER, player INTEGER, number INTEGER, place INTEGER, score TEXT,
        ending TEXT, prints BLOB, PRIMARY KEY (game, seat)
    );
    CREATE INDEX seats_by_player ON seats (player, game, ending);
    CREATE TABLE finals (
        id INTEGER PRIMARY KEY, time REAL NOT NULL, seed INTEGER NOT NULL, games INTEGER,
        entries BLOB NOT NULL, status TEXT NOT NULL, detail TEXT NOT NULL DEFAULT ''
    );
    PRAGMA user_version = 1;
    COMMIT;
"""
"""A new league starts with these tables and is then migrated, so all leagues end up alike."""


TO_FORMAT_2: list[str | Callable[[sqlite3.Connection], None]] = [
    format_1.upgrade_players,
    format_1.keep_the_files_that_played,
    format_1.upgrade_finals,
    "ALTER TABLE seats ADD faults BLOB NOT NULL DEFAULT '[]'",
    "ALTER TABLE seats ADD is_first_fault INTEGER NOT NULL DEFAULT 0",
    format_1.upgrade_records,
    # Earlier drafts. `digests` maps each file's name to its content in `draft_files`.
    "ALTER TABLE drafts ADD COLUMN serials TEXT NOT NULL DEFAULT '{}'",
    """CREATE TABLE earlier_drafts (
        id INTEGER PRIMARY KEY AUTOINCREMENT, player INTEGER NOT NULL, time REAL NOT NULL,
        reason TEXT NOT NULL, excerpt TEXT NOT NULL, writer TEXT NOT NULL, serial INTEGER NOT NULL,
        main TEXT NOT NULL, digests TEXT NOT NULL
    )""",
    "CREATE INDEX earlier_drafts_by_player ON earlier_drafts (player)",
    """CREATE TABLE draft_files (
        player INTEGER, digest TEXT, content BLOB NOT NULL, PRIMARY KEY (player, digest)
    )""",
    """CREATE TABLE comparisons (
        player INTEGER PRIMARY KEY, verdict BLOB NOT NULL, trouble TEXT, replay BLOB, prints BLOB
    )""",
    "ALTER TABLE finals ADD ends_at REAL",
    "ALTER TABLE finals ADD note TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE players ADD nickname TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE players ADD is_erased INTEGER NOT NULL DEFAULT 0",
    format_1.draw_nicknames,
    "CREATE TABLE past_teams (player INTEGER, team INTEGER, PRIMARY KEY (player, team))",
    # The versions that have not passed a trial. Format 1 knew of these only from the ladder.
    "CREATE TABLE trials (version INTEGER PRIMARY KEY, fault BLOB)",
    """INSERT INTO trials
        SELECT version, json_extract(CAST(record AS TEXT), '$.faults[0]') FROM records
        JOIN versions ON versions.id = version JOIN players ON players.id = player
        WHERE agent IS NULL AND json_extract(CAST(record AS TEXT), '$.status') = 'cannot play'""",
    # Goals. A league that is under way gets none unasked, since its class was set another task.
    """INSERT INTO state SELECT 'goals', '"none"' FROM state WHERE key = 'rules'""",
    """CREATE TABLE verdicts (
        player INTEGER, version INTEGER, goal TEXT, verdict BLOB NOT NULL,
        PRIMARY KEY (player, version, goal)
    )""",
    "CREATE TABLE checks (player INTEGER PRIMARY KEY, page BLOB)",
    "CREATE TABLE extensions (player INTEGER PRIMARY KEY, seconds REAL NOT NULL)",
    """CREATE TABLE choices (
        turn INTEGER PRIMARY KEY AUTOINCREMENT, player INTEGER NOT NULL,
        version INTEGER NOT NULL UNIQUE, latest INTEGER NOT NULL
    )""",
    """CREATE TABLE activity (
        player INTEGER PRIMARY KEY, time REAL NOT NULL, error TEXT NOT NULL,
        setbacks INTEGER NOT NULL
    )""",
    """INSERT INTO activity
        SELECT player, max(time), '', 0 FROM versions WHERE time GROUP BY player""",
]
"""The steps of the migration: single SQL statements, or functions for what SQL cannot do."""


class Database:
    """Any thread may use it. Reading has a connection of its own, so it never waits for a write."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.path = folder, folder / FILE_NAME
        os.close(os.open(self.path, os.O_CREAT | os.O_RDWR, 0o600))  # It holds students' work.
        self._read_lock, self._write_lock = threading.Lock(), threading.RLock()
        try:
            self._reader, self._writer = self._connect(), self._connect()
            self._prepare()
        except sqlite3.OperationalError as error:
            raise InputError(cannot_store(error)) from None
        except sqlite3.DatabaseError as error:
            raise FORMAT.damaged(self.path, error) from None

    def close(self) -> None:
        self._reader.close()
        self._writer.close()

    def rows(self, query: str, *values: Any) -> list[Any]:
        """Read what has been committed."""
        with self._read_lock:
            return self._reader.execute(query, values).fetchall()

    def value(self, query: str, *values: Any) -> Any:
        """The first column of the first row, or None if there is none."""
        return next((row[0] for row in self.rows(query, *values)), None)

    @contextmanager
    def transaction(self, durable: bool = True) -> Iterator[None]:
        """Keep all the changes in the block, or none. Other writers wait meanwhile.

        Any transaction survives a killed process. A durable one also survives a power cut.
        """
        with self._write_lock:
            if self._writer.in_transaction:
                yield
                return
            self._writer.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            self._writer.execute("BEGIN IMMEDIATE")
            with self._writer:
                yield

    def change(self, statement: str, *values: Any, durable: bool = True) -> int:
        """Run a statement, and return the id of the row that it inserted, if it did."""
        with self.transaction(durable):
            return self._writer.execute(statement, values).lastrowid or 0

    def get(self, key: str, kind: Any = Any) -> Any:
        stored = self.value("SELECT value FROM state WHERE key = ?", key)
        return None if stored is None else msgspec.json.decode(stored, type=kind)

    def set(self, key: str, value: Any) -> None:
        self.change("REPLACE INTO state VALUES (?, ?)", key, msgspec.json.encode(value))

    @property
    def revision(self) -> int:
        """A number that rises when a player or a version changes, so that others can notice."""
        return self.get("revision") or 0

    @contextmanager
    def revising(self) -> Iterator[None]:
        with self.transaction():
            yield
            self.set("revision", self.revision + 1)

    def wipe_deleted(self) -> None:
        """Write the file afresh and empty its log, since both keep what was deleted from them."""
        with self._write_lock:
            self._writer.execute("VACUUM")
            if self._writer.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                raise InputError(f"Another program is reading {self.path}: close it.")

    def _connect(self) -> sqlite3.Connection:
        return sqlite3.connect(
            self.path, BUSY_SECONDS, isolation_level=None, check_same_thread=False
        )

    def _prepare(self) -> None:
        version = self.value("PRAGMA user_version")
        FORMAT.check_version(self.path, version)
        if not version and self.value("SELECT 1 FROM sqlite_master"):
            raise InputError(f"{self.path} is not Snakery's: use another folder.")
        self._writer.execute("PRAGMA journal_mode = WAL")
        self._writer.execute(f"PRAGMA journal_size_limit = {MAX_LOG_BYTES}")
        if not version:
            self._writer.executescript(FORMAT_1)
        if version < 2:
            self._migrate()

    def _migrate(self) -> None:
        """It is one transaction, so a league that is stopped meanwhile stays in format 1."""
        with self.transaction():
            for step in TO_FORMAT_2:
                if isinstance(step, str):
                    self._writer.execute(step)
                else:
                    step(self._writer)
            self._writer.execute("PRAGMA user_version = 2")


def cannot_store(error: Exception) -> str:
    reason = getattr(error, "strerror", None) or error
    return f"The league cannot write to its disk ({reason}): the organiser has to free some space."
