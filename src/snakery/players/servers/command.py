"""One of a bot's shell commands while it runs: its processes, its limits and what it prints."""

import itertools
import json
import os
import re
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path

import psutil

from snakery.bots.faults import MAX_MESSAGE, BotError, Fault
from snakery.bots.output import END_BYTES
from snakery.players.ctrl_c import OWN_GROUP
from snakery.players.limits import Limits
from snakery.players.sandbox import launcher, watchdog
from snakery.players.servers import bubblewrap
from snakery.players.servers.error_place import find_error
from snakery.worker import keeper

MAX_PROCESSES, MAX_THREADS = 64, 1024
START_FEWER = "Start fewer, and wait for those that end."
MAX_LOG_BYTES = 8 << 20
LAST_LINES = 12
ERROR = re.compile(r"(Error|Exception|\berror|panic)\b.*:|: (command )?not found$|^\S+\.go:\d+")
COLOUR = re.compile(r"\x1b\[[\d;]*m")
STACK_FRAME = re.compile(r"\s+at .*(node:|node_modules|java\.base/|jdk\.)")
"""Node and Java print their own frames after an error, which would crowd it out."""
UNCONFINED_SCANS = 4
"""How often in a second an unconfined command's processes are looked for, among all others."""
BYTES_A_FILE = 4096
POLL_SECONDS = 0.01


@dataclass(frozen=True)
class CommandJob:
    command: str
    folder: Path
    """Where it runs. This and the other paths are as the command sees them."""
    variables: Mapping[str, str]
    sandbox: Sequence[str] | None
    """Bubblewrap's command line, or None to run it unconfined."""
    memory: int
    """The megabytes that its processes and its temporary files may take together."""
    copy: tuple[Path, Path] | None = None
    """A folder to copy first, and where to."""
    libraries: Path | None = None
    """Links to what was installed here are added to its folder."""
    is_server: bool = False
    sources: Sequence[str] = ()
    """The bot's own code, by its paths in the copy. An error's place is looked for in these."""


