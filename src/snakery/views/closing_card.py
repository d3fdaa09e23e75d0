"""Paint the card with the result, on which a video ends."""

from snakery.frame import Frame
from snakery.safe_text import printable
from snakery.views.colors import ACCENT, TEXT
from snakery.views.lettering import Lettering, render
from snakery.views.panel import leaders, outcome
from snakery.views.quiet_pygame import pygame

VEIL_OPACITY = 225


def paint_closing_card(stage: pygame.Surface, frame: Frame, lettering: Lettering) -> None:
    """The card fills `stage`, so that its text is as large as the picture allows."""
    veil = pygame.Surface(stage.get_size(), pygame.SRCALPHA, 32)
    veil.fill((*lettering.backdrop, VEIL_OPACITY))
    stage.blit(veil, (0, 0))
    size, lines = max(min(stage.get_size()) // 12, 14), leaders(frame.result)
    card = pygame.Rect(0, 0, min(stage.get_width() * 9 // 10, 13 * size), (len(lines) + 2) * size)
    card.center = stage.get_rect().center
    room = stage.get_width() - size
    heading = render(outcome(frame.result), lettering.tone(ACCENT), size * 5 // 4, room)
    stage.blit(heading, heading.get_rect(midtop=card.midtop))
    for line, placing in enumerate(lines, 2):
        top, ink = card.top + line * size, lettering.tone(TEXT)
        score = render(placing.score, ink, size, card.width // 2)
        stage.blit(score, score.get_rect(topright=(card.right, top)))
        name = f"{placing.place}. " * (len(frame.result) > 1) + printable(placing.name)
        stage.blit(render(name, ink, size, card.width - score.get_width() - size), (card.left, top))
