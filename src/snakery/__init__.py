"""Snakery: write, evolve, pit and study Snake brains."""

from typing import TYPE_CHECKING

from snakery.lazy import lazy_names

if TYPE_CHECKING:
    from snakery import evolve, sneks, study  # noqa: F401
    from snakery.agents.base import Agent
    from snakery.agents.compiled import CompiledAgent
    from snakery.agents.registry import agent
    from snakery.analysis import analyse
    from snakery.arena.compare import compare
    from snakery.arena.contest import run
    from snakery.arena.one_move import ask
    from snakery.arena.results import Results
    from snakery.arena.watching import watch
    from snakery.batch import Batch
    from snakery.bots.board_view import BoardView
    from snakery.bots.bot import Bot, View
    from snakery.bots.web_api import WebBot
    from snakery.brains.brain import Brain
    from snakery.core.moves import Move
    from snakery.errors import InputError
    from snakery.lazy import Lazy
    from snakery.players.servers.installing import install
    from snakery.post_mortem import post_mortems
    from snakery.replay import Replay
    from snakery.rules.game import Game
    from snakery.rules.registry import make
    from snakery.rules.serpent.bot_api import SerpentView
    from snakery.rules.spec import GameSpec, Rewards
    from snakery.settings import setting
    from snakery.tuning.tuner import tune
    from snakery.views.export import record

__all__ = [
    "Agent",
    "Batch",
    "BoardView",
    "Bot",
    "Brain",
    "CompiledAgent",
    "Game",
    "GameSpec",
    "InputError",
    "Lazy",
    "Move",
    "Replay",
    "Results",
    "Rewards",
    "SerpentView",
    "View",
    "WebBot",
    "agent",
    "analyse",
    "ask",
    "compare",
    "install",
    "make",
    "post_mortems",
    "record",
    "run",
    "setting",
    "tune",
    "watch",
]

__getattr__ = lazy_names(__file__)
