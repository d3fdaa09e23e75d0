"""The time and memory that a confined bot may use."""

from dataclasses import dataclass, replace
from typing import Any

from snakery.bots.api import BotApi
from snakery.bots.web_api import WebBotApi
from snakery.settings import setting

LOADING, MOVING = "loading", "moving"
STRIKES = 2
"""Timeouts in one phase after which a bot is on probation, so that it cannot stall a contest."""
PROBATION_SHARE = 0.05


@dataclass(frozen=True)
class Limits:
    """What a bot from a file may use in one game. Times are in seconds."""

    move: float = setting(0.05, "CPU time for each move", 0.001, 3600)
    bank: float = setting(3.0, "CPU time for the moves that take longer", 0, 86_400)
    load: float = setting(5.0, "CPU time for importing the bot", 0.1, 3600)
    idle: float = setting(5.0, "time spent sleeping or waiting", 0.1, 86_400)
    memory: int = setting(256, "megabytes", 32, 1 << 20)

    def in_game(self, api: BotApi, settings: Any) -> "Limits":
        """A game of web bots has its own time for a move."""
        return replace(self, move=api.timeout(settings)) if isinstance(api, WebBotApi) else self

    def on_probation(self, phases: frozenset[str]) -> "Limits":
        """The tighter limits for a bot that keeps running out of time in these phases."""
        return replace(
            self,
            load=self.load * (PROBATION_SHARE if LOADING in phases else 1),
            bank=self.bank * (PROBATION_SHARE if MOVING in phases else 1),
            idle=self.idle * (PROBATION_SHARE if phases else 1),
        )
