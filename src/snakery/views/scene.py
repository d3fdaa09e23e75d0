"""What the terminal and the painter both make of a frame: colours, and the panel beside it."""

import functools
import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from snakery.core.moves import Move
from snakery.frame import Color, Figure, Frame, Reasoning
from snakery.text import printable

WHITE, INK, SOFT, ACCENT = (255, 255, 255), (232, 238, 234), (140, 153, 145), (255, 209, 102)
SHADES = 8
"""A snake darkens from head to tail in this many steps."""
GOOD_ENDS = (None, "won", "limit")


class Caption(NamedTuple):
    """What a view says beside the frame."""

    title: str
    status: str = ""
    facts: tuple[tuple[str, str], ...] = ()
    keys: tuple[tuple[str, str], ...] = ()
    follow: int | None = None
    """The place among the figures of the snake to keep in view."""


class Row(NamedTuple):
    """A line of the panel. An empty one is a gap."""

    label: str = ""
    value: str = ""
    figure: Figure | None = None
    fill: float | None = None
    """A gauge's share of its maximum."""
    color: Color = SOFT


def mix(color: Color, other: Color, share: float) -> Color:
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(color, other, strict=True))
    return red, green, blue


@functools.lru_cache(1024)
def shades(color: Color, background: Color, dead: bool) -> list[Color]:
    fade = 0.55 if dead else 0
    return [mix(color, background, fade + (1 - fade) * 0.05 * step) for step in range(SHADES)]


def is_dead(figure: Figure) -> bool:
    return figure.end not in GOOD_ENDS


def back_to_front(frame: Frame) -> list[Figure]:
    return sorted(frame.figures, key=lambda figure: (figure.kind == "snake", not is_dead(figure)))


def snakes(frame: Frame) -> list[int]:
    return [index for index, figure in enumerate(frame.figures) if figure.kind == "snake"]


def number(value: float) -> str:
    whole = math.isfinite(value) and (value == int(value) or abs(value) >= 1000)
    return f"{value:,.0f}" if whole else f"{value:.3g}"


def panel(frame: Frame, caption: Caption, room: int) -> list[Row]:
    """At most `room` rows. The ranking gives way first, and then the legend."""
    places = snakes(frame)
    focus = places[0] if len(places) == 1 else caption.follow
    top = [*_readings(frame, focus), *(Row(*fact) for fact in caption.facts)]
    if focus in frame.thoughts:
        top += _reasons(frame.thoughts[focus])
    keys = [Row(*key) for key in caption.keys]
    legend = [Row(printable(name), figure=figure) for name, figure in _legend(frame).items()]
    ranking = _ranking(frame, places, focus) if len(places) > 1 else []

    spare = room - len(top) - (len(keys) + 1 if keys else 0)
    legend = legend[: max(0, spare - 1 - (min(len(ranking), 3) + 1 if ranking else 0))]
    listed = max(0, spare - 1 - (len(legend) + 1 if legend else 0))
    followed = [row for row in ranking[listed:] if row.color == ACCENT and listed]
    ranking = ranking[: listed - len(followed)] + followed
    rest = (row for part in (ranking, legend, keys) if part for row in (Row(), *part))
    return [*top, *rest][:room]


def _readings(frame: Frame, focus: int | None) -> Iterator[Row]:
    if focus is not None:
        snake = frame.figures[focus]
        yield Row("Score", number(snake.score), color=INK)
        yield Row("Length", number(len(snake.cells)))
    for name, value, maximum in frame.gauges:
        if maximum:
            fill = max(0.0, min(1.0, value / maximum))
            yield Row(printable(name), f"{number(value)}/{number(maximum)}", fill=fill)
        else:
            yield Row(printable(name), number(value))
    yield Row("Tick", number(frame.tick))


def _reasons(reasoning: Reasoning) -> Iterator[Row]:
    if reasoning.mode:
        yield Row("Mode", printable(reasoning.mode))
    for move in Move:
        if move in reasoning.values:
            yield Row(f"  {move}", number(reasoning.values[move]))


def _legend(frame: Frame) -> dict[str, Figure]:
    return {f.name: f for f in frame.figures if f.kind != "snake" and f.name}


def _ranking(frame: Frame, places: list[int], focus: int | None) -> list[Row]:
    rows = []
    for index in sorted(places, key=lambda index: -frame.figures[index].score):
        snake = frame.figures[index]
        color = ACCENT if index == focus else SOFT if is_dead(snake) else INK
        rows.append(Row(printable(snake.name), number(snake.score), snake, color=color))
    return rows


def title_of(game: str, settings: Mapping[str, Any]) -> str:
    return printable(str(settings.get("title", game[:1].upper() + game[1:])))
