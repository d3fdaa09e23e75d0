"""The rule that turns games into a verdict, on made-up games."""

import math
import random
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from snakery.goals.course import WON, Target
from snakery.goals.verdict import Tally


def judge(values, threshold, measure="ticks", bounds=(0, 100), games=100, at_most=False):
    target = Target(measure=measure, threshold=threshold, bounds=bounds, at_most=at_most)
    tally, values = Tally(SimpleNamespace(target=target, games=games, starts=[None])), iter(values)
    while not tally.is_settled:
        tally.add(next(values))
    return tally.verdict()


@pytest.mark.parametrize(
    "chance, threshold, passes", [(0.65, 0.5, True), (0.3, 0.5, False), (0.25, 0.1, True)]
)
def test_luck_hardly_ever_decides_a_clear_case(chance, threshold, passes):
    draw = random.Random(0)
    wins = iter(lambda: float(draw.random() < chance), None)
    verdicts = [judge(wins, threshold, WON, (0, 1)) for _ in range(100)]
    assert sum(one.met == passes for one in verdicts) >= 99
    assert min(one.games for one in verdicts) < 50


def test_a_few_perfect_games_do_not_prove_a_high_threshold():
    assert not judge([100] * 20 + [0, 100, 100] * 30, 90).met


def test_the_benefit_of_the_doubt_is_small_and_is_stated():
    close = judge([40, 58], 50, games=2)
    assert close.met and close.by_doubt and close.value == 49
    assert not judge([0, 80], 50, games=2).met
    assert not judge([49, 49], 50, games=2).met
    assert not judge([100] * 9 + [99], 100, games=10).met


def test_a_bot_that_failed_gets_no_benefit_of_the_doubt():
    assert judge([0, 98], 50, games=2).met
    assert not judge([None, 98], 50, games=2).met
    assert not judge([None] * 5, 0).met


def test_a_failure_cannot_keep_a_measure_low():
    verdict = judge([1, None], 50, bounds=(0, math.inf), at_most=True)
    assert (verdict.met, verdict.value, verdict.failed) == (False, None, 1)


@given(st.lists(st.integers(0, 100), min_size=1, max_size=30), st.integers(0, 100), st.booleans())
def test_the_verdict_follows_the_mean_of_the_games_played(values, threshold, at_most):
    verdict = judge(values, threshold, games=len(values), at_most=at_most)
    assert verdict.value == pytest.approx(sum(values[: verdict.games]) / verdict.games)
    reached = verdict.value <= threshold if at_most else verdict.value >= threshold
    assert verdict.met == (reached or verdict.by_doubt)
    assert not verdict.by_doubt or abs(verdict.value - threshold) <= threshold / 10
