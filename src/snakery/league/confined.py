"""The one way in which submitted code becomes a player: as files, in a confined process."""

import functools
import hashlib
import shutil
import threading
from dataclasses import dataclass

from snakery.bots.faults import Fault
from snakery.core.moves import FORFEIT
from snakery.errors import InputError
from snakery.league.bot_files import BotFiles
from snakery.players.bot_seat import BotSeat
from snakery.players.handins import Entry, Workspace
from snakery.players.handins.bot_choice import BotChooser, Upload
from snakery.players.limits import Limits
from snakery.players.player import FilePlayer
from snakery.players.sandbox.transport import WorkerTransport
from snakery.players.seats import Place, Seat
from snakery.worker.confine import missing_guards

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
    """The seconds that a bot may take in one game, and those that it has taken.

    They are its own work and sleep, so a busy machine or a pause uses up none of them.
    """

    patience: float
    taken: float = 0


class TimedTransport(WorkerTransport):
    """Takes its bot out of the game once its stopwatch has run out."""

    stopwatch: Stopwatch
    _counted = 0.0

    def receive(self) -> int:
        code, watch, clock = super().receive(), self.stopwatch, self._monitor.clock
        if self.fault:
            return code
        counted, self._counted = self._counted, clock.cpu + clock.asleep
        watch.taken += self._counted - counted
        if watch.taken < watch.patience:
            return code
        self.close()
        self.fault = Fault("timeout", CUT_OFF, "Submit it, or compare it under Versions.")
        return FORFEIT


@dataclass(frozen=True)
class SubmittedPlayer(FilePlayer):
    stopwatch: Stopwatch

    def take_seat(self, place: Place, seed: int, limits: Limits | None) -> Seat:
        assert limits is not None, "A submission never runs in this process."

        def connect(place: Place) -> TimedTransport:
            transport = TimedTransport(place, self.entry, seed, limits, self.name, self.options)
            transport.stopwatch = self.stopwatch
            return transport

        return Seat(place, self.entry.fault) if self.entry.fault else BotSeat(place, connect)


class PrivateCopies:
    """The folders that this process's bots run from. It drops those that were used longest ago."""

    def __init__(self) -> None:
        self._workspace = Workspace()
        self._entries: dict[tuple[str, bytes], Entry] = {}
        self._lock = threading.Lock()

    def player(self, name: str, files: BotFiles, patience: float) -> SubmittedPlayer:
        # A process may be used again for the same folder, so no two students share one.
        key = name, hashlib.sha256(files.encode()).digest()
        with self._lock:
            entry = self._entries.pop(key) if key in self._entries else self._copy(files)
            self._entries[key] = entry
            if len(self._entries) > MAX_COPIES:
                shutil.rmtree(self._entries.pop(next(iter(self._entries))).root)
        return SubmittedPlayer(name, entry, self._workspace, Stopwatch(patience))

    def close(self) -> None:
        self._workspace.close()

    def _copy(self, files: BotFiles) -> Entry:
        """It is copied as the final copies it, so that it plays the same there."""
        folder, chooser = self._workspace.new_folder(), BotChooser(self._workspace, None)
        try:
            files.write_to(folder)
            return chooser.make_entry("bot", chooser.choose([Upload.of(folder)], files.main))[0]
        finally:
            shutil.rmtree(folder)


@functools.cache
def private_copies() -> PrivateCopies:
    """Call this only in a process that will not fork, since a fork would share the folders."""
    require_every_guard("On a worker of the cluster")
    return PrivateCopies()
