"""The colours and the drawing order that the terminal and the pictures share."""

import functools

from snakery.frame import Color, Figure, Frame

BLACK = (0, 0, 0)
WHITE, TEXT, MUTED, ACCENT = (255, 255, 255), (232, 238, 234), (140, 153, 145), (255, 209, 102)
SHADES = 8
"""A snake darkens from head to tail in this many steps."""
GROUND_TINT, TERRITORY_TINT = 0.35, 0.16
SURVIVING_ENDS = (None, "won", "limit")


def mix(color: Color, other: Color, share: float) -> Color:
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(color, other, strict=True))
    return red, green, blue


@functools.lru_cache(1024)
def shades(color: Color, background: Color, dead: bool) -> list[Color]:
    fade = 0.55 if dead else 0
    return [mix(color, background, fade + (1 - fade) * 0.05 * step) for step in range(SHADES)]


def is_dead(figure: Figure) -> bool:
    return figure.end not in SURVIVING_ENDS


def back_to_front(frame: Frame) -> list[Figure]:
    """List the figures that lie on the ground, in the order in which to draw them."""
    figures = (figure for figure in frame.figures if not figure.ground)
    return sorted(figures, key=lambda figure: (figure.kind == "snake", not is_dead(figure)))


def shown_territory(frame: Frame, follow: int | None) -> dict[int, tuple[int, ...]]:
    """Choose whose view of the territory to show, since two agents' views would overlap."""
    offers = {index: plan.territory for index, plan in frame.thoughts.items() if plan.territory}
    chosen = next(iter(offers)) if len(offers) == 1 else follow
    territory = {} if chosen is None else offers.get(chosen, {})
    return {index: territory[index] for index in territory if 0 <= index < len(frame.figures)}


def tints(frame: Frame, background: Color, follow: int | None) -> dict[int, Color]:
    """Give the colour of each cell whose ground is not the plain background."""
    tinted: dict[int, Color] = {}
    for figure in frame.figures:
        if figure.ground:
            color = mix(background, figure.color, GROUND_TINT)
            tinted |= dict.fromkeys(frame.covered(figure.cells, figure.thickness), color)
    for index, cells in shown_territory(frame, follow).items():
        color = frame.figures[index].color
        tinted |= {cell: mix(tinted.get(cell, background), color, TERRITORY_TINT) for cell in cells}
    return tinted
