"""How the agents fared: scores, survival, causes of death and drifts."""

from collections.abc import Callable, Iterable, Iterator
from statistics import fmean

import numpy as np

from snakery.study.estimates import Estimate, clear_pairs, mean, percentage, ratio
from snakery.study.play import Games, Study
from snakery.study.record import QUANTITIES, Record, sample_ticks
from snakery.study.table import Row

DEATHS = {"self": "hit itself", "starved": "starved", "wall": "hit the border"}


def mean_score(records: Iterable[Record]) -> float:
    return fmean(record.score for record in records)


def ranked(games: Games) -> Games:
    return dict(sorted(games.items(), key=lambda entry: -mean_score(entry[1])))


def clearly_ahead(
    games: Games, merit: Callable[[Record], float] = lambda record: record.score
) -> set[tuple[str, str]]:
    return clear_pairs({agent: map(merit, records) for agent, records in games.items()})


def typical(records: Iterable[Record], by: Callable[[Record], float] = lambda r: r.score) -> Record:
    """The median game."""
    ordered = sorted(records, key=by)
    return ordered[len(ordered) // 2]


def surviving(records: list[Record], tick: int) -> Estimate:
    """The percentage alive after a tick.

    Games are censored only at the limit, and all at once, so this is the Kaplan-Meier estimate.
    """
    return percentage(sum(r.censored or r.ticks > tick for r in records), len(records))


def course(records: list[Record], quantity: str) -> list[Estimate]:
    """The mean at each sampled tick, over the games that got so far."""
    return [mean(values) for values in np.transpose([r.course[quantity] for r in records])]


def coverage(records: list[Record]) -> Estimate:
    """The area really covered as a percentage of N q^2, in the second half of each game."""
    covered, pressure = np.transpose([[r.level["covered"], r.level["pressure"]] for r in records])
    return ratio(covered, pressure).scaled(100)


def score_table(study: Study) -> Iterator[Row]:
    clear, agents = clearly_ahead(study.ladder), len(study.ladder)
    for agent, records in ranked(study.ladder).items():
        first = 1 + sum(worse == agent for _, worse in clear)
        last = agents - sum(better == agent for better, _ in clear)
        yield {
            "agent": agent,
            "place": f"{first} to {last}" if first < last else str(first),
            "score": mean(record.score for record in records),
            "score a second": mean(record.score / record.seconds for record in records),
            "worst game": min(records, key=lambda record: record.score),
            "median game": typical(records),
            "best game": max(records, key=lambda record: record.score),
        }


def survival_table(study: Study) -> Iterator[Row]:
    for agent, records in ranked(study.ladder).items():
        ends = [record.end for record in records]
        yield {
            "agent": agent,
            "seconds alive, up to the limit": mean(record.seconds for record in records),
            "censored %": surviving(records, study.plan.ticks),
            **{f"{how} %": percentage(ends.count(end), len(ends)) for end, how in DEATHS.items()},
            "shortest game": min(records, key=lambda record: record.ticks),
        }


def drift_table(study: Study) -> Iterator[Row]:
    for agent, records in ranked(study.ladder).items():
        drifts = {f"{name} a minute": mean(r.drift[name] for r in records) for name in QUANTITIES}
        yield {"agent": agent, **drifts}


def area_table(study: Study) -> Iterator[Row]:
    for agent, records in ranked(study.ladder).items():
        levels = {name: mean(r.level[name] for r in records) for name in QUANTITIES[1:]}
        yield {"agent": agent, **levels, "covered % of pressure": coverage(records)}


def course_table(study: Study) -> Iterator[Row]:
    for agent, records in ranked(study.ladder).items():
        courses = {name: course(records, name) for name in QUANTITIES}
        for sample, tick in enumerate(sample_ticks(study.settings)):
            means = {name: estimates[sample] for name, estimates in courses.items()}
            yield {"agent": agent, "tick": tick, "alive %": surviving(records, tick), **means}


def game_rows(records: Iterable[Record]) -> Iterator[Row]:
    for record in records:
        yield {
            "agent": record.trial.agent,
            "game": record.trial.number + 1,
            "seed": record.trial.seed,
            "end": record.end,
            "censored": int(record.censored),
            "ticks": record.ticks,
            **record.final,
            **record.hits,
            **{f"{name} drift": drift for name, drift in record.drift.items()},
            "longest hunger": record.longest_hunger,
        }


def game_table(study: Study) -> Iterator[Row]:
    for records in study.ladder.values():
        for record, row in zip(records, game_rows(records), strict=True):
            yield row | {"replay": record}
