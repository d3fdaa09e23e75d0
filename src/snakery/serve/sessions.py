"""The games that a server is playing. Each has a seat and a thread of its own."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from typing import Any, TypeVar

from snakery.agents.registry import agent
from snakery.core.moves import MOVES
from snakery.core.seeds import given_or_drawn
from snakery.errors import InputError
from snakery.parallel import usable_cores
from snakery.players.limits import Limits
from snakery.players.player import Player
from snakery.players.seats import Place, Seat
from snakery.rules.battlesnake.api_json import Request
from snakery.rules.battlesnake.game import BattlesnakeGame
from snakery.rules.battlesnake.position import settings_in
from snakery.rules.registry import make
from snakery.safe_text import printable, say

T = TypeVar("T")

MAX_GAMES = 64
IDLE_SECONDS = 120
"""A game is forgotten after so long without a request, since its `/end` may never come."""
BUSY_SECONDS, GAMES_A_CORE = 5, 2
"""With more games than this that have had a request so lately, each thinks for less time."""


class Session:
    """One snake in one game. Only its own thread touches its seat."""

    def __init__(self, player: Player, limits: Limits, request: Request, body: bytes) -> None:
        assert request.you
        self._player, self._limits, self._body = player, limits, body
        self._settings = settings_in(request)
        self._start = make("battlesnake", position=body.decode())
        self._ids = self._start.transcript.ids
        self._index, self._game = self._ids.index(request.you.id), self._start.clone()
        self._fallback = agent("floodfill")
        self._thread = ThreadPoolExecutor(1, "snakery-game")
        self._seat: Seat | None = None
        self._faults_told = 0
        self.used_at = time.monotonic()

    def fits(self, request: Request) -> bool:
        same_snakes = all(snake.id in self._ids for snake in request.board.snakes)
        return same_snakes and settings_in(request) == self._settings

    def position_of(self, request: Request) -> BattlesnakeGame:
        """A checked game of its own, since the seat may still be busy with the last one."""
        game = self._start.clone()
        game.load(request)
        return game

    def quick_answer(self, position: BattlesnakeGame) -> dict[str, str]:
        return {"move": str(MOVES[self._fallback.move(position, self._index)])}

    def info(self) -> "Future[dict[str, str]]":
        def greet(seat: Seat) -> dict[str, str]:
            seat.greet()
            if seat.fault:
                raise InputError(f"{self._player.name} cannot play: {seat.fault} {seat.fault.fix}")
            return getattr(seat, "info", {})

        return self._submit(self._body, greet)

    def start(self, body: bytes) -> "Future[None]":
        return self._submit(body, lambda seat: seat.start())

    def move(
        self, body: bytes, position: BattlesnakeGame, deadline: float, share: float = 1
    ) -> "Future[dict[str, str] | None]":
        """The player's answer, or None if it gives no move.

        It is allowed its `share` of the time until `deadline`, which is of `time.monotonic`.
        """

        def answer(seat: Seat) -> dict[str, str] | None:
            self._game.take_position(position, given_or_drawn(None))
            seat.allow(share * (deadline - time.monotonic()))
            seat.ask()
            code, transcript = seat.answer(), self._game.transcript
            transcript.latencies.clear()
            shout = transcript.shouts.pop(position.ticks + 1, {}).get(self._index)
            said = {"shout": shout} if shout else {}
            return {"move": str(MOVES[code]), **said} if code < len(MOVES) else None

        return self._submit(body, answer)

    def end(self, body: bytes | None = None) -> None:
        """With no `body`, the game is dropped and the player is not told."""
        if body and self._seat:
            self._submit(body, lambda seat: seat.finish())
        self._thread.submit(self._close_seat)
        self._thread.shutdown(wait=False)

    def _submit(self, body: bytes, work: Callable[[Seat], T]) -> "Future[T]":
        def run() -> T:
            self._body = body
            if not self._seat:  # A bot is sent the request just as it came.
                place = Place(self._game, self._index, lambda seat, wanted: self._body)
                self._seat = self._player.take_seat(place, given_or_drawn(None), self._limits)
            result = work(self._seat)
            self._show_prints_and_faults(self._seat)
            return result

        self.used_at = time.monotonic()
        return self._thread.submit(run)

    def _show_prints_and_faults(self, seat: Seat) -> None:
        """They are shown before the answer goes out, so that stopping the server loses none."""
        if text := seat.take_output():
            print(printable(text, keep="\n\t"), end="", flush=True)
        faults = seat.replies.faults if seat.replies else []
        for fault in faults[self._faults_told :]:
            where = ", ".join(filter(None, [fault.place, f"turn {self._game.turn}"]))
            fix = fault.fix.replace("--debug", "`snakery debug`")
            say(f"{self._player.name}: {where}: {fault.message.removesuffix('.')}. {fix}")
        self._faults_told = len(faults)

    def _close_seat(self) -> None:
        if self._seat:
            self._seat.close()


class Sessions(ExitStack):
    def __init__(self, player: Player, limits: Limits) -> None:
        super().__init__()
        self.player, self._limits = player, limits
        self._room = GAMES_A_CORE * usable_cores()
        self._open: dict[Any, Session] = {}
        self.callback(self._keep, 0)

    def find(self, request: Request, body: bytes) -> Session:
        """The session of the snake that a request is for. One may begin at any turn."""
        if not request.you or all(snake.id != request.you.id for snake in request.board.snakes):
            raise InputError("The request's `you` must be one of the snakes on its board.")
        session = self._open.get(_key(request))
        if not (session and session.fits(request)):
            session = Session(self.player, self._limits, request, body)
            self.end(request)
            self._keep(MAX_GAMES - 1)
            self._open[_key(request)] = session
        return session

    def end(self, request: Request, body: bytes | None = None) -> None:
        if session := self._open.pop(_key(request), None):
            session.end(body)

    def share_of_time(self) -> float:
        """Many searches at once would starve the thread that reads requests and answers them."""
        since = time.monotonic() - BUSY_SECONDS
        busy = sum(session.used_at > since for session in self._open.values())
        return min(1, self._room / max(1, busy))

    def _keep(self, most: int) -> None:
        newest_first = sorted(self._open, key=lambda key: -self._open[key].used_at)
        for place, key in enumerate(newest_first):
            if place >= most or time.monotonic() - self._open[key].used_at > IDLE_SECONDS:
                self._open.pop(key).end()


def _key(request: Request) -> tuple[str, str | None]:
    return request.game.id, request.you.id if request.you else None
