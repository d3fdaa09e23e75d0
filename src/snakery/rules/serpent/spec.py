"""The spec of Serpent."""

from pathlib import Path

from snakery.lazy import Lazy
from snakery.rules.serpent.bot_api import SerpentBotApi
from snakery.rules.serpent.settings import SerpentSettings
from snakery.rules.spec import GameSpec, Rewards


class Serpent(GameSpec):
    name = "serpent"
    summary = "One snake grows long and thick, and trims itself on walls at a price."
    defaults = SerpentSettings()
    rewards = Rewards(score=0.1)
    game = Lazy(".game:SerpentGame")
    kernels = Lazy(".kernels:KERNELS")
    observers = Lazy(".observe:OBSERVERS")
    hints = Lazy(".hints:HINTS")
    bot_api = SerpentBotApi()
    starter = Path(__file__).with_name("starter.py")
    manual = ("serpent.md#Rules", "bots.md#One-snake bots", "serpent.md#Bots")


GAMES = [Serpent]
