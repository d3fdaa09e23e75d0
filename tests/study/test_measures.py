"""The study's numbers, against slower ways to get them."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import snakery
from snakery.replay import Replay
from snakery.rules.serpent.settings import SerpentSettings
from snakery.rules.serpent.state import serpent_of
from snakery.study import estimates, predicted_costs, score_tables
from snakery.study.game_record import WALL_KINDS, equations_hold, sample_ticks, trace_of
from snakery.study.plan import StudyPlan, StudySize


@pytest.mark.parametrize("agent", ["greedy", "minlength", "pressure"])
def test_a_record_agrees_with_stepping_through_its_replay(study, agent):
    record = study.ladder[agent][0]
    replay = Replay.from_bytes(record.replay)
    replay.verify()
    game = snakery.make("serpent", replay.seed, **replay.settings)
    pressures, meal_gaps, trims = [game.pressure], Counter(), np.zeros((3, 4))
    for move in replay.moves:
        before = game.clone()
        game.play_codes([move])
        pressures.append(game.pressure)
        hit = Counter(game.hits) - Counter(before.hits)
        if hit["food"] or hit["bonus"]:
            meal_gaps[before.hunger + 1] += 1
        if hit and set(hit) <= set(WALL_KINDS):
            lost = [getattr(before, n) - getattr(game, n) for n in ("score", "length", "covered")]
            trims[before.thickness - 1] += [hit.total(), *lost]

    assert (record.score, record.ticks, record.end) == (game.score, game.ticks, game.end)
    assert record.meal_gaps == meal_gaps and meal_gaps
    assert record.trims["wall"].tolist() == trims.tolist() and trims.any()
    late = pressures[game.ticks // 2 :]
    assert record.late_mean["pressure"] == pytest.approx(np.mean(late))
    assert record.drift["pressure"] == pytest.approx(600 * np.polyfit(range(len(late)), late, 1)[0])
    sampled = [pressures[t] if t <= game.ticks else np.nan for t in sample_ticks(game.settings)]
    np.testing.assert_array_equal(record.time_series["pressure"], sampled)


@pytest.mark.parametrize("agent", ["greedy", "pressure"])
def test_the_games_are_those_of_snakery_run(study, agent):
    settings = {"max_ticks": 900, "bonus_chance": 0.05}
    results = snakery.run("serpent", [agent], games=12, seed=7, jobs=1, settings=settings)
    assert results.players[0].mean["score"] == pytest.approx(
        score_tables.mean_score(study.ladder[agent])
    )


@pytest.mark.parametrize("field", ["score", "length"])
def test_a_game_that_breaks_an_equation_is_noticed(study, field):
    record = study.ladder["minlength"][0]
    game = snakery.make("serpent", record.trial.seed, max_ticks=900, bonus_chance=0.05)
    trace_of(game, Replay.from_bytes(record.replay).moves)
    assert equations_hold(game)
    serpent_of(game.state)[field] += 1
    assert not equations_hold(game)


def test_survival_is_the_kaplan_meier_estimate(study):
    lives = [(100, "self"), (100, "starved"), (400, "self"), (900, "self"), *[(900, "limit")] * 3]
    records = [replace(study.records[0], ticks=ticks, end=end) for ticks, end in lives]
    curve = stats.ecdf(stats.CensoredData([100, 100, 400, 900], right=[900] * 3)).sf
    for tick in (0, 99, 100, 500, 899, 900):
        assert score_tables.surviving(records, tick).value == pytest.approx(
            100 * curve.evaluate(tick)
        )


def test_intervals_agree_with_scipy():
    values = [3, 9, 4, 12, 7, 7, 1]
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert estimates.mean([*values, np.nan])[1:] == pytest.approx(tuple(expected))
    for count in (0, 3, 20):
        expected = stats.binomtest(count, 20).proportion_ci()
        assert estimates.percentage(count, 20)[1:] == pytest.approx(100 * np.array(expected))
    assert np.isnan(estimates.mean([5, 5, 5]).low)


def test_the_interval_of_a_ratio_covers_the_truth_95_times_in_100():
    rng, covered = np.random.default_rng(0), 0
    for _ in range(1000):
        walls = rng.integers(20, 200, 30)
        estimate = estimates.ratio(rng.binomial(walls, 0.3), walls)
        covered += estimate.low < 0.3 < estimate.high
    assert 925 < covered < 970


def test_predictions_follow_from_the_settings():
    assert predicted_costs.price(SerpentSettings(), "wall") == pytest.approx((8, 1.15))
    changed = StudyPlan(StudySize(games=2), 0, {"iron.points": -35}).settings
    assert predicted_costs.price(changed, "wall").points == pytest.approx(11)
    games = (snakery.make("serpent", seed) for seed in range(1000))
    nearest = [min(abs(x - 20) + abs(y - 15) for x, y in game.food) for game in games]
    assert predicted_costs.ticks_to_food(SerpentSettings()) == pytest.approx(
        np.mean(nearest), rel=0.04
    )


def test_a_variant_that_cannot_be_played_is_named_and_left_out():
    plan = StudyPlan(StudySize(games=2), 0, {"foods": 1, "hazards": 0})
    assert "out of range" in plan.skipped["foods=0"]
    assert "foods=2" in plan.variants and not {"foods=0", "hazards=0"} & plan.variants.keys()
