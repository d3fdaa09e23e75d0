"""The `Screen` that draws in a pygame window."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from snakery.frame import Frame
from snakery.style import Style
from snakery.views.open_screen import is_headless_fallback, no_display
from snakery.views.painter import Painter
from snakery.views.panel import Caption
from snakery.views.quiet_pygame import pygame
from snakery.views.show import REDRAW

KEY_NAMES = {
    pygame.K_UP: "up",
    pygame.K_RIGHT: "right",
    pygame.K_DOWN: "down",
    pygame.K_LEFT: "left",
    pygame.K_TAB: "tab",
    pygame.K_ESCAPE: "escape",
    pygame.K_RETURN: "enter",
    pygame.K_KP_ENTER: "enter",
    pygame.K_BACKSPACE: "backspace",
    pygame.K_HOME: "home",
    pygame.K_END: "end",
}
INTERRUPT_CHECK_SECONDS = 0.1
DESKTOP_SHARE = 0.9


@contextmanager
def open_window(style: Style) -> Iterator["Window"]:
    try:
        pygame.display.init()
    except pygame.error:
        raise no_display() from None
    try:
        if is_headless_fallback(pygame.display.get_driver()):
            raise no_display()
        yield Window(style)
    finally:
        pygame.display.quit()


class Window:
    """A resizable window, which opens when the first frame is drawn."""

    def __init__(self, style: Style) -> None:
        self._style = style
        self._painter: Painter | None = None

    def draw(self, frame: Frame, caption: Caption) -> None:
        if self._painter is None:
            self._painter = Painter(frame, self._style, with_status=True)
            self._open(self._painter.picture.get_rect(), caption.title)
        picture, window = self._painter.paint(frame, caption), pygame.display.get_surface()
        assert window is not None
        place = picture.get_rect().fit(window.get_rect())
        if place.size != picture.get_size():
            window.fill(picture.get_at((0, 0)))
            picture = pygame.transform.smoothscale(picture, place.size)
        window.blit(picture, place)
        pygame.display.flip()

    def key(self, timeout: float) -> str | None:
        until = time.monotonic() + timeout
        while True:
            wait = round(1000 * min(until - time.monotonic(), INTERRUPT_CHECK_SECONDS))
            event = pygame.event.wait(wait) if wait > 0 else pygame.event.poll()
            if event.type == pygame.QUIT:
                return "escape"
            if event.type in (pygame.WINDOWSIZECHANGED, pygame.WINDOWEXPOSED):
                return REDRAW
            if event.type == pygame.KEYDOWN:
                return KEY_NAMES.get(event.key, event.unicode.lower() or pygame.key.name(event.key))
            if event.type == pygame.NOEVENT and wait <= 0:
                return None

    def _open(self, wanted: pygame.Rect, title: str) -> None:
        width, height = pygame.display.get_desktop_sizes()[0]
        room = pygame.Rect(0, 0, DESKTOP_SHARE * width, DESKTOP_SHARE * height)
        size = wanted.size if room.contains(wanted) else wanted.fit(room).size
        pygame.display.set_caption(title)
        pygame.display.set_mode(size, pygame.RESIZABLE)
