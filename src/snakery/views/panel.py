"""The text beside the board: scores, ranking, legend, keys and the game's result."""

import math
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from snakery.core.moves import Move
from snakery.frame import Color, Figure, Frame, Placing, Reasoning
from snakery.safe_text import printable
from snakery.views.colors import ACCENT, MUTED, TEXT, is_dead

GOOD_ENDS = {"won": "Won!", "limit": "Lasted to the end"}
NAMED_IN_TIE = 3
LEADING_PLACES, MOST_LEADERS = 5, 8
"""A closing card lists the first LEADING_PLACES places, on at most MOST_LEADERS lines."""
MAX_EXTRA_ROWS = 12
PRINT_COLUMNS = 25


class Caption(NamedTuple):
    """The text that goes with a frame, and is not part of the game."""

    title: str
    status: str = ""
    facts: tuple[tuple[str, str], ...] = ()
    keys: tuple[tuple[str, str], ...] = ()
    follow: int | None = None
    """The index in `frame.figures` of the snake to keep in view."""


class Row(NamedTuple):
    """A line of the panel. An empty one is a gap."""

    label: str = ""
    value: str = ""
    figure: Figure | None = None
    fill: float | None = None
    """How full its bar is, from 0 to 1, if it shows a gauge or a snake's health."""
    color: Color = MUTED


def snakes(frame: Frame) -> list[int]:
    return [index for index, figure in enumerate(frame.figures) if figure.kind == "snake"]


def number(value: float) -> str:
    whole = math.isfinite(value) and (value == int(value) or abs(value) >= 1000)
    return f"{value:,.0f}" if whole else f"{value:.3g}"


def leaders(result: Sequence[Placing]) -> list[Placing]:
    """The lines of a closing card. Those who tie are all listed, or else all share one line."""
    placed = [placing for placing in result if placing.place <= LEADING_PLACES]
    if len(placed) <= MOST_LEADERS:
        return placed
    last = placed[-1]
    ahead = [placing for placing in placed if placing.place < last.place]
    return [*ahead, last._replace(seat=-1, name=f"{len(placed) - len(ahead):,} players")]


def outcome(result: Sequence[Placing]) -> str:
    """Say who won or tied, or how a lone snake's game ended."""
    if len(result) == 1:
        end = result[0].end or "limit"
        return GOOD_ENDS.get(end) or f"Game over ({printable(end)})"
    names = [printable(placing.name) for placing in result if placing.place == 1]
    if len(names) == 1:
        return f"Winner: {names[0]}"
    if len(names) > NAMED_IN_TIE + 1:
        names[NAMED_IN_TIE:] = [f"{len(names) - NAMED_IN_TIE} more"]
    return f"Tie: {', '.join(names[:-1])} and {names[-1]}"


def verdict(result: Sequence[Placing]) -> str:
    """Give the outcome and the best score in one line."""
    opening, score = outcome(result), result[0].score
    return f"{opening}{'' if opening.endswith('!') else '.'} Score {score}" if score else opening


