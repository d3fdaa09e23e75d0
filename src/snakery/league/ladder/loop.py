"""Keeping a pool busy with the ladder's games."""

import random
import threading
import time
from collections import deque
from collections.abc import Callable
from typing import Any

from snakery.league import playing, quotas
from snakery.league.database import Database
from snakery.league.ladder.matchmaking import deal_round
from snakery.league.ladder.records import Contender
from snakery.league.ladder.scoreboard import Scoreboard
from snakery.league.rules import Rules
from snakery.parallel import Pool

LOOK_SECONDS = 0.2
PUBLISH_SECONDS = 1.0
PUBLISH_SHARE = 0.1
"""Working out the places of a large class is slow, so it gets this share of one core's time."""
BOARDS_PER_WORKER = 4
"""Rounds are short, so that a new version does not wait."""
REST_SECONDS = 3.0
"""A settled ladder plays one game in this time, and leaves the machine alone."""


class Ladder:
    def __init__(self, database: Database, rules: Rules, pool: Pool) -> None:
        """The pool has to share `rules`."""
        self._rules, self._pool = rules, pool
        self._scoreboard = Scoreboard(database, rules)
        self._chance = random.SystemRandom()  # Nobody may foresee a seed.
        self._dealt = deque[list[Contender]]()
        self._running: dict[Any, list[Contender]] = {}
        self._one_ended = threading.Event()
        self._rest_until = self._look_at = self._publish_at = 0.0
        self._has_news = True

    def run(self, should_stop: Callable[[], object]) -> None:
        """Games are counted as they end, so a slow one holds up no other."""
        while True:
            if time.monotonic() > self._look_at:
                if should_stop():
                    return self._scoreboard.publish()
                self._has_news |= self._scoreboard.catch_up()
                self._look_at = time.monotonic() + LOOK_SECONDS
            while len(self._running) <= self._pool.size and (table := self._next_table()):
                self._start(table)
            if self._has_news and time.monotonic() > self._publish_at:
                self._publish()
            self._one_ended.wait(LOOK_SECONDS)
            self._one_ended.clear()
            for future in [future for future in self._running if future.done()]:
                self._count(self._running.pop(future), self._pool.finish(future))

    def _next_table(self) -> list[Contender] | None:
        """A new version comes first, alone, for its trial."""
        for one in self._scoreboard.contenders.values():
            if one.record.status == "untried" and not one.boards:
                one.boards += 1
                return [one]
        if not self._dealt:
            self._deal()
        while self._dealt:
            if all(map(self._scoreboard.is_current, table := self._dealt.popleft())):
                return table
            _release(table)
        return None

    def _deal(self) -> None:
        field, boards = self._scoreboard.playing(), BOARDS_PER_WORKER * self._pool.size
        if self._scoreboard.is_settled():
            if not field or time.monotonic() < self._rest_until:
                return
            boards, self._rest_until = 1, time.monotonic() + REST_SECONDS
        for table in deal_round(field, self._rules.seats_for(len(field)), boards, self._chance):
            self._dealt.append(table)
            for one in table:
                one.boards += 1

    def _start(self, table: list[Contender]) -> None:
        seated = playing.filled(self._rules, [one.seated() for one in table])
        board = playing.Board(seated, self._chance.getrandbits(63), quotas.LADDER_SECONDS)
        is_trial = table[0].record.status == "untried"
        future = self._pool.start(playing.hold_trial if is_trial else playing.play, board)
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
