"""Is the new player better than the old one? A contest of paired games, up to its verdict."""

import math
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import msgspec

from snakery.arena.contest import Contest
from snakery.arena.field import ContestOptions, Field, board_size
from snakery.arena.leaderboard import Leaderboard
from snakery.arena.match import MatchResult, MatchRunner
from snakery.arena.positions import PositionsRunner
from snakery.arena.results import MatchLog, Results
from snakery.arena.results_folder import Compared
from snakery.arena.schedule import Match, paired
from snakery.arena.verdict import UNDECIDED, Judge, Question, Verdict
from snakery.errors import InputError
from snakery.parallel.forecast import seconds_in
from snakery.players.handins import Finder
from snakery.players.player import Player
from snakery.players.resolve import (
    check_given_names,
    resolve_each,
    resolve_one,
    with_distinct_names,
)
from snakery.safe_text import printable
from snakery.settings import configure, flatten, values
from snakery.stats import RISK
from snakery.storage.files import as_path

MOST_GAMES = 20_000
"""With the usual margin, a test ends by itself long before this."""
USUAL_OPPONENTS = ["floodfill", "greedy"]
"""The old player joins these as an opponent, since two strong bots would always beat them both."""
STOP_DEVIATIONS = 3
"""A comparison stops early if the old player fails in clearly more than half of its games.

This is by how many standard deviations.
"""

OnVerdict = Callable[[Verdict], object]


def compare(
    game: Any,
    new: Any,
    old: Any,
    *,
    against: Any = None,
    duel: bool = False,
    no_worse: bool = False,
    margin: float | None = None,
    risk: float = RISK,
    measure: str | None = None,
    positions: str | os.PathLike[str] | None = None,
    allow_faults: bool = False,
    games: int | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    executor: Any = None,
    seats: int | None = None,
    within: str | float | None = None,
    progress: OnVerdict | None = None,
    debug: bool = False,
    out: str | os.PathLike[str] | None = None,
    limits: Mapping[str, Any] | None = None,
    settings: Mapping[str, Any] | None = None,
    **more_settings: Any,
) -> Verdict:
    """Play `game` until `new` is better than `old`, or clearly is not, or for `games` each.

    The two duel, or else each plays `against` the same opponents. A player that is no better is
    called better at most with the `risk`, and so is one that gains the `margin` called not better.
    `progress` is given the verdict so far a few times a second. The rest is as for `snakery.run`.
    """
    asked = {"margin": margin, "risk": risk, "no_worse": no_worse, "measure": measure}
    plan = Plan(new, old, against, duel, positions, allow_faults, configure(Question(), asked))
    base = ContestOptions(within=None if within is None else seconds_in(within))
    options = configure(base, {"games": games, "jobs": jobs, "seats": seats, "debug": debug})
    changes = flatten(settings or {}) | flatten(more_settings)
    with PairedContest(game, plan, options, seed, changes, limits or {}, out, executor) as contest:
        return contest.decide(progress)


@dataclass(frozen=True)
class Plan:
    """Who is compared, and how."""

    new: Any
    old: Any
    against: Any
    duel: bool
    positions: str | os.PathLike[str] | None
    allow_faults: bool
    question: Question


class PairedField(Field):
    """The players of a comparison: the new one, the old one, and then their opponents."""

    is_duel: bool
    board: int
    """The seats on a board, the opponents' included."""

    @property
    def seats(self) -> int:
        return 2 if self.is_duel else 1

    @property
    def boards(self) -> int:
        return 1 if self.is_duel else 2

    @property
    def rounds(self) -> int:
        games = self.options.games or MOST_GAMES
        return max(2, games - games % 2) if self.is_duel else games

    def matches(self, seed: int, rounds: int) -> Iterator[Match]:
        return paired(self.is_duel, len(self.players) - 2, self.board, rounds, seed)

    def _resolve(self, specs: Plan, finder: Finder) -> list[Player]:
        runner, spec, takes = self.runner, self.runner.spec, self.runner.seats
        check_given_names([specs.new, specs.old, specs.against])
        both = [resolve_one(one, spec, finder) for one in (specs.new, specs.old)]
        given = [] if specs.against is None else resolve_each(specs.against, spec, finder)
        opponents = [player for group in given for player in group]
        self.is_duel = self._is_duel(specs.duel, opponents)
        if not (self.is_duel or runner.solo or opponents):
            usual = resolve_each(USUAL_OPPONENTS, spec, finder)
            opponents = [replace(both[1], name=f"{both[1].name} as a rival", longer_names=())]
            opponents += [group[0] for group in usual]
        self.board = 2 if self.is_duel else board_size(runner, self.options, 1 + len(opponents))
        if opponents:  # A board that needs more of them gets copies.
            self.board = max(self.board, self.options.seats or 0, takes[0])
            opponents += (opponents * self.board)[: max(0, self.board - 1 - len(opponents))]
        return with_distinct_names([*both, *opponents])

    def _is_duel(self, is_asked: bool, opponents: Sequence[Player]) -> bool:
        runner, can_duel = self.runner, 2 in self.runner.seats and self.options.seats in (None, 2)
        if runner.solo and (is_asked or opponents):
            raise InputError(
                f"In {runner.name} everyone plays alone: leave out --against and --duel."
            )
        if is_asked and opponents:
            raise InputError("In a duel the two play each other: leave out --duel or --against.")
        if is_asked and not can_duel:
            raise InputError("A duel needs a board of two, which this is not: leave out --duel.")
        is_usual = runner.spec.is_duel or runner.seats[-1] == 2
        return is_asked or (can_duel and is_usual and not opponents)

    def _prepare(self, record: bool) -> None:
        super()._prepare(record)
        self.referee.warm_up(self.board)

    def _check_seating(self) -> None:
        if self.left_out:
            raise InputError(" ".join(self.reasons_left_out().values()))


