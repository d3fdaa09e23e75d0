"""The vector environment as a Stable-Baselines3 `VecEnv`, whose Python only visits ended games."""

import copy
import functools
import inspect
import time
from importlib.util import find_spec
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray

from snakery.core.end_reasons import WON
from snakery.errors import InputError
from snakery.lazy import load
from snakery.policies.policy import Fit, Policy

Array = NDArray[Any]
Infos = list[dict[str, Any]]


def make_vec_env(env_id: str, n_envs: int = 1, seed: int | None = None, **keywords: Any) -> Any:
    """`keywords` are those of `gymnasium.make_vec`. It needs no `VecMonitor`."""
    _require()
    env = _vec_env_class()(env_id, n_envs, **keywords)
    if seed is not None:
        env.seed(seed)
    return env


def cnn_kwargs(features: int = 256) -> dict[str, Any]:
    """The `policy_kwargs` with which `CnnPolicy` takes planes, on a board of any size."""
    _require()
    return {
        "features_extractor_class": load("snakery.envs.sb3_network:PlanesCNN"),
        "features_extractor_kwargs": {"features_dim": features},
        "normalize_images": False,
    }


class Checkpoint(Policy):
    """A model as it is now, as a player. `options` are those of the environment that trains it."""

    def __init__(self, model: Any, deterministic: bool = False, **options: Any) -> None:
        super().__init__(**options)
        seen, actions = model.observation_space, int(model.action_space.n)
        if (actions == 3) != (self.options.actions == "relative"):
            wanted = "relative" if actions == 3 else "absolute"
            raise InputError(f'This model has {actions} actions: give it actions="{wanted}".')
        is_picture = len(seen.shape) == 3 and seen.dtype == np.uint8  # Its sides are reordered.
        self._network_fit = Fit(None if is_picture else tuple(seen.shape), actions)
        # A network that has just learned holds its last gradients' graph, which cannot be copied.
        model.policy.predict(np.zeros_like(model.observation_space.low))
        self._network = copy.deepcopy(model.policy, {id(model.policy.optimizer): None})
        self._takes_masks = "action_masks" in inspect.signature(model.policy.predict).parameters
        self.deterministic = deterministic
        self.reseed(0)

    def reseed(self, seed: int) -> None:
        """It samples from a stream of its own, so that games repeat and training is undisturbed."""
        self._stream = np.random.default_rng(seed)

    def act_batch(self, observations: Array, masks: Array) -> Any:
        more = {"action_masks": masks.astype(np.bool_)} if self._takes_masks else {}
        generator = load("torch:default_generator")
        before = generator.get_state()
        generator.manual_seed(int(self._stream.integers(2**63)))
        try:
            return self._network.predict(observations, deterministic=self.deterministic, **more)[0]
        finally:
            generator.set_state(before)


def _require() -> None:
    if not find_spec("stable_baselines3"):
        raise InputError("This needs Stable-Baselines3: run pip install stable-baselines3")


@functools.cache
def _vec_env_class() -> Any:
    base = load("stable_baselines3.common.vec_env:VecEnv")

    def set_up(self: Any, *arguments: Any, **keywords: Any) -> None:
        Adapter.__init__(self, *arguments, **keywords)
        base.__init__(self, self.num_envs, self.observation_space, self.action_space)

    return type("SnakeVecEnv", (Adapter, base), {"__init__": set_up})


class Adapter:
    """All that a `VecEnv` has to define. It stands apart from that class, which needs PyTorch."""

    def __init__(self, env_id: str, n_envs: int, **keywords: Any) -> None:
        mode = AutoresetMode.SAME_STEP
        self.envs: Any = gymnasium.make_vec(env_id, n_envs, autoreset_mode=mode, **keywords)
        self.num_envs = n_envs
        self.observation_space = self.envs.single_observation_space
        self.action_space = self.envs.single_action_space
        self._seeds: list[int | None] = [None] * n_envs
        self._options: list[dict[str, Any]] = [{}] * n_envs
        """`set_options` gives these, for the next reset."""
        self._returns, self._lengths = np.zeros(n_envs), np.zeros(n_envs, np.int64)
        self._began = time.time()

    def reset(self) -> Array:
        positions = [options.get("position") for options in self._options]
        observations, infos = self.envs.reset(seed=self._seeds, options={"position": positions})
        self._options = [{}] * self.num_envs
        self._seeds, self._masks = [None] * self.num_envs, infos["action_mask"]
        self._returns[:] = self._lengths[:] = 0
        return np.asarray(observations)

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Array, Array, Array, Infos]:
        observations, rewards, terminated, truncated, batched = self.envs.step(self._actions)
        self._masks, done = batched["action_mask"], terminated | truncated
        self._returns += rewards
        self._lengths += 1
        infos: Infos = [{} for _ in range(self.num_envs)]
        for index in done.nonzero()[0].tolist():
            last = batched["final_info"]
            infos[index] = {
                "terminal_observation": batched["final_obs"][index],
                "TimeLimit.truncated": not terminated.item(index),
                "score": last["score"].item(index),
                "end": last["end"].item(index),
                "is_success": last["end"].item(index) == WON,
                "episode": {
                    "r": self._returns.item(index),
                    "l": self._lengths.item(index),
                    "t": time.time() - self._began,
                    "score": last["score"].item(index),
                },
            }
            self._returns[index] = self._lengths[index] = 0
        return observations, rewards.astype(np.float32), done, infos

    def close(self) -> None:
        self.envs.close()

    def get_images(self) -> list[Any]:
        return list(self.envs.render())

    def has_attr(self, attr_name: str) -> bool:
        return attr_name == "action_masks" or hasattr(self.envs, attr_name)

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self.envs, attr_name)] * len(self._indices(indices))

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        raise InputError(f"Cannot set {attr_name}: give options and settings to make_vec_env.")

    def env_method(
        self, method_name: str, *arguments: Any, indices: Any = None, **keywords: Any
    ) -> list[Any]:
        """One of `action_masks`, `render`, `game`, `replay` and `opponent_names`."""
        chosen = self._indices(indices)
        if method_name == "action_masks":
            return list(self._masks[chosen].astype(np.bool_))
        if method_name == "render":
            pictures = self.envs.render()
            return [pictures[index] for index in chosen]
        if method_name not in ("game", "replay", "opponent_names"):
            methods = "action_masks, render, game, replay or opponent_names"
            raise InputError(f"Cannot call {method_name}: use {methods}.")
        return [getattr(self.envs, method_name)(index, *arguments, **keywords) for index in chosen]

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        """It reports episodes as a `Monitor` does."""
        return [wrapper_class.__name__ == "Monitor"] * len(self._indices(indices))

    def _indices(self, indices: Any) -> list[int]:
        return list(range(self.num_envs)) if indices is None else np.ravel(indices).tolist()
