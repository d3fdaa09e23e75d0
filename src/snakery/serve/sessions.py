"""The games that a server is playing. Each has a seat and a thread of its own."""

import math
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from typing import Any, NamedTuple, TypeVar

import msgspec

from snakery.agents.registry import agent
from snakery.core.moves import MOVES
from snakery.core.seeds import derive, given_or_drawn
from snakery.errors import InputError
from snakery.parallel import usable_cores
from snakery.players.limits import Limits
from snakery.players.player import Player
from snakery.players.seats import Seat, Seating
from snakery.rules.battlesnake.api_json import Request
from snakery.rules.battlesnake.game import BattlesnakeGame
from snakery.rules.battlesnake.reading import settings_in, tidy, with_other_fields
from snakery.rules.registry import make
from snakery.safe_text import printable, say

T = TypeVar("T")

MAX_GAMES = 64
IDLE_SECONDS, IDLE_SECONDS_IF_FULL = 120, 10
"""A game is dropped once its next request is this late, since its `/end` may never come."""
BUSY_SECONDS, GAMES_A_CORE = 5, 2
"""A game is busy if it had a request within BUSY_SECONDS.

With more than GAMES_A_CORE busy games for each core, each thinks for less time.
"""


class ServerFull(InputError):
    """There is no room for another game."""


class Turn(NamedTuple):
    """A request, ready for a player. The seat may still be busy with the last one."""

    position: BattlesnakeGame
    body: bytes


class GameSession:
    """One snake in one game. Only its own thread touches its seat."""

    def __init__(self, player: Player, limits: Limits, request: Request, seed: int) -> None:
        assert request.you
        self._player, self._limits, self._body = player, limits, msgspec.json.encode(request)
        self._settings, self._seed = settings_in(request), seed
        self.timeout: float = self._settings["timeout"] / 1000
        self._start = make("battlesnake", position=self._body.decode())
        self._ids = self._start.transcript.ids
        self._index, self._game = self._ids.index(request.you.id), self._start.clone()
        self._fallback = agent("floodfill", seed)
        self._thread = ThreadPoolExecutor(1, "snakery-game")
        self._seating = Seating(self._game, lambda seat, wanted: self._body)
        self.is_quiet = False
        """Whether the player's prints and faults are kept from the screen."""
        self._faults_told = 0
        self._latest: list[Request] = []
        self.used_at = time.monotonic()

    def before(self, request: Request) -> Request | None:
        """The latest request of an earlier turn, as it came."""
        return next((one for one in self._latest if one.turn < request.turn), None)

    def overdue(self) -> float:
        """The seconds since its next request should have come."""
        return time.monotonic() - self.used_at - self.timeout

    def fits(self, request: Request) -> bool:
        same_snakes = all(snake.id in self._ids for snake in request.board.snakes)
        return same_snakes and settings_in(request) == self._settings

    def receive(self, request: Request, tidied: Request, body: bytes) -> Turn:
        position = self._start.clone()
        position.load(tidied)
        self._latest = [request, *filter(None, [self.before(request)])]
        is_read = self._player.is_bot or self._player.is_remote
        return Turn(position, with_other_fields(tidied, body) if is_read else body)

    def quick_answer(self, turn: Turn) -> dict[str, str]:
        return {"move": str(MOVES[self._fallback.move(turn.position, self._index)])}

    def info(self) -> "Future[dict[str, str]]":
        def greet(seat: Seat) -> dict[str, str]:
            self._seating.greet()
            if seat.fault:
                self._seating.raise_fault("{} cannot play")
            return dict(seat.info or {})

        return self._submit(self._body, greet)

    def start(self, turn: Turn) -> "Future[None]":
        return self._submit(turn.body, lambda seat: self._seating.start())

    def move(
        self, turn: Turn, deadline: float, share: float = 1, cores: int = 1
    ) -> "Future[dict[str, str] | None]":
        """The player's answer, or None if it gives no move.

        It is allowed its `share` of the time until `deadline`, which is of `time.monotonic`.
        """

        def answer(seat: Seat) -> dict[str, str] | None:
            self._game.take_position(turn.position, derive(self._seed, turn.position.turn))
            seat.allow(share * (deadline - time.monotonic()), cores)
            codes: dict[int, int] = {}
            self._seating.ask([self._index], codes)
            code, transcript = codes[self._index], self._game.transcript
            transcript.latencies.clear()
            shout = transcript.shouts.pop(turn.position.ticks + 1, {}).get(self._index)
            said = {"shout": shout} if shout else {}
            return {"move": str(MOVES[code]), **said} if code < len(MOVES) else None

        return self._submit(turn.body, answer)

    def end(self, body: bytes | None = None) -> None:
        """With no `body`, the game is dropped and the player is not told."""
        if body and self._seating.seats:
            self._submit(body, lambda seat: self._seating.end(is_over=True))
        self._thread.submit(self._seating.end, is_over=False)
        self._thread.shutdown(wait=False)

    def _submit(self, body: bytes, work: Callable[[Seat], T]) -> "Future[T]":
        def run() -> T:
            self._body = body
            if not self._seating.seats:
                self._seating.add(self._player.entrant(self._seed, 0, self._limits), self._index)
            result = work(seat := self._seating.seats[self._index])
            if not self.is_quiet:
                self._show_prints_and_faults(seat)
            return result

        self.used_at = time.monotonic()
        return self._thread.submit(run)

    def _show_prints_and_faults(self, seat: Seat) -> None:
        """Show them before the answer goes out, so that stopping the server loses none."""
        if text := seat.take_output():
            print(printable(text, keep="\n\t"), end="", flush=True)
        faults = seat.faults
        for fault in faults[self._faults_told :]:
            where = ", ".join(filter(None, [fault.place, f"turn {self._game.turn}"]))
            fix = fault.fix.replace("--debug", "`snakery debug`")
            say(f"{self._player.name}: {where}: {fault.message.removesuffix('.')}. {fix}")
        self._faults_told = len(faults)


