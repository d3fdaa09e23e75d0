"""A trained policy as a player. A worker imports this, so the compiled rules are loaded late."""

import copy
import functools
import inspect
import itertools
import operator
import secrets
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from snakery import worker
from snakery.agents.base import Agent
from snakery.core.moves import MAINTAIN, Move
from snakery.core.seeds import derive
from snakery.errors import InputError

if TYPE_CHECKING:
    from snakery.agents.batch_moves import Indices, Mover
    from snakery.core.compiler.jit import Words
    from snakery.rules.observing.batch_view import BatchView
    from snakery.rules.observing.options import Options

Masks = NDArray[np.int8]


class Fit(Struct, frozen=True, omit_defaults=True):
    """What a network takes and gives, as far as that is known."""

    shape: tuple[int | None, ...] | None = None
    """The shape of one observation. A side that is None may have any length."""
    actions: int | None = None
    board: tuple[int, int] | None = None
    """The width and height that it was trained on."""


class Policy(Agent):
    """Subclass it, and define `act` or `act_batch`. Give it the options of its training."""

    _options_given: Mapping[str, Any] = MappingProxyType({})
    _network_fit = Fit()

    def __init__(self, **options: Any) -> None:
        options.pop("rewards", None)
        self._options_given = options
        if not worker.is_this_process:  # A confined policy's options are checked by its host.
            self.options = _views().options_from(options)

    def __init_subclass__(cls, **keywords: Any) -> None:
        """Give a subclass that defines only `act_batch` an `act` for one game."""
        super().__init_subclass__(**keywords)
        if cls.act is Policy.act and cls.act_batch is not Policy.act_batch:
            cls.act = Policy._act_on_one  # type: ignore[method-assign]

    @functools.cached_property
    def options(self) -> "Options":
        options: Options = _views().options_from(self._options_given)
        return options

    @abstractmethod
    def act(self, observation: NDArray[Any], mask: Masks) -> Any:
        """The action, given what the environment would return, and its `action_mask`."""

    def act_batch(self, observations: NDArray[Any], masks: Masks) -> Any:
        """An action for each row, given what a vector environment would return.

        A recurrent policy adds the parameter `episodes`, which has an id for each row's episode.
        """
        return np.array([self.act(*row) for row in zip(observations, masks, strict=True)])

    def move(self, game: Any, seat: int = 0) -> int:
        if game.done or not 0 <= seat < game.seats:
            raise InputError(f"There is no move for seat {seat} in this game.")
        view = self._view_of(game)
        observation, mask, heading = view.observe_one(game.state, seat)
        code = view.move_for(heading, self._checked(self.act(observation, mask), view.choices))
        return code if code == MAINTAIN else Move(code)

    @property
    def _title(self) -> str:
        return type(self).__name__

    @property
    def _acts_on_batches(self) -> bool:
        """A subclass that has its own `act` or `move` is not served by its parent's `act_batch`."""
        kind = type(self)
        last = next(base for base in kind.__mro__ if {"act", "act_batch"} & vars(base).keys())
        return kind.move is Policy.move and last is not Policy and "act_batch" in vars(last)

    @property
    def _can_share_games(self) -> bool:
        is_plain = type(self).reseed is Policy.reseed and not _takes_episodes(type(self).act_batch)
        return self._acts_on_batches and is_plain

    def _move_in_each(self, places: Sequence[tuple[Any, int]]) -> list[int]:
        view = self._view_of(places[0][0])
        seen = (view.observe_one(game.state, seat) for game, seat in places)
        observations, masks, headings = map(np.array, zip(*seen, strict=True))
        actions = self._checked_batch(self.act_batch(observations, masks), masks)
        return list(map(view.move_for, headings.tolist(), actions.tolist()))

    def _mover(self, model: Any, seat: int, seed: int) -> "Mover | None":
        if type(self).move is not Policy.move:
            return None
        view = _views().new_view(model, self.options, self._network_fit, self._title)
        copies: dict[int, Policy] = defaultdict(lambda: copy.deepcopy(self))

        first_id = secrets.randbits(62)  # The policy may still hold the ids of other games.
        ids: dict[int, int] = defaultdict(itertools.count(first_id).__next__)
        asked = copy.deepcopy(self) if _takes_episodes(type(self).act_batch) else self

        def forget(indices: "Indices") -> None:
            nonlocal seed
            seed = derive(seed, "again")
            for index in indices.tolist():
                copies.pop(index, None)
                ids.pop(index, None)

        def own(index: int) -> Policy:
            """A policy may remember its game, so each game has a copy."""
            if index not in copies:
                copies[index].reseed(derive(seed, index))
            return copies[index]

        def moves(states: "Words", indices: "Indices") -> Any:
            observations, masks, headings = view.observe(states, indices, seat)
            if self._acts_on_batches:
                episodes = map(ids.__getitem__, indices.tolist())
                actions = asked._act_on_many(observations, masks, episodes)
            else:
                rows = zip(indices.tolist(), observations, masks, strict=True)
                chosen = (own(index).act(*row) for index, *row in rows)
                actions = np.array([self._checked(action, view.choices) for action in chosen])
            return view.moves_for(headings, actions)

        moves.forget = forget  # type: ignore[attr-defined]
        return moves

    def _view_of(self, game: Any) -> "BatchView":
        view: BatchView = _views().view_of(game, self.options, self._network_fit, self._title)
        return view

    def _act_on_one(self, observation: NDArray[Any], mask: Masks) -> Any:
        """Each game has its own copy of the policy, and so that copy meets one episode."""
        return self._act_on_many(observation[None], mask[None], [0])[0]

    def _act_on_many(
        self, observations: NDArray[Any], masks: Masks, episodes: Iterable[int]
    ) -> NDArray[np.int64]:
        is_recurrent = _takes_episodes(type(self).act_batch)
        more = {"episodes": np.fromiter(episodes, np.int64)} if is_recurrent else {}
        return self._checked_batch(self.act_batch(observations, masks, **more), masks)

    def _checked(self, action: Any, choices: int) -> int:
        try:
            if not isinstance(action, bool) and 0 <= (whole := operator.index(action)) < choices:
                return whole
        except TypeError:
            pass
        raise InputError(
            f"{type(self).__name__}.act returned {action!r:.80}: return a whole number from 0 to "
            f"{choices - 1}."
        )

    def _checked_batch(self, returned: Any, masks: Masks) -> NDArray[np.int64]:
        rows, choices = masks.shape
        try:
            actions = np.asarray(returned)
            is_whole = actions.shape == (rows,) and actions.dtype.kind in "iu"
            if is_whole and actions.min() >= 0 and actions.max() < choices:
                return actions.astype(np.int64)
        except (TypeError, ValueError):
            pass
        raise InputError(
            f"{type(self).__name__}.act_batch returned {returned!r:.80}: return an array of {rows} "
            f"whole numbers from 0 to {choices - 1}."
        )


@functools.cache
def _takes_episodes(act_batch: Callable[..., Any]) -> bool:
    return "episodes" in inspect.signature(act_batch).parameters


@functools.cache
def _views() -> Any:
    from snakery.policies import views

    return views
