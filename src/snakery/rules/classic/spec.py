"""The spec of classic Snake."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from types import MappingProxyType
from typing import Any

from snakery.lazy import Lazy
from snakery.rules.classic import evolving
from snakery.rules.classic.bot_api import ClassicBotApi
from snakery.rules.classic.settings import ClassicSettings
from snakery.rules.spec import MAX_REWARD, GameSpec, Rewards, board_in_brief, counted
from snakery.settings import setting


@dataclass(frozen=True)
class ClassicRewards(Rewards):
    win: float = setting(1.0, "for filling the board", -MAX_REWARD, MAX_REWARD)
    closer: float = setting(0.0, "for a step toward food; away, minus it", -MAX_REWARD, MAX_REWARD)


class Classic(GameSpec):
    name = "classic"
    summary = "One snake eats apples until it fills the board."
    defaults = ClassicSettings()
    rewards = ClassicRewards(food=1.0)
    game = Lazy(".game:ClassicGame")
    kernels = Lazy(".kernels:KERNELS")
    observers = Lazy(".observe:OBSERVERS")
    hints = Lazy(".hints:HINTS")
    sensors = Lazy(".sensors:SENSORS")
    hand_set_weights = MappingProxyType(
        {"no tail in reach": -8, "sides touched": 3, "splits the way": -5, "restlessness": 1}
    )
    bot_api = ClassicBotApi()
    starter = Path(__file__).with_name("starter.py")
    first_lesson = Path(__file__).with_name("first_lesson.py")
    course = Path(__file__).with_name("course") / "goals.toml"
    benchmark = Path(__file__).with_name("benchmark.toml")
    turn_position = Lazy(".position:turned")
    manual = ("games.md#classic", "bots.md#One-snake bots", "bots.md#Looking ahead")

    @property
    def recipes(self) -> Mapping[str, Mapping[str, Any]]:
        """The recipes were tuned for the usual rules, so a derived game has none."""
        return evolving.RECIPES if type(self) is Classic else {}

    @property
    def ties_go_straight(self) -> bool:
        """Stored brains rely on this, and on the positions below."""
        return self.name == Classic.name

    def sample_positions(self, width: int, height: int, count: int) -> Iterable[Any] | None:
        is_usual = self.name == Classic.name
        return evolving.sample_positions(self, width, height, count) if is_usual else None

    def rules_in_brief(self, settings: ClassicSettings) -> Iterable[str]:
        start = settings.start()
        width, height = start.size if start else (settings.width, settings.height)
        yield board_in_brief(width, height, settings.wrap)
        yield "In each tick, your snake moves one cell."
        apples = counted(settings.foods, "apple")
        yield f"The board has {apples} at a time, and eating one scores 1 and adds a cell."
        yield f"The game ends if you hit {'yourself' if settings.wrap else 'the wall or yourself'}."
        if patience := settings.patience(width * height):
            yield f"You starve after {counted(patience, 'tick')} without an apple."
        if settings.max_ticks:
            yield f"A game lasts up to {counted(settings.max_ticks, 'tick')}."
        yield "Fill the board to win."


GAMES = [Classic]
