"""The Sneks games as Python objects."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from snakery.bots.api import Encoder
from snakery.core.compiler.jit import Words
from snakery.core.moves import Point
from snakery.errors import InputError
from snakery.frame import Color, Figure
from snakery.rules.batch_loops import Flags, Numbers, sole_best
from snakery.rules.game import Game
from snakery.rules.sneks import position
from snakery.rules.sneks.as_seen import as_seen
from snakery.rules.sneks.extras import write_extras
from snakery.rules.sneks.kernels import SHOWN_MEASURES, add_scores
from snakery.rules.sneks.message_format import EXTRAS, FIRST_RIVAL, HEADER, SUMMARY
from snakery.rules.sneks.scoring import MEASURES, Criteria, NormalizedScore, Score, normalize_game
from snakery.rules.sneks.settings import Config
from snakery.rules.sneks.spec import Sneks
from snakery.rules.sneks.state import (
    CAUSES,
    FAULT,
    FOOD,
    LARGEST_ASTEROID,
    SNEK,
    SNEKS,
    blank,
    cells_of,
    entity_table,
    sneks_of,
)
from snakery.rules.sneks.vision import brief
from snakery.rules.standing import Bounds, Standing, shown_measure

DRAWN = [
    *("kind", "head", "length", "facing", "size", "distance", "steps"),
    *("ended", "cause", "crashed", "crash_cell"),
]
MANY_SNEKS = 16
MEASURE_FIELDS = {"Length": "size", "Distance": "distance", "Age": "steps"}
"""Where the entity table keeps each measure that a snek can be drawn with."""


class SneksGame(Game):
    """Points are (x, y) from the bottom left, as in the Sneks API."""

    _header = SNEKS
    spec: Sneks
    settings: Config

    @property
    def weights(self) -> dict[str, float]:
        """What each measure that is scored counts for."""
        return self.settings.score_weights.counted(self.spec.criteria)

    @property
    def measure(self) -> str:  # type: ignore[override]
        return shown_measure(self.weights)

    @property
    def has_momentum(self) -> bool:  # type: ignore[override]
        return self.settings.snek.has_momentum

    def encoder(self) -> Encoder:
        return SneksEncoder(self)

    def position(self, seat: int = 0) -> str:
        return position.position_of(self, self._checked_seat(seat))

    def seen_by(self, seat: int) -> Words | None:
        if not self.settings.snek.extras:
            return None
        seen = np.empty_like(self.state)
        as_seen(self.state, self._checked_seat(seat), seen)
        return seen

    def playing(self) -> Sequence[int]:
        return [seat for seat, ended in enumerate(self._ended.tolist()) if not ended]

    @property
    def alive(self) -> list[bool]:
        return [not ended for ended in self._ended.tolist()]

    @property
    def bodies(self) -> list[list[Point]]:
        """Each seat's cells, the head first."""
        return [self.points_of(seat) for seat in range(self.seats)]

    @property
    def food(self) -> list[Point]:
        rows = self._entities
        return self._points(rows["head"][(rows["kind"] == FOOD) & (rows["ended"] == 0)].tolist())

    def figures(self, names: Sequence[str]) -> Sequence[Figure]:
        colors, sight = self.settings.graphics.colors, self.settings.snek.vision_range
        figures, shown = [], self.measure
        # As plain Python, since each read of a NumPy record costs as much as a whole tick.
        for index, fields in enumerate(self._entities[DRAWN].tolist()):
            row = dict(zip(DRAWN, fields, strict=False))
            if row["kind"] == SNEK:
                label = names[index], colors.of_seat(index)
            elif row["kind"] == FOOD:
                label = "Food", colors.food
            else:
                label = "Asteroid", colors.asteroid
            figures.append(figure_of(self.state, index, row, *label, shown, sight))
        return figures

    def standings(self) -> list[Standing]:
        rows = self._entities[: self.seats]
        scores = normalized_scores([""] * self.seats, rows)
        return standings_of(rows, scores, self.spec.criteria, self.done, self.settings)

    def _outcomes(self, states: Words, done: Flags) -> tuple[Numbers, Flags]:
        weights = np.array([self.weights.get(measure, 0.0) for measure in MEASURES])
        scores = np.zeros((len(states), self.seats))
        add_scores(states, weights, scores)
        return scores, sole_best(scores) & done[:, None]

    def bounds(self) -> Bounds:
        return bounds_of(self.settings, self.spec.criteria)

    def points_of(self, index: int) -> list[Point]:
        """The cells of an entity: the sneks come first, then the food, then the asteroids."""
        return self._points(cells_of(self.state, index, self._entities["length"][index]))

    def _points(self, cells: list[int]) -> list[Point]:
        width, top = self.width, self.height - 1
        return [(cell % width, top - cell // width) for cell in cells]

    def _adopt(self, state: Words) -> None:
        super()._adopt(state)
        self._entities = entity_table(state)
        self._ended = self._entities["ended"][: self.seats]

    def blank_state(self) -> Words:
        world, snek = self.settings.world, self.settings.snek
        asteroids = getattr(world, "asteroid_count", 0)
        cells, rock = world.columns * world.rows, asteroids * LARGEST_ASTEROID
        if self.seats + world.food_count + rock > cells:
            others = f"{world.food_count} food" + f" and {asteroids} asteroids" * bool(asteroids)
            raise InputError(
                f"A {world.columns} x {world.rows} board is too small for {self.seats} sneks, "
                f"{others}: raise world.columns and world.rows, or have fewer."
            )
        saved = position.read(self.settings) if self.settings.position else None
        # At least half of a snek's segments were laid on cells that nothing else claimed, so
        # bodies need at most two nodes a cell. The rest is for what one tick sweeps.
        nodes = 2 * cells + world.food_count + (2 * self.seats + rock) * (snek.top_speed + 1)
        entities = self.seats + world.food_count + asteroids
        nodes += saved.segments if saved else 0
        mapped = self.seats >= MANY_SNEKS and not asteroids
        state = blank(self.settings, entities, nodes, world.food_count, mapped)
        header = sneks_of(state)
        header.count, header.seats, header.growth = entities, self.seats, self.spec.growth
        header.foods, header.asteroids = world.food_count, asteroids
        header.shown_measure = SHOWN_MEASURES.index(self.measure)
        if saved:
            position.lay_out(state, saved, self.settings)
            self.you = saved.you
        return state

    def _is_over(self) -> bool:
        return bool(self._board["over"])

    def _facts(self) -> list[Any]:
        rows = self._entities
        numbers = [rows[field] for field in ("size", "vx", "vy", "steps", "ended", "crashes")]
        lengths = enumerate(rows["length"].tolist())
        return [*numbers, *(cells_of(self.state, index, length) for index, length in lengths)]


class SneksEncoder:
    """It writes each bot's briefing, with the parts that the bot has asked for."""

    def __init__(self, game: Any) -> None:
        self._game = game
        self._words = np.empty(0, np.int32)
        self._state = None

    def __call__(self, seat: int, wanted: int, /) -> bytes:
        state = self._game.state
        if state is not self._state:  # a custom world's state grows as entities join
            # The grid and the nodes lie before the table, and a sighting lists no more than them.
            self._words = np.empty(HEADER + int(sneks_of(state)["entities"]) + SUMMARY, np.int32)
            self._state, self._view = state, self._words.data
        briefing = self._view[: brief(state, seat, wanted, self._words)].tobytes()
        if wanted & EXTRAS and self._game.settings.snek.extras:
            extras = np.empty(FIRST_RIVAL + len(state), np.int32)
            end, summary = write_extras(state, seat, self._game.ticks, extras), -4 * SUMMARY
            return briefing[:summary] + extras[:end].tobytes() + briefing[summary:]
        return briefing


def bounds_of(config: Config, criteria: Criteria) -> Bounds:
    ticks = dict.fromkeys(["ticks", "age", "crashes"], (0, config.turn_limit))
    best = sum(config.score_weights.counted(criteria).values())
    return {"score": (0, best), "length": (1, math.inf), **ticks}


def normalized_scores(names: Sequence[str], rows: Any) -> list[NormalizedScore]:
    """The scores of the sneks in these rows of the entity table."""
    raw = rows[["steps", "crashes", "size", "distance"]].tolist()
    scores = [Score(name, *measures) for name, measures in zip(names, raw, strict=True)]
    return normalize_game(scores, (rows["deaths"][:, FAULT] > 0).tolist())


def standings_of(
    rows: Any, scores: Sequence[NormalizedScore], criteria: Criteria, over: bool, config: Config
) -> list[Standing]:
    """A snek wins by having the highest total alone."""
    weights = config.score_weights
    # A new life starts at length 1.
    score_can_fall = config.snek.respawn and "length" in weights.counted(criteria)
    totals = [weights.total(score, criteria) for score in scores]
    best = max(totals, default=0.0)
    sole_best = over and len(totals) > 1 and totals.count(best) == 1
    fates = zip(
        rows["ended"].tolist(), rows["cause"].tolist(), rows["deaths"].tolist(), strict=True
    )
    return [
        Standing(
            end=CAUSES[cause] if ended else "limit" if over else None,
            won=sole_best and total == best,
            measures={
                "score": total,
                "length": score.raw.length,
                "ticks": score.raw.age,
                "age": score.raw.age,
                "distance": score.raw.distance,
                "crashes": score.raw.crashes,
            },
            normalised=weights.parts(score, criteria),
            deaths={name: count for name, count in zip(CAUSES, deaths, strict=True) if count},
            counts_last=score_can_fall and bool(ended) and cause == FAULT,
        )
        for score, total, (ended, cause, deaths) in zip(scores, totals, fates, strict=True)
    ]


def figure_of(
    state: Words, index: int, row: Any, name: str, color: Color, shown: str, sight: int
) -> Figure:
    """An entity as it is drawn."""
    length = row["length"]
    cells = (int(row["head"]),) if length == 1 else tuple(cells_of(state, index, length))
    if row["kind"] == FOOD:
        return Figure("food", name, color, () if row["ended"] else cells)
    if row["kind"] != SNEK:
        return Figure("obstacle", name, color, cells)
    return Figure(
        "snake",
        name,
        color,
        cells,
        heading=int(row["facing"]),
        score=round(float(row[MEASURE_FIELDS[shown]])),
        end=CAUSES[row["cause"]] if row["ended"] else None,
        crash=int(row["crash_cell"]) if row["crashed"] else None,
        sight=sight,
        crash_cause=CAUSES[row["cause"]] if row["crashed"] and not row["ended"] else None,
    )
