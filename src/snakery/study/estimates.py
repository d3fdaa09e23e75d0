"""Estimates with 95% intervals, in which each seed is one sample and NaN means "not known"."""

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from snakery.stats import (
    FEWEST_ROUNDS,
    NOT_NEGATIVE,
    FixedComparison,
    Interval,
    Numbers,
    ratio_interval,
    share_interval,
)


class Estimate(NamedTuple):
    value: float = math.nan
    low: float = math.nan
    high: float = math.nan

    def scaled(self, factor: float, offset: float = 0) -> "Estimate":
        value, *ends = (offset + factor * part for part in self)
        return Estimate(value, *sorted(ends))

    def __str__(self) -> str:
        return format_number(self.value) + (f" ({self.interval})" if self.interval else "")

    @property
    def interval(self) -> str:
        low, high = format_number(self.low), format_number(self.high)
        return f"{low} to {high}" if self.low < self.high else ""


def format_number(value: float) -> str:
    """Format a number with only as many digits as a reader can use."""
    if math.isnan(value):
        return "n/a"
    whole = math.isclose(value, round(value), abs_tol=1e-9)
    decimals = 0 if whole or abs(value) >= 100 else 1 if abs(value) >= 20 else 2
    return f"{value:z,.{decimals}f}"


def mean(values: Iterable[float], possible: Interval = NOT_NEGATIVE) -> Estimate:
    """The mean of the values that are not NaN, with Student's interval."""
    known = np.array([value for value in values if not math.isnan(value)], np.float64)
    return ratio(known, np.ones(len(known)), possible)


def ratio(numerator: Numbers, denominator: Numbers, possible: Interval = NOT_NEGATIVE) -> Estimate:
    """The ratio of two totals over the seeds. It has an interval only if enough seeds count."""
    value = quotient(float(numerator.sum()), float(denominator.sum()))
    if math.isnan(value) or np.count_nonzero(denominator) < FEWEST_ROUNDS:
        return Estimate(value)
    return Estimate(value, *ratio_interval(numerator, denominator, possible))


def share(part: Numbers, whole: Numbers) -> Estimate:
    """One total over the seeds as a percentage of another that includes it."""
    return ratio(part, whole, (0, 1)).scaled(100)


def percentage(count: int, total: int) -> Estimate:
    """A count as a percentage, with an exact interval."""
    return Estimate(count / total, *share_interval(count, total)).scaled(100)


def quotient(numerator: float, denominator: float) -> float:
    return numerator / denominator if denominator else math.nan


def clear_pairs(scores: Mapping[str, Iterable[float]]) -> set[tuple[str, str]]:
    """The (better, worse) pairs that a paired test tells apart, as in `snakery run`."""
    names, comparison = list(scores), FixedComparison(len(scores))
    for on_one_seed in zip(*scores.values(), strict=True):
        comparison.add_round(list(map(float, on_one_seed)))
    return {(names[better], names[worse]) for better, worse in np.argwhere(comparison.better())}
