"""A seat whose bot runs in a worker process. Whatever the bot does, the host carries on."""

import json
import os
import re
import signal
import sys
import time
import traceback
import weakref
from contextlib import suppress

import msgspec

from snakery.bots.faults import BotError, Fault, located
from snakery.bots.output import MAX_OUTPUT
from snakery.core.moves import FORFEIT
from snakery.hosting.clock import Clock
from snakery.hosting.entries import Entry
from snakery.hosting.launcher import Worker, start_worker
from snakery.hosting.limits import Limits
from snakery.hosting.seats import Place, Seat
from snakery.rules.sneks.portable import portable
from snakery.worker import protocol
from snakery.worker.protocol import CODE_MASK, FETCH, READY, REPLY, WANTED_MASK, WANTED_SHIFT

CHECK_EVERY = 0.02
LAST_WORDS_SECONDS = 1.0
STACK_LINE = re.compile(r'File "(.*)", line (\d+) in ')


class _Silenced(Exception):
    """The worker has gone, or has begun its last words."""

    def __init__(self, first: bytes = b"") -> None:
        self.first = first


class RemoteSeat(Seat):
    def __init__(self, place: Place, entry: Entry, seed: int, limits: Limits) -> None:
        super().__init__(place)
        self._entry = entry
        self._worker = start_worker()
        self._release = weakref.finalize(self, _release, self._worker)
        self._channel = self._worker.channel
        self._channel.settimeout(CHECK_EVERY)
        self._clock = Clock(self._worker.pid, limits)
        self._loading, self._wanted = True, 0
        self._highest_code = max(self.game.move_codes.values())
        job = protocol.Job(
            family=self.game.family,
            file=str(entry.file),
            root=str(entry.root),
            readable=list(map(str, entry.readable)),
            seed=seed,
            memory=limits.memory << 20,
            config=portable(self.game.settings) if self.game.family == "sneks" else None,
        )
        try:
            self._send(json.dumps(job, default=repr, skipkeys=True).encode())
        except (BotError, _Silenced) as trouble:
            self._retire(trouble)

    def ask(self) -> None:
        if self.fault:
            return
        try:
            if self._loading:
                if self._receive() & CODE_MASK != READY:
                    raise _nonsense()
                self._clock.stop()
                self._loading = False
            self._send(self.feed(self.index, self._wanted))
        except (BotError, _Silenced) as trouble:
            self._retire(trouble)

    def answer(self) -> int:
        if self.fault:
            return FORFEIT
        try:
            while True:
                reply = self._receive()
                code, wanted = reply & CODE_MASK, reply >> WANTED_SHIFT & WANTED_MASK
                if code <= self._highest_code:
                    self._clock.stop()
                    self._wanted = wanted
                    return code
                if code != FETCH or wanted | self._wanted == self._wanted:
                    raise _nonsense()
                self._wanted |= wanted
                self._send(self.feed(self.index, self._wanted))
        except (BotError, _Silenced) as trouble:
            return self._retire(trouble)

    def close(self) -> None:
        if ended := self._release():
            self._exit_code, self.output = ended

    def _send(self, payload: bytes) -> None:
        data = protocol.frame(payload)
        while data:
            self._clock.start()
            try:
                data = data[self._channel.send(data) :]
            except TimeoutError:
                self._clock.check()
            except OSError:
                raise _Silenced from None

    def _receive(self) -> int:
        while True:
            try:
                reply = self._channel.recv(1)
            except TimeoutError:
                self._clock.check()
            except OSError:
                raise _Silenced from None
            else:
                if not reply or reply[0] < REPLY:
                    raise _Silenced(reply)
                return reply[0]

    def _retire(self, trouble: BotError | _Silenced) -> int:
        """End the worker, and work out what went wrong and where."""
        if isinstance(trouble, BotError):
            words = b""
            if sys.platform != "win32":
                os.kill(self._worker.pid, signal.SIGUSR1)
                words = self._last_words()
            self.close()
            fault = self._at_dump(trouble.kind, str(trouble), trouble.fix, words)
        else:
            words = trouble.first + self._last_words()
            self.close()
            try:
                fault = msgspec.json.decode(words, type=Fault)
            except (ValueError, RecursionError):
                fix = "Remove any use of os._exit, os.abort or ctypes, and use less memory."
                fault = self._at_dump("crash", _how_it_ended(self._exit_code), fix, words)
        return self.fail(fault, self._loading)

    def _last_words(self) -> bytes:
        words, deadline = b"", time.monotonic() + LAST_WORDS_SECONDS
        while len(words) < protocol.MAX_LAST_WORDS and time.monotonic() < deadline:
            try:
                words += (more := self._channel.recv(protocol.MAX_LAST_WORDS))
            except TimeoutError:
                continue
            except OSError:
                break
            if not more:
                break
        return words

    def _at_dump(self, kind: str, message: str, fix: str, dump: bytes) -> Fault:
        """A fault at the place that the interpreter's stack dump shows."""
        files = {_escaped(str(file)): str(file) for file in self._entry.sources()}
        frames = [
            traceback.FrameSummary(files[name], int(line), "")
            for name, line in reversed(STACK_LINE.findall(dump.decode("ascii", "replace")))
            if name in files and len(line) < 10
        ]
        frames = frames or [traceback.FrameSummary(str(self._entry.file), None, "")]
        return located(kind, message, fix, frames, self._entry.root)


def _release(worker: Worker) -> tuple[int, str]:
    """End a worker. Returns its exit code and what it printed."""
    with worker.channel, worker.output:
        code = worker.end()
        worker.output.seek(0)
        return code, worker.output.read(4 * MAX_OUTPUT + 4).decode(errors="replace")[
            : MAX_OUTPUT + 1
        ]


def _escaped(path: str) -> str:
    return path.encode("ascii", "backslashreplace").decode()


def _nonsense() -> BotError:
    return BotError("crash", "It wrote to the line to the game.", "Leave open sockets alone.")


def _how_it_ended(exit_code: int) -> str:
    with suppress(ValueError):
        return f"Its process died of {signal.Signals(-exit_code).name}."
    return f"Its process ended with code {exit_code}."
