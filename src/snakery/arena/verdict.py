"""The question that a comparison asks of two players, who judges it, and its answer."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np

from snakery.arena.leaderboard import Faults, Leaderboard
from snakery.arena.results import Results
from snakery.errors import InputError, unknown
from snakery.rules.standing import Bounds, Standing
from snakery.safe_text import printable
from snakery.sequential import USUAL_MARGIN, MarginTest
from snakery.settings import setting
from snakery.stats import ANY, RISK, Comparison, Interval, Pairs

ELO, USUAL_ELO_MARGIN, MOST_ELO = "Elo", 50, 1200
BETTER, NOT_BETTER, UNDECIDED = "better", "not better", "undecided"
NO_WORSE, WORSE = "no worse", "worse"
SMALLEST_MARGIN, LARGEST_MARGIN = 1e-6, 1e15


@dataclass(frozen=True)
class Question:
    margin: float | None = setting(None, "the smallest difference that must be found")
    risk: float = setting(RISK, "of each wrong verdict", 1e-9, 0.25)
    no_worse: bool = False
    measure: str | None = None
    """A measure of the game, with "-" before it if less is better. With none, duels go by Elo."""

    def check(self) -> None:
        if self.margin is not None and not SMALLEST_MARGIN <= self.margin <= LARGEST_MARGIN:
            fix = "smaller one" if self.margin > LARGEST_MARGIN else "larger one, above 0"
            raise InputError(
                f"No test can use a margin of {self.margin:g}. It is the smallest difference that "
                f"matters to you: give a {fix}, or leave it out."
            )


class Verdict(msgspec.Struct, kw_only=True):
    """What a comparison has found. As text, it is a few sentences for a person."""

    verdict: str
    games: int
    """The number that each of the two has played."""
    difference: float
    """How far the new player is ahead of the old one."""
    interval: Interval | None
    """There is none after only a few games."""
    unit: str
    margin: float
    risk: float
    leaning: float
    """How far the evidence has come: from -1, against the new player, to 1."""
    new: str
    old: str
    against: list[str] = []
    faults: dict[str, Faults] = {}
    """The faults of either player, if it failed or missed moves."""
    spoilt_by: str | None = None
    """The player whose faults rule out a verdict, if there is one."""
    seed: int = 0
    notes: list[str] = []
    results: Results | None = None
    """The games, as `snakery.run` would return them."""

    @property
    def passed(self) -> bool:
        return self.verdict in (BETTER, NO_WORSE)

    @property
    def faulty(self) -> list[str]:
        return list(self.faults)

    @property
    def clean(self) -> bool:
        return not self.faults

    @property
    def figures(self) -> str:
        difference = f"{self._amount(self.difference, '+')} {self._unit}"
        if self.interval is None:
            return f"{difference} (too few games for an interval)"
        low, high = (self._amount(end, "+") for end in self.interval)
        return f"{difference} (90% interval {low} to {high})"

    @property
    def bound_in_words(self) -> str:
        """The gain or loss that is ruled out: the margin, or the interval's end if that is more."""
        low, high = self.interval or (0, 0)
        reach = -low if self.verdict == NO_WORSE else high
        return f"{self._amount(max(self.margin, reach))} {self._unit}"

    @property
    def caveat(self) -> str:
        """Who failed, how often and how. It is empty if the games were clean."""
        told = [
            f"{name} failed or missed moves in {one.games:,} of {self._games} "
            f"({one.first.removesuffix('.')})."
            for name, one in self.faults.items()
        ]
        if self.spoilt_by == self.old:
            told.append("To beat a player that mostly fails proves nothing.")
        elif told and not self.spoilt_by:
            told.append("Those games counted, so the result is not clean.")
        return " ".join(told)

    def to_dict(self) -> dict[str, Any]:
        """As `--json` prints it."""
        plain: dict[str, Any] = msgspec.to_builtins(msgspec.structs.replace(self, results=None))
        return plain | {
            "interval": self.interval and [*self.interval],
            "clean": self.clean,
            "faulty": self.faulty,
            "results": self.results and self.results.to_dict(),
        }

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return f"<Verdict: {self.verdict}{self._mark}, {self.figures}, {self._games}>"

    def __str__(self) -> str:
        finding = f"{self.new} is {self.verdict} than {self.old}{self._mark}"
        if self.verdict == UNDECIDED:
            finding = f"There is no verdict on {self.new} against {self.old}"
        told = f"{finding}: {self.figures}, after {self._games}.", self.caveat, self._remark()
        return printable(" ".join(filter(None, told)))

    def _remark(self) -> str:
        if self.spoilt_by:
            return "Repair that, or add --allow-faults."
        if self.verdict == UNDECIDED:
            return "It needs more games, or a larger --margin."
        if self.interval is None:
            return ""
        bound, spans_zero = self.bound_in_words, self.interval[0] <= 0 <= self.interval[1]
        return {
            BETTER: "The gain may be next to nothing." * spans_zero,
            NOT_BETTER: f"Any gain is under {bound}. To find a smaller one, lower --margin.",
            NO_WORSE: f"Any loss is under {bound}.",
            WORSE: "The loss may be next to nothing." * spans_zero,
        }[self.verdict]

    @property
    def _mark(self) -> str:
        return "" if self.clean else " (not clean)"

    @property
    def _games(self) -> str:
        return f"{self.games:,} game{'s' * (self.games != 1)}"

    @property
    def _unit(self) -> str:
        return ELO if self.unit == ELO else f"in {self.unit}"

    def _amount(self, value: float, sign: str = "") -> str:
        """A value rounded at the margin's second digit, which is as fine as the games can tell."""
        digits = min(6, max(0, 1 - math.floor(math.log10(self.margin))))
        return f"{value:{sign}z,.{digits}f}"


