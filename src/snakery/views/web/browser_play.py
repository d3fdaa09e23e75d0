"""A person's game in a browser: the screen that it is shown on, and its status line.

One connection carries one game. Keys arrive as lines, and each change leaves as a line of JSON,
which scripts/play/connection.js reads. `open_games.py` joins the connection to the page.
"""

import math
import socket
import time
from collections import deque
from collections.abc import Callable
from typing import Any

import msgspec
from msgspec.structs import replace

from snakery.frame import Frame
from snakery.players.seats import Spectator
from snakery.safe_text import printable
from snakery.style import Style
from snakery.views.colors import is_dead
from snakery.views.human_play import PlayableShow
from snakery.views.panel import Caption
from snakery.views.show import REDRAW_SECONDS
from snakery.views.web.frame_batches import FrameEncoder
from snakery.views.web.viewer import look_of

STALLED_SECONDS = 10
"""A page that reads nothing from its connection for this long is dropped."""
QUIT = "q"


class BrowserScreen:
    """It presses QUIT once the page has gone, or no key has come for `idle_seconds`."""

    def __init__(
        self, connection: socket.socket, style: Style, idle_seconds: float = math.inf
    ) -> None:
        self._connection, self._idle_seconds = connection, idle_seconds
        self._encoder, self._look = FrameEncoder(), look_of(style)
        self._frame: Frame | None = None
        self._caption: Caption | None = None
        self._keys: deque[str] = deque()
        self._unfinished, self._last_key = b"", time.monotonic()

    def draw(self, frame: Frame, caption: Caption) -> None:
        news: dict[str, Any] = {} if self._frame else {"about": self._look}
        if frame is not self._frame:
            self._encoder.add(replace(frame, thoughts={}, prints={}))
            news["batch"] = self._encoder.take()
        if caption != self._caption:
            news["caption"] = caption._asdict()
        self._frame, self._caption = frame, caption
        if news:
            self.send(news)

    def send(self, news: dict[str, Any]) -> None:
        try:
            self._connection.settimeout(STALLED_SECONDS)
            self._connection.sendall(msgspec.json.encode(news) + b"\n")
        except OSError:
            self._keys.append(QUIT)

    def key(self, timeout: float) -> str | None:
        if time.monotonic() - self._last_key > self._idle_seconds:
            return QUIT
        if not self._keys:
            try:
                self._connection.settimeout(timeout)
                received = self._connection.recv(4096)
            except (TimeoutError, BlockingIOError):
                return None
            except OSError:
                return QUIT
            if not received:
                return QUIT
            *lines, self._unfinished = (self._unfinished + received).split(b"\n")
            self._keys.extend(line.decode() for line in lines)
            self._last_key = time.monotonic()
        return self._keys.popleft() if self._keys else None


class BrowserShow(PlayableShow):
    """The page has its own buttons, and asks for another game with a new connection."""

    screen: BrowserScreen
    stops_when_out = False
    """Whether the game stops when the person's snake is out, and the rivals do not play on."""

    def play_once(self, play: Callable[[Spectator], object]) -> None:
        play(self)
        self.hold_last_frame(0)
        self.screen.send({"over": True})

    def __call__(self, frame: Frame) -> bool:
        if self.speed * REDRAW_SECONDS < 1:  # A key just before a tick must not cost its frame.
            self._drawn = -math.inf
        goes_on = super().__call__(frame)
        return goes_on and not (self.stops_when_out and is_dead(self._controls.snake))

    def status(self) -> str:
        snake = self._controls.snake
        if self.frame.result:
            return self.verdict() + f", a new {self._best_label.lower()}" * self._is_new_best
        if is_dead(snake):
            return f"You are out ({printable(snake.end or '')}). {self._score_text}"
        if self.over:
            return "The game was closed, as nobody was steering"
        if not self._started:
            return "Press an arrow, or swipe, to start"
        return super().status()
