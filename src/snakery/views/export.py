"""Export a replay as a video, a picture or a web page."""

import io
import os
from collections.abc import Iterator, Mapping
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from snakery.errors import InputError
from snakery.extras import require
from snakery.frame import Frame
from snakery.replay import Replay
from snakery.rules.registry import game_named
from snakery.settings import configure
from snakery.storage import files
from snakery.style import Style, style_of
from snakery.views.panel import Caption, title_of

if TYPE_CHECKING:
    from snakery.views.quiet_pygame import pygame

EXTRAS = {".mp4": "video", ".gif": "video", ".png": "window", ".html": None}
MAX_GIF_FPS = 50
"""Browsers slow down a GIF with more frames a second than this."""
RESULT_SECONDS = 2
"""A video holds the game's result for this long, so that it can be read."""


@dataclass(frozen=True)
class Ticks:
    """The ticks to record. They are settings so that their types get checked."""

    start: int = 0
    end: int | None = None
    every: int = 1


def record(
    replay: Replay | str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    start: int = 0,
    end: int | None = None,
    every: int = 1,
    graphics: Mapping[str, Any] | None = None,
) -> None:
    """Write ticks `start` to `end` in the format that `out` ends in. A PNG shows `end`.

    `replay` is a `Replay`, or the path of one.
    """
    path = files.as_path(out, "`out`")
    start, end, every = astuple(configure(Ticks(), {"start": start, "end": end, "every": every}))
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
        return _selected_frames(replay, start, end, every)

    with files.atomically(path) as partial:
        if kind == ".html":
            from snakery.views.web.viewer import page

            with partial.open("wb") as file:
                file.writelines(page(replay, frames(), style))
        elif kind == ".png":
            from snakery.views.painter import TRAIL_TICKS
            from snakery.views.quiet_pygame import pygame

            start, every = max(start, end - TRAIL_TICKS), 1
            *_, picture = _pictures(replay, frames(), style)
            pygame.image.save(picture, png := io.BytesIO(), kind)  # pygame ignores a full disk.
            partial.write_bytes(png.getvalue())
        else:
            from snakery.views.video import write_gif, write_mp4

            if kind == ".gif":
                write_gif(partial, lambda: _pictures(replay, frames(), style), style.record_fps)
            else:
                write_mp4(partial, _pictures(replay, frames(), style), style.record_fps)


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


def _selected_frames(replay: Replay, start: int, end: int, every: int) -> Iterator[Frame]:
    found = False
    for frame in replay.frames():
        if frame.tick > end < replay.ticks:  # Otherwise read on, to verify the replay's end.
            break
        if frame.tick == end or frame.tick in range(start, end, every):
            found = True
            yield frame
    if not found:
        raise InputError(f"This replay has no frame from tick {start} to {end}: choose others.")


def _pictures(replay: Replay, frames: Iterator[Frame], style: Style) -> Iterator["pygame.Surface"]:
    from snakery.views.painter import Painter

    painter, caption = None, Caption(title_of(replay.game, replay.settings))
    for frame in frames:
        painter = painter or Painter(frame, style)
        copies = max(1, round(RESULT_SECONDS * style.record_fps)) if frame.result else 1
        yield from [painter.paint(frame, caption)] * copies