class Judge(Comparison):
    """Tests whether the first of two players is better. Its `leaderboard` passes it their games."""

    def __init__(
        self,
        question: Question,
        names: Sequence[str],
        is_duel: bool,
        bounds: Bounds,
        either_way: bool = False,
    ) -> None:
        """With `either_way` it asks which of them is better, and each gets half the risk."""
        self._question, self._names, self._bounds = question, names, bounds
        self.in_elo = is_duel and question.measure is None
        self._measure = question.measure or "score"
        margin, risk = question.margin, question.risk / (1 + either_way)
        if self.in_elo and (margin or 0) > MOST_ELO:
            raise InputError(f"In a duel the margin is in Elo: give one of up to {MOST_ELO:,}.")
        if self.in_elo:
            margin = 2 / (1 + 10 ** (-(margin or USUAL_ELO_MARGIN) / 400)) - 1
        self._tests = [
            MarginTest(margin, risk, question.no_worse, top=self.in_elo)
            for _ in range(1 + either_way)
        ]
        self._rounds_in_pair, self._pair = 1 + is_duel, list[Sequence[float]]()
        self._has_differed = False
        self.leaderboard = Leaderboard(names, not is_duel, self, bounds, self.score)

    def add_round(self, scores: Sequence[float]) -> None:
        self._has_differed |= scores[0] != scores[1]
        if self.in_elo:
            share = 0.5 if scores[0] == scores[1] else float(scores[0] > scores[1])
            scores = share, 1 - share
        self._pair.append(scores)
        if not self.is_within_pair:
            first, second = zip(*self._pair, strict=True)
            self._pair.clear()
            for test, pair in zip(self._tests, [(first, second), (second, first)], strict=False):
                test.add(*pair)

    def better(self) -> Pairs:
        """Who is known to be ahead of whom. Only a lead in the score says anything about places."""
        better = np.zeros((2, 2), np.bool_)
        if self._measure == "score" and not self._question.no_worse:
            for first, test in enumerate(self._tests):
                better[first, 1 - first] = test.passed
        return better

    @property
    def margin_in_words(self) -> str:
        if self.in_elo:
            return f"{self._question.margin or USUAL_ELO_MARGIN:,g} {ELO}"
        if self._question.margin:
            return f"{self._question.margin:,g} in {self._measure}"
        return f"{USUAL_MARGIN} standard deviations of its {self._measure}"

    @property
    def is_within_pair(self) -> bool:
        return len(self._pair) % self._rounds_in_pair > 0

    @property
    def is_decided(self) -> bool:
        return any(test.passed for test in self._tests) or all(t.failed for t in self._tests)

    @property
    def always_tied(self) -> bool:
        return not self._has_differed

    def verdict(self) -> Verdict:
        test, question = self._tests[0], self._question
        passed, failed = (NO_WORSE, WORSE) if question.no_worse else (BETTER, NOT_BETTER)
        games, lead, margin = self.leaderboard.rounds, float(test.difference), float(test.margin)
        lowest, highest = (0, 1) if self.in_elo else self._bounds.get(self._measure, ANY)
        low, high = np.clip(test.interval, lowest - highest, highest - lowest).tolist()
        if self.in_elo:
            # One added draw keeps the figure finite for a player that has won every game.
            lead, low, high = map(_as_elo, (lead * games / (games + 1), low, high))
            margin = question.margin or USUAL_ELO_MARGIN
        return Verdict(
            verdict=passed if test.passed else failed if test.failed else UNDECIDED,
            games=games,
            difference=lead,
            interval=(min(low, lead), max(high, lead)) if test.has_interval else None,
            unit=ELO if self.in_elo else self._measure,
            margin=margin,
            risk=question.risk,
            leaning=test.leaning,
            new=self._names[0],
            old=self._names[1],
        )

    def score(self, standing: Standing) -> float:
        """The value of one game to a player. In Elo, it matters only which player's is higher."""
        if self.in_elo:
            return standing.rank_key
        name, measures = self._measure.removeprefix("-"), standing.measures | {"won": standing.won}
        if name not in measures:
            raise unknown("measure", name, measures)
        return float(measures[name]) * (1 if name == self._measure else -1)


def _as_elo(lead: float) -> float:
    """The Elo difference for a `lead`, which is the share of wins less the share of losses."""
    if abs(lead) >= 1:
        return math.copysign(MOST_ELO, lead)
    return max(-MOST_ELO, min(400 * math.log10((1 + lead) / (1 - lead)), MOST_ELO))
