"""The pool for any `concurrent.futures` executor, and what it has in common with Dask's."""

import pickle
import uuid
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, Future
from typing import Any

from snakery.errors import InputError
from snakery.parallel.local import usable_cores
from snakery.parallel.pickling import build_id, own_modules, pack
from snakery.parallel.pool import Pool, Shared, TaskResult, result_of
from snakery.parallel.task_process import TaskProcessLost
from snakery.parallel.worker_side import PayloadMissing, close_group, run_on_worker

KILLED = "A game's process was killed on a worker: see that the workers have enough memory."


class RemotePool(Pool):
    """Its `payload` is the pickle of what is shared, which goes to each worker once."""

    def __init__(self, shared: Shared) -> None:
        super().__init__(shared)
        self._name, self._build_id = f"snakery-{uuid.uuid4().hex}", build_id()
        self._own_modules = own_modules()
        self._payload = self._pack(shared)

    def _pack(self, thing: Any) -> bytes:
        return pack(thing, self._own_modules)


class ExecutorPool(RemotePool):
    """An executor cannot be told to send something to each worker once.

    So the payload goes with the first tasks, and again whenever a worker reports that it lacks it.
    """

    def __init__(self, shared: Shared, executor: Executor, jobs: int | None) -> None:
        super().__init__(shared)
        self._executor = executor
        self._size = jobs or getattr(executor, "_max_workers", None) or usable_cores()
        self._payloads_due = self.size
        self._pending: dict[Future[bytes], bytes] = {}
        self.callback(close_group, self._name)  # A thread pool keeps its group in this process.
        self.callback(lambda: [future.cancel() for future in self._pending])

    def _submit(self, function: Callable[..., Any], task: list[Any]) -> Any:
        return self._send(self._pack((function, task)))

    def _send(self, task: bytes) -> Future[bytes]:
        payload = self._payload if self._payloads_due > 0 else None
        self._payloads_due -= 1
        future = self._executor.submit(run_on_worker, self._name, self._build_id, task, payload)
        self._pending[future] = task
        return future

    def _collect(self, future: Future[bytes]) -> TaskResult:
        while True:
            try:
                reply = result_of(future, self.while_waiting)
            except PayloadMissing:
                self._payloads_due = self.size
                future = self._send(self._pending.pop(future))
            except (TaskProcessLost, BrokenExecutor):
                raise InputError(KILLED) from None
            else:
                del self._pending[future]
                return unpack_reply(reply)


def unpack_reply(reply: bytes) -> TaskResult:
    done: TaskResult | BaseException = pickle.loads(reply)
    if isinstance(done, BaseException):
        raise done
    return done
