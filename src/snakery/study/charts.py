"""The report's charts, as SVG to go inside its page.

Each panel is a picture of its own, so that the page can stack them on a phone.
"""

import io
import warnings
from collections.abc import Iterator, Sequence
from itertools import cycle
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator

from snakery.study import predicted_costs, score_tables, sweeps, thesis_tables
from snakery.study.estimates import Estimate
from snakery.study.game_record import sample_ticks
from snakery.study.plan import LADDER, TRIMMERS
from snakery.study.play import UNTUNED, Study
from snakery.study.thesis_design import CONTROLLER, MEASURES, THESIS
from snakery.views.short_names import short_names

WIDTH, SMALL = 4.4, (2.2, 1.8)
INK, SOFT, LINE = "#010101", "#020202", "#030303"
PAGE_COLORS = {INK: "var(--ink)", SOFT: "var(--soft)", LINE: "var(--line)"}
"""These colours are placeholders for the page's own, which depend on its theme."""
COLORS = dict(
    zip(
        LADDER,
        [
            *("#8c8c8c", "#a5695c", "#a8a91e", "#e377c2", "#17becf", "#3a7bc8", "#c9a27e"),
            *("#9467bd", "#7fb2e5", "#f28e1c", "#d62728", "#1f9a55", INK),
        ],
        strict=True,
    )
)
OWN_COLORS = ("#e6007e", "#7a3cff", "#00a3a3", "#b8860b", "#ff6f61", "#5c8001")
"""The colours of the user's players, whose lines are also dashed."""
HOLDER_COLORS = dict(
    zip((*MEASURES, UNTUNED), ("#3a7bc8", "#f28e1c", "#1f9a55", "#9467bd", "#8c8c8c"), strict=True)
)
MARKERS = dict(zip(TRIMMERS, ["v▼", "s■", "o●", "D◆"], strict=True))
"""The trimmers' lines often coincide, so each has marks: in Matplotlib's code, and as text."""
STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "text.parse_math": False,  # A player's name may hold a $.
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": LINE,
    **dict.fromkeys(("axes.edgecolor", "axes.labelcolor", "xtick.color", "ytick.color"), SOFT),
}
TIME = "minutes of game time"

Panels = Iterator[tuple[str, Axes]]


def draw(study: Study) -> dict[str, dict[str, str]]:
    """Each chart's panels, by their titles."""
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # The browser has fonts for the names.
        return {
            chart.__name__: {
                title: _svg(axes, chart.__name__ + title) for title, axes in chart(study)
            }
            for chart in (scores, survival, over_time, area, meals, thresholds, thesis)
        }


def colors(study: Study) -> dict[str, str]:
    return COLORS | dict(zip(study.players, cycle(OWN_COLORS)))


def in_page_colors(text: str) -> str:
    for color, variable in PAGE_COLORS.items():
        text = text.replace(color, variable)
    return text


def scores(study: Study) -> Panels:
    rows = list(score_tables.score_table(study))
    agents = [str(row["agent"]) for row in rows]
    shortened = short_names(agents)
    labels = [agent if agent in LADDER else shortened[agent] for agent in agents]
    for column in ("score", "score a second"):
        values = [row[column] for row in rows]
        yield column.capitalize(), _bars(labels, values, [colors(study)[agent] for agent in agents])


def survival(study: Study) -> Panels:
    for agent, records in score_tables.ranked(study.everyone).items():
        axes, ticks = _axes(*SMALL), sorted({0, study.plan.ticks, *(r.ticks for r in records)})
        alive = [score_tables.surviving(records, tick) for tick in ticks]
        _line_with_interval(axes, study, agent, _minutes(study, ticks), alive, steps=True)
        if alive[-1].value:
            axes.plot(
                _minutes(study, ticks[-1:]), alive[-1].value, "+", color=colors(study)[agent], ms=11
            )
        axes.set(xlabel="minutes", ylim=(-5, 108), yticks=(0, 50, 100))
        yield agent, axes


def over_time(study: Study) -> Panels:
    minutes = _minutes(study, sample_ticks(study.settings))
    scales = {"score": "linear", "length": "log", "thickness": "linear", "pressure": "log"}
    for name, scale in scales.items():
        axes, means = _axes(WIDTH, 3.3), []
        for agent, records in score_tables.ranked(study.everyone).items():
            series = score_tables.time_series(records, name)
            _line_with_interval(axes, study, agent, minutes, series)
            means += [estimate.value for estimate in series]
        axes.set(xlabel=TIME, yscale=scale)
        # The wide band of a few last survivors must not set the scale.
        least, most = np.nanmin(means), np.nanmax(means)
        axes.set_ylim(0.8 * least if least >= 0 else 1.1 * least, 1.1 * most + 0.1)
        axes.yaxis.set_major_formatter("{x:,g}")
        yield name.capitalize(), axes


