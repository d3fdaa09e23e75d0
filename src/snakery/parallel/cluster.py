"""The pool for a Dask cluster, which places the tasks and repeats those of a worker that dies."""

import asyncio
import functools
import logging
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import distributed
from distributed.comm import get_address_host_port

from snakery.errors import InputError
from snakery.parallel.executor import KILLED, RemotePool, unpack_reply
from snakery.parallel.pool import POLL_SECONDS, Shared, TaskResult
from snakery.parallel.task_process import TaskProcessLost
from snakery.parallel.worker_side import (
    PayloadMissing,
    build_mismatch,
    close_group,
    open_group,
    run_on_worker,
)

FIRST_WORKER_SECONDS = 5.0
NEXT_WORKER_SECONDS = 300.0
SILENCE_SECONDS = 60.0
CLOSE_SECONDS = 5.0
RECOUNT_SECONDS = 0.5
RETRIES = 2
TASKS_A_SECOND = 50
"""The rate from all workers together, which one client and one scheduler can easily handle."""

# This is text because a function cannot be sent to a process without Snakery, or on another Python.
GET_BUILD_ID = "__import__('importlib').import_module('snakery.parallel.pickling').build_id()"
RESUME = "A run with --out resumes if you repeat the command."

CONNECT_SECONDS = 4.0
DASK_LOGGERS = ("distributed", "distributed.client")
ADDRESS_FIX = "give the scheduler's address, such as tcp://head:8786"


class DaskPool(RemotePool):
    def __init__(self, shared: Shared, cluster: Any, jobs: int | None) -> None:
        """`cluster` is a scheduler's address, or a client, which is left open."""
        super().__init__(shared)
        self._jobs = jobs
        self._pending: set[distributed.Future] = set()
        self._replies: dict[distributed.Future, bytes] = {}
        self._counted_at = self._had_workers_at = time.monotonic()
        try:
            is_address = isinstance(cluster, str)
            self._client = self.enter_context(_connect(cluster)) if is_address else cluster
            if self._client.status != "running" or self._client.asynchronous:
                raise InputError("The Dask client is closed or asynchronous: make a plain new one.")
            self._address = self._client.scheduler.address
            with self._explaining_failures():
                self._wait_for_worker()
                self._compare_builds()
                self.callback(self._cancel_and_unregister)
                self._client.register_plugin(_CleanUpAfterClient(self._name, self._client.id))
                self._client.register_plugin(_SendPayload(self._name, self._payload))
        except BaseException:
            self.close()
            raise

    @property
    def size(self) -> int:
        """The number of worker threads, which changes as workers come and go."""
        with self._explaining_failures():
            self._recount_if_due()
        return self._size

    def _wait_for_worker(self) -> None:
        deadline = time.monotonic() + FIRST_WORKER_SECONDS
        while not self._count_threads():
            if time.monotonic() > deadline:
                raise InputError(
                    f"The cluster has no workers: start some with `dask worker {self._address}`."
                )
            time.sleep(POLL_SECONDS)

    def _compare_builds(self) -> None:
        try:
            found = {"The scheduler": self._client.run_on_scheduler(eval, GET_BUILD_ID)}
        except ImportError as error:
            found = {"The scheduler": error}
        workers = self._client.run(eval, GET_BUILD_ID, on_error="return")
        for who, theirs in (found | {f"The worker {a}": e for a, e in workers.items()}).items():
            if isinstance(theirs, ImportError):
                raise build_mismatch(who, "no Snakery that works on a cluster", self._build_id)
            if isinstance(theirs, str) and theirs != self._build_id:
                raise build_mismatch(who, theirs, self._build_id)

    def _count_threads(self) -> int:
        if self._client.status != "running":
            raise ConnectionError
        threads: int = sum(self._client.nthreads(callback_timeout=SILENCE_SECONDS).values())
        self._size = max(1, min(threads, self._jobs or threads))
        self.task_seconds = max(RemotePool.task_seconds, self._size / TASKS_A_SECOND)
        self._counted_at = time.monotonic()
        return threads

    def _recount_if_due(self) -> None:
        if time.monotonic() - self._counted_at > RECOUNT_SECONDS:
            if self._count_threads():
                self._had_workers_at = self._counted_at
            elif self._counted_at - self._had_workers_at > NEXT_WORKER_SECONDS:
                raise InputError(f"All of the cluster's workers have gone: start more. {RESUME}")

    def _cap_pending(self, wanted: int) -> int:
        return min(wanted, self._jobs or wanted)

    def _submit(self, function: Callable[..., Any], task: list[Any]) -> Any:
        arguments = self._name, self._build_id, self._pack((function, task))
        with self._explaining_failures():
            future = self._client.submit(run_on_worker, *arguments, pure=False, retries=RETRIES)
        self._pending.add(future)
        return future

    def _collect(self, future: distributed.Future) -> TaskResult:
        while future not in self._replies:
            self.while_waiting()
            with self._explaining_failures():
                self._recount_if_due()
                with suppress(TimeoutError):
                    self._fetch(future)
        self._pending.remove(future)
        future.release()
        return unpack_reply(self._replies.pop(future))

    def _fetch(self, future: distributed.Future) -> None:
        """Wait briefly for this reply. Fetch all that are ready, since each round trip is slow."""
        if not future.done():
            future.exception(POLL_SECONDS)
        others = self._pending - self._replies.keys() - {future}
        ready = [future, *(other for other in others if other.status == "finished")]
        gather = functools.partial(self._client.gather, ready, asynchronous=True)
        replies = self._client.sync(gather, callback_timeout=SILENCE_SECONDS)
        self._replies.update(zip(ready, replies, strict=True))

    def _cancel_and_unregister(self) -> None:
        """End this pool's work, since others may go on using the cluster."""

        async def clean_up() -> None:
            await self._client.cancel(list(self._pending))
            await self._client.unregister_scheduler_plugin(self._name)
            await self._client.unregister_worker_plugin(self._name)

        if self._client.status == "running":
            with suppress(OSError, CancelledError, ValueError):  # ValueError: not yet registered.
                self._client.sync(clean_up, callback_timeout=CLOSE_SECONDS)

    @contextmanager
    def _explaining_failures(self) -> Iterator[None]:
        try:
            yield
        except (TaskProcessLost, PayloadMissing, distributed.KilledWorker):
            raise InputError(f"{KILLED} {RESUME}") from None
        except (OSError, CancelledError, distributed.client.ClosedClientError):
            raise InputError(
                f"Lost the Dask scheduler at {self._address}: see that it is running. {RESUME}"
            ) from None


