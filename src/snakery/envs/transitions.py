"""Whole games as arrays of observations, actions and rewards, to learn from."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from snakery.envs.transition_loop import (
    ROW,
    SEAT_COLUMNS,
    STOP,
    Integers,
    Moves,
    counter_for,
    writer_for,
)
from snakery.errors import InputError, Mismatch
from snakery.replay import Replay
from snakery.rules.game import Game
from snakery.rules.observing.batch_view import MAX_BYTES
from snakery.rules.observing.interface import Interface
from snakery.rules.observing.options import Options

BURST_TICKS = 4096
"""A kernel cannot be interrupted, so it plays at most this many ticks in one call."""
STEP_BYTES = 32
"""About what a step takes besides its observation."""


class Transitions(NamedTuple):
    """An episode is one snake's game. Its steps are in order, and come before the next one's."""

    observations: NDArray[Any]
    """What the snake was shown before each step."""
    masks: NDArray[np.int8]
    actions: NDArray[np.int64]
    """The action of each step, or -1 for a move that no action of the environment gives."""
    rewards: NDArray[np.float64]
    terminated: NDArray[np.bool_]
    truncated: NDArray[np.bool_]
    episodes: NDArray[np.int64]
    """Each step's episode, as an index of the three arrays below."""
    last_observations: NDArray[Any]
    players: NDArray[np.str_]
    seeds: NDArray[np.uint64]


class Viewpoint:
    """How games of the same settings and seats are shown. `game` is used to play each again."""

    def __init__(self, game: Game, options: Options) -> None:
        self.game, self.interface = game, Interface(game, options)
        self.workspace = self.interface.workspace(game.seats)
        self.form = self.interface.shape, np.dtype(self.interface.dtype), self.interface.choices


class PlayedGame(NamedTuple):
    label: str
    """What a message calls it."""
    viewpoint: Viewpoint
    seed: int
    moves: bytes
    players: dict[int, str]
    """The seats to learn from, and who sat there."""
    checksum: int | None = None
    """The checksum of its last position, if its moves have yet to be checked."""
    annotated: Replay | None = None
    """Its replay, if that may change the board between ticks, as another program's food does."""


def transitions_of(games: Iterable[PlayedGame]) -> Transitions:
    """It counts the steps first, so that each array is made once, and too many are refused."""
    counted = list(_counted(games))
    episodes = [
        (int(steps[seat]), name, played.seed)
        for played, steps in counted
        for seat, name in played.players.items()
        if steps[seat]
    ]
    if not episodes:
        raise InputError("Those games hold no move to learn from: give others.")
    lengths, names, seeds = zip(*episodes, strict=True)
    (shape, dtype, choices), rows = counted[0][0].viewpoint.form, sum(lengths)
    data = Transitions(
        observations=np.zeros((rows, *shape), dtype),
        masks=np.empty((rows, choices), np.int8),
        actions=np.empty(rows, np.int64),
        rewards=np.empty(rows),
        terminated=np.zeros(rows, np.bool_),
        truncated=np.zeros(rows, np.bool_),
        episodes=np.repeat(np.arange(len(lengths)), lengths),
        last_observations=np.zeros((len(lengths), *shape), dtype),
        players=np.array(names),
        seeds=np.array(seeds, np.uint64),
    )
    _fill(data, counted)
    lasts = np.cumsum(lengths) - 1
    data.truncated[lasts] = ~data.terminated[lasts]
    return data


def _counted(games: Iterable[PlayedGame]) -> Iterator[tuple[PlayedGame, Integers]]:
    """Each game, with the number of steps to take from each seat."""
    first, size = None, 0
    for played in games:
        first = first or played
        shape, dtype, _ = form = played.viewpoint.form
        if form != first.viewpoint.form:
            raise InputError(
                f"{first.label} and {played.label} differ in the shape of their observations or "
                'actions: give games of one kind, or for boards of any size, observation="window".'
            )
        steps = _steps(played)
        size += int(steps.sum()) * (dtype.itemsize * int(np.prod(shape)) + STEP_BYTES)
        if size > MAX_BYTES:
            raise InputError(
                f"By {played.label}, the arrays would take over {MAX_BYTES >> 30} GiB: take fewer "
                'or shorter games at a time, or a smaller observation such as "window".'
            )
        yield played, steps


def _steps(played: PlayedGame) -> Integers:
    game, playback = played.viewpoint.game, _Playback(played)
    count, steps = counter_for(game.spec.kernels), np.zeros(game.seats, np.int64)
    for moves in playback.up_to(len(played.moves) // game.seats):
        codes = np.empty(game.seats, np.int32)
        if not game.playing() or count(game.state, moves, codes, steps) < len(moves):
            raise Mismatch(f"{played.label} is damaged: its moves go on after the game ends.")
    game.refresh()
    if played.checksum is not None and played.checksum != game.checksum():
        raise Mismatch(f"{played.label} is damaged: its last position is not the one recorded.")
    steps[[seat not in played.players for seat in range(game.seats)]] = 0
    return steps


def _fill(data: Transitions, counted: Sequence[tuple[PlayedGame, Integers]]) -> None:
    before, last = (
        one.reshape(len(one), -1) for one in (data.observations, data.last_observations)
    )
    arrays = before, data.masks, data.actions, data.rewards, data.terminated
    rows = episodes = 0
    for played, steps in counted:
        view, game, playback = played.viewpoint, played.viewpoint.game, _Playback(played)
        write = writer_for(game.spec.kernels, game.spec.solo, view.interface.observe)
        seats = np.zeros((game.seats, len(SEAT_COLUMNS)), np.int64)
        seats[:, STOP] = rows + steps.cumsum()
        seats[:, ROW] = seats[:, STOP] - steps
        own = dict(enumerate(np.flatnonzero(steps).tolist(), episodes))
        for episode in sorted(own, key=lambda episode: steps[own[episode]]):
            for moves in playback.up_to(int(steps[own[episode]])):
                write(game.state, view.workspace, moves, game.has_momentum, seats, *arrays)
            view.interface.observe(game.state, view.workspace, own[episode], last[episode])
        rows, episodes = int(seats[-1, STOP]), episodes + len(own)


class _Playback:
    """It deals a game again in its viewpoint, and hands out the moves for a kernel to play."""

    def __init__(self, played: PlayedGame) -> None:
        self._game, self._tick = played.viewpoint.game, 0
        self._game.reset(played.seed)
        self._moves = np.frombuffer(played.moves, np.uint8).reshape(-1, self._game.seats)
        self._true_games = islice(played.annotated.games(), 1, None) if played.annotated else None

    def up_to(self, tick: int) -> Iterator[Moves]:
        while self._tick < tick:
            start, burst = self._tick, 1 if self._true_games else BURST_TICKS
            self._tick = min(tick, start + burst)
            yield self._moves[start : self._tick]
            if self._true_games:
                self._game.state[:] = next(self._true_games).state
