"""Ranges, the search and the curves, on scores that no game has to be played for."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import write

from snakery.cli.tuning_display import BARS, _curve
from snakery.players.player_text import text_with_options
from snakery.tuning.effects import effects_of
from snakery.tuning.games import Trial
from snakery.tuning.ranges import Range
from snakery.tuning.search import Search


@given(st.lists(st.integers(-(10**9), 10**9), min_size=2, max_size=2, unique=True), st.data())
def test_values_stay_in_their_range_and_keep_their_order(ends, data):
    whole = data.draw(st.booleans())
    one = Range("x", *(end if whole else end / 1e4 for end in sorted(ends)), whole)
    first, second = map(one.value_at, sorted(data.draw(st.floats(-1, 2)) for _ in "ab"))
    assert one.low <= first <= second <= one.high and isinstance(first, int) == whole
    assert one.value_at(one.place_of(first)) == pytest.approx(first, rel=0.01)


def test_each_whole_number_gets_an_equal_share_and_a_wide_range_goes_by_factors():
    drawn = [Range("x", 1, 4, True).value_at((n + 0.5) / 100) for n in range(100)]
    assert [drawn.count(value) for value in (1, 2, 3, 4)] == [25] * 4
    assert Range("x", 0.001, 1000.0, False).value_at(0.5) == 1
    assert Range("x", -1000.0, -0.001, False).value_at(0.25) == -31.6


RANGES = [
    Range("wide", 0.001, 1000.0, False),
    Range("whole", 1, 9, True),
    Range("edge", 0.0, 1.0, False),
    Range("idle", -1.0, 1.0, False),
]


@pytest.fixture(scope="module")
def searched():
    """Every generation has luck of its own, and values of `wide` above 200 fail."""
    rng, search, trials = np.random.default_rng(0), Search(RANGES, [500, None, 0, 0], 24, 0), []
    for generation in range(20):
        scores, luck = {}, rng.normal(0, 100)
        for values in search.candidates():
            wide, whole, edge, _ = values
            score = luck + rng.normal() - np.log10(wide / 0.1) ** 2 - abs(whole - 7) + 4 * edge
            scores[values] = score = None if wide > 200 else score
            options = {one.key: value for one, value in zip(RANGES, values, strict=True)}
            trials.append(Trial(generation, options, 1, score))
        search.advance(scores)
    return dict(zip(options, search.best, strict=True)), trials


def test_the_search_finds_the_best_values_under_noise(searched):
    best, _ = searched
    assert 0.04 < best["wide"] < 0.25 and best["whole"] == 7 and best["edge"] > 0.9


def test_the_curves_give_each_option_its_own_effect(searched):
    best, trials = searched
    wide, whole, edge, idle = effects_of(RANGES, trials, best)
    assert wide.is_clear and whole.is_clear and edge.is_clear and not idle.is_clear
    assert edge.gains == pytest.approx([4 * (x - best["edge"]) for x in edge.values], abs=0.7)
    assert whole.gains[whole.values.index(4)] == pytest.approx(-3, abs=0.7)
    assert len({*_curve(idle, idle.size, BARS).strip()}) == 1
    assert BARS[-1] in _curve(edge, edge.size, BARS)


@pytest.mark.parametrize(
    ("typed", "tuned"),
    [
        ("astar", "astar:a_b=2"),
        ("astar:", "astar:a_b=2"),
        ("mine=astar:A-B=1,c=[3,4]", "astar:c=[3,4],a_b=2"),
        ("a=b", "a=b:a_b=2"),
        ("a=b@HEAD~1:A_B=1,a_b=1", "a=b@HEAD~1:A_B=1,a_b=2"),
        ("a=b/it.py:It", "a=b/it.py:It:a_b=2"),
        ("a=b/it.py:It:A_B=1,c=3", "a=b/it.py:It:c=3,a_b=2"),
    ],
)
def test_the_answer_keeps_the_rest_of_what_was_typed(tmp_path, monkeypatch, typed, tuned):
    monkeypatch.chdir(write(tmp_path, {"a=b/it.py": ""}))
    assert text_with_options(typed, {"a_b": 2}) == tuned
