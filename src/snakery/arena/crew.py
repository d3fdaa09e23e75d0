"""Playing matches on several cores, with the results coming back in order."""

import multiprocessing
import os
import signal
import sys
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import contextmanager
from itertools import islice
from typing import Any

from snakery.arena.referee import Fixture, Referee
from snakery.arena.schedule import Match
from snakery.arena.venues import Played
from snakery.errors import InputError
from snakery.hosting.launcher import close_nursery

FORKS = sys.platform == "linux"
"""A fork inherits the loaded kernels and the user's classes. Elsewhere jobs are threads."""
UNIT_SECONDS = 0.1
MAX_UNIT = 500

Unit = tuple[list[Played], float]
Submit = Callable[[list[Fixture]], "Future[Unit]"]


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def play_in_order(
    referee: Referee, matches: Iterator[Match], terms: Callable[[Match], Fixture], jobs: int
) -> Generator[tuple[Match, Played], None, None]:
    """Each match's result, exactly as if they had been played one after another.

    `terms` may depend on the results so far. A match that was started on terms which then
    changed is played again.
    """
    if jobs == 1:
        yield from ((match, referee.play(terms(match))) for match in matches)
        return
    with _crew(referee, jobs) as submit:
        under_way: deque[tuple[list[Fixture], Future[Unit]]] = deque()
        size, ahead = 1, jobs
        while True:
            while len(under_way) < ahead and (unit := list(map(terms, islice(matches, size)))):
                under_way.append((unit, submit(unit)))
            if not under_way:
                return
            unit, future = under_way.popleft()
            results, seconds = future.result()
            for fixture, played in zip(unit, results, strict=True):
                if (now := terms(fixture.match)) != fixture:
                    (played,), _ = submit([now]).result()
                yield fixture.match, played
            # Quick games go out in bulk, and further ahead, so that no core waits for a slow one.
            size = max(1, min(2 * size, MAX_UNIT, int(len(unit) * UNIT_SECONDS / (seconds + 1e-9))))
            if not any(
                outcome.fault and outcome.fault.kind == "timeout" for outcome in played.outcomes
            ):
                ahead = min(ahead + 1, 3 * jobs)


def _play_unit(referee: Referee, unit: list[Fixture]) -> Unit:
    began = time.perf_counter()
    return [referee.play(fixture) for fixture in unit], time.perf_counter() - began


@contextmanager
def _crew(referee: Referee, jobs: int) -> Iterator[Submit]:
    from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

    executor: Executor
    if not FORKS:
        executor = ThreadPoolExecutor(jobs)
        try:
            yield lambda unit: executor.submit(_play_unit, referee, unit)
        finally:
            referee.venue.closing.set()
            executor.shutdown(cancel_futures=True)
        return

    lifeline, held_end = os.pipe()
    context = multiprocessing.get_context("fork")
    executor = ProcessPoolExecutor(jobs, context, _start_job, (referee, lifeline, held_end))
    try:
        with warnings.catch_warnings():  # of forking beside threads, which jobs never call on
            warnings.simplefilter("ignore", DeprecationWarning)
            executor.submit(int)
        yield lambda unit: executor.submit(_play_in_job, unit)
    except BrokenExecutor:
        raise InputError("A game's process was killed: lower --jobs if memory is short.") from None
    finally:
        os.close(held_end)
        executor.shutdown()
        os.close(lifeline)


_job: dict[str, Any] = {}


def _start_job(referee: Referee, lifeline: int, held_end: int) -> None:
    """The job leaves when the lifeline closes, which even kill -9 of the parent brings about."""

    def leave_with_parent() -> None:
        os.read(lifeline, 1)
        close_nursery()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.close(held_end)
    _job["referee"] = referee
    sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__
    threading.Thread(target=leave_with_parent, daemon=True).start()


def _play_in_job(unit: list[Fixture]) -> Unit:
    return _play_unit(_job["referee"], unit)
