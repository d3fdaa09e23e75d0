"""Marking the versions that count, in the background, on each player's share of the cores."""

import sqlite3
import threading
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from typing import Any, NamedTuple

from snakery.league import goal_games
from snakery.league.course import SECRET_SEED
from snakery.league.database import Database
from snakery.league.marks import Marks
from snakery.league.members import Members
from snakery.league.processes import explain
from snakery.league.submissions import Submissions, Version
from snakery.parallel import Pool

LOOK_SECONDS = 0.3
RETRY_SECONDS = 30
MOST_AT_ONCE = 32


class MarkingJob(NamedTuple):
    version: Version
    goal: int
    """Its index in the course."""


class Marker:
    """What is left to mark follows from the database alone, so a stop loses only a few games."""

    def __init__(self, database: Database, marks: Marks, pool: Pool) -> None:
        self._database, self._marks, self._pool = database, marks, pool
        self._revision, self._one_ended = -1, threading.Event()
        self._jobs: dict[int, list[MarkingJob]] = {}
        """By player, with the one who has waited longest first."""
        self._running: dict[int, tuple[MarkingJob, Any]] = {}
        self._failed: dict[MarkingJob, float] = {}
        self.trouble = ""
        """Why a goal could not be marked, through no fault of the bot."""

    def run(self, on_broken_pool: Callable[[], None]) -> None:
        with suppress(BrokenExecutor):
            while True:
                with suppress(sqlite3.OperationalError):  # The pages report a full disk.
                    self._collect()
                    self._catch_up()
                    self._start()
                self._one_ended.wait(LOOK_SECONDS)
                self._one_ended.clear()
        on_broken_pool()

    def _catch_up(self) -> None:
        """List the jobs anew if anything has changed, and drop those that no longer count."""
        if (revision := self._database.revision) == self._revision:
            return
        players = [one.id for one in Members(self._database).players() if not one.agent]
        self._jobs = {player: self._jobs_of(player) for player in players}
        for player, (job, future) in list(self._running.items()):
            if job not in self._jobs.get(player, ()):
                self._pool.cancel(future)
                del self._running[player]
        self._failed = {job: at for job, at in self._failed.items() if at > time.monotonic()}
        self._revision = revision

    def _jobs_of(self, player: int) -> list[MarkingJob]:
        marks = self._marks.progress(player).marks
        jobs = (
            MarkingJob(version, mark.number - 1) for mark in marks for version in mark.unmarked()
        )
        return list(dict.fromkeys(jobs))

    def _start(self) -> None:
        for player, jobs in self._jobs.items():
            job = next((one for one in jobs if self._failed.get(one, 0) < time.monotonic()), None)
            if job and player not in self._running and len(self._running) < MOST_AT_ONCE:
                if job.version not in Submissions(self._database).versions(job.version.player):
                    continue  # It has just been erased.
                files = Submissions(self._database).files(job.version.id)
                asked = files, job.goal, self._database.get(SECRET_SEED)
                future = self._pool.start(goal_games.mark, asked, [(player, "background")], True)
                future.add_done_callback(lambda _: self._one_ended.set())
                self._running[player] = job, future

    def _collect(self) -> None:
        for player, (job, future) in list(self._running.items()):
            if not future.done():
                continue
            del self._running[player]
            try:
                self._marks.record(*job, self._pool.finish(future))
            except BrokenExecutor:
                raise
            except Exception as error:  # One goal that cannot be played must hold up no other.
                self._failed[job] = time.monotonic() + RETRY_SECONDS
                self.trouble = f"Goal {job.goal + 1}: {explain(error) or repr(error)}"
            else:
                self._jobs[player] = [one for one in self._jobs.pop(player) if one != job]
                self._failed.pop(job, None)
                self.trouble = self.trouble if self._failed else ""
