"""Asking a bot that is a server, which Snakery starts, for its moves."""

import functools
import sys
import time
from collections.abc import Mapping

from snakery.bots.api import INFO, MOVE, Said
from snakery.bots.faults import BotError, Fault, explain
from snakery.bots.output import MAX_OUTPUT, Prints, both_ends
from snakery.core.moves import FORFEIT, MAINTAIN
from snakery.players.bot_seat import Remark, Transport
from snakery.players.handins import Entry
from snakery.players.limits import Limits
from snakery.players.sandbox import watchdog
from snakery.players.seats import Place
from snakery.players.servers.bubblewrap import check_confinement
from snakery.players.servers.building import ServerSetup
from snakery.players.servers.command import CommandClock, with_last_lines
from snakery.players.servers.connection import SEE_OUTPUT
from snakery.players.servers.server import Server, waiting
from snakery.safe_text import printable

NO_CLOCK = Limits(move=1e9, bank=0, memory=1 << 20)
ELSEWHERE = 'If it answers under a path of its own, say so in bot.toml, as in path = "/snake".'
DYING_SECONDS = 0.5
"""How long a server that refuses connections has to print why."""


class ServerTransport(Transport):
    """It borrows a running copy for one game. With no `limits`, it has no clock, and prints aloud.

    A move is late only if it took too long both on the wall and by the bot's own clock. So neither
    a busy machine nor a second thread can make it so.
    """

    keeps_prints = True
    _server: Server | None = None
    clock: CommandClock

    def __init__(
        self,
        place: Place,
        entry: Entry,
        limits: Limits | None,
        name: str,
        options: Mapping[str, str],
    ) -> None:
        super().__init__(place)
        assert entry.server
        self.name, self._is_aloud, self._is_old = name, not limits, entry.server.has_old_api
        self._limits = limits.in_game(self.api, self.game.settings) if limits else NO_CLOCK
        self._prints: Prints = {}
        self._printed_size, self._awaits_reply = 0, False
        self._bot = entry.root, tuple(options.items()), self._limits.memory, self._limits.agents
        self._server = waiting.take(self._bot)
        if not self._server:
            check_confinement(entry, self._limits)
            setup = ServerSetup(entry, self._limits)
            self.fault = waiting.first_starts.get(self._bot) or setup.build()
            self._server = None if self.fault else Server(setup, options)

    def send(self, call: int) -> None:
        if not self.has_loaded:
            self._begin()
        if self._server:
            self._call, request = call, self.request(call)
            self._asked_at, self._answered_by, self._awaits_reply = time.monotonic(), 0.0, True
            try:
                self._connection.send(self.api.url_paths.get(call), request)
            except OSError:
                self._end_with_fault()

    def receive(self) -> int:
        assert self._server
        code, error = MAINTAIN, None
        said: Said = {}
        try:
            code, said = self._read_reply()
        except BotError as bad_reply:
            error = bad_reply
        except OSError:
            return self._end_with_fault()
        self._awaits_reply = False
        if error and error.kind == "no reply":
            self._await_end(DYING_SECONDS / 10)
        if self._server.reason or (error and self._server.has_ended):
            return self._end_with_fault()
        try:
            late = self.clock.end_turn(self._call == MOVE)
        except BotError as hung:
            self._server.stop(hung)
            return self._end_with_fault()
        output = self._keep_output()
        if late and (self._answered_by or time.monotonic()) - self._asked_at > self._limits.move:
            self.remark = Remark({}, explain(late, None))
        elif error and self._call == MOVE:  # The official engine ignores how others are answered.
            self.remark = Remark(
                {}, with_last_lines(explain(error, None), output, self._server.job)
            )
        elif said:
            self.remark = Remark(dict(said))
        return code

    def printed(self) -> str:
        return self._prints.get(self.game.ticks, "")

    def take_prints(self) -> Prints:
        prints, self._prints, self._printed_size = both_ends(self._prints), {}, 0
        return prints

    def set_paused(self, is_paused: bool) -> None:
        """Do nothing, since a game pauses between ticks, when a server is idle anyway."""

    def close(self) -> None:
        if server := self._server:
            self._keep_output()
            self._server, self.cpu = None, self.clock.use() if self.has_loaded else None
            if self.has_loaded:
                is_moving = bool(self.fault) and self._call == MOVE
                self.slowest = self.clock.slowest_move(self._first_tick, is_moving)
            if self.has_loaded and not (self.fault or self._awaits_reply):
                waiting.put(self._bot, server)
            else:
                server.close()

    def _begin(self) -> None:
        server = self._server
        assert server
        self.fault = server.wait_until_it_answers(self._limits)
        waiting.first_starts.setdefault(self._bot, self.fault)
        if self.fault:
            return self.close()
        assert server.connection
        self._connection, self.has_loaded = server.connection, True
        self.clock = CommandClock(server, self._limits, lenient=True)
        self.clock.end_turn()
        self._first_tick = self.game.ticks
        server.check = functools.partial(self.clock.check, self._owes_reply)
        watchdog.count_for_task(self)

    def _read_reply(self) -> tuple[int, Said]:
        status, body = self._connection.receive()
        if status != 200:
            fix = ELSEWHERE if status == 404 else SEE_OUTPUT
            raise BotError("bad reply", f"It answered with status {status}, not 200.", fix)
        code, said = self.api.read_reply(self._call, body)
        return self.api.from_old_server(code) if self._is_old and self._call != INFO else code, said

    def _owes_reply(self) -> bool:
        """Whether an answer is still to come. It also notes when one has arrived unread."""
        if self._awaits_reply and not self._connection.has_news():
            self._answered_by = 0.0
            return True
        self._answered_by = self._answered_by or time.monotonic()
        return False

    def _keep_output(self) -> str:
        assert self._server
        if not (output := self._server.take_output()):
            return ""
        if self._is_aloud:
            print(printable(output, keep="\n\t"), end="", file=sys.stderr)
            return output
        self._prints[self.game.ticks] = self.printed() + output
        self._printed_size += len(output)
        if self._printed_size > 32 * MAX_OUTPUT:
            self._prints, self._printed_size = both_ends(self._prints), 0
        return output

    def _await_end(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while self._server and not self._server.has_ended and time.monotonic() < deadline:
            time.sleep(seconds / 20)

    def _end_with_fault(self) -> int:
        assert self._server
        self._awaits_reply = False
        self._await_end(DYING_SECONDS)
        fault: Fault = self._server.fault(
            "crash", "Its server ended.", SEE_OUTPUT, self._keep_output()
        )
        self.fault = fault
        self.close()
        return FORFEIT
