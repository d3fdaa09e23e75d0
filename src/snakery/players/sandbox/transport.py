"""Running a bot in a confined worker, where nothing that it does can stop the host."""

import compileall
import errno
import functools
import json
import marshal
import os
import shutil
import sys
import tempfile
import warnings
import weakref
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from snakery.agents.built_in import AGENTS
from snakery.bots.api import INFO, MOVE, BotApi
from snakery.bots.diagnoses import OUT_OF_MEMORY
from snakery.bots.faults import BotError
from snakery.bots.importing import compile_file, search_path
from snakery.bots.output import MARK, Prints, prints_in
from snakery.core.compiler.cache import cache_folder
from snakery.core.moves import FORFEIT
from snakery.lazy import load
from snakery.players.bot_seat import Remark, Transport
from snakery.players.ctrl_c import wait_for_data
from snakery.players.handins import Entry
from snakery.players.limits import Limits
from snakery.players.sandbox import crash_report, launcher
from snakery.players.sandbox.launcher import Preloads, Worker, cannot_run_bots
from snakery.players.sandbox.watchdog import Monitor, out_of_memory
from snakery.players.seats import Place
from snakery.plugins import home_of
from snakery.rules.game import Game
from snakery.rules.registry import game_named
from snakery.settings import values
from snakery.worker import protocol, scratch
from snakery.worker.confine import limit_memory, out_of_memory_kills
from snakery.worker.protocol import CODE_MASK, FETCH, NOTICE, REPLY, WANTED_MASK, WANTED_SHIFT

AGENT_MODULES = tuple({str(one.agent_class).partition(":")[0] for one in AGENTS.values()})
KILLED, _KILLS_AT_START = -9, out_of_memory_kills()
MAX_COMPILED_BYTES = 1 << 20
"""A larger file is compiled by each worker, within its bot's limits."""


class _WorkerEnded(Exception):
    """The worker has gone, or has sent the `first` byte of its final report."""

    def __init__(self, first: bytes = b"") -> None:
        self.first = first


class _Program:
    """What a process knows of one bot, so that its workers start quickly."""

    def __init__(self, file: Path, root: Path) -> None:
        self.import_path, self.code = search_path(file, root), b""
        self.preloads = Preloads()
        """What its earlier workers have turned out to need."""
        with warnings.catch_warnings(action="ignore"):
            for source in root.rglob("*.py"):
                if source != file and source.stat().st_size < MAX_COMPILED_BYTES:
                    compileall.compile_file(source, force=True, quiet=2)
            with suppress(Exception):  # The worker meets the same error, and explains it.
                if file.stat().st_size < MAX_COMPILED_BYTES:
                    self.code = marshal.dumps(compile_file(file))


# A bot's files are a private copy that never changes.
_program = functools.lru_cache(maxsize=2048)(_Program)


