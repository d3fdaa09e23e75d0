"""Starting and ending worker processes."""

import atexit
import os
import socket
import struct
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path
from typing import IO, NamedTuple

from snakery.errors import InputError
from snakery.worker.protocol import NUMBER, READY_YET, START

CAN_FORK = hasattr(os, "fork")

ENVIRONMENT = {
    "PYTHONHASHSEED": "0",  # the order of a set must not differ between runs
    "LANG": "C.UTF-8",
    "MALLOC_ARENA_MAX": "1",
    **dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1"),
}
INHERITED = ("SYSTEMROOT", "LD_LIBRARY_PATH", "OPENBLAS_CORETYPE")


class Worker(NamedTuple):
    pid: int
    channel: socket.socket
    output: IO[bytes]
    end: Callable[[], int]
    """Kills it, and returns its exit code."""


def start_worker() -> Worker:
    """A fresh process, waiting for its job."""
    channel, far_end = socket.socketpair()
    output = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
    with far_end:
        pid, end = _nursery().start(far_end, output) if CAN_FORK else _spawn(far_end, output)
    return Worker(pid, channel, output, end)


def _python(entry: str) -> list[str]:
    """A command that runs an entry point of the nursery, with only installed packages in reach."""
    installed = [path for path in sys.path if path.endswith(("site-packages", "dist-packages"))]
    script = (
        "import sys; sys.path += [path for path in sys.argv[1:] if path not in sys.path]; "
        f"from snakery.worker.nursery import {entry}; {entry}()"
    )
    home = str(Path(__file__).parents[2])
    return [sys.executable, "-P", "-s", "-X", "utf8", "-c", script, home, *installed]


def _environment() -> dict[str, str]:
    inherited = {name: os.environ[name] for name in INHERITED if name in os.environ}
    return ENVIRONMENT | inherited | {"TMPDIR": tempfile.gettempdir()}


class _Nursery:
    def __init__(self) -> None:
        import resource

        # Each seat holds two files open, and a class can fill hundreds of seats.
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 10_000 if hard == resource.RLIM_INFINITY else min(hard, 10_000)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
        self._control, far_end = socket.socketpair()
        with far_end:
            self._process = subprocess.Popen(
                _python("main"),
                stdin=far_end.fileno(),
                stdout=subprocess.DEVNULL,
                env=_environment(),
                start_new_session=True,
            )
        self._lock = threading.Lock()
        self.owner = os.getpid()
        atexit.register(self.close)

    def start(self, channel: socket.socket, output: IO[bytes]) -> tuple[int, Callable[[], int]]:
        pid = self._request(START, [channel.fileno(), output.fileno()])
        return pid, lambda: self._request(pid, []) if self.is_open else 0

    def wait_until_ready(self) -> None:
        self._request(READY_YET, [])

    @property
    def is_open(self) -> bool:
        return self.owner == os.getpid() and self._control.fileno() >= 0

    def _request(self, number: int, files: list[int]) -> int:
        with self._lock:
            try:
                socket.send_fds(self._control, [NUMBER.pack(number)], files)
                return int(NUMBER.unpack(self._control.recv(NUMBER.size))[0])
            except (OSError, struct.error):
                self.close()
                raise InputError("Bots cannot be started: free some memory or disk.") from None
            except BaseException:  # interrupted, with an answer still on its way
                self.close()
                raise

    def close(self) -> None:
        self._control.close()
        if self.owner == os.getpid():
            self._process.wait()


_current: list[_Nursery] = []
_starting = threading.Lock()


def _nursery() -> _Nursery:
    with _starting:
        if not (_current and _current[0].is_open):
            _current[:] = [_Nursery()]
        return _current[0]


def open_nursery(wait: bool) -> None:
    """Get ready to start workers, in the background or not."""
    if CAN_FORK:
        nursery = _nursery()
        if wait:
            nursery.wait_until_ready()


def close_nursery() -> None:
    """End every worker of this process, and what starts them."""
    while _current:
        _current.pop().close()


if CAN_FORK:
    os.register_at_fork(after_in_child=close_nursery)


def _spawn(channel: socket.socket, output: IO[bytes]) -> tuple[int, Callable[[], int]]:
    scratch = tempfile.TemporaryDirectory(prefix="snakery-", ignore_cleanup_errors=True)
    command, environment = _python("lone_worker"), _environment()
    if sys.platform == "win32":  # a venv's python.exe only starts the real one, under another id
        command[0], environment["__PYVENV_LAUNCHER__"] = sys._base_executable, sys.executable
    process = subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=output,
        stderr=output,
        cwd=scratch.name,
        env=environment,
        bufsize=0,
        start_new_session=True,
        pass_fds=[] if sys.platform == "win32" else [channel.fileno()],
    )
    assert process.stdin is not None
    if sys.platform == "win32":
        handle = channel.share(process.pid).hex()
    else:
        handle = str(channel.fileno())
    process.stdin.write(f"{handle}\n".encode())

    def end() -> int:
        with scratch, process:
            process.kill()
        return process.returncode

    return process.pid, end
