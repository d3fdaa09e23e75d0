"""The ladder's running state: who is on it, and what their games add up to."""

import time
from collections import deque
from collections.abc import Container

from snakery.bots.faults import Fault
from snakery.league.database import Database
from snakery.league.ladder import standings
from snakery.league.ladder.game_log import GAMES_EACH, GameLog, NewGame
from snakery.league.ladder.records import WINDOW, Contender, Record, load_record
from snakery.league.members import Member, Members
from snakery.league.playing import Contestant, Played
from snakery.league.rules import Rules
from snakery.league.submissions import Submissions, Version
from snakery.rules.standing import Standing, with_failures_last

SHOW_ANY_SECONDS, SHOW_EACH_SECONDS = 3, 60
"""Most games are only counted, and not kept for watching.

One is kept if no game has been for the first of these times, or no game of one of its players for
the second.
"""
SOLO_RIVALS = 20
MOST_NEWER = 0.25
"""A game counts until more than this share of the versions on the ladder are newer than it."""


class Scoreboard:
    """Games are counted in memory, and `save` stores them in one transaction.

    So a stop at any moment loses at most the latest games, and never counts one twice or in part.
    """

    def __init__(self, database: Database, rules: Rules) -> None:
        self._database, self._rules = database, rules
        self._submissions, self._log = Submissions(database), GameLog(database)
        self.contenders: dict[int, Contender] = {}
        self._revision = -1
        self._changed: set[Contender] = set()
        self._kept: list[NewGame] = []
        self._games: int = database.get("games") or 0
        self._number = max(self._games, self._log.last_number())
        """The number of the latest game. New rules restart the count of games, but not this."""
        self._shown_at = 0.0
        self._solo_rivals = deque[Standing](maxlen=SOLO_RIVALS)

    def playing(self) -> list[Contender]:
        """Those who take a seat. A lone player waits for any rival's trial."""
        everyone = self.contenders.values()
        able = [one for one in everyone if one.record.status == "playing"]
        if len(able) == 1 and any(one.record.status == "untried" for one in everyone):
            return []
        # Agents play only once a student has a bot.
        return able if any(one.contestant.files for one in able) else []

    def is_current(self, one: Contender) -> bool:
        return self.contenders.get(one.version.player) is one

    def is_settled(self, ignoring: Container[Contender] = ()) -> bool:
        """Whether all the games that count were played against today's versions."""
        return all(one.fresh_games >= WINDOW for one in self.playing() if one not in ignoring)

    def catch_up(self) -> bool:
        """Take in new versions, names and removals, and return whether there were any."""
        if (revision := self._database.revision) == self._revision:
            return False
        self.save()
        self._revision, latest = revision, self._submissions.latest()
        self.contenders = {
            member.id: self._contender(member, latest[member.id])
            for member in Members(self._database).all()
            if member.id in latest
        }
        return True

    def add_trial(self, one: Contender, fault: Fault | None) -> None:
        one.add_trial(fault)
        self._changed.add(one)
        if fault and one.contestant.files:  # An earlier version that can play then takes its place.
            self._submissions.record_trial(one.version, fault)

    def add_game(self, table: list[Contender], played: Played) -> None:
        counted = self._as_counted([outcome.standing for outcome in played.outcomes])
        newest = max(one.version.id for one in self.playing() or table)
        self._number += 1
        for one, standing, outcome, waited in zip(
            table, counted, played.outcomes, played.waited, strict=False
        ):
            one.add_game(self._number, standing, outcome.faults, waited, newest)
        self._changed.update(table)
        self._games += 1
        if self._is_worth_keeping(table, played, now := time.time()):
            first = {seat for seat, one in enumerate(table) if one.first_failed_in(self._number)}
            versions = [one.version for one in table]
            self._kept.append(NewGame(self._number, now, versions, played, first))
            self._shown_at = now
            for one in table:
                one.shown_at = now

    def save(self) -> None:
        if not self._changed:
            return
        with self._database.transaction(durable=False):
            for one in self._changed:
                one.save(self._database)
            for game in self._kept:
                self._log.add(game)
            self._database.set("games", self._games)
        self._changed.clear()
        self._kept.clear()

    def publish(self) -> None:
        """Work out everyone's place, and store it for the site."""
        self._drop_outdated_games()
        possible = self._rules.score_range(max(2, len(self.playing())))
        rows = standings.rank(list(self.contenders.values()), possible)
        for one, row in rows.items():
            one.open_places = row.places[1] - row.places[0] + 1 if row.rank else len(rows)
        with self._database.transaction(durable=False):
            self.save()
            standings.save_rows(self._database, rows)

    def _drop_outdated_games(self) -> None:
        """Drop old games, or an early entrant would keep its scores against a smaller field."""
        field = self.playing()
        newest_first = sorted((one.version.id for one in field), reverse=True)
        for one in field:
            one.drop_games_before(newest_first[int(MOST_NEWER * (len(field) - 1))])

    def _contender(self, member: Member, version: Version) -> Contender:
        one = self.contenders.get(member.id)
        if not one or one.version != version or one.record.status == "cannot play":
            # A slow bot's next version starts as slow, so resubmitting gains it no time.
            new = Record(cost=one.record.cost if one else 0)
            files = None if member.agent else self._submissions.files(version.id)
            contestant = Contestant(member.public_name, files, member.agent or "")
            one = Contender(version, contestant, load_record(self._database, version.id) or new)
        one.contestant, one.fresh_games = one.contestant._replace(name=member.public_name), 0
        return one

    def _as_counted(self, board: list[Standing]) -> list[Standing]:
        """The standings as they count.

        A bot that fails alone ranks below recent ones that do not.
        """
        if len(board) > 1:
            return with_failures_last(board)
        if not board[0].counts_last:
            self._solo_rivals.append(board[0])
        return with_failures_last([*board, *self._solo_rivals])[:1]

    def _is_worth_keeping(self, table: list[Contender], played: Played, now: float) -> bool:
        return now - self._shown_at > SHOW_ANY_SECONDS or any(
            now - one.shown_at > SHOW_EACH_SECONDS
            or (outcome.faults and one.record.faulty_games <= GAMES_EACH)
            or one.first_failed_in(self._number)
            for one, outcome in zip(table, played.outcomes, strict=False)
        )
