"""Tables of the agents' scores, survival, causes of death and drifts."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from statistics import fmean

import numpy as np

from snakery.rules.serpent.game import bounds_of
from snakery.stats import ANY, NOT_NEGATIVE, Interval
from snakery.study.estimates import Estimate, clear_pairs, mean, percentage, quotient, share
from snakery.study.game_record import QUANTITIES, GameRecord, sample_ticks
from snakery.study.play import GamesByAgent, Study
from snakery.study.table_rows import Row

DEATHS = {"self": "hit itself", "starved": "starved", "wall": "hit the border"}
FAULTS = {"fault": "failed"}


def mean_score(records: Iterable[GameRecord]) -> float:
    return fmean(record.score for record in records)


def ranked(games: GamesByAgent) -> GamesByAgent:
    return dict(sorted(games.items(), key=lambda entry: -mean_score(entry[1])))


def clearly_ahead(
    games: GamesByAgent, by: Callable[[GameRecord], float] = lambda record: record.score
) -> set[tuple[str, str]]:
    return clear_pairs({agent: map(by, records) for agent, records in games.items()})


def median_game(
    records: Iterable[GameRecord], by: Callable[[GameRecord], float] = lambda r: r.score
) -> GameRecord:
    ordered = sorted(records, key=by)
    return ordered[len(ordered) // 2]


def surviving(records: list[GameRecord], tick: int) -> Estimate:
    """The percentage alive after a tick.

    Games are censored only at the limit, and all at once, so this is the Kaplan-Meier estimate.
    """
    return percentage(sum(r.censored or r.ticks > tick for r in records), len(records))


def possible_range(records: list[GameRecord], quantity: str) -> Interval:
    """The lowest and highest value that a quantity can take in these games."""
    return bounds_of(records[0].trial.settings).get(quantity, NOT_NEGATIVE)


def lifetime(records: list[GameRecord]) -> Estimate:
    """The mean number of seconds alive, up to the limit."""
    ticks = mean((record.ticks for record in records), possible_range(records, "ticks"))
    return ticks.scaled(records[0].trial.settings.tick_seconds)


def time_series(records: list[GameRecord], quantity: str) -> list[Estimate]:
    """A quantity's mean at each sampled tick, over the games that lasted that long."""
    by_tick = np.transpose([record.time_series[quantity] for record in records])
    return [mean(values, possible_range(records, quantity)) for values in by_tick]


def coverage(records: list[GameRecord]) -> Estimate:
    """The area really covered as a percentage of N q^2, in the second half of each game."""
    means = [(record.late_mean["covered"], record.late_mean["pressure"]) for record in records]
    covered, pressure = np.transpose(means)
    return share(covered, pressure)


def places_of(agents: list[str], clear: set[tuple[str, str]]) -> dict[str, str]:
    """Each agent's place, or the range of places that the `clear` pairs leave open."""
    beats, beaten = Counter(better for better, _ in clear), Counter(worse for _, worse in clear)
    ranges = {agent: (1 + beaten[agent], len(agents) - beats[agent]) for agent in agents}
    return {agent: f"{a} to {b}" if a < b else str(a) for agent, (a, b) in ranges.items()}


def score_table(study: Study) -> Iterator[Row]:
    places = places_of(list(study.everyone), clearly_ahead(study.everyone))
    for agent, records in ranked(study.everyone).items():
        yield {
            "agent": agent,
            "place": places[agent],
            "score": mean((record.score for record in records), ANY),
            "score a second": mean(
                (quotient(record.score, record.seconds) for record in records), ANY
            ),
            "worst game": min(records, key=lambda record: record.score),
            "median game": median_game(records),
            "best game": max(records, key=lambda record: record.score),
        }


def survival_table(study: Study) -> Iterator[Row]:
    causes = DEATHS | FAULTS if study.players else DEATHS
    for agent, records in ranked(study.everyone).items():
        ends = [record.end for record in records]
        yield {
            "agent": agent,
            "seconds alive, up to the limit": lifetime(records),
            "censored %": surviving(records, study.plan.ticks),
            **{f"{how} %": percentage(ends.count(end), len(ends)) for end, how in causes.items()},
            "shortest game": min(records, key=lambda record: record.ticks),
        }


def drift_table(study: Study) -> Iterator[Row]:
    for agent, records in ranked(study.everyone).items():
        drifts = {
            f"{name} a minute": mean((r.drift[name] for r in records), ANY) for name in QUANTITIES
        }
        yield {"agent": agent, **drifts}


def area_table(study: Study) -> Iterator[Row]:
    for agent, records in ranked(study.everyone).items():
        levels = {
            name: mean((r.late_mean[name] for r in records), possible_range(records, name))
            for name in QUANTITIES[1:]
        }
        yield {"agent": agent, **levels, "covered % of pressure": coverage(records)}


def time_series_table(study: Study) -> Iterator[Row]:
    for agent, records in ranked(study.everyone).items():
        series = {name: time_series(records, name) for name in QUANTITIES}
        for sample, tick in enumerate(sample_ticks(study.settings)):
            means = {name: estimates[sample] for name, estimates in series.items()}
            yield {"agent": agent, "tick": tick, "alive %": surviving(records, tick), **means}


def game_rows(records: Iterable[GameRecord]) -> Iterator[Row]:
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
    for records in study.everyone.values():
        for record, row in zip(records, game_rows(records), strict=True):
            yield row | {"replay": record}
