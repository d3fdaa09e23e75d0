"""Running copies of a server: starting one, finding its port, and keeping it for the next game."""

import functools
import os
import shutil
import socket
import tempfile
import threading
import time
from collections.abc import Hashable, Mapping
from contextlib import closing, suppress
from pathlib import Path

import psutil

from snakery.bots.faults import BotError, Fault
from snakery.players.limits import Limits
from snakery.players.sandbox import launcher
from snakery.players.servers.building import ServerSetup
from snakery.players.servers.command import Command
from snakery.players.servers.connection import Connection
from snakery.worker.keeper import SOCKETS_AT_ONCE

USUAL_PORT = 8000
START_FACTOR = 6
"""A server may compile as it starts, so its limits on loading and waiting are this much larger."""
OTHER_PORT_SECONDS = 2.0
LISTENING = "0A"
SHARE_OF_MEMORY, MAX_WAITING = 0.25, 100
"""The share of the machine's memory that idle copies may take, and the most that are kept."""
REST_SECONDS = 0.25
"""The time between checks on an idle copy, which is long since there may be many."""
CPU_BETWEEN_GAMES = 2.0
"""A copy that uses more seconds than this while it has no game is ended."""


class Server(Command):
    connection: Connection | None = None
    """It is there once the server has answered."""

    def __init__(self, setup: ServerSetup, options: Mapping[str, str]) -> None:
        self._setup, self._folder = setup, Path(tempfile.mkdtemp(dir=setup.scratch))
        self._port = USUAL_PORT if setup.is_confined else _free_port()
        self._spare: dict[int, list[socket.socket]] = {socket.AF_INET: [], socket.AF_INET6: []}
        self._without_info: dict[int, float] = {}
        """The ports that have answered with something else, and since when."""
        variables = {**options, "PORT": str(self._port), "HOST": "127.0.0.1"}
        super().__init__(setup.server_job(self._folder, variables), setup.scratch)

    def wait_until_it_answers(self, limits: Limits) -> Fault | None:
        patience = Limits(load=START_FACTOR * limits.load, idle=START_FACTOR * limits.idle)
        if self.connection or self.wait_until(self._answers, patience):
            return None
        output, run = self.take_output(), self._setup.commands.run
        message = f"`{run}` ended before it answered."
        fix = self._setup.fix_for(output, "Correct its code, or give the right `run` in bot.toml.")
        if isinstance(self.reason, BotError) and self.reason.kind == "timeout":
            message, self.reason = f"`{run}` did not answer on any port in time.", None
        if "in use" in output and not self._setup.is_confined:
            fix = (
                "Unconfined servers share this machine's ports: have it listen on the one in $PORT."
            )
        return self.fault("no start", message, fix, output)

    def drop_spare_sockets(self) -> None:
        for spare in self._spare.values():
            while spare:
                spare.pop().close()

    def close(self) -> None:
        super().close()
        self.drop_spare_sockets()
        if self.connection:
            self.connection.close()
        if self._owner == os.getpid():
            shutil.rmtree(self._folder, ignore_errors=True)

    def _answers(self) -> bool:
        """Whether the server is ready, which it is once one of its ports gives the bot's info.

        It may have other ports, as for a page of its own. A server need not give any info, so after
        a wait, any port that answers will do if the server is idle.
        """
        self.find_processes()
        now, ports = time.monotonic(), self._ports()
        has_waited = any(now > since + OTHER_PORT_SECONDS for since in self._without_info.values())
        is_settled = has_waited and b"R" not in self.thread_states()
        takes_any = is_settled or self._setup.commands.has_old_api
        for port in sorted(ports, key=lambda one: (one in self._without_info, one != self._port)):
            if port in self._without_info and not is_settled:
                continue
            for family in self._spare:
                connect = functools.partial(self._connect, family, port)
                path = self._setup.commands.path
                trial = Connection(functools.partial(connect, OTHER_PORT_SECONDS), port, path)
                with suppress(OSError, BotError), closing(trial):
                    trial.send(None, b"")
                    status, body = trial.receive()
                    if takes_any or (status == 200 and body.lstrip().startswith(b"{")):
                        self.connection = Connection(connect, port, path)
                        return True
                    self._without_info.setdefault(port, now)
        return False

    def _ports(self) -> set[int]:
        ports = set()
        if not self.job.sandbox:
            with suppress(psutil.Error):
                for pid in self.pids:
                    own = psutil.Process(pid).net_connections("tcp")
                    ports |= {one.laddr.port for one in own if one.status == psutil.CONN_LISTEN}
        for table in ("net/tcp", "net/tcp6") if self.job.sandbox and self.pids else ():
            with suppress(OSError):
                rows = map(str.split, Path(self.inside(table)).read_text("ascii").splitlines())
                ports |= {int(row[1].split(":")[1], 16) for row in rows if row[3] == LISTENING}
        return ports

    def _connect(self, family: int, port: int, timeout: float | None = None) -> socket.socket:
        spare = self._spare[family]
        if not self.job.sandbox:
            spare.append(socket.socket(family))
        elif not spare:
            self.sockets.send(bytes([family]))
            files = socket.recv_fds(self.sockets, 1, SOCKETS_AT_ONCE, socket.MSG_CMSG_CLOEXEC)[1]
            spare += [socket.socket(family, socket.SOCK_STREAM, 0, file) for file in files]
        if not spare:
            raise ConnectionRefusedError
        made = spare.pop()
        try:
            if timeout or socket.getdefaulttimeout():
                made.settimeout(timeout)
            made.connect(("127.0.0.1" if family == socket.AF_INET else "::1", port))
        except OSError:
            made.close()
            raise
        return made


class WaitingCopies:
    """This process's copies that have no game now. Each is lent to one seat at a time."""

    def __init__(self) -> None:
        self.reset()
        launcher.at_end.append(self.reset)

    def reset(self) -> None:
        self._lock = threading.Lock()
        self._copies: dict[Server, Hashable] = {}
        self.first_starts: dict[Hashable, Fault | None] = {}
        """How each bot's first start went. One that failed is not waited for again."""

    def take(self, bot: Hashable) -> Server | None:
        while True:
            with self._lock:
                if not (
                    copy := next((one for one in self._copies if self._copies[one] == bot), None)
                ):
                    return None
                del self._copies[copy]
                copy.check, copy.rest = lambda: None, 0
            if not (copy.reason or copy.has_ended):
                copy.take_output()
                return copy
            copy.close()

    def put(self, bot: Hashable, copy: Server) -> None:
        deadline = copy.cpu_time() + CPU_BETWEEN_GAMES

        def check() -> None:
            if copy.cpu_time() > deadline:
                raise BotError("timeout", "It kept working between games.", "Stop when one ends.")

        copy.drop_spare_sockets()
        with self._lock:
            self._copies[copy], copy.check, copy.rest = bot, check, REST_SECONDS
            while len(self._copies) > MAX_WAITING or self._memory() > _room_for_copies():
                del self._copies[oldest := next(iter(self._copies))]
                oldest.close()

    def _memory(self) -> int:
        return sum(copy.memory for copy in self._copies)


@functools.cache
def _room_for_copies() -> float:
    """The bytes that this process's idle copies may take. Each core's process has its own."""
    return SHARE_OF_MEMORY * psutil.virtual_memory().total / (os.cpu_count() or 1)


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as trial:
        return int(trial.getsockname()[1])


waiting = WaitingCopies()
