"""The one way in which submitted code becomes a player: as files, in a confined process."""

import functools
import hashlib
import shutil
import threading
from dataclasses import dataclass
from typing import TYPE_CHECKING

from snakery.bots.faults import Fault
from snakery.core.moves import FORFEIT
from snakery.errors import InputError
from snakery.league.bot_files import BotFiles
from snakery.players.bot_seat import BotSeat, Transport
from snakery.players.handins import Entry, Workspace
from snakery.players.handins.bot_choice import BotChooser, Upload
from snakery.players.handins.league_choice import choose_in_league
from snakery.players.limits import Limits
from snakery.players.player import FilePlayer
from snakery.players.sandbox.transport import WorkerTransport
from snakery.players.sandbox.watchdog import Clock
from snakery.players.seats import Place, Seat
from snakery.players.servers.building import scratch_of
from snakery.players.servers.transport import ServerTransport
from snakery.worker.confine import missing_guards

if TYPE_CHECKING:
    from snakery.league.rules import Rules

CUT_OFF = "This practice game was cut short, which is no fault of the bot."
MAX_COPIES = 1200
"""Unpacked versions that a process keeps. That is more than a league has players."""


def require_every_guard(where: str = "On this system") -> None:
    if gaps := missing_guards():
        raise InputError(
            f"A league runs strangers' code. {where}, bots could {', and '.join(gaps)}: use Linux "
            "5.13 or later with Landlock and libseccomp. On Windows that is WSL2, and on macOS a "
            "Linux virtual machine."
        )


@dataclass
class Stopwatch:
    """The seconds that a bot may take in one game (`patience`), and those that it has taken.

    They are its own work and sleep, so a busy machine or a pause uses up none of them.
    """

    patience: float
    taken: float = 0


class TimedTransport(Transport):
    """Takes its bot out of the game once its stopwatch has run out."""

    stopwatch: Stopwatch
    _counted = 0.0

    def timed(self, code: int, clock: Clock) -> int:
        if self.fault:
            return code
        watch = self.stopwatch
        counted, self._counted = self._counted, clock.cpu + clock.asleep
        watch.taken += self._counted - counted
        if watch.taken < watch.patience:
            return code
        self.close()
        self.fault = Fault("timeout", CUT_OFF, "Submit it, or compare it under Versions.")
        return FORFEIT


class TimedWorker(WorkerTransport, TimedTransport):
    def receive(self) -> int:
        return self.timed(super().receive(), self._monitor.clock)


class TimedServer(ServerTransport, TimedTransport):
    def receive(self) -> int:
        return self.timed(super().receive(), self.clock)


@dataclass(frozen=True)
class SubmittedPlayer(FilePlayer):
    stopwatch: Stopwatch

    def take_seat(self, place: Place, seed: int, limits: Limits | None) -> Seat:
        assert limits is not None, "A submission never runs in this process."

        def connect(place: Place) -> TimedTransport:
            transport = (
                TimedServer(place, self.entry, limits, self.name, self.options)
                if self.entry.server
                else TimedWorker(place, self.entry, seed, limits, self.name, self.options)
            )
            transport.stopwatch = self.stopwatch
            return transport

        place = self._with_its_protocol(place, seed)
        return Seat(place, self.entry.fault) if self.entry.fault else BotSeat(place, connect)


class PrivateCopies:
    """The folders that this process's bots run from. It drops those that were used longest ago."""

    def __init__(self) -> None:
        self._workspace = Workspace()
        self._entries: dict[tuple[object, ...], Entry] = {}
        self._lock = threading.Lock()

    def player(
        self, rules: "Rules", name: str, files: BotFiles, patience: float
    ) -> SubmittedPlayer:
        # A process may be used again for the same folder, so no two students share one.
        key = name, hashlib.sha256(files.encode()).digest(), rules.game, rules.servers
        with self._lock:
            entry = self._entries.pop(key) if key in self._entries else self._copy(rules, files)
            self._entries[key] = entry
            if len(self._entries) > MAX_COPIES:
                oldest = self._entries.pop(next(iter(self._entries)))
                shutil.rmtree(oldest.root)
                shutil.rmtree(scratch_of(oldest), ignore_errors=True)
        return SubmittedPlayer(name, entry, self._workspace, Stopwatch(patience))

    def close(self) -> None:
        self._workspace.close()

    def _copy(self, rules: "Rules", files: BotFiles) -> Entry:
        """Make the entry just as the final does, so that the bot plays the same there."""
        folder, chooser = self._workspace.new_folder(), BotChooser(self._workspace, rules.spec)
        try:
            files.write_to(folder)
            uploads = [Upload.of(folder)]
            choice = choose_in_league(chooser, rules.spec, uploads, files.main, rules.servers)
            return chooser.make_entry("bot", choice)[0]
        finally:
            shutil.rmtree(folder)


@functools.cache
def private_copies() -> PrivateCopies:
    """Call this only in a process that will not fork, since a fork would share the folders."""
    require_every_guard("On a worker of the cluster")
    return PrivateCopies()
