"""Snakery: write, evolve, pit and study Snake brains."""

from typing import TYPE_CHECKING

from snakery.lazy import lazy_names

if TYPE_CHECKING:
    from snakery.agents import Agent, agent
    from snakery.arena.contest import run
    from snakery.bots.serpent import SerpentView
    from snakery.bots.solo import Bot, View
    from snakery.brains.brain import Brain
    from snakery.core.moves import Move
    from snakery.errors import InputError
    from snakery.games import make
    from snakery.games.batch import Batch
    from snakery.replay import Replay
    from snakery.views.export import record

__all__ = [
    "Agent",
    "Batch",
    "Bot",
    "Brain",
    "InputError",
    "Move",
    "Replay",
    "SerpentView",
    "View",
    "agent",
    "make",
    "record",
    "run",
]

__getattr__ = lazy_names(
    {
        "snakery.agents": ["Agent", "agent"],
        "snakery.arena.contest": ["run"],
        "snakery.bots.serpent": ["SerpentView"],
        "snakery.bots.solo": ["Bot", "View"],
        "snakery.brains.brain": ["Brain"],
        "snakery.core.moves": ["Move"],
        "snakery.errors": ["InputError"],
        "snakery.evolve": ["evolve"],
        "snakery.games": ["make"],
        "snakery.games.batch": ["Batch"],
        "snakery.replay": ["Replay"],
        "snakery.sneks": ["sneks"],
        "snakery.study": ["study"],
        "snakery.views.export": ["record"],
    }
)
