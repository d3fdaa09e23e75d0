"""A batch of games that are played episode after episode. Every environment is one of these."""

import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from snakery.agents.compiled import CompiledAgent
from snakery.core.calls import address_of
from snakery.core.jit import Words
from snakery.envs.buffers import Buffers
from snakery.envs.interface import Interface
from snakery.envs.loop import BAD_ACTION, LEDGER, LEDGER_SIZE, LOG_FULL, PRESENT, loop_for
from snakery.envs.options import MOST, sort_out, whole_number
from snakery.errors import InputError
from snakery.games import rule_set
from snakery.games.batch import MAX_BYTES
from snakery.games.sneks import MAX_SEATS
from snakery.hosting.players import built_in
from snakery.replay import CHECKSUM_TICKS, Replay, Tape

OPPONENTS = ("floodfill", "greedy", "random")
INFOS = ("action_mask", "score", "end")
MAX_THREADS = 256
FIRST_LOG_TICKS = 256
BOOL, INT8, INT64 = np.dtype(np.bool_), np.dtype(np.int8), np.dtype(np.int64)

Arrays = tuple[NDArray[Any], NDArray[Any], NDArray[Any], NDArray[Any], NDArray[Any]]
"""Observations, masks, numbers, flags and ends, as `loop` fills them: for each learner in turn."""


