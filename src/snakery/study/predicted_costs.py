"""Comparing the costs of walls and meals that the settings predict with those measured."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from snakery.rules.serpent.settings import SerpentSettings
from snakery.stats import Numbers
from snakery.study.estimates import Estimate, mean, ratio, share
from snakery.study.game_record import OBSTACLES, WALL_KINDS, GameRecord
from snakery.study.play import Study
from snakery.study.prices import price
from snakery.study.score_tables import ranked
from snakery.study.table_rows import Row


class Losses(NamedTuple):
    """What obstacles cost. Each array has a total for each seed."""

    hits: Numbers
    points: Numbers
    segments: Numbers
    cells: Numbers


def losses(series: list[list[GameRecord]], obstacle: str, thickness: int | None = None) -> Losses:
    """Add up the losses by seed, since games that share a seed are not independent."""
    by_seed = np.sum([[record.trims[obstacle] for record in own] for own in series], axis=0)
    return Losses(*(by_seed[:, thickness - 1] if thickness else by_seed.sum(axis=1)).T)


def wall_mix(series: list[list[GameRecord]], counted: str) -> dict[str, Estimate]:
    """Each kind's percentage of the walls in a record's `hits` or `walls_drawn`."""
    counts = [[[getattr(r, counted)[kind] for kind in WALL_KINDS] for r in own] for own in series]
    by_seed = np.sum(counts, axis=0)
    kinds = zip(WALL_KINDS, by_seed.T, strict=True)
    return {kind: share(own, by_seed.sum(axis=1)) for kind, own in kinds}


def ticks_to_food(settings: SerpentSettings) -> float:
    """The expected distance to the nearest of freshly drawn foods, from the centre."""
    across, down = (abs(np.arange(side) - side // 2) for side in (settings.width, settings.height))
    cells_at = np.bincount(np.add.outer(across, down).ravel())[1:]
    beyond = 1 - cells_at.cumsum() / cells_at.sum()
    return 1 + float((beyond**settings.foods).sum())


def total_meal_gaps(records: list[GameRecord]) -> Counter[int]:
    return sum((record.meal_gaps for record in records), Counter())


def accounts_table(study: Study) -> Iterator[Row]:
    settings, everyone = study.settings, list(study.ladder.values())

    def line(quantity: str, predicted: float, measured: Estimate) -> Row:
        return {"quantity": quantity, "predicted": predicted, "measured": measured}

    for counted, verb in (("walls_drawn", "drawn"), ("hits", "hit")):
        for kind, part in wall_mix(everyone, counted).items():
            yield line(f"{kind}, % of walls {verb}", 100 * getattr(settings, kind).odds, part)
    for name in OBSTACLES:
        cost, lost = price(settings, name), losses(everyone, name)
        yield line(f"points a {name}", cost.points, ratio(lost.points, lost.hits))
        yield line(f"segments a {name}", cost.segments, ratio(lost.segments, lost.hits))
        measured = ratio(lost.points, lost.segments)
        yield line(f"points a segment on {name}s", cost.points_per_segment, measured)
    cost, lost = price(settings, "wall"), losses(everyone, "wall")
    for name, reward in (("food", settings.food), ("bonus", settings.bonus)):
        net = ratio(lost.points, lost.segments).scaled(-reward.segments, reward.points)
        predicted = reward.points - reward.segments * cost.points_per_segment
        yield line(f"net points a {name}, at steady length", predicted, net)


def wall_table(study: Study) -> Iterator[Row]:
    for agent, records in ranked(study.everyone).items():
        lost = losses([records], "wall")
        yield {
            "agent": agent,
            "walls a game": mean(sum(r.hits[kind] for kind in WALL_KINDS) for r in records),
            **{f"{kind} %": part for kind, part in wall_mix([records], "hits").items()},
            "points a wall": ratio(lost.points, lost.hits),
            "segments a wall": ratio(lost.segments, lost.hits),
            "hazards a game": mean(record.hits["hazard"] for record in records),
        }


def thickness_table(study: Study) -> Iterator[Row]:
    for obstacle in OBSTACLES:
        cost = price(study.settings, obstacle).points_per_segment
        for thickness in range(1, study.settings.max_thickness + 1):
            lost = losses(list(study.ladder.values()), obstacle, thickness)
            yield {
                "obstacle": obstacle,
                "thickness": thickness,
                "hits": int(lost.hits.sum()),
                "predicted points a segment": cost,
                "points a segment": ratio(lost.points, lost.segments),
                "predicted points a cell": cost / thickness**2,
                "points a cell of pressure": ratio(lost.points, lost.segments * thickness**2),
                "points a cell really freed": ratio(lost.points, lost.cells),
            }


def meal_table(study: Study) -> Iterator[Row]:
    tick, clock = study.settings.tick_seconds, study.settings.starve_after
    for agent, records in ranked(study.everyone).items():
        meals = np.array([record.meal_gaps.total() for record in records], np.float64)
        gaps = [record.meal_gaps.items() for record in records]
        waited = np.array([sum(gap * n for gap, n in own) for own in gaps], np.float64)
        late = np.array([sum(n for gap, n in own if 2 * gap > clock) for own in gaps])
        hungriest = max(records, key=lambda record: record.longest_hunger)
        yield {
            "agent": agent,
            "predicted seconds a meal": ticks_to_food(study.settings) * tick,
            "seconds a meal": ratio(waited, meals).scaled(tick),
            "meals after half the clock %": share(late, meals) if clock else Estimate(),
            "longest seconds unfed": hungriest.longest_hunger * tick,
            "hungriest game": hungriest,
        }
