"""Many games stepped by one compiled call, and copied and read as arrays."""

import copy
import os
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal, Self, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from snakery.agents.base import Agent
from snakery.agents.batch_moves import Indices, Mover, mover_for
from snakery.agents.compiled import CompiledAgent
from snakery.agents.compiled_games import SelfPlay
from snakery.agents.registry import agent
from snakery.core.compiler.function_pointers import address_of
from snakery.core.compiler.jit import Words
from snakery.core.end_reasons import LIMIT, PLAYING, WON
from snakery.core.seeds import derive, given_or_drawn
from snakery.errors import InputError
from snakery.rules.batch_loops import Flags, Numbers, loops_for, reseed_each, statuses
from snakery.rules.game import Game
from snakery.rules.observing.actions import Masks, choices_in
from snakery.rules.observing.batch_view import MAX_BYTES, BatchView
from snakery.rules.observing.options import Options
from snakery.rules.registry import make
from snakery.rules.starts import check_alike, game_at, listed, rules_of
from snakery.settings import configure

AGENTS_KEPT = 4
"""How many agents' memories are kept for each seat. More could fill the computer's memory."""
BESIDE_STATES = "done", "_gone", "_seeds", "_origins"
"""The other arrays that have a row for each game."""

Rows = slice | Sequence[int] | NDArray[Any]


