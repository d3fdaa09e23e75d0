"""Start and end worker processes, through a fork server where the system can fork."""

import os
import socket
import subprocess
import sys
import tempfile
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any, NamedTuple

from snakery.bots.output import read_log
from snakery.core.compiler.cache import cache_folder
from snakery.errors import InputError
from snakery.lazy import load
from snakery.players.ctrl_c import OWN_GROUP
from snakery.worker.scratch import make_folder, remove_folder

if sys.platform == "linux":
    from snakery.worker.linux import file_in_memory

CAN_FORK = sys.platform != "win32"

ENVIRONMENT = {
    "PYTHONHASHSEED": "0",  # The order of a set must not differ between runs.
    "LANG": "C.UTF-8",
    "MALLOC_ARENA_MAX": "1",
    **dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1"),
}
INHERITED = ("SYSTEMROOT", "LD_LIBRARY_PATH", "OPENBLAS_CORETYPE")


class Preloads(NamedTuple):
    """What a worker has loaded before its bot.

    Each combination has its own fork server, which never plays. So every game starts clean, and
    bots that need little stay quick to fork.
    """

    rules: bool = False
    libraries: int = 0
    """A bit for each of `protocol.LIBRARIES`."""
    protocol: str = ""
    """The entry's protocol, if it is not the game's own. It may import libraries too."""


def start_worker(root: Path, game: str, preloads: Preloads) -> "Worker":
    """Start a process that may read `root`, is set up for `game`, and waits for its job."""
    try:
        if not CAN_FORK:
            return _StandaloneWorker(str(root), game, preloads.rules)
        worker: Worker = _shared.get(preloads).start_worker(str(root), game)
    except OSError as error:
        raise cannot_run_bots(error) from None
    return worker


def cannot_run_bots(cause: object) -> InputError:
    """The error for a failure of the machine, which must not be charged to a bot."""
    return InputError(
        f"Bots cannot be run here ({cause}): free some memory, or some space in the temp folder."
    )


class Sandbox(ExitStack):
    """What one worker at a time may use: the bot's folder `root`, and an empty `scratch` folder."""

    def __init__(self, root: str, parent: str, rules: Any = None) -> None:
        """`rules` is a `snakery.worker.guards.FileRules`, where the system has Landlock."""
        super().__init__()
        with ExitStack() as stack:
            self.root, self.scratch = root, make_folder(parent)
            stack.callback(_remove_own, self.scratch, os.getpid())
            self.uses = 0
            self._made_at = os.stat(self.scratch).st_mtime_ns  # noqa: PTH116
            self.ruleset: int | None = rules and rules.for_worker(root, self.scratch, stack)
            self.push(stack.pop_all())

    def is_untouched(self) -> bool:
        """Whether the scratch folder is unchanged, and so reveals nothing of an earlier game."""
        with suppress(OSError):
            changed_at = os.stat(self.scratch).st_mtime_ns  # noqa: PTH116
            return changed_at == self._made_at and not os.listdir(self.scratch)  # noqa: PTH208
        return False


def _remove_own(folder: str, owner: int) -> None:
    """A fork of the host closes its copies of the open files, but leaves the folder alone."""
    if os.getpid() == owner:
        remove_folder(folder)


class Worker(ABC):
    """A process, with its channel, its sandbox and the file that it prints to."""

    def __init__(self, sandbox: Sandbox) -> None:
        self._owner, self.sandbox = os.getpid(), sandbox
        with ExitStack() as undo:
            undo.enter_context(sandbox)
            self._output = undo.enter_context(_output_file())
            self.channel, far_end = socket.socketpair()
            undo.enter_context(self.channel)
            with far_end:
                self.channel.setblocking(True)  # The program may have set a default timeout.
                far_end.setblocking(True)
                self.pid = self._start(far_end, self._output)
            undo.pop_all()

    def end(self) -> tuple[int | None, bytes]:
        """Kill it and clear up. Returns its exit code, unless that is lost, and its log."""
        with self.channel, self._output:
            if self._owner != os.getpid():  # This is a fork of the host, and only has copies.
                return None, b""
            return self._reap(), self.log()

    def log(self) -> bytes:
        """What it has printed so far. Ask only while it waits for a message, or has ended."""
        return read_log(self._output.fileno())

    def clear_log(self) -> None:
        self._output.seek(0)
        self._output.truncate()

    @abstractmethod
    def ask_for_stack(self) -> None:
        """Have it write its stack to the channel, as its final report."""

    @abstractmethod
    def kill(self) -> None: ...

    @abstractmethod
    def _start(self, channel: socket.socket, output: IO[bytes]) -> int:
        """Start the process with these files, and return its id."""

    @abstractmethod
    def _reap(self) -> int | None:
        """Kill the process, wait for it, give up its sandbox, and return its exit code."""


def _output_file() -> IO[bytes]:
    if sys.platform == "linux" and (file := file_in_memory()) is not None:
        return os.fdopen(file, "r+b", buffering=0)
    return tempfile.TemporaryFile(buffering=0)


def _python(module: str) -> list[str]:
    """A command that runs a module of `snakery.worker`, with only installed packages in reach."""
    installed = [path for path in sys.path if path.endswith(("site-packages", "dist-packages"))]
    script = (
        "import sys; sys.path += [path for path in sys.argv[1:] if path not in sys.path]; "
        f"from snakery.worker.{module} import main; main()"
    )
    home = str(Path(__file__).parents[3])
    return [sys.executable, "-P", "-s", "-X", "utf8", "-c", script, home, *installed]


def inherited_variables() -> dict[str, str]:
    return {name: os.environ[name] for name in INHERITED if name in os.environ}


def _environment(with_rules: bool) -> dict[str, str]:
    inherited = inherited_variables()
    # The worker loads the host's compiled code, and switches to another cache before any bot runs.
    if with_rules:
        inherited["SNAKERY_CACHE"] = str(cache_folder().parent.absolute())
    return ENVIRONMENT | inherited | {"TMPDIR": tempfile.gettempdir()}


class _ForkServers:
    """This process's fork servers, which all of its threads share."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._servers: dict[Preloads, Any] = {}
        self._users = 0

    def get(self, kind: Preloads) -> Any:
        with self._lock:
            if not (kind in self._servers and self._servers[kind].is_open):
                start = load("snakery.players.sandbox.fork_server:ForkServer")
                self._servers[kind] = start(_python("fork_server"), _environment(kind.rules))
            return self._servers[kind]

    def add_users(self, count: int) -> None:
        with self._lock:
            self._users += count
            if not self._users:
                self.close()

    def close(self) -> None:
        for server in list(self._servers.values()):
            server.close()
        for end in at_end:
            end()

    def reset_after_fork(self) -> None:
        """After a fork, the server and its users are the parent's, and the lock may be held."""
        self.close()
        self._lock, self._servers, self._users = threading.Lock(), {}, 0


_shared = _ForkServers()
at_end: list[Callable[[], None]] = []
"""These are called when the fork servers end, to end other processes kept between games."""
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
        server = _shared.get(Preloads())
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
        if with_rules:  # Its clock must not start until it has loaded the rules.
            self.channel.recv(1)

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
            pass_fds=[] if sys.platform == "win32" else [channel.fileno()],
            **OWN_GROUP,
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
