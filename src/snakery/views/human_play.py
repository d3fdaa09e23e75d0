"""A `Show` in which a person steers a snake with the keys."""

from typing import ClassVar

from snakery.core.moves import DOWN, LEFT, MOVE_CODES, RIGHT, UP
from snakery.frame import Frame
from snakery.players.person import Controls
from snakery.safe_text import printable
from snakery.views.colors import is_dead
from snakery.views.high_score import HighScore
from snakery.views.panel import number, outcome, snakes
from snakery.views.show import Screen, Show

STEERING = MOVE_CODES | {"w": UP, "a": LEFT, "s": DOWN, "d": RIGHT}
KEYS_IN_PLAY = ("q", "escape", "r", "+", "=", "-", " ", "p")


class PlayableShow(Show):
    keys: ClassVar[dict[str, str]] = {
        "arrows, wasd": "steer",
        "space": "pause",
        "+ -": "speed",
        "tab": "autopilot",
        "r": "restart",
        "q": "quit",
    }

    def __init__(
        self,
        screen: Screen,
        title: str,
        speed: float,
        name: str,
        controls: Controls,
        high_score: HighScore,
    ) -> None:
        self._name, self._controls, self._high_score = name, controls, high_score
        super().__init__(screen, title, speed)

    def begin(self) -> None:
        super().begin()
        self.paused, self._started, self._used_autopilot, self._is_new_best = (
            True,
            False,
            False,
            False,
        )
        self._controls.handed_over = False
        self._controls.queue.clear()

    def __call__(self, frame: Frame) -> bool:
        for index in snakes(frame):
            if frame.figures[index].name == self._name:
                self.follow, self._controls.snake = index, frame.figures[index]
        try:
            return super().__call__(frame)
        except KeyboardInterrupt:
            self._save_high_score()
            raise

    def hold_last_frame(self, end_delay: float | None) -> None:
        self._save_high_score()
        super().hold_last_frame(end_delay)

    def listed_keys(self) -> dict[str, str]:
        looking_back = {key: use for key, use in Show.keys.items() if key != "tab"}
        return looking_back if self.over else self.keys

    def press(self, key: str) -> None:
        controls = self._controls
        if self.over:  # The keys now go back over the game, as they do for a spectator.
            if key != "tab":
                super().press(key)
        elif key in STEERING or key == "tab":
            controls.handed_over = (
                key == "tab" and not controls.handed_over and bool(controls.autopilot)
            )
            self._used_autopilot |= controls.handed_over
            if key in STEERING:
                controls.turn(STEERING[key])
            else:
                controls.queue.clear()
            if self.paused:
                self.paused = False
                self.step()
        elif key in KEYS_IN_PLAY:
            super().press(key)
        self._started |= not self.paused

    def status(self) -> str:
        snake = self._controls.snake
        if self.over and (self._typed or not self.at_end):
            return super().status()
        if self.at_end:
            news = f", a new {self._best_label.lower()}" * self._is_new_best
            return f"{self.verdict()}{news}. Press r or q"
        if not self._started:
            return "Press an arrow key to start"
        if is_dead(snake) and not self.paused:
            return f"Out ({printable(snake.end or '')}). {self._score_text}. Press r or q"
        return super().status() or "Autopilot: steer to take over" * self._controls.handed_over

    def verdict(self) -> str:
        result = self.frame.result
        own = next((placing for placing in result if placing.name == self._name), None)
        if own is None or len(result) == 1:
            return super().verdict()
        return f"{outcome(result)}. Your place {own.place}, score {own.score}"

    def facts(self) -> dict[str, str]:
        return {self._best_label: number(self._high_score.best)} | super().facts()

    def summary(self) -> list[str]:
        """Return the lines to print once the screen has closed."""
        lines = [self.verdict()] if len(self.frame.result) > 1 else []
        return [*lines, f"{self._score_text}, best {number(self._high_score.best)}"]

    @property
    def _score_text(self) -> str:
        return f"{printable(self.frame.measure)} {number(self._controls.snake.score)}"

    @property
    def _best_label(self) -> str:
        """Name the high score after the measure, since a score may depend on the rivals."""
        measure = printable(self.frame.measure)
        return "Best" if measure == "Score" else f"Best {measure.lower()}"

    def _save_high_score(self) -> None:
        if self._started and not self._used_autopilot:
            self._is_new_best = self._high_score.offer(self._controls.snake.score)
