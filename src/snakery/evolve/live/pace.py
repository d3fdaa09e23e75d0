"""Which generation is on the wall, at which tick, and whether training waits for it.

The clock is here and not in the browser, so a slow tab only misses frames. A pause or a speed
holds training until someone changes it, whether or not a tab is open.
"""

import threading
import time

from snakery.evolve.evolution import Generation
from snakery.evolve.live.wall import last_tick

FIRST_TAB_SECONDS = 60
"""How long a run that was started at a speed waits for a tab before its clock starts."""
REPLAY_SPEED, REPLAY_SECONDS = 30, 6
"""While training runs at full speed, the wall plays at REPLAY_SPEED, or faster if it must in order
to end within REPLAY_SECONDS."""
LINGER_TICKS = 8
"""The clock runs on for this many ticks after the last death, so that it can be seen."""


class Pace:
    def __init__(self, speed: float | None, paused: bool = False) -> None:
        self.speed, self.paused = speed, paused
        """The speed is in ticks a second. None lets training run flat out."""
        self._shown: Generation | None = None
        self._latest: Generation | None = None
        self._tick, self._last_update = 0.0, time.monotonic()
        self._started, self._start_by = False, self._last_update + FIRST_TAB_SECONDS
        self._lock = threading.RLock()

    def must_wait(self, played: Generation) -> bool:
        """Whether training must wait for the wall before it goes on from this generation."""
        with self._lock:
            self._latest = played
            if not self.paused and self.speed is None:
                return False
            self._started |= time.monotonic() > self._start_by
            return not (self._advance_clock() is played and self._over())

    def position(self) -> tuple[Generation | None, int]:
        """The generation that is on the wall, and the tick that it has reached."""
        with self._lock:
            shown, self._started = self._advance_clock(), True
            return shown, min(int(self._tick), last_tick(shown)) if shown else 0

    def set_speed(self, speed: float | None) -> None:
        with self._lock:
            self.position()  # the clock runs at the old speed up to now
            self.speed = speed

    def pause(self, paused: bool) -> None:
        with self._lock:
            self.position()
            self.paused = paused

    def step(self) -> None:
        with self._lock:
            self.pause(True)
            if shown := self._shown:
                self._tick += 1 if self._tick < last_tick(shown) else LINGER_TICKS

    def skip(self) -> None:
        """End the generation that is on the wall. A pause holds at the start of the next."""
        with self._lock:
            if shown := self.position()[0]:
                self._tick = max(self._tick, last_tick(shown) + LINGER_TICKS)

    def _over(self) -> bool:
        return self._shown is None or self._tick >= last_tick(self._shown) + LINGER_TICKS

    def _advance_clock(self) -> Generation | None:
        now = time.monotonic()
        if self._shown and self._started and not self.paused:
            speed = self.speed or max(REPLAY_SPEED, last_tick(self._shown) / REPLAY_SECONDS)
            self._tick += speed * (now - self._last_update)
        self._last_update = now
        if self._over() and self._latest is not self._shown:
            self._shown, self._tick = self._latest, 0.0
        return self._shown
