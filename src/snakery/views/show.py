"""Control the speed of a game that is being watched, and handle the keys, on any screen."""

import time
from collections.abc import Callable
from typing import ClassVar, Protocol

from msgspec.structs import replace

from snakery.frame import Frame
from snakery.players.seats import Spectator
from snakery.safe_text import printable
from snakery.views.history import History
from snakery.views.panel import Caption, number, snakes, verdict

REDRAW_SECONDS = 1 / 60
SLOWEST, FASTEST, SPEED_STEP = 1, 100_000, 1.25
REDRAW = "redraw"
"""A screen returns this in place of a key when it needs drawing again."""
ACTIONS_AT_END = ("step", "jump", "follow", "restart", "quit")
BACK, FORWARD = ("b", "left"), ("n", "right")
MAX_DIGITS = 15
MAX_PRINT = 1000
"""A panel has room for only the end of a long print."""


class Screen(Protocol):
    def draw(self, frame: Frame, caption: Caption) -> None: ...

    def key(self, timeout: float) -> str | None:
        """Wait for a lower-case character, an arrow's direction, a key's name, or REDRAW.

        The names are "tab", "escape", "enter", "backspace", "home" and "end".
        """


class Show:
    """A spectator that shows each frame for one tick, and returns whether the game should go on."""

    keys: ClassVar[dict[str, str]] = {
        "space": "pause",
        "b n": "step",
        "d e, a number": "jump",
        "+ -": "speed",
        "tab": "follow",
        "r": "restart",
        "q": "quit",
    }

    def __init__(self, screen: Screen, title: str, speed: float, stepping: bool = False) -> None:
        """`speed` is in ticks a second. With `stepping`, each tick waits for a key."""
        self.screen, self.title, self.speed = screen, printable(title), speed
        self.stepping = stepping
        self.follow: int | None = None
        self.begin()

    def begin(self) -> None:
        self.frame = Frame(0, 2, 2, False, ())
        """The one on the screen, which is not the latest if the user has gone back."""
        self._history, self._at, self._typed = History(), -1, ""
        self._sought: Callable[[], bool] | None = None
        """While this is set, the game runs flat out until it is true of the latest frame."""
        self.paused = self.over = self.quit = self.again = False
        self._stepped = False
        self._due = self._drawn = float("-inf")

    def present(self, play: Callable[[Spectator], object], end_delay: float | None = None) -> None:
        """Call `play` with this spectator, and call it again on each restart."""
        while not self.quit:
            self.begin()
            play(_keeping_prints(self))
            self.hold_last_frame(end_delay)
            self.quit = not self.again

    def __call__(self, frame: Frame) -> bool:
        self._history.add(frame)
        self._go_to(self._history.last)
        if self._sought and (frame.result or self._sought()):
            self._sought = None
        self._hold()
        while self._is_behind and not self._leaving:
            self._go_to(self._at + 1)
            self._hold()
        return not self._leaving

    def hold_last_frame(self, end_delay: float | None) -> None:
        """Show the last frame for `end_delay` seconds, or if that is None until the user leaves."""
        self.over, self._sought = True, None
        self._draw()
        until = time.monotonic() + (float("inf") if end_delay is None else end_delay)
        while not self._leaving and (left := until - time.monotonic()) > 0:
            if self._is_behind:
                until = float("inf")  # Someone is looking, so it no longer closes by itself.
                self._hold()
                self._go_to(self._at + (not self._leaving))
                self._draw()
            else:
                self._poll_key(min(left, 1))
        self._go_to(self._history.last)

    def press(self, key: str) -> None:
        self._sought = None
        if self._typed or key.isdecimal():
            self._type_tick(key)
        elif key in ("q", "escape"):
            self.quit = True
        elif key == "r" and "r" in self.keys:
            self.again = True
        elif key in ("+", "=", "-"):
            faster = SPEED_STEP ** (-1 if key == "-" else 1)
            self.speed = min(max(self.speed * faster, SLOWEST), FASTEST)
        elif key == "tab":
            order = [None, *snakes(self.frame)]
            later = order[order.index(self.follow) + 1 :] if self.follow in order else []
            self.follow = later[0] if later else None
        elif key in (*BACK, "home", "end", "d", "e") or (key in FORWARD and self._is_behind):
            self.paused = True
            self._seek(key)
        elif self.stepping or key in FORWARD:
            self.paused = True
            self.step()
        elif key in (" ", "p"):
            self.paused = not self.paused
            self._due = time.monotonic() + 1 / self.speed

    def step(self) -> None:
        """Go on to the next tick at once."""
        self._stepped, self._due = True, time.monotonic()

    def status(self) -> str:
        if self._typed:
            return f"Go to tick {self._typed}, with Enter"
        if self._sought:
            return "Searching: any key stops"
        if self.at_end:
            return self.verdict()
        return "Press a key for each tick" if self.stepping else "Paused" if self.paused else ""

    def verdict(self) -> str:
        result = self.frame.result
        return verdict(result) if result else "Stopped before the end of the game"

    def listed_keys(self) -> dict[str, str]:
        return self.keys

    def facts(self) -> dict[str, str]:
        return {} if self.over else {"Speed": f"{number(round(self.speed, 1))}/s"}

    @property
    def at_end(self) -> bool:
        return (self.over and not self._is_behind) or bool(self.frame.result)

    @property
    def _waiting(self) -> bool:
        return (self.paused or self.stepping) and not self._sought

    @property
    def _leaving(self) -> bool:
        return self.quit or self.again

    @property
    def _is_behind(self) -> bool:
        return self._at < self._history.last

    def _hold(self) -> None:
        """Keep the frame on the screen until the next one is due."""
        self._stepped, now = False, time.monotonic()
        self._due = now if self._sought else max(self._due, now - REDRAW_SECONDS) + 1 / self.speed
        if self._waiting or now - self._drawn >= REDRAW_SECONDS:
            self._draw()
        while not (self._leaving or self._stepped):
            if not self._poll_key(1 if self._waiting else self._due - time.monotonic()):
                self._stepped = not self._waiting

    def _go_to(self, number: int) -> None:
        if self._history.last >= 0:
            self._at = max(self._history.first, min(number, self._history.last))
            self.frame = self._history[self._at]

    def _seek(self, key: str) -> None:
        history = self._history
        deaths = [death.number for death in history.deaths if self.follow in (None, death.snake)]
        if key in (*BACK, *FORWARD):
            self._go_to(self._at + (1 if key in FORWARD else -1))
        elif key == "home":
            self._go_to(history.first)
        elif key == "end":
            self._run_until(lambda: False)
        elif key == "e":
            self._go_to(max((number for number in deaths if number < self._at), default=self._at))
        elif later := [number for number in deaths if number > self._at]:
            self._go_to(later[0])
        else:
            known = len(history.deaths)
            self._run_until(lambda: self._has_died_since(known))

    def _has_died_since(self, known: int) -> bool:
        return any(self.follow in (None, death.snake) for death in self._history.deaths[known:])

    def _type_tick(self, key: str) -> None:
        """Take a key of the tick number that is being typed. Any other key cancels it."""
        typed, self._typed, self.paused = self._typed, "", True
        if key.isdecimal():
            self._typed = (typed + key)[:MAX_DIGITS]
        elif key == "backspace":
            self._typed = typed[:-1]
        elif key == "enter":
            self._go_to(self._history.number_of(int(typed)))
            if self.frame.tick < int(typed):
                self._run_until(lambda: self.frame.tick >= int(typed))

    def _run_until(self, has_arrived: Callable[[], bool]) -> None:
        self._go_to(self._history.last)
        if not (self.over or self.frame.result):
            self._sought = has_arrived
            self.step()

    def _poll_key(self, seconds: float) -> bool:
        key = self.screen.key(max(seconds, 0))
        if key and key != REDRAW:
            self.press(key)
        if key:
            self._draw()
        return key is not None

    def _draw(self) -> None:
        self._drawn = time.monotonic()
        follow = self.follow if self.follow in snakes(self.frame) else None
        facts, keys = tuple(self.facts().items()), tuple(self.listed_keys().items())
        if (
            self.over and not self._is_behind
        ):  # Leave out the keys that no longer work, to make room for the result.
            keys = tuple(key for key in keys if key[1] in ACTIONS_AT_END)
        self.screen.draw(self.frame, Caption(self.title, self.status(), facts, keys, follow))


def _keeping_prints(spectator: Spectator) -> Spectator:
    """Give the spectator frames that hold each bot's latest print, marked with its tick."""
    latest: dict[int, str] = {}

    def show(frame: Frame) -> bool:
        for index, text in frame.prints.items():
            latest.pop(index, None)  # The newest comes last.
            latest[index] = f"[{frame.tick}] {text[-MAX_PRINT:]}"
        return spectator(replace(frame, prints=dict(latest)) if latest else frame)

    return show
