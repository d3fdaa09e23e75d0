"""Holding workers to their limits: each has a clock, and one thread checks them all.

A clock counts what its bot does, and not how busy the machine is. Since every worker is checked
all the time, it does not matter which one the game is waiting for.
"""

import math
import os
import selectors
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Protocol

import psutil

from snakery.bots.diagnoses import memory_limit_advice
from snakery.bots.faults import BotError
from snakery.players.limits import CpuUse, Limits, TimedMove
from snakery.players.sandbox.launcher import Worker
from snakery.worker import scratch
from snakery.worker.protocol import CONFINED

CHECK_EVERY = 0.02
LONGEST_GAP = 0.25
"""A longer gap between checks means that the host was stopped, as by Ctrl-Z, and is not charged."""
UNCERTAIN_WEIGHT = 0.1
"""A wait counts for only this much if the machine may have caused it, as a slow disk can."""
RULES_SECONDS = 30.0
"""The CPU time for loading the compiled rules, which is enough to compile them."""
MEASURE_EVERY = 0.02
"""Memory and disk are measured after this much CPU time, since filling them takes some."""
BUFFER_BYTES = 40 << 20
REPORT_SECONDS = 1.0
"""How long a worker has for its final report."""

_Selector = getattr(selectors, "PollSelector", selectors.SelectSelector)
this_thread = threading.local()
"""If a thread sets `monitors` here to a list, each monitor that it makes is added to that list."""


