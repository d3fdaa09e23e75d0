"""Text for pictures, in the size and the theme of one picture."""

import functools

from snakery.frame import Color, Figure
from snakery.style import Style
from snakery.views import sprites
from snakery.views.colors import BLACK, GROUND_TINT, is_dead, mix, shades
from snakery.views.light_colors import on_light
from snakery.views.quiet_pygame import pygame

MAX_TEXT, KEPT_ENDING = 80, 4


class Lettering:
    def __init__(self, style: Style, scale: float) -> None:
        self._light, self._scale = style.theme == "light", scale
        self.ground = self.tone(style.colors.background)
        self.backdrop = self.tone(mix(style.colors.background, BLACK, 0.4))

    def tone(self, color: Color) -> Color:
        """Give the theme's version of a colour that was chosen for a dark picture."""
        return on_light(color) if self._light else color

    def scaled(self, pixels: float) -> int:
        return round(pixels * self._scale)

    def text(self, text: str, color: Color, size: float, room: int) -> pygame.Surface:
        """Render the text, with its middle left out if it is wider than `room` pixels."""
        return render(text, self.tone(color), self.scaled(size), room)

    def title(self, text: str, color: Color, size: int, room: int) -> pygame.Surface:
        """As `text`, but it shrinks the font by up to a third before it leaves anything out."""
        for fitted in range(size, size * 2 // 3 - 1, -1):
            if _font(self.scaled(fitted)).size(text[:MAX_TEXT])[0] <= room:
                break
        return self.text(text, color, fitted, room)

    def icon(self, figure: Figure, size: float) -> pygame.Surface:
        side = self.scaled(size)
        if figure.ground:
            return sprites.segment(mix(self.ground, figure.color, GROUND_TINT), side, 0, 0b1111)
        if figure.kind != "snake":
            return sprites.item(figure.kind, figure.color, side)
        return sprites.segment(shades(figure.color, self.ground, is_dead(figure))[0], side, 1, 0)


@functools.lru_cache(2048)
def render(text: str, color: Color, size: int, room: int) -> pygame.Surface:
    font, shown = _font(size), text[:MAX_TEXT]
    kept = len(shown) - KEPT_ENDING
    while kept > 1 and font.size(shown)[0] > room:
        kept -= 1
        shown = f"{text[:kept]}…{text[-KEPT_ENDING:]}"
    if not font.size(shown)[0]:  # pygame may refuse to draw text with no width.
        shown = " "
    return font.render(shown, True, color)


@functools.cache
def _font(size: int) -> pygame.font.Font:
    pygame.font.init()
    pygame.register_quit(_font.cache_clear)  # A script's pygame.quit() invalidates the fonts.
    return pygame.font.Font(None, size)
