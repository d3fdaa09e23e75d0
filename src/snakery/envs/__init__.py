"""Environments for reinforcement learning. Importing this registers them: see docs/envs.md."""

from typing import TYPE_CHECKING

from snakery.extras import require
from snakery.games import GAMES
from snakery.lazy import lazy_names

if TYPE_CHECKING:
    from snakery.envs.desk import ENDS
    from snakery.envs.parallel import SneksParallelEnv
    from snakery.envs.policy import Policy
    from snakery.envs.single import SnakeEnv
    from snakery.envs.tiles import Tile
    from snakery.envs.vector import SnakeVectorEnv

__all__ = ["ENDS", "Policy", "SnakeEnv", "SnakeVectorEnv", "SneksParallelEnv", "Tile"]

__getattr__ = lazy_names(
    {
        "snakery.envs.desk": ["ENDS"],
        "snakery.envs.parallel": ["SneksParallelEnv"],
        "snakery.envs.policy": ["Policy"],
        "snakery.envs.single": ["SnakeEnv"],
        "snakery.envs.tiles": ["Tile"],
        "snakery.envs.vector": ["SnakeVectorEnv"],
    }
)


def _register() -> None:
    require("envs", "snakery.envs")
    import gymnasium
    import pettingzoo

    for game, rules in GAMES.items():
        name, keywords = f"snakery/{game.title()}-v0", {"game": game}
        gymnasium.register(
            name,
            entry_point="snakery.envs.single:SnakeEnv",
            vector_entry_point="snakery.envs.vector:SnakeVectorEnv",
            kwargs=keywords,
        )
        if not rules.solo:
            home = "snakery.envs.parallel"
            pettingzoo.register("parallel", name, f"{home}:SneksParallelEnv", kwargs=keywords)
            pettingzoo.register("aec", name, f"{home}:aec_env", kwargs=keywords)


_register()
