"""Every seat of many shared boards, with arrays in and out."""

import functools
from collections.abc import Callable
from sys import getrefcount
from typing import Any

import numpy as np
from gymnasium import spaces

from snakery.envs.batch_step import REWARD, SCORE, TERMINATED, TRUNCATED
from snakery.envs.episodes import Arrays
from snakery.envs.multi_agent import learner_names, shared_board
from snakery.envs.options import game_and_keywords
from snakery.envs.vector import NEXT_STEP, Array, Results, SnakeVectorEnv

SmallArrays = tuple[tuple[Array, ...], tuple[Array, ...], Callable[[Array], Array], int]
"""A set of reusable result arrays: all that the loop fills but the observations, their views in the
caller's shapes, the function that hands one out, and their reference count while unused."""


def make_parallel_vec(env_id: Any, num_envs: int = 1, **keywords: Any) -> "SnakeParallelVectorEnv":
    """`env_id` is an id such as "snakery/Sneks-v0", or any GAME."""
    game, keywords = game_and_keywords(env_id, keywords)
    return SnakeParallelVectorEnv(game, num_envs, **keywords)


class SnakeParallelVectorEnv(SnakeVectorEnv):
    """So many `SnakeParallelEnv`s in one compiled call. Arrays are shaped (games, players, ...).

    A snake that is out keeps its flags and its info until its game is dealt again, which is when
    all of its players are out. Meanwhile it observes zeros, earns nothing, and may take any action.
    The `single_` spaces are one snake's.
    """

    _sets: tuple[SmallArrays, ...] = ()

    def __init__(
        self,
        game: Any = "sneks",
        num_envs: int = 1,
        *,
        players: int | None = None,
        opponents: Any = (),
        max_cycles: int | None = None,
        **keywords: Any,
    ) -> None:
        spec, self._players = shared_board(game), players
        keywords.setdefault("max_episode_steps", max_cycles)
        super().__init__(spec, num_envs, opponents=opponents, **keywords)
        self.players = self._episodes.learners
        self.possible_agents = self._learners = learner_names(spec, self.players)
        self.state_names = self._episodes.global_state.names

    @functools.cached_property
    def single_state_space(self) -> spaces.Box:
        return self._episodes.global_state.space()

    @functools.cached_property
    def state_space(self) -> spaces.Box:
        return self._episodes.global_state.space(self.num_envs)

    def state(self) -> Array:
        """Each game's whole board, as a plane for each of `state_names`."""
        return self._episodes.states()

    def step(self, actions: Any) -> Results:
        """Step every game. By default the small result arrays are reused, which saves time.

        The caller gets views of a set that nothing else refers to, or failing that, copies.
        """
        episodes, is_usual = self._episodes, self._copies and self.autoreset_mode is NEXT_STEP
        if not (is_usual and episodes.dealt) or self.render_mode == "human":
            return super().step(actions)
        for arrays, views, give, references in self._sets or self._make_sets():  # noqa: B007
            if sum(map(getrefcount, arrays)) == references:
                break
        observations, (masks, numbers, flags, ends) = episodes.buffers.take(), arrays
        episodes.step(self._checked(actions), (observations, masks, numbers, flags, ends))
        rewards, terminated, truncated, mask, score, end = map(give, views)
        infos = {"action_mask": mask, "score": score, "end": end}
        return observations.reshape(self._observed_shape), rewards, terminated, truncated, infos

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_sets": ()}

    def _make_sets(self) -> tuple[SmallArrays, ...]:
        """Make two sets to lend and one to copy. A caller often holds the last step's set."""
        made = []
        for give in (np.ndarray.view, np.ndarray.view, np.ndarray.copy):
            arrays = self._episodes.new_arrays()
            _, *outcomes, infos = self._results(arrays)
            made.append((arrays[1:], (*outcomes, *infos.values()), give))
        del arrays  # It would be counted as a reference.
        self._sets = tuple((*one, sum(map(getrefcount, one[0]))) for one in made)
        return self._sets

    def _batch_shape(self) -> tuple[int, ...]:
        return self.num_envs, self._episodes.learners

    def _results(self, arrays: Arrays) -> Results:
        observations, masks, numbers, flags, ends = arrays
        games, players = self._shape
        numbers, flags = numbers.reshape(-1, games, players), flags.reshape(-1, games, players)
        infos = {
            "action_mask": masks.reshape(games, players, -1),
            "score": numbers[SCORE],
            "end": ends.reshape(games, players),
        }
        observations = observations.reshape(self._observed_shape)
        return observations, numbers[REWARD], flags[TERMINATED], flags[TRUNCATED], infos
