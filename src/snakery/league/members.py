"""Who plays in a league: its students, and the built-in agents that are entered as marks."""

import itertools
import unicodedata
from collections import Counter
from typing import NamedTuple

from snakery.agents.built_in import AGENTS
from snakery.errors import InputError
from snakery.league import quotas
from snakery.league.access import Access, Holder
from snakery.league.database import Database
from snakery.players.handins import Roster

REMOVED_NAME = "(removed)"
JOINERS = "\N{ZERO WIDTH JOINER}\N{ZERO WIDTH NON-JOINER}"
"""These are invisible, but some scripts cannot be written without them."""


class Member(NamedTuple):
    id: int
    name: str
    student_id: str | None
    agent: str | None
    has_visited: bool
    is_removed: bool


class Members:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Member]:
        """Everyone in order of name, with those who were removed."""
        return sorted(self._select(""), key=lambda member: _comparable(member.name))

    def students(self) -> list[Member]:
        return [member for member in self.all() if not (member.agent or member.is_removed)]

    def get(self, player: int | None) -> Member | None:
        return next(iter(self._select("WHERE id = ?", player)), None)

    def names(self) -> dict[int, str]:
        """What each player is called on the pages that the class sees."""
        rows = self._database.rows("SELECT id, name, is_removed FROM players")
        return {player: REMOVED_NAME if removed else name for player, name, removed in rows}

    def add_student(self, name: str) -> int:
        with self._database.revising():
            return self._insert(self._free_name(name))

    def add_agent(self, agent: str) -> None:
        with self._database.revising():
            if known := self._database.value("SELECT id FROM players WHERE agent = ?", agent):
                return self.set_removed(known, False)
            player = self._insert(agent, agent=agent)
            self._database.change("INSERT INTO versions VALUES (NULL, ?, 1, 0, x'')", player)

    def add_roster(self, roster: Roster) -> tuple[int, list[str]]:
        """Enter the students that no earlier roster had.

        Returns how many are new, and the names of those who had already joined by a code.
        """
        seen, matched = Counter[str](), []
        namesakes = Counter(_comparable(_tidy(person.name)) for person in roster.students)
        with self._database.revising():
            known = {key for (key,) in self._database.rows("SELECT roster_key FROM players")}
            unlisted = self._select("WHERE roster_key IS NULL AND agent IS NULL AND NOT is_removed")
            joined = {_comparable(member.name): member for member in unlisted}
            taken, added = self._taken(), 0
            for person in roster.students:
                seen[key := person.id or next(iter(person.logins), person.name)] += 1
                if (key := f"{key} {seen[key]}") in known:
                    continue
                if (same := _comparable(_tidy(person.name))) in joined and namesakes[same] == 1:
                    statement = "UPDATE players SET student_id = ?, roster_key = ? WHERE id = ?"
                    self._database.change(statement, person.id, key, joined[same].id)
                    matched.append(joined[same].name)
                else:
                    name = _numbered(person.name, taken)
                    self._insert(name, person.id, roster_key=key)
                    taken.add(_comparable(name))
                    added += 1
            self._check_room(added)
        return added, matched

    def rename(self, player: int, name: str) -> None:
        with self._database.revising():
            name = self._free_name(name, player)
            self._database.change("UPDATE players SET name = ? WHERE id = ?", name, player)

    def set_removed(self, player: int, removed: bool) -> None:
        """A removed player's work is kept, so that a mistake can be undone."""
        with self._database.revising():
            self._database.change("UPDATE players SET is_removed = ? WHERE id = ?", removed, player)
            if removed:
                Access(self._database).revoke(Holder("student", player))

    def note_visit(self, player: int) -> None:
        self._database.change("UPDATE players SET has_visited = 1 WHERE id = ?", player)

    def _select(self, condition: str, *values: object) -> list[Member]:
        query = f"SELECT {', '.join(Member._fields)} FROM players {condition}"
        return list(map(Member._make, self._database.rows(query, *values)))

    def _insert(
        self,
        name: str,
        student_id: str | None = None,
        agent: str | None = None,
        roster_key: str | None = None,
    ) -> int:
        self._check_room(1)
        statement = "INSERT INTO players (name, student_id, agent, roster_key) VALUES (?, ?, ?, ?)"
        return self._database.change(statement, name, student_id, agent, roster_key)

    def _check_room(self, more: int) -> None:
        count = self._database.value("SELECT count(*) FROM players WHERE NOT is_removed")
        if count + more > quotas.PLAYERS:
            raise InputError(f"A league takes {quotas.PLAYERS:,} players: some must be removed.")

    def _taken(self, apart_from: int | None = None) -> set[str]:
        names = self._database.rows("SELECT name FROM players WHERE id IS NOT ?", apart_from)
        return {*AGENTS, REMOVED_NAME, *(_comparable(name) for (name,) in names)}

    def _free_name(self, typed: str, player: int | None = None) -> str:
        name = _tidy(typed[: 10 * quotas.NAME_LENGTH])
        if not _comparable(name) or len(name) > quotas.NAME_LENGTH:
            raise InputError(f"Give a name of 1 to {quotas.NAME_LENGTH} characters.")
        if _comparable(name) in self._taken(player):
            advice = "" if player else " If it is yours, the organiser can reset your link."
            raise InputError(f"The name {name} is taken: choose another.{advice}")
        return name


def _tidy(name: str) -> str:
    """Drop the characters that do not show, such as those that turn the text round."""
    spaced = " ".join(unicodedata.normalize("NFC", name).split())
    kept = (c for c in spaced if c in JOINERS or not unicodedata.category(c).startswith("C"))
    return "".join(kept).strip()


def _comparable(name: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKC", name) if c not in JOINERS).casefold()


def _numbered(name: str, taken: set[str]) -> str:
    """A roster's name, with a number after it if it is taken."""
    name = _tidy(name)[: quotas.NAME_LENGTH]
    choices = itertools.chain([name], (f"{name} ({n})" for n in itertools.count(2)))
    return next(choice for choice in choices if _comparable(choice) not in taken)
