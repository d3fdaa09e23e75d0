"""The settings of classic Snake."""

from dataclasses import dataclass

from snakery.core.moves import MAX_SIDE
from snakery.errors import InputError
from snakery.lazy import load
from snakery.rules.classic.position_text import Position
from snakery.rules.spec import is_saved_position
from snakery.settings import MAX_TICKS, setting


@dataclass(frozen=True)
class ClassicSettings:
    width: int = setting(20, "columns", 2, MAX_SIDE)
    height: int = setting(20, "rows", 2, MAX_SIDE)
    wrap: bool = setting(False, "false: the border kills")
    foods: int = setting(1, "apples on the board", 1, MAX_SIDE**2)
    start_length: int = setting(1, "length 1 starts on a random cell", 1, MAX_SIDE**2)
    starve_after: int | None = setting(
        None, "ticks without a meal that end the game; none: 4 x cells; 0: never", 0, MAX_TICKS
    )
    max_ticks: int | None = setting(None, "cuts the game off; none: no limit", 1, MAX_TICKS)
    position: str = setting("", "a saved position or a printed board to start from; sets the size")

    def start(self) -> Position | None:
        if is_saved_position(self.position):
            saved: Position = load(f"{__package__}.position:start_of")(self)
            return saved
        return Position.parse(self.position, self.wrap) if self.position else None

    def patience(self, cells: int) -> int:
        """The ticks without a meal that end a game on a board of this size, or 0 for no limit."""
        return 4 * cells if self.starve_after is None else self.starve_after

    def check(self) -> None:
        if position := self.start():
            if not 2 <= min(position.size) <= max(position.size) <= MAX_SIDE:
                raise InputError(f"A position needs 2 to {MAX_SIDE:,} rows and columns.")
        elif self.start_length + self.foods > self.width * self.height:
            raise InputError(
                f"A {self.width} x {self.height} board is too small for start_length = "
                f"{self.start_length} and foods = {self.foods}: enlarge it, or lower them."
            )
