"""Sneks scores: four raw measures, each normalised within its game."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntFlag
from typing import Any

from snakery.errors import InputError
from snakery.settings import setting

MEASURES = ("age", "crashes", "length", "distance")
MAX_WEIGHT = 100


class Criteria(IntFlag):
    AGE = 1
    CRASHES = 2
    LENGTH = 4
    DISTANCE = 8

    @property
    def measures(self) -> list[str]:
        return [measure for measure in MEASURES if Criteria[measure.upper()] in self]


def _weight(what: str) -> Any:
    return setting(None, f"weight of {what}; none: 1 if the game scores it, else 0", 0, MAX_WEIGHT)


@dataclass(frozen=True)
class ScoreWeights:
    """What each normalised measure counts for. Those that are unset follow the mode's criteria."""

    age: float | None = _weight("age")
    crashes: float | None = _weight("few crashes")
    length: float | None = _weight("length")
    distance: float | None = _weight("distance")

    def counted(self, criteria: Criteria) -> dict[str, float]:
        """The weights of the measures that add to the score."""
        given = {measure: weight for measure, weight in vars(self).items() if weight is not None}
        weights = dict.fromkeys(criteria.measures, 1.0) | given
        if given and not any(weights.values()):
            raise InputError("With these score_weights every score is 0: raise one of them.")
        return {measure: weight for measure, weight in weights.items() if weight}

    def parts(self, score: "NormalizedScore", criteria: Criteria) -> dict[str, float]:
        return {m: weight * getattr(score, m) for m, weight in self.counted(criteria).items()}

    def total(self, score: "NormalizedScore", criteria: Criteria) -> float:
        if self == ScoreWeights():  # A custom mode's scores may have a `total` of their own.
            return score.total(criteria)
        return float(sum(self.parts(score, criteria).values()))


@dataclass(frozen=True)
class Score:
    name: str
    age: float
    crashes: float
    length: float
    distance: float

    @classmethod
    def normalize_value(
        cls, value: float, min_value: float, max_value: float, invert: bool = False
    ) -> float:
        """`min_value` is the worst and `max_value` the best. With `invert`, less is better."""
        if invert:
            return (min_value - value) / max(1, min_value - max_value)
        return (value - min_value) / max(1, max_value - min_value)

    def normalize(self, min_score: "Score", max_score: "Score") -> "NormalizedScore":
        """`min_score` holds the worst of each measure, so it has the most crashes."""
        low, high, own = vars(min_score), vars(max_score), vars(self)
        parts = {m: self.normalize_value(own[m], low[m], high[m], m == "crashes") for m in MEASURES}
        return NormalizedScore(self.name, raw=self, **parts)


@dataclass(frozen=True)
class NormalizedScore:
    name: str
    age: float
    crashes: float
    length: float
    distance: float
    raw: Score

    def total(self, criteria: Criteria) -> float:
        return float(sum(getattr(self, measure) for measure in criteria.measures))

    @classmethod
    def from_dict(cls, dictionary: Mapping[str, Any]) -> "NormalizedScore":
        """Numbers may be text or decimals, as a file or a database gives them back."""
        name = str(dictionary["name"])
        own, raw = (
            {measure: float(part[measure]) for measure in MEASURES}
            for part in (dictionary, dictionary["raw"])
        )
        return cls(name, **own, raw=Score(name, **raw))

    @classmethod
    def group(
        cls, scores: Iterable["NormalizedScore"], criteria: Criteria
    ) -> list["NormalizedScore"]:
        """The mean for each name, the best first."""
        by_name: dict[str, list[NormalizedScore]] = {}
        for score in scores:
            by_name.setdefault(score.name, []).append(score)
        means = (
            cls(name, **_means(games), raw=Score(name, **_means([game.raw for game in games])))
            for name, games in by_name.items()
        )
        return sorted(means, key=lambda score: -score.total(criteria))

    @classmethod
    def pretty_print_headers(cls, criteria: Criteria) -> None:
        titles = [measure.title() for measure in criteria.measures]
        cells = ["Total", *(f"{title}'" for title in titles), *titles]
        print(*(f"{cell:<10}" for cell in cells), "Name")

    def pretty_print(self, criteria: Criteria) -> None:
        parts = [getattr(score, m) for score in (self, self.raw) for m in criteria.measures]
        print(*(f"{number:<10.4f}" for number in (self.total(criteria), *parts)), self.name)


def normalize_game(scores: Sequence[Score], faulted: Sequence[bool]) -> list[NormalizedScore]:
    """Normalise one game's scores against each other.

    A snek whose bot failed has stopped crashing, so it counts as the worst on crashes.
    """
    if not scores:
        return []
    columns = {measure: [getattr(score, measure) for score in scores] for measure in MEASURES}
    sound = [n for n, out in zip(columns["crashes"], faulted, strict=True) if not out]
    worst, best = ({m: end(column) for m, column in columns.items()} for end in (min, max))
    worst["crashes"], best["crashes"] = max(sound, default=0), min(sound, default=0)
    ends = Score("", **worst), Score("", **best)
    normalized = [score.normalize(*ends) for score in scores]
    return [
        NormalizedScore(**{**vars(score), "crashes": 0.0}) if out else score
        for score, out in zip(normalized, faulted, strict=True)
    ]


def _means(scores: Sequence[Any]) -> dict[str, float]:
    return {m: sum(getattr(score, m) for score in scores) / len(scores) for m in MEASURES}
