"""The specs of the three Sneks games."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from snakery.core.end_reasons import ENDS
from snakery.core.moves import ACTION_CODES
from snakery.lazy import Lazy, load
from snakery.rules.sneks.bot_api import SneksBotApi
from snakery.rules.sneks.in_brief import rules_in_brief
from snakery.rules.sneks.modes import ClassicConfig, SpaceConfig, ToroidalConfig
from snakery.rules.sneks.scoring import Criteria
from snakery.rules.sneks.settings import MAX_ENTITIES, Config
from snakery.rules.spec import GameSpec, Rewards

ON_EXTRAS = ("bots.md#Extras", "bots.md#Looking ahead")


class Sneks(GameSpec):
    name = "sneks"
    summary = "Many sneks share a board; the oldest and longest wins."
    defaults: Config = ClassicConfig.defaults()
    seats = range(1, MAX_ENTITIES // 4 + 1)
    move_codes = ACTION_CODES
    ends = ENDS
    rewards = Rewards(food=1.0, tick=0.01)
    snake_word = "snek"
    game = Lazy(".game:SneksGame")
    kernels = Lazy(".kernels:KERNELS")
    observers = Lazy(".observe:OBSERVERS")
    sensors = Lazy(".observe:SENSORS")
    hints = Lazy(".hints:HINTS")
    bot_api = SneksBotApi()
    starter = Path(__file__).with_name("starter.py")
    first_lesson = Path(__file__).with_name("first_lesson.py")
    course = Path(__file__).with_name("course") / "goals.toml"
    benchmark = Path(__file__).with_name("benchmark.toml")
    turn_position = Lazy(".position:turned")
    manual = ("games.md#A tick in Sneks", "bots.md#Sneks bots", *ON_EXTRAS)
    unused_settings: Mapping[str, Any] = {
        "runs": "--games",
        "registrar_prefix": "a PLAYER argument",
        "registrar_submission_sneks": "the same PLAYER several times",
        "debug": "--debug",
        "profile": "python -m cProfile",
    }

    criteria = Criteria.AGE | Criteria.LENGTH
    """The measures that a score adds up."""
    growth = 0
    """What a living snek's size gains in every tick."""

    def rules_in_brief(self, settings: Config) -> Iterable[str]:
        return rules_in_brief(settings, self.criteria, self.growth)

    def manual_for(self, settings: Config) -> Sequence[str]:
        return [part for part in self.manual if settings.snek.extras or part not in ON_EXTRAS]

    @property
    def league_settings(self) -> Mapping[str, Any]:
        """With equal weights, a bot that only hides ties with the best of a class of beginners."""
        return {"score_weights.length": 3} if type(self) is Sneks else {}

    def seats_for(self, settings: Config) -> range:
        if not settings.position:
            return self.seats
        sneks = len(load(f"{__package__}.position:read")(settings).sneks)
        return range(sneks, sneks + 1)


class Space(Sneks):
    name = "space"
    summary = "Sneks with momentum fly far and dodge asteroids."
    defaults = SpaceConfig.defaults()
    rewards = Rewards(score=0.01)
    starter = Path(__file__).with_name("starter_space.py")
    criteria = Criteria.CRASHES | Criteria.DISTANCE


class Toroidal(Sneks):
    name = "toroidal"
    summary = "Sneks grow on every tick; the oldest wins."
    defaults = ToroidalConfig.defaults()
    rewards = Rewards(tick=0.01)
    starter = Path(__file__).with_name("starter_toroidal.py")
    criteria = Criteria.AGE
    growth = 1


GAMES = [Sneks, Space, Toroidal]
