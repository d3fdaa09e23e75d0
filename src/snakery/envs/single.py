"""One game as a Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Discrete
from numpy.typing import NDArray

from snakery.core.seeds import MAX_SEED, given_or_drawn
from snakery.envs.batch_step import DEAL, DEAL_NEXT
from snakery.envs.episodes import Episodes
from snakery.envs.positions import positions_in
from snakery.envs.screen import RENDER_FPS, RENDER_MODES, Screen, checked_mode
from snakery.envs.spaces import observation_space
from snakery.errors import InputError
from snakery.replay import Replay
from snakery.rules.observing.actions import whole

LEARNER = "learner"

Observation = NDArray[Any]


class SnakeEnv(gymnasium.Env[Observation, Any]):
    """`keywords` are the options in docs/envs.md, and the game's settings."""

    metadata = {"render_modes": RENDER_MODES, "render_fps": RENDER_FPS}  # noqa: RUF012

    def __init__(
        self,
        game: Any = "classic",
        *,
        render_mode: str | None = None,
        opponents: Any = None,
        record: bool = True,
        **keywords: Any,
    ) -> None:
        self.render_mode = checked_mode(render_mode)
        self._episodes = Episodes(game, keywords, opponents=opponents, record=bool(record))
        interface = self._episodes.interface
        self.observation_space = observation_space(interface)
        self.action_space = Discrete(interface.choices)
        self.observation_names, self._shape = interface.names, interface.shape
        self.observation_parts = interface.spans
        self.end_names = self._episodes.end_names
        self._screen, self._playing = Screen(), False
        self._action = np.zeros(1, np.int64)
        self._arrays = self._episodes.new_arrays()[1:]

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """With a seed, the game is the one that `snakery.make` deals for it.

        `options["position"]` starts this episode there.
        """
        seed = None if seed is None else given_or_drawn(seed)
        starts = self._episodes.games_at(positions_in(options, 1))
        super().reset(seed=seed)
        self._playing = False
        observations = self._episodes.buffers.take()
        order = first_order(self._episodes, seed, self.np_random)
        self._episodes.reset(order, (observations, *self._arrays), starts)
        self._playing = True
        observation, _, _, _, info = self._report(observations)
        return observation, info

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if not self._playing:
            raise not_playing(self._episodes)
        try:
            self._action[0] = whole(action)
        except (TypeError, OverflowError):
            raise self._episodes.bad_action(action) from None
        observations = self._episodes.buffers.take()
        self._episodes.step(self._action, (observations, *self._arrays))
        return self._report(observations)

    def action_masks(self) -> NDArray[np.bool_]:
        """`info["action_mask"]`, under the name that masking algorithms look for."""
        if not self._episodes.dealt:
            raise not_playing(self._episodes)
        return np.array(self._arrays[0][0], np.bool_)

    @property
    def game(self) -> Any:
        """A copy of the game as it stands."""
        return self._episodes.game(0)

    def replay(self, name: str = LEARNER) -> Replay:
        """The latest episode with a move in it, whether or not it has ended."""
        return self._episodes.replay(0, [name])

    def opponent_names(self) -> list[str]:
        """The opponents in the episode that `replay` would give."""
        return self._episodes.names(0, played=True)

    def render(self) -> Any:
        names, fps = self._episodes.names(0, [LEARNER]), self.metadata["render_fps"]
        return self._screen.render(self.render_mode, self.game, names, fps)

    def close(self) -> None:
        self._episodes.close()
        self._screen.close()

    def _report(self, observations: Observation) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        masks, numbers, flags, ends = self._arrays
        terminated, truncated = flags.item(0), flags.item(1)
        self._playing = not (terminated or truncated)
        if self.render_mode == "human":
            self.render()
        info = {"action_mask": masks[0].copy(), "score": numbers.item(1), "end": ends.item(0)}
        return observations.reshape(self._shape), numbers.item(0), terminated, truncated, info


def first_order(episodes: Episodes, seed: int | None, lots: np.random.Generator) -> Any:
    """The order that resets a lone game. With no seed, each episode follows from the last."""
    if seed is None and episodes.dealt:
        return np.array([DEAL_NEXT])
    drawn = seed is None
    episodes.episode_info["seed"] = lots.integers(MAX_SEED, dtype=np.uint64) if drawn else seed
    return np.array([DEAL])


def not_playing(episodes: Episodes) -> InputError:
    return InputError(
        f"{'The episode is over' if episodes.dealt else 'No game yet'}: call reset()."
    )
