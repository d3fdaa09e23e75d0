"""How a game is drawn. Every game takes these as its `graphics.` settings."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntFlag
from typing import Any, Literal

from snakery.errors import InputError
from snakery.settings import configure, setting, values

PREFIX = "graphics."
FIT_BOARD = 0
"""The `cell_size` of a game that does not set one."""

Color = tuple[int, int, int]
SNAKE_COLOR, APPLE_COLOR = (92, 214, 120), (240, 72, 72)

PALETTE = """
    5cd678 a500ff f00069 ffa5ff 0096c3 e1f000 b44b00 a587ff 695ac3 f0785a a5f0f0 c369a5
    96b496 5a961e b42da5 966978 ff4bf0 d296d2 ffd2c3 3cb4b4 6978d2 c38796 f087ff ff5a78
    d2a52d e1c396 874be1 e12dff 69784b d2d2ff 1e78b4 d2b4e1 96d2b4 e10096 ff87b4 69ff96
    ff0fd2 f069d2 78a51e c31e87 ffb400 a55aa5 5a873c 3cd2f0 87c387 1ea54b a578e1 3cb4ff
    f03c87 5a87ff 3cc3a5 6987a5 b42dd2 7869e1 0f9678 ffc3d2 e17887 8769ff ffe1b4 965a5a
    c37800 879669 0fffff 965ac3
"""
"""The seats' colours. Each differs as much as it can from those before it, on a dark and a light
board, with normal vision and with each of the three kinds of colour blindness."""


def _palette() -> list[Color]:
    return [(red, green, blue) for red, green, blue in map(bytes.fromhex, PALETTE.split())]


@dataclass(frozen=True)
class ColorConfig:
    background: Color = setting((25, 28, 26), "red, green and blue")
    border: Color = setting((113, 121, 113), "the edge of the board")
    invalid: Color = setting((186, 26, 26), "a crash")
    asteroid: Color = setting((50, 56, 52), "fixed when the game is played")
    food: Color = setting((251, 253, 248), "fixed when the game is played")
    snek_options: list[Color] = field(default_factory=_palette)

    def of_seat(self, seat: int) -> Color:
        return self.snek_options[seat % len(self.snek_options)]

    def check(self) -> None:
        if not self.snek_options:
            raise InputError("graphics.colors.snek_options needs at least one colour.")
        named = self.background, self.border, self.invalid, self.asteroid, self.food
        for color in (*named, *self.snek_options):
            if not all(0 <= part <= 255 for part in color):
                raise InputError(f"The colour {color} needs parts from 0 to 255.")


class TailDecorationBehavior(IntFlag):
    POSITION = 1
    COLLIDING = 2
    DECORATIVE = 4
    POSITION_AND_COLLIDING = 3
    POSITION_AND_DECORATIVE = 5
    POSITION_AND_COLLIDING_AND_DECORATIVE = 7


@dataclass(frozen=True)
class Style:
    display: bool = True
    headless: bool = False
    cell_size: int = setting(8, "pixels; 0 fits the board to the picture", 0, 256)
    padding: int = setting(1, "pixels between cells", 0, 64)
    step_delay: int = setting(40, "milliseconds a tick", 0, 10**7)
    step_keypress_wait: bool = setting(False, "each tick waits for a key")
    end_delay: int = setting(1000, "milliseconds that the last frame stays", 0, 10**9)
    end_keypress_wait: bool = setting(False, "the last frame stays until it is dismissed")
    record_fps: int = setting(12, "frames a second", 1, 1000)
    colors: ColorConfig = field(default_factory=ColorConfig)
    tail_decoration: TailDecorationBehavior = setting(
        TailDecorationBehavior.POSITION,
        "1: the body; add 2 for the last tick's travel, 4 for a trail",
    )
    draw_stars: bool = setting(False, "stars behind the board")
    draw_names: bool = setting(True, "names beside the heads, for 2 to 100 snakes")
    theme: Literal["dark", "light"] = setting("dark", "dark, or light for a bright room")

    def check(self) -> None:
        self.colors.check()


def without_graphics(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Keep the settings that can decide a result."""
    return {name: value for name, value in settings.items() if not name.startswith(PREFIX)}


def style_of(settings: Mapping[str, Any], changes: Mapping[str, Any] | None = None) -> Style:
    """From a game's settings, as a replay keeps them, and the user's changes."""
    plain = Style(cell_size=FIT_BOARD)
    # A custom mode may have graphics settings of its own, which mean nothing here.
    kept = {name: settings[PREFIX + name] for name in values(plain) if PREFIX + name in settings}
    asked = {name.removeprefix(PREFIX): value for name, value in (changes or {}).items()}
    return configure(plain, kept | asked, "graphics setting")
