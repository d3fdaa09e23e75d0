"""A seat whose bot runs in a worker process, so that nothing it does can stop the host."""

import errno
import functools
import marshal
import os
import tempfile
import weakref
from pathlib import Path

from snakery.bots.faults import BotError, Fault
from snakery.bots.importing import search_path
from snakery.bots.output import MARK, prints_in
from snakery.bots.web_api import WebBotApi
from snakery.core.moves import FORFEIT
from snakery.players.handins import Entry
from snakery.players.limits import Limits
from snakery.players.sandbox import crash_report
from snakery.players.sandbox.game_text import game_text, needs_the_rules
from snakery.players.sandbox.launcher import start_worker
from snakery.players.sandbox.process import Worker, cannot_run_bots
from snakery.players.sandbox.watchdog import Monitor
from snakery.players.seats import Place, Remark, Seat
from snakery.worker import protocol, scratch
from snakery.worker.protocol import (
    CODE_MASK,
    CONFINED,
    FETCH,
    READY,
    REMARK,
    REPLY,
    WANTED_MASK,
    WANTED_SHIFT,
    length_prefixed,
)

DISK_FULL = (os.strerror(errno.ENOSPC), os.strerror(errno.EDQUOT))


class _WorkerEnded(Exception):
    """The worker has gone, or has sent the `first` byte of its final report."""

    def __init__(self, first: bytes = b"") -> None:
        self.first = first


