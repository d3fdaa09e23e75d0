"""What each player last did in the editor, from which the organiser sees who is stuck."""

import time
from typing import NamedTuple

from snakery.arena.results import FaultReport
from snakery.league.database import Database

STUCK_AFTER = 4
ERROR_LENGTH = 300


class Activity(NamedTuple):
    time: float = 0
    error: str = ""
    """The error in their last Try, Check or Submit, if it had one."""
    setbacks: int = 0
    """How many of their latest runs in a row have failed or missed a goal."""

    @property
    def is_stuck(self) -> bool:
        return self.setbacks >= STUCK_AFTER


class Activities:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> dict[int, Activity]:
        rows = self._database.rows("SELECT player, time, error, setbacks FROM activity")
        return {player: Activity(*rest) for player, *rest in rows}

    def note(self, player: int) -> None:
        self._database.change(
            "INSERT INTO activity VALUES (?1, ?2, '', 0) "
            "ON CONFLICT (player) DO UPDATE SET time = ?2",
            *(player, time.time()),
            durable=False,
        )

    def note_run(self, player: int, faults: list[FaultReport], met: bool | None = None) -> None:
        """Note a run.

        A clean Try resets the setbacks after an error, but not after a missed goal.
        """
        error = f"{faults[0].message[:ERROR_LENGTH]} ({faults[0].where})" if faults else ""
        if met or (met is None and not faults):
            setbacks = "0" if met else "setbacks * (error = '')"
        else:
            setbacks = "setbacks + 1"
        with self._database.transaction(durable=False):
            self.note(player)
            statement = f"UPDATE activity SET error = ?, setbacks = {setbacks} WHERE player = ?"
            self._database.change(statement, error, player)
