"""Many games as one Gymnasium vector environment."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete, MultiDiscrete
from gymnasium.vector import AutoresetMode, VectorEnv
from numpy.typing import NDArray

from snakery.core.seeds import MAX_SEED, given_or_drawn
from snakery.envs.batch_step import (
    DEAL,
    DEAL_NEXT,
    LOOK,
    PRESENT,
    REWARD,
    SCORE,
    SKIP,
    TERMINATED,
    TRUNCATED,
)
from snakery.envs.episodes import INFOS, INT64, Arrays, Episodes
from snakery.envs.positions import positions_in
from snakery.envs.screen import Screen, checked_mode
from snakery.envs.single import LEARNER, SnakeEnv, not_playing
from snakery.envs.spaces import observation_space
from snakery.errors import InputError
from snakery.replay import Replay

Array = NDArray[Any]
Seeds = int | Sequence[int | None] | None
Results = tuple[Array, Array, Array, Array, dict[str, Any]]

NEXT_STEP, SAME_STEP, DISABLED = AutoresetMode


class SnakeVectorEnv(VectorEnv[Array, Any, Array]):
    """Many games that step in one compiled call, and return what a `SyncVectorEnv` would."""

    metadata = SnakeEnv.metadata | {"autoreset_mode": NEXT_STEP}
    _players: int | None = 1
    _reused: tuple[Arrays, Results] | None = None

    def __init__(
        self,
        game: Any = "classic",
        num_envs: int = 1,
        *,
        autoreset_mode: AutoresetMode | str = NEXT_STEP,
        copy: bool = True,
        threads: int = 1,
        max_episode_steps: int | None = None,
        render_mode: str | None = None,
        opponents: Any = None,
        record: bool = False,
        **keywords: Any,
    ) -> None:
        self.autoreset_mode = _checked_autoreset(autoreset_mode)
        self.metadata = self.metadata | {"autoreset_mode": self.autoreset_mode}
        self.render_mode = checked_mode(render_mode)
        limit = None if max_episode_steps == -1 else max_episode_steps
        self._episodes = episodes = Episodes(
            game, keywords, num_envs, self._players, opponents, limit, bool(record), threads
        )
        self.num_envs = episodes.count
        self.single_observation_space = observation_space(episodes.interface)
        self.single_action_space = Discrete(episodes.interface.choices)
        self._shape = self._batch_shape()
        self.observation_space = observation_space(episodes.interface, *self._shape)
        self.action_space = MultiDiscrete(np.full(self._shape, episodes.interface.choices))
        self._learners = [LEARNER]
        self.observation_names, self.end_names = episodes.interface.names, episodes.end_names
        self.observation_parts = episodes.interface.spans
        self._observed_shape = *self._shape, *episodes.interface.shape
        self._copies = bool(copy)
        self._screens: dict[int, Screen] = defaultdict(Screen)

    def reset(
        self, *, seed: Seeds = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        """Game i gets `seed + i`. `options["reset_mask"]` resets only some.

        `options["position"]` starts these episodes at a position, or each at its own in a list.
        """
        positions = positions_in(options, self.num_envs)
        episodes, chosen = self._episodes, self._chosen((options or {}).get("reset_mask"))
        seeds, given = self._seeds(seed)
        starts = episodes.games_at({game: one for game, one in positions.items() if chosen[game]})
        if given.any():
            super().reset(seed=int(seeds[given][0]))
        if not episodes.dealt:
            drawn = self.np_random.integers(MAX_SEED, size=self.num_envs, dtype=np.uint64)
            seeds, given = np.where(given, seeds, drawn), chosen
        episodes.episode_info["seed"][given & chosen] = seeds[given & chosen]
        arrays, (observations, *_, infos) = self._outputs()
        episodes.reset(np.where(chosen, np.where(given, DEAL, DEAL_NEXT), LOOK), arrays, starts)
        if self.render_mode == "human":
            self.render()
        return observations, _only(infos, chosen)

    def step(self, actions: Any) -> Results:
        episodes, mode = self._episodes, self.autoreset_mode
        if not episodes.dealt:
            raise not_playing(episodes)
        if mode is DISABLED and episodes.episode_info["over"].any():
            raise InputError('Some episodes are over: call reset(options={"reset_mask": ...}).')
        arrays, results = self._outputs()
        episodes.step(self._checked(actions), arrays)
        if self.render_mode == "human":
            self.render()
        return self._restart_ended(arrays, results) if mode is SAME_STEP else results

    def game(self, index: int) -> Any:
        """A copy of one game as it stands."""
        return self._episodes.game(index)

    def episode_ids(self) -> NDArray[np.int64]:
        """For each of the latest observations, a number that stays the same for its episode."""
        return self._episodes.ids().reshape(self._shape)

    def replay(self, index: int, name: str | None = None) -> Replay:
        """One game's latest episode with a move in it. It needs `record=True`."""
        return self._episodes.replay(index, [name, *self._learners[1:]] if name else self._learners)

    def opponent_names(self, index: int) -> list[str]:
        """The opponents in one game's latest episode with a move in it."""
        return self._episodes.names(index, played=True)

    def render(self) -> tuple[Any, ...]:
        """A window shows only the first game."""
        mode, fps = self.render_mode, self.metadata["render_fps"]
        shown = 1 if mode == "human" else self.num_envs
        pictures = (
            self._screens[n].render(
                mode, self.game(n), self._episodes.names(n, self._learners), fps
            )
            for n in range(shown)
        )
        return *pictures, *[None] * (self.num_envs - shown)

    def close_extras(self, **keywords: Any) -> None:
        self._episodes.close()
        for screen in self._screens.values():
            screen.close()

    def __getstate__(self) -> dict[str, Any]:
        """In a copy, the results would no longer be views of the arrays."""
        return vars(self) | {"_reused": None}

    def _outputs(self) -> tuple[Arrays, Results]:
        """Arrays for the loop to fill, and the views of them that the caller gets."""
        if self._reused:
            arrays, (observations, rewards, terminated, truncated, infos) = self._reused
            return arrays, (observations, rewards, terminated, truncated, infos.copy())
        arrays = self._episodes.new_arrays()
        if self._copies:
            return arrays, self._results(arrays)
        self._reused = arrays, self._results(arrays)
        return self._outputs()

    def _batch_shape(self) -> tuple[int, ...]:
        return (self.num_envs,)

    def _results(self, arrays: Arrays) -> Results:
        observations, masks, numbers, flags, ends = arrays
        infos = {
            "action_mask": masks,
            "_action_mask": flags[PRESENT],
            "score": numbers[SCORE],
            "_score": flags[PRESENT + 1],
            "end": ends,
            "_end": flags[PRESENT + 2],
        }
        observations = observations.reshape(self._observed_shape)
        return observations, numbers[REWARD], flags[TERMINATED], flags[TRUNCATED], infos

    def _checked(self, actions: Any) -> NDArray[np.int64]:
        """The actions in the form that the loop takes. The loop checks their range itself."""
        try:
            codes = np.asarray(actions)
        except ValueError:  # ragged
            codes = np.asarray(actions, object)
        if codes.shape != self._shape:
            raise InputError(f"Give actions of shape {self._shape}, not {codes.shape}.")
        if codes.dtype is INT64 and codes.flags.carray:
            return codes.ravel()
        if codes.dtype.kind not in "iu":
            raise InputError(f"Actions are whole numbers, not {codes.dtype}.")
        return codes.astype(np.int64, order="C").ravel()

    def _restart_ended(self, arrays: Arrays, results: Results) -> Results:
        observations, rewards, terminated, truncated, infos = results
        outcomes = rewards.copy(), terminated.copy(), truncated.copy()
        ended: Any = terminated | truncated
        ended = ended if ended.ndim == 1 else ended.all(axis=1)
        if len(games := ended.nonzero()[0]):
            last = np.empty(self.num_envs, object)
            last[games] = np.fromiter(observations.take(games, 0), object, len(games))
            infos["final_obs"], infos["_final_obs"] = last, ended
            infos["final_info"], infos["_final_info"] = _only(infos, ended), ended.copy()
            orders = np.full(self.num_envs, SKIP)
            orders[games] = DEAL_NEXT
            self._episodes.reset(orders, arrays)
        return observations, *outcomes, infos

    def _seeds(self, seed: Any) -> tuple[NDArray[np.uint64], NDArray[np.bool_]]:
        """Each game's seed, and whether it was given one."""
        count = self.num_envs
        if seed is None:
            return np.zeros(count, np.uint64), np.zeros(count, np.bool_)
        if not np.iterable(seed):
            first = given_or_drawn(seed)
            given_or_drawn(first + count - 1)
            return np.arange(count, dtype=np.uint64) + np.uint64(first), np.ones(count, np.bool_)
        listed = list(seed)
        if len(listed) != count:
            raise InputError(f"Give one seed, or a list of {count}, not of {len(listed)}.")
        seeds = [0 if one is None else given_or_drawn(one) for one in listed]
        return np.array(seeds, np.uint64), np.array([one is not None for one in listed])

    def _chosen(self, mask: Any) -> NDArray[np.bool_]:
        chosen = np.ones(self.num_envs, np.bool_) if mask is None else np.asarray(mask)
        if chosen.shape != (self.num_envs,) or chosen.dtype != np.bool_:
            raise InputError(f"reset_mask must be {self.num_envs} booleans.")
        if not (self._episodes.dealt or chosen.all()):
            raise InputError("The first reset is of every game: leave out reset_mask.")
        return chosen


def _only(infos: dict[str, Any], chosen: NDArray[np.bool_]) -> dict[str, Any]:
    """A copy that is zero for the other games."""
    copy, games = {}, chosen.nonzero()[0]
    for key in INFOS:
        values = infos[key]
        copy[key] = np.zeros(values.shape, values.dtype)
        copy[key][games] = values.take(games, 0)
        if f"_{key}" in infos:
            copy[f"_{key}"] = chosen.copy()
    return copy


def _checked_autoreset(mode: Any) -> AutoresetMode:
    try:
        return AutoresetMode(mode)
    except ValueError:
        modes = ", ".join(one.value for one in AutoresetMode)
        raise InputError(f"autoreset_mode must be one of {modes}, not {mode!r}.") from None