class Clock:
    """The time that one bot has used in one game, held against its limits.

    The seat calls `end_turn` when its bot answers, and the watchdog's thread calls `check`. Turn 0
    is the loading of the bot, and each later turn is a call, most of which are moves. On a
    `lenient` clock a slow move is only late, its sleep counts, and every move may draw on the whole
    bank before it counts as hung.
    """

    def __init__(self, pid: int, limits: Limits, lenient: bool = False) -> None:
        self._pid, self._limits, self._lenient = pid, limits, lenient
        self._read_cpu = cpu_clock(pid)
        self._turn, self._bank = 0, limits.bank
        self._turn_began = self._uncounted = self._rules_began = 0.0
        self._began = self._loaded_at = self._turn_began = self._cpu_time()
        self._deadline, self._slowest = self._began + limits.load, 0.0
        self._stopped_at: float | None = None
        self._other_turns = self._moves_before_slowest = 0
        # Only `check` uses the rest.
        self.cpu = self.asleep = 0.0
        self._checked_turn, self._checked_at = -1, 0.0
        self._idle_before = self._idle_in_turn = 0.0

    def end_turn(self, is_move: bool = False) -> BotError | None:
        """Return the bot's fault if it was late, or raise it if it is out of time."""
        cpu, late = self._cpu_time(), None
        left = self._deadline - cpu
        if left < 0:
            raise self._out_of_time(cpu)
        took = cpu - self._turn_began
        if self._lenient:
            if self._checked_turn == self._turn:
                took += self._idle_in_turn
            if took > self._limits.move and self._turn:
                late = self._lateness(took)
        elif left < self._bank and self._turn:
            self._bank = left
        if not is_move:
            self._other_turns += 1
            if not self._turn:
                self._loaded_at = cpu
        elif took > self._slowest:
            self._slowest, self._moves_before_slowest = took, self._turn - self._other_turns
        self._turn += 1
        self._turn_began, self._deadline = cpu, cpu + self._limits.move + self._bank
        return late

    def begin_rules(self) -> None:
        """The worker is loading the compiled rules, which is not its bot's work."""
        self._rules_began = self._cpu_time()
        self._deadline += RULES_SECONDS

    def end_rules(self) -> None:
        self._uncounted += min(self._cpu_time() - self._rules_began, RULES_SECONDS)
        self._deadline -= RULES_SECONDS

    def slowest_move(self, first_tick: int, is_moving: bool) -> TimedMove | None:
        """If the bot `is_moving` still, the move that it never finished counts too."""
        seconds, moves = self._slowest, self._moves_before_slowest
        if is_moving:
            idle = self._idle_in_turn * (self._checked_turn == self._turn)
            last = (self._stopped_at or self.cpu) - self._turn_began + idle
            seconds, moves = max((seconds, moves), (last, self._turn - self._other_turns))
        return (
            TimedMove(round(seconds, 6), first_tick + moves, self._limits.move) if seconds else None
        )

    def use(self) -> CpuUse:
        """What the bot has used, with the turn in which it ran out of time."""
        end = self._stopped_at or self._turn_began
        loaded_at, is_cut_off = self._loaded_at if self._turn else end, bool(self._stopped_at)
        moves, total = max(0, self._turn - (not is_cut_off)), end - loaded_at
        slowest = max(self._slowest, min(total, end - self._turn_began))
        bank = self._limits.bank - (0 if is_cut_off and moves else self._bank)
        load = loaded_at - self._began
        return CpuUse(moves, total, slowest, None if self._lenient else bank, load, self.asleep)

    @property
    def is_in_long_turn(self) -> bool:
        return self.cpu - self._turn_began > self._limits.move

    def check(self, owes_reply: Callable[[], bool]) -> None:
        """Raise the bot's fault if it has worked or waited for too long."""
        now, turn, cpu = time.monotonic(), self._turn, self._cpu_time()
        if cpu > self._deadline:
            raise self._out_of_time(cpu)
        if turn != self._checked_turn:
            self._idle_before, self._idle_in_turn = 0.0 if self._lenient else self._idle(), 0.0
        if owes_reply():
            idle = self._idle_time(min(now - self._checked_at, LONGEST_GAP), cpu - self.cpu)
            if owes_reply() and turn == self._turn:  # After its answer, a bot is right to wait.
                self._idle_in_turn += idle * (turn == self._checked_turn)
                self.asleep += idle
        self.cpu, self._checked_turn, self._checked_at = cpu, turn, now
        if self._idle() > self._limits.idle:
            message = f"It slept or waited for more than {self._limits.idle:g} s in all."
            raise BotError("timeout", message, "Remove sleep() and anything else that waits.")

    def _lateness(self, took: float) -> BotError:
        message = f"It took {1000 * took:,.0f} ms, and has {1000 * self._limits.move:,.0f}."
        return BotError("late", message, "Do less in a move, or raise the setting `timeout`.")

    def _idle(self) -> float:
        return self._idle_before + max(0.0, self._idle_in_turn - self._limits.move)

    def _idle_time(self, elapsed: float, worked: float) -> float:
        """How much of the time since the last check the bot chose to wait."""
        if sys.platform != "linux":  # Other systems do not tell sleeping from queueing for a core.
            return max(0.0, elapsed - worked) * UNCERTAIN_WEIGHT
        states = self._thread_states()
        if b"R" in states:  # One of its threads is running, or queueing for a core.
            return 0.0
        # If it has run since the last check, it may have queued for most of that time.
        asleep = max(0.0, CHECK_EVERY - worked) if worked else elapsed
        return asleep * (UNCERTAIN_WEIGHT if b"D" in states or not states else 1)

    def _cpu_time(self) -> float:
        try:
            return self._read_cpu() - self._uncounted
        except (psutil.Error, OSError):
            return self._turn_began

    def _thread_states(self) -> set[bytes]:
        return thread_states(self._pid)

    def _out_of_time(self, cpu: float) -> BotError:
        limits, last, self._stopped_at = self._limits, cpu - self._turn_began, cpu
        if not self._turn:
            message = f"It ran out of time: loading may take {limits.load:g} s of CPU time."
            fix = "Look for an endless loop or slow work outside the class, which runs on import."
            return BotError("timeout", message, fix)
        if self._lenient:
            message = f"It was stopped after {_seconds(last)} in one call."
            return BotError("timeout", message, "Look for an endless loop, or do less work.")
        message = (
            f"It ran out of time: a move may take {limits.move:g} s of CPU time, and slower moves "
            f"share a bank of {limits.bank:g} s in each game."
        )
        if self._bank > limits.bank / 2:
            fix = f"One move had used {_seconds(last)}. Look for an endless loop, or do less work."
        else:
            used = cpu - self._loaded_at
            fix = (
                f"Its {self._turn:,} moves used {_seconds(used)}, or {_seconds(used / self._turn)} "
                "each. Do less work in a move: search less far, or keep results for later."
            )
        return BotError("timeout", message, fix)


def _seconds(seconds: float) -> str:
    return f"{seconds:.2g} s" if seconds < 10 else f"{seconds:,.0f} s"


def cpu_clock(pid: int) -> Callable[[], float]:
    """A function that gives a process's CPU time. It is called after every move."""
    if sys.platform == "linux":
        return partial(time.clock_gettime, ~pid << 3 | 2)  # This is clock_getcpuclockid(pid).
    return lambda: float(sum(psutil.Process(pid).cpu_times()[:2]))


def cpu_time(pid: int) -> float:
    return cpu_clock(pid)()


def thread_states(pid: int) -> set[bytes]:
    """Read Linux's letter for the state of each thread, since a bot may work in any of them."""
    states = set()
    with suppress(OSError):  # The process or one of its threads has just ended.
        for thread in os.listdir(f"/proc/{pid}/task"):  # noqa: PTH208
            with suppress(OSError), open(f"/proc/{pid}/task/{thread}/stat", "rb", 0) as file:  # noqa: PTH123
                states.add(file.read(200).rpartition(b") ")[2][:1])
    return states


