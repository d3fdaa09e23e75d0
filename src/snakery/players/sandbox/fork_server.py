"""The host's end of `snakery.worker.fork_server`, which forks the workers."""

import atexit
import itertools
import json
import os
import signal
import socket
import struct
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress
from typing import IO, Any

from snakery.players.sandbox.launcher import Sandbox, Worker, cannot_run_bots
from snakery.worker.protocol import REQUEST, START, length_prefixed, receive

assert sys.platform != "win32"

import resource  # noqa: E402

if sys.platform == "linux":
    from snakery.worker import guards

OPEN_FILES = 10_000
"""Each seat holds five files open, and a class can fill hundreds of seats."""
MAX_SPARE_SANDBOXES = 256
"""Each spare sandbox holds three files open."""
MAX_SANDBOX_USES = 40
"""Each worker adds a rule for its own entry in /proc, and a long ruleset is slow to enforce."""


class SandboxPool:
    """Reuses untouched sandboxes, which are slow to make. Hold the fork server's lock to use it."""

    def __init__(self, parent: str, rules: Any) -> None:
        self._parent, self._rules = parent, rules
        self._spare: list[Sandbox] = []

    def take(self, root: str) -> Sandbox:
        for sandbox in self._spare:
            if sandbox.root == root:
                self._spare.remove(sandbox)
                return sandbox
        return Sandbox(root, self._parent, self._rules)

    def release(self, sandbox: Sandbox) -> None:
        sandbox.uses += 1
        if sandbox.uses == MAX_SANDBOX_USES or not sandbox.is_untouched():
            sandbox.close()
            return
        self._spare.append(sandbox)
        if len(self._spare) > MAX_SPARE_SANDBOXES:
            self._spare.pop(0).close()

    def close(self) -> None:
        while self._spare:
            self._spare.pop().close()


class ForkServer:
    """A thread-safe handle on the server, which starts in the background until it is first used."""

    def __init__(self, command: list[str], environment: dict[str, str]) -> None:
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, OPEN_FILES)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
        self._control, far_end = socket.socketpair()
        with far_end:
            self._control.setblocking(True)
            far_end.setblocking(True)
            self._process = subprocess.Popen(
                command,
                stdin=far_end.fileno(),
                stdout=subprocess.DEVNULL,
                env=environment,
                start_new_session=True,
            )
        self._owner = os.getpid()
        self._lock = threading.RLock()  # The garbage collector may end a worker at any moment.
        self._serials = itertools.count()
        self._answers: dict[int, int] = {}
        self._game = ""
        self._sandboxes: SandboxPool | None = None
        self._held = ExitStack()
        atexit.register(self.close)

    @property
    def is_open(self) -> bool:
        return self._owner == os.getpid() and self._control.fileno() >= 0

    def wait_until_ready(self) -> SandboxPool:
        with self._lock:
            try:
                self._sandboxes = self._sandboxes or self._handshake()
            except BaseException as error:
                self.close()
                if isinstance(error, OSError):
                    raise cannot_run_bots("the process that starts them failed") from None
                raise
            return self._sandboxes

    def start_worker(self, root: str, game: str) -> Worker:
        with self._lock:
            sandboxes = self.wait_until_ready()
            if game != self._game:
                self._game = ""  # If the request is interrupted, it has to be made again.
                self.request(-len(game), text=game.encode("ascii"))
                self._game = game
            return _ForkedWorker(self, sandboxes.take(root))

    def end_worker(self, pid: int, sandbox: Sandbox) -> int | None:
        """End a worker and return its exit code, or None if the fork server has ended."""
        with self._lock, ExitStack() as unless_reused:
            unless_reused.enter_context(sandbox)
            if not self.is_open:
                return None
            code = self.request(pid)
            unless_reused.pop_all()
            self.wait_until_ready().release(sandbox)
            return code

    def request(self, value: int, files: Sequence[int] = (), text: bytes = b"") -> int:
        """Ask the server. Requests are numbered, so that an interrupted one confuses no other."""
        with self._lock:
            serial = next(self._serials)
            try:
                if files:
                    socket.send_fds(self._control, [REQUEST.pack(serial, value)], files)
                else:
                    self._control.sendall(REQUEST.pack(serial, value) + text)
                while serial not in self._answers:
                    answered, answer = REQUEST.unpack(self._control.recv(REQUEST.size))
                    self._answers[answered] = answer
            except (OSError, struct.error):
                self.close()
                raise cannot_run_bots("the process that starts them has ended") from None
            return self._answers.pop(serial)

    def close(self) -> None:
        if self.is_open:  # A fork of this process may hold a copy, which closing would leave open.
            with suppress(OSError):
                self._control.shutdown(socket.SHUT_RDWR)
        self._control.close()
        self._held.close()
        if self._owner == os.getpid():
            atexit.unregister(self.close)
            self._process.wait()

    def _handshake(self) -> SandboxPool:
        """Send the server the system call filter, and receive its folder and its import path."""
        call_filter = b""
        if sys.platform == "linux":
            call_filter = guards.call_filter()
        self._control.sendall(length_prefixed(call_filter))
        scratch_root, import_path = json.loads(receive(self._control))
        rules = None
        if sys.platform == "linux" and guards.landlock_version():
            rules = self._held.enter_context(guards.FileRules(import_path))
        return self._held.enter_context(closing(SandboxPool(scratch_root, rules)))


class _ForkedWorker(Worker):
    def __init__(self, server: ForkServer, sandbox: Sandbox) -> None:
        self._server = server
        super().__init__(sandbox)

    def ask_for_stack(self) -> None:
        self._signal(signal.SIGUSR1)

    def kill(self) -> None:
        self._signal(signal.SIGKILL)

    def _signal(self, number: int) -> None:
        if self._server.is_open:  # Otherwise the id may be another process's by now.
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def _start(self, channel: socket.socket, output: IO[bytes]) -> int:
        ruleset = [] if self.sandbox.ruleset is None else [self.sandbox.ruleset]
        return self._server.request(START, [channel.fileno(), output.fileno(), *ruleset])

    def _reap(self) -> int | None:
        return self._server.end_worker(self.pid, self.sandbox)
