"""The pool for games with confined bots, any of which may be slow.

It has more games under way than there are cores, since a game whose bot sleeps needs none. When
the cores are short, it pauses the games of those who have used the most. A pause changes no result:
a bot's clock counts only what the bot does.
"""

import functools
import itertools
import os
import pickle
import threading
import time
import traceback
import warnings
from collections.abc import Callable, Collection, Hashable
from concurrent.futures import BrokenExecutor, Future
from contextlib import closing, suppress
from dataclasses import dataclass, field
from multiprocessing.connection import wait
from typing import Any

from snakery.parallel.local import explain_death, start_fork
from snakery.parallel.pool import POLL_SECONDS, Pool, Shared, TaskResult, run_task
from snakery.parallel.shares import Claim, Shares
from snakery.parallel.task_threads import Order, TaskReport, TaskThreads

SPARE_PROCESSES = 16
"""If each game needs its own process, this many more games than cores can be under way."""
MAX_AHEAD = 2000
"""The most tasks that `map` begins while it waits for a slow one."""
SLOW_TASK_SECONDS = 1.0

Send = Callable[[Order], object]


@dataclass(eq=False)
class _Task(Claim):
    number: int = 0
    work: Any = None
    process: int = 0
    is_cancelled: bool = False
    future: Future[TaskResult] = field(default_factory=Future)


