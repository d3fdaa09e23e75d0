"""Fitness functions, which turn `GameResults` into a number for each game."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from snakery.core.end_reasons import SELF, STARVED, WALL
from snakery.errors import InputError
from snakery.evolve.game_loop import GameStats
from snakery.settings import setting
from snakery.stats import Numbers

Counts = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
LARGE = 10**9


class GameResults(NamedTuple):
    """How games went. Each array has a row for each brain, and a column for each of its games."""

    ticks: Counts
    """The ticks in which the snake was playing."""
    toward: Counts
    """Steps that brought the nearest food nearer, meals included."""
    away: Counts
    """All other steps, except a fatal one."""
    spare: Counts
    """The ticks that were left before starving, summed over the meals."""
    score: Numbers
    """The game's score, as `snakery run` reports it."""
    length: Counts
    won: Flags
    hit_wall: Flags
    hit_itself: Flags
    starved: Flags
    cells: int
    """The number of cells on the board."""
    rival_score: Numbers
    """The mean score of the others on the board, or 0 if there are none."""

    @classmethod
    def of(cls, stats: GameStats, cells: int) -> "GameResults":
        fields = {name: stats[name] for name in (*cls._fields[:7], "rival_score")}
        wall, itself, starved = (stats["end"] == end for end in (WALL, SELF, STARVED))
        return cls(**fields, hit_wall=wall, hit_itself=itself, starved=starved, cells=cells)


Fitness = Callable[[GameResults], Any]
"""A fitness function. Setting `uses_steps = False` saves time, and gives it 0 for `toward`, `away`
and `spare`."""


@dataclass(frozen=True)
class Classroom:
    """The fitness of the `ga` recipe: points for each step and meal, less a penalty for a crash."""

    toward: float = setting(5, "for a step toward the food", -LARGE, LARGE)
    away: float = setting(-1, "for a step away from it", -LARGE, LARGE)
    meal: float = setting(2, "for each tick left on the timer at a meal", -LARGE, LARGE)
    wall: float = setting(-5, "for hitting a wall", -LARGE, LARGE)
    itself: float = setting(-1, "for hitting itself", -LARGE, LARGE)

    def __call__(self, games: GameResults) -> Any:
        steps = self.toward * games.toward + self.away * games.away
        crash = self.wall * games.hit_wall + self.itself * games.hit_itself
        return steps + self.meal * games.spare + crash


@dataclass(frozen=True)
class FillQuickly:
    """The share of the board that was filled, and a bonus for a win.

    Haste pays only in a win, or a snake would learn to die early. `haste_from` and `easy_pace`
    keep it from learning to gamble.
    """

    steepness: float = setting(1, "the power to which the filled share is raised", 0, 100)
    win: float = setting(1, "for filling the board", 0, LARGE)
    haste: float = setting(1, "more for a win, times 1 - moves / cells squared", 0, LARGE)
    haste_from: float = setting(0.9, "haste counts once this share of games is won", 0, 1)
    easy_pace: float = setting(0, "moves / cells squared below which haste earns no more", 0, 1)

    uses_steps = False

    def __call__(self, games: GameResults) -> Any:
        filled = (games.length / games.cells) ** self.steepness
        pace = 1 - np.clip(games.ticks / games.cells**2, self.easy_pace, 1)
        haste = self.haste if games.won.mean() >= self.haste_from else 0
        return filled + games.won * (self.win + haste * pace)


@dataclass(frozen=True)
class Lead:
    """The game's own score, less the rivals' mean. A longer life breaks ties."""

    win: float = setting(0, "more for a win", -LARGE, LARGE)
    life: float = setting(0.1, "the most that a long life adds", -LARGE, LARGE)

    uses_steps = False

    def __call__(self, games: GameResults) -> Any:
        life = games.ticks / (games.ticks + games.cells)
        return games.score - games.rival_score + self.win * games.won + self.life * life


def evaluate_fitness(fitness: Fitness, games: GameResults) -> Numbers:
    """Each brain's mean fitness over its games."""
    values = np.asarray(fitness(games), float)
    if values.shape != games.ticks.shape or not np.isfinite(values).all():
        raise InputError(
            "A fitness must return a finite number for each game, as `games.score` does: an array "
            f"of shape {games.ticks.shape}."
        )
    means: Numbers = values.mean(axis=1)
    return means
