"""Playing two of a student's versions against each other, until one is clearly better."""

import threading
from collections import deque
from collections.abc import Hashable, Iterator
from typing import Any

from msgspec import Struct

from snakery.arena.results import PlayerResult
from snakery.arena.schedule import paired
from snakery.arena.verdict import Judge, Question
from snakery.league import quotas
from snakery.league.playing import Contestant, GameSetup, Played, play, with_partners_if_needed
from snakery.league.rules import Rules
from snakery.parallel import Pool

GAMES_AHEAD = 8
LOOK_SECONDS = 0.05


class VersionsVerdict(Struct):
    """What the games so far say."""

    names: list[str]
    players: list[PlayerResult] = []
    """The one that is ahead comes first. There are none until each has played."""
    is_clear: bool = False
    is_close: bool = False
    """Whether it is clear that neither is much better."""

    @property
    def games(self) -> int:
        return self.players[0].games if self.players else 0

    @property
    def is_final(self) -> bool:
        return self.is_clear or self.is_close or self.games >= quotas.COMPARISON_GAMES


def compare(
    pool: Pool,
    rules: Rules,
    versions: list[Contestant],
    seed: int,
    owner: Hashable,
    stop: threading.Event,
) -> Iterator[tuple[VersionsVerdict, Played]]:
    """Yield the verdict after each round, with the round's last game. No game is cut off."""
    names, seats = [one.name for one in versions], 1 if rules.runner.solo else 2
    question, bounds = (
        Question(measure=None if rules.spec.is_duel else "score"),
        rules.runner.bounds(seats),
    )
    judge = Judge(question, names, seats == 2, bounds, either_way=True)
    leaderboard, begun = judge.leaderboard, deque[Any]()
    matches = paired(seats == 2, 0, seats, quotas.COMPARISON_GAMES, seed)
    try:
        while True:
            while len(begun) < GAMES_AHEAD and (match := next(matches, None)):
                seated = with_partners_if_needed(
                    rules, [versions[index] for index in match.players]
                )
                begun.append(
                    (match, pool.start(play, GameSetup(seated, match.seed), [owner], True))
                )
            match, future = begun[0]
            while not (stop.is_set() or future.done()):
                stop.wait(LOOK_SECONDS)
            if stop.is_set():
                return
            played = pool.finish(begun.popleft()[1])
            leaderboard.add(match.round, [names[n] for n in match.players], played.outcomes[:seats])
            if leaderboard.rounds > match.round:
                players, _ = leaderboard.leaderboard({})
                is_clear = not players[0].tied_with
                verdict = VersionsVerdict(
                    names, players, is_clear, judge.is_decided and not is_clear
                )
                yield verdict, played
                if verdict.is_final:
                    return
    finally:
        for _, future in begun:
            pool.cancel(future)
