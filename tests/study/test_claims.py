"""Each verdict follows the data: real games are doctored, and it has to turn."""

import copy
from dataclasses import replace

import numpy as np
import pytest

from snakery.replay import Replay
from snakery.study.claims import Verdict, evaluate_claims
from snakery.study.game_record import WALL_KINDS
from snakery.study.plan import LADDER, TRIMMERS
from snakery.study.report import contents

SUPPORTED, CONTRADICTED, OPEN = Verdict


@pytest.fixture
def doctored(study):
    twin = copy.copy(study)
    twin.ladder = dict(study.ladder)
    return twin


def claim(study, words):
    (found,) = [claim for claim in evaluate_claims(study) if words in claim.statement]
    return found


def changed(records, **fields):
    return [replace(record, **fields) for record in records]


def in_order(games, agents):
    """The games with scores that rise along `agents`."""
    return {
        agent: [replace(r, final=r.final | {"score": 100 * place}) for r in games[agent]]
        for place, agent in enumerate(agents)
    }


def test_who_outscores_whom(doctored):
    doctored.ladder = in_order(doctored.ladder, LADDER)
    assert claim(doctored, "planner outscores every").verdict == SUPPORTED
    assert claim(doctored, "outscores minlength").verdict == SUPPORTED
    doctored.ladder = in_order(doctored.ladder, LADDER[::-1])
    assert claim(doctored, "greedy outscores every").verdict == SUPPORTED
    assert claim(doctored, "outscores minlength").verdict == CONTRADICTED
    doctored.ladder["minlength"] = doctored.ladder["pressure"]
    assert claim(doctored, "outscores minlength").verdict == OPEN


@pytest.mark.parametrize(("life", "verdict"), [(9, SUPPORTED), (5, OPEN), (1, CONTRADICTED)])
def test_trimmers_outlast(doctored, life, verdict):
    for agent, records in doctored.ladder.items():
        doctored.ladder[agent] = changed(records, ticks=life if agent in TRIMMERS else 5)
    assert claim(doctored, "outlasts").verdict == verdict


def test_outlasting_is_shown_on_a_seed_where_the_other_agent_dies(doctored):
    for agent, records in doctored.ladder.items():
        lives = changed(records, ticks=900, end="limit")
        deaths = [] if agent in TRIMMERS else changed(records[:3], ticks=70, end="self")
        doctored.ladder[agent] = deaths + lives[len(deaths) :]
    found = claim(doctored, "outlasts")
    trimmer, other = found.examples
    assert trimmer.trial.agent in TRIMMERS and trimmer.trial.seed == other.trial.seed
    assert (trimmer.ticks, other.ticks, found.tick) == (900, 70, 70)


def test_a_sweeps_claim_links_a_changed_game_and_the_same_seed_unchanged(study):
    plain = [record for games in study.baseline.values() for record in games]
    for words in ("the settings", "the thresholds"):
        varied, unchanged = claim(study, words).examples
        assert unchanged.trial.seed == varied.trial.seed
        assert varied.trial not in [record.trial for record in plain]


@pytest.mark.parametrize("words", ["A wall costs", "free the board"])
def test_a_claim_about_walls_opens_as_the_snake_is_about_to_hit_one(study, words):
    found = claim(study, words)
    replay = Replay.from_bytes(found.examples[0].replay)
    before, after = (replay.game_at(found.tick + step).hits for step in (0, 1))
    assert sum(after[kind] - before[kind] for kind in WALL_KINDS) > 0


@pytest.mark.parametrize(
    ("gain", "creeps", "verdict"),
    [
        (50, [-1, 1] * 6, SUPPORTED),
        (-50, [-1, 1] * 6, CONTRADICTED),
        (50, [500, 501] * 6, CONTRADICTED),
        (50, [-500, 500] * 6, OPEN),
    ],
)
def test_drift(doctored, gain, creeps, verdict):
    pairs = zip(doctored.ladder["pressure"], creeps, strict=True)
    doctored.ladder["pressure"] = [
        replace(record, drift={"score": gain, "pressure": creep}) for record, creep in pairs
    ]
    assert claim(doctored, "pressure agent keeps").verdict == verdict