class ConfinedSeat(Seat):
    keeps_prints = True

    def __init__(self, place: Place, entry: Entry, seed: int, limits: Limits) -> None:
        super().__init__(place)
        self._entry = entry
        self._has_rules = needs_the_rules(entry.root, self.game)
        self._memory = limits.memory << 20
        text, kind = game_text(self.game, self._has_rules), (entry.file, limits.memory)
        self._worker = start_worker(entry.root, text, self._has_rules, kind)
        preloaded = self._worker.memory() if self._has_rules else 0
        self._channel = self._worker.channel
        self._is_web_bot = isinstance(api := self.game.spec.bot_api, WebBotApi)
        limits = limits.in_game(api, self.game.settings)
        self._monitor = Monitor(self._worker, limits, self._is_web_bot, preloaded)
        self._release = weakref.finalize(self, _release, self._monitor, self._worker)
        self._exit_code: int | None = None
        self._loading, self._wanted, self._first_tick = True, 0, self.game.ticks
        self._highest_code = max(self.game.spec.move_codes.values())
        job = protocol.Job(
            file=str(entry.file),
            root=str(entry.root),
            import_path=_import_path(entry.file, entry.root),
            scratch=self._worker.sandbox.scratch,
            seed=seed,
            memory=self._memory,
            preloaded=preloaded,
            seat=self.index,
        )
        self._send(marshal.dumps(tuple(job)))

    def ask(self) -> None:
        if self.fault:
            return
        if self._loading:
            self._wait_until_loaded()
        if not self._loading:
            self._send(self.encode(self.index, self._wanted))

    def answer(self) -> int:
        if self.fault:
            return FORFEIT
        try:
            while True:
                reply = self._receive()
                code, wanted = reply & CODE_MASK, reply >> WANTED_SHIFT & WANTED_MASK
                if code <= self._highest_code:
                    if late := self._monitor.clock.end_turn():
                        fault = crash_report.fault_of_stopped(self._entry, late, b"")
                        self.remark = Remark({}, fault)
                    self._wanted = wanted
                    return code
                if code == REMARK and self._is_web_bot and not self.remark:
                    self.remark = self._receive_remark()
                    continue
                if code == FETCH and not wanted and self._has_rules:
                    state = self.game.state_for_bot(self.index)
                    self._send(b"" if state is None else state.tobytes())
                    continue
                if code != FETCH or wanted | self._wanted == self._wanted:
                    raise _protocol_error()
                self._wanted |= wanted
                self._send(self.encode(self.index, self._wanted))
        except (BotError, _WorkerEnded) as error:
            return self._end_with_fault(error)

    def printed(self) -> str:
        if not self._release.alive:
            return super().printed()
        log, moves = self._worker.log(), self.game.ticks - self._first_tick
        start = log.find(MARK % moves)
        return "" if start < 0 else prints_in(log[start:], 0).get(moves, "")

    def take_output(self) -> str:
        if self._release.alive:
            self.prints = prints_in(self._worker.log(), self._first_tick)
            self._worker.clear_log()
        return super().take_output()

    def finish(self) -> None:
        if self._is_web_bot and not self._has_rules and self._release.detach():
            self._monitor.end()
            self._keep_records(self._worker.log())
            self._worker.park(0 if self._monitor.reason else self._memory)

    def close(self) -> None:
        if ended := self._release():
            self._exit_code, log = ended
            self._keep_records(log)

    def _keep_records(self, log: bytes) -> None:
        self.prints, self.cpu = prints_in(log, self._first_tick), self._monitor.clock.use()

    def _wait_until_loaded(self) -> None:
        self._first_tick = self.game.ticks
        self._monitor.begin_reading()
        if self._worker.is_fresh and (first := self._read(1)) != CONFINED:
            report = self._final_report(first).decode(errors="replace")
            self.close()
            raise cannot_run_bots(report or "a process ended before its bot was loaded")
        try:
            if self._receive() & CODE_MASK != READY:
                raise _protocol_error()
            self._monitor.clock.end_turn()
            self._loading = False
        except (BotError, _WorkerEnded) as error:
            self._end_with_fault(error)

    def _send(self, payload: bytes) -> None:
        try:  # noqa: SIM105
            self._channel.sendall(length_prefixed(payload))
        except OSError:  # The worker has gone, as the next read will find.
            pass
        self._monitor.awaits_reply = True

    def _read(self, size: int) -> bytes:
        """This needs no timeout, since the watchdog ends a worker that keeps the game waiting."""
        try:
            return self._channel.recv(size)
        except OSError:
            return b""

    def _receive(self) -> int:
        reply = self._read(1)
        if not reply or reply[0] < REPLY:
            raise _WorkerEnded(reply)
        self._monitor.awaits_reply = False
        if self._monitor.reason:
            raise _WorkerEnded
        return reply[0]

    def _receive_remark(self) -> Remark:
        self._monitor.awaits_reply = True  # The move is still to come.
        size = int.from_bytes(self._read_exactly(protocol.LENGTH_BYTES))
        fits = size <= protocol.MAX_REPORT_BYTES
        if not (remark := fits and crash_report.remark_in(self._read_exactly(size))):
            raise _protocol_error()
        return Remark(remark.said, remark.fault and self._entry.explain_withheld(remark.fault))

    def _read_exactly(self, size: int) -> bytes:
        data = b""
        while len(data) < size:
            if not (more := self._read(size - len(data))):
                raise _WorkerEnded
            data += more
        return data

    def _end_with_fault(self, error: BotError | _WorkerEnded) -> int:
        """End the worker, and work out what went wrong and where."""
        if isinstance(error, BotError):
            self._monitor.stop(error)
        report = self._final_report(error.first if isinstance(error, _WorkerEnded) else b"")
        self.close()
        reason = self._monitor.reason
        if isinstance(reason, BotError):
            fault = crash_report.fault_of_stopped(self._entry, reason, report)
        elif reason or self._exit_code is None:
            raise cannot_run_bots(reason or "the process that starts them has ended")
        else:
            fault = crash_report.fault_of_dead(self._entry, self._exit_code, report)
            _raise_if_disk_is_full(fault)
        return self.fail(self._entry.explain_withheld(fault), self._loading)

    def _final_report(self, report: bytes) -> bytes:
        self._monitor.expect_end()
        while len(report) < protocol.MAX_REPORT_BYTES:
            if not (more := self._read(protocol.MAX_REPORT_BYTES)):
                break
            report += more
        return report


@functools.lru_cache(maxsize=1024)
def _import_path(file: Path, root: Path) -> list[str]:
    """This can be cached because a bot's files are a private copy that never changes."""
    return search_path(file, root)


def _release(monitor: Monitor, worker: Worker) -> tuple[int | None, bytes]:
    monitor.end()
    return worker.end()


def _raise_if_disk_is_full(fault: Fault) -> None:
    """Stop the contest if a bot was refused the space that it is allowed.

    A bot can claim anything, so the host tries for itself.
    """
    if any(words in fault.message for words in DISK_FULL):
        try:
            with tempfile.TemporaryFile() as file:
                file.write(bytes(scratch.MAX_BYTES))
        except OSError as error:
            raise cannot_run_bots(error.strerror) from None


def _protocol_error() -> BotError:
    return BotError("crash", "It wrote to the line to the game.", "Leave open sockets alone.")
