"""Rendering, by the views that Snakery has for any game."""

import time
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

from snakery.errors import InputError
from snakery.settings import values
from snakery.style import style_of
from snakery.views.open_screen import open_screen
from snakery.views.panel import Caption, title_of

RENDER_MODES = ["ansi", "rgb_array", "human"]
RENDER_FPS = 12


def checked_mode(mode: str | None) -> str | None:
    if mode is not None and mode not in RENDER_MODES:
        raise InputError(f"render_mode must be one of {', '.join(RENDER_MODES)}, not {mode!r}.")
    return mode


class Screen:
    """This shows one game. It opens at the first frame, and a copy of it starts closed."""

    def __init__(self) -> None:
        self._stack = ExitStack()
        self._painter: Any = None
        self._window: Any = None
        self._caption: Caption | None = None
        self._due = 0.0

    def __reduce__(self) -> tuple[Any, ...]:
        return Screen, ()

    def render(self, mode: str | None, game: Any, names: Sequence[str], fps: float) -> Any:
        if mode is None:
            raise InputError('To render, make the environment with render_mode="rgb_array".')
        if mode == "ansi":
            return str(game)
        frame = game.frame(names)
        if self._caption is None:
            settings = values(game.settings)
            self._caption, self._style = Caption(title_of(game.name, settings)), style_of(settings)
            self._window = self._open_window() if mode == "human" else None
        if mode == "rgb_array":
            return self._picture(frame)
        if self._window is None:
            print(game, end="\n\n", flush=True)
        elif self._window.key(0) == "escape":
            self.close()
            raise KeyboardInterrupt
        else:
            self._window.draw(frame, self._caption)
        time.sleep(max(0.0, self._due - time.monotonic()))
        self._due = time.monotonic() + 1 / fps
        return None

    def close(self) -> None:
        self._stack.close()
        self._window = self._caption = None

    def _open_window(self) -> Any:
        """Open a window, or return None where there is no display."""
        try:
            return self._stack.enter_context(open_screen("window", self._style))
        except InputError:
            return None

    def _picture(self, frame: Any) -> Any:
        from snakery.views.painter import Painter
        from snakery.views.quiet_pygame import pygame

        self._painter = self._painter or Painter(frame, self._style)
        picture = self._painter.paint(frame, self._caption)
        return pygame.surfarray.pixels3d(picture).transpose(1, 0, 2).copy()