class Episodes:
    _crew: tuple[int, ThreadPoolExecutor] | None = None
    """The threads beside the caller's, and the process that they belong to."""

    def __init__(
        self,
        game: str,
        keywords: Mapping[str, Any],
        count: int = 1,
        learners: int = 1,
        opponents: str | Sequence[str] | None = None,
        step_limit: int | None = None,
        record: bool = True,
        threads: int = 1,
    ) -> None:
        rules = rule_set(game)
        self.options, settings = sort_out(rules, keywords)
        self.learners = whole_number("players", learners, 1, MAX_SEATS)
        self.opponents = _opponents(opponents, rules.solo, rules.name)
        if step_limit is not None:
            step_limit = whole_number("The step limit", step_limit, 1, MOST)
        self.step_limit = step_limit
        self.threads = whole_number("threads", threads, 1, MAX_THREADS)
        self._model = rules.new(settings, 0, self.learners + len(self.opponents))
        if self._model.done:
            raise InputError("That position is already won: leave a cell free.")
        self._equip()

        words = self._row_size + LEDGER_SIZE
        observed = np.dtype(self.interface.dtype).itemsize * np.prod(self.interface.shape)
        most = MAX_BYTES // int(4 * words + self.learners * observed)
        if not most:
            raise InputError("Those observations take too much memory: have fewer players.")
        self.count = whole_number("num_envs", count, 1, most)
        self._rows = np.zeros((self.count, words), np.int32)
        self._log = np.zeros((self.count, record * FIRST_LOG_TICKS * self._model.seats), np.uint8)
        self.dealt = False
        self._link()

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
        status = self._run(actions, arrays, False)
        if status & BAD_ACTION:
            choices = self.interface.choices
            raise self.bad_action(actions[(actions < 0) | (actions >= choices)][0].item())
        if status & LOG_FULL:
            self._log = np.concatenate([self._log, np.zeros_like(self._log)], axis=1)

    def reset(self, orders: NDArray[np.int64], arrays: Arrays) -> None:
        self.dealt = False
        self._run(orders, arrays, True)
        self.dealt = True

    def bad_action(self, action: object) -> InputError:
        last = self.interface.choices - 1
        return InputError(f"{action!r} is not an action: use a whole number from 0 to {last}.")

    def game(self, index: int) -> Any:
        """A copy of one game as it stands."""
        if not self.dealt:
            raise InputError("There is no game yet: call reset() first.")
        index = whole_number("The index", index, 0, self.count - 1)
        game = self._model.over(self._rows[index, : len(self._model.state)].copy())
        game.seed = int(self.ledgers["seed"][index])
        return game

    def names(self, learners: Sequence[str]) -> list[str]:
        return [*learners, *self.opponents]

    def replay(self, index: int, learners: Sequence[str]) -> Replay:
        """Of a game's latest episode with a move in it."""
        if not self._log.size:
            raise InputError("No moves are kept: make the environment with record=True.")
        game, ledger = self.game(index), self.ledgers[index]
        if ledger["logged"]:
            game.reset(int(ledger["logged_seed"]))
        tape, stride = Tape(game), CHECKSUM_TICKS * game.seats
        moves = self._log[index, : ledger["logged"]].astype(np.int32)
        for start in range(0, len(moves), stride):
            game.follow(moves[start : start + stride])
            tape.add(moves[start : start + stride])
        return tape.replay(self.names(learners))

    def close(self) -> None:
        if self._crew and self._crew[0] == os.getpid():
            self._crew[1].shutdown()
        self._crew = None

    def __getstate__(self) -> dict[str, Any]:
        """Without what holds addresses, threads or views."""
        kept = "options learners opponents step_limit threads count dealt _model _rows _log"
        return {name: getattr(self, name) for name in kept.split()}

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        self.__dict__.update(attributes)
        self._equip()
        self._link()

    def _equip(self) -> None:
        self.interface = Interface(self._model, self.options)
        parts: list[Words] = [self._model.blank]
        table, end = [], _even(len(parts[0]))
        for name in self.opponents:
            player = built_in(name, self._model.family)
            agent = player.kind.new(player.options, 0)
            assert isinstance(agent, CompiledAgent)
            decide, memory = agent.equip(self._model)
            table.append((address_of(decide), end, end + len(memory)))
            parts.append(memory)
            end += _even(len(memory))
        blank = np.concatenate([np.pad(part, (0, len(part) % 2)) for part in parts])
        desk = self.interface.desk(self.learners, table or 0, blank, self.step_limit)
        self._desks, self._row_size = [desk.copy() for _ in range(self.threads)], len(blank)
        self._loop = loop_for(self.interface.family, self.interface.observer)

    def _link(self) -> None:
        self.ledgers = self._rows[:, -LEDGER_SIZE:].view(LEDGER)[:, 0]
        slots = self._slots = self.count * self.learners
        flags = PRESENT + len(INFOS)
        self._shapes = (slots, self.interface.choices), (2, slots), (flags, slots), slots
        self.buffers = Buffers((self._slots, *self.interface.shape), self.interface.dtype)

    def _run(self, actions: NDArray[np.int64], arrays: Arrays, resetting: bool) -> int:
        observations, masks, numbers, flags, ends = arrays
        outputs = observations.reshape(self._slots, -1), masks, numbers, flags, ends, resetting
        if self.threads == 1:
            desk = self._desks[0]
            return self._loop(self._rows, desk, actions, self._log, *outputs, 0, self.count)

        if not self._crew or self._crew[0] != os.getpid():  # threads do not survive a fork
            self._crew = os.getpid(), ThreadPoolExecutor(self.threads - 1)
        cuts = pairwise(self.count * part // self.threads for part in range(self.threads + 1))
        own, *others = (
            (self._rows, desk, actions, self._log, *outputs, *cut)
            for desk, cut in zip(self._desks, cuts, strict=True)
        )
        jobs = [self._crew[1].submit(self._loop, *arguments) for arguments in others]
        try:
            status = self._loop(*own)
        finally:
            statuses = [job.result() for job in jobs]
        return max(status, *statuses)


def _even(words: int) -> int:
    return words + words % 2


def _opponents(given: str | Sequence[str] | None, solo: bool, game: str) -> list[str]:
    if given is None:
        return [] if solo else list(OPPONENTS)
    names = [given] if isinstance(given, str) else given
    if not isinstance(names, Sequence) or not all(isinstance(name, str) for name in names):
        raise InputError(f"opponents is a list of built-in agents' names, not {given!r}.")
    if solo and names:
        raise InputError(f"{game} is a game for one snake: leave out opponents.")
    return list(names)
