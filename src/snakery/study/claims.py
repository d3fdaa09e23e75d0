"""The claims that a study tests, each of which its games can support or contradict."""

import re
from collections.abc import Iterable, Iterator
from enum import StrEnum
from itertools import chain, islice, product
from math import inf
from typing import NamedTuple

from snakery.rules.serpent.game import HIT_GAUGES, MIX_GAUGES
from snakery.stats import ANY
from snakery.study import predicted_costs, prices, sweeps, thesis_tables
from snakery.study.estimates import Estimate, clear_pairs, format_number, mean, percentage, ratio
from snakery.study.game_record import WALL_KINDS, GameRecord
from snakery.study.plan import LADDER, TRIMMERS
from snakery.study.play import GamesByAgent, Study
from snakery.study.score_tables import (
    clearly_ahead,
    coverage,
    lifetime,
    mean_score,
    median_game,
    ranked,
)
from snakery.study.thesis_design import CONTROLLER, MEASURES, THESIS

TOLERANCE = 0.1
"""A measure matches a target if its whole interval lies within this share of the target."""
RARE_PERCENT = 5
AREAS = ("Pressure", "Covered")
ONLY_THIN = " These games cannot test it, since at thickness 1 the two are the same."


class Verdict(StrEnum):
    SUPPORTED = "supported"
    CONTRADICTED = "contradicted"
    OPEN = "not settled"


class Claim(NamedTuple):
    statement: str
    verdict: Verdict
    evidence: str
    examples: list[GameRecord]
    tick: int | None = None
    """The moment at which its examples show it, if there is one."""
    readings: tuple[str, ...] = ("Score",)
    """What to look at in the viewer, by the names that it shows."""


def evaluate_claims(study: Study) -> list[Claim]:
    by_threshold = sweeps.threshold_variants(study)
    return [
        *(claim for player in study.players for claim in _about_player(study, player)),
        *_thesis(study),
        _outscores(study.ladder, next(iter(ranked(study.ladder))), None),
        _outscores(study.ladder, CONTROLLER, "minlength"),
        _outscores(study.ladder, CONTROLLER, "pressure-rule"),
        _trimmers_outlast(study.ladder),
        *_pressure_control(study, CONTROLLER),
        *_pressure_control(study, "planner"),
        _equations(study.records),
        _walls_drawn(study),
        _wall_price(study),
        _thick_trims(study),
        _pressure_bounds_area(study.records),
        _pressure_is_area(study.ladder[CONTROLLER]),
        _robustness(study, f"the thresholds of {_called(CONTROLLER)}", by_threshold, {CONTROLLER}),
        _robustness(study, "the settings that Snakery chose", study.variants, set(study.baseline)),
    ]


def _called(agent: str) -> str:
    """An agent's name in a sentence. The controller's would be mistaken for the quantity."""
    return f"the {agent} agent" if agent == CONTROLLER else agent


def _sentence(words: str) -> str:
    """Start a sentence with a capital, unless it starts with an agent's name."""
    return re.sub("^the ", "The ", words)


def _verdict(supported: bool, contradicted: bool) -> Verdict:
    if contradicted:
        return Verdict.CONTRADICTED
    return Verdict.SUPPORTED if supported else Verdict.OPEN


def _between(estimate: Estimate, low: float, high: float) -> Verdict:
    inside = low < estimate.low and estimate.high < high
    return _verdict(inside, estimate.high <= low or estimate.low >= high)


def _near(estimate: Estimate, target: float) -> Verdict:
    slack = TOLERANCE * abs(target) + 1e-9
    return _between(estimate, target - slack, target + slack)


def _all(verdicts: Iterable[Verdict]) -> Verdict:
    found = set(verdicts)
    return _verdict(found == {Verdict.SUPPORTED}, Verdict.CONTRADICTED in found)


def _ahead(pairs: set[tuple[str, str]], clear: set[tuple[str, str]]) -> Verdict:
    return _verdict(pairs <= clear, any(pair[::-1] in clear for pair in pairs))


def _median_pair(first: list[GameRecord], second: list[GameRecord]) -> list[GameRecord]:
    """Both agents' games on the seed with the median difference in score."""
    own = median_game(first, lambda record: record.score - second[record.trial.number].score)
    return [own, second[own.trial.number]]