class PairedContest(Contest):
    """The contest behind a comparison. It takes a `Plan` in place of a list of players."""

    field: PairedField
    _field_class = PairedField

    def __init__(self, game: Any, plan: Plan, options: ContestOptions, *terms: Any) -> None:
        self._plan = plan
        super().__init__(game, plan, options, *terms)
        self._on_match, self._faulty_opponents = self._watch_opponents, dict[str, str]()

    def decide(self, progress: OnVerdict | None = None) -> Verdict:
        def tell(forecast: object) -> None:
            if progress and self._judge.leaderboard.rounds:
                progress(self._verdict())

        results = self.play(on_forecast=tell)
        verdict = self._verdict()
        verdict.results, verdict.notes = results, [n for n in results.notes if n != str(verdict)]
        return verdict

    def _open_runner(self, game: Any, settings: Mapping[str, Any]) -> MatchRunner:
        if self._plan.positions is None:
            return super()._open_runner(game, settings)
        return PositionsRunner(game, settings, as_path(self._plan.positions, "`positions`"))

    @cached_property
    def _judge(self) -> Judge:
        names, bounds = (
            [one.name for one in self.field.players[:2]],
            self.runner.bounds(self.field.board),
        )
        return Judge(self._plan.question, names, self.field.is_duel, bounds)

    def _new_leaderboard(self) -> Leaderboard:
        return self._judge.leaderboard

    def _choices(self, asked: ContestOptions) -> Iterator[str]:
        field, question = self.field, self._plan.question
        new, old, *opponents = (player.name for player in field.players)
        if field.is_duel:
            yield f"{new} and {old} duel twice from each start, with their seats swapped."
        elif len(opponents) >= field.board:
            some = f"{field.board - 1} of {len(opponents)} opponents"
            yield f"{new} and {old} each play the same starts, against the same {some}."
        else:
            rivals = f", against {', '.join(opponents)}" * bool(opponents)
            yield f"{new} and {old} each play the same starts{rivals}."
        fingerprints = [player.fingerprint() for player in field.players[:2]]
        if fingerprints[0] is not None and fingerprints[0] == fingerprints[1]:
            yield f"{new} and {old} are the same: they have the same code and options."
        margin = self._judge.margin_in_words
        bounds = (
            f"worse by {margin}, or no worse"
            if question.no_worse
            else f"better by {margin}, or no better"
        )
        yield f"Is {new} {bounds}? Each wrong answer has a risk of {100 * question.risk:g}%."

    def _is_clear(self, leaderboard: Leaderboard) -> bool:
        is_spoilt = self._spoilt_by(STOP_DEVIATIONS) is not None
        return not self._judge.is_within_pair and (is_spoilt or self._judge.is_decided)

    def _spoilt_by(self, doubt: float = 0) -> str | None:
        """The name of the player whose faults rule out a verdict, if there is one.

        Any fault of the new player does that. The old one may have some, so that a repair can pass.
        But if it fails in most games, it probably lacks a file or time on this machine, and
        anything would beat it.
        """
        leaderboard, (new, old) = self._judge.leaderboard, self.field.players[:2]
        if self._plan.allow_faults or not (faults := leaderboard.faults()):
            return None
        if new.name in faults:
            return new.name
        most = (leaderboard.rounds + doubt * math.sqrt(leaderboard.rounds)) / 2
        return old.name if faults[old.name].games > most else None

    def _identity(self) -> dict[str, Any]:
        field, identity = self.field, super()._identity()
        everyone = list(identity["players"].items())
        starts = self.runner.runners if isinstance(self.runner, PositionsRunner) else []
        compared = Compared(
            question=self._plan.question,
            against=dict(everyone[2:]),
            board=field.board,
            positions=[values(runner.settings) for runner in starts],
            order=[name for name, _ in everyone],
        )
        return identity | {"players": dict(everyone[:2]), "compare": msgspec.to_builtins(compared)}

    def _watch_opponents(self, number: int, names: list[str], played: MatchResult) -> None:
        for name, outcome in played.opponents:
            if outcome.faults:
                self._faulty_opponents.setdefault(name, str(outcome.faults[0]))
            if not outcome.repeats:
                self._unrepeatable.add(name)

    def _verdict(self) -> Verdict:
        verdict = self._judge.verdict()
        verdict.against = [player.name for player in self.field.players[2:]]
        verdict.seed, verdict.faults = self.seed, self._judge.leaderboard.faults()
        verdict.spoilt_by = self._spoilt_by()
        if verdict.spoilt_by:
            verdict.verdict = UNDECIDED
        return verdict

    def _conclude(self, leaderboard: Leaderboard, log: MatchLog, seconds: float) -> Results:
        for name, fault in self._faulty_opponents.items():
            self.notes.append(printable(f"The opponent {name} failed or missed moves: {fault}"))
        if self._judge.always_tied and self._judge.is_decided:
            self.notes.append(
                "They tied in every game. They may play alike, or need other opponents, or "
                "another --measure, such as -ticks for the quicker to fill a board."
            )
        self.notes.append(str(self._verdict()))  # The report shows it.
        return super()._conclude(leaderboard, log, seconds)
