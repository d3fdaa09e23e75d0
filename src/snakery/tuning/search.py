"""The search: CMA-ES over the ranges, which knows nothing of games.

It goes by the ranks within one generation, so each generation can have seeds and a rival of its
own. Its answer is the average of its latest centres, since the best candidate is mostly the
luckiest.
"""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from snakery.core.seeds import derive
from snakery.evolve.cma import Cma
from snakery.stats import Numbers
from snakery.tuning.ranges import Range

Values = tuple[float, ...]
"""A value for each range."""

FIRST_STEP = 0.3
"""The first step's size, as a share of each range. It is wide, since the start may be far off."""
AVERAGED_SHARE = 0.2
PULL_INSIDE = 5
"""The penalty for a draw outside a range, in standard deviations, times the square of the gap.

Such a draw plays as the range's end. With no penalty, the search would drift off to where all its
draws play alike.
"""


class Search:
    def __init__(
        self, ranges: Sequence[Range], start: Sequence[float | None], population: int, seed: int
    ) -> None:
        """Where a value of `start` is unknown, it begins in the middle of the range."""
        self._ranges, self._rng = ranges, np.random.default_rng(derive(seed, "search"))
        pairs = zip(ranges, start, strict=True)
        self._origin = np.array([0.5 if at is None else one.place_of(at) for one, at in pairs])
        self._cma = Cma(population, survivors=0.5, sigma=FIRST_STEP, averaging=AVERAGED_SHARE)
        self._state = self._cma.start_with(len(ranges), self._rng)

    @property
    def best(self) -> Values:
        return self._values(self._origin + self._state["average"])

    def candidates(self) -> list[Values]:
        """This generation's distinct candidates. Draws of whole numbers are often the same."""
        return list(dict.fromkeys(map(self._values, self._draws())))

    def advance(self, scores: Mapping[Values, float | None]) -> None:
        """Breed the next generation. A candidate with no score has failed, and comes last."""
        draws = self._draws()
        fitness = np.array([scores[self._values(draw)] for draw in draws], float)
        if (played := ~np.isnan(fitness)).any():
            fitness = (fitness - fitness[played].mean()) / (fitness[played].std() or 1)
            fitness -= PULL_INSIDE * ((draws - draws.clip(0, 1)) ** 2).sum(axis=1)
        self._state = self._cma.breed(self._state, np.where(played, fitness, -math.inf), self._rng)

    def _draws(self) -> Numbers:
        return np.asarray(self._origin + self._state["population"])

    def _values(self, places: Numbers) -> Values:
        return tuple(one.value_at(at) for one, at in zip(self._ranges, places, strict=True))