class _SendPayload(distributed.WorkerPlugin):  # type: ignore[misc]
    """The scheduler sends this plug-in to each worker once, including those that join later."""

    def __init__(self, name: str, payload: bytes) -> None:
        self.name, self._payload = name, payload

    def setup(self, worker: distributed.Worker) -> None:
        open_group(self.name, self._payload)

    async def teardown(self, worker: distributed.Worker) -> None:
        await asyncio.to_thread(close_group, self.name)


class _CleanUpAfterClient(distributed.SchedulerPlugin):  # type: ignore[misc]
    """Ends the task processes of a client that was killed or lost its connection."""

    def __init__(self, name: str, client: str) -> None:
        self.name, self._client = name, client

    def remove_client(self, scheduler: distributed.Scheduler, client: str) -> None:
        if client == self._client:
            scheduler.remove_plugin(self.name)
            scheduler.loop.add_callback(scheduler.unregister_worker_plugin, None, self.name)


@contextmanager
def _connect(address: str) -> Iterator[distributed.Client]:
    with ExitStack() as stack:
        for log in map(logging.getLogger, DASK_LOGGERS):  # Their tracebacks would hide ours.
            stack.callback(log.setLevel, log.level)
            log.setLevel(logging.CRITICAL)
        _check_address(address)
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        try:
            yield client
        finally:
            with suppress(TimeoutError):
                client.close()


def _check_address(address: str) -> None:
    """Check that a scheduler answers, since a client would wait for ever on a silent port."""
    try:
        host, port = get_address_host_port(address)
    except (ValueError, NotImplementedError):
        host, port = "", 0
    if not (host and 0 < port < 1 << 16):
        raise InputError(f"{address!r} is no address: {ADDRESS_FIX}.")
    thread = ThreadPoolExecutor(1)  # In a notebook, this thread already has an event loop.
    try:
        question = asyncio.wait_for(_server_type(address), CONNECT_SECONDS)
        role = thread.submit(asyncio.run, question).result(2 * CONNECT_SECONDS)
    except Exception:  # Another kind of server can answer anything.
        role = ""
    finally:
        thread.shutdown(wait=False)
    if role != "Scheduler":
        fix = "check Dask's TLS settings" if address.startswith("tls:") else ADDRESS_FIX
        raise InputError(f"No Dask scheduler answers at {address}: start it, or {fix}.")


async def _server_type(address: str) -> str:
    credentials = distributed.Security().get_connection_args("client")
    async with distributed.rpc(address, connection_args=credentials) as server:
        return str((await server.identity())["type"])
