"""The spec of Serpent."""

from collections.abc import Iterable
from pathlib import Path
from types import MappingProxyType

from snakery.lazy import Lazy
from snakery.rules.serpent.bot_api import SerpentBotApi
from snakery.rules.serpent.settings import SerpentSettings
from snakery.rules.spec import GameSpec, Rewards, board_in_brief, counted


class Serpent(GameSpec):
    name = "serpent"
    summary = "One snake grows long and thick, and trims itself on walls at a price."
    defaults = SerpentSettings()
    rewards = Rewards(score=0.1)
    game = Lazy(".game:SerpentGame")
    kernels = Lazy(".kernels:KERNELS")
    observers = Lazy(".observe:OBSERVERS")
    sensors = Lazy(".observe:SENSORS")
    hand_set_weights = MappingProxyType(
        {"nearer to bonus": 2, "growth when long": -6, "gain": 0.5, "nearer to penalty": 0.7}
        | {"tight squeeze": -4, "no tail in reach": -1}
    )
    hints = Lazy(".hints:HINTS")
    bot_api = SerpentBotApi()
    starter = Path(__file__).with_name("starter.py")
    manual = ("serpent.md#Rules", "bots.md#One-snake bots", "serpent.md#Bots")

    def rules_in_brief(self, settings: SerpentSettings) -> Iterable[str]:
        yield board_in_brief(settings.width, settings.height, settings.wrap)
        food = counted(settings.food.segments, "segment")
        yield f"Food scores {settings.food.points:,}, and adds {food}."
        if settings.bonus_chance:
            thickens = f", and thickens your snake, up to {settings.max_thickness} cells"
            can_thicken = settings.max_thickness > settings.start_thickness
            yield f"A bonus scores {settings.bonus.points:,}{thickens * can_thicken}."
        walls = (settings.fragile, settings.brick, settings.iron) if settings.walls else ()
        if costs := sorted({-wall.points for wall in walls if wall.odds}):
            cost = f"{costs[0]:,}" + f" to {costs[-1]:,}" * (len(costs) > 1)
            yield f"You can break through a wall on the board, for {cost} points."
        if settings.hazards:
            yield f"A hazard costs {counted(-settings.hazard.points, 'point')}."
        yield f"The game ends if you hit {'yourself' if settings.wrap else 'the edge or yourself'}."
        if settings.starve_after:
            yield f"You starve after {counted(settings.starve_after, 'tick')} without a meal."
        if settings.max_ticks:
            yield f"A game lasts up to {counted(settings.max_ticks, 'tick')}."


GAMES = [Serpent]
