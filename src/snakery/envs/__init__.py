"""Environments for reinforcement learning. Importing this registers them: see docs/envs.md."""

import sys
from typing import TYPE_CHECKING

from snakery import worker
from snakery.extras import require
from snakery.lazy import lazy_names
from snakery.rules.registry import named_games

if TYPE_CHECKING:
    from snakery.core.end_reasons import ENDS
    from snakery.envs.demonstrations import collect, from_replays, observe
    from snakery.envs.multi_agent import SnakeParallelEnv
    from snakery.envs.parallel_vector import SnakeParallelVectorEnv, make_parallel_vec
    from snakery.envs.pool import Pool
    from snakery.envs.saving import save_model
    from snakery.envs.single import SnakeEnv
    from snakery.envs.transitions import Transitions
    from snakery.envs.vector import SnakeVectorEnv
    from snakery.policies.onnx_policy import OnnxPolicy, load_model
    from snakery.policies.policy import Policy
    from snakery.rules.observing.tiles import Tile

__all__ = ["ENDS", "Policy", "Pool", "Tile", "Transitions"]
__all__ += ["SnakeEnv", "SnakeParallelEnv", "SnakeParallelVectorEnv", "SnakeVectorEnv"]
__all__ += ["collect", "from_replays", "make_parallel_vec", "observe"]
__all__ += ["OnnxPolicy", "load_model", "save_model"]

__getattr__ = lazy_names(__file__)


def _register() -> None:
    if worker.is_this_process and "gymnasium" not in sys.modules:
        return  # A confined policy wants only its base class, and Gymnasium is slow to load.
    require("envs", "snakery.envs")
    import gymnasium
    import pettingzoo

    for game, rules in named_games().items():
        name, keywords = f"snakery/{game.title()}-v0", {"game": game}
        gymnasium.register(
            name,
            entry_point="snakery.envs.single:SnakeEnv",
            vector_entry_point="snakery.envs.vector:SnakeVectorEnv",
            kwargs=keywords,
        )
        if not rules.solo:
            home = "snakery.envs.multi_agent"
            pettingzoo.register("parallel", name, f"{home}:SnakeParallelEnv", kwargs=keywords)
            pettingzoo.register("aec", name, f"{home}:aec_env", kwargs=keywords)


_register()
