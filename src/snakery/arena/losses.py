"""One player's losses in many games, summed up from their stored results."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import count, zip_longest
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from snakery.arena.match import Outcome
from snakery.arena.results_folder import read_only
from snakery.core.end_reasons import ENDS, NOT_DEATHS
from snakery.errors import InputError, unknown
from snakery.replay import Summary
from snakery.replay.game_files import replays_at
from snakery.rules.standing import Standing, with_failures_last
from snakery.safe_text import say
from snakery.storage.folder_listing import RESULTS_DATABASE
from snakery.storage.output_folder import REPLAYS

OUTSCORED = "outscored"
"""The cause of a loss in which the snake was still alive at the end."""
ALIVE = {ENDS[code] for code in NOT_DEATHS}
CONTEST_NAME = re.compile(r"(\d{5,9})-\d{3,9}(-.*)?\.replay")


class PlayedGame(NamedTuple):
    """What is known of a game without its moves."""

    number: int
    replay: str
    names: list[str]
    standings: list[Standing]
    """These and `names` are in order of seat."""
    outcomes: dict[str, Outcome]
    """The stand-in for a bye has none, since it has a game of its own in that round."""

    @classmethod
    def of_replay(cls, number: int, source: str, replay: Summary) -> "PlayedGame":
        """The game in a replay. If a contest named the file, its number there replaces `number`."""
        if named := CONTEST_NAME.fullmatch(Path(source).name):
            number = int(named[1])
        outcomes = dict(zip(replay.players, map(Outcome, replay.standings), strict=True))
        return cls(number, source, replay.players, replay.standings, outcomes)


class Loss(NamedTuple):
    game: PlayedGame
    seat: int
    cause: str
    tick: int


class Stage(Struct):
    """A range of ticks, and how often the snake died in it."""

    first_tick: int
    last_tick: int
    reached: int = 0
    """The games in which the snake was still playing by then."""
    losses: int = 0
    """The games in which it died in this stage. One in which it was outscored has no stage."""


class Opponent(Struct):
    name: str
    games: int = 0
    behind: int = 0
    """The games in which the player finished below this opponent."""
    hit: int = 0
    """The losses in which it ran into this opponent, in a game that says so."""


class Losses(Struct, kw_only=True):
    """A summary of the games that one player lost.

    A game is lost if a rival finishes higher, or if the snake dies without winning.
    """

    name: str
    games: int
    losses: int
    by_cause: dict[str, int]
    by_stage: list[Stage]
    by_opponent: list[Opponent]
    deaths: dict[str, int]
    """Its deaths in the games that it lost, by cause.

    A snake that respawns can die often in one.
    """
    with_missed_moves: int
    """The losses in which it missed a move."""
    faults: dict[str, int]
    """How many losses had each fault. A fault is worded as it was the first time."""


class LossTally:
    """One player's games, which it adds up as they come."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.lost: list[Loss] = []
        self._lasted = Counter[int]()
        self._opponents: dict[str, Opponent] = {}

    def add(self, game: PlayedGame) -> None:
        seat, standings = game.names.index(self.name), with_failures_last(game.standings)
        own, keys = standings[seat], [standing.rank_key for standing in standings]
        has_died, tick = own.end not in ALIVE, int(own.measures["ticks"])
        is_lost = max(keys) > keys[seat] or (has_died and not own.won)
        self._lasted[tick] += 1
        if is_lost:
            self.lost.append(Loss(game, seat, str(own.end) if has_died else OUTSCORED, tick))
        for other, name in enumerate(game.names):
            if other != seat:
                opponent = self._opponents.setdefault(name, Opponent(name))
                opponent.games += 1
                opponent.behind += keys[other] > keys[seat]
                opponent.hit += is_lost and own.by == other

    def summary(self) -> Losses:
        outcomes = [loss.game.outcomes[self.name] for loss in self.lost]
        deaths, faults, reasons = Counter[str](), Counter[object](), dict[object, str]()
        for outcome in outcomes:
            deaths.update(outcome.standing.deaths)
            for fault in outcome.faults:
                faults[reasons.setdefault(fault.key, fault.reason)] += 1
        return Losses(
            name=self.name,
            games=self._lasted.total(),
            losses=len(self.lost),
            by_cause=dict(Counter(loss.cause for loss in self.lost).most_common()),
            by_stage=list(self._stages()),
            by_opponent=sorted(self._opponents.values(), key=lambda o: -o.behind / o.games),
            deaths=dict(deaths.most_common()),
            with_missed_moves=sum(bool(one.replies and one.replies.missed) for one in outcomes),
            faults={str(reason): times for reason, times in faults.most_common()},
        )

    def typical(self) -> list[Loss]:
        """The losses, the most typical first.

        The causes take turns, the commonest first, and each begins with its game of median length.
        """
        alike = defaultdict(list)
        for loss in sorted(self.lost, key=lambda loss: loss.tick):
            alike[loss.cause].append(loss)
        groups = [
            [group[n] for n in sorted(range(len(group)), key=lambda n: abs(n - len(group) // 2))]
            for group in sorted(alike.values(), key=len, reverse=True)
        ]
        return [loss for turn in zip_longest(*groups) for loss in turn if loss]

    def _stages(self) -> Iterator[Stage]:
        """Stages that end at ticks 10, 30, 100, 300 and so on, so that contests can be compared."""
        died = Counter(loss.tick for loss in self.lost if loss.cause != OUTSCORED)
        first, latest = 0, max(died, default=-1)
        for last in (step * 10**power for power in count(1) for step in (1, 3)):
            if first > latest:
                return
            reached = sum(games for tick, games in self._lasted.items() if tick >= first)
            losses = sum(games for tick, games in died.items() if first <= tick <= last)
            yield Stage(first, last, reached, losses)
            first = last + 1


def tally(games: Iterable[PlayedGame], player: str | None = None) -> list[LossTally]:
    """The tally of `player`, or else everyone's in order of name."""
    tallies, names = dict[str, LossTally](), set[str]()
    for game in games:
        names.update(game.outcomes)
        for name in game.outcomes:
            if player in (None, name):
                (tallies.get(name) or tallies.setdefault(name, LossTally(name))).add(game)
    if player is not None and not tallies:
        raise unknown("player", player, sorted(names))
    return [tallies[name] for name in sorted(tallies)]


def games_in(folder: Path) -> Iterator[PlayedGame]:
    """The games of a results folder, finished or not, or else of any folder of replays."""
    if folder.name == REPLAYS and (folder.parent / RESULTS_DATABASE).is_file():
        folder = folder.parent
    is_empty = True
    for game in _stored(folder) if (folder / RESULTS_DATABASE).is_file() else _loose(folder):
        is_empty = False
        yield game
    if is_empty:
        raise InputError(f"{folder} holds no games: name a folder that `run --out` wrote.")


def _stored(folder: Path) -> Iterator[PlayedGame]:
    with read_only(folder) as stored:
        identity = stored.identity
        has_opponents = bool(identity.get("compare", {}).get("against"))
        for match in stored.matches() if identity else ():
            names, standings = match.players, [outcome.standing for outcome in match.outcomes]
            outcomes, path = dict(zip(names, match.outcomes, strict=True)), folder / match.replay
            # Only the replay has those for whom the game does not count in the ranking.
            if has_opponents or (identity.get("byes") and len(names) == 1):
                with suppress(InputError):
                    replay = Summary.load(path)
                    if names[0] in replay.players:
                        names, standings = replay.players, replay.standings
            if has_opponents:
                outcomes = dict(zip(names, map(Outcome, standings), strict=True)) | outcomes
            yield PlayedGame(match.round + 1, str(path), names, standings, outcomes)


def _loose(folder: Path) -> Iterator[PlayedGame]:
    for number, path in enumerate(replays_at(folder), 1):
        try:
            replay = Summary.load(path)
        except InputError as error:
            say(f"Left out: {error}")
            continue
        yield PlayedGame.of_replay(number, str(path), replay)
