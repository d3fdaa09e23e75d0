"""Paint the panel beside the board, and the status line under it."""

import math

from snakery.frame import Frame
from snakery.views.colors import ACCENT, MUTED, TEXT, WHITE, mix
from snakery.views.lettering import Lettering
from snakery.views.panel import Caption, Row, panel, rows_needed
from snakery.views.quiet_pygame import pygame

WIDTH, INSET, LINE, ICON = 190, 12, 19, 14
TITLE_SIZE, TEXT_SIZE = 26, 20
TITLE_HEIGHT, STATUS_HEIGHT = INSET + LINE * 3 // 2, 26
MAX_COLUMNS, MAX_ROWS = 3, 90
LIVE_ROWS = 10
"""A window also lists its speed and its keys."""


class PanelPainter:
    """Lays the panel out in as many columns as it takes to list a class."""

    def __init__(self, board: Frame, lettering: Lettering, height: int, live: bool) -> None:
        self._lettering, scaled = lettering, lettering.scaled
        self._rows = max(1, (height - scaled(TITLE_HEIGHT + STATUS_HEIGHT)) // scaled(LINE))
        needed = rows_needed(board)
        needed += LIVE_ROWS if live and needed else 0
        self._columns = max(1, min(math.ceil(needed / self._rows), MAX_COLUMNS))
        self.width = self._columns * scaled(WIDTH)

    @staticmethod
    def least_height(board: Frame) -> int:
        rows = math.ceil(min(rows_needed(board), MAX_ROWS) / MAX_COLUMNS)
        return TITLE_HEIGHT + rows * LINE + STATUS_HEIGHT

    def paint(self, picture: pygame.Surface, frame: Frame, caption: Caption) -> None:
        text, scaled = self._lettering.text, self._lettering.scaled
        left, inset = picture.get_width() - self.width + scaled(INSET / 2), scaled(INSET)
        title = self._lettering.title(caption.title, TEXT, TITLE_SIZE, self.width - 2 * inset)
        picture.blit(title, (left, inset))
        first = pygame.Rect(left, scaled(TITLE_HEIGHT), scaled(WIDTH - 1.5 * INSET), scaled(LINE))
        for at, row in enumerate(panel(frame, caption, self._rows * self._columns)):
            column, line = divmod(at, self._rows)
            self._paint_row(picture, first.move(column * scaled(WIDTH), line * first.height), row)
        if caption.status:
            words = text(caption.status, ACCENT, TITLE_SIZE, picture.get_width() - 2 * inset)
            picture.blit(words, (inset, picture.get_height() - scaled(STATUS_HEIGHT)))

    def _paint_row(self, picture: pygame.Surface, line: pygame.Rect, row: Row) -> None:
        lettering, scaled = self._lettering, self._lettering.scaled
        if row.fill is not None:
            track = pygame.Rect(line.left, line.bottom - scaled(4), line.width, scaled(2))
            picture.fill(mix(lettering.ground, lettering.tone(WHITE), 0.15), track)
            track.width = round(track.width * row.fill)
            picture.fill(lettering.tone(ACCENT), track)
        color = TEXT if row.color == MUTED else row.color
        value = lettering.text(row.value, color, TEXT_SIZE, line.width - scaled(40))
        picture.blit(value, value.get_rect(topright=line.topright))
        left = line.left
        if row.figure:
            picture.blit(lettering.icon(row.figure, ICON), line)
            left += scaled(ICON + 6)
        room = line.right - value.get_width() - scaled(6) - left
        picture.blit(lettering.text(row.label, row.color, TEXT_SIZE, room), (left, line.top))
