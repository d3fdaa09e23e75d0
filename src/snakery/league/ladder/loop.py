"""Keeping a pool busy with the ladder's games."""

import random
import threading
import time
from collections import deque
from collections.abc import Callable
from typing import Any

from snakery.league import playing
from snakery.league.database import Database
from snakery.league.ladder.matchmaking import allowed_to_play, deal_round, slow_ones
from snakery.league.ladder.records import WINDOW, Contender
from snakery.league.ladder.scoreboard import Scoreboard
from snakery.league.rules import Rules
from snakery.parallel import Pool

LOOK_SECONDS = 0.2
PUBLISH_SECONDS = 1.0
PUBLISH_SHARE = 0.1
"""Working out the places of a large class is slow, so it gets this share of one core's time."""
BOARDS_PER_WORKER = 4
"""Rounds are short, so that a new version does not wait."""
SLOW_SHARE = 0.75
"""Slow games may fill this part of the room in a pool, and the rest is kept for quick ones."""
REST_SECONDS = 3.0
"""A settled ladder plays only one game in this time, so that the machine is mostly idle."""


class Ladder:
    def __init__(self, database: Database, rules: Rules, pool: Pool) -> None:
        """The pool has to share `rules`."""
        self._rules, self._pool = rules, pool
        self._scoreboard = Scoreboard(database, rules)
        self._chance = random.SystemRandom()  # Nobody may foresee a seed.
        self._dealt = deque[list[Contender]]()
        self._running: dict[Any, list[Contender]] = {}
        self._slow: set[Contender] = set()
        self._one_ended = threading.Event()
        self._rest_until = self._look_at = self._publish_at = 0.0
        self._has_news = True

    def run(self, should_stop: Callable[[], object]) -> None:
        """Games are counted as they end, so a slow one holds up no other."""
        while True:
            if time.monotonic() > self._look_at:
                if should_stop():
                    return self._scoreboard.publish()
                if self._scoreboard.catch_up():
                    self._has_news = True
                    self._drop_replaced()
                self._look_at = time.monotonic() + LOOK_SECONDS
            self._slow = slow_ones(self._scoreboard.playing(), self._pool.bots_times())
            while self._has_room() and (table := self._next_table()):
                self._start(table)
            if self._has_news and time.monotonic() > self._publish_at:
                self._publish()
            self._one_ended.wait(LOOK_SECONDS)
            self._one_ended.clear()
            for future in [future for future in self._running if future.done()]:
                self._count(self._running.pop(future), self._pool.finish(future))

    def _has_room(self) -> bool:
        """Whether to start another game.

        One should be waiting for the next free core, and a paused slow game does not count as that.
        """
        if not self._pool.pauses:
            return len(self._running) <= self._pool.size
        held_back = self._pool.held_back() & self._running.keys()
        return len(self._running) <= self._pool.capacity and all(
            self._slow.intersection(self._running[future]) for future in held_back
        )

    def _drop_replaced(self) -> None:
        """End a slow version's game once it is replaced, so that resubmitting gains no time."""
        for future, table in list(self._running.items()):
            if not all(map(self._scoreboard.is_current, self._slow.intersection(table))):
                self._pool.cancel(future)
                if future.cancelled():
                    _release(self._running.pop(future))

    def _next_table(self) -> list[Contender] | None:
        """The players of the next game. A new version comes first, alone, for its trial."""
        for one in self._scoreboard.contenders.values():
            if one.record.status == "untried" and not one.boards:
                one.boards += 1
                return [one]
        if not self._dealt:
            self._deal()
        while self._dealt:
            table = self._dealt.popleft()
            if all(map(self._scoreboard.is_current, table)) and not self._busy() & set(table):
                return table
            _release(table)
        return None

    def _deal(self) -> None:
        field, boards = self._scoreboard.playing(), BOARDS_PER_WORKER * self._pool.size
        if not field:
            return
        busy = self._busy()
        free = [one for one in field if one not in busy]
        if not self._pool.pauses:
            free = allowed_to_play(field, self._chance)
        if self._scoreboard.is_settled(ignoring=self._slow if self._pool.pauses else ()):
            is_owed = any(one.fresh_games < WINDOW for one in free)
            if not is_owed and time.monotonic() < self._rest_until:
                return
            boards, self._rest_until = 1, time.monotonic() + REST_SECONDS
        for table in deal_round(free, self._rules.seats_for(len(field)), boards, self._chance):
            self._dealt.append(table)
            for one in table:
                one.boards += 1

    def _busy(self) -> set[Contender]:
        """The slow bots that have to wait, since each may have only one game at a time."""
        seated = [slow for table in self._running.values() if (slow := self._slow & set(table))]
        is_full = self._pool.pauses and len(seated) >= SLOW_SHARE * self._pool.capacity
        return self._slow if is_full else set().union(*seated)

    def _start(self, table: list[Contender]) -> None:
        seated = playing.with_partners_if_needed(self._rules, [one.seated() for one in table])
        setup = playing.GameSetup(seated, self._chance.getrandbits(63))
        is_trial = table[0].record.status == "untried"
        owners = [one.contestant.name for one in table]
        future = self._pool.start(playing.hold_trial if is_trial else playing.play, setup, owners)
        self._running[future] = table
        future.add_done_callback(lambda _: self._one_ended.set())

    def _count(self, table: list[Contender], result: Any) -> None:
        _release(table)
        if isinstance(result, playing.Played):
            self._scoreboard.add_game(table, result)
        else:
            self._scoreboard.add_trial(table[0], result)
        self._has_news = True

    def _publish(self) -> None:
        began = time.thread_time()
        self._scoreboard.publish()
        pause = max(PUBLISH_SECONDS, (time.thread_time() - began) / PUBLISH_SHARE)
        self._has_news, self._publish_at = False, time.monotonic() + pause


def _release(table: list[Contender]) -> None:
    for one in table:
        one.boards -= 1