class GameSessions(ExitStack):
    def __init__(self, player: Player, limits: Limits) -> None:
        super().__init__()
        self.player, self._limits, self._seed = player, limits, given_or_drawn(None)
        self._cores = usable_cores()
        self._open: dict[Any, GameSession] = {}
        self.callback(self.drop_silent, -math.inf)

    def find(self, request: Request, body: bytes) -> tuple[GameSession, Turn]:
        """The session of the snake that a request is for. One may begin at any turn."""
        session = self._open.get(key := _key(request))
        tidied = tidy(request, session.before(request) if session else None).request
        if all(snake.id != key[1] for snake in tidied.board.snakes):
            raise InputError("The request's `you` must be one of the living snakes on its board.")
        if not (session and session.fits(tidied)):
            if not session:
                self._make_room()
            session = GameSession(self.player, self._limits, tidied, derive(self._seed, str(key)))
            self.end(request)
            self._open[key] = session
        return session, session.receive(request, tidied, body)

    def end(self, request: Request, body: bytes | None = None) -> None:
        if session := self._open.pop(_key(request), None):
            tidied = tidy(request, session.before(request), is_asked=False).request
            session.end(body and with_other_fields(tidied, body))

    def drop_silent(self, seconds: float | None = None) -> None:
        seconds = IDLE_SECONDS if seconds is None else seconds
        for key in [key for key, session in self._open.items() if session.overdue() > seconds]:
            self._open.pop(key).end()

    def share_of_time(self) -> float:
        """The share of its time that each game may think for.

        Many searches at once would starve the thread that reads requests and answers them.
        """
        return min(1, GAMES_A_CORE * self._cores / self._busy())

    def cores_each(self) -> int:
        return max(1, self._cores // self._busy())

    def _busy(self) -> int:
        since = time.monotonic() - BUSY_SECONDS
        return max(1, sum(session.used_at > since for session in self._open.values()))

    def _make_room(self) -> None:
        if len(self._open) >= MAX_GAMES:
            self.drop_silent(IDLE_SECONDS_IF_FULL)
        if len(self._open) >= MAX_GAMES:
            raise ServerFull(f"It plays {MAX_GAMES} games already: try again when one has ended.")


def _key(request: Request) -> tuple[str, str | None]:
    return request.game.id, request.you.id if request.you else None
