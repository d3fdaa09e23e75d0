"""Each student's draft, and every version that they have submitted."""

import time
from typing import NamedTuple

from snakery.errors import InputError
from snakery.league import quotas
from snakery.league.bot_files import BotFiles
from snakery.league.database import Database


class Version(NamedTuple):
    id: int
    player: int
    number: int
    """Counted from 1 for each player."""
    time: float


class Submissions:
    def __init__(self, database: Database) -> None:
        self._database = database

    @property
    def deadline(self) -> float | None:
        return self._database.get("deadline", float | None)  # type: ignore[no-any-return]

    @deadline.setter
    def deadline(self, moment: float | None) -> None:
        self._database.set("deadline", moment)

    @property
    def are_closed(self) -> bool:
        return (deadline := self.deadline) is not None and time.time() > deadline

    def draft(self, player: int) -> BotFiles | None:
        stored = self._database.value("SELECT files FROM drafts WHERE player = ?", player)
        return BotFiles.decode(stored) if stored else None

    def save_draft(self, player: int, files: BotFiles) -> None:
        statement = "REPLACE INTO drafts VALUES (?, ?)"
        self._database.change(statement, player, files.encode(), durable=False)

    def versions(self, player: int) -> list[Version]:
        """A player's versions, the latest first."""
        return self._select("WHERE player = ? ORDER BY number DESC", player)

    def version(self, player: int, number: int) -> Version | None:
        return next(iter(self._select("WHERE player = ? AND number = ?", player, number)), None)

    def latest(self) -> dict[int, Version]:
        """The last version of each player who has one and has not been removed."""
        found = self._select(
            "WHERE (player, number) IN (SELECT id, (SELECT max(number) FROM versions "
            "WHERE player = players.id) FROM players WHERE NOT is_removed)"
        )
        return {version.player: version for version in found}

    def files(self, version: int) -> BotFiles:
        query = "SELECT files FROM versions WHERE id = ?"
        return BotFiles.decode(self._database.value(query, version))

    def submit(self, player: int, files: BotFiles) -> tuple[int, bool]:
        """Return the version's number once it is on the disk, and whether it is a new one."""
        encoded = files.encode()
        with self._database.revising():
            if self.are_closed:
                raise InputError("The deadline has passed. Your last version stays entered.")
            earlier = self.versions(player)
            if earlier and self.files(earlier[0].id) == files:
                return len(earlier), False
            query = "SELECT total(length(files)) FROM versions WHERE player = ?"
            used = self._database.value(query, player)
            if len(earlier) >= quotas.VERSIONS or used + len(encoded) > quotas.STORAGE_BYTES:
                raise InputError(
                    f"You may keep {quotas.VERSIONS} versions and {quotas.STORAGE_BYTES >> 20} MB, "
                    "and this one does not fit. Your last version stays entered."
                )
            row = player, len(earlier) + 1, time.time(), encoded
            self._database.change("INSERT INTO versions VALUES (NULL, ?, ?, ?, ?)", *row)
            self.save_draft(player, files)
        return len(earlier) + 1, True

    def _select(self, condition: str, *values: object) -> list[Version]:
        query = f"SELECT {', '.join(Version._fields)} FROM versions {condition}"
        return list(map(Version._make, self._database.rows(query, *values)))
