"""The one compiled loop behind every environment: it deals, plays and reports a range of games.

A game's row is its state, then its opponents' memories, then its `EPISODE`.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from snakery.core import seeding
from snakery.core.compiler.jit import Words, kernel, unsigned
from snakery.core.compiler.memory_ops import clear, copy, prefetch
from snakery.core.compiler.records import layout, reader, size_of
from snakery.core.end_reasons import LIMIT, PLAYING
from snakery.core.grid import board_of
from snakery.core.rng import uniform
from snakery.envs.opponents import DRAWN
from snakery.envs.tick import GONE, tick_for
from snakery.rules.kernels import Kernels
from snakery.rules.observing.actions import Masks, move_for, write_mask
from snakery.rules.observing.observers import Observe
from snakery.rules.observing.tile_grid import Bytes
from snakery.rules.observing.workspace import options_of, tables_of

EPISODE = layout(
    seed=np.uint64,
    logged_seed=np.uint64,  # of the episode whose moves are in the log
    logged_number=np.int64,
    logged=np.int64,
    number=np.int64,  # Each deal adds one.
    is_placed=np.int64,  # whether the row holds a position for its next deal
    over=np.int64,
    steps=np.int64,  # A position may start at any tick.
)
EPISODE_SIZE = size_of(EPISODE)
episode_at, stream_at = reader(EPISODE), reader(layout(rng=np.uint64))

PLAY, SKIP, LOOK, DEAL, DEAL_NEXT = range(5)
"""The orders that say what happens to a game. A reset passes one for each game in place of
actions."""
FINE, LOG_FULL, BAD_ACTION = range(3)
REWARD, SCORE = range(2)
TERMINATED, TRUNCATED, PRESENT = range(3)
"""The first rows of `flags`. From PRESENT on, a flag says that an info was written."""

STAGE_GAMES = 64
"""Games go through each stage in groups: short loops run faster, and so does clearing in bulk."""
CACHED_BYTES, AHEAD = 1 << 18, 6
"""If the rows take more than CACHED_BYTES, the game AHEAD rows further on is prefetched."""
_SEAT_GAP = np.uint64(0xD1B54A32D192ED03)

Integers = NDArray[np.int64]
Numbers = NDArray[np.float64]
Flags = NDArray[np.bool_]
Span = tuple[Words, Words, Integers, bool, int, int]
"""The rows, the workspace, the actions or orders, whether they are orders, and a range of games."""


def episode_ids(episodes: Any, seats: int) -> Integers:
    """For each seat of each game, a number that no other seat or episode of these games has."""
    places = np.arange(len(episodes) * seats).reshape(-1, seats)
    ids: Integers = episodes["number"][:, None] * places.size + places
    return ids


@functools.cache
def loop_for(kernels: Kernels, solo: bool, observe: Observe, on_zeros: bool) -> Callable[..., int]:
    """Build the loop for one game and one observation, so that their kernels are inlined."""
    progress, show = _progress_for(kernels, solo), _show_for(kernels, solo, observe, on_zeros)

    @kernel
    def run(
        rows: Words,
        workspace: Words,
        actions: Integers,
        log: Bytes,
        observations: Any,
        masks: Masks,
        numbers: Numbers,
        flags: Flags,
        ends: Integers,
        resetting: bool,
        first: int,
        last: int,
    ) -> int:
        if not (resetting or _all_below(actions, options_of(workspace).choices)):
            return BAD_ACTION
        learners, group, status = (
            len(tables_of(workspace).outcomes),
            STAGE_GAMES if solo else 1,
            FINE,
        )
        for start in range(first, last, group):
            span = rows, workspace, actions, resetting, start, min(start + group, last)
            status |= progress(span, log, numbers, flags, ends)
            show(span, masks, observations)
        for flag in range(PRESENT, len(flags)):
            for slot in range(first * learners, last * learners):
                flags[flag, unsigned(slot)] = True
        return status

    return run


def _progress_for(kernels: Kernels, solo: bool) -> Callable[..., int]:
    """The stage that plays or deals each game, and reports how it went."""
    deal, snake, status_of, fetch = kernels.deal, kernels.snake, kernels.status, kernels.prefetch
    play = tick_for(kernels, solo)

    @kernel
    def progress(span: Span, log: Bytes, numbers: Numbers, flags: Flags, ends: Integers) -> int:
        rows, workspace, actions, resetting, first, last = span
        tables, status, relative = tables_of(workspace), FINE, options_of(workspace).relative
        learners = 1 if solo else len(tables.outcomes)
        for game in range(first, last):
            state = rows[unsigned(game)]
            if 4 * rows.size > CACHED_BYTES and game + 2 * AHEAD < len(rows):
                for word in range(-16, 32, 16):  # a header, and the end of the row before
                    prefetch(rows[unsigned(game + 2 * AHEAD)], word)
                fetch(rows[unsigned(game + AHEAD)])
            episode = episode_at(state, len(state) - EPISODE_SIZE)
            order = actions[game] if resetting else DEAL_NEXT if episode.over else PLAY
            if order == PLAY:
                for seat in range(learners):
                    heading = snake(state, seat)[1] if relative else 0
                    action = actions[unsigned(game * learners + seat)]
                    tables.moves[seat] = move_for(workspace, heading, action)
                play(state, workspace)
                episode.steps += 1
                if log.size:
                    status |= _record(state, workspace, log[game])
            elif order in (DEAL, DEAL_NEXT):
                _wipe(state, workspace, order == DEAL_NEXT)
                deal(state)
            else:
                for seat in range(0 if solo else learners):
                    is_out = learners > 1 and status_of(state, seat)[0] != PLAYING
                    tables.outcomes[seat].end = GONE if is_out else PLAYING
                continue

            cut_off, over = episode.steps >= options_of(workspace).step_limit, True
            for seat in range(learners):
                outcome, slot = tables.outcomes[seat], unsigned(game * learners + seat)
                if order != PLAY:
                    outcome.reward, outcome.score = 0, status_of(state, seat)[1]
                    outcome.end = PLAYING
                was_out = outcome.end == GONE
                end = ends[slot] = status_of(state, seat)[0] if was_out else outcome.end
                numbers[REWARD, slot], numbers[SCORE, slot] = outcome.reward, outcome.score
                flags[TERMINATED, slot] = (end != PLAYING) & (end != LIMIT)
                flags[TRUNCATED, slot] = cut_off & (not was_out) | (end == LIMIT)
                over &= cut_off | (end != PLAYING)
            episode.over = over
        return status

    return progress


def _show_for(
    kernels: Kernels, solo: bool, observe: Observe, on_zeros: bool
) -> Callable[..., None]:
    """The stage that writes each learner's mask and observation. One that was out sees zeros."""
    snake, safe_moves = kernels.snake, kernels.safe_moves

    @kernel
    def show(span: Span, masks: Masks, observations: Any) -> None:
        rows, workspace, orders, resetting, first, last = span
        learners = 1 if solo else len(tables_of(workspace).outcomes)
        size, in_bulk = observations.shape[1], solo and not resetting
        if on_zeros and in_bulk:
            clear(observations, first * size, (last - first) * size)
        for game in range(first, last):
            if resetting and orders[game] == SKIP:
                continue
            state = rows[unsigned(game)]
            for seat in range(learners):
                slot = game * learners + seat
                if not solo and tables_of(workspace).outcomes[seat].end == GONE:
                    write_mask(workspace, 0, 0, masks[unsigned(slot)])
                    steps = episode_at(state, len(state) - EPISODE_SIZE).steps
                    if steps == 1 or not options_of(workspace).drops_seats:
                        clear(observations, slot * size, size)
                    continue
                heading = snake(state, seat)[1] if options_of(workspace).relative else 0
                write_mask(workspace, heading, safe_moves(state, seat), masks[unsigned(slot)])
                if on_zeros and not in_bulk:
                    clear(observations, slot * size, size)
                observe(state, workspace, seat, observations[unsigned(slot)])

    return show


