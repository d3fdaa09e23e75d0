"""The roster's own file, which a league keeps so that it can give it back with points in it."""

import hashlib
from pathlib import Path

from msgspec import Struct

from snakery.arena.results_folder import read_ranking
from snakery.errors import InputError
from snakery.goals.gradebook import Gradebook, Points, fill_in, place_points
from snakery.league.database import Database
from snakery.league.finals import Finals
from snakery.league.marks import Marks
from snakery.league.members import Members
from snakery.league.submissions import Submissions
from snakery.players.handins import Roster, Student, read_roster
from snakery.players.handins.roster import MAX_BYTES, WITH_COLUMNS
from snakery.storage import files

KEPT, LAST_GIVEN = "roster file", "digest of the last --roster"


class RosterFile(Struct):
    name: str
    content: bytes
    columns: str = ""
    """What the organiser said of its columns, as in `:id=Login`."""

    @classmethod
    def read(cls, given: Path) -> "RosterFile":
        path = read_roster(given).path
        named = not given.expanduser().exists() and WITH_COLUMNS.fullmatch(str(given))
        return cls(
            path.name, files.read_bytes(path, MAX_BYTES), f":{named['columns']}" if named else ""
        )

    def listed(self) -> Roster:
        return read_roster(self.name + self.columns, self.content)


class Gradebooks:
    def __init__(self, database: Database) -> None:
        self._database = database

    @property
    def roster(self) -> RosterFile | None:
        return self._database.get(KEPT, RosterFile | None)  # type: ignore[no-any-return]

    def keep(self, roster: RosterFile | None) -> None:
        if roster:
            roster.listed()  # It refuses other files.
        self._database.set(KEPT, roster)

    def keep_if_new(self, roster: RosterFile) -> None:
        """Repeating the league's command does not bring back a file that has been replaced."""
        digest = hashlib.sha256(roster.content + roster.columns.encode()).hexdigest()
        with self._database.transaction():
            if digest != self._database.get(LAST_GIVEN):
                self._database.set(LAST_GIVEN, digest)
                self.keep(roster)

    def filled(self, marks: Marks, column: str, first_place: float) -> Gradebook:
        """The goals' points, and up to `first_place` more for a place in the final that counts."""
        if not (roster := self.roster):
            raise InputError(
                "Choose the file to fill in: export the gradebook from your course site."
            )
        parts = [self._goal_points(marks)]
        if first_place:
            finals = Finals(self._database)
            if not (final := finals.get(finals.released() or 0)):
                raise InputError("No final is released: release one, or give 0 points for places.")
            parts.append(place_points(read_ranking(finals.results(final)), first_place))
        if not any(part.out_of for part in parts):
            raise InputError("This league has no points from goals: give some for first place.")
        return fill_in(roster.name + roster.columns, roster.content, *parts, column=column or None)

    def _goal_points(self, marks: Marks) -> Points:
        """Whoever is still being marked is left out, so that no mark is too low."""
        earned: dict[Student, float | None] = {}
        waiting = []
        for member in Members(self._database).students():
            progress = marks.progress(player := member.team or member.id)
            # The name in the league may have been changed, or numbered to tell namesakes apart.
            listed = member.student if member.student and member.student.name else member.as_student
            if progress.is_waiting:
                waiting.append(member.name)
            else:
                has_submitted = Submissions(self._database).versions(player)
                earned[listed] = progress.points if has_submitted or progress.points else None
        notes = [f"Still being marked, so wait and reload: {'; '.join(waiting)}."] * bool(waiting)
        return Points(earned, marks.out_of, tuple(notes))
