"""A batch of games that are played episode after episode. Every environment is one of these."""

import functools
import math
import os
import secrets
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from snakery.core.compiler.jit import Words
from snakery.envs.asking import Asker
from snakery.envs.batch_step import (
    BAD_ACTION,
    EPISODE,
    EPISODE_SIZE,
    LOG_FULL,
    PRESENT,
    episode_ids,
    loop_for,
)
from snakery.envs.buffers import Buffers
from snakery.envs.global_state import GlobalState
from snakery.envs.opponents import DRAWN, NOBODY, PLAYED, Opponents
from snakery.envs.options import MOST, options_and_settings, settings_among, whole_number
from snakery.envs.pool import Pool, entries_of
from snakery.envs.positions import games_at, still_playing
from snakery.errors import InputError
from snakery.replay import MoveRecorder, Replay
from snakery.rules.game import Game
from snakery.rules.observing.batch_view import MAX_BYTES
from snakery.rules.observing.interface import Interface
from snakery.rules.observing.workspace import options_of
from snakery.rules.registry import find_game

INFOS = ("action_mask", "score", "end")
USUAL_LEARNERS, USUAL_OPPONENTS = 4, ("floodfill", "greedy", "random")
MAX_THREADS = 256
FIRST_LOG_TICKS = 256
BOOL, INT8, INT64 = np.dtype(np.bool_), np.dtype(np.int8), np.dtype(np.int64)

Arrays = tuple[NDArray[Any], NDArray[Any], NDArray[Any], NDArray[Any], NDArray[Any]]
"""Observations, masks, numbers, flags and ends, as the loop fills them: a row a learner."""


