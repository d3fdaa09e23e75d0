"""Games with a shared board, as PettingZoo environments."""

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import Space
from gymnasium.spaces import Discrete
from numpy.typing import NDArray
from pettingzoo import AECEnv, ParallelEnv
from pettingzoo.utils import parallel_to_aec

from snakery.core.seeds import given_or_drawn
from snakery.envs.episodes import Arrays, Episodes
from snakery.envs.positions import positions_in
from snakery.envs.screen import Screen, checked_mode
from snakery.envs.single import SnakeEnv, first_order, not_playing
from snakery.envs.spaces import observation_space
from snakery.errors import InputError
from snakery.replay import Replay
from snakery.rules.observing.actions import whole
from snakery.rules.registry import find_game
from snakery.rules.spec import GameSpec

Each = dict[str, Any]


class SnakeParallelEnv(ParallelEnv[str, NDArray[Any], Any]):  # type: ignore[misc]
    """`players` learners share a board, with any `opponents`."""

    metadata = SnakeEnv.metadata | {"is_parallelizable": True}

    def __init__(
        self,
        game: Any = "sneks",
        players: int | None = None,
        *,
        max_cycles: int | None = None,
        render_mode: str | None = None,
        opponents: Any = (),
        record: bool = True,
        **keywords: Any,
    ) -> None:
        game = shared_board(game)
        self.metadata = self.metadata | {"name": f"snakery_{game.name.lower()}_v0"}
        self.render_mode = checked_mode(render_mode)
        self._episodes = Episodes(
            game, keywords, 1, players, opponents, max_cycles, bool(record), drops_seats=True
        )
        interface, players = self._episodes.interface, self._episodes.learners
        self.possible_agents = learner_names(game, players)
        self.agents: list[str] = []
        self._seats = {name: seat for seat, name in enumerate(self.possible_agents)}
        self.observation_spaces = {name: observation_space(interface) for name in self._seats}
        self.action_spaces = {name: Discrete(interface.choices) for name in self._seats}
        self.observation_names, self.end_names = interface.names, self._episodes.end_names
        self.observation_parts = interface.spans
        self.state_names = self._episodes.global_state.names
        self._screen = Screen()

    @functools.cached_property
    def state_space(self) -> Space[Any]:
        return self._episodes.global_state.space()

    def observation_space(self, agent: str) -> Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: Any = None) -> tuple[Each, Each]:
        seed = None if seed is None else given_or_drawn(seed)
        starts = self._episodes.games_at(positions_in(options, 1))
        self.agents, arrays = [], self._episodes.new_arrays()
        order = first_order(self._episodes, seed, np.random.default_rng())
        self._episodes.reset(order, arrays, starts)
        self.agents = self.possible_agents[:]
        observations, _, _, _, infos = self._report(arrays)
        return observations, infos

    def step(self, actions: Mapping[str, Any]) -> tuple[Each, Each, Each, Each, Each]:
        """Actions for snakes that are out are ignored."""
        if not self.agents:
            if self._episodes.dealt and isinstance(actions, Mapping) and not actions:
                return {}, {}, {}, {}, {}  # SuperSuit's black_death_v3 takes this step to end.
            raise not_playing(self._episodes)
        if not isinstance(actions, Mapping):
            raise InputError("Give actions as a dict, by the agents' names.")
        if not actions.keys() <= self._seats.keys():
            stranger = next(name for name in actions if name not in self._seats)
            raise InputError(f"There is no agent {stranger!r}: see env.agents.")
        codes = np.zeros(len(self._seats), np.int64)
        for name in self.agents:
            try:
                codes[self._seats[name]] = whole(actions[name])
            except KeyError:
                raise InputError(f"{name} is playing, and needs an action.") from None
            except (TypeError, OverflowError):
                raise self._episodes.bad_action(actions[name]) from None
        arrays = self._episodes.new_arrays()
        self._episodes.step(codes, arrays)
        return self._report(arrays)

    @property
    def game(self) -> Any:
        """A copy of the game as it stands."""
        return self._episodes.game(0)

    def state(self) -> NDArray[np.float32]:
        """The whole board, as a plane for each of `state_names`."""
        return self._episodes.states()[0]  # type: ignore[no-any-return]

    def opponent_names(self) -> list[str]:
        """The opponents in the episode that `replay` would give."""
        return self._episodes.names(0, played=True)

    def replay(self) -> Replay:
        """The latest episode with a move in it, whether or not it has ended."""
        return self._episodes.replay(0, self.possible_agents)

    def render(self) -> Any:
        names, fps = self._episodes.names(0, self.possible_agents), self.metadata["render_fps"]
        return self._screen.render(self.render_mode, self.game, names, fps)

    def close(self) -> None:
        self._episodes.close()
        self._screen.close()

    def _report(self, arrays: Arrays) -> tuple[Each, Each, Each, Each, Each]:
        pictures, masks, numbers, flags, codes = arrays
        (earned, scores), (dead, cut_off) = numbers.tolist(), flags[:2].tolist()
        pictures = pictures.reshape(-1, *self._episodes.interface.shape)
        ends, playing = codes.tolist(), []
        observations, rewards, terminations, truncations, infos = {}, {}, {}, {}, {}
        for name in self.agents:
            seat = self._seats[name]
            observations[name], rewards[name] = pictures[seat], earned[seat]
            terminations[name], truncations[name] = dead[seat], cut_off[seat]
            infos[name] = {"action_mask": masks[seat], "score": scores[seat], "end": ends[seat]}
            if not (dead[seat] or cut_off[seat]):
                playing.append(name)
        self.agents = playing
        if self.render_mode == "human":
            self.render()
        return observations, rewards, terminations, truncations, infos


def shared_board(game: Any) -> GameSpec:
    if (spec := find_game(game)).solo:
        raise InputError(f"{spec.name} is a game for one snake: use its Gymnasium environment.")
    return spec


def learner_names(spec: GameSpec, players: int) -> list[str]:
    return [f"{spec.snake_word}_{seat}" for seat in range(players)]


def aec_env(game: Any = "sneks", **keywords: Any) -> AECEnv[str, Any, Any]:
    """The same game, for code that takes turns."""
    return parallel_to_aec(SnakeParallelEnv(game, **keywords))