class Batch:
    """`size` games with the same settings. Game i is the one that `make` deals for `seed + i`.

    The arrays that it gives have a row for each game, and all but `done` a column for each seat.
    """

    states: Words
    _model: Game
    _rules: dict[str, Any]
    _movers: dict[int, dict[object, tuple[Any, Mover]]]
    _views: dict[object, BatchView]

    def __init__(self, game: Any, size: int, seed: int | None = None, **settings: Any) -> None:
        self.seed = given_or_drawn(seed)
        model = make(game, self.seed, **settings)
        self._allocate(model, size)
        for index in range(size):
            model.reset(self.seed + index)
            self._put(index, model)

    @classmethod
    def of(
        cls, games: Iterable[Any], game: Any = None, seed: int | None = None, **settings: Any
    ) -> Self:
        """Exact copies of games, or games that start at positions of `game` with `seed + i`.

        They may differ only in where they stand. A copy has its game's future draws: `reseed` it.
        """
        batch, given = object.__new__(cls), listed(games)
        batch.seed = given_or_drawn(seed)
        if not given:
            raise InputError("Give Batch.of at least one game or position.")
        if settings and all(isinstance(one, Game) for one in given):
            raise InputError("A game has its settings already: give settings only with positions.")
        made = [
            one.clone() if isinstance(one, Game) else game_at(one, game, batch.seed + i, settings)
            for i, one in enumerate(given)
        ]
        batch._allocate(max(made, key=lambda one: len(one.state)), len(made))
        for index, one in enumerate(made):
            if one.settings is not batch._model.settings or one.seats != batch.seats:
                check_alike(batch._rules, rules_of(one))
            batch._put(index, one)
        batch._note_who_is_out()
        return batch

    def __len__(self) -> int:
        return len(self.states)

    def __iter__(self) -> Iterator[Game]:
        return (self[index] for index in range(len(self)))

    @overload
    def __getitem__(self, rows: int) -> Game: ...
    @overload
    def __getitem__(self, rows: Rows) -> Self: ...
    def __getitem__(self, rows: Any) -> Any:
        """A copy of one game, or for a slice, indices or a mask, a batch of copies."""
        if isinstance(rows, int | np.integer):
            origin = self._origins[rows]
            game = origin.with_state(self.states[rows, : len(origin.state)].copy())
            game.seed = int(self._seeds[rows])
            return game
        indices, other = self._indices(rows), object.__new__(type(self))
        _check_size(len(indices), self._model, least=0)
        vars(other).update(vars(self), _movers={})
        for name in ("states", *BESIDE_STATES):
            setattr(other, name, getattr(self, name).take(indices, axis=0))
        return other

    def __setitem__(self, rows: int | Rows, other: "Batch | Game") -> None:
        """Copy in a game for each row, or one game for them all."""
        other = self.of([other]) if isinstance(other, Game) else other
        if not isinstance(other, Batch):
            raise InputError(f"A batch takes a game or another batch, not {other!r:.60}.")
        indices = self._indices([rows] if isinstance(rows, int | np.integer) else rows)
        if len(other) not in (1, len(indices)):
            raise InputError(f"Give {len(indices)} games for those rows, or 1, not {len(other)}.")
        check_alike(self._rules, other._rules)
        if (more := other.states.shape[1] - self.states.shape[1]) > 0:
            self.states = np.pad(self.states, ((0, 0), (0, more)))
            self._model, self._views, self._movers = other._model, other._views, {}
        self.states[indices, : other.states.shape[1]] = other.states
        for name in BESIDE_STATES:
            getattr(self, name)[indices] = getattr(other, name)
        for kept in self._movers.values():
            for key, (_, mover) in list(kept.items()):
                if hasattr(mover, "forget"):
                    mover.forget(indices)
                else:
                    del kept[key]

    def reseed(self, seeds: int | ArrayLike | None = None) -> None:
        """Change each game's future draws, as `Game.reseed` does. One seed stands for seed + i."""
        if seeds is None or not np.iterable(seeds):
            first = given_or_drawn(seeds)  # type: ignore[arg-type]
            each = np.arange(len(self), dtype=np.uint64) + np.uint64(first)
        elif isinstance(seeds, np.ndarray) and seeds.dtype.kind in "iu" and not (seeds < 0).any():
            each = seeds.astype(np.uint64)
        else:
            each = np.array([given_or_drawn(one) for one in seeds], np.uint64)  # type: ignore[arg-type]
        if each.shape != (len(self),):
            raise InputError(f"Give one seed, or {len(self)}, not the shape {each.shape}.")
        reseed_each(self.states, each)
        self.seed = int(each[0]) if len(each) else self.seed

    def step(self, moves: ArrayLike, actions: Literal["absolute", "relative"] = "absolute") -> None:
        """Play a move for each seat of each game. Games that are over ignore theirs.

        Relative `actions` are an environment's: 0 to 2 for left, straight and right.
        """
        if actions not in ("absolute", "relative"):
            raise InputError(f"actions must be one of absolute, relative, not {actions!r}.")
        codes, spec, relative = np.asarray(moves), self._model.spec, actions == "relative"
        highest = 2 if relative else max(spec.move_codes.values())
        if codes.shape[:1] != (len(self),) or codes.size != len(self) * self.seats:
            raise InputError(f"Give {len(self)} x {self.seats} moves, not the shape {codes.shape}.")
        if codes.size and (
            codes.dtype.kind not in "iu" or codes.min() < 0 or codes.max() > highest
        ):
            raise InputError(f"Moves are whole numbers from 0 to {highest}.")
        advance, flat = address_of(spec.kernels.advance), codes.astype(np.int32).ravel()
        loops_for(spec.kernels).step(self.states, advance, flat, relative, self.done, self._gone)

    @property
    def ends(self) -> NDArray[np.int64]:
        """How each snake's game ended, as an index of `end_names`. It is 0 while it plays."""
        return statuses(self._model.spec.kernels, self.states, self.seats)[0]

    @property
    def alive(self) -> Flags:
        """A snake that has won, or has lasted to the limit, is alive."""
        ends = self.ends
        return np.asarray((ends == PLAYING) | (ends == WON) | (ends == LIMIT))

    @property
    def scores(self) -> Numbers:
        """The scores of each game's `standings`, by which a contest ranks."""
        return self._model.outcomes(self.states, self.done)[0]

    @property
    def won(self) -> Flags:
        return self._model.outcomes(self.states, self.done)[1]

    def safe_moves(self) -> Flags:
        """For each move of each snake that plays: whether it is neither ignored nor fatal."""
        safe = np.zeros((len(self), self.seats, choices_in(self._model)), np.bool_)
        loops_for(self._model.spec.kernels).read_safe_moves(self.states, safe)
        return safe

    def observe(self, **options: Any) -> tuple[NDArray[Any], Masks]:
        """The observations and action masks that an environment with these options would give."""
        return self._view(options).observe_seats(self.states, self._gone)

    def moves(self, agent: Any, seat: int = 0) -> Words:
        """An agent's move in each game, for `step`. It is 0 where that seat is out.

        The batch keeps what an agent remembers of each game, so give it the same object each time.
        """
        seat = self._model._checked_seat(seat)
        mover = self._mover(agent, seat)
        moves, playing = np.zeros(len(self), np.int32), self.ends[:, seat] == PLAYING
        if len(indices := np.flatnonzero(playing & ~self.done)):
            moves[indices] = mover(self.states, indices)
        return moves

    def play(self, agents: Sequence[Any]) -> int:
        """Have one agent a seat play every game to its end. Returns the ticks played."""
        if not isinstance(agents, list | tuple) or len(agents) != self._model.seats:
            raise InputError(f"Give a list of {self._model.seats} agents, one a seat.")
        made = [self._agent(one, seat) for seat, one in enumerate(agents)]
        compiled = [one for one in made if isinstance(one, CompiledAgent) and one.is_one_kernel]
        if len(compiled) == len(made):
            copies = list(map(copy.copy, compiled))
            ticks = SelfPlay().play_each(self._model, self.states, self.done, copies)
            self._note_who_is_out()
            return ticks
        ticks = 0
        while playing := len(self) - int(self.done.sum()):
            self.step(np.column_stack([self.moves(one, seat) for seat, one in enumerate(made)]))
            ticks += playing
        return ticks

    def __getstate__(self) -> dict[str, Any]:
        """A copy starts its agents afresh, since a kernel's address holds in one process."""
        return vars(self) | {"_movers": {}, "_views": {}}

    def _allocate(self, model: Game, size: int) -> None:
        _check_size(size, model)
        self._model, self._rules = model, rules_of(model)
        self.seats, self.end_names = model.seats, model.spec.ends
        self.states = np.zeros((size, len(model.state)), np.int32)
        self.done, self._seeds = np.empty(size, np.bool_), np.empty(size, np.uint64)
        self._gone = np.zeros((size, model.seats), np.bool_)
        """Who was out before the latest tick, and so is shown nothing."""
        self._origins = np.empty(size, object)
        """A game that has each row's settings, position included. It is never played."""
        self._movers, self._views = {}, {}

    def _put(self, index: int, game: Game) -> None:
        self.states[index, : len(game.state)] = game.state
        self.done[index], self._seeds[index], self._origins[index] = game.done, game.seed, game

    def _note_who_is_out(self) -> None:
        self._gone[:] = ~self.alive & (self.seats > 1)

    def _indices(self, rows: Any) -> Indices:
        chosen = rows if isinstance(rows, slice) else np.asarray(rows)
        try:
            if isinstance(chosen, slice) or (chosen.ndim == 1 and not isinstance(rows, tuple)):
                is_empty = not isinstance(chosen, slice) and not chosen.size
                return np.arange(len(self))[slice(0) if is_empty else chosen]
        except (IndexError, TypeError):
            pass
        raise InputError(
            f"Choose among {len(self):,} games with a slice, a list of their indices, or a mask "
            f"of that length, not {rows!r:.60}."
        )

    def _view(self, options: Mapping[str, Any]) -> BatchView:
        """Batches that came from this one share its views, since one takes time to set up."""
        given = {name: value for name, value in options.items() if name != "rewards"}
        key = tuple((name, *listed(value)) for name, value in given.items())
        if not all(isinstance(part, Hashable) for parts in key for part in parts):
            key = ((configure(Options(), given, "option"),),)
        if key not in self._views:
            self._views[key] = BatchView(self._model, configure(Options(), given, "option"))
        return self._views[key]

    def _mover(self, given: Any, seat: int) -> Mover:
        """The cached mover for an agent. The agent is kept too, so that its id is not reused."""
        kept = self._movers.setdefault(seat, {})
        key = given if isinstance(given, str | os.PathLike) else id(given)
        if key not in kept:
            made, seed = self._agent(given, seat), derive(self.seed, "seat", seat)
            kept[key] = given, mover_for(made, self._model, len(self), seat, seed, MAX_BYTES)
        kept[key] = kept.pop(key)  # The latest comes last.
        if len(kept) > AGENTS_KEPT:
            del kept[next(iter(kept))]
        return kept[key][1]

    def _agent(self, given: Any, seat: int) -> Agent:
        if isinstance(given, Agent):
            return given
        named = os.fspath(given) if isinstance(given, os.PathLike) else given
        return agent(named, derive(self.seed, "seat", seat))


def _check_size(size: int, model: Game, least: int = 1) -> None:
    if not least <= size <= (most := MAX_BYTES // model.state.nbytes):
        raise InputError(f"A batch of these games holds 1 to {most:,}, not {size}.")
