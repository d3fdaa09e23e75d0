"""Taking a roster into a league, without entering anybody twice."""

import re
from dataclasses import replace
from typing import NamedTuple

from msgspec import Struct

from snakery.errors import InputError
from snakery.league.access import Access
from snakery.league.database import Database
from snakery.league.members import Member, Members, take_name
from snakery.league.teams import Teams
from snakery.players.handins import Roster, Student
from snakery.players.handins.matching import (
    MatchedBy,
    Matcher,
    assign,
    letters,
    plain_id,
    share_a_word,
    team_key,
)

WAITING = "waiting roster"
STAND_IN = re.compile(r"Student \d+")


class Waiting(Struct):
    """A roster that is taken in once the organiser has settled its clashes."""

    students: tuple[Student, ...]
    sets_teams: bool


class Clash(NamedTuple):
    row: int
    student: Student
    members: list[Member]
    """The league's students who may be the same one."""


class Enrolment:
    def __init__(self, database: Database) -> None:
        self._database, self._members = database, Members(database)

    def offer(self, roster: Roster) -> list[str]:
        """Take the roster in, unless it has clashes. Returns what to tell the organiser."""
        sets_teams = roster.has_teams or any(one.team for one in roster.students)
        return [*roster.notes, *self._take_in(Waiting(roster.students, sets_teams))]

    def clashes(self) -> list[Clash]:
        waiting = self._database.get(WAITING, Waiting | None)
        return self._match(waiting.students)[1] if waiting else []

    def settle(self, row: int, same_as: int | None) -> list[str]:
        """Say which of the league's students a row stands for, or with None that it is new."""
        with self._database.revising():
            clash = next((one for one in self.clashes() if one.row == row), None)
            if not clash or same_as not in (None, *(one.id for one in clash.members)):
                raise InputError("That is settled already: reload the page.")
            if member := self._members.get(same_as):
                student = _merged(member.student or clash.student, clash.student)
                self._members.update(member._replace(student=student))
            else:
                self._members.check_room(1)
                self._members.insert(
                    take_name(clash.student.name, self._members.taken_names()), clash.student
                )
        return self.retry()

    def retry(self) -> list[str]:
        waiting = self._database.get(WAITING, Waiting | None)
        return self._take_in(waiting) if waiting else []

    def forget(self, member: Member | None) -> None:
        """Take a student out of the roster that waits, or with None drop all of it."""
        if waiting := self._database.get(WAITING, Waiting | None):
            known, clashes = self._match(waiting.students)
            rows = {row for row, one in known.items() if one == member}
            rows |= {clash.row for clash in clashes if member in clash.members}
            waiting.students = tuple(s for row, s in enumerate(waiting.students) if row not in rows)
            self._database.set(WAITING, waiting if member else None)

    def _take_in(self, roster: Waiting) -> list[str]:
        with self._database.revising():
            known, clashes = self._match(roster.students)
            self._database.set(WAITING, roster if clashes else None)
            if clashes:
                names = ", ".join(clash.student.label for clash in clashes)
                return [
                    f"The roster waits, and adds nobody yet. These may be here already, under "
                    f"another id or name: {names}. Settle that on the organiser's page."
                ]
            self._members.check_room(added := len(roster.students) - len(known))
            taken, listed, changed = self._members.taken_names(), [], []
            for row, student in enumerate(roster.students):
                if not (member := known.get(row)):
                    name = take_name(student.name, taken)
                    member = Member(
                        self._members.insert(name, student), name, student, None, None, False, False
                    )
                old = member.student or student
                if (
                    student.name
                    and not old.name
                    and (STAND_IN.fullmatch(member.name) or member.name in student.identifiers)
                ):
                    member = member._replace(name=take_name(student.name, taken))
                new = replace(
                    _merged(old, student), team=(student if roster.sets_teams else old).team
                )
                if new.id != old.id:
                    changed.append(f"{member.name} ({new.id})")
                listed.append(member._replace(student=new))
            teams = self._store_with_teams(listed, taken)
            if added or changed:
                Access(self._database).close_joining()
        told = []
        if added:
            told.append(f"Added {added:,} from the roster. The organiser's page has their links.")
        if changed:
            told.append(f"These were here already, and get the roster's id: {', '.join(changed)}.")
        if teams:
            told.append(f"Each of these teams shares one bot: {', '.join(teams)}.")
        return told

    def _store_with_teams(self, students: list[Member], taken: set[str]) -> list[str]:
        """Store the students, and return the names of the teams that gain any."""
        everyone = self._members.all()
        teams = {team_key(one.name): one.id for one in everyone if one.is_team}
        # The organiser may have renamed a team since.
        teams |= {team_key(one.as_student.team or ""): one.team for one in everyone if one.team}
        grown, moves = [], []
        for member in students:
            team = None
            if name := member.as_student.team:
                if team_key(name) not in teams:
                    teams[team_key(name)] = self._members.insert(take_name(name, taken))
                if (team := teams[team_key(name)]) != member.team:
                    grown.append(name)
            moves.append((member, team))
        Teams(self._database).move(moves)
        return list(dict.fromkeys(grown))

    def _match(self, students: tuple[Student, ...]) -> tuple[dict[int, Member], list[Clash]]:
        """The rows that are students of the league for sure, and those that may be."""
        free = [one for one in self._members.all() if one.student and not one.is_erased]
        known: dict[int, Member] = {}
        # Rows that say nothing new go first. Namesakes with no ids are taken in order.
        matcher, used = Matcher([_record(one) for one in free]), set[int]()
        for row, student in enumerate(students):
            for at in sorted(matcher.match(student).students - used, key=lambda n: free[n].id):
                if _says_nothing_new(student, free[at].student or student):
                    known[row] = free[at]
                    used.add(at)
                    break
        free = [one for place, one in enumerate(free) if place not in used]
        matcher, clashes = Matcher([_record(one) for one in free]), []
        rows = [row for row in range(len(students)) if row not in known]
        matches = [matcher.match(students[row]) for row in rows]
        places = assign(matches)
        for row, match, place in zip(rows, matches, places, strict=True):
            student = students[row]
            if place is not None and _is_sure(student, free[place], match.basis):
                known[row] = free[place]
                continue
            named = matcher.match(Student(student.name))
            fitting = (match.students | named.students) - {
                n for n in places if n != place and match.basis < MatchedBy.ID
            }
            members = [free[n] for n in sorted(fitting)]
            if match.basis == MatchedBy.PART_OF_NAME:
                members = [one for one in members if not (student.id and _record(one).id)]
            if members:
                clashes.append(Clash(row, student, members))
        return known, clashes


