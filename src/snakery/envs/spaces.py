"""Gymnasium's spaces for a learner's observations."""

import numpy as np
from gymnasium import spaces

from snakery.rules.observing.interface import Interface


class BatchedBox(spaces.Box):
    """A box for each game. Its bounds are views, since in full they can take gigabytes."""

    def __init__(self, single: spaces.Box, *batch: int) -> None:
        super().__init__(single.low, single.high, dtype=single.dtype.type)
        for name in ("low", "high", "bounded_below", "bounded_above"):
            setattr(self, name, np.broadcast_to(getattr(self, name), (*batch, *single.shape)))

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.low.shape)


def observation_space(interface: Interface, *games: int) -> spaces.Box:
    """The space of one game's observation, or of a batch of them."""
    low, high = interface.bounds
    single = spaces.Box(low, high, interface.shape, interface.dtype)
    return BatchedBox(single, *games) if games else single
