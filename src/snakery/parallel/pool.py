"""The base of every pool, which groups items into tasks and returns their results in order."""

import time
from collections import deque
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from itertools import islice
from typing import Any, TypeVar

R = TypeVar("R")

MAX_TASK_ITEMS = 500
PENDING_PER_WORKER = 50
TIMING_DECAY = 0.8
POLL_SECONDS = 0.25
"""Waits are this short because Windows notices Ctrl-C only between them."""

Shared = tuple[Any, ...]
TaskResult = tuple[list[Any], float]
"""A task gives a result for each item, and the seconds that they took together."""


def run_task(shared: Shared, function: Callable[..., Any], task: Sequence[Any]) -> TaskResult:
    began = time.perf_counter()
    return [function(*shared, item) for item in task], time.perf_counter() - began


class Pool(ExitStack):
    """Maps functions over items in parallel. Closing it abandons any unfinished tasks."""

    task_seconds = 0.1
    pauses = False
    """Whether it can pause a task, and tell what its bots have used so far."""

    def __init__(self, shared: Shared, size: int = 1) -> None:
        super().__init__()
        self._shared, self._size, self.capacity = shared, size, size
        self.while_waiting: Callable[[], object] = lambda: None
        """It is called often while a result is awaited. What it raises ends the wait."""

    @property
    def size(self) -> int:
        """The number of tasks that it can run at once."""
        return self._size

    def map(
        self,
        function: Callable[..., R],
        items: Iterable[Any],
        max_pending: Callable[[], int] | None = None,
    ) -> Iterator[R]:
        """Yield `function(*shared, item)` for each item in order. It may run twice for an item.

        The first tasks hold one item each, and later ones as many as take `task_seconds`. `items`
        is read only far enough ahead to keep `max_pending()` tasks unfinished.
        """
        remaining, pending = iter(items), deque[Any]()
        task_size, count, seconds = 1, 0.0, 1e-9
        while True:
            wanted = max_pending() if max_pending else PENDING_PER_WORKER * self.size
            limit = self._cap_pending(wanted)
            while self._has_room(len(pending), limit) and (
                task := list(islice(remaining, task_size))
            ):
                pending.append(self._submit(function, task))
            if not pending:
                return
            if not self._wait_briefly(pending[0]):
                continue
            results, took = self._collect(pending.popleft())
            yield from results
            count = count * TIMING_DECAY + len(results)
            seconds = seconds * TIMING_DECAY + took + 1e-9
            ideal_size = int(self.task_seconds * count / seconds)
            task_size = max(1, min(ideal_size, 2 * task_size, MAX_TASK_ITEMS))

    def start(
        self,
        function: Callable[..., Any],
        item: Any,
        owners: Collection[Hashable] = (),
        background: bool = False,
    ) -> Any:
        """Begin one item, for a caller that must not wait for a slow one. Returns its future.

        A `SerialPool` cannot do this, since it has nowhere else to run the item. A pool that
        `pauses` shares its cores equally among all `owners`. Work in the `background` comes after
        all other, and gets at most half of them.
        """
        return self._submit(function, [item])

    def finish(self, future: Any) -> Any:
        """Wait for an item that `start` began, and return its result."""
        (result,), _ = self._collect(future)
        return result

    def cancel(self, future: Any) -> None:
        """Give up an item that `start` began, if this pool can. Its future is then cancelled."""

    def held_back(self) -> set[Any]:
        """The futures of the tasks that are waiting for a core, as far as this pool can tell."""
        return set()

    def bots_times(self) -> dict[str, float]:
        """For each bot, the most seconds that it has taken in any game that is under way."""
        return {}

    def _has_room(self, pending: int, wanted: int) -> bool:
        return pending < wanted

    def _wait_briefly(self, future: Any) -> bool:
        """Return whether to collect this task now. If not, more tasks may be begun first."""
        return True

    def _cap_pending(self, wanted: int) -> int:
        return wanted

    def _submit(self, function: Callable[..., Any], task: list[Any]) -> Any:
        """Start `run_task` on a task, and return what `_collect` needs."""
        raise NotImplementedError

    def _collect(self, future: Any) -> TaskResult:
        done: TaskResult = result_of(future, self.while_waiting)
        return done


def result_of(future: Any, while_waiting: Callable[[], object]) -> Any:
    while not future.done():
        while_waiting()
        with suppress(TimeoutError):
            future.exception(POLL_SECONDS)
    return future.result()
