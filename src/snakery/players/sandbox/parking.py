"""Workers that wait, stopped, for their bot's next game.

A web bot's game is short beside the start of a process and the import of its libraries. Its own
modules are loaded afresh for each game, so a game does not depend on those before it.
"""

import socket
from collections.abc import Hashable
from typing import NamedTuple

import psutil

from snakery.players.sandbox.process import Worker

MAX_PARKED_BYTES = 512 << 20


class _Parked(NamedTuple):
    job: Hashable
    worker: Worker
    size: int


class Parking:
    """Hold the fork server's lock to use it."""

    def __init__(self) -> None:
        self._parked: list[_Parked] = []

    def add(self, job: Hashable, worker: Worker, memory_limit: int) -> None:
        """Keep a stopped worker, unless its game has left something that the next would meet."""
        try:
            process = psutil.Process(worker.pid)
            size, threads = process.memory_info().rss, process.num_threads()
        except (psutil.Error, OSError):
            size, threads = 0, 0
        if threads == 1 and size < memory_limit * 3 // 4 and worker.sandbox.is_untouched():
            self._parked.append(_Parked(job, worker, size))
        else:
            worker.end()
        while sum(one.size for one in self._parked) > MAX_PARKED_BYTES:
            self._parked.pop(0).worker.end()

    def take(self, job: Hashable) -> Worker | None:
        for parked in [one for one in self._parked if one.job == job]:
            self._parked.remove(parked)
            if _is_silent(parked.worker.channel):
                return parked.worker
            parked.worker.end()
        return None

    def close(self) -> None:
        while self._parked:
            self._parked.pop().worker.end()


def _is_silent(channel: socket.socket) -> bool:
    """Whether its worker has neither died nor sent anything."""
    try:
        channel.recv(1, socket.MSG_PEEK | socket.MSG_DONTWAIT)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False