@kernel
def _all_below(actions: Integers, bound: int) -> bool:
    sound = True
    for index in range(len(actions)):
        sound &= unsigned(actions[index]) < unsigned(bound)
    return sound


@kernel
def _wipe(row: Words, workspace: Words, next_seed: bool) -> None:
    """Make a row blank unless it holds a position, seed its streams, and draw its opponents."""
    tables, episode = tables_of(workspace), episode_at(row, len(row) - EPISODE_SIZE)
    if not episode.is_placed:
        copy(row, 0, tables.blank, 0, len(tables.blank))
    episode.is_placed, episode.number = 0, episode.number + 1
    if next_seed:
        episode.seed = seeding.next_seed(episode.seed)
    board_of(row).rng, episode.steps = seeding.rules_stream(episode.seed), 0
    for index in range(len(tables.opponents)):
        member, end, start = tables.opponents[index]
        own, stream = episode.seed ^ unsigned(index + 1) * _SEAT_GAP, stream_at(row, start)
        if member + 1 < end:
            stream.rng = seeding.rules_stream(~own)
            lot = uniform(stream)
            while tables.odds[member] <= lot:
                member += 1
        _, first, last = tables.members[member]
        copy(row, start, tables.memories, first, last - first)
        row[start + DRAWN], stream.rng = member, seeding.rules_stream(own)


@kernel
def _record(row: Words, workspace: Words, log: Bytes) -> int:
    """Log the tick that was just played."""
    moves, episode = tables_of(workspace).moves, episode_at(row, len(row) - EPISODE_SIZE)
    episode.logged_seed, episode.logged = episode.seed, episode.steps * len(moves)
    episode.logged_number = episode.number
    for seat in range(len(moves)):
        log[episode.logged - len(moves) + seat] = moves[seat]
    return LOG_FULL if episode.logged + len(moves) > len(log) else FINE
