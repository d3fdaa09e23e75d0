"""A thread that stops workers which pass a limit.

It checks every worker all the time, so it does not matter which one the game is waiting for.
"""

import math
import os
import selectors
import socket
import sys
import threading
import time
from contextlib import suppress

import psutil

from snakery.bots.diagnoses import raising_limit
from snakery.bots.faults import BotError
from snakery.players.limits import Limits
from snakery.players.sandbox.clock import CHECK_EVERY, Clock
from snakery.players.sandbox.process import Worker
from snakery.worker import scratch
from snakery.worker.protocol import CONFINED

MEASURE_EVERY = 0.02
"""Memory and disk are measured after this much CPU time, since filling them takes some."""
REPORT_SECONDS = 1.0
"""How long a worker has for its final report."""

_Selector = getattr(selectors, "PollSelector", selectors.SelectSelector)


class Monitor:
    """Checks one worker against its limits. Stopping the worker wakes a seat that waits for it."""

    def __init__(
        self, worker: Worker, limits: Limits, lenient: bool = False, preloaded: int = 0
    ) -> None:
        """`preloaded` is the bytes of memory that are not the bot's."""
        self.clock = Clock(worker.pid, limits, lenient)
        self.awaits_reply = False
        """Whether the seat has yet to read a reply. The seat keeps this up to date."""
        self.reason: Exception | None = None
        """Why the worker was stopped. Anything but a `BotError` is a failure of the host."""
        self._worker, self._limits, self._preloaded = worker, limits, preloaded
        self._measured_at, self._kill_at = 0.0, math.inf
        self._owner, self._lock = os.getpid(), threading.RLock()
        self._is_over = self._is_being_read = False
        _watchdog.add(self)

    def begin_reading(self) -> None:
        """Note that the seat is about to read from the worker for the first time."""
        with self._lock:
            self._is_being_read = True

    def end(self) -> None:
        """Once this returns, the watchdog leaves the worker's process id and channel alone."""
        if self._owner == os.getpid():
            with self._lock:
                self._is_over = True
            _watchdog.remove(self)

    def stop(self, reason: Exception) -> None:
        """Ask the worker where its bot is. If it does not end in time, it will be killed."""
        with self._lock:
            if not self.reason:
                self.reason = reason
                self._worker.ask_for_stack()
                self.expect_end()

    def expect_end(self) -> None:
        """The worker is writing its final report, and has only a little longer."""
        with self._lock:
            self._kill_at = min(self._kill_at, time.monotonic() + REPORT_SECONDS)

    def inspect(self) -> None:
        with self._lock:
            if self._is_over:
                return
            if self._kill_at < math.inf:
                self._kill_if_late()
                return
            try:
                self.clock.check(self._owes_reply)
                if self.clock.cpu > self._measured_at + MEASURE_EVERY:
                    self._measured_at = self.clock.cpu
                    self._check_memory()
                    self._check_scratch()
            except Exception as reason:
                self.stop(reason)

    def _kill_if_late(self) -> None:
        if time.monotonic() > self._kill_at:
            with suppress(OSError):
                self._worker.kill()
                self._worker.channel.shutdown(socket.SHUT_RDWR)

    def _owes_reply(self) -> bool:
        """Whether it holds up the game, by not answering or by not reading what it is sent."""
        channel = self._worker.channel
        with _Selector() as selector:
            selector.register(channel, selectors.EVENT_READ | selectors.EVENT_WRITE)
            ready = sum(events for _, events in selector.select(0))
        if not ready & selectors.EVENT_WRITE:
            return True
        if not ready & selectors.EVENT_READ:
            return self.awaits_reply
        with suppress(OSError):
            return not self._is_being_read and channel.recv(2, socket.MSG_PEEK) == CONFINED
        return False

    def _check_memory(self) -> None:
        """Measure memory here too, since only Linux has a cap, and that omits shared mappings."""
        with suppress(psutil.Error, OSError):  # If it has just died, its channel will say so.
            if (
                psutil.Process(self._worker.pid).memory_info().rss - self._preloaded
                > self._limits.memory << 20
            ):
                message = f"It used more than {self._limits.memory} MB."
                raise BotError(
                    "memory", message, f"Keep less in memory. {raising_limit(self._limits.memory)}"
                )

    def _check_scratch(self) -> None:
        if scratch.is_overfull(self._worker.sandbox.scratch, self._worker.pid):
            message = (
                f"Its temporary folder may hold {scratch.MAX_BYTES >> 20} MB, in "
                f"{scratch.MAX_ENTRIES:,} files and folders."
            )
            raise BotError("forbidden", message, "Write less, or delete what it no longer needs.")


class _Watchdog:
    """Inspects the monitors in a thread, which runs only while there are any."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._monitors: set[Monitor] = set()
        self._lock = threading.RLock()
        self._is_running = False

    def add(self, monitor: Monitor) -> None:
        with self._lock:
            self._monitors.add(monitor)
            if not self._is_running:
                threading.Thread(target=self._run, name="snakery-watchdog", daemon=True).start()
                self._is_running = True

    def remove(self, monitor: Monitor) -> None:
        with self._lock:
            self._monitors.discard(monitor)

    def _run(self) -> None:
        while True:
            time.sleep(CHECK_EVERY)
            with self._lock:
                if not (monitors := self._monitors.copy()):
                    self._is_running = False
                    return
            for monitor in monitors:
                monitor.inspect()


_watchdog = _Watchdog()
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_watchdog.reset)