class WorkerTransport(Transport):
    keeps_prints = True
    _exit_code: int | None = None
    _failed_in_move = False

    def __init__(
        self,
        place: Place,
        entry: Entry,
        seed: int,
        limits: Limits,
        name: str,
        options: Mapping[str, str],
    ) -> None:
        super().__init__(place)
        self._entry, self._seed, self._name, self._options = entry, seed, name, options
        self._program = _program(entry.file, entry.root)
        self._is_lenient = bool(self.timeout)
        self._limits = limits.in_game(self.game.spec.bot_api, self.game.settings)
        self._highest_code = max(self.game.spec.move_codes.values())
        self._wanted, self._first_tick, self._log = 0, self.game.ticks, b""
        self._start_worker()

    def send(self, call: int) -> None:
        if not self.has_loaded:
            self._wait_until_loaded()
        if self.has_loaded:
            self._call = call
            self._send(self.api.message(call, self.request(call, self._wanted)))

    def receive(self) -> int:
        try:
            while True:
                code, wanted = self._receive()
                if code <= self._highest_code:
                    if late := self._monitor.clock.end_turn(self._call == MOVE):
                        fault = crash_report.fault_of_stopped(self._entry, late, b"")
                        self.remark, self.repeats = Remark({}, fault), False
                    self._wanted = wanted
                    return code
                if code == NOTICE:
                    self._take_notice(wanted)
                elif code == FETCH and not wanted and protocol.NEEDS_RULES not in self._notices:
                    state = self.game.state_for_bot(self.index)
                    self._send(b"" if state is None else state.tobytes())
                elif code == FETCH and wanted & ~self._wanted:
                    self._wanted |= wanted
                    self.send(self._call)
                else:
                    raise _protocol_error()
        except (BotError, _WorkerEnded) as error:
            self._failed_in_move = self._call == MOVE
            self._end_with_fault(error)
            return FORFEIT

    def printed(self) -> str:
        log = self._worker.log() if self._release.alive else self._log
        start = log.find(MARK % (moves := self.game.ticks - self._first_tick))
        return "" if start < 0 else prints_in(log[start:], 0).get(moves, "")

    def take_prints(self) -> Prints:
        log, self._log = self._log, b""
        if self._release.alive:
            log = self._worker.log()
            self._worker.clear_log()
        return prints_in(log, self._first_tick) if log else {}

    def close(self) -> None:
        is_touched = self._release.alive and not self._worker.sandbox.is_untouched()
        if ended := self._release():
            self._exit_code, self._log = ended
            self.cpu = self._monitor.clock.use()
            self.slowest = self._monitor.clock.slowest_move(self._first_tick, self._failed_in_move)
        if is_touched:
            _check_disk_space()

    def _start_worker(self) -> None:
        entry, program, spec = self._entry, self._program, self.game.spec
        # A confined process cannot read a user's game from its file, so it has it from the start.
        may_need_rules = program.preloads.rules or bool(spec.file and not entry.protocol)
        rules = may_need_rules and bool(_rules_of(self.game))
        self._preloads = program.preloads._replace(rules=rules, protocol=entry.protocol)
        text = _game_text(self.game, self.api, self._preloads)
        self._worker = worker = launcher.start_worker(entry.root, text, self._preloads)
        self._channel, memory = worker.channel, self._limits.memory << 20
        room = memory + protocol.RULES_BYTES * rules
        self._monitor = Monitor(worker, self._limits, self._is_lenient, room, self._name)
        self._release = weakref.finalize(self, _release, self._monitor, worker)
        self._notices = {protocol.READ_CLOCK} | (set() if rules else {protocol.NEEDS_RULES})
        job = protocol.Job(
            file=str(entry.file),
            root=str(entry.root),
            import_path=program.import_path,
            scratch=worker.sandbox.scratch,
            seed=self._seed,
            memory=memory,
            barred_modules=() if self._limits.agents else AGENT_MODULES,
            seat=self.index,
            code=program.code,
            options=dict(self._options),
        )
        self._send(marshal.dumps(tuple(job)))

    def _wait_until_loaded(self) -> None:
        self._first_tick = self.game.ticks
        self._monitor.begin_reading()
        if (first := self._read(1)) != protocol.CONFINED:
            report = self._final_report(first).decode(errors="replace")
            self.close()
            raise cannot_run_bots(report or "a process ended before its bot was loaded")
        try:
            while (reply := self._receive())[0] == NOTICE:
                self._take_notice(reply[1])
            if reply[0] != protocol.READY:
                raise _protocol_error()
            self._monitor.clock.end_turn()
        except (BotError, _WorkerEnded) as error:
            return self._end_with_fault(error)
        program = self._program
        if launcher.CAN_FORK and reply[1] and not self._preloads.libraries:
            # The worker is restarted with its libraries preloaded, so that its first game begins as
            # the later ones will.
            libraries = program.preloads.libraries or reply[1]
            program.preloads = program.preloads._replace(libraries=libraries)
            self._release()
            self._start_worker()
            return self._wait_until_loaded()
        self.has_loaded = True

    def _take_notice(self, kind: int) -> None:
        """Act on a notice. Only remarks may come more than once, so notices cannot stall a game."""
        self._monitor.awaits_reply = True  # The answer is still to come.
        may_remark = self.has_loaded and (self._is_lenient or self._call == INFO)
        if kind == protocol.REMARK and may_remark and not self.remark:
            self.remark = self._receive_remark()
            return
        if kind not in self._notices:
            raise _protocol_error()
        self._notices.remove(kind)
        if kind == protocol.READ_CLOCK:
            self.repeats = False
        elif kind == protocol.HAS_RULES:
            self._monitor.clock.end_rules()
        else:
            self._monitor.awaits_reply = False
            self._send(self._offer_rules())

    def _offer_rules(self) -> bytes:
        """Let this worker load the compiled rules. The bot's later workers will start with them."""
        if not (rules := _rules_of(self.game)):
            return b""
        self._program.preloads = self._program.preloads._replace(rules=True)
        load("snakery.rules.warm_up:warm_up")(*rules)  # Now the cache has all that it will need.
        packages = "snakery.core.", type(self.game).__module__.rpartition(".")[0]
        with suppress(OSError):  # It then compiles them for itself.
            (copy := Path(self._worker.sandbox.scratch, cache_folder().name)).mkdir()
            for file in cache_folder().iterdir():
                if file.name.startswith(packages):
                    shutil.copyfile(file, copy / file.name)
        self._monitor.memory += protocol.RULES_BYTES
        limit_memory(self._monitor.memory, self._monitor.memory, self._worker.pid)
        self._monitor.clock.begin_rules()
        self._notices.add(protocol.HAS_RULES)
        return json.dumps(rules).encode()

    def _send(self, payload: bytes) -> None:
        try:  # noqa: SIM105
            self._channel.sendall(protocol.length_prefixed(payload))
        except OSError:  # The worker has gone, as the next read will find.
            pass
        self._monitor.awaits_reply = True

    def _read(self, size: int) -> bytes:
        """Read with no timeout, since the watchdog ends a worker that keeps the game waiting."""
        try:
            if sys.platform == "win32":
                wait_for_data(self._channel)
            return self._channel.recv(size)
        except OSError:
            return b""

    def _receive(self) -> tuple[int, int]:
        """The next reply's code, and the bits that come with it."""
        try:  # This is `_read`, spelt out since it runs for every move.
            reply = self._channel.recv(1)
        except OSError:
            reply = b""
        if not reply or reply[0] < REPLY:
            raise _WorkerEnded(reply)
        self._monitor.awaits_reply = False
        if self._monitor.reason:
            raise _WorkerEnded
        return reply[0] & CODE_MASK, reply[0] >> WANTED_SHIFT & WANTED_MASK

    def _receive_remark(self) -> Remark:
        size = int.from_bytes(self._read_exactly(protocol.LENGTH_BYTES))
        fits = size <= protocol.MAX_REPORT_BYTES
        remark = fits and crash_report.remark_in(self._read_exactly(size), self.api)
        if not remark or (remark.fault and not self._is_lenient):
            raise _protocol_error()
        return Remark(remark.said, remark.fault and self._entry.explain_withheld(remark.fault))

    def _read_exactly(self, size: int) -> bytes:
        data = b""
        while len(data) < size:
            if not (more := self._read(size - len(data))):
                raise _WorkerEnded
            data += more
        return data

    def _end_with_fault(self, error: BotError | _WorkerEnded) -> None:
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
        elif self._exit_code == KILLED and out_of_memory_kills() > _KILLS_AT_START:
            raise cannot_run_bots("the system ran out of memory, and killed a bot")
        elif self._exit_code and OUT_OF_MEMORY.search(self._log[-200:].decode(errors="replace")):
            why = out_of_memory("A library ended it, for want of more than", self._limits.memory)
            fault = crash_report.fault_of_stopped(self._entry, why, report)
        else:
            fault = crash_report.fault_of_dead(self._entry, self._exit_code, report)
        if any(os.strerror(code) in fault.message for code in (errno.ENOSPC, errno.EDQUOT)):
            _check_disk_space()
        self.fault = self._entry.explain_withheld(fault)
        self.repeats &= fault.kind != "timeout"

    def _final_report(self, report: bytes) -> bytes:
        self._monitor.expect_end()
        while len(report) < protocol.MAX_REPORT_BYTES:
            if not (more := self._read(protocol.MAX_REPORT_BYTES)):
                break
            report += more
        return report


