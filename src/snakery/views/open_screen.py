"""Open the terminal or the window by name, importing only the one that is used."""

import os
import sys
from contextlib import AbstractContextManager

from snakery.errors import InputError
from snakery.extras import require
from snakery.lazy import load
from snakery.style import Style
from snakery.views.show import FASTEST, Screen

OPENERS = {
    "terminal": "snakery.views.terminal:open_terminal",
    "window": "snakery.views.window:open_window",
}
RECORD_INSTEAD = "make a video of a replay with `snakery record REPLAY game.mp4`"


def check_screen(view: str) -> None:
    """Refuse a view that cannot work here, before any time is spent on the game."""
    if view == "terminal":
        load("snakery.views.terminal:check_terminal")()
    elif view == "window":
        if not (has_desktop() or os.environ.get("SDL_VIDEODRIVER")):
            raise no_display()
        require("window", "A window")
    else:
        require("browser", "Serving to a browser")


def has_desktop() -> bool:
    """Only Linux says whether it has one. Elsewhere, SNAKERY_NO_DESKTOP says that there is none."""
    if os.environ.get("SNAKERY_NO_DESKTOP"):
        return False
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))


def open_screen(view: str, style: Style) -> AbstractContextManager[Screen]:
    check_screen(view)
    screen: AbstractContextManager[Screen] = load(OPENERS[view])(style)
    return screen


def no_display() -> InputError:
    return InputError(f"There is no display for a window: use the terminal, or {RECORD_INSTEAD}.")


def is_headless_fallback(driver: str) -> bool:
    """Whether SDL has fallen back on a driver that shows nothing, which the user did not choose."""
    return driver in ("dummy", "offscreen") and not os.environ.get("SDL_VIDEODRIVER")


def speed_of(style: Style) -> float:
    return 1000 / style.step_delay if style.step_delay else FASTEST


def end_delay_of(style: Style) -> float | None:
    return None if style.end_keypress_wait else style.end_delay / 1000
