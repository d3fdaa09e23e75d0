"""Every version that the students have submitted, and which of them are entered."""

import dataclasses
import time
from typing import NamedTuple

import msgspec

from snakery.arena.results import FaultReport
from snakery.bots.faults import Fault
from snakery.errors import InputError
from snakery.league import quotas
from snakery.league.bot_files import BotFiles
from snakery.league.database import Database
from snakery.players.handins.entry import Quota

DAY = 24 * 3600

PREFERENCE = """
    coalesce((SELECT latest FROM choices WHERE version = versions.id), number) DESC,
    (SELECT turn FROM choices WHERE version = versions.id) DESC
"""
"""Later versions go first. One that the organiser chose ranks as if submitted again then."""
ENTERED = f"""(
    SELECT id FROM versions LEFT JOIN trials ON version = id
    WHERE player = players.id AND (version IS NULL OR fault IS NOT NULL)
    ORDER BY version IS NULL DESC, {PREFERENCE} LIMIT 1
)"""
"""The id of the version that is entered for a row of `players`.

`trials` has a row for each version that has not passed. It has no fault while the version waits.
"""


class Version(NamedTuple):
    id: int
    player: int
    number: int
    """Counted from 1 for each player."""
    time: float


class Submissions:
    """A version is stored as it arrives, and is entered once it has passed its trial."""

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
        return self.are_closed_to(None)

    def deadline_for(self, player: int | None) -> float | None:
        deadline = self.deadline
        return None if deadline is None else deadline + self.extension(player)

    def are_closed_to(self, player: int | None) -> bool:
        return (deadline := self.deadline_for(player)) is not None and time.time() > deadline

    def extension(self, player: int | None) -> float:
        """The seconds by which their dates are later. A team has the longest of its students'."""
        query = "SELECT max(seconds) FROM extensions JOIN players ON id = player"
        return self._database.value(f"{query} WHERE ? IN (id, team)", player) or 0

    def extend(self, player: int, seconds: float) -> None:
        """Give a player an extension. A team's students each get it too, and keep it on leaving."""
        with self._database.revising():
            statement = "REPLACE INTO extensions SELECT id, ? FROM players WHERE ? IN (id, team)"
            self._database.change(statement, seconds, player)

    def choose(self, version: Version) -> None:
        """Enter an earlier version, until its player submits another."""
        with self._database.revising():
            if version not in self.able_to_play(version.player):
                raise InputError(f"Version {version.number} has not passed its trial.")
            row = version.player, version.id, len(self.versions(version.player))
            self._database.change("REPLACE INTO choices VALUES (NULL, ?, ?, ?)", *row)

    def able_to_play(self, player: int) -> list[Version]:
        """The entered version, and then those that it took the place of.

        For a team, those that its students had entered alone come last.
        """
        passed = "id NOT IN (SELECT version FROM trials)"
        students = "player IN (SELECT id FROM players WHERE team = ?)"
        return [
            *self._select(f"WHERE player = ? AND {passed} ORDER BY {PREFERENCE}", player),
            *self._select(f"WHERE {students} AND {passed} ORDER BY player, {PREFERENCE}", player),
        ]

    def versions(self, player: int) -> list[Version]:
        """A player's versions, the latest first."""
        return self._select("WHERE player = ? ORDER BY number DESC", player)

    def version(self, player: int, number: int) -> Version | None:
        return next(iter(self._select("WHERE player = ? AND number = ?", player, number)), None)

    def entered(self, player: int) -> Version | None:
        """The last version that passed its trial, or else the last that failed it."""
        found = self._select(f"WHERE id = (SELECT {ENTERED} FROM players WHERE id = ?)", player)
        return next(iter(found), None)

    def latest(self) -> dict[int, Version]:
        """The entered version of each player who has one and has not been removed."""
        found = self._select(
            f"WHERE id IN (SELECT {ENTERED} FROM players WHERE NOT is_removed AND team IS NULL)"
        )
        return {version.player: version for version in found}

    def files(self, version: int) -> BotFiles:
        query = "SELECT files FROM versions WHERE id = ?"
        return BotFiles.decode(self._database.value(query, version))

    def submit(
        self, player: int, files: BotFiles, upload: Quota = quotas.UPLOAD
    ) -> tuple[Version, bool]:
        """Return the version once it is on the disk, and whether it is a new one."""
        if self.are_closed_to(player):  # Waiting for the disk or the trial does not make it late.
            raise InputError("The deadline has passed. Your last version stays entered.")
        arrived, encoded = time.time(), files.encode()
        with self._database.transaction():
            earlier = self.versions(player)
            query = f"WHERE player = ? ORDER BY {PREFERENCE} LIMIT 1"
            is_overruled = earlier[:1] != self._select(query, player)
            if earlier and not is_overruled and self.files(earlier[0].id) == files:
                # One that failed gets another trial, since a busy machine may have made it slow.
                statement = "UPDATE trials SET fault = NULL WHERE version = ?"
                self._database.change(statement, earlier[0].id)
                return earlier[0], False
            query = "SELECT total(length(files)) FROM versions WHERE player = ?"
            used = self._database.value(query, player)
            room, needed = quotas.in_proportion(quotas.STORAGE_BYTES, upload), used + len(encoded)
            if len(earlier) >= quotas.VERSIONS or needed > room:
                raising = f" {quotas.how_to_raise(upload.size + 2**20)}" * (needed > room)
                raise InputError(
                    f"You may keep {quotas.VERSIONS} versions and {room >> 20} MB, and this one "
                    f"does not fit. Your last version stays entered.{raising}"
                )
            row = player, len(earlier) + 1, arrived
            new = self._database.change(
                "INSERT INTO versions VALUES (NULL, ?, ?, ?, ?)", *row, encoded
            )
            self._database.change("INSERT INTO trials VALUES (?, NULL)", new)
        return Version(new, *row), True

    def copy_all(self, source: int, player: int) -> None:
        """Add the versions of `source` that a player lacks, after their own."""
        own = self.versions(player)
        times, number = {one.time for one in own}, len(own)
        entered = self.entered(source)
        for version in sorted(self.versions(source), key=lambda one: (one == entered, one.number)):
            # The entered one is copied in any case, unless it is the player's latest already.
            if version.time in times and (version != entered or own[0].time == version.time):
                continue
            new = self._database.change(
                "INSERT INTO versions SELECT NULL, ?, ?, time, files FROM versions WHERE id = ?",
                *(player, number := number + 1, version.id),
            )
            statement = "INSERT INTO trials SELECT ?, fault FROM trials WHERE version = ?"
            self._database.change(statement, new, version.id)

    def waiting(self) -> list[Version]:
        """The versions whose trial has not ended, the latest first."""
        untried = "SELECT version FROM trials WHERE fault IS NULL"
        return self._select(f"WHERE id IN ({untried}) ORDER BY id DESC")

    def failures(self, player: int) -> dict[int, FaultReport]:
        """Why a player's versions failed their trials, by their ids."""
        query = "SELECT id, fault FROM versions JOIN trials ON version = id WHERE player = ?"
        decode = msgspec.json.Decoder(FaultReport).decode
        return {one: decode(fault) for one, fault in self._database.rows(query, player) if fault}

    def record_trial(self, version: Version, fault: Fault | None) -> None:
        with self._database.revising():
            if fault:
                report = msgspec.json.encode(FaultReport(**dataclasses.asdict(fault), game=0))
                self._database.change("REPLACE INTO trials VALUES (?, ?)", version.id, report)
            else:
                self._database.change("DELETE FROM trials WHERE version = ?", version.id)
                # The ladder may hold an earlier trial of it that failed.
                self._database.change("DELETE FROM records WHERE version = ?", version.id)

    def forget_failures(self) -> None:
        """Have every version that failed tried again."""
        self._database.change("UPDATE trials SET fault = NULL")

    def _select(self, condition: str, *values: object) -> list[Version]:
        query = f"SELECT {', '.join(Version._fields)} FROM versions {condition}"
        return list(map(Version._make, self._database.rows(query, *values)))