class Monitor:
    """Checks one worker against its limits. Stopping the worker wakes a seat that waits for it."""

    def __init__(
        self, worker: Worker, limits: Limits, lenient: bool, memory: int, name: str
    ) -> None:
        self.name, self.memory = name, memory
        """The bytes that it may hold, which include the compiled rules if it has them."""
        self.clock = Clock(worker.pid, limits, lenient)
        self.awaits_reply = False
        """Whether the seat has yet to read a reply. The seat keeps this up to date."""
        self.reason: Exception | None = None
        """Why the worker was stopped. Anything but a `BotError` is a failure of the host."""
        self._worker, self._limits = worker, limits
        self._measured_at, self._kill_at = 0.0, math.inf
        self._owner, self._lock = os.getpid(), threading.RLock()
        self._is_over = self._is_being_read = self._is_frozen = False
        watch(self)
        count_for_task(self)

    def set_paused(self, is_paused: bool) -> None:
        """Freeze or thaw the bot. Games pause between ticks, so only a long move needs this."""
        with self._lock:
            freeze = is_paused and self.clock.is_in_long_turn and self._kill_at == math.inf
            if sys.platform == "linux" and not self._is_over and freeze != self._is_frozen:
                self._is_frozen = freeze
                with suppress(ProcessLookupError):
                    os.kill(self._worker.pid, signal.SIGSTOP if freeze else signal.SIGCONT)

    def begin_reading(self) -> None:
        """Note that the seat is about to read from the worker for the first time."""
        with self._lock:
            self._is_being_read = True

    def end(self) -> None:
        """Once this returns, the watchdog leaves the worker's process id and channel alone."""
        if self._owner == os.getpid():
            with self._lock:
                self._is_over = True
            unwatch(self)

    def stop(self, reason: Exception) -> None:
        """Ask the worker where its bot is. If it does not end in time, it will be killed."""
        with self._lock:
            if not self.reason:
                self.reason = self._memory_stall(reason) or reason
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
        if self._is_frozen:
            return False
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

    def _memory_stall(self, reason: Exception) -> BotError | None:
        """The fault of a bot that timed out with its memory nearly full, if this one did.

        A numerical library that is refused a buffer may ask again for ever.
        """
        with suppress(psutil.Error, OSError):
            held = getattr(psutil.Process(self._worker.pid).memory_info(), "data", 0)
            is_full = held > max(self.memory - BUFFER_BYTES, self.memory / 2)
            if is_full and getattr(reason, "kind", "") == "timeout":
                return out_of_memory("It stalled, with too little left of", self._limits.memory)
        return None

    def _check_memory(self) -> None:
        """Measure memory here too, since only Linux has a cap, and that omits shared mappings."""
        with suppress(psutil.Error, OSError):  # If it has just died, its channel will say so.
            if psutil.Process(self._worker.pid).memory_info().rss > self.memory:
                raise out_of_memory("It used more than", self._limits.memory)

    def _check_scratch(self) -> None:
        if scratch.is_overfull(self._worker.sandbox.scratch, self._worker.pid):
            message = (
                f"Its temporary folder may hold {scratch.MAX_BYTES >> 20} MB, in "
                f"{scratch.MAX_ENTRIES:,} files and folders."
            )
            raise BotError("forbidden", message, "Write less, or delete what it no longer needs.")


def out_of_memory(words: str, limit: int) -> BotError:
    return BotError(
        "memory", f"{words} {limit} MB.", f"Keep less in memory. {memory_limit_advice(limit)}"
    )


class Watched(Protocol):
    def inspect(self) -> None: ...


class Timed(Protocol):
    """A bot in a game, as a pool that shares out the cores sees it."""

    name: str

    @property
    def clock(self) -> Clock: ...

    def set_paused(self, is_paused: bool) -> None: ...


def count_for_task(bot: Timed) -> None:
    getattr(this_thread, "monitors", []).append(bot)


class _Watchdog:
    """Inspects the monitors in a thread, which runs only while there are any."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._monitors: set[Watched] = set()
        self._lock = threading.RLock()
        self._is_running = False

    def add(self, monitor: Watched) -> None:
        with self._lock:
            self._monitors.add(monitor)
            if not self._is_running:
                threading.Thread(target=self._run, name="snakery-watchdog", daemon=True).start()
                self._is_running = True

    def remove(self, monitor: Watched) -> None:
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
watch, unwatch = _watchdog.add, _watchdog.remove
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_watchdog.reset)
