"""The experiment on the study's thesis: a snake does best to keep its pressure level.

Pressure is N q^2, where N is the snake's length and q its thickness.

At one thickness the rival measures are the same but for their units. So each controller gets one
set of options for games of every thickness, and the better measure is the one that carries over.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from typing import Any, NamedTuple

from snakery.agents.built_in import AGENTS
from snakery.errors import InputError
from snakery.rules.serpent.settings import SerpentSettings
from snakery.settings import configure
from snakery.study.prices import price

CONTROLLER = "pressure"
"""The agent that the study is about. It keeps its pressure between two thresholds."""
THESIS = "N q²"
MEASURES = {"N": "n", "N q": "nq", THESIS: "nq2", "covered area": "area"}
"""Each measure's name, and the agent's option for it."""
BOARD_SHARES = (1 / 40, 1 / 20, 1 / 10, 1 / 5, 2 / 5)
"""The lengths to try as `high` at the greatest thickness, as shares of the board's cells."""
PRICE_FACTORS = (1.75, 2.5, 4)
"""The prices to try for a segment at `low`, as multiples of what it costs to trim one on walls."""
MAX_PRICE = 100


class Candidate(NamedTuple):
    """A controller with one choice of options."""

    measure: str
    high: int
    price: float

    @property
    def low(self) -> int:
        own = AGENTS[CONTROLLER].defaults
        return int(max(1, self.high * own.low // own.high))

    @property
    def agent(self) -> str:
        options = f"low={self.low},high={self.high},price={self.price:g}"
        return f"{CONTROLLER}:trimming=level,holds={MEASURES[self.measure]},{options}"

    def level(self, settings: SerpentSettings) -> float:
        """The value of its measure at which a segment's price makes a wall worth hitting."""
        return self.low * price(settings, "wall").points_per_segment / self.price


def candidates(settings: SerpentSettings) -> list[Candidate]:
    """At the greatest thickness, every measure tries the same lengths and the same prices."""
    q, cost = settings.max_thickness, price(settings, "wall").points_per_segment
    lengths = [max(2, round(share * settings.width * settings.height)) for share in BOARD_SHARES]
    prices = [min(MAX_PRICE, round(f * cost, 1)) if cost > 0 else f for f in PRICE_FACTORS]
    tried = (
        Candidate(measure, high, points)
        for n, points in product(lengths, prices)
        for measure, high in zip(MEASURES, (n, n * q, n * q * q, (n + q - 1) * q), strict=True)
    )
    return list(dict.fromkeys(tried))


def kinds_of_game(settings: SerpentSettings) -> dict[str, SerpentSettings]:
    """The rules under which the controllers are tuned and compared. None if q cannot vary."""
    kinds = {}
    for label, change in _changes(settings) if settings.max_thickness > 1 else ():
        with suppress(InputError):  # A thick start may not fit a crowded board.
            kinds[label] = configure(settings, {"start_thickness": 1} | change)
    return kinds


def _changes(settings: SerpentSettings) -> Iterator[tuple[str, dict[str, Any]]]:
    cap = settings.max_thickness
    for q in range(1, cap + 1):
        yield f"stays at {q}", {"start_thickness": q, "max_thickness": q}
    for q in range(2, cap + 1):
        yield f"grows to {q}", {"max_thickness": q}
    # With so few bonuses, a game spends about as long at each thickness.
    rare = min(settings.bonus_chance, cap / (settings.max_ticks or 1))
    yield f"grows slowly to {cap}", {"bonus_chance": rare}
