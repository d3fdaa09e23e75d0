"""A show in which a person steers."""

from typing import ClassVar

from snakery.core.moves import DOWN, LEFT, MOVE_CODES, RIGHT, UP
from snakery.frame import Frame
from snakery.hosting.person import Wheel
from snakery.text import printable
from snakery.views.high_score import HighScore
from snakery.views.scene import is_dead, number, snakes
from snakery.views.show import Screen, Show

STEERING = MOVE_CODES | {"w": UP, "a": LEFT, "s": DOWN, "d": RIGHT}


class Arcade(Show):
    keys: ClassVar[dict[str, str]] = {
        "arrows, wasd": "steer",
        "space": "pause",
        "+ -": "speed",
        "tab": "autopilot",
        "r": "restart",
        "q": "quit",
    }

    def __init__(
        self, screen: Screen, title: str, speed: float, name: str, wheel: Wheel, record: HighScore
    ) -> None:
        self._name, self._wheel, self._record = name, wheel, record
        super().__init__(screen, title, speed)

    def begin(self) -> None:
        super().begin()
        self.paused, self._started, self._helped, self._new_record = True, False, False, False
        self._wheel.handed_over = False
        self._wheel.queue.clear()

    def __call__(self, frame: Frame) -> bool:
        for index in snakes(frame):
            if frame.figures[index].name == self._name:
                self.follow, self._wheel.snake = index, frame.figures[index]
        try:
            return super().__call__(frame)
        except KeyboardInterrupt:
            self._claim_record()
            raise

    def conclude(self, linger: float | None) -> None:
        self._claim_record()
        super().conclude(linger)

    def press(self, key: str) -> None:
        wheel = self._wheel
        if key in STEERING or key == "tab":
            wheel.handed_over = key == "tab" and not wheel.handed_over and bool(wheel.deputy)
            self._helped |= wheel.handed_over
            if key in STEERING:
                wheel.turn(STEERING[key])
            else:
                wheel.queue.clear()
            if self.paused:
                self.paused = False
                self.step()
        elif key != "n":
            super().press(key)
        self._started |= not self.paused

    def status(self) -> str:
        snake = self._wheel.snake
        if self.over:
            return f"{self.verdict()}{', a new best' * self._new_record}. Press r or q"
        if not self._started:
            return "Press an arrow key to start"
        if is_dead(snake) and not self.paused:
            return f"Out ({printable(snake.end or '')}). Score {number(snake.score)}. Press r or q"
        return super().status() or "Autopilot: steer to take over" * self._wheel.handed_over

    def verdict(self) -> str:
        if len(snakes(self.frame)) == 1:
            return super().verdict()
        return f"Game over. Score {number(self._wheel.snake.score)}"

    def facts(self) -> dict[str, str]:
        return {"Best": number(self._record.best)} | super().facts()

    def _claim_record(self) -> None:
        if self._started and not self._helped:
            self._new_record = self._record.offer(self._wheel.snake.score)
