"""How each option matters: a smooth curve through the trials, and its picture.

The curves add up to a candidate's score, less the mean of its generation. They are fitted together
by Bayesian regression, in which each learns its own smoothness, so that noise alone leaves it flat.
"""

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct

from snakery.stats import Numbers, t_quantile
from snakery.tuning.games import Trial
from snakery.tuning.ranges import Range

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PIECES, POINTS, FITTING_STEPS = 12, 25, 50
BEND = 0.3
"""A curve keeps its slope for about this share of the range."""
LEAST_PRIOR = 1.0
"""A slope's variance, in units of the scores'. With none, a flat curve would look certain."""
COLUMNS = 3
GREEN, PALE, DARK, GREY, RED = "#1f9a55", "#d3eddb", "#1c2420", "#8a968f", "#c8402f"


class Effect(Struct):
    """What one option's values gain over its tuned value, as far as the trials can tell."""

    range: Range
    values: list[float]
    """The values at which the curve is drawn, which span those that were tried."""
    gains: list[float]
    errors: list[float]
    """The half-width of each gain's 95% interval."""
    trials: list[float]
    """The gain of each trial with a score, once the other options' effects are taken out."""

    @property
    def size(self) -> float:
        return max(self.gains) - min(self.gains)

    @property
    def is_clear(self) -> bool:
        return any(abs(gain) > error for gain, error in zip(self.gains, self.errors, strict=True))


def effects_of(
    ranges: Sequence[Range], trials: Sequence[Trial], best: Mapping[str, float]
) -> list[Effect]:
    scored = [trial for trial in trials if trial.score is not None]
    _, generations = np.unique([trial.generation for trial in scored], return_inverse=True)

    def centred(columns: Numbers) -> Numbers:
        """Subtract each generation's mean, since each had its own seeds and rival."""
        means = [columns[generations == one].mean(axis=0) for one in range(generations.max() + 1)]
        return np.asarray(columns - np.array(means)[generations])

    tried = [[trial.options[one.key] for trial in scored] for one in ranges]
    inputs = centred(np.hstack([_features(*pair) for pair in zip(ranges, tried, strict=True)]))
    scores = centred(np.array([trial.score for trial in scored]))
    freedom = max(2, len(scored) - int(generations.max()) - 1)
    weights, covariance = _fit(inputs, scores, freedom)
    luck, effects = scores - inputs @ weights, []
    for number, (one, seen) in enumerate(zip(ranges, tried, strict=True)):
        own, tuned = slice(number * PIECES, (number + 1) * PIECES), _features(one, [best[one.key]])
        places = np.linspace(one.place_of(min(seen)), one.place_of(max(seen)), POINTS)
        values = sorted(set(map(one.value_at, places)))
        steps = _features(one, values) - tuned
        errors = t_quantile(freedom) * np.sqrt(abs((steps @ covariance[own, own] * steps).sum(1)))
        dots = (_features(one, seen) - tuned) @ weights[own] + luck
        gains = steps @ weights[own]
        effects.append(Effect(one, values, gains.tolist(), errors.tolist(), dots.tolist()))
    return effects


def _features(one: Range, values: Sequence[float]) -> Numbers:
    """A curve is made of straight pieces. These inputs give neighbouring pieces similar slopes."""
    starts = np.arange(PIECES) / PIECES
    ramps = np.subtract.outer([one.place_of(value) for value in values], starts).clip(0, 1 / PIECES)
    likeness = np.exp(-abs(np.subtract.outer(starts, starts)) / BEND)
    return np.asarray(ramps @ np.linalg.cholesky(likeness))


def _fit(inputs: Numbers, scores: Numbers, freedom: int) -> tuple[Numbers, Numbers]:
    """The weights and their covariance. Expectation maximisation finds the noise and the priors."""
    unit = float(scores.std())
    scores, gram = scores / (unit or 1), inputs.T @ inputs
    noise, priors = 1.0, np.full(inputs.shape[1] // PIECES, 10 * LEAST_PRIOR)
    for _ in range(FITTING_STEPS):
        covariance = np.linalg.inv(gram / noise + np.diag(np.repeat(1 / priors, PIECES)))
        weights = covariance @ (inputs.T @ scores) / noise
        misfit = ((scores - inputs @ weights) ** 2).sum() + (gram * covariance).sum()
        noise = max(misfit / freedom, 1e-4)
        priors = (weights**2 + covariance.diagonal()).reshape(-1, PIECES).mean(1).clip(LEAST_PRIOR)
    return unit * weights, unit**2 * covariance


def draw_effects(
    effects: Sequence[Effect],
    trials: Sequence[Trial],
    best: Mapping[str, float],
    start: Mapping[str, float | None],
    unit: str,
) -> "Figure":
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    columns = 2 if len(effects) == 4 else min(COLUMNS, len(effects))
    rows = math.ceil(len(effects) / columns)
    figure = Figure((max(7, 3.7 * columns), 2.7 * rows + 1), layout="constrained")
    figure.suptitle(f"What each value gains over the tuned one ({unit})", parse_math=False)
    panels = figure.subplots(rows, columns, sharey=True, squeeze=False).flatten()
    for axes, effect in zip(panels, effects, strict=False):
        one, gains, errors = effect.range, np.array(effect.gains), np.array(effect.errors)
        tried = [trial.options[one.key] for trial in trials if trial.score is not None]
        axes.fill_between(effect.values, gains - errors, gains + errors, color=PALE, label="95%")
        axes.plot(tried, effect.trials, ".", color=GREY, ms=3, alpha=0.6, label="candidate")
        axes.plot(effect.values, gains, color=GREEN, lw=2, label="estimate")
        axes.axvline(best[one.key], color=DARK, label="tuned")
        if (first := start[one.key]) is not None and one.low <= first <= one.high:
            axes.axvline(first, color=DARK, linestyle=":", label="start")
        if failed := [trial.options[one.key] for trial in trials if trial.score is None]:
            floor = axes.get_xaxis_transform()
            axes.plot(failed, [0.03] * len(failed), "x", color=RED, transform=floor, label="failed")
        if one.by_factors:
            axes.set_xscale("symlog", linthresh=min(abs(one.low), abs(one.high)) / 10)
        else:
            axes.xaxis.set_major_locator(MaxNLocator(5, integer=one.whole))
        axes.set_xlim(one.at(-0.02), one.at(1.02))
        axes.set_title(f"{one.key} = {best[one.key]}", loc="left")
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(color="#e6ebe8")
        axes.set_axisbelow(True)
    for unused in panels[len(effects) :]:
        unused.remove()
    drawn = (zip(*axes.get_legend_handles_labels(), strict=True) for axes in figure.axes)
    handles = {label: handle for pairs in drawn for handle, label in pairs}
    figure.legend(handles.values(), handles, loc="outside lower center", ncols=len(handles))
    return figure
