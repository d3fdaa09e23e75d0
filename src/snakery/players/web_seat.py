"""The seat of a bot that answers requests, whether it is confined, in this process or at a URL."""

import dataclasses
from collections.abc import Callable

from snakery.bots.faults import Fault
from snakery.bots.web_api import CALLS, END, INFO, MOVE, START, Said, WebBotApi
from snakery.core.moves import FORFEIT, MAINTAIN
from snakery.players.replies import Replies
from snakery.players.seats import Place, Seat

MAX_RESTARTS = 2
"""A bot that hangs or crashes is started again so often in a game. Then it misses every move."""


def bot_seat(place: Place, new_seat: Callable[[Place], Seat]) -> Seat:
    """Seat a bot as its game's API asks."""
    is_web_bot = isinstance(place.game.spec.bot_api, WebBotApi)
    return WebBotSeat(place, new_seat) if is_web_bot else new_seat(place)


class WebBotSeat(Seat):
    """It makes the calls through an inner seat. Only a bot that cannot be loaded is out."""

    replies: Replies

    def __init__(self, place: Place, new_seat: Callable[[Place], Seat]) -> None:
        super().__init__(place)
        self.replies = Replies()
        self.info: Said | None = None
        self._new_seat: Callable[[], Seat] = lambda: new_seat(place._replace(encode=self._message))
        self._call, self._has_started, self._restarts = INFO, False, 0
        self._inner = self._new_seat()
        self.is_timed = self._inner.is_timed
        self.keeps_prints = self._inner.keeps_prints

    def greet(self) -> None:
        if self.info is None:
            self.info = self._exchange(INFO)
            self.game.hear(self.index, self.info)
            if self._inner.fault and not self._inner.fault.tick:
                self.fault = self._inner.fault

    def start(self) -> None:
        self.greet()
        if self._inner.fault and not self.fault and self._restarts < MAX_RESTARTS:
            self.close()
            self._inner, self._has_started = self._new_seat(), False
            self._restarts += 1
        if not self._has_started:
            self._has_started = True
            self._exchange(START)

    def ask(self) -> None:
        if self._inner.fault or not self._has_started:
            self.start()
        self._call = MOVE
        self._inner.ask()

    def answer(self) -> int:
        if self.fault:
            return FORFEIT
        code, said = self._collect()
        replies = self.replies
        replies.moves += 1
        replies.missed += code == MAINTAIN
        if said:
            self.game.hear(self.index, said)
            if "latency" in said:
                milliseconds = int(said["latency"])
                replies.latencies[milliseconds] = replies.latencies.get(milliseconds, 0) + 1
        return code

    def printed(self) -> str:
        return self._inner.printed()

    def take_output(self) -> str:
        return super().take_output() + self._inner.take_output()

    def finish(self) -> None:
        self._exchange(END)
        self._inner.finish()

    def close(self) -> None:
        inner = self._inner
        inner.close()
        for tick, text in inner.prints.items():
            self.prints[tick] = self.prints.get(tick, "") + text
        self.cpu = inner.cpu.plus(self.cpu) if inner.cpu else self.cpu
        inner.prints, inner.cpu = {}, None

    def _exchange(self, call: int) -> Said:
        if self._inner.fault:
            return {}
        self._call = call
        self._inner.ask()
        return self._collect()[1]

    def _collect(self) -> tuple[int, Said]:
        inner = self._inner
        code, remark, inner.remark = inner.answer(), inner.remark, None
        if inner.fault:
            self._note(inner.fault)
            return MAINTAIN, {}
        if remark and remark.fault:
            self._note(remark.fault)
            return MAINTAIN, remark.said
        return code, remark.said if remark else {}

    def _note(self, fault: Fault) -> None:
        is_loading = self.info is None and fault is self._inner.fault and not fault.tick
        if fault.kind == "late" and self._call != MOVE:
            fault = dataclasses.replace(fault, fix=f"Do less in `{CALLS[self._call]}`.")
        if not is_loading:
            tick = self.game.ticks + (self._call != END)
            self.replies.add_fault(dataclasses.replace(fault, tick=tick))

    def _message(self, seat: int, wanted: int) -> bytes:
        return self._call.to_bytes() + (b"" if self._call == INFO else self.encode(seat, wanted))
