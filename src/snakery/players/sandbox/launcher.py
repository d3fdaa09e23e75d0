"""Start and end worker processes, through a fork server where the system can fork."""

import os
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Hashable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from snakery.core.compiler.cache import cache_folder
from snakery.lazy import load
from snakery.players.sandbox.process import Sandbox, Worker, cannot_run_bots
from snakery.worker.protocol import RULES_LOADED

CAN_FORK = sys.platform != "win32"

ENVIRONMENT = {
    "PYTHONHASHSEED": "0",  # The order of a set must not differ between runs.
    "LANG": "C.UTF-8",
    "MALLOC_ARENA_MAX": "1",
    **dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1"),
}
INHERITED = ("SYSTEMROOT", "LD_LIBRARY_PATH", "OPENBLAS_CORETYPE")


def start_worker(root: Path, game: str, with_rules: bool = False, job: Hashable = None) -> Worker:
    """Start a process that may read `root`, is set up for `game`, and waits for its job.

    Workers `with_rules` have a fork server of their own, so that the others stay small. One
    that was parked after the same kind of `job` is taken up again.
    """
    try:
        if not CAN_FORK:
            return _StandaloneWorker(str(root), game, with_rules)
        worker: Worker = _shared.get(with_rules).start_worker(str(root), game, job)
    except OSError as error:
        raise cannot_run_bots(error) from None
    return worker


def _python(module: str) -> list[str]:
    """A command that runs a module of `snakery.worker`, with only installed packages in reach."""
    installed = [path for path in sys.path if path.endswith(("site-packages", "dist-packages"))]
    script = (
        "import sys; sys.path += [path for path in sys.argv[1:] if path not in sys.path]; "
        f"from snakery.worker.{module} import main; main()"
    )
    home = str(Path(__file__).parents[3])
    return [sys.executable, "-P", "-s", "-X", "utf8", "-c", script, home, *installed]


def _environment(with_rules: bool) -> dict[str, str]:
    inherited = {name: os.environ[name] for name in INHERITED if name in os.environ}
    if with_rules:  # It loads the host's compiled code, and turns to another cache before any bot.
        inherited["SNAKERY_CACHE"] = str(cache_folder().parent.absolute())
    return ENVIRONMENT | inherited | {"TMPDIR": tempfile.gettempdir()}


class _SharedServer:
    """This process's fork servers, which all of its threads share."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._servers: dict[bool, Any] = {}
        self._users = 0

    def get(self, with_rules: bool = False) -> Any:
        with self._lock:
            if not (with_rules in self._servers and self._servers[with_rules].is_open):
                start = load("snakery.players.sandbox.fork_server:ForkServer")
                self._servers[with_rules] = start(_python("fork_server"), _environment(with_rules))
            return self._servers[with_rules]

    def add_users(self, count: int) -> None:
        with self._lock:
            self._users += count
            if not self._users:
                self.close()

    def close(self) -> None:
        for server in list(self._servers.values()):
            server.close()

    def reset_after_fork(self) -> None:
        """After a fork, the server and its users are the parent's, and the lock may be held."""
        self.close()
        self._lock, self._servers, self._users = threading.Lock(), {}, 0


_shared = _SharedServer()
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_shared.reset_after_fork)


@contextmanager
def fork_server() -> Iterator[None]:
    """Keep the fork server, once something starts it, until the last such block in any thread ends.

    It then ends, with every worker that is left.
    """
    _shared.add_users(1)
    try:
        yield
    finally:
        _shared.add_users(-1)


def start_fork_server(wait: bool) -> None:
    """Start it ahead of the first worker, in the background unless `wait` is set."""
    if CAN_FORK:
        server = _shared.get()
        if wait:
            server.wait_until_ready()


def end_all_workers() -> None:
    """End the fork server and its workers, even if in use, because this process is exiting."""
    _shared.close()


class _StandaloneWorker(Worker):
    """The host's end of `snakery.worker.without_fork`."""

    def __init__(self, root: str, game: str, with_rules: bool) -> None:
        self._game, self._with_rules = game, with_rules
        super().__init__(Sandbox(root, tempfile.gettempdir()))
        if with_rules:  # Its clock must not start until it has loaded them.
            self.channel.recv(len(RULES_LOADED))

    def ask_for_stack(self) -> None:
        with suppress(OSError):
            self._send_line("")

    def kill(self) -> None:
        self._process.kill()

    def _start(self, channel: socket.socket, output: IO[bytes]) -> int:
        command, environment = _python("without_fork"), _environment(self._with_rules)
        if sys.platform == "win32":  # A venv's python.exe starts the real one, under another id.
            command[0] = vars(sys)["_base_executable"]
            environment["__PYVENV_LAUNCHER__"] = sys.executable
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            cwd=self.sandbox.scratch,
            env=environment,
            bufsize=0,
            start_new_session=True,
            pass_fds=[] if sys.platform == "win32" else [channel.fileno()],
        )
        if sys.platform == "win32":
            self._send_line(channel.share(self._process.pid).hex())
        else:
            self._send_line(str(channel.fileno()))
        self._send_line(self._game)
        return self._process.pid

    def _reap(self) -> int:
        with self.sandbox, self._process:
            self.kill()
        return self._process.returncode

    def _send_line(self, line: str) -> None:
        assert self._process.stdin is not None
        self._process.stdin.write(f"{line}\n".encode())
