"""Paint the panel beside the board, and the status line under it."""

import functools

from snakery.frame import Color, Figure, Frame
from snakery.views import sprites
from snakery.views.colors import ACCENT, GROUND_TINT, MUTED, TEXT, WHITE, is_dead, mix, shades
from snakery.views.panel import Caption, Row, panel
from snakery.views.quiet_pygame import pygame

WIDTH, INSET, LINE, ICON = 190, 12, 19, 14
TITLE_SIZE, TEXT_SIZE = 26, 20
STATUS_HEIGHT = 26
MAX_TEXT = 80


def paint(picture: pygame.Surface, frame: Frame, caption: Caption, background: Color) -> None:
    line = pygame.Rect(
        picture.get_width() - WIDTH + INSET // 2, INSET, WIDTH - INSET * 3 // 2, LINE
    )
    picture.blit(_text(caption.title, TEXT, TITLE_SIZE, line.width), line)
    line.top += LINE * 3 // 2
    for row in panel(frame, caption, (picture.get_height() - line.top - STATUS_HEIGHT) // LINE):
        _paint_row(picture, line.copy(), row, background)
        line.top += LINE
    if caption.status:
        words = _text(caption.status, ACCENT, TITLE_SIZE, picture.get_width() - 2 * INSET)
        picture.blit(words, (INSET, picture.get_height() - STATUS_HEIGHT))


def _paint_row(picture: pygame.Surface, line: pygame.Rect, row: Row, background: Color) -> None:
    if row.fill is not None:
        track = pygame.Rect(line.left, line.bottom - 5, line.width, 2)
        picture.fill(mix(background, WHITE, 0.15), track)
        picture.fill(ACCENT, (*track.topleft, round(track.width * row.fill), track.height))
    value = _text(row.value, TEXT if row.color == MUTED else row.color, TEXT_SIZE, line.width - 40)
    picture.blit(value, value.get_rect(topright=line.topright))
    left = line.left
    if row.figure:
        picture.blit(_icon(row.figure, background), line)
        left += ICON + 6
    room = line.right - value.get_width() - 6 - left
    picture.blit(_text(row.label, row.color, TEXT_SIZE, room), (left, line.top))


def _icon(figure: Figure, background: Color) -> pygame.Surface:
    if figure.ground:
        return sprites.segment(mix(background, figure.color, GROUND_TINT), ICON, 0, 0b1111)
    if figure.kind != "snake":
        return sprites.item(figure.kind, figure.color, ICON)
    return sprites.segment(shades(figure.color, background, is_dead(figure))[0], ICON, 1, 0)


@functools.lru_cache(1024)
def _text(text: str, color: Color, size: int, room: int) -> pygame.Surface:
    """Render the text, cut short if it is wider than `room` pixels."""
    font, shown = _font(size), text[:MAX_TEXT]
    while len(shown) > 1 and font.size(shown)[0] > room:
        shown = shown[:-2] + "…"
    if not font.size(shown)[0]:  # pygame may refuse to draw text with no width.
        shown = " "
    return font.render(shown, True, color)


@functools.cache
def _font(size: int) -> pygame.font.Font:
    pygame.font.init()
    pygame.register_quit(_font.cache_clear)  # A script's pygame.quit() invalidates the fonts.
    return pygame.font.Font(None, size)
