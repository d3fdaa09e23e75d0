"""A small, seeded version of the simulation in benchmarks/compare.py."""

import runpy

import pytest
from support import ROOT

from snakery.sequential import MarginTest
from snakery.stats import RISK

TESTS = 600
CHANCE = 3 * (RISK * (1 - RISK) / TESTS) ** 0.5


@pytest.fixture(scope="module")
def simulation():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(ROOT / "benchmarks")
        return runpy.run_path(str(ROOT / "benchmarks/compare.py"))


@pytest.mark.parametrize("name", ["Duels, no draws", "Duels, 30% draws", "Exponential scores"])
def test_both_risks_hold_at_close_to_the_least_cost(simulation, name):
    kind = simulation["KINDS"][name]
    for lead in 0, kind.margin:
        found = simulation["simulate"](kind, lead, TESTS, seed=5)
        assert (found.failed if lead else found.passed) <= RISK + CHANCE
        assert found.passed + found.failed == pytest.approx(1) and found.covered >= 0.9 - CHANCE
        assert found.games < min(333, 1.25 * simulation["walds_bound"](kind, lead))


def test_small_steady_gains_do_not_hide_a_disaster_that_is_still_to_come():
    """A player that gains 5 in most games, and loses all 100 in one of twenty, is no better."""
    test = MarginTest(None)
    for _ in range(50):
        test.add([105], [100])
        assert not test.passed
    for _ in range(50):
        test.add([105], [100])
    assert test.passed


def test_players_that_never_score_are_found_equal():
    test = MarginTest(None)
    for _ in range(333):
        test.add([0], [0])
    assert test.failed and test.interval[0] < 0 < test.interval[1]