class FairPool(Pool):
    pauses = True

    def __init__(
        self, shared: Shared, cores: int, capacity: int, forks: bool = True, threads: bool = True
    ) -> None:
        """Up to `capacity` tasks are under way at once, in threads of a fork for each core.

        Without `forks` they are threads of this process. Without `threads` each task has a fork.
        """
        super().__init__(shared, cores)
        self.capacity = max(cores, capacity if threads else min(capacity, cores + SPARE_PROCESSES))
        self._shares, self._threads = Shares(cores, self.capacity), threads
        self._tasks: dict[int, _Task] = {}
        self._numbers, self._lock = itertools.count(), threading.RLock()
        self._changed, self._is_broken = threading.Event(), False
        self._listener: threading.Thread | None = None
        if forks:
            self._senders = self._fork(cores if threads else self.capacity)
        else:
            here = TaskThreads(lambda work: run_task(shared, *work), self._take_reports)
            self._senders = [self.enter_context(closing(here)).obey]
        self.callback(self._break)

    def start(
        self,
        function: Callable[..., Any],
        item: Any,
        owners: Collection[Hashable] = (),
        background: bool = False,
    ) -> Any:
        return self._add(_Task(owners, background), function, [item])

    def cancel(self, future: Any) -> None:
        with self._lock:
            if not (task := self._task_of(future)):
                return
            task.is_cancelled = True
            future.cancel()
            if task.has_started:
                self._send(task, "cancel")
            else:
                del self._tasks[task.number]

    def held_back(self) -> set[Any]:
        with self._lock:
            return {task.future for task in self._tasks.values() if not task.is_running}

    def bots_times(self) -> dict[str, float]:
        times: dict[str, float] = {}
        with self._lock:
            for task in self._tasks.values():
                for name, used in () if task.is_cancelled else task.usage.bots.items():
                    times[name] = max(times.get(name, 0), sum(used))
        return times

    def _submit(self, function: Callable[..., Any], task: list[Any]) -> Any:
        return self._add(_Task(), function, task)

    def _has_room(self, pending: int, wanted: int) -> bool:
        return pending < wanted or (pending < MAX_AHEAD and len(self.held_back()) < self.size)

    def _wait_briefly(self, future: Any) -> bool:
        """Any change ends the wait, since it may have left a core with nothing to do."""
        if not future.done():
            self.while_waiting()
            self._changed.wait(POLL_SECONDS)
            self._changed.clear()
        return bool(future.done())

    def _add(self, task: _Task, function: Callable[..., Any], items: list[Any]) -> Any:
        task.work = pickle.dumps((function, items)) if self._listener else (function, items)
        with self._lock:
            if self._is_broken:
                raise BrokenExecutor
            if self._listener and not self._listener.ident:  # Until now, it was safe to fork.
                self._listener.start()
            task.number = next(self._numbers)
            self._tasks[task.number] = task
            self._share_out()
        return task.future

    def _task_of(self, future: Any) -> _Task | None:
        return next((task for task in self._tasks.values() if task.future is future), None)

    def _take_reports(self, reports: list[TaskReport]) -> None:
        with self._lock:
            for report in reports:
                if not (task := self._tasks.get(report.task)):
                    continue
                self._shares.charge(task, report.usage, time.monotonic())
                if report.usage.cpu + report.usage.asleep > SLOW_TASK_SECONDS:
                    self.task_seconds = 0  # Each game now gets a task, so that slow ones overlap.
                if report.is_done:
                    self._end(task, report.result)
            self._share_out()
        self._changed.set()

    def _end(self, task: _Task, result: Any) -> None:
        del self._tasks[task.number]
        if not task.is_cancelled:
            is_error = isinstance(result, BaseException)
            (task.future.set_exception if is_error else task.future.set_result)(result)

    def _share_out(self) -> None:
        tasks = [task for task in self._tasks.values() if not task.is_cancelled]
        chosen = self._shares.choose(tasks)
        for task in tasks:
            if task.has_started and task.is_running != (task in chosen):
                task.is_running = task in chosen
                self._send(task, "resume" if task.is_running else "pause")
        for task in tasks:
            if task in chosen and not task.has_started and self._place(task):
                task.has_started = task.is_running = True
                self._send(task, "start", task.work)
                task.work = None

    def _place(self, task: _Task) -> bool:
        """Assign a task to the least busy process, and return whether any could take it."""
        loads = dict.fromkeys(range(len(self._senders)), 0.0)
        for other in self._tasks.values():
            if other.has_started and self._threads:
                loads[other.process] += other.demand * other.is_running
            elif other.has_started:
                del loads[other.process]
        task.process = min(loads, key=loads.__getitem__, default=0)
        return bool(loads)

    def _send(self, task: _Task, action: Any, work: Any = None) -> None:
        with suppress(OSError):  # The fork has died, as the listener will find.
            self._senders[task.process](Order(task.number, action, work))

    def _break(self) -> None:
        with self._lock:
            self._is_broken = True
            for task in list(self._tasks.values()):
                self._end(task, BrokenExecutor())
        self._changed.set()

    def _fork(self, count: int) -> list[Send]:
        import multiprocessing

        context, lifeline = multiprocessing.get_context("fork"), os.pipe()
        connections: list[Any] = []
        processes: list[Any] = []
        self._listener = threading.Thread(target=self._listen, args=(connections,), daemon=True)

        def wait_for_forks() -> None:
            for process in processes:
                process.join()
            if self._listener and self._listener.ident:
                self._listener.join()
            for connection in connections:
                connection.close()

        self.callback(os.close, lifeline[0])
        self.callback(wait_for_forks)
        self.callback(os.close, lifeline[1])
        self.push(explain_death)
        with warnings.catch_warnings():  # Python warns of threads, which the forks never use.
            warnings.simplefilter("ignore", DeprecationWarning)
            for _ in range(count):
                near, far = context.Pipe()
                connections.append(near)
                with far:
                    fork = context.Process(target=_serve, args=(self._shared, far, *lifeline))
                    fork.start()
                processes.append(fork)
        return [connection.send for connection in connections]

    def _listen(self, connections: list[Any]) -> None:
        try:
            with suppress(EOFError, OSError):
                while True:
                    ready: list[Any] = wait(connections)
                    for connection in ready:
                        self._take_reports(connection.recv())
        finally:
            self._break()


def _serve(shared: Shared, connection: Any, read_end: int, write_end: int) -> None:
    start_fork(shared, read_end, write_end)
    lock = threading.Lock()

    def tell(reports: list[TaskReport]) -> None:
        try:
            message = pickle.dumps(reports)
        except Exception as error:
            message = pickle.dumps([reports[0]._replace(result=_portable(error))])
        with lock, suppress(OSError):  # The parent has gone, and this fork is about to exit.
            connection.send_bytes(message)

    TaskThreads(functools.partial(_run_pickled, shared), tell).work_in_this_thread(connection.recv)


def _run_pickled(shared: Shared, work: bytes) -> TaskResult | BaseException:
    try:
        return run_task(shared, *pickle.loads(work))
    except BaseException as error:
        return _portable(error)


def _portable(error: BaseException) -> BaseException:
    """An error that can be sent to the parent, with its traceback as text."""
    trace = "".join(traceback.format_exception(error))
    try:
        copy: BaseException = pickle.loads(pickle.dumps(error))
    except Exception:
        return RuntimeError(trace)
    copy.add_note(f"In the pool's process:\n{trace}")
    return copy
