"""Putting students into teams and taking them out, so that nobody loses any work."""

from collections.abc import Sequence
from dataclasses import replace

from snakery.errors import InputError
from snakery.league.database import Database
from snakery.league.drafts import Drafts
from snakery.league.members import Member, Members, comparable, take_name
from snakery.league.submissions import Submissions
from snakery.players.handins import Student
from snakery.players.handins.matching import team_key

Move = tuple[Member, int | None]
"""A student, and the team that they are to be in."""


class Teams:
    def __init__(self, database: Database) -> None:
        self._database, self._members = database, Members(database)
        self._submissions, self._drafts = Submissions(database), Drafts(database)

    def all(self) -> list[tuple[Member, list[Member]]]:
        """Each team, with its students."""
        students = self._members.students()
        teams = (one for one in self._members.players() if one.is_team)
        return [(team, [one for one in students if one.team == team.id]) for team in teams]

    def make(self, typed: str, students: Sequence[Member]) -> None:
        if not students:
            raise InputError("Choose the team's students.")
        with self._database.revising():
            self._members.check_room(1)
            for team, _ in self.all():
                if team_key(team.name) == team_key(typed):  # A roster could not tell them apart.
                    raise InputError(f"There is a team {team.name} already: choose another name.")
            namesake = self._set_name_free(typed)
            team_id = self._members.insert(name := self._members.free_name(typed, namesake))
            self.move([(_listed_in(one, name), team_id) for one in students])

    def put(self, students: Sequence[Member], team: Member | None) -> None:
        """With no team, each of them goes on alone."""
        name, team_id = (team.name, team.id) if team else (None, None)
        self.move([(_listed_in(one, name), team_id) for one in students])

    def move(self, moves: Sequence[Move]) -> None:
        """Store these students, each in their team.

        One who goes on alone takes a copy of their old team's work, and so do all of a team that
        is left empty. One who only changes teams brings none of it to the new one.
        """
        with self._database.revising():
            goes_to = {one.id: one.team for one in self._members.students()}
            goes_to |= {student.id: team for student, team in moves}
            for student, team in moves:  # What a team earned under its extension stays earned.
                is_leaving = student.team not in (None, team)
                if is_leaving and (seconds := self._submissions.extension(student.team)):
                    self._submissions.extend(student.id, seconds)
            for student, team in moves:
                self._members.update(student._replace(team=team))
                if team == student.team:
                    continue
                if team:
                    self._drafts.mark_for_copying(student.id, team)
                if student.team:
                    statement = "INSERT OR IGNORE INTO past_teams VALUES (?, ?)"
                    self._database.change(statement, student.id, student.team)
                    if not team or student.team not in goes_to.values():
                        self._submissions.copy_all(student.team, student.id)
                        self._drafts.copy_from_team(student.team, student.id)
            self._give_first_bots(moves, set(goes_to.values()))
            self._members.remove_empty_teams()

    def authors(self) -> dict[int, set[int]]:
        """For each player, the students who may have written its bot, with past teammates."""
        everyone = self._members.all()
        places = self._database.rows("SELECT player, team FROM past_teams")
        places += [(one.id, one.team) for one in everyone if one.team]
        teams = {team: {s for s, t in places if t == team} for _, team in places}
        authors = {one.id: {one.id} | teams.get(one.id, set()) for one in everyone}
        for student, team in places:
            authors[student] |= teams[team]
        for one in everyone:
            if one.team:
                authors[one.team] |= authors[one.id]
        return authors

    def _give_first_bots(self, moves: Sequence[Move], remaining: set[int | None]) -> None:
        """A team with no bot starts from the latest that any of its students can bring."""
        offers = []
        for student, team in moves:
            brings_team = student.team and student.team not in remaining
            source = student.team if student.team and brings_team else student.id
            if team and (version := self._submissions.entered(source)):
                offers.append((version.id, team))
        for version_id, team in sorted(offers, reverse=True):
            self._database.change(
                "INSERT OR IGNORE INTO versions SELECT NULL, ?, 1, time, files FROM versions "
                "WHERE id = ?",
                team,
                version_id,
            )

    def _set_name_free(self, typed: str) -> int | None:
        """Free a name that a dissolved team has, by numbering it. Returns that team's id."""
        for one in self._members.all():
            if one.is_dissolved and comparable(one.name) == comparable(typed.strip()):
                self._members.rename(one.id, take_name(one.name, self._members.taken_names()))
                return one.id
        return None


def _listed_in(member: Member, team: str | None) -> Member:
    """The member with this team in their record, which a later roster with no teams goes by."""
    return member._replace(student=replace(member.student or Student(""), team=team))
