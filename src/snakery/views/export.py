"""Export a replay as a video, a picture or a web page."""

import io
import os
from collections.abc import Iterator, Mapping
from dataclasses import astuple, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from snakery.errors import InputError
from snakery.extras import require
from snakery.frame import Figure, Frame
from snakery.replay import Replay
from snakery.rules.registry import game_named
from snakery.settings import configure, setting
from snakery.storage import files
from snakery.style import Style, style_of
from snakery.views.deaths import any_death
from snakery.views.panel import Caption, title_of

if TYPE_CHECKING:
    from snakery.views.quiet_pygame import pygame

PALETTE_SAMPLES = 8
EXTRAS = {".mp4": "video", ".gif": "video", ".png": "window", ".html": None}
MAX_GIF_FPS = 50
"""Browsers slow down a GIF with more frames a second than this."""
BOARD_PIXELS = {".gif": 1280, ".mp4": 1920}
"""By default a large board shrinks to this, since its video would take tens of megabytes."""
LAST_TICK_SECONDS, CARD_SECONDS = 1, 3
"""A video holds a game's last tick, and then a card with its result, so that they can be read."""


@dataclass(frozen=True)
class Cut:
    """What to record. These are settings so that their types get checked."""

    start: int = 0
    end: int | None = None
    every: int = 1
    height: int | None = setting(None, "pixels", 240, 2160)


def record(
    replay: Replay | str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    start: int = 0,
    end: int | None = None,
    every: int = 1,
    height: int | None = None,
    graphics: Mapping[str, Any] | None = None,
) -> None:
    """Write ticks `start` to `end` in the format that `out` ends in. A PNG shows `end`.

    `replay` is a `Replay`, or the path of one. `height` is that of a picture, in pixels.
    """
    path = files.as_path(out, "`out`")
    asked = {"start": start, "end": end, "every": every, "height": height}
    start, end, every, height = astuple(configure(Cut(), asked))
    if not isinstance(graphics, Mapping | None):
        raise InputError(f"`graphics` must be a dict of settings, not {graphics!r:.60}.")
    if not isinstance(replay, Replay):
        replay = Replay.load(files.as_path(replay, "`replay`, unless it is a Replay,"))
    style = style_of(replay.settings, graphics)
    kind, end = path.suffix.lower(), replay.ticks if end is None else min(end, replay.ticks)
    if kind not in EXTRAS:
        return _write_game_file(replay, path, (start, end, every) == (0, replay.ticks, 1))
    if not 0 <= start <= end or every < 1:
        raise InputError(f"Choose ticks in order from 0 to {replay.ticks}, at least 1 apart.")
    if kind == ".gif" and style.record_fps > MAX_GIF_FPS:
        raise InputError(f"A GIF shows at most {MAX_GIF_FPS} frames a second: use --every.")
    if extra := EXTRAS[kind]:
        require(extra, f"A {kind} file")
    files.check_target(path)

    def frames() -> Iterator[Frame]:
        return selected_frames(replay, start, end, every, with_deaths=kind == ".html")

    def pictures() -> Iterator["pygame.Surface"]:
        return _pictures(replay, frames(), style, height, 0 if kind == ".png" else style.record_fps)

    with files.atomically(path) as partial:
        if kind == ".html":
            from snakery.views.web.viewer import page

            with partial.open("wb") as file:
                file.writelines(page(replay, frames(), style))
        elif kind == ".png":
            from snakery.views.painter import TRAIL_TICKS
            from snakery.views.quiet_pygame import pygame

            start, every = max(start, end - TRAIL_TICKS), 1
            *_, picture = pictures()
            pygame.image.save(picture, png := io.BytesIO(), kind)  # pygame ignores a full disk.
            partial.write_bytes(png.getvalue())
        else:
            from snakery.views.video import write_gif, write_mp4

            style = _shrunk(style, next(frames()), BOARD_PIXELS[kind])
            if kind == ".gif":
                samples = _samples(frames(), max(1, (end - start) // every // PALETTE_SAMPLES))
                for_palette = _pictures(replay, samples, style, height, card_fps=1)
                write_gif(partial, for_palette, pictures(), style.record_fps)
            else:
                write_mp4(partial, pictures(), style.record_fps)


def _write_game_file(replay: Replay, path: Path, is_whole: bool) -> None:
    own = getattr(game_named(replay.game), "game_file", None)
    if not own or own.suffix != path.suffix.lower():
        known = ", ".join([*EXTRAS, *([own.suffix] if own else [])])
        raise InputError(f"Cannot tell the format of {path}: end it in {known}.")
    if not is_whole:
        raise InputError(f"A {own.suffix} file holds a whole game: leave out start, end and every.")
    files.check_target(path)
    with files.atomically(path) as partial, partial.open("wb") as file:
        file.writelines(own.write(replay.games()))


def selected_frames(
    replay: Replay, start: int, end: int, every: int, with_deaths: bool
) -> Iterator[Frame]:
    found = False
    before: tuple[Figure, ...] = ()
    for frame in replay.frames():
        if frame.tick > end < replay.ticks:  # Otherwise read on, to verify the replay's end.
            break
        wanted = frame.tick == end or frame.tick in range(start, end, every)
        if wanted or (with_deaths and start < frame.tick < end and any_death(before, frame)):
            found = True
            yield frame
        before = frame.figures
    if not found:
        raise InputError(f"This replay has no frame from tick {start} to {end}: choose others.")


def _shrunk(style: Style, board: Frame, pixels: int) -> Style:
    largest = max(1, pixels // max(board.width, board.height) - style.padding)
    is_default = style.cell_size == Style.cell_size
    return replace(style, cell_size=min(style.cell_size, largest)) if is_default else style


def _samples(frames: Iterator[Frame], every: int) -> Iterator[Frame]:
    """Enough frames to choose a palette from: a few, the last, and each with a new colour."""
    seen: set[object] = set()
    for number, frame in enumerate(frames):
        looks = {(one.kind, one.color, one.crash is None) for one in frame.figures}
        if number % every == 0 or frame.result or not looks <= seen:
            seen |= looks
            yield frame


def _pictures(
    replay: Replay, frames: Iterator[Frame], style: Style, height: int | None, card_fps: int
) -> Iterator["pygame.Surface"]:
    from snakery.views.closing_card import paint_closing_card
    from snakery.views.painter import Painter

    painter, caption = None, Caption(title_of(replay.game, replay.settings))
    for frame in frames:
        painter = painter or Painter(frame, style, height=height)
        yield (picture := painter.paint(frame, caption))
        if frame.result and card_fps:
            yield from [picture] * (LAST_TICK_SECONDS * card_fps - 1)
            paint_closing_card(picture.subsurface(painter.stage), frame, painter.lettering)
            yield from [picture] * (CARD_SECONDS * card_fps)
