"""Steps of the migration from format 1 that SQL cannot do."""

import itertools
import sqlite3
from contextlib import closing

import msgspec

from snakery.league.bot_files import BotFiles
from snakery.league.nicknames import drawn_nicknames
from snakery.players.handins import Student, Workspace
from snakery.players.handins.bot_choice import BotChooser, Upload


def upgrade_players(connection: sqlite3.Connection) -> None:
    """Format 1 kept one key of each roster's row, and took it for the name if there was none."""
    rows = connection.execute("SELECT * FROM players").fetchall()
    connection.execute("DROP TABLE players")
    connection.execute(
        """CREATE TABLE players (
            id INTEGER PRIMARY KEY, name TEXT NOT NULL, student BLOB, agent TEXT, team INTEGER,
            has_visited INTEGER NOT NULL DEFAULT 0, is_removed INTEGER NOT NULL DEFAULT 0
        )"""
    )
    taken = {row[1].casefold() for row in rows}
    stand_ins = (f"Student {n}" for n in itertools.count(1) if f"student {n}" not in taken)
    for player, name, id, agent, numbered_key, *flags in rows:
        key = (numbered_key or "").rpartition(" ")[0]
        student = Student("", id)
        if key and not id and (" " in key or (name.startswith(key) and "@" not in key)):
            student = Student(key)
        elif key and key != id:
            student = Student("", id, {"login": key})
        if name in student.identifiers or (key and "@" in name):
            name = next(stand_ins)
        row = player, name, None if agent else msgspec.json.encode(student), agent, *flags
        connection.execute("INSERT INTO players VALUES (?, ?, ?, ?, NULL, ?, ?)", row)


def draw_nicknames(connection: sqlite3.Connection) -> None:
    players = connection.execute("SELECT id FROM players WHERE agent IS NULL").fetchall()
    rows = ((name, player) for (player,), name in zip(players, drawn_nicknames(), strict=False))
    connection.executemany("UPDATE players SET nickname = ? WHERE id = ?", rows)


def keep_the_files_that_played(connection: sqlite3.Connection) -> None:
    """Format 1 chose a version's main file anew each time it played, without knowing the game."""
    ids = connection.execute("SELECT id FROM versions WHERE length(files)").fetchall()
    for version in ids:
        (stored,) = connection.execute(
            "SELECT files FROM versions WHERE id = ?", version
        ).fetchone()
        if not (bot := BotFiles.decode(stored)).others:
            continue
        with closing(Workspace()) as workspace:
            bot.write_to(folder := workspace.new_folder())
            chooser = BotChooser(workspace, None)
            chooser.servers = None  # Format 1 ran no servers.
            main = chooser.choose([Upload.of(folder)]).bot or bot.main
        statement = "UPDATE versions SET files = ? WHERE id = ?"
        connection.execute(statement, (BotFiles(main, bot.files).encode(), *version))


def upgrade_finals(connection: sqlite3.Connection) -> None:
    """Each finalist was one student, and the command named a folder in place of its list."""
    for final, stored, detail in connection.execute(
        "SELECT id, entries, detail FROM finals"
    ).fetchall():
        entries = [
            (one, name, [one], version) for one, name, _, version in msgspec.json.decode(stored)
        ]
        detail = detail.replace(f"/finals/{final}/bots", f"/finals/{final}/bots/final.entries")
        statement = "UPDATE finals SET entries = ?, detail = ? WHERE id = ?"
        connection.execute(statement, (msgspec.json.encode(entries), detail, final))


def upgrade_records(connection: sqlite3.Connection) -> None:
    """Format 1 added tie-breaks to the scores, and numbered a fault's game among its bot's own."""
    for version, stored in connection.execute("SELECT version, record FROM records").fetchall():
        record = msgspec.json.decode(stored)
        record["tie_breaks"] = [0] * len(record["scores"])
        record["faults"] = [fault | {"game": 0} for fault in record["faults"]]
        connection.execute(
            "UPDATE records SET record = ? WHERE version = ?",
            (msgspec.json.encode(record), version),
        )
