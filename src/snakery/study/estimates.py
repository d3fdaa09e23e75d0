"""Estimates with 95% intervals. The unit of chance is the seed; NaN stands for "not known"."""

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv

from snakery.arena.evidence import FEWEST_ROUNDS, RISK, Evidence, t_quantile

Numbers = NDArray[np.float64]


class Estimate(NamedTuple):
    value: float = math.nan
    low: float = math.nan
    high: float = math.nan

    def scaled(self, factor: float, offset: float = 0) -> "Estimate":
        value, *ends = (offset + factor * part for part in self)
        return Estimate(value, *sorted(ends))

    def __str__(self) -> str:
        return f"{figure(self.value)} ({self.interval})" if self.interval else figure(self.value)

    @property
    def interval(self) -> str:
        return f"{figure(self.low)} to {figure(self.high)}" if self.low < self.high else ""


def figure(value: float) -> str:
    """As many digits as a reader can use."""
    if math.isnan(value):
        return "n/a"
    whole = math.isclose(value, round(value), abs_tol=1e-9)
    decimals = 0 if whole or abs(value) >= 100 else 1 if abs(value) >= 20 else 2
    return f"{value:z,.{decimals}f}"


def mean(values: Iterable[float]) -> Estimate:
    """Of the values that are known, with Student's interval."""
    known = np.array([value for value in values if not math.isnan(value)], np.float64)
    return ratio(known, np.ones(len(known)))


def ratio(above: Numbers, below: Numbers) -> Estimate:
    """Of two totals over the seeds, by the delta method."""
    seeds, total = len(below), float(below.sum())
    if total == 0:
        return Estimate()
    value = float(above.sum()) / total
    if (telling := int(np.count_nonzero(below))) < FEWEST_ROUNDS:
        return Estimate(value)
    error = float(np.std(above - value * below, ddof=1)) * math.sqrt(seeds) / abs(total)
    reach = t_quantile(telling) * error
    return Estimate(value, value - reach, value + reach)


def percentage(count: int, total: int) -> Estimate:
    """With the exact interval of Clopper and Pearson, which has width even at 0 and 100."""
    low = betaincinv(count, total - count + 1, RISK / 2) if count else 0
    high = betaincinv(count + 1, total - count, 1 - RISK / 2) if count < total else 1
    return Estimate(count / total, float(low), float(high)).scaled(100)


def quotient(above: float, below: float) -> float:
    return above / below if below else math.nan


def clear_pairs(merits: Mapping[str, Iterable[float]]) -> set[tuple[str, str]]:
    """Each (better, worse) that a paired test tells apart, as `snakery run` would."""
    names, evidence = list(merits), Evidence(len(merits), sequential=False)
    for on_one_seed in zip(*merits.values(), strict=True):
        evidence.add_round(list(map(float, on_one_seed)))
    return {(names[better], names[worse]) for better, worse in np.argwhere(evidence.better())}
