"""How each seat did in a game, how that counts in a ranking, and how it is written."""

import math
from collections.abc import Collection, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from snakery.frame import Placing

Bounds = Mapping[str, tuple[float, float]]
"""The lowest and highest value of each measure. One that is not listed is never negative."""


class Standing(Struct, frozen=True, omit_defaults=True):
    """How one seat did in one game."""

    end: str | None
    won: bool
    measures: dict[str, float]
    """`score`, `length` and `ticks`, then the game's own."""
    normalised: dict[str, float] = {}
    """The parts of the score, in games that normalise them."""
    deaths: dict[str, int] = {}
    """The number of deaths by each cause. A snake that respawns can die many times."""
    counts_last: bool = False
    """Its bot failed in a game where playing on can lower the score, so failing could have paid."""
    by: int | None = None
    """The seat of the snake that it ran into, in a game that says."""

    @property
    def rank_key(self) -> float:
        """The players of one game are ranked by this: the score, and then the quicker win."""
        haste = 1 / (1 + self.measures["ticks"]) if self.end == "won" else 0
        return self.measures["score"] + haste


def with_failures_last(rivals: Sequence[Standing]) -> list[Standing]:
    """The standings as a ranking counts them, for players of one board or of one seed.

    Where scores are normalised, one that `counts_last` gets zero. Elsewhere it gets at most a point
    less than the lowest of those who played on.
    """
    played_on = [one.measures["score"] for one in rivals if not one.counts_last]

    def counted(failed: Standing) -> Standing:
        own = failed.measures["score"]
        score = 0.0 if failed.normalised else min(own, min(played_on, default=math.inf) - 1)
        parts = dict.fromkeys(failed.normalised, 0.0)
        measures = failed.measures | {"score": score}
        return replace(failed, won=False, measures=measures, normalised=parts)

    return [counted(one) if one.counts_last else one for one in rivals]


def result_of(names: Sequence[str], standings: Sequence[Standing]) -> tuple[Placing, ...]:
    """Rank one game's players. Those who tie share a place, and are listed in order of name."""
    standings = with_failures_last(standings)
    keys = [standing.rank_key for standing in standings]
    placings: list[Placing] = []
    for seat in sorted(range(len(names)), key=lambda seat: (-keys[seat], names[seat])):
        tied = placings and keys[placings[-1].seat] == keys[seat]
        place, standing = placings[-1].place if tied else len(placings) + 1, standings[seat]
        # A normalised score compares a snake with its rivals, so a lone one has none to show.
        score = "" if standing.normalised and len(names) == 1 else _score(standing)
        placings.append(Placing(place, seat, names[seat], score, standing.end))
    return tuple(placings)


def shown_measure(counted: Collection[str]) -> str:
    """The measure that views show until the game ends, for a score that adds up `counted`."""
    return next((name for name in ("Length", "Distance") if name.lower() in counted), "Age")


def _score(standing: Standing) -> str:
    score = float(standing.measures["score"])
    digits = 2 if standing.normalised else 0 if score.is_integer() else 1
    return f"{score:,.{digits}f}"
