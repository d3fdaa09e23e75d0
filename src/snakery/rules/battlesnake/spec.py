"""The spec of Battlesnake."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from types import MappingProxyType
from typing import Any

from snakery.bots.web_api import WebBotApi
from snakery.core.moves import ACTION_CODES
from snakery.errors import InputError
from snakery.lazy import Lazy, load
from snakery.rules.battlesnake.settings import MAX_HEALTH, MAX_SNAKES, BattlesnakeSettings
from snakery.rules.spec import MAX_REWARD, GameSpec, Rewards, board_in_brief, counted
from snakery.settings import configure, setting

ENDS = (
    *(None, "won", "wall-collision", "snake-self-collision", "out-of-health", "limit", "fault"),
    *("snake-collision", "hazard", "head-collision"),
)
"""The official names, in the order of `core.end_reasons`, with one more."""


@dataclass(frozen=True)
class BattlesnakeRewards(Rewards):
    win: float = setting(0.0, "for being the last snake left", -MAX_REWARD, MAX_REWARD)


class Battlesnake(GameSpec):
    name = "battlesnake"
    summary = "Snakes eat to stay alive, and the last one left wins."
    defaults = BattlesnakeSettings()
    seats = range(1, MAX_SNAKES + 1)
    board_seats = 4
    is_duel = True
    move_codes = ACTION_CODES
    ends = ENDS
    ends_without_crash = ("out-of-health", "fault")
    rewards = BattlesnakeRewards(death=0.0, place=1.0)
    game = Lazy(".game:BattlesnakeGame")
    kernels = Lazy(".kernels:KERNELS")
    observers = Lazy(".observe:OBSERVERS")
    sensors = Lazy(".observe:SENSORS")
    hints = Lazy(".hints:HINTS")
    hand_set_weights = MappingProxyType({"territory": 3, "cramped": -2, "gain": 3})
    game_file = Lazy(".official_file:OFFICIAL_FILE")
    bot_api = WebBotApi()
    starter = Path(__file__).with_name("starter.py")
    first_lesson = Path(__file__).with_name("first_lesson.py")
    server_starters = MappingProxyType(
        {
            "javascript": (starter.with_suffix(".js"), first_lesson.with_suffix(".js")),
            "java": (starter.with_suffix(".java"), first_lesson.with_suffix(".java")),
        }
    )
    course = Path(__file__).with_name("course") / "goals.toml"
    benchmark = Path(__file__).with_name("benchmark.toml")
    turn_position = Lazy(".position:turned")
    starter_name = "main.py"
    manual = ("games.md#battlesnake", "battlesnake.md#Python bots")
    is_variant = False
    """Whether this is a user's `Variant`."""

    def settings(self, changes: Mapping[str, Any]) -> BattlesnakeSettings:
        """A position brings the settings of its own game, which `changes` may override."""
        asked = configure(self.defaults, changes)
        if not asked.position:
            return asked
        position = load(f"{__package__}.reading:playable_position")(asked.position)
        start = load(f"{__package__}.reading:read_position")(position)
        implied = load(f"{__package__}.reading:settings_in")(start)
        settings = replace(configure(configure(self.defaults, implied), changes), position=position)
        if (settings.width, settings.height) != (start.board.width, start.board.height):
            raise InputError("A position has its own size: leave out width and height.")
        return settings

    def rules_in_brief(self, settings: BattlesnakeSettings) -> Iterable[str]:
        is_alone = self.seats_for(settings)[-1] == 1
        yield board_in_brief(settings.width, settings.height, settings.wraps)
        if settings.constricts:
            yield "In a turn, each snake moves one cell and grows by one."
        else:
            yield f"In a turn, each snake moves one cell and loses 1 of its {MAX_HEALTH} health."
            yield "There is no food." if settings.map == "empty" else "Food heals and grows you."
        damage = settings.hazard_damage
        effect = f"{'costs' if damage >= 0 else 'gives'} {abs(damage):,} health"
        if settings.shrinks:
            turns = counted(settings.shrink_every, "turn")
            yield f"Hazards close in every {turns}, and a turn in one {effect}."
        if settings.has_trails:
            yield "A tail leaves a stack of hazards as deep as its snake is long."
            yield f"Each hazard under your head {effect}, and a stack loses one in every turn."
        wall = "" if settings.wraps else "the wall or "
        yield f"You are out if you hit {wall}a snake's body, your own too, or have no health left."
        if not is_alone:
            yield "When two heads meet, only a longer snake survives."
        yield f"A bot has {settings.timeout:,} ms for each move."
        yield "You score the turns that you last." if is_alone else "The last snake left wins."

    def seats_for(self, settings: BattlesnakeSettings) -> range:
        if start := settings.start():
            return range(len(start.board.snakes), len(start.board.snakes) + 1)
        return range(1, 2) if settings.ruleset == "solo" else self.seats


GAMES = [Battlesnake]
