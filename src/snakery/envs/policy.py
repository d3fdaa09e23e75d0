"""A trained policy as a player."""

import copy
import functools
import threading
from abc import abstractmethod
from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from snakery.agents.base import Agent
from snakery.agents.batch_moves import Indices, Mover
from snakery.agents.compiled import MOVES
from snakery.core.compiler.jit import Words
from snakery.core.seeds import derive
from snakery.errors import InputError
from snakery.rules.observing.actions import Masks, whole
from snakery.rules.observing.batch_view import BatchView
from snakery.rules.observing.options import Options
from snakery.settings import configure


class Policy(Agent):
    """Subclass it, and define `act` or `act_batch`. Give it the options of its training."""

    options = Options()

    def __init__(self, **options: Any) -> None:
        options.pop("rewards", None)
        self.options = configure(Options(), options, "option")

    def __init_subclass__(cls, **keywords: Any) -> None:
        """One that acts on a batch can act on one game."""
        super().__init_subclass__(**keywords)
        if cls.act is Policy.act and cls.act_batch is not Policy.act_batch:
            cls.act = Policy._act_on_one  # type: ignore[method-assign]

    @abstractmethod
    def act(self, observation: NDArray[Any], mask: Masks) -> Any:
        """The action, given what the environment would return, and its `action_mask`."""

    def act_batch(self, observations: NDArray[Any], masks: Masks) -> Any:
        """An action for each row, given what a vector environment would return."""
        return np.array([self.act(*row) for row in zip(observations, masks, strict=True)])

    def move(self, game: Any, seat: int = 0) -> int:
        if game.done or not 0 <= seat < game.seats:
            raise InputError(f"There is no move for seat {seat} in this game.")
        view = self._seat.view_of(game, self.options)
        observation, mask, heading = view.observe_one(game.state, seat)
        action = self._checked(self.act(observation, mask), view.choices)
        return MOVES[view.move_for(heading, action)]

    def _mover(self, model: Any, seat: int, seed: int) -> Mover | None:
        if type(self).move is not Policy.move:
            return None
        view, at_once = BatchView(model, self.options), type(self).act_batch is not Policy.act_batch
        copies: dict[int, Policy] = defaultdict(lambda: copy.deepcopy(self))

        def own(index: int) -> Policy:
            """A policy may remember its game, so each game has a copy."""
            if index not in copies:
                copies[index].reseed(derive(seed, index))
            return copies[index]

        def moves(states: Words, indices: Indices) -> Words:
            observations, masks, headings = view.observe(states, indices, seat)
            if at_once:
                actions = self._checked_batch(self.act_batch(observations, masks), masks)
            else:
                rows = zip(indices.tolist(), observations, masks, strict=True)
                chosen = (own(index).act(*row) for index, *row in rows)
                actions = np.array([self._checked(action, view.choices) for action in chosen])
            return view.moves_for(headings, actions)

        return moves

    def _act_on_one(self, observation: NDArray[Any], mask: Masks) -> Any:
        return self._checked_batch(self.act_batch(observation[None], mask[None]), mask[None])[0]

    def _checked(self, action: Any, choices: int) -> int:
        try:
            if 0 <= whole(action) < choices:
                return whole(action)
        except TypeError:
            pass
        raise InputError(
            f"{type(self).__name__}.act returned {action!r}: return a whole number from 0 to "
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

    @functools.cached_property
    def _seat(self) -> "_Seat":
        return _Seat()


class _Seat(threading.local):
    """What was set up for the latest game. A copy, or another thread, starts afresh."""

    _key: Any = None

    def __reduce__(self) -> tuple[Any, ...]:
        return _Seat, ()

    def view_of(self, game: Any, options: Options) -> BatchView:
        key = game.spec.kernels, game.settings, len(game.state), options
        if key != self._key:
            self._key, self._view = key, BatchView(game, options)
        return self._view
