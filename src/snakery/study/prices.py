"""What the settings say that trimming costs."""

from typing import NamedTuple

from snakery.rules.serpent.settings import SerpentSettings
from snakery.study.estimates import quotient


class Price(NamedTuple):
    points: float
    segments: float

    @property
    def points_per_segment(self) -> float:
        return quotient(self.points, self.segments)


def price(settings: SerpentSettings, obstacle: str) -> Price:
    """The cost of hitting a hazard, or the expected cost of hitting a wall of a random kind."""
    if obstacle == "hazard":
        return Price(-settings.hazard.points, -settings.hazard.segments)
    walls = settings.fragile, settings.brick, settings.iron
    return Price(-sum(w.odds * w.points for w in walls), -sum(w.odds * w.segments for w in walls))
