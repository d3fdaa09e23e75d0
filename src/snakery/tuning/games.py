"""Playing a generation of candidates, on the terms of the comparison that will test the answer."""

import math
import statistics
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice, product, starmap
from typing import NamedTuple

from msgspec import Struct

from snakery.arena.compare import PairedField, Plan
from snakery.arena.match import Fixture, Referee
from snakery.arena.schedule import Match
from snakery.arena.verdict import Judge
from snakery.errors import InputError
from snakery.players.player_text import as_listed
from snakery.rules.standing import Standing

Options = Mapping[str, float]
WIN_RATE = "win rate, %"
EASY_WIN_RATE = 85
LONGEST_SERIES = 50


class Trial(Struct, frozen=True, omit_defaults=True):
    """How one candidate did."""

    generation: int
    options: dict[str, int | float]
    games: int
    score: float | None = None
    """Its mean score, or in duels its mean lead. A candidate that failed has none."""
    fault: str | None = None

    @property
    def failure(self) -> str:
        return f"With {as_listed(self.options)}: {str(self.fault).rstrip('.')}."


class _Series(NamedTuple):
    """Some of one candidate's games. One worker plays them, so a server starts once for all."""

    options: Options
    rival: Options
    """The options that the other player has in every second pair of duels."""
    matches: Sequence[Match]
    allow_faults: bool


Played = list[list[Standing]]
"""For each game, the candidate's standing, and then its rival's if it was a duel."""


class TrialRunner:
    def __init__(self, field: PairedField, plan: Plan) -> None:
        self._field, self._allow_faults = field, plan.allow_faults
        names, bounds = [one.name for one in field.players[:2]], field.runner.bounds(field.board)
        self._judge = Judge(plan.question, names, field.is_duel, bounds)
        self.unit = WIN_RATE if self._judge.in_elo else plan.question.measure or "score"

    def play(
        self, generation: int, candidates: Sequence[Options], rival: Options, games: int, seed: int
    ) -> Iterator[Trial]:
        """Play each candidate on the same starts, seats and opponents, up to its first failure.

        In duels it meets the player as given, which has the options `rival` in half of them.
        """
        if not candidates:
            return
        pool = self._field.pool
        matches = [one for one in self._field.matches(seed, games) if 0 in one.players]
        length = min(LONGEST_SERIES, math.ceil(games * len(candidates) / (2 * pool.size)))
        parts = [matches[first : first + length] for first in range(0, games, length)]
        due = product(candidates, [rival], parts, [self._allow_faults])
        results = pool.map(_play, starmap(_Series, due))
        for options in candidates:
            scores: list[float] = []
            fault = None
            for played, failure in islice(results, len(parts)):
                # Games after a failure are ignored, or the result would depend on how they were
                # shared out.
                if fault is None:
                    scores, fault = [*scores, *map(self._score, played)], failure
            mean = None if fault else statistics.fmean(scores)
            yield Trial(generation, dict(options), len(scores) + bool(fault), mean, fault)

    def are_too_easy(self, scores: Iterable[float]) -> bool:
        """Whether candidates win so many duels that they need a stronger rival to be told apart.

        Until then none is used, since what beats such a rival may not beat the player as given.
        """
        return self._judge.in_elo and 50 + statistics.fmean(scores) >= EASY_WIN_RATE

    def _score(self, standings: Sequence[Standing]) -> float:
        own, *rival = map(self._judge.score, standings)
        lead = own - sum(rival)
        return 50.0 * ((lead > 0) - (lead < 0)) if self._judge.in_elo else lead


def _play(referee: Referee, series: _Series) -> tuple[Played, str | None]:
    """The games before the candidate's first failure, and that failure.

    An error in an agent ends a contest, but a search has to step round the values that cause it.
    Even where faults are allowed, one that could have raised the score is a failure.
    """
    new, old, *opponents = referee.players
    played: Played = []
    try:
        new, rivals = new.with_options(series.options), [old, old.with_options(series.rival)]
        runner, limits = referee.runner, referee.limits
        referees = [Referee(runner, [new, one, *opponents], limits, False, []) for one in rivals]
        for match in series.matches:
            result = referees[match.round // 2 % 2].play(Fixture(match))
            outcomes = dict(zip(match.players, result.outcomes, strict=True))
            own = outcomes[0]
            if own.faults and (own.standing.counts_last or not series.allow_faults):
                return played, str(own.faults[0])
            played.append([outcomes[player].standing for player in sorted(outcomes)])
    except InputError as error:
        return played, str(error)
    return played, None