def test_a_censored_game_is_neither_a_death_nor_proof_of_survival(doctored):
    doctored.ladder["planner"] = changed(doctored.ladder["planner"], end="limit", ticks=900)
    assert claim(doctored, "planner dies").verdict == OPEN
    doctored.ladder = {agent: records * 10 for agent, records in doctored.ladder.items()}
    assert claim(doctored, "planner dies").verdict == SUPPORTED
    assert claim(doctored, "planner survives").verdict == OPEN

    death = replace(doctored.ladder["planner"][0], end="self", ticks=12)
    doctored.ladder["planner"][-30:] = [death] * 30
    assert claim(doctored, "planner dies").verdict == CONTRADICTED
    for_ever = claim(doctored, "planner survives")
    assert for_ever.verdict == CONTRADICTED and for_ever.examples[0] is death


@pytest.mark.parametrize(
    ("words", "flaw"),
    [("equations", {"equations_hold": False}), ("never covers", {"overflows": 1})],
)
def test_one_exception_breaks_a_law(doctored, words, flaw):
    assert claim(doctored, words).verdict == SUPPORTED
    doctored.records = [*doctored.records, replace(doctored.records[0], **flaw)]
    broken = claim(doctored, words)
    assert broken.verdict == CONTRADICTED and broken.examples[0] is doctored.records[-1]


@pytest.mark.parametrize(("off", "verdict"), [(1, SUPPORTED), (1.5, CONTRADICTED)])
def test_measures_against_predictions(doctored, off, verdict):
    fields = {
        "walls_drawn": {"fragile": 55 * off, "brick": 30, "iron": 15},
        "trims": {"wall": np.array([[100, 800 * off, 115, 9 * 115]] * 3)},
        "late_mean": {"pressure": 90 * off, "covered": 90},
    }
    doctored.ladder = {agent: changed(own, **fields) for agent, own in doctored.ladder.items()}
    for words in ("New walls", "A wall costs", "free the board", "is the area"):
        assert claim(doctored, words).verdict == verdict


def test_thin_snakes_settle_nothing_about_area(doctored):
    def thin(records):
        same = {"pressure": 9, "covered": 9}
        return [replace(r, final=r.final | {"thickness": 1}, late_mean=same) for r in records]

    doctored.ladder["pressure"] = thin(doctored.ladder["pressure"])
    doctored.records = thin(doctored.records)
    for words in ("is the area", "never covers"):
        found = claim(doctored, words)
        assert found.verdict == OPEN and "cannot test" in found.evidence


def test_each_link_opens_on_the_readings_that_its_claim_is_about(study):
    claims = evaluate_claims(study)
    files, shown = contents(study, claims), {}
    for one in claims:
        for record in one.examples:
            replay = Replay.from_bytes(files[record.link])
            replay.verify()
            frame = next(replay.frames(one.tick or 0))
            shown[one.statement] = {gauge.name: gauge.value for gauge in frame.gauges}
            assert set(one.readings) <= {frame.measure, "Length", *shown[one.statement]}
    area, mix = claim(study, "is the area"), claim(study, "New walls")
    assert shown[area.statement]["Covered"] < shown[area.statement]["Pressure"]
    drawn = mix.examples[0].walls_drawn
    shares = [100 * count / sum(drawn.values()) for count in drawn.values()]
    assert [shown[mix.statement][name] for name in mix.readings] == pytest.approx(shares, abs=0.1)


def test_sweeps(doctored):
    doctored.ladder = doctored.baseline = same = in_order(doctored.ladder, LADDER)
    reverse = in_order(same, LADDER[::-1])
    doctored.variants, doctored.thresholds = {"foods=6": same}, {"loose": same["pressure"]}
    assert claim(doctored, "the settings").verdict == SUPPORTED
    assert claim(doctored, "the thresholds").verdict == SUPPORTED

    doctored.variants, doctored.thresholds = {"foods=6": reverse}, {"loose": reverse["pressure"]}
    assert claim(doctored, "the thresholds").verdict == CONTRADICTED
    reversal = claim(doctored, "the settings")
    assert reversal.verdict == CONTRADICTED and "With foods=6" in reversal.evidence

    doctored.baseline = reverse  # short games with a ranking of their own say nothing
    assert claim(doctored, "the settings").verdict == OPEN
