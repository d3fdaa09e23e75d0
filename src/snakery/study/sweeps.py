"""Testing whether the ranking survives other thresholds for the controller, or other settings."""

from collections.abc import Iterator
from typing import NamedTuple

from snakery.stats import ANY
from snakery.study.estimates import mean
from snakery.study.play import GamesByAgent, Study
from snakery.study.score_tables import clearly_ahead, game_rows, mean_score, ranked, surviving
from snakery.study.table_rows import Row
from snakery.study.thesis_design import CONTROLLER

BASELINE = "unchanged"


class Reversal(NamedTuple):
    """Two agents that the ladder and the baseline both order clearly, and that a variant swaps."""

    winner: str
    loser: str
    clear: bool


def reversals(study: Study, variant: GamesByAgent) -> list[Reversal]:
    clear = clearly_ahead(variant)
    return [
        Reversal(worse, better, (worse, better) in clear)
        for better, worse in sorted(clearly_ahead(study.ladder) & clearly_ahead(study.baseline))
        if mean_score(variant[worse]) > mean_score(variant[better])
    ]


def threshold_variants(study: Study) -> dict[str, GamesByAgent]:
    """The baseline, with the controller's games replaced."""
    return {spec: study.baseline | {CONTROLLER: own} for spec, own in study.thresholds.items()}


def place(agent: str, games: GamesByAgent) -> int:
    return 1 + sum(mean_score(other) > mean_score(games[agent]) for other in games.values())


def place_table(study: Study) -> dict[str, dict[str, int]]:
    """Each agent's place by mean score, under each change of the settings."""
    agents, variants = ranked(study.baseline), {BASELINE: study.baseline} | study.variants
    return {label: {a: place(a, games) for a in agents} for label, games in variants.items()}


def threshold_table(study: Study) -> Iterator[Row]:
    for spec, games in threshold_variants(study).items():
        records = games[CONTROLLER]
        pairs = zip(records, study.baseline[CONTROLLER], strict=True)
        yield {
            "thresholds": spec.partition(":")[2],
            "score": mean((record.score for record in records), ANY),
            "gain over its own": mean((varied.score - own.score for varied, own in pairs), ANY),
            "pressure": mean(record.late_mean["pressure"] for record in records),
            "censored %": surviving(records, study.plan.sweep_ticks),
            "place": place(CONTROLLER, games),
        }


def setting_table(study: Study) -> Iterator[Row]:
    for label, games in ({BASELINE: study.baseline} | study.variants).items():
        found = reversals(study, games)
        leader, records = next(iter(ranked(games).items()))
        yield {
            "settings": label,
            "leader": leader,
            "its score": mean((record.score for record in records), ANY),
            "pairs reversed": len(found),
            "clearly reversed": sum(reversal.clear for reversal in found),
        }


def sweep_game_table(study: Study) -> Iterator[Row]:
    for label, games in ({BASELINE: study.baseline | study.thresholds} | study.variants).items():
        for records in games.values():
            yield from ({"settings": label, **row} for row in game_rows(records))
