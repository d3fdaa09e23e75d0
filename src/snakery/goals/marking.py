"""Marking one bot or a class on a whole course."""

import functools
import os
import secrets
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from typing import Any

import platformdirs

from snakery.arena.field import ContestOptions, Field
from snakery.arena.match import Referee, open_runner
from snakery.bots.faults import Fault
from snakery.core.seeds import MAX_SEED, derive, given_or_drawn
from snakery.errors import InputError
from snakery.goals.checking import Candidate, Example, warm_up
from snakery.goals.course import Course
from snakery.goals.verdict import Verdict
from snakery.players.consent import require_consent
from snakery.players.handins import Student
from snakery.players.player import FilePlayer
from snakery.settings import configure
from snakery.storage import files

SEED_VARIABLE = "SNAKERY_MARKING_SEED"
NO_SECRET = (
    "This machine keeps no secret seed, so each bot's games are drawn from its own code. For "
    f"marks that count, set {SEED_VARIABLE} to a long secret number."
)
DUE_DATES = (
    "Due dates are not applied, since files do not say when they were handed in: every goal is "
    "marked on the files given."
)
MARKS_FORMAT = 1


@dataclass(frozen=True)
class PlayerMarks:
    name: str
    students: tuple[Student, ...]
    """One student or a team, each of whom earns the `points`. An agent has none."""
    points: float
    verdicts: tuple[Verdict, ...]
    """One for each goal of the course, in order."""
    examples: Mapping[int, Example]
    """Practice games for missed goals, by the goal's index."""
    fault: Fault | None = None
    """Why it could not play at all. Its kind is "missing" if no bot was handed in."""

    @property
    def id(self) -> str | None:
        """A team has none, since each of its `students` has their own."""
        return self.students[0].id if len(self.students) == 1 else None


@dataclass(frozen=True)
class Marks:
    course: Course
    players: tuple[PlayerMarks, ...]

    @property
    def all_met(self) -> bool:
        return all(verdict.met for player in self.players for verdict in player.verdicts)

    def to_dict(self) -> dict[str, Any]:
        return {
            "format": MARKS_FORMAT,
            "game": self.course.spec.name,
            "points": self.course.points,
            "players": [self._player_as_dict(player) for player in self.players],
        }

    def _player_as_dict(self, player: PlayerMarks) -> dict[str, Any]:
        goals = [
            {"name": goal.name, "points": goal.points if verdict.met else 0}
            | {field: getattr(verdict, field) for field in verdict.__struct_fields__}
            for goal, verdict in zip(self.course.goals, player.verdicts, strict=True)
        ]
        return {
            "name": player.name,
            "id": player.id,
            "students": [{"name": one.label, "id": one.id} for one in player.students],
            "points": player.points,
            "fault": player.fault and str(player.fault),
            "goals": goals,
        }


class MarkingReferee(Referee):
    """A referee who knows the course, so that a pool's workers are sent both only once."""

    def __init__(self, field: Field, course: Course, seed: int | None) -> None:
        opponents = [one for goal in course.goals for one in goal.opponents]
        require_consent(opponents, field.limits)
        super().__init__(field.runner, [*field.players, *opponents], field.limits, False, [])
        self._course, self._seed, self._marked = course, seed, field.players

    def warm_up(self, seats: int = 1) -> None:
        self._seats = seats
        for goal in self._course.goals:
            warm_up(goal, self._marked)

    def mark(self, index: int, examples: int) -> PlayerMarks:
        player, goals = self.players[index], self._course.goals
        if isinstance(player, FilePlayer) and player.entry.fault:
            unplayed = (Verdict(met=False, value=None, games=0),) * len(goals)
            return PlayerMarks(player.name, player.students, 0, unplayed, {}, player.entry.fault)
        seed = derive(0, player.fingerprint() or "") if self._seed is None else self._seed
        candidate = Candidate(player, self.limits)
        verdicts = tuple(candidate.check(goal, seed) for goal in goals)
        missed = [number for number, verdict in enumerate(verdicts) if not verdict.met]
        shown = {
            number: candidate.practise(goals[number], failure=verdicts[number].failed > 0)
            for number in missed[:examples]
        }
        points = sum(goal.points for goal, one in zip(goals, verdicts, strict=True) if one.met)
        return PlayerMarks(player.name, player.students, points, verdicts, shown)


class Grading(ExitStack):
    """The marking of a class. It holds the players' files and processes until it is closed."""

    def __init__(
        self,
        course: Course,
        players: Any,
        *,
        seed: int | None = None,
        roster: str | os.PathLike[str] | None = None,
        limits: Mapping[str, Any] | None = None,
        jobs: int | None = None,
        executor: Any = None,
    ) -> None:
        """With no `seed`, this user's own secret is used."""
        super().__init__()
        if seed is not None:
            seed = given_or_drawn(seed)
        elif not os.environ.get("CI"):  # In CI, a kept secret would be new in every run.
            seed = kept_secret()
        options = configure(ContestOptions(sparring=True), {"jobs": jobs})
        runner, self._course = open_runner(course.spec, {}), course
        with ExitStack() as stack:
            field = Field(runner, players, options, limits or {}, False, roster, executor)
            self._field, self.players = stack.enter_context(field), field.players
            field.referee = MarkingReferee(field, course, seed)
            field.referee.warm_up()
            self.push(stack.pop_all())
        self.notes = field.notes + [NO_SECRET] * (seed is None)
        self.notes += [DUE_DATES] * any(goal.due for goal in course.goals)

    def mark(self, examples: int = 0, progress: Callable[[int], object] = int) -> Marks:
        """Mark everyone. Each gets an example game for its first `examples` missed goals."""
        self._field.admit()
        marked, mark = [], functools.partial(MarkingReferee.mark, examples=examples)
        for player in self._field.pool.map(mark, range(len(self.players))):
            marked.append(player)
            progress(len(marked))
        return Marks(self._course, tuple(marked))


def new_secret() -> int:
    """A secret seed for the marking games. Its 63 bits cannot be guessed, and fit SQLite."""
    return secrets.randbits(63)


def kept_secret() -> int | None:
    """This user's own seed, which is drawn on first use. It is None if it cannot be kept."""
    path = platformdirs.user_data_path("snakery") / "marking-seed"
    with suppress(OSError):
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with files.atomically(path) as partial:
                partial.chmod(0o600)
                partial.write_text(f"{new_secret()}\n", "ascii")
        text = files.read_text(path, 100).strip()
        if not (text.isdecimal() and int(text) <= MAX_SEED):
            raise InputError(f"{path} holds no seed: delete it, and a new one will be drawn.")
        return int(text)
    return None
