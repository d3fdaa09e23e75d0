"""Keeping the site and the ladder running, each in a process of its own.

Games then cannot slow the pages down, and a part that fails is started again without the other.
"""

import multiprocessing
import os
import signal
import sqlite3
import sys
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import BrokenExecutor
from multiprocessing.connection import wait
from typing import Any

from snakery.errors import InputError
from snakery.league.database import cannot_store
from snakery.league.wording import for_organiser
from snakery.safe_text import say

SHORTEST_PAUSE, LONGEST_PAUSE = 1.0, 30.0
FAILED = 2


def keep_running(parts: Mapping[str, Callable[[], None]]) -> None:
    """Run each part in a fork, again whenever it ends. This must be the only thread at work."""
    lifeline, context = os.pipe(), multiprocessing.get_context("fork")
    running: dict[str, Any] = {}
    due, pause = dict.fromkeys(parts, 0.0), dict.fromkeys(parts, 0.0)
    try:
        while True:
            for name in parts.keys() - running.keys():
                if due[name] <= time.monotonic():
                    part = context.Process(target=_run, args=(name, parts[name], *lifeline))
                    part.start()
                    running[name] = part
            wait([process.sentinel for process in running.values()], SHORTEST_PAUSE / 4)
            for name in [name for name in running if not running[name].is_alive()]:
                # One that keeps failing waits longer each time, so that it does not flood the log.
                was_brief = time.monotonic() < due[name] + LONGEST_PAUSE
                longer = min(2 * pause[name] or SHORTEST_PAUSE, LONGEST_PAUSE)
                pause[name] = longer if running.pop(name).exitcode and was_brief else 0
                due[name] = time.monotonic() + pause[name]
    finally:
        os.close(lifeline[1])
        for process in running.values():
            process.join()


def explain(error: BaseException) -> str | None:
    """The message for a failure that is no bug of Snakery's."""
    if isinstance(error, sqlite3.OperationalError | OSError):
        return cannot_store(error)
    if isinstance(error, BrokenExecutor):
        return "A game's process was killed: the machine may be short of memory."
    return for_organiser(str(error)) if isinstance(error, InputError) else None


def _run(name: str, part: Callable[[], None], read_end: int, write_end: int) -> None:
    def exit_with_parent() -> None:
        os.read(read_end, 1)
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.close(write_end)
    threading.Thread(target=exit_with_parent, daemon=True).start()
    try:
        part()
    except Exception as error:
        if not (message := explain(error)):
            raise
        say(f"The {name} stopped, and will try again. {message}")
        sys.exit(FAILED)
