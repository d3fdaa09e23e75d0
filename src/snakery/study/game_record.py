"""The measurements that a study takes from one game."""

import re
import zlib
from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from snakery.core.compiler.jit import Words, kernel
from snakery.replay import Replay
from snakery.rules.serpent.game import SerpentGame
from snakery.rules.serpent.settings import BONUS, FOOD, FRAGILE, HAZARD, KINDS, SerpentSettings
from snakery.rules.serpent.spec import Serpent
from snakery.rules.serpent.state import details_at, serpent_of
from snakery.rules.serpent.step import step
from snakery.stats import Numbers
from snakery.storage.output_folder import REPLAYS
from snakery.study.estimates import quotient
from snakery.study.plan import Trial

WALL_KINDS = KINDS[FRAGILE:HAZARD]
OBSTACLES = {"wall": slice(FRAGILE, HAZARD), "hazard": slice(HAZARD, None)}
QUANTITIES = ("score", "length", "thickness", "pressure", "covered")
SAMPLES = 60
MAX_NAME = 64

Trace = NDArray[np.int64]
"""Row t is the game after t ticks. The columns from HITS on count the hits of each kind."""
SCORE, LENGTH, THICKNESS, COVERED, HUNGER, HITS = range(6)


@dataclass(frozen=True)
class GameRecord:
    trial: Trial
    end: str
    ticks: int
    final: dict[str, int]
    """The value of each of the QUANTITIES at the end of the game."""
    time_series: dict[str, Numbers]
    """Their values at `sample_ticks`, with NaN once the game is over."""
    late_mean: dict[str, float]
    """Their means over the second half of the game."""
    drift: dict[str, float]
    """Their slopes over the second half of the game, per minute of game time."""
    hits: dict[str, int]
    walls_drawn: dict[str, int]
    trims: dict[str, Numbers]
    """For walls and for hazards, a row for each thickness: hits, points, segments and cells."""
    meal_gaps: Counter[int]
    """How often each number of ticks passed from one meal to the next."""
    longest_hunger: int
    equations_hold: bool
    overflows: int
    """Ticks in which the snake covered more than N q^2 cells."""
    replay: bytes
    first_wall: dict[int, int]
    """For each thickness, the last tick before the snake first hit a wall at that thickness."""

    @property
    def score(self) -> int:
        return self.final["score"]

    @property
    def censored(self) -> bool:
        return self.end == "limit"

    @property
    def seconds(self) -> float:
        return self.ticks * self.trial.settings.tick_seconds

    @property
    def link(self) -> str:
        """The replay's path in the study's folder. A hash tells agents and settings apart."""
        agent = re.sub(r"[^a-z0-9]+", "-", self.trial.agent.lower())[:MAX_NAME].strip("-")
        rules = zlib.crc32(repr((self.trial.agent, self.trial.settings)).encode())
        return f"{REPLAYS}/{agent}-{self.trial.number + 1:04}-{rules:08x}.replay"


def sample_ticks(settings: SerpentSettings) -> list[int]:
    limit = settings.max_ticks or 0
    return sorted({limit * sample // SAMPLES for sample in range(SAMPLES + 1)})


def measure(trial: Trial, replay: bytes) -> GameRecord:
    """Play a replay again, and measure its game tick by tick."""
    game = Serpent().new(trial.settings, trial.seed)
    # A bot's failure is a move that takes no tick.
    trace = trace_of(game, Replay.from_bytes(replay).moves)[: game.ticks + 1]
    settings = trial.settings
    pressure = trace[:, LENGTH] * trace[:, THICKNESS] ** 2
    columns = (*trace[:, [SCORE, LENGTH, THICKNESS]].T, pressure, trace[:, COVERED])
    series = dict(zip(QUANTITIES, columns, strict=True))
    late = {name: values[game.ticks // 2 :] for name, values in series.items()}
    sampled = np.array(sample_ticks(settings))
    meals = np.flatnonzero(np.diff(trace[:, HITS + FOOD] + trace[:, HITS + BONUS])) + 1
    return GameRecord(
        trial=trial,
        end=str(game.end),
        ticks=game.ticks,
        final={name: int(values[-1]) for name, values in series.items()},
        time_series={
            name: np.where(sampled <= game.ticks, values.take(sampled, mode="clip"), np.nan)
            for name, values in series.items()
        },
        late_mean={name: float(values.mean()) for name, values in late.items()},
        drift={name: _slope(values) * 60 / settings.tick_seconds for name, values in late.items()},
        hits=game.hits,
        walls_drawn=game.walls_drawn,
        trims=_trims(trace, settings.max_thickness),
        meal_gaps=Counter(np.diff(meals, prepend=0).tolist()),
        longest_hunger=int(trace[:, HUNGER].max()),
        equations_hold=equations_hold(game),
        overflows=int(np.count_nonzero(trace[:, COVERED] > pressure)),
        replay=replay,
        first_wall=_first_walls(trace),
    )


def trace_of(game: SerpentGame, moves: bytes) -> Trace:
    """Play the moves in `game`, which must be at its start, and trace them."""
    rows = np.empty((len(moves) + 1, HITS + len(KINDS)), np.int64)
    _fill_trace(game.state, np.frombuffer(moves, np.uint8).astype(np.int32), rows)
    game.refresh()
    return rows


@kernel
def _fill_trace(state: Words, moves: Words, rows: Trace) -> None:
    game = serpent_of(state)
    hits = details_at(state, game.details).hits
    for tick in range(len(rows)):
        if tick:
            step(state, moves[tick - 1])
        row = rows[tick]
        row[SCORE], row[LENGTH], row[THICKNESS] = game.score, game.length, game.thickness
        row[COVERED], row[HUNGER] = game.covered, game.hunger
        for kind in range(len(hits)):
            row[HITS + kind] = hits[kind]


def _slope(values: Trace) -> float:
    """The least-squares slope, per tick."""
    time = np.arange(len(values)) - (len(values) - 1) / 2
    return quotient(float((time * (values - values[0])).sum()), float((time * time).sum()))


def _trims(trace: Trace, max_thickness: int) -> dict[str, Numbers]:
    """The losses seen in the ticks in which the head hit that obstacle and nothing else."""
    change = np.diff(trace, axis=0)
    hit, trims = change[:, HITS:], {}
    items = hit.sum(axis=1)
    for obstacle, kinds in OBSTACLES.items():
        ticks = np.flatnonzero((items > 0) & (hit[:, kinds].sum(axis=1) == items))
        losses = np.column_stack([items[ticks], -change[ticks][:, [SCORE, LENGTH, COVERED]]])
        trims[obstacle] = np.zeros((max_thickness, losses.shape[1]))
        np.add.at(trims[obstacle], trace[ticks, THICKNESS] - 1, losses)
    return trims


def _first_walls(trace: Trace) -> dict[int, int]:
    ticks = np.flatnonzero(np.diff(trace[:, HITS:][:, OBSTACLES["wall"]].sum(axis=1)))
    thicknesses, firsts = np.unique(trace[ticks, THICKNESS], return_index=True)
    return dict(zip(thicknesses.tolist(), ticks[firsts].tolist(), strict=True))


def equations_hold(game: SerpentGame) -> bool:
    """Whether the score and the length are exactly what the items that were hit add up to."""
    hits = list(zip(game.hits.values(), game.settings.effects, strict=True))
    score = sum(count * effect.points for count, effect in hits)
    growth = sum(count * effect.segments for count, effect in hits)
    return (game.score, game.length) == (score, game.settings.start_length + growth + game.absorbed)