class Command:
    def __init__(self, job: CommandJob, scratch: Path) -> None:
        self.job, self.memory = job, 0
        self.check: Callable[[], object] = lambda: None
        """The watchdog calls this often. If it raises, the command is stopped."""
        self._inspected_at = 0.0
        self.rest = 0.0
        """The watchdog leaves it alone for this many seconds at a time."""
        self.reason: Exception | None = None
        """Why it was stopped. Anything but a `BotError` is a failure of the host."""
        self.pids: list[int] = []
        self._keeper: psutil.Process | None = None
        self._cpu, self._measured_at = {0: 0.0}, 0.0
        self._listing: object = None
        self._owner, self._lock = os.getpid(), threading.RLock()
        with ExitStack() as stack:
            self._start(scratch, stack)
            self._files = stack.pop_all()
        _running.add(self)
        watchdog.watch(self)

    @property
    def has_ended(self) -> bool:
        return self._process.poll() is not None

    def cpu_time(self) -> float:
        """The CPU time of all its processes. Those that have ended are summed under the id 0."""
        for pid in self.pids:
            try:  # noqa: SIM105
                self._cpu[pid] = watchdog.cpu_time(pid)
            except (psutil.Error, OSError):
                pass
        return sum(self._cpu.values())

    def thread_states(self) -> set[bytes]:
        return {state for pid in self.pids for state in watchdog.thread_states(pid)}

    def wait_until(self, condition: Callable[[], object], limits: Limits) -> bool:
        """Wait for as long as `limits` allow for loading. Returns False if it ended first."""
        clock = CommandClock(self, limits)
        self.check = lambda: clock.check(lambda: True)
        try:
            while not condition():
                if self.has_ended:
                    return False
                time.sleep(POLL_SECONDS)
        finally:
            self.check = lambda: None
        self.find_processes()
        return True

    def finish(self, limits: Limits) -> bool:
        """Wait for its end, and return whether it succeeded."""
        self.wait_until(lambda: False, limits)
        return not (self.reason or self._process.returncode)

    def take_output(self) -> str:
        """What it has printed since the last call, or both ends of that."""
        if not (output := self._log.read(END_BYTES)):
            return ""
        if len(output) == END_BYTES:
            self._log.seek(max(self._log.tell(), self._log_size() - END_BYTES))
            output += self._log.read(END_BYTES)
        if self._log.tell() > MAX_LOG_BYTES // 2:
            self._empty_log()
        return output.decode(errors="replace")

    def fault(self, kind: str, message: str, fix: str, output: str) -> Fault:
        """The fault of a command that has failed or was stopped, with its own last lines."""
        if isinstance(self.reason, BotError):
            kind, message, fix = self.reason.kind, str(self.reason), self.reason.fix
        elif self.reason:
            raise launcher.cannot_run_bots(self.reason)
        if refusal := next((one for one in output.splitlines() if one.startswith("bwrap: ")), ""):
            bubblewrap.why_no_confinement.cache_clear()  # The bot may have printed that itself.
            if bubblewrap.why_no_confinement():
                raise launcher.cannot_run_bots(refusal)
        return with_last_lines(Fault(kind, message, fix), output, self.job)

    def inspect(self) -> None:
        with self._lock:
            now = time.monotonic()
            if self.reason or self not in _running or now < self._inspected_at + self.rest:
                return
            self._inspected_at = now
            try:
                self.find_processes()
                self.check()
                if (cpu := self.cpu_time()) > self._measured_at + watchdog.MEASURE_EVERY:
                    self._measured_at = cpu
                    self._check_memory()
            except Exception as reason:
                self.stop(reason)

    def find_processes(self) -> None:
        """Update `pids`. The search is slow, so it waits until the sandbox's own list changes."""
        with self._lock, suppress(psutil.Error, OSError, IndexError):
            if not self._keeper:
                first = psutil.Process(self._process.pid)
                self._keeper = first.children()[0] if self.job.sandbox else first
            listing: object = int(time.monotonic() * UNCONFINED_SCANS), bool(self.pids)
            if self.job.sandbox:
                listing = os.listdir(self.inside("root/proc"))  # noqa: PTH208
            if listing == self._listing and self.pids:
                return
            found = self._keeper.children(recursive=True)
            self._listing, self.pids = listing, [process.pid for process in found]
            for ended in self._cpu.keys() - {0, *self.pids}:
                self._cpu[0] += self._cpu.pop(ended)
        if len(self.pids) > MAX_PROCESSES:
            message = f"It had more than {MAX_PROCESSES} processes."
            self.stop(BotError("forbidden", message, START_FEWER))

    def inside(self, name: str) -> str:
        """The path of one of the files in which Linux describes the namespace."""
        return f"/proc/{self._keeper.pid if self._keeper else 0}/{name}"

    def stop(self, reason: Exception | None = None) -> None:
        with self._lock:
            self.reason = self.reason or reason
            assert self._process.stdin
            with suppress(OSError, ValueError):
                self._process.stdin.write(b"\n")
            with suppress(psutil.Error):
                if self.job.sandbox and self._keeper:
                    self._keeper.kill()

    def close(self) -> None:
        """End it. A fork of the host only closes its copies of the files."""
        if self._owner != os.getpid():
            self._lock, self._process.returncode = threading.RLock(), 0
        with self._lock:
            if self in _running:
                _running.remove(self)
                if self._owner == os.getpid():
                    watchdog.unwatch(self)
                    self.stop()
                self._files.close()

    def _start(self, scratch: Path, stack: ExitStack) -> None:
        job, passed = self.job, []
        line = [vars(sys)["_base_executable"], "-I", "-S", keeper.__file__]
        with ExitStack() as theirs:
            file, name = tempfile.mkstemp(".log", dir=scratch)
            os.close(file)
            stack.callback(_remove_own, log := Path(name), self._owner)
            self._log = stack.enter_context(log.open("r+b", buffering=0))
            self._output = output = stack.enter_context(log.open("ab", buffering=0))
            if job.sandbox:
                self.sockets, far_end = socket.socketpair()
                stack.enter_context(self.sockets).setblocking(True)
                theirs.enter_context(far_end).setblocking(True)
                rules = theirs.enter_context(tempfile.TemporaryFile(buffering=0))
                rules.write(bubblewrap.call_filter())
                rules.seek(0)
                passed = [far_end.fileno(), rules.fileno()]
                line = [*job.sandbox, "--seccomp", str(rules.fileno()), *line]
            self._process = subprocess.Popen(
                line,
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                env=launcher.inherited_variables(),
                bufsize=0,
                pass_fds=passed,
                **OWN_GROUP,
            )
        stack.enter_context(self._process)
        told = vars(job) | {
            "sandbox": bool(job.sandbox),
            "variables": dict(job.variables),
            "sockets": passed and passed[0],
            "threads": MAX_THREADS,
            "import_path": [Path(psutil.__file__).parents[1]],
        }
        assert self._process.stdin
        with suppress(OSError):  # It has ended already, as its log will show.
            self._process.stdin.write(f"{json.dumps(told, default=str)}\n".encode())

    def _check_memory(self) -> None:
        held = threads = 0
        for pid in self.pids:
            with suppress(psutil.Error, OSError):
                held += (process := psutil.Process(pid)).memory_info().rss
                threads += process.num_threads()
        if threads > MAX_THREADS:  # The system's own limit does not hold for root.
            raise BotError("forbidden", f"It had more than {MAX_THREADS:,} threads.", START_FEWER)
        for folder in ("root", "root/dev") if self.job.sandbox else ():  # These are in memory.
            with suppress(OSError):
                disk = os.statvfs(self.inside(folder))
                held += (disk.f_blocks - disk.f_bfree) * disk.f_frsize
                held += (disk.f_files - disk.f_ffree) * BYTES_A_FILE
        self.memory = held
        if held > self.job.memory << 20:
            raise watchdog.out_of_memory("Its processes and files took more than", self.job.memory)
        if self._log_size() > MAX_LOG_BYTES:
            self._empty_log()

    def _log_size(self) -> int:
        return os.fstat(self._log.fileno()).st_size

    def _empty_log(self) -> None:
        self._log.truncate(0)
        self._log.seek(0)
        self._output.seek(0)  # Windows does not make the command append. It shares this position.