def _release(monitor: Monitor, worker: Worker) -> tuple[int | None, bytes]:
    monitor.end()
    return worker.end()


def _rules_of(game: Any) -> tuple[str, dict[str, Any], int] | None:
    """The name, settings and seats from which another process can build a game, if it can."""
    spec = game.spec
    if not (isinstance(game, Game) and (spec.file or type(game_named(spec.name)) is type(spec))):
        return None
    known = {
        k: v for k, v in values(game.settings).items() if k not in spec.bot_api.secret_settings
    }
    return f"{spec.file}:{spec.class_name}" if spec.file else spec.name, known, game.seats


def _game_text(game: Any, api: BotApi, preloads: Preloads) -> str:
    """The JSON for `bot_loop.configure`. It seldom changes, so the last text is kept."""
    spec, settings, seats, text = _texts.get(preloads, (None, None, 0, ""))
    if spec is not game.spec or settings is not game.settings or seats != game.seats:
        rules = _rules_of(game) if preloads.rules else None
        home = home_of(type(api)), type(api).__name__
        text = json.dumps([*home, api.settings_as_text(game.settings), rules, preloads.libraries])
        _texts[preloads] = game.spec, game.settings, game.seats, text
    return text


_texts: dict[Preloads, tuple[Any, Any, int, str]] = {}


def _check_disk_space() -> None:
    """Stop the contest if a bot may have been refused the temporary space that it is allowed.

    The bot may have hidden the error, or made one up, so the host tries for itself.
    """
    try:
        if shutil.disk_usage(tempfile.gettempdir()).free < scratch.MAX_BYTES:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        with tempfile.TemporaryFile(buffering=0) as file:  # A quota shows only in a write.
            file.write(bytes(1 << 20))
    except OSError as error:
        raise cannot_run_bots(error.strerror) from None


def _protocol_error() -> BotError:
    return BotError("crash", "It wrote to the line to the game.", "Leave open sockets alone.")