def area(study: Study) -> Panels:
    """One agent's dots would hide another's, so each has a panel, and all have the same scale."""
    points = {
        agent: [(r.late_mean["pressure"], r.late_mean["covered"]) for r in records[:50]]
        for agent, records in score_tables.ranked(study.everyone).items()
    }
    every = np.concatenate(list(points.values()))
    limits = min(1, every.min() / 2), max(10, every.max() * 2)
    for agent, own in points.items():
        axes = _axes(*SMALL)
        axes.plot(limits, limits, ":", color=SOFT)
        axes.plot(*np.transpose(own), "o", ms=4, alpha=0.6, color=colors(study)[agent])
        axes.set(xscale="log", yscale="log", xlim=limits, ylim=limits)
        axes.set(xlabel="N q²", ylabel="covered")
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter("{x:,g}")
            axis.set_minor_locator(NullLocator())
        yield agent, axes


def meals(study: Study) -> Panels:
    axes, tick = _axes(WIDTH, 3.3), study.settings.tick_seconds
    for agent, records in score_tables.ranked(study.everyone).items():
        if counted := predicted_costs.total_meal_gaps(records):
            meal_gaps, counts = np.transpose(sorted(counted.items()))
            longer = 100 * counts[::-1].cumsum()[::-1] / counts.sum()
            axes.step(meal_gaps * tick, longer, **_line_style(study, agent, len(counts)))
    if clock := study.settings.starve_after:
        axes.axvline(clock * tick, color=SOFT, linestyle=":")
    axes.set(xlabel="seconds", yscale="log")
    axes.yaxis.set_major_formatter("{x:g}")
    yield "Percent of meals that took at least so long", axes


def thresholds(study: Study) -> Panels:
    rows = list(sweeps.threshold_table(study))
    labels = [str(row["thresholds"]) for row in rows]
    titles = {"gain over its own": "Score gained over its own thresholds", "pressure": "Pressure"}
    for column, title in titles.items():
        yield title, _bars(labels, [row[column] for row in rows], [COLORS[CONTROLLER]])


def thesis(study: Study) -> Panels:
    kinds = study.thesis.games
    for name, color in HOLDER_COLORS.items() if kinds else ():
        if name != THESIS:
            leads = [thesis_tables.lead(games[name], games[THESIS]) for games in kinds.values()]
            axes = _bars(list(kinds), leads, [color])
            axes.axvline(0, color=SOFT, linewidth=1)
            axes.set(ylabel="thickness")
            yield f"Lead over {THESIS}: {name}", axes


def _axes(width: float, height: float) -> Axes:
    return Figure((width, height), layout="constrained").subplots()


def _svg(axes: Axes, salt: str) -> str:
    """The salt makes the picture's ids unique in the page, and the same in every run."""
    text, unsigned = io.StringIO(), dict.fromkeys(("Creator", "Date", "Format", "Type"))
    assert isinstance(axes.figure, Figure)
    with matplotlib.rc_context({"svg.hashsalt": salt}):
        axes.figure.savefig(text, format="svg", metadata=unsigned, transparent=True)
    return in_page_colors(text.getvalue()[text.getvalue().index("<svg") :])


def _minutes(study: Study, ticks: list[int]) -> list[float]:
    return [tick * study.settings.tick_seconds / 60 for tick in ticks]


def _line_style(study: Study, agent: str, points: int) -> dict[str, Any]:
    """The trimmers lie on top, and their marks take turns along the line."""
    if agent in study.players:
        return {"color": colors(study)[agent], "linewidth": 2, "linestyle": "--", "zorder": 4}
    if agent not in TRIMMERS:
        return {"color": colors(study)[agent], "linewidth": 1.2}
    gap = max(points // 16, 1)
    turns = TRIMMERS.index(agent) * gap, len(TRIMMERS) * gap
    marks = {"marker": MARKERS[agent][0], "markevery": turns, "markersize": 6}
    return {"color": colors(study)[agent], "linewidth": 1.6, "zorder": 3, **marks}


def _line_with_interval(
    axes: Axes,
    study: Study,
    agent: str,
    times: list[float],
    estimates: list[Estimate],
    steps: bool = False,
) -> None:
    value, low, high = np.transpose(estimates)
    if steps:
        axes.step(times, value, where="post", color=colors(study)[agent])
    else:
        axes.plot(times, value, **_line_style(study, agent, len(times)))
    axes.fill_between(
        times,
        low,
        high,
        step="post" if steps else None,
        color=colors(study)[agent],
        alpha=0.15,
        lw=0,
    )


def _bars(labels: list[str], estimates: Sequence[Any], fills: list[str]) -> Axes:
    axes, (value, low, high) = _axes(WIDTH, 0.6 + 0.22 * len(labels)), np.transpose(estimates)
    places, errors = range(len(labels)), [value - low, high - value]
    axes.barh(places, value, xerr=errors, color=fills, ecolor="#9aa6a0", tick_label=labels)
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.xaxis.set_major_locator(MaxNLocator(4))
    return axes