def _outliving_pair(first: list[GameRecord], second: list[GameRecord]) -> list[GameRecord]:
    """Both agents' games on a typical seed among those on which the first lives longer."""

    def lead(record: GameRecord) -> int:
        return record.ticks - second[record.trial.number].ticks

    own = median_game([record for record in first if lead(record) > 0] or first, lead)
    return [own, second[own.trial.number]]


def _outscores(games: GamesByAgent, agent: str, rival: str | None) -> Claim:
    rivals = [rival] if rival else [other for other in ranked(games) if other != agent]
    own, nearest = games[agent], games[rivals[0]]
    lead = mean((a.score - b.score for a, b in zip(own, nearest, strict=True)), ANY)
    pairs, clear = {(agent, other) for other in rivals}, clearly_ahead(games)
    everyone = "every other agent of the ladder" if agent in LADDER else "the whole ladder"
    tally = "" if rival else f" It is clearly ahead of {len(pairs & clear)} of {len(pairs)}."
    return Claim(
        _sentence(f"{_called(agent)} outscores {rival or everyone}."),
        _ahead(pairs, clear),
        f"It averages {format_number(mean_score(own))}, "
        f"and its lead over {_called(rivals[0])} is {lead}.{tally}",
        _median_pair(own, nearest),
    )


def _about_player(study: Study, player: str) -> Iterator[Claim]:
    """Test the ladder's claims on a user's player, without changing the ladder's verdicts."""
    yield _outscores(study.ladder | {player: study.players[player]}, player, None)
    yield from islice(_pressure_control(study, player), 2)


def _thesis(study: Study) -> Iterator[Claim]:
    """There is nothing to claim if thickness cannot vary."""
    scores, kinds = thesis_tables.seed_scores(study), study.thesis.games
    clear = clear_pairs(scores)
    for rival in (name for name in MEASURES if name != THESIS and name in scores):
        leads = {kind: thesis_tables.lead(own[THESIS], own[rival]) for kind, own in kinds.items()}
        worst, best = (pick(leads, key=lambda kind: leads[kind].value) for pick in (min, max))
        overall = mean(scores[THESIS] - scores[rival], ANY)
        testing = {name: thesis_tables.kinds_that_test(study, name) for name in (THESIS, rival)}
        idle = " and ".join(name for name in testing if not testing[name])
        telling = [*chain(*testing.values())] or list(kinds)[-1:]
        shown = kinds[(max if overall.value > 0 else min)(telling, key=lambda k: leads[k].value)]
        untested = (
            f"These games cannot test it: no thick snake grew to the level of {idle} in most games "
            "of any kind, so a lead comes from the other options. "
        )
        deaths = [
            sum(not record.censored for games in kinds.values() for record in games[name])
            for name in (THESIS, rival)
        ]
        yield Claim(
            f"Holding {THESIS} level scores more than holding {rival} level.",
            Verdict.OPEN if idle else _ahead({(THESIS, rival)}, clear),
            f"{untested if idle else ''}"
            f"Over {len(kinds)} kinds of game of {study.plan.sweep_ticks:,} ticks, its lead is "
            f"{overall} points. It is {leads[best]} where thickness {best}, and {leads[worst]} "
            f"where it {worst}. It died in {deaths[0]} games, and its rival in {deaths[1]}.",
            _median_pair(shown[THESIS], shown[rival]),
            readings=("Score", "Length", "Thickness", *AREAS),
        )


def _trimmers_outlast(games: GamesByAgent) -> Claim:
    life = {agent: lifetime(games[agent]) for agent in games}
    others = [agent for agent in games if agent not in TRIMMERS]
    pairs, clear = set(product(TRIMMERS, others)), clearly_ahead(games, lambda r: r.ticks)
    frailest, hardiest = (
        min(TRIMMERS, key=life.__getitem__),
        max(others, key=life.__getitem__),
    )
    verdict = _ahead(pairs, clear)
    order = (hardiest, frailest) if verdict == Verdict.CONTRADICTED else (frailest, hardiest)
    examples = _outliving_pair(*(games[agent] for agent in order))
    return Claim(
        f"Each trimming agent ({', '.join(TRIMMERS)}) outlasts each of the others.",
        verdict,
        f"That is clear for {len(pairs & clear)} of {len(pairs)} pairs. Up to the limit, the "
        f"frailest trimmer, {frailest}, lives {life[frailest]} s, and the hardiest of the others, "
        f"{hardiest}, lives {life[hardiest]} s.",
        examples,
        min(record.ticks for record in examples),
        readings=(),
    )