def panel(frame: Frame, caption: Caption, room: int) -> list[Row]:
    """Lay out at most `room` rows. A result has priority, then the legend, then the ranking."""
    places = snakes(frame)
    focus = places[0] if len(places) == 1 else caption.follow
    top = [Row(outcome(frame.result), color=ACCENT)] if frame.result else []
    top += [*_stat_rows(frame, focus), *(Row(*fact) for fact in caption.facts)]
    if focus in frame.thoughts:
        top += _reasoning_rows(frame.thoughts[focus])
    if not frame.result:
        top += _print_rows(frame, focus, room // 3)
    keys = [Row(*key) for key in caption.keys]
    legend = [Row(printable(name), figure=figure) for name, figure in _legend(frame).items()]
    if frame.result:
        ranking = _result_rows(frame, focus) if len(frame.result) > 1 else []
    else:
        ranking = _ranking_rows(frame, places, focus) if len(places) > 1 else []

    spare = room - len(top) - (len(keys) + 1 if keys else 0)
    reserved = len(ranking) if frame.result else min(len(ranking), 4)
    legend = legend[: max(0, spare - 1 - (reserved + 1 if ranking else 0))]
    ranking = _shortened(ranking, spare - 1 - (len(legend) + 1 if legend else 0))
    rest = (row for part in (ranking, legend, keys) if part for row in (Row(), *part))
    return [*top, *rest][:room]


def rows_needed(frame: Frame) -> int:
    """Count the rows that it takes to list every snake. A lone snake has no ranking."""
    if (count := len(snakes(frame))) < 2:
        return 0
    return len(panel(frame, Caption(""), count + MAX_EXTRA_ROWS)) + 1  # The outcome adds one.


def _stat_rows(frame: Frame, focus: int | None) -> Iterator[Row]:
    if focus is not None:
        snake = frame.figures[focus]
        stats = {"Score": frame.result[0].score} if len(frame.result) == 1 else {}
        stats.setdefault(printable(frame.measure), number(snake.score))
        stats.setdefault("Length", number(len(snake.cells)))
        for at, (name, text) in enumerate(stats.items()):
            yield Row(name, text, color=MUTED if at else TEXT)
        if snake.health is not None:
            yield Row("Health", number(snake.health), fill=snake.health / 100)
    for name, value, maximum in frame.gauges:
        if maximum:
            fill = max(0.0, min(1.0, value / maximum))
            yield Row(printable(name), f"{number(value)}/{number(maximum)}", fill=fill)
        else:
            yield Row(printable(name), number(value))
    yield Row("Tick", number(frame.tick))


def _reasoning_rows(reasoning: Reasoning) -> Iterator[Row]:
    if reasoning.mode:
        yield Row("Mode", printable(reasoning.mode))
    for move in Move:
        if move in reasoning.values:
            yield Row(f"  {move}", number(reasoning.values[move]) + printable(reasoning.unit))


def _print_rows(frame: Frame, focus: int | None, room: int) -> list[Row]:
    """Show the end of what the snake in focus printed, or else of what each did, by name."""
    rows: list[Row] = []
    for index, text in reversed(frame.prints.items()):
        if focus in (None, index) and index < len(frame.figures) and room - len(rows) > 2:
            snake, lines = frame.figures[index], printable(text.expandtabs(2), "\n").split("\n")
            wrapped = [part for line in lines for part in textwrap.wrap(line, PRINT_COLUMNS)]
            rows.append(Row(printable(snake.name), "printed", snake))
            kept = min(room - len(rows) - 1, len(wrapped) if index == focus else 2)
            rows += (Row(line, color=TEXT) for line in wrapped[-kept:])
    return [Row(), *rows] if rows else []


def _legend(frame: Frame) -> dict[str, Figure]:
    return {f.name: f for f in frame.figures if f.kind != "snake" and f.name}


def _ranking_rows(frame: Frame, places: list[int], focus: int | None) -> list[Row]:
    rows = [Row("Snakes", printable(frame.measure))]
    for index in sorted(places, key=lambda index: -frame.figures[index].score):
        snake = frame.figures[index]
        color = ACCENT if index == focus else MUTED if is_dead(snake) else TEXT
        health = None if snake.health is None or is_dead(snake) else snake.health / 100
        rows.append(Row(printable(snake.name), number(snake.score), snake, health, color))
    return rows


def _result_rows(frame: Frame, focus: int | None) -> list[Row]:
    rows = [Row("Result", "Score")]
    for placing in frame.result:
        index = frame.index_of(placing.name, placing.seat)
        snake = None if index is None else frame.figures[index]
        color = ACCENT if snake and index == focus else TEXT
        label = f"{placing.place}. {printable(placing.name)}"
        rows.append(Row(label, placing.score, snake, color=color))
    return rows


def _shortened(ranking: list[Row], room: int) -> list[Row]:
    """Fit a ranking in `room` rows, keeping the heading, the leaders and the followed snake."""
    if len(ranking) <= room:
        return ranking
    if room < 3:
        return []
    followed = [row for row in ranking[room - 1 :] if row.color == ACCENT]
    kept = ranking[: room - 1 - len(followed)] + followed
    return [*kept, Row(f"and {len(ranking) - len(kept):,} more")]


def title_of(game: str, settings: Mapping[str, Any]) -> str:
    return printable(str(settings.get("title", game[:1].upper() + game[1:])))
