"""Games and replays as a notebook shows them. Both work offline."""

import html
import math
from collections.abc import Iterator
from itertools import pairwise

from snakery.core.moves import STEPS
from snakery.frame import Color, Figure, Frame
from snakery.replay import Replay
from snakery.rules.game import Game
from snakery.settings import values
from snakery.style import style_of
from snakery.views.colors import back_to_front, is_dead, mix, tints
from snakery.views.export import selected_frames
from snakery.views.panel import Caption, panel, title_of
from snakery.views.web.templates import template
from snakery.views.web.viewer import page

BOARD_PIXELS, LARGEST_CELL = 480, 32
PANEL_ROWS, ROW_PIXELS = 18, 20
MOST_FRAMES = 20_000
"""A longer game is shown at wider steps, so that its notebook stays small."""
PLAYER_PIXELS = 560


def game_picture(game: Game) -> str:
    """The position as SVG. It has no script, so it shows even in a notebook that is not trusted."""
    frame, settings = game.frame(), values(game.settings)
    ground = style_of(settings).colors.background
    cell = min(LARGEST_CELL, BOARD_PIXELS / max(frame.width, frame.height))
    title = title_of(game.name, settings)
    return template("game.svg.jinja", "snakery.views").render(
        frame=frame,
        title=title,
        cell=cell,
        ground=ground,
        tints=tints(frame, ground, None),
        figures=[(one, _color(one, ground)) for one in back_to_front(frame) if one.cells],
        body_path=lambda snake: "".join(_strokes(frame, snake)),
        steps=STEPS,
        rows=panel(frame, Caption(title), PANEL_ROWS),
        row_pixels=ROW_PIXELS,
    )


def replay_player(replay: Replay) -> str:
    """The browser's viewer, in a frame that keeps its keys, ids and styles from the notebook's."""
    every = max(1, math.ceil(replay.ticks / MOST_FRAMES))
    frames = selected_frames(replay, 0, replay.ticks, every, with_deaths=True)
    label = f"one tick in {every:,}" if every > 1 else ""
    viewer = b"".join(page(replay, frames, style_of(replay.settings), label=label, embedded=True))
    title = html.escape(f"A replay of {title_of(replay.game, replay.settings)}")
    return (
        f'<iframe title="{title}" sandbox="allow-scripts" allow="fullscreen *" '
        f'style="width: 100%; height: {PLAYER_PIXELS}px; border: 0" '
        f'srcdoc="{html.escape(viewer.decode())}"></iframe>'
    )


def _color(figure: Figure, ground: Color) -> Color:
    return mix(figure.color, ground, 0.5) if is_dead(figure) else figure.color


def _strokes(frame: Frame, snake: Figure) -> Iterator[str]:
    """The path through a snake's cells. It breaks where the snake wraps round the board."""
    points = [divmod(cell, frame.width) for cell in snake.cells]
    for (y, x), (next_y, next_x) in pairwise([(-2, -2), *points]):
        joined = abs(next_x - x) + abs(next_y - y) <= 1
        yield f"L{next_x} {next_y}" if joined else f"M{next_x} {next_y}h0"
