"""Comparing the controllers that hold each measure, on seeds that did not tune them."""

from collections.abc import Iterator

import numpy as np

from snakery.stats import ANY, Numbers
from snakery.study.estimates import Estimate, clear_pairs, mean, share
from snakery.study.game_record import QUANTITIES, GameRecord
from snakery.study.play import Study
from snakery.study.score_tables import game_rows, places_of, possible_range, surviving
from snakery.study.table_rows import Row
from snakery.study.thesis_design import MEASURES, THESIS


def seed_scores(study: Study) -> dict[str, Numbers]:
    """Each controller's score on each seed, as the mean over the kinds of game."""
    return {
        name: np.mean([[record.score for record in own] for own in series], axis=0)
        for name, series in _by_controller(study).items()
    }


def lead(first: list[GameRecord], second: list[GameRecord]) -> Estimate:
    return mean((a.score - b.score for a, b in zip(first, second, strict=True)), ANY)


def kinds_that_test(study: Study, measure: str) -> list[str]:
    """The kinds of game in which a controller mostly has to hold its level while it is thick.

    Below its level it only grows, and at thickness 1 all the measures are the same.
    """
    level = study.thesis.chosen[measure].level(study.settings)

    def holds(record: GameRecord) -> bool:
        length, thickness, pressure, covered = (record.late_mean[name] for name in QUANTITIES[1:])
        held = dict(zip(MEASURES, (length, length * thickness, pressure, covered), strict=True))
        return thickness > 1 and held[measure] >= level

    return [
        kind
        for kind, games in study.thesis.games.items()
        if 2 * sum(map(holds, games[measure])) > len(games[measure])
    ]


def overall_table(study: Study) -> Iterator[Row]:
    scores, games = seed_scores(study), _by_controller(study)
    places = places_of(list(scores), clear_pairs(scores))
    for name in sorted(scores, key=lambda name: -scores[name].mean()):
        lived = np.sum([[record.censored for record in own] for own in games[name]], axis=0)
        yield {
            "holds": name,
            "place": places[name],
            "score": mean(scores[name], ANY),
            "lead over N q²": mean(scores[name] - scores[THESIS], ANY),
            "censored %": share(lived, np.full(len(lived), len(games[name]))),
            "agent": games[name][0][0].trial.agent,
        }


def kind_table(study: Study) -> Iterator[Row]:
    for kind, games in study.thesis.games.items():
        for name, records in games.items():
            yield {
                "thickness": kind,
                "holds": name,
                "score": mean((record.score for record in records), ANY),
                "lead over N q²": lead(records, games[THESIS]),
                "censored %": surviving(records, study.plan.sweep_ticks),
                **{
                    what: mean((r.late_mean[what] for r in records), possible_range(records, what))
                    for what in ("length", "covered", "pressure")
                },
            }


def tuning_table(study: Study) -> Iterator[Row]:
    thesis = study.thesis
    for name, chosen in thesis.chosen.items():
        for one, score in thesis.tuning.items():
            if one.measure == name:
                options = {"high": one.high, "price": one.price}
                yield {"holds": name, **options, "score": score, "chosen": int(one == chosen)}


def chosen_at_edge(study: Study) -> list[str]:
    """The measures whose best level is the lowest or highest tried, so a better may lie beyond."""
    tried = study.thesis.tuning
    levels = {name: [c.high for c in tried if c.measure == name] for name in study.thesis.chosen}
    chosen = study.thesis.chosen.items()
    return [name for name, one in chosen if one.high in (min(levels[name]), max(levels[name]))]


def game_table(study: Study) -> Iterator[Row]:
    for kind, games in study.thesis.games.items():
        for name, records in games.items():
            yield from ({"kind": kind, "holds": name, **row} for row in game_rows(records))


def _by_controller(study: Study) -> dict[str, list[list[GameRecord]]]:
    kinds = list(study.thesis.games.values())
    return {name: [games[name] for games in kinds] for name in (kinds[0] if kinds else ())}
