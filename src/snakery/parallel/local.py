"""Opening a pool, and the plain pools that use this machine's cores."""

import functools
import os
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent import futures
from contextlib import contextmanager
from typing import Any

from snakery.errors import InputError
from snakery.extras import require
from snakery.parallel.pool import Pool, R, Shared, TaskResult, run_task
from snakery.players.sandbox.launcher import end_all_workers

FORKS_SAFELY = sys.platform == "linux"
"""Windows has no fork, and on macOS the libraries that a game loads may not survive one."""

this_thread = threading.local()
"""A pool's thread has a `check`, which `check_cancelled` calls."""
_runs: set[object] = set()


def open_pool(
    *shared: Any,
    jobs: int | None = None,
    executor: Any = None,
    forks: bool = False,
    pins: bool = False,
) -> Pool:
    """Open a pool for a `with` block. Every call in it gets `shared` as its first arguments.

    `executor` is a Dask scheduler's address, a `distributed.Client` or a `concurrent.futures`
    executor. `shared` goes to each of its workers once; functions and items go every time.
    With none, the pool is `jobs` threads, or with `forks` as many processes. If it `pins` them,
    and they take every core, each stays on one core with all that it starts.
    """
    if executor is not None:
        return _remote_pool(shared, jobs, executor)
    jobs = jobs or usable_cores()
    if jobs == 1:
        return SerialPool(shared)
    return ForkPool(shared, jobs, pins) if forks else ThreadPool(shared, jobs)


def _remote_pool(shared: Shared, jobs: int | None, executor: Any) -> Pool:
    require("cluster", "A cluster or an executor")
    if isinstance(executor, futures.Executor):
        from snakery.parallel.executor import ExecutorPool

        return ExecutorPool(shared, executor, jobs)
    if isinstance(executor, (str, getattr(sys.modules.get("distributed"), "Client", str))):
        from snakery.parallel.cluster import DaskPool

        return DaskPool(shared, executor, jobs)
    raise InputError(
        f"A {type(executor).__name__} is no executor: give a Dask scheduler's address, a "
        "distributed.Client or a concurrent.futures executor."
    )


def usable_cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@contextmanager
def sharing_the_process() -> Iterator[Callable[[], bool]]:
    """Mark a run as under way, and give a function that says whether it may fork now.

    A fork would inherit the locks and pipes of a run in another thread, and both could hang.
    """
    _runs.add(run := object())
    try:
        in_main_thread = threading.current_thread() is threading.main_thread()
        yield lambda: FORKS_SAFELY and in_main_thread and _runs == {run}
    finally:
        _runs.remove(run)


def check_cancelled() -> None:
    """Raise if this thread's task is no longer wanted, and wait while its pool has paused it.

    Long work calls this often, since nothing else can stop a thread.
    """
    if check := getattr(this_thread, "check", None):
        check()


class SerialPool(Pool):
    """Runs each item in the calling thread, when its result is asked for."""

    def map(
        self,
        function: Callable[..., R],
        items: Iterable[Any],
        max_pending: Callable[[], int] | None = None,
    ) -> Iterator[R]:
        return (function(*self._shared, item) for item in items)


class ThreadPool(Pool):
    """Threads suit work that releases the GIL, as kernels do."""

    def __init__(self, shared: Shared, size: int) -> None:
        super().__init__(shared, size)
        closed = threading.Event()

        def check() -> None:
            if closed.is_set():
                raise KeyboardInterrupt

        start = functools.partial(setattr, this_thread, "check", check)
        self._executor = futures.ThreadPoolExecutor(size, "pool", start)
        self.callback(self._executor.shutdown, cancel_futures=True)
        self.callback(closed.set)

    def _submit(self, function: Callable[..., Any], task: list[Any]) -> Any:
        return self._executor.submit(run_task, self._shared, function, task)


class ForkPool(Pool):
    """Forked processes inherit the loaded kernels, the user's classes and what is shared."""

    def __init__(self, shared: Shared, size: int, pins: bool = False) -> None:
        import multiprocessing

        super().__init__(shared, size)
        read_end, write_end = pipe = os.pipe()
        context = multiprocessing.get_context("fork")
        start: Callable[..., None] = start_fork
        if pins and size == usable_cores():
            start = functools.partial(_start_on_own_core, context.Value("i", 0))
        self._executor = futures.ProcessPoolExecutor(size, context, start, (shared, *pipe))
        self.callback(os.close, read_end)
        self.callback(self._executor.shutdown)
        self.callback(os.close, write_end)
        self.push(explain_death)
        with warnings.catch_warnings():  # Python warns of threads, which the forks never use.
            warnings.simplefilter("ignore", DeprecationWarning)
            self._executor.submit(int)  # The first task starts every process.
        # A fork may end halfway through a result. With this copy of the pipe's end still open,
        # the executor would wait for the rest for ever.
        self._executor._result_queue._writer.close()  # type: ignore[attr-defined]

    def _submit(self, function: Callable[..., Any], task: list[Any]) -> Any:
        return self._executor.submit(_run_task_in_fork, function, task)


def explain_death(kind: object, error: BaseException | None, trace: object) -> None:
    if isinstance(error, futures.BrokenExecutor):
        raise InputError("A game's process was killed: lower --jobs if memory is short.") from None


_inherited: list[Any] = []


def start_fork(shared: Shared, read_end: int, write_end: int) -> None:
    """Have this fork exit when the parent's end of the pipe closes, as it does even on kill -9."""

    def exit_with_parent() -> None:
        os.read(read_end, 1)
        end_all_workers()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)  # It would wait for ever for threads that the fork has not got.
    os.close(write_end)
    _inherited[:] = shared
    sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__
    threading.Thread(target=exit_with_parent, daemon=True).start()


def _start_on_own_core(started: Any, *arguments: Any) -> None:
    assert sys.platform == "linux"
    with started.get_lock():
        os.sched_setaffinity(0, [sorted(os.sched_getaffinity(0))[started.value]])
        started.value += 1
    start_fork(*arguments)


def _run_task_in_fork(function: Callable[..., Any], task: list[Any]) -> TaskResult:
    return run_task(tuple(_inherited), function, task)