class Episodes:
    _pool: tuple[int, ThreadPoolExecutor] | None = None
    """The threads beside the caller's, and the process that they belong to."""
    _asker: Asker | None = None

    def __init__(
        self,
        game: Any,
        keywords: Mapping[str, Any],
        count: int = 1,
        learners: int | None = 1,
        opponents: Any = None,
        step_limit: int | None = None,
        record: bool = True,
        threads: int = 1,
        drops_seats: bool = False,
    ) -> None:
        rules = find_game(game)
        self.end_names, self.drops_seats = rules.ends, drops_seats
        self.options, settings = options_and_settings(rules, keywords)
        if learners is None and any(isinstance(one.player, Pool) for one in entries_of(opponents)):
            learners = 1
        if learners is None:
            learners = 1 + len(rules.rivals_for(settings, ["learner"] * (USUAL_LEARNERS - 1)))
        self.learners = whole_number("players", learners, 1, rules.seats[-1])
        if opponents is None:
            opponents = rules.rivals_for(settings, USUAL_OPPONENTS, self.learners)
        self.opponents = Opponents(opponents, rules)
        if step_limit is not None:
            step_limit = whole_number("The step limit", step_limit, 1, MOST)
        self.step_limit = step_limit
        self.threads = whole_number("threads", threads, 1, MAX_THREADS)
        self._model = still_playing(rules.new(settings, 0, self.learners + len(self.opponents)))
        self._largest = self._model
        """Of the games that have been started, the one whose state is the largest."""
        self._settings_given = settings_among(rules, keywords)
        self._placed: dict[int, dict[int, Game]] = {}
        """For each game, its latest episodes that began at a position, by their numbers."""
        self._build()

        self.count = whole_number("num_envs", count, 1, self._most_games())
        self._rows = self._new_rows()
        self._log = np.zeros((self.count, record * FIRST_LOG_TICKS * self._model.seats), np.uint8)
        self.dealt = False
        self._link()
        # A policy may still hold the ids of another environment's episodes.
        self.episode_info["number"] = secrets.randbits(40)

    def new_arrays(self) -> Arrays:
        masks, numbers, flags, ends = self._shapes
        return (
            self.buffers.take(),
            np.empty(masks, INT8),
            np.empty(numbers),
            np.empty(flags, BOOL),
            np.empty(ends, INT64),
        )

    def step(self, actions: NDArray[np.int64], arrays: Arrays) -> None:
        """One action for each learner of each game. A game that is over is dealt again instead."""
        if self.opponents.pools and self.opponents.is_stale:
            self._lay_out_again(self._largest)
        is_compiled = self.opponents.are_compiled
        if not is_compiled and 0 <= actions.min() <= actions.max() < self.interface.choices:
            self._asker = self._asker or Asker(self.opponents, self._model)
            self._asker.ask(self._rows, self.episode_info, self._start_of)
        if self.threads == 1:  # Call the loop directly, since going through `_run` is slower.
            rows, workspace, log, n = self._rows, self._workspaces[0], self._log, self.count
            seen, masks, numbers, flags, ends = arrays
            status = self._loop(
                rows, workspace, actions, log, seen, masks, numbers, flags, ends, False, 0, n
            )
        else:
            status = self._run(actions, arrays, False)
        if status & BAD_ACTION:
            choices = self.interface.choices
            raise self.bad_action(actions[(actions < 0) | (actions >= choices)][0].item())
        if self._asker:
            self._asker.end_games(self.episode_info)
        if status & LOG_FULL:
            self._log = np.concatenate([self._log, np.zeros_like(self._log)], axis=1)

    def games_at(self, positions: Mapping[int, Any]) -> dict[int, Game]:
        """Check positions, and make room for them, before a reset changes anything."""
        games = games_at(positions, self._model, self._settings_given)
        largest = max([self._largest, *games.values()], key=lambda game: len(game.state))
        if largest is not self._largest:
            self._lay_out_again(largest)
        return games

    def reset(
        self, orders: NDArray[np.int64], arrays: Arrays, starts: Mapping[int, Game] | None = None
    ) -> None:
        """`starts` come from `games_at`, and are for games that the orders deal."""
        if self.opponents.pools and self.opponents.is_stale:
            self._lay_out_again(self._largest)
        self.dealt = False
        for index, start in (starts or {}).items():
            self._place(index, start)
        self._run(orders, arrays, True)
        self.dealt = True

    def bad_action(self, action: object) -> InputError:
        last = self.interface.choices - 1
        return InputError(f"{action!r} is not an action: use a whole number from 0 to {last}.")

    def game(self, index: int) -> Any:
        """A copy of one game as it stands."""
        index = self._checked_index(index)
        start = self._start_of(index)
        game = start.with_state(self._rows[index, : len(start.state)].copy())
        game.seed = int(self.episode_info["seed"][index])
        return game

    def ids(self) -> NDArray[np.int64]:
        """A number for each learner's present episode, shaped (games, learners)."""
        self._checked_index(0)
        return episode_ids(self.episode_info, self._model.seats)[:, : self.learners]

    def names(self, index: int, learners: Sequence[str] = (), played: bool = False) -> list[str]:
        """Who is in a game, or with `played`, in its latest episode that has a move in it."""
        row, starts = self._rows[self._checked_index(index)], self.opponents.starts
        word = PLAYED if played and starts and row[starts[0] + PLAYED] != NOBODY else DRAWN
        return [*learners, *(self.opponents.members[row[at + word]].player.name for at in starts)]

    @functools.cached_property
    def global_state(self) -> GlobalState:
        return GlobalState(self._model)

    def states(self) -> NDArray[np.float32]:
        self._checked_index(0)
        return self.global_state.of(self._rows, self._workspaces[0])

    def replay(self, index: int, learners: Sequence[str]) -> Replay:
        """The replay of a game's latest episode that has a move in it."""
        if not self._log.size:
            raise InputError("No moves are kept: make the environment with record=True.")
        game, episode = self.game(index), self.episode_info[index]
        if episode["logged"]:
            game = self._start_of(index, "logged_number").clone()
            game.reset(int(episode["logged_seed"]))
        recorder = MoveRecorder(game)
        recorder.follow(self._log[index, : episode["logged"]].astype(np.int32))
        return recorder.replay(self.names(index, learners, played=True))

    def close(self) -> None:
        if self._asker:
            self._asker.close()
            self._asker = None
        self.opponents.close()
        if self._pool and self._pool[0] == os.getpid():
            self._pool[1].shutdown()
        self._pool = None

    def __getstate__(self) -> dict[str, Any]:
        """Leave out whatever holds addresses, threads or views."""
        given = "options learners opponents step_limit threads count drops_seats end_names"
        kept = *given.split(), "dealt", "_rows", "_log"
        kept += "_model", "_largest", "_settings_given", "_placed"
        return {name: getattr(self, name) for name in kept}

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        self.__dict__.update(attributes)
        self._build()
        self._link()

    def _checked_index(self, index: int) -> int:
        if not self.dealt:
            raise InputError("There is no game yet: call reset() first.")
        return whole_number("The index", index, 0, self.count - 1)

    def _place(self, index: int, start: Game) -> None:
        """The position is kept for as long as `game` or `replay` may need its settings."""
        episode, earlier = self.episode_info[index], self._placed.get(index, {})
        self._rows[index, : len(start.blank)], episode["is_placed"] = start.blank, True
        kept = {
            number: one for number, one in earlier.items() if number == episode["logged_number"]
        }
        self._placed[index] = kept | {int(episode["number"]) + 1: start}

    def _start_of(self, index: int, number: str = "number") -> Game:
        """A game that has an episode's settings, position included."""
        start: Game = self._placed.get(index, {}).get(self.episode_info[number][index], self._model)
        return start

    def _build(self) -> None:
        self.interface = Interface(self._largest, self.options)
        spec, interface = self._model.spec, self.interface
        self._loop = loop_for(spec.kernels, spec.solo, interface.observe, interface.needs_zeros)
        self._fill_workspaces()

    def _fill_workspaces(self) -> None:
        tables = self.opponents.lay_out(self._largest)
        workspace = self.interface.workspace(
            self.learners, self.step_limit, blank=self._model.blank, **tables
        )
        options_of(workspace).drops_seats = self.drops_seats
        self._workspaces = [workspace, *(workspace.copy() for _ in range(self.threads - 1))]

    def _most_games(self) -> int:
        observed = np.dtype(self.interface.dtype).itemsize * np.prod(self.interface.shape)
        most = MAX_BYTES // int(4 * (self.opponents.end + EPISODE_SIZE) + self.learners * observed)
        if not most:
            raise InputError("Those observations take too much memory: have fewer players.")
        return most

    def _new_rows(self) -> Words:
        rows = np.zeros((self.count, self.opponents.end + EPISODE_SIZE), np.int32)
        rows[:, self._member_columns()] = NOBODY
        return rows

    def _member_columns(self) -> list[int]:
        return [start + word for start in self.opponents.starts for word in (DRAWN, PLAYED)]

    def _lay_out_again(self, largest: Game) -> None:
        """Apply changes to the pools, and make room for `largest`. If this fails, nothing changes.

        Episodes that are under way keep their opponents.
        """
        opponents, old, smaller = self.opponents, self._rows, self._largest
        rebuild = self._fill_workspaces if largest is smaller else self._build
        before, members = dict(vars(opponents)), old[:, self._member_columns()]
        try:
            renumbered = opponents.update(np.unique(members).tolist())
            self._largest = largest
            rebuild()
            if self.count > self._most_games():
                raise InputError("That player or position needs too much memory: have fewer games.")
        except BaseException:
            vars(opponents).update(before)
            self._largest = smaller
            rebuild()
            raise
        if opponents.end != before["end"]:
            rows, size = self._new_rows(), len(smaller.state)
            rows[:, :size], rows[:, -EPISODE_SIZE:] = old[:, :size], old[:, -EPISODE_SIZE:]
            spans = pairwise([*before["starts"], before["end"] - DRAWN])
            for start, (first, after) in zip(opponents.starts, spans, strict=True):
                rows[:, start : start + after + DRAWN - first] = old[:, first : after + DRAWN]
            self._rows = rows
            self._link()
            if self._asker:
                self._asker.follow(rows)
        self._rows[:, self._member_columns()] = renumbered[members]

    def _link(self) -> None:
        self.episode_info = self._rows[:, -EPISODE_SIZE:].view(EPISODE)[:, 0]
        slots = self.count * self.learners
        flags = PRESENT + len(INFOS)
        self._shapes = (slots, self.interface.choices), (2, slots), (flags, slots), slots
        self.buffers = Buffers((slots, math.prod(self.interface.shape)), self.interface.dtype)

    def _run(self, actions: NDArray[np.int64], arrays: Arrays, resetting: bool) -> int:
        if self.threads == 1:
            rows, workspace = self._rows, self._workspaces[0]
            return self._loop(rows, workspace, actions, self._log, *arrays, resetting, 0, len(rows))

        if not self._pool or self._pool[0] != os.getpid():  # threads do not survive a fork
            self._pool = os.getpid(), ThreadPoolExecutor(self.threads - 1)
        cuts = pairwise(self.count * part // self.threads for part in range(self.threads + 1))
        own, *others = (
            (self._rows, workspace, actions, self._log, *arrays, resetting, *cut)
            for workspace, cut in zip(self._workspaces, cuts, strict=True)
        )
        jobs = [self._pool[1].submit(self._loop, *arguments) for arguments in others]
        try:
            status = self._loop(*own)
        finally:
            statuses = [job.result() for job in jobs]
        return max(status, *statuses)
