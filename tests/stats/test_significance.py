"""The stated risk, by simulation: equal players are told apart in at most 5% of contests."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom

from snakery.sequential import SequentialComparison
from snakery.stats import (
    RISK,
    FixedComparison,
    mean_interval,
    place_ranges,
    share_interval,
    sign_flip_chance,
)

SCORES = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "win or lose": lambda rng, shape: rng.integers(2, size=shape),
    "rare prizes": lambda rng, shape: rng.random(shape) < 0.1,
    "heavy tails": lambda rng, shape: rng.pareto(1, shape),
    "places": lambda rng, shape: rng.random(shape).argsort(axis=1),
}


def compare(rounds, kind=FixedComparison):
    comparison = kind(len(rounds[0]))
    for scores in np.asarray(rounds, float):
        comparison.add_round(scores)
    return comparison.better()


def within_the_risk(mistakes):
    """A method that keeps its risk fails this once in a thousand seeds."""
    return sum(mistakes) <= binom.ppf(0.999, len(mistakes), RISK)


@pytest.mark.parametrize("scores", SCORES)
@pytest.mark.parametrize(
    ("players", "games", "contests"),
    [(2, 6, 1000), (2, 200, 200), (5, 12, 400), (20, 20, 200), (200, 6, 40), (200, 200, 40)],
)
def test_equal_players_are_rarely_told_apart(scores, players, games, contests):
    rng = np.random.default_rng(players * games)
    drawn = (SCORES[scores](rng, (games, players)) for _ in range(contests))
    assert within_the_risk([compare(rounds).any() for rounds in drawn])


def test_the_risk_holds_for_equal_players_among_unequal_ones():
    rng, strengths = np.random.default_rng(0), np.repeat(np.arange(10.0), 2) * 3
    equal = np.equal.outer(strengths, strengths)
    found = [compare(strengths + rng.normal(size=(30, 20))) for _ in range(400)]
    assert within_the_risk([better[equal].any() for better in found])
    assert all(better[np.greater.outer(strengths, strengths)].all() for better in found)


@pytest.mark.parametrize("scores", ["normal", "win or lose"])
def test_looking_after_every_round_keeps_the_risk(scores):
    def ever_separated(rounds):
        comparison = SequentialComparison(2)
        return any(comparison.add_round(one) or comparison.better().any() for one in rounds)

    rng = np.random.default_rng(0)
    drawn = (SCORES[scores](rng, (100, 2)).astype(float) for _ in range(150))
    assert within_the_risk(list(map(ever_separated, drawn)))


@pytest.mark.parametrize("kind", [FixedComparison, SequentialComparison])
def test_a_real_gap_in_a_large_field_is_found(kind):
    strengths = np.repeat([1.5, 0], 30)
    better = compare(strengths + np.random.default_rng(0).normal(size=(200, 60)), kind)
    assert place_ranges(better) == [(1, 30)] * 30 + [(31, 60)] * 30


def test_six_straight_wins_are_the_least_that_count():
    assert not compare([[1, 0]] * 5).any()
    assert compare([[1, 0]] * 6).tolist() == [[False, True], [False, False]]


def test_a_long_contest_loses_no_rounds():
    rounds = np.random.default_rng(0).normal(size=(5000, 2)) + np.array([0.15, 0])
    assert compare(rounds)[0, 1] and not compare(rounds[:50]).any()


@given(st.lists(st.integers(-50, 50), min_size=1, max_size=9))
def test_the_exact_chance_is_that_of_trying_every_sign(others):
    differences = np.array([50, *others]) * (1 if 50 + sum(others) > 0 else -1)
    totals = np.array([*itertools.product([-1, 1], repeat=len(differences))]) @ differences
    expected = 2 * np.mean(totals >= differences.sum())
    assert sign_flip_chance(differences / 7) == pytest.approx(expected)


@given(st.lists(st.floats(0, 2), min_size=2, max_size=5))
def test_an_interval_holds_its_mean_and_only_possible_values(samples):
    low, high = mean_interval(np.mean(samples), np.var(samples, ddof=1), len(samples), (0, 2))
    assert 0 <= low <= np.mean(samples) <= high <= 2


def test_samples_that_agree_leave_room_for_doubt():
    assert mean_interval(2, 0, 20, (0, 2)) == pytest.approx((2 * share_interval(20, 20)[0], 2))
