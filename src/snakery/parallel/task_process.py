"""Run tasks in a subprocess of a Dask worker or an executor's worker.

A thread would not do, because games change global state such as `random`, `sys.path` and stdout.
A process can also be stopped in the middle of a game, and leaves no modules behind.
"""

import os
import pickle
import queue
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import traceback
from contextlib import suppress
from typing import IO, NoReturn

from snakery.parallel.pickling import pack
from snakery.parallel.pool import run_task
from snakery.players.ctrl_c import OWN_GROUP
from snakery.players.sandbox.launcher import end_all_workers

CLOSE_SECONDS = 2.0
SCRIPT = (
    "import sys; scratch, *sys.path[:] = sys.argv[1:]; "
    "from snakery.parallel.task_process import main; main(scratch)"
)


class TaskProcessLost(Exception):
    """A task process was killed or closed before it finished its task."""


class TaskProcess:
    """It is a plain subprocess, since `multiprocessing` refuses to start one from a daemon.

    Dask's workers are daemons, which also rules out the process pools that are built on it.
    """

    def __init__(self, payload: bytes) -> None:
        self._unsent = [payload]
        self._scratch = tempfile.mkdtemp(prefix="snakery-")
        try:
            self._process = subprocess.Popen(
                [sys.executable, "-c", SCRIPT, self._scratch, *map(os.path.abspath, sys.path)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                cwd=self._scratch,
                env={"OPENBLAS_NUM_THREADS": "1", **os.environ, "TMPDIR": self._scratch},
                **OWN_GROUP,
            )
        except OSError:
            shutil.rmtree(self._scratch, ignore_errors=True)
            raise

    def run(self, task: bytes) -> bytes:
        """Run a pickled function and items, and return a pickled `TaskResult` or exception."""
        assert self._process.stdin and self._process.stdout
        with suppress(OSError, ValueError, EOFError, pickle.UnpicklingError):
            _send(self._process.stdin, *self._unsent, task)
            self._unsent.clear()
            return bytes(pickle.load(self._process.stdout))
        self.close()
        raise TaskProcessLost

    def close(self) -> None:
        assert self._process.stdin and self._process.stdout
        with suppress(OSError):
            self._process.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(CLOSE_SECONDS)
        self._process.kill()
        self._process.wait()
        self._process.stdout.close()
        shutil.rmtree(self._scratch, ignore_errors=True)


def main(scratch: str) -> NoReturn:
    """Run tasks until stdin closes. `scratch` is the only folder that this process deletes."""
    tempfile.tempdir = scratch  # With a full disk, `tempfile` would move to a shared folder.
    inbox, outbox = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # What users print goes to the worker's log.
    sys.stdout = sys.stderr
    tasks = queue.SimpleQueue[bytes]()
    threading.Thread(target=_read_until_closed, args=(inbox, tasks, scratch)).start()
    payload, shared = tasks.get(), None
    while True:
        task = tasks.get()
        try:
            if shared is None:
                shared = pickle.loads(payload)
                payload = b""
            reply = pack(run_task(shared, *pickle.loads(task)))
        except BaseException as error:
            reply = _pack_error(error)
        with suppress(OSError):  # The worker has gone, and the other thread is about to exit.
            _send(outbox, reply)


def _read_until_closed(inbox: IO[bytes], tasks: queue.SimpleQueue[bytes], scratch: str) -> NoReturn:
    """Queue the tasks, and exit when the input closes, as it does even on kill -9 of the worker."""
    try:
        while True:
            tasks.put(pickle.load(inbox))
    finally:
        end_all_workers()
        shutil.rmtree(scratch, ignore_errors=True)
        os._exit(0)


def _pack_error(error: BaseException) -> bytes:
    trace = "".join(traceback.format_exception(error))
    if isinstance(error, OSError) and error.strerror and len(error.args) == 2:
        # The command prints only this text, which would read as a fault of the user's machine.
        error.args = error.errno, f"{error.strerror} (on the worker {socket.gethostname()})"
    error.add_note(f"On the worker:\n{trace}")
    try:
        pickle.loads(packed := pack(error))
    except Exception:
        return pack(RuntimeError(trace))
    return packed


def _send(pipe: IO[bytes], *messages: bytes) -> None:
    """Pickles mark their own ends, so `pickle.load` reads back one message at a time."""
    for message in messages:
        pickle.dump(message, pipe)
    pipe.flush()