def _pressure_control(study: Study, agent: str) -> Iterator[Claim]:
    records, subject = study.everyone[agent], _sentence(_called(agent))
    typical = median_game(records, lambda record: record.drift["pressure"])
    gain, drift = (mean((r.drift[name] for r in records), ANY) for name in ("score", "pressure"))
    pressure = mean(record.late_mean["pressure"] for record in records).value
    half_minutes = study.plan.ticks * study.settings.tick_seconds / 120
    slack = TOLERANCE * pressure / half_minutes
    yield Claim(
        f"{subject} keeps a positive score drift with level pressure.",
        _all([_between(gain, 0, inf), _between(drift, -slack, slack)]),
        f"In the second half of a game it gains {gain} points a minute. Its pressure averages "
        f"{format_number(pressure)} and drifts by {drift} a minute; level means less than "
        f"{format_number(slack)} either way.",
        [typical],
        typical.ticks // 2,
        ("Score", "Pressure"),
    )
    deaths = sum(not record.censored for record in records)
    risk = percentage(deaths, len(records))
    shortest = min(records, key=lambda record: (record.censored, record.ticks))
    yield Claim(
        f"{subject} dies in under {RARE_PERCENT}% of games of {study.plan.ticks:,} ticks.",
        _between(risk, -inf, RARE_PERCENT),
        f"It died in {deaths} of {len(records)}, so its risk in percent is {risk}.",
        [shortest],
        shortest.ticks,
        readings=(),
    )
    yield Claim(
        f"{subject} survives for ever.",
        _verdict(False, deaths > 0),
        f"It died as early as tick {shortest.ticks:,}."
        if deaths
        else f"Every game was cut off at tick {shortest.ticks:,}; none shows what comes later.",
        [shortest],
        shortest.ticks,
        readings=(),
    )


def _equations(records: list[GameRecord]) -> Claim:
    wrong = [record for record in records if not record.equations_hold]
    example = max(wrong or records, key=lambda record: sum(record.hits.values()))
    return Claim(
        "The score and length equations hold exactly.",
        _verdict(any(example.hits.values()), bool(wrong)),
        f"They fail in {len(wrong):,} of {len(records):,} games, the sweeps included.",
        [example],
        example.ticks,
        ("Score", "Length", *HIT_GAUGES.values()),
    )


def _walls_drawn(study: Study) -> Claim:
    mix = predicted_costs.wall_mix(list(study.ladder.values()), "walls_drawn")
    odds = {kind: 100 * getattr(study.settings, kind).odds for kind in mix}
    example = max(chain(*study.ladder.values()), key=lambda r: sum(r.walls_drawn.values()))
    return Claim(
        f"New walls come in the mix {'/'.join(map(format_number, odds.values()))}, "
        f"each share within {TOLERANCE:.0%} of itself.",
        _all(_near(mix[kind], odds[kind]) for kind in mix),
        f"In percent: {', '.join(f'{kind} {share}' for kind, share in mix.items())}.",
        [example],
        example.ticks,
        tuple(MIX_GAUGES.values()),
    )


def _wall_price(study: Study) -> Claim:
    price, records = prices.price(study.settings, "wall"), study.ladder[CONTROLLER]
    lost = predicted_costs.losses([records], "wall")
    points, segments = ratio(lost.points, lost.hits), ratio(lost.segments, lost.hits)
    example = median_game([record for record in records if record.first_wall] or records)
    return Claim(
        f"A wall costs {_called(CONTROLLER)} {format_number(price.points)} points and trims "
        f"{format_number(price.segments)} segments, within {TOLERANCE:.0%}.",
        _all([_near(points, price.points), _near(segments, price.segments)]),
        f"Over {lost.hits.sum():,.0f} walls it paid {points} points and lost {segments} segments.",
        [example],
        min(example.first_wall.values(), default=None),
        ("Score", "Length", *(HIT_GAUGES[kind] for kind in WALL_KINDS)),
    )


