"""Find the hand-ins' students and teams on the roster, and those who handed in nothing."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from snakery.players.handins.entry import Entry, Student
from snakery.players.handins.file_names import LABEL, preference, unlabelled
from snakery.players.handins.matching import Candidates, MatchedBy, Matcher, assign, team_key
from snakery.players.handins.sites import HandIn


class Attendance:
    def __init__(self, students: Sequence[Student], has_teams: bool) -> None:
        """Unless `has_teams` is true, the students' groups may turn out to be tutorial groups."""
        self._students, self._has_teams = students, has_teams
        self._matcher = Matcher(students)
        self._present: set[int] = set()
        self._teams = {team_key(one.team): one.team for one in students if one.team}

    def knows(self, name: str) -> bool:
        return self._matcher.knows(name) or team_key(name) in self._teams

    def identify(self, handins: list[HandIn]) -> tuple[list[HandIn], list[HandIn]]:
        """Give hand-ins their students. Returns the students' hand-ins, and the teacher's files."""
        for handin in handins:
            first, *others = handin.students
            team = self._teams.get(team_key(first.name))
            if team and not (others or first.id or self._matcher.knows(first.name)):
                handin.name, handin.students = team, self._members(team)
                self._has_teams, handin.may_be_teachers = True, False
        handins, taken = self._without_resubmissions(handins), set[int]()
        self._identify([one for one in handins if not (one.may_be_teachers or one.name)], taken)
        self._identify([one for one in handins if one.may_be_teachers], taken)
        teachers = [one for one in handins if one.may_be_teachers]
        return [one for one in handins if not one.may_be_teachers], teachers

    def join_teams(self, entries: list[Entry], notes: list[str]) -> list[Entry]:
        """Give each team one entry, whether its hand-ins bear the team's name or a student's."""
        by_team: dict[str | None, list[Entry]] = defaultdict(list)
        for entry in entries:
            teams = {one.team for one in entry.students}
            by_team[teams.pop() if len(teams) == 1 else None].append(entry)
        joined = by_team.pop(None, [])
        if not self._has_teams and 2 * sum(len(own) > 1 for own in by_team.values()) > len(by_team):
            notes.append("The roster's groups are not teams, as their students hand in separately.")
            self._students = _without_teams(self._students)
            return [replace(one, students=_without_teams(one.students)) for one in entries]
        elsewhere = [one for entry in joined for one in entry.students]
        for team, own in by_team.items():
            own.sort(key=lambda one: (not one.fault, one.attempt, len(one.students)), reverse=True)
            if others := " or ".join(one.name for one in own[1:]):
                notes.append(f"{team}: using the hand-in of {own[0].name}, not that of {others}.")
            elif own[0].name != team:
                notes.append(f"{team}: the hand-in of {own[0].name} plays for this team.")
            members = tuple(one for one in self._members(team) if one not in elsewhere)
            joined.append(replace(own[0], name=team or "", students=members))
        return joined

    def absent(self, entries: list[Entry]) -> list[HandIn]:
        """An empty hand-in for each team and each student who has none."""
        entered = [one for entry in entries for one in entry.students if one.team]
        groups: dict[object, list[Student]] = defaultdict(list)
        for place, student in enumerate(self._students):
            if place not in self._present and student not in entered:
                groups[student.team or place].append(student)
        return [HandIn(tuple(group), name=group[0].team) for group in groups.values()]

    def _without_resubmissions(self, handins: list[HandIn]) -> list[HandIn]:
        """Join `Kim Ash (1).py` to `Kim Ash.py`, and `0071.py` to that student's download."""
        by_student: dict[int, list[HandIn]] = defaultdict(list)
        for handin in handins:
            (seen, *others), place = handin.students, None
            if not (others or handin.name or handin.may_be_teachers):
                plain = Student(LABEL.sub("", seen.name)) if handin.is_named_by_path else seen
                place = self._matcher.find(plain)
            by_student[-id(handin) if place is None else place].append(handin)
        for own in by_student.values():
            own.sort(
                key=lambda one: (one.is_named_by_path, preference(one.students[0].name + ".py"))
            )
            names = {unlabelled(one.students[0].name) for one in own if one.is_named_by_path}
            if len(own) > 1 and len(names) == 1 and own[1].is_named_by_path:
                for later in own[1:]:
                    own[0].add_attempt(later)
                    handins = [one for one in handins if one is not later]
        return handins

    def _members(self, team: str | None) -> tuple[Student, ...]:
        return tuple(one for one in self._students if one.team == team)

    def _identify(self, handins: list[HandIn], taken: set[int]) -> None:
        """Match the hand-ins to the students who are not yet `taken`."""
        named = [(handin, seen) for handin in handins for seen in handin.students]
        matches = self._matcher.match_all([seen for _, seen in named])
        matches = [Candidates(match.basis, match.students - taken) for match in matches]
        places = assign(matches)
        taken.update(place for place in places if place is not None)
        for (handin, seen), match, place in zip(named, matches, places, strict=True):
            candidates = match.students - taken if place is None else {place}
            self._present |= candidates  # Nobody is called absent while a hand-in may be theirs.
            handin.may_be_teachers &= not candidates
            if place is None:
                who = f"{seen.label} is " if len(handin.students) > 1 else ""
                handin.notes.append(who + self._why_unmatched(match))
                continue
            student = self._students[place]
            handin.students = tuple(student if one is seen else one for one in handin.students)
            if match.basis == MatchedBy.PART_OF_NAME:
                handin.notes.append(f"matched to {seen.name} by part of the name.")

    def _why_unmatched(self, match: Candidates) -> str:
        if not (students := [self._students[place] for place in sorted(match.students)]):
            return "not on the roster."
        names = " or ".join(f"{one.label} ({one.id})" if one.id else one.label for one in students)
        rival = ", whom another hand-in fits as well" if len(students) == 1 else ""
        return (
            f"not matched to the roster. It may be {names}{rival}: name the hand-in by the "
            "student's id, or use the course site's own roster."
        )


def _without_teams(students: Sequence[Student]) -> tuple[Student, ...]:
    return tuple(replace(one, team=None) for one in students)
