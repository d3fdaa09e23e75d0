"""The risks and the cost of `snakery compare`: python benchmarks/compare.py [SECTION...]"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from harness import main, row, table

from snakery.sequential import USUAL_MARGIN, MarginTest
from snakery.stats import RISK

DUEL_MARGIN = 2 / (1 + 10 ** (-50 / 400)) - 1
MOST_PAIRS = 5000


class Scores(NamedTuple):
    """A kind of game. `draw(rng, lead, count)` gives so many pairs, in which A leads by `lead`."""

    draw: Callable
    margin: float
    is_duel: bool = False


def duels(draws):
    def draw(rng, lead, count):
        odds = [(1 - draws - lead) / 2, draws, (1 - draws + lead) / 2]
        shares = rng.choice([0, 0.5, 1], (2, count), p=odds)
        return shares, 1 - shares

    return Scores(draw, DUEL_MARGIN, is_duel=True)


def apart(new, old=None):
    """Each plays alone. Both kinds of score have the same mean, and a lead is added to one."""
    old, rng = old or new, np.random.default_rng(0)
    deviation = math.sqrt((new(rng, 10**6).var() + old(rng, 10**6).var()) / 2)

    def draw(rng, lead, count):
        return [new(rng, count) + max(lead, 0)], [old(rng, count) + max(-lead, 0)]

    return Scores(draw, USUAL_MARGIN * deviation)


def bell(rng, count):
    return rng.normal(100, 20, count)


def rare_disaster(rng, count):
    return np.where(rng.random(count) < 0.05, 5, 105 + rng.normal(0, 5, count))


KINDS = {
    "Duels, no draws": duels(0),
    "Duels, 30% draws": duels(0.3),
    "Duels, 60% draws": duels(0.6),
    "Places among four": apart(lambda rng, count: rng.integers(4, size=count) * 100 / 3),
    "Bell-shaped scores": apart(bell),
    "Exponential scores": apart(lambda rng, count: rng.exponential(100, count)),
    "Log-normal scores": apart(lambda rng, count: rng.lognormal(4, 0.75, count)),
    "Exponential against bell-shaped": apart(lambda rng, count: rng.exponential(100, count), bell),
    "A disaster in 1 game of 20, against bell-shaped": apart(rare_disaster, bell),
}


class Simulated(NamedTuple):
    passed: float
    failed: float
    games: float
    covered: float
    """The share of the intervals that held the true lead."""


def simulate(kind, lead, tests, seed, no_worse=False):
    """Run so many tests side by side, each up to its verdict."""
    rng, (margin, top) = (
        np.random.default_rng(seed),
        (kind.margin, 1) if kind.is_duel else (kind.margin, 0),
    )
    test, games = MarginTest(margin, RISK, no_worse, top), np.zeros(tests)
    passed, failed, covered = np.zeros((3, tests), bool)
    for _ in range(MOST_PAIRS):
        if not (running := ~(passed | failed)).any():
            break
        a, b = kind.draw(rng, lead, tests)
        test.add(a, b)
        games += running * len(a)
        low, high = test.interval
        covered = np.where(running, (low <= lead) & (lead <= high), covered)
        passed, failed = passed | running & test.passed, failed | running & test.failed
    return Simulated(passed.mean(), failed.mean(), games.mean(), covered.mean())


def walds_bound(kind, lead):
    """The fewest games that a test with these risks can average, if it is told the distribution.

    In duels it is exact. For other scores, it is that of normal ones with the same variance.
    """
    a, b = map(np.array, kind.draw(np.random.default_rng(0), lead, 10**6))
    leads, other = (a - b).ravel(), kind.margin - lead
    information = kind.margin**2 / (2 * leads.var())
    if kind.is_duel:  # It is the divergence from the nearest odds that have the other mean.
        draws = np.mean(leads == 0)
        odds = np.array([(1 - draws - lead) / 2, draws, (1 - draws + lead) / 2])
        stakes = np.linspace(-0.8, 0.8, 1601)
        information = (np.log1p(np.outer(stakes, np.array([-1, 0, 1]) - other)) @ odds).max()
    return (1 - 2 * RISK) * math.log((1 - RISK) / RISK) / information


def risks(tests=10_000, seed=2):
    titles = 'Equal: wrongly "better"', "Games", "Over Wald's bound"
    titles += 'Better by the margin: wrongly "not better"', "Games", "Over Wald's bound"
    table("Scores", *titles, "Intervals that hold, at worst")
    for name, kind in KINDS.items():
        leads = np.array([0, 1, -1, 0.5, 2, 2.5]) * kind.margin
        equal, better, *others = (simulate(kind, lead, tests, seed) for lead in leads)
        cells = []
        for wrong, found, lead in (equal.passed, equal, 0), (better.failed, better, kind.margin):
            over = found.games / walds_bound(kind, lead) - 1
            cells += f"{wrong:.1%}", f"{found.games:.0f}", f"{over:+.0%}"
        row(name, *cells, f"{min(one.covered for one in (equal, better, *others)):.1%}")


if __name__ == "__main__":
    main({"risks": risks})