def _record(member: Member) -> Student:
    """A member as a `Student`. One who joined with a code has only the name that they chose."""
    return member.student if member.student and member.student.name else member.as_student


def _is_sure(student: Student, member: Member, basis: MatchedBy) -> bool:
    """Whether a match is sure: by id unless the names clash, or by name unless both have ids."""
    if basis == MatchedBy.ID:
        listed = (member.student or student).name
        names = member.name, listed
        return not (student.name and listed) or any(share_a_word(student.name, n) for n in names)
    return basis == MatchedBy.NAME and not (student.id and _record(member).id)


def _says_nothing_new(new: Student, old: Student) -> bool:
    return letters(new.name) == letters(old.name) and _merged(old, new) == old


def _merged(old: Student, new: Student) -> Student:
    """Join two records. Known spellings are kept, since a spreadsheet drops zeros and accents."""
    spellings = {plain_id(key): key for key in old.identifiers}

    def kept(key: str) -> str:
        return max(spellings.get(plain_id(key), key), key, key=len)

    name = old.name if letters(new.name) in ("", letters(old.name)) else new.name
    keys = {
        title: key
        for title, key in old.keys.items()
        if title in new.keys or key not in new.identifiers
    }
    keys |= {title: kept(key) for title, key in new.keys.items()}
    return Student(name, kept(new.id) if new.id else old.id, keys, old.team)
