"""The host's handle on one worker process, and on the folders that it may use."""

import os
import socket
import sys
import tempfile
from abc import ABC, abstractmethod
from contextlib import ExitStack, suppress
from typing import IO, Any

import psutil

from snakery.bots.output import read_log
from snakery.errors import InputError
from snakery.worker.scratch import make_folder, remove_folder

MAX_SPARE_SANDBOXES = 256
"""Each spare sandbox holds three files open."""

if sys.platform == "linux":
    from snakery.worker.linux import file_in_memory


class Sandbox(ExitStack):
    """What one worker at a time may use: the bot's folder `root`, and an empty `scratch` folder."""

    def __init__(self, root: str, parent: str, rules: Any = None) -> None:
        """`rules` is a `snakery.worker.landlock.FileRules`, where the system has Landlock."""
        super().__init__()
        with ExitStack() as stack:
            self.root, self.scratch = root, make_folder(parent)
            stack.callback(_remove_own, self.scratch, os.getpid())
            self._made_at = os.stat(self.scratch).st_mtime_ns  # noqa: PTH116
            self.ruleset: int | None = rules and rules.for_worker(root, self.scratch, stack)
            self.push(stack.pop_all())

    def is_untouched(self) -> bool:
        """Whether the scratch folder is unchanged, and so reveals nothing of an earlier game."""
        with suppress(OSError):
            changed_at = os.stat(self.scratch).st_mtime_ns  # noqa: PTH116
            return changed_at == self._made_at and not os.listdir(self.scratch)  # noqa: PTH208
        return False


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
        if not sandbox.is_untouched():
            sandbox.close()
            return
        self._spare.append(sandbox)
        if len(self._spare) > MAX_SPARE_SANDBOXES:
            self._spare.pop(0).close()

    def close(self) -> None:
        while self._spare:
            self._spare.pop().close()


def _remove_own(folder: str, owner: int) -> None:
    """A fork of the host closes its copies of the open files, but leaves the folder alone."""
    if os.getpid() == owner:
        remove_folder(folder)


def cannot_run_bots(cause: object) -> InputError:
    """The error for a failure of the machine, which must not be charged to a bot."""
    return InputError(
        f"Bots cannot be run here ({cause}): free some memory, or some space in the temp folder."
    )


class Worker(ABC):
    """A process, with its channel, its sandbox and the file that it prints to."""

    is_fresh = True
    """Whether no bot has run in it yet."""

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

    def park(self, memory_limit: int) -> None:
        """Keep it for its bot's next game if that can be done, and otherwise end it."""
        self.end()

    def resume(self) -> None:
        self.is_fresh = False
        self.clear_log()

    def memory(self) -> int:
        """The bytes that it holds now, by the larger of the measures that limit it."""
        with suppress(psutil.Error, OSError):  # If it has died, its channel will say so.
            held = psutil.Process(self.pid).memory_info()
            return int(max(held.rss, getattr(held, "data", 0)))
        return 0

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