class CommandClock(watchdog.Clock):
    """It counts all of a command's processes, from now on."""

    def __init__(self, command: Command, limits: Limits, lenient: bool = False) -> None:
        self._command, self._before = command, command.cpu_time()
        super().__init__(0, limits, lenient)

    def _cpu_time(self) -> float:
        return self._command.cpu_time() - self._before

    def _thread_states(self) -> set[bytes]:
        return self._command.thread_states()


def with_last_lines(fault: Fault, output: str, job: CommandJob) -> Fault:
    """Add the command's last lines to a fault, as its trace.

    The line that names an error also joins the message, since some reports show only that.
    """
    lines = [
        line[:MAX_MESSAGE].rstrip() for line in COLOUR.sub("", output).splitlines() if line.strip()
    ]
    lines = [line for line in lines if not STACK_FRAME.match(line)]
    root = job.copy[1] if job.copy else job.folder
    if place := find_error(lines, job.sources, root.as_posix(), job.folder.as_posix()):
        fault = replace(fault, file=place.file, line=place.line)
        first, *later = lines[place.printed_at :]
        if ERROR.search(first):  # A compiler's later errors often follow from its first.
            details = itertools.takewhile(lambda line: not ERROR.search(line), later)
            lines = [first, *details][:LAST_LINES]
    lines = lines[-LAST_LINES:]
    errors = [line.strip()[: MAX_MESSAGE // 2] for line in lines if ERROR.search(line)]
    said = f" It printed: {errors[-1]}" if errors else ""
    return replace(fault, message=fault.message + said, trace="\n".join(lines))


def _remove_own(file: Path, owner: int) -> None:
    with suppress(OSError):
        if os.getpid() == owner:
            file.unlink()


def _close_all() -> None:
    for command in list(_running):
        command.close()


_running: set[Command] = set()
launcher.at_end.append(_close_all)
