"""Run a `FairPool`'s tasks, each in a thread, and report the time that they and their bots take."""

import queue
import threading
import time
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from snakery.parallel.local import this_thread
from snakery.players.sandbox import watchdog

REPORT_SECONDS = 0.05


class Usage(NamedTuple):
    """The seconds that a task has taken so far."""

    cpu: float = 0
    """The CPU time of its thread and its bots together."""
    asleep: float = 0
    bots: dict[str, tuple[float, float]] = {}  # noqa: RUF012
    """Each confined bot's CPU time and time asleep, by its player's name."""


class Order(NamedTuple):
    task: int
    action: Literal["start", "pause", "resume", "cancel"]
    work: Any = None


class TaskReport(NamedTuple):
    task: int
    usage: Usage
    is_done: bool = False
    result: Any = None
    """The task's result, or the exception that it raised."""


class _Task:
    def __init__(self, order: Order) -> None:
        self.number, self.work = order.task, order.work
        self.monitors: list[watchdog.Timed] = []
        self.may_run, self.is_cancelled = threading.Event(), False
        self.may_run.set()
        self.began = self.cpu = 0.0

    def check(self) -> None:
        """The task calls this between ticks, when no bot owes a move and so none is charged."""
        self.cpu = time.thread_time() - self.began
        if not self.may_run.is_set():
            self.may_run.wait()
        if self.is_cancelled:
            raise KeyboardInterrupt

    def usage(self) -> Usage:
        bots: dict[str, tuple[float, float]] = {}
        for monitor in self.monitors.copy():
            cpu, asleep = bots.get(monitor.name, (0, 0))
            bots[monitor.name] = cpu + monitor.clock.cpu, asleep + monitor.clock.asleep
        cpu = self.cpu + sum(cpu for cpu, _ in bots.values())
        return Usage(cpu, sum(asleep for _, asleep in bots.values()), bots)


class TaskThreads:
    """It starts a thread when none is free, and keeps it for later tasks."""

    def __init__(
        self, run: Callable[[Any], Any], tell: Callable[[list[TaskReport]], object]
    ) -> None:
        self._run, self._tell = run, tell
        self._tasks: dict[int, _Task] = {}
        self._queue = queue.SimpleQueue[_Task | None]()
        self._threads: list[threading.Thread] = []
        self._closed = threading.Event()
        self._reporter = threading.Thread(target=self._keep_reporting, daemon=True)
        self._reporter.start()

    def obey(self, order: Order) -> None:
        if order.action == "start":
            self._tasks[order.task] = new = _Task(order)
            if len(self._threads) < len(self._tasks):
                self._threads.append(threading.Thread(target=self._work, daemon=True))
                self._threads[-1].start()
            self._queue.put(new)
        elif task := self._tasks.get(order.task):
            task.is_cancelled |= order.action == "cancel"
            (task.may_run.clear if order.action == "pause" else task.may_run.set)()

    def work_in_this_thread(self, orders: Callable[[], Order]) -> None:
        """Run tasks here too, since a user's code may need the main thread. This never returns."""

        def listen() -> None:
            while True:
                self.obey(orders())

        self._threads.append(threading.current_thread())
        threading.Thread(target=listen, daemon=True).start()
        self._work()

    def close(self) -> None:
        for number in list(self._tasks):
            self.obey(Order(number, "cancel"))
        for _ in self._threads:
            self._queue.put(None)
        for thread in self._threads:
            thread.join()
        self._closed.set()
        self._reporter.join()

    def _work(self) -> None:
        while task := self._queue.get():
            this_thread.check, watchdog.this_thread.monitors = task.check, task.monitors
            task.began = time.thread_time()
            try:
                result = self._run(task.work)
            except BaseException as error:
                result = error
            task.cpu = time.thread_time() - task.began
            del self._tasks[task.number]
            self._tell([TaskReport(task.number, task.usage(), True, result)])

    def _keep_reporting(self) -> None:
        while not self._closed.wait(REPORT_SECONDS):
            tasks = list(self._tasks.values())
            for task in tasks:
                for monitor in task.monitors.copy():
                    monitor.set_paused(not task.may_run.is_set())
            if tasks:
                self._tell([TaskReport(task.number, task.usage()) for task in tasks])
