"""Who plays in a league: its students, their teams, and the built-in agents to beat."""

import itertools
import json
import unicodedata
from dataclasses import replace
from typing import NamedTuple

import msgspec

from snakery.agents.built_in import AGENTS
from snakery.errors import InputError
from snakery.league import quotas
from snakery.league.access import Access, Holder
from snakery.league.database import Database
from snakery.league.nicknames import drawn_nicknames
from snakery.players.handins import Student
from snakery.players.handins.matching import plain_id

REMOVED_NAME = "(removed)"
NICKNAMES = "nicknames"
JOINERS = "\N{ZERO WIDTH JOINER}\N{ZERO WIDTH NON-JOINER}"
"""These are invisible, but some scripts cannot be written without them."""


class Member(NamedTuple):
    """A student, a team or an agent."""

    id: int
    name: str
    student: Student | None
    """What rosters and the organiser have said of a student."""
    agent: str | None
    team: int | None
    """The team whose bot this student works on, in place of their own."""
    has_visited: bool
    is_removed: bool
    nickname: str = ""
    public_name: str = ""
    """What the class sees: their name, or their nickname while the league uses those."""
    is_erased: bool = False
    is_dissolved: bool = False
    """Whether it is a team that all its students have left."""

    @property
    def is_team(self) -> bool:
        return not (self.student or self.agent)

    @property
    def is_hidden(self) -> bool:
        """Whether old games and results leave its name out."""
        return self.is_removed and not (self.is_erased or self.is_dissolved)

    @property
    def as_student(self) -> Student:
        """Their record for the marks, under the name that they have now."""
        return replace(self.student or Student(""), name=self.name)


DERIVED = {
    "public_name": f"""CASE WHEN agent IS NULL AND (SELECT CAST(value AS TEXT) FROM state
        WHERE key = '{NICKNAMES}') = 'true' THEN nickname ELSE name END""",
    "is_dissolved": """student IS NULL AND agent IS NULL
        AND id NOT IN (SELECT team FROM players WHERE team)""",
}
"""The fields of a member that are worked out, and have no column in the database."""


