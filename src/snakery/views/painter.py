"""Paint frames as pictures for the window and for recordings, without needing a display."""

import math
import random
from collections import deque
from itertools import pairwise

from msgspec.structs import replace

from snakery.core.moves import DOWN, LEFT, RIGHT, STEPS, UP
from snakery.frame import Color, Figure, Frame, Reasoning
from snakery.style import FIT_BOARD, Style, TailDecorationBehavior
from snakery.views import sprites
from snakery.views.colors import (
    ACCENT,
    SHADES,
    WHITE,
    back_to_front,
    is_dead,
    mix,
    shades,
    tints,
)
from snakery.views.lettering import Lettering
from snakery.views.name_tags import paint_name_tags
from snakery.views.panel import Caption
from snakery.views.panel_painter import STATUS_HEIGHT, PanelPainter
from snakery.views.quiet_pygame import pygame

FITTED_PIXELS, MAX_PIXELS, MIN_HEIGHT = 560, 3600, 300
MARGIN = 8
PLAIN_TEXT_HEIGHT = 720
"""In a taller picture than this, text grows in proportion."""
TRAIL_TICKS, CRASH_TICKS = 12, 8
BGRX = (0xFF0000, 0xFF00, 0xFF, 0)


class Painter:
    """Paints one board's frames in order, since trails and crash rings last for several ticks."""

    def __init__(
        self, board: Frame, style: Style, with_status: bool = False, height: int | None = None
    ) -> None:
        """With `height`, the picture has that many rows of pixels, and the board fits them."""
        self._style, self._colors, self._width = style, style.colors, board.width
        longest = max(board.width, board.height)
        pitch = style.cell_size + style.padding
        if style.cell_size == FIT_BOARD:
            pitch = min(FITTED_PIXELS // longest, 56)
        if height:
            pitch = (height - 2 * MARGIN) // board.height
        self.pitch = max(1, min(pitch, MAX_PIXELS // longest))
        self.area = pygame.Rect(MARGIN, 0, board.width * self.pitch, board.height * self.pitch)
        """Where the board lies in the picture."""
        least = height or max(MIN_HEIGHT, PanelPainter.least_height(board))
        height = max(self.area.height + 2 * MARGIN, least)
        self.area.centery = height // 2

        self.lettering = Lettering(style, max(1, height / PLAIN_TEXT_HEIGHT))
        self._tone = self.lettering.tone
        self._ground = self._tone(style.colors.background)
        height += with_status * self.lettering.scaled(STATUS_HEIGHT)
        self._panel = PanelPainter(board, self.lettering, height, with_status)
        self.picture = new_picture(self.area.right + MARGIN + self._panel.width, height)
        self.stage = pygame.Rect(0, 0, self.area.right + MARGIN, height)
        """The whole picture except the panel."""
        self._board = self.picture.subsurface(self.area)
        self._background = self._paint_background(board)
        self._sides = _sides(board)
        self._tick = -1
        self._trails: dict[int, deque[int]] = {}
        self._crashes: list[tuple[int, int, int]] = []

    def paint(self, frame: Frame, caption: Caption) -> pygame.Surface:
        """Paint the frame. The next call reuses the returned picture."""
        if self._style.theme == "light":
            toned = (replace(figure, color=self._tone(figure.color)) for figure in frame.figures)
            frame = replace(frame, figures=tuple(toned))
        self._update_effects(frame)
        self.picture.blit(self._background, (0, 0))
        for cell, color in tints(frame, self._ground, caption.follow).items():
            self._board.fill(color, (*self._corner(cell), self.pitch, self.pitch))
        for index, trail in self._trails.items():
            self._paint_trail(frame.figures[index], trail)
        for index, reasoning in frame.thoughts.items():
            self._paint_reasoning(frame, frame.figures[index], reasoning)
        for figure in back_to_front(frame):
            self._paint_figure(frame, figure)
        for tick, cell, thickness in self._crashes:
            age = (frame.tick - tick) / CRASH_TICKS
            color = self._tone(mix(self._colors.invalid, WHITE, 0.2))
            self._ring(cell, thickness, color, 0.5 + age / 2)
        if caption.follow is not None and len(self._trails) > 1:
            followed = frame.figures[caption.follow]
            for head in followed.cells[:1]:
                self._ring(head, followed.thickness, self._tone(ACCENT), 0.8)
        if self._style.draw_names and len(self._trails) > 1:
            paint_name_tags(self._board, frame, self.pitch, self.lettering)
        self._panel.paint(self.picture, frame, caption)
        return self.picture

    def _paint_background(self, board: Frame) -> pygame.Surface:
        picture, background, ink = self.picture.copy(), self._ground, self._tone(WHITE)
        picture.fill(self.lettering.backdrop)
        border = mix(self._tone(self._colors.border), background, 0.6 if board.wrap else 0)
        pygame.draw.rect(picture, border, self.area.inflate(4, 4), border_radius=4)
        ground = picture.subsurface(self.area)
        ground.fill(background)
        if self._style.draw_stars:
            sky = random.Random(0)
            for _ in range(self.area.width * self.area.height // 1500):
                spot = sky.randrange(self.area.width), sky.randrange(self.area.height)
                side = sky.choice([1, 1, 1, 2])
                ground.fill(mix(background, ink, sky.uniform(0.1, 0.6)), (*spot, side, side))
        elif self.pitch >= sprites.DETAIL_PIXELS:
            for cell in range(board.width * board.height):
                if sum(divmod(cell, board.width)) % 2:
                    square = (*self._corner(cell), self.pitch, self.pitch)
                    ground.fill(mix(background, ink, 0.022), square)
        return picture

    def _update_effects(self, frame: Frame) -> None:
        if frame.tick == self._tick:
            return
        if frame.tick < self._tick:
            self._trails, self._crashes = {}, []
        self._tick, trails, self._trails = frame.tick, self._trails, {}
        self._crashes = [old for old in self._crashes if frame.tick - old[0] < CRASH_TICKS]
        for index, figure in enumerate(frame.figures):
            if figure.crash is not None:
                self._crashes.append((frame.tick, figure.crash, figure.thickness))
                trails.pop(index, None)
            if figure.kind == "snake":
                self._trails[index] = trails.get(index, deque(maxlen=TRAIL_TICKS))
                self._trails[index].extend(figure.cells[:1])

    def _paint_trail(self, snake: Figure, heads: deque[int]) -> None:
        """A DECORATIVE trail fades over the last ticks. A COLLIDING one is this tick's path."""
        wanted = self._style.tail_decoration
        if not wanted & ~TailDecorationBehavior.POSITION:
            return
        steps = list(pairwise(self._centre(head, snake.thickness) for head in heads))
        for age, (start, end) in reversed(list(enumerate(reversed(steps)))):
            if any(abs(a - b) > n / 2 for a, b, n in zip(start, end, self.area.size, strict=True)):
                continue  # The snake wrapped round the edge.
            color = mix(snake.color, self._ground, 0.3 + 0.7 * age / TRAIL_TICKS)
            if age == 0 and wanted & TailDecorationBehavior.COLLIDING:
                pygame.draw.line(self._board, color, start, end, max(self.pitch * 2 // 3, 1))
            elif wanted & TailDecorationBehavior.DECORATIVE:
                pygame.draw.line(self._board, color, start, end, max(self.pitch // 3, 1))

    def _paint_reasoning(self, frame: Frame, snake: Figure, reasoning: Reasoning) -> None:
        size = self.pitch * snake.thickness
        planned = sprites.dot(mix(snake.color, self._ground, 0.45), self.pitch, 0.24)
        inset = (size - self.pitch) // 2
        corners = map(self._corner, reasoning.path)
        self._board.blits([(planned, (x + inset, y + inset)) for x, y in corners], False)
        values = {m: v for m, v in reasoning.values.items() if m in range(4) and math.isfinite(v)}
        if not (values and snake.cells):
            return
        low, high = min(values.values()), max(values.values())
        left, top = self._corner(snake.cells[0])
        for move, value in values.items():
            share = round((value - low) / (high - low) if high > low else 0.5, 1)
            x, y = left + inset + STEPS[move][0] * size, top + inset + STEPS[move][1] * size
            spot = (x % self.area.width, y % self.area.height) if frame.wrap else (x, y)
            color = mix(self._ground, self._tone(ACCENT), 0.35 + 0.65 * share)
            self._board.blit(sprites.dot(color, self.pitch, 0.25 + 0.35 * share), spot)

    def _paint_figure(self, frame: Frame, figure: Figure) -> None:
        size, cells = self.pitch * figure.thickness, figure.cells
        if not cells:
            return
        if figure.kind == "snake":
            shapes = self._segments(figure, size)
        else:
            shapes = [sprites.item(figure.kind, figure.color, size)] * len(cells)
        placed = list(zip(shapes, map(self._corner, cells), strict=True))[::-1]
        if frame.wrap and figure.thickness > 1:
            width, height = self.area.size
            shifts = (0, 0), (width, 0), (0, height), (width, height)
            placed = [(shape, (x - a, y - b)) for shape, (x, y) in placed for a, b in shifts]
        self._board.blits(placed, False)

    def _segments(self, snake: Figure, size: int) -> list[pygame.Surface]:
        cells, sides, gap = snake.cells, self._sides, self._style.padding
        colors = shades(snake.color, self._ground, is_dead(snake))
        steps = [behind - ahead for ahead, behind in pairwise(cells)]
        backward = [sides.get(step, 0) for step in steps] + [0]
        forward = [0] + [sides.get(-step, 0) for step in steps]
        shapes = [
            sprites.segment(colors[at * SHADES // max(len(cells), SHADES)], size, gap, back | fore)
            for at, (back, fore) in enumerate(zip(backward, forward, strict=True))
        ]
        shapes[0] = sprites.segment(colors[0], size, gap, backward[0], snake.heading)
        return shapes

    def _ring(self, cell: int, thickness: int, color: Color, share: float) -> None:
        ring = sprites.dot(color, self.pitch * thickness + 2 * max(self.pitch, 10), share, True)
        self._board.blit(ring, ring.get_rect(center=self._centre(cell, thickness)))

    def _corner(self, cell: int) -> tuple[int, int]:
        return cell % self._width * self.pitch, cell // self._width * self.pitch

    def _centre(self, cell: int, thickness: int) -> tuple[int, int]:
        (x, y), half = self._corner(cell), self.pitch * thickness // 2
        return x + half, y + half


def new_picture(width: int, height: int) -> pygame.Surface:
    """Make a surface with the even sides that H.264 needs, in the pixel format that FFmpeg gets."""
    return pygame.Surface((width + width % 2, height + height % 2), 0, 32, BGRX)


def _sides(board: Frame) -> dict[int, int]:
    """Map the difference between neighbouring cells' numbers to a bit for the side they share."""
    width, down = board.width, board.width * (board.height - 1)
    across_edge = {down: UP, 1 - width: RIGHT, -down: DOWN, width - 1: LEFT} if board.wrap else {}
    sides = across_edge | {-width: UP, 1: RIGHT, width: DOWN, -1: LEFT}
    return {step: 1 << side for step, side in sides.items()}
