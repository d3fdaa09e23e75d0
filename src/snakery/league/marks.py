"""The verdicts on submitted versions, and the points that follow from them.

A verdict belongs to a version and to all that a goal asks of it. Points are worked out afresh each
time, so they follow any change to names, points, dates, extensions and teams with no new games.
"""

import hashlib
from typing import Literal, NamedTuple

import msgspec

from snakery.goals import Goal, Verdict
from snakery.league.database import Database
from snakery.league.rules import Rules
from snakery.league.submissions import Submissions, Version

State = Literal["met", "late", "missed", "marking", "untried"]


class Marked(NamedTuple):
    version: Version
    verdict: Verdict | None
    """It is None until the marking games have been played."""

    @property
    def is_met(self) -> bool:
        return bool(self.verdict and self.verdict.met)


class Mark(NamedTuple):
    """How one player stands with one goal."""

    number: int
    """The goal's number, counted from 1."""
    goal: Goal
    due: float | None
    """When the goal is due, with the player's extension."""
    counted: list[Marked]
    """The version that was entered at the due date, and the one at the extended date.

    A team also has those that its students had entered alone. Any of them can earn the points, so
    that neither an extension nor a new team costs any.
    """
    entered: Marked | None

    @property
    def state(self) -> State:
        if any(one.is_met for one in self.counted):
            return "met"
        if self.unmarked():
            return "marking"
        if not self.entered:
            return "untried"
        return "late" if self.entered.is_met else "missed"

    @property
    def points(self) -> float:
        return self.goal.points if self.state == "met" else 0

    @property
    def decisive(self) -> Marked | None:
        """The version that met the goal in time, or else the one that is entered."""
        return next((one for one in self.counted if one.is_met), self.entered)

    def unmarked(self) -> list[Version]:
        return [one.version for one in (*self.counted, self.entered) if one and not one.verdict]


class Progress(NamedTuple):
    marks: list[Mark]
    next: Mark | None
    """The first goal that is still to be met."""
    is_waiting: bool
    """Whether a version has yet to be tried or marked, so that the points may change."""

    @property
    def points(self) -> float:
        return sum(mark.points for mark in self.marks)


class Marks:
    def __init__(self, database: Database, rules: Rules) -> None:
        self._database, self._goals = database, rules.goals
        self._submissions = Submissions(database)
        self.out_of = sum(goal.points for goal in rules.goals)
        allowed = f"{rules.limits.identity()}{rules.servers or ''}"
        self.keys = [
            hashlib.sha256(f"{goal.fingerprint()} {allowed}".encode()).hexdigest()
            for goal in rules.goals
        ]
        """For each goal, text that changes whenever a verdict could."""

    def progress(self, player: int) -> Progress:
        versions = self._submissions.able_to_play(player)
        extension = self._submissions.extension(player)
        stored = self._verdicts(player)

        def marked(version: Version, key: str) -> Marked:
            return Marked(version, stored.get((version.id, key)))

        marks = []
        for number, (goal, key) in enumerate(zip(self._goals, self.keys, strict=True), 1):
            due = goal.due.timestamp() if goal.due else None
            in_time = _entered_at(versions, due, due + extension) if due else versions[:1]
            counted = [marked(one, key) for one in in_time]
            entered = marked(versions[0], key) if versions else None
            marks.append(Mark(number, goal, due and due + extension, counted, entered))

        def is_done(mark: Mark) -> bool:
            """While a new version is marked, the last verdict stands, so the page does not jump."""
            known = (stored.get((one.id, self.keys[mark.number - 1])) for one in versions)
            last = next(filter(None, known), None)
            return mark.state == "met" or bool(last and last.met)

        is_waiting = any(mark.state == "marking" for mark in marks) or any(
            one.player == player for one in self._submissions.waiting()
        )
        return Progress(marks, next((one for one in marks if not is_done(one)), None), is_waiting)

    def record(self, version: Version, goal: int, verdict: Verdict) -> None:
        """Nothing is stored for a version that was erased while it played."""
        self._database.change(
            "REPLACE INTO verdicts SELECT player, id, ?, ? FROM versions WHERE id = ? AND time = ?",
            *(self.keys[goal], msgspec.json.encode(verdict), version.id, version.time),
            durable=False,
        )

    def _verdicts(self, player: int) -> dict[tuple[int, str], Verdict]:
        rows = self._database.rows(
            "SELECT version, goal, verdict FROM verdicts "
            "WHERE player IN (SELECT id FROM players WHERE ? IN (id, team))",
            player,
        )
        decode = msgspec.json.Decoder(Verdict).decode
        return {(version, goal): decode(verdict) for version, goal, verdict in rows}


def _entered_at(versions: list[Version], *moments: float) -> list[Version]:
    """The version that each player had entered at each moment. Earlier `versions` are preferred."""
    entered: dict[tuple[int, float], Version] = {}
    for version in versions:
        for moment in moments:
            if version.time <= moment:
                entered.setdefault((version.player, moment), version)
    return list(dict.fromkeys(entered.values()))
