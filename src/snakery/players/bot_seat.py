"""A bot's seat. The game's protocol says what the bot is asked, and a transport carries it."""

import dataclasses
import functools
from abc import ABC, abstractmethod
from collections.abc import Callable

from msgspec import Struct

from snakery.bots.api import CALLS, END, INFO, MOVE, START, Said
from snakery.bots.faults import BotError, Fault, located
from snakery.bots.output import Prints
from snakery.core.moves import FORFEIT, MAINTAIN
from snakery.players.limits import CpuUse, TimedMove
from snakery.players.seats import Place, Replies, Seat

MAX_RESTARTS = 2
"""How often a bot that hangs or crashes is restarted, in a game where that only costs it a move."""


class Remark(Struct):
    """What comes with an answer. With a `fault`, the move is missed."""

    said: dict[str, str]
    fault: Fault | None = None


class Transport(ABC):
    """Carries the calls to one run of a bot: in this process, in a confined worker, or by HTTP."""

    is_timed = keeps_prints = False
    repeats = True
    cpu: CpuUse | None = None
    slowest: TimedMove | None = None
    """Its slowest move. With None, the seat works that out from the "latency" in the remarks."""
    remark: Remark | None = None
    """The remark that came with the latest answer. The seat clears it once it has read it."""
    fault: Fault | None = None
    """Why the bot has stopped for good. It is then sent nothing more."""
    has_loaded = False

    def __init__(self, place: Place) -> None:
        self.game, self.index, host = place
        self.api, self.request, self.timeout = host.api, host.request, host.timeout()

    @abstractmethod
    def send(self, call: int) -> None: ...

    @abstractmethod
    def receive(self) -> int:
        """Wait for the answer, and return its move. That means nothing if there is a `fault`."""

    def printed(self) -> str:
        """What the bot has printed in this tick."""
        return ""

    def take_prints(self) -> Prints:
        """What the bot has printed since the last call."""
        return {}

    def close(self) -> None:  # noqa: B027
        pass


class BotSeat(Seat):
    _why_missed = "It gave no move."

    def __init__(self, place: Place, connect: Callable[[Place], Transport]) -> None:
        super().__init__(place)
        self._connect, self._restarts = functools.partial(connect, place), 0
        self.transport = self._connect()
        self.is_timed, self.keeps_prints = self.transport.is_timed, self.transport.keeps_prints
        if self.transport.timeout:
            self.replies = Replies()
        if self.transport.fault:
            self._note_stop(MOVE)

    def greet(self) -> None:
        said, self.info = self._exchange(INFO), {}
        try:
            self.info = {} if self.fault else self.host.greeted(said)
        except BotError as error:
            self.fault = self.transport.fault = located(error.kind, str(error), error.fix, [], None)

    def start(self) -> None:
        self._exchange(START)

    def ask(self) -> None:
        if self.transport.fault and not self.fault and self._restarts < MAX_RESTARTS:
            self.close()
            self._restarts += 1
            self.transport = self._connect()
            self.start()
        if not self.transport.fault:
            self.transport.send(MOVE)

    def answer(self) -> int:
        code, said = self._receive(MOVE)
        if self.fault:
            return FORFEIT
        if replies := self.replies:
            replies.moves += 1
            if code == MAINTAIN:
                replies.missed += 1
                self.misses[self.game.ticks] = self._why_missed
            if said:
                self.host.hear(said)
                if "latency" in said:
                    self._note_latency(replies, int(said["latency"]))
        return code

    def finish(self) -> None:
        self._exchange(END)

    def printed(self) -> str:
        return self.transport.printed() or super().printed()

    def take_output(self) -> str:
        self._keep_prints()
        return super().take_output()

    def close(self) -> None:
        transport = self.transport
        transport.close()
        self._keep_prints()
        self.repeats &= transport.repeats
        if transport.slowest and not self._restarts:  # `debug` cannot get past a hang or a crash.
            self.slowest = transport.slowest
        if transport.cpu:
            self.cpu, transport.cpu = transport.cpu.plus(self.cpu), None

    def _exchange(self, call: int) -> Said:
        if self.transport.fault or call not in self.transport.api.calls:
            return {}
        self.transport.send(call)
        return self._receive(call)[1]

    def _receive(self, call: int) -> tuple[int, Said]:
        transport = self.transport
        code = MAINTAIN if transport.fault else transport.receive()
        if transport.fault:
            self._note_stop(call)
            return MAINTAIN, {}
        if not (remark := transport.remark):
            return code, {}
        transport.remark = None
        if remark.fault:
            self._note_miss(call, remark.fault)
        return MAINTAIN if remark.fault else code, remark.said

    def _note_latency(self, replies: Replies, ms: int) -> None:
        replies.latencies[ms] = replies.latencies.get(ms, 0) + 1
        if not self.slowest or ms / 1000 > self.slowest.seconds:
            self.slowest = TimedMove(ms / 1000, self.game.ticks, self.transport.timeout or 0)

    def _note_stop(self, call: int) -> None:
        """A bot that stops is out, unless it has loaded once and the protocol forgives it."""
        transport = self.transport
        assert transport.fault
        if self.replies and (transport.has_loaded or self._restarts):
            self._note_miss(call, transport.fault)
        elif not self.fault:
            tick = self.game.ticks + 1 if transport.has_loaded else 0
            self.fault = dataclasses.replace(transport.fault, tick=tick)

    def _note_miss(self, call: int, fault: Fault) -> None:
        assert self.replies, "Only a protocol with a timeout lets a bot miss a move."
        if fault.kind == "late" and call != MOVE:
            fault = dataclasses.replace(fault, fix=f"Do less in `{CALLS[call]}`.")
        self._why_missed = fault.reason
        self.replies.add_fault(dataclasses.replace(fault, tick=self.game.ticks + 1))

    def _keep_prints(self) -> None:
        for tick, text in self.transport.take_prints().items():
            self.prints[tick] = self.prints.get(tick, "") + text