def _thick_trims(study: Study) -> Claim:
    thickness = study.settings.max_thickness
    predicted = prices.price(study.settings, "wall").points_per_segment / thickness**2
    lost = predicted_costs.losses(list(study.ladder.values()), "wall", thickness)
    real = ratio(lost.points, lost.cells)
    example = max(chain(*study.ladder.values()), key=lambda record: record.trims["wall"][-1, 0])
    return Claim(
        f"At thickness {thickness}, walls free the board at {format_number(predicted)} points a "
        f"cell, within {TOLERANCE:.0%}.",
        _near(real, predicted),
        f"A cell of pressure cost {ratio(lost.points, lost.segments * thickness**2)}, and a cell "
        f"that was really freed cost {real}.",
        [example],
        example.first_wall.get(thickness),
        ("Score", *AREAS),
    )


def _pressure_bounds_area(records: list[GameRecord]) -> Claim:
    overflows, ticks = sum(r.overflows for r in records), sum(r.ticks for r in records)
    example = max(records, key=lambda r: (r.overflows, _was_thick(r), r.late_mean["covered"]))
    is_tested = any(map(_was_thick, records))
    return Claim(
        "The snake never covers more than N q² cells.",
        _verdict(is_tested, overflows > 0),
        f"It covered more in {overflows:,} of {ticks:,} ticks, the sweeps included."
        + ("" if is_tested else ONLY_THIN),
        [example],
        example.ticks,
        AREAS,
    )


def _pressure_is_area(records: list[GameRecord]) -> Claim:
    share, thick = coverage(records), list(filter(_was_thick, records))
    example = median_game(
        thick or records, lambda r: r.late_mean["covered"] / r.late_mean["pressure"]
    )
    verdict = _near(share, 100)
    is_tested = 2 * len(thick) > len(records) or verdict == Verdict.CONTRADICTED
    return Claim(
        f"N q² is the area that {_called(CONTROLLER)} covers, within {TOLERANCE:.0%}.",
        verdict if is_tested else Verdict.OPEN,
        f"It covers {share} percent of N q².{'' if is_tested else ONLY_THIN}",
        [example],
        example.ticks // 2,
        AREAS,
    )


def _was_thick(record: GameRecord) -> bool:
    return record.final["thickness"] > 1


def _most_changed(study: Study, variants: dict[str, GamesByAgent]) -> list[GameRecord]:
    """The controller in the variant that moves its score most, and unchanged on the same seed."""
    plain = study.baseline[CONTROLLER]
    varied = [games[CONTROLLER] for games in variants.values()] or [plain]
    furthest = max(varied, key=lambda records: abs(mean_score(records) - mean_score(plain)))
    return _median_pair(furthest, plain)


def _robustness(
    study: Study, what: str, variants: dict[str, GamesByAgent], affected: set[str]
) -> Claim:
    """The claim that no variant reverses the ranking.

    Finding no reversal counts only if the sweep's games reproduce the ladder's ranking.
    """
    at_stake = {pair for pair in clearly_ahead(study.ladder) if affected.intersection(pair)}
    ordered = clearly_ahead(study.baseline)
    shown = len(at_stake & ordered)
    informative = 2 * shown > len(at_stake) and not any(pair[::-1] in ordered for pair in at_stake)
    found = [(label, one) for label in variants for one in sweeps.reversals(study, variants[label])]
    clear = [(label, reversal) for label, reversal in found if reversal.clear]
    leader = next(iter(ranked(study.ladder)))
    leads = sum(sweeps.place(leader, games) == 1 for games in variants.values())
    evidence = (
        f"Of {len(at_stake)} pairs that the ladder orders clearly, the sweep's unchanged games "
        f"({study.plan.sweep_games} seeds, {study.plan.sweep_ticks:,} ticks) confirm {shown}. "
        f"Of {len(variants)} variants, {len(dict(found))} reverse a confirmed pair, "
        f"{len(dict(clear))} of them clearly, and {_called(leader)} leads in {leads}."
    )
    examples = _most_changed(study, variants)
    for label, (winner, loser, _) in (clear or found)[:1]:
        evidence += f" With {label}, {_called(winner)} passes {_called(loser)}."
        examples = _median_pair(variants[label][winner], variants[label][loser])
    verdict = _verdict(informative and bool(variants) and not found, bool(clear))
    return Claim(f"The ranking does not depend on {what}.", verdict, evidence, examples)