class Members:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Member]:
        """Everyone in order of name, with those who were removed."""
        return sorted(self._select(""), key=lambda member: comparable(member.name))

    def students(self) -> list[Member]:
        return [member for member in self.all() if member.student and not member.is_removed]

    def players(self) -> list[Member]:
        """Those who can have a bot: teams, agents, and students who are in no team."""
        return [member for member in self.all() if not (member.team or member.is_removed)]

    def player_of(self, student: int | None) -> Member | None:
        """Whose bot a student works on: their team's, or their own."""
        member = self.get(student)
        return self.get(member.team) if member and member.team else member

    def get(self, player: int | None) -> Member | None:
        return next(iter(self._select("WHERE id = ?", player)), None)

    def names(self) -> dict[int, str]:
        """What each player is called on the pages that the class sees."""
        return {
            one.id: REMOVED_NAME if one.is_hidden else one.public_name for one in self._select("")
        }

    @property
    def uses_nicknames(self) -> bool:
        return bool(self._database.get(NICKNAMES))

    def use_nicknames(self, on: bool) -> None:
        with self._database.revising():
            self._database.set(NICKNAMES, on)

    def set_nickname(self, player: int, typed: str) -> None:
        with self._database.revising():
            nickname = self.free_name(typed, player)
            self._database.change("UPDATE players SET nickname = ? WHERE id = ?", nickname, player)

    def add_student(self, name: str) -> int:
        with self._database.revising():
            self.check_room(1)
            return self.insert(self.free_name(name), Student(""))

    def add_agent(self, agent: str) -> None:
        with self._database.revising():
            if known := self._database.value("SELECT id FROM players WHERE agent = ?", agent):
                return self.set_removed(known, False)
            self.check_room(1)
            player = self.insert(agent, agent=agent)
            self._database.change("INSERT INTO versions VALUES (NULL, ?, 1, 0, x'')", player)

    def rename(self, player: int, name: str) -> None:
        with self._database.revising():
            name = self.free_name(name, player)
            self._database.change("UPDATE players SET name = ? WHERE id = ?", name, player)

    def set_id(self, member: Member, typed: str) -> None:
        id = _tidy(typed)[: quotas.NAME_LENGTH] or None
        with self._database.revising():
            for other in self.students():
                if (
                    id
                    and other.id != member.id
                    and plain_id(id) == plain_id(other.as_student.id or "")
                ):
                    raise InputError(f"{other.name} has the id {id}: change theirs first.")
            self.update(member._replace(student=replace(member.student or Student(""), id=id)))

    def set_removed(self, player: int, removed: bool) -> None:
        """A removed player's work is kept, so that a mistake can be undone.

        A team takes its students with it.
        """
        with self._database.revising():
            statement = "UPDATE players SET is_removed = ? WHERE ? IN (id, team) AND NOT is_erased"
            self._database.change(statement, removed, player)
            self.remove_empty_teams()
            for member in self._select("WHERE ? IN (id, team)", player) if removed else []:
                Access(self._database).revoke(Holder("student", member.id))

    def remove_empty_teams(self) -> None:
        """Those that have students again are put back."""
        self._database.change(
            "UPDATE players SET is_removed = id NOT IN (SELECT team FROM players WHERE team AND "
            "NOT is_removed) WHERE student IS NULL AND agent IS NULL"
        )

    def note_visit(self, player: int) -> None:
        self._database.change("UPDATE players SET has_visited = 1 WHERE id = ?", player)

    def insert(self, name: str, student: Student | None = None, agent: str | None = None) -> int:
        """A student or a team gets a nickname at once, so that it has one whenever it needs it."""
        statement = (  # Unlike a query, this also sees the rows that are not yet committed.
            "INSERT INTO players (name, student, agent, nickname) SELECT ?, ?, ?, value "
            "FROM json_each(?) WHERE lower(value) NOT IN (SELECT lower(name) FROM players UNION "
            "SELECT lower(nickname) FROM players) LIMIT 1"
        )
        count = self._database.value("SELECT count(*) FROM players") + quotas.PLAYERS
        offered = json.dumps(list(itertools.islice(drawn_nicknames(), 2 * count)))
        return self._database.change(
            statement, name, student and msgspec.json.encode(student), agent, offered
        )

    def update(self, member: Member) -> None:
        statement = "UPDATE players SET name = ?, student = ?, team = ? WHERE id = ?"
        student = msgspec.json.encode(member.student)
        self._database.change(statement, member.name, student, member.team, member.id)

    def check_room(self, more: int) -> None:
        count = self._database.value("SELECT count(*) FROM players WHERE NOT is_removed")
        if count + more > quotas.PLAYERS:
            raise InputError(f"A league takes {quotas.PLAYERS:,} players: some must be removed.")

    def taken_names(self, apart_from: int | None = None) -> set[str]:
        names = self._database.rows(
            "SELECT name, nickname FROM players WHERE id IS NOT ?", apart_from
        )
        return {*AGENTS, REMOVED_NAME, *map(comparable, itertools.chain.from_iterable(names))}

    def _select(self, condition: str, *values: object) -> list[Member]:
        columns = (DERIVED.get(field, field) for field in Member._fields)
        query = f"SELECT {', '.join(columns)} FROM players {condition}"
        return [
            Member(id, name, student and msgspec.json.decode(student, type=Student), *rest)
            for id, name, student, *rest in self._database.rows(query, *values)
        ]

    def free_name(self, typed: str, player: int | None = None) -> str:
        name = _tidy(typed[: 10 * quotas.NAME_LENGTH])
        if not comparable(name) or len(name) > quotas.NAME_LENGTH:
            raise InputError(f"Give a name of 1 to {quotas.NAME_LENGTH} characters.")
        if comparable(name) in self.taken_names(player):
            advice = "" if player else " If it is yours, the organiser can reset your link."
            raise InputError(f"The name {name} is taken: choose another.{advice}")
        return name


def _tidy(name: str) -> str:
    """Drop the characters that do not show, such as those that turn the text round."""
    spaced = " ".join(unicodedata.normalize("NFC", name).split())
    kept = (c for c in spaced if c in JOINERS or not unicodedata.category(c).startswith("C"))
    return "".join(kept).strip()


def comparable(name: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKC", name) if c not in JOINERS).casefold()


def take_name(name: str, taken: set[str]) -> str:
    """A roster's name, with a number after it if it is taken. With none, it is `Student 1`."""
    name = _tidy(name)[: quotas.NAME_LENGTH]
    choices = itertools.chain([name], (f"{name} ({n})" for n in itertools.count(2)))
    stand_ins = (f"Student {n}" for n in itertools.count(1))
    free = next(one for one in (choices if name else stand_ins) if comparable(one) not in taken)
    taken.add(comparable(free))
    return free
