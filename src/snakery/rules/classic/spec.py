"""The spec of classic Snake."""

from dataclasses import dataclass
from pathlib import Path

from snakery.lazy import Lazy
from snakery.rules.classic.bot_api import ClassicBotApi
from snakery.rules.classic.settings import ClassicSettings
from snakery.rules.spec import MAX_REWARD, GameSpec, Rewards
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
    bot_api = ClassicBotApi()
    starter = Path(__file__).with_name("starter.py")
    first_lesson = Path(__file__).with_name("first_lesson.py")
    course = Path(__file__).with_name("course") / "goals.toml"
    turn_position = Lazy(".position:turned")
    manual = ("games.md#classic", "bots.md#One-snake bots", "bots.md#Looking ahead")


GAMES = [Classic]
