"""Paint each living snake's name beside its head."""

import functools

from snakery.frame import Color, Frame
from snakery.views.colors import TEXT, is_dead
from snakery.views.lettering import Lettering, render
from snakery.views.quiet_pygame import pygame
from snakery.views.short_names import short_names

TEXT_SIZE, OPACITY = 18, 200
MAX_TAGS = 100
"""More names than this would hide the board."""

_texts = functools.lru_cache(8)(short_names)


def paint_name_tags(board: pygame.Surface, frame: Frame, pitch: int, lettering: Lettering) -> None:
    snakes = [f for f in frame.figures if f.kind == "snake" and f.cells and not is_dead(f)]
    if len(snakes) > MAX_TAGS:
        return
    texts = _texts(tuple(one.name for one in frame.figures if one.kind == "snake"))

    def square(cell: int, thickness: int) -> pygame.Rect:
        y, x = divmod(cell, frame.width)
        return pygame.Rect(x * pitch, y * pitch, pitch * thickness, pitch * thickness)

    heads = [square(snake.cells[0], snake.thickness) for snake in snakes]
    crashes = [square(one.crash, one.thickness) for one in frame.figures if one.crash is not None]
    taken, bounds = heads + crashes, board.get_rect()
    look = lettering.tone(TEXT), lettering.backdrop, lettering.scaled(TEXT_SIZE)
    for snake, head in zip(snakes, heads, strict=True):
        tag, near = _tag(texts[snake.name], snake.color, *look), head.inflate(4, 4)
        places = [
            tag.get_rect(midbottom=near.midtop).clamp(bounds),
            tag.get_rect(midtop=near.midbottom).clamp(bounds),
            tag.get_rect(midleft=near.midright).clamp(bounds),
            tag.get_rect(midright=near.midleft).clamp(bounds),
        ]
        taken.append(next((place for place in places if place.collidelist(taken) < 0), places[0]))
        board.blit(tag, taken[-1])


@functools.lru_cache(1024)
def _tag(text: str, color: Color, ink: Color, backdrop: Color, size: int) -> pygame.Surface:
    words = render(text, ink, size, 20 * size)
    tag = pygame.Surface((words.get_width() + size // 2, size * 7 // 8), pygame.SRCALPHA, 32)
    pygame.draw.rect(tag, (*backdrop, OPACITY), tag.get_rect(), border_radius=size // 4)
    pygame.draw.rect(tag, color, tag.get_rect(), max(1, size // 12), border_radius=size // 4)
    tag.blit(words, words.get_rect(center=tag.get_rect().center))
    return tag
