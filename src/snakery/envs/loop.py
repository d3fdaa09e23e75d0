"""The one compiled loop behind every environment: it deals, plays and reports a range of games.

A game's row is its state, then its opponents' memories, then its `LEDGER`.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from snakery.core.grid import at, board_of
from snakery.core.jit import Words, kernel, variant
from snakery.core.records import layout, reader, size_of
from snakery.envs import seeding
from snakery.envs.blocks import clear, copy, prefetch
from snakery.envs.charts import Bytes
from snakery.envs.desk import GONE, allowed, desk_of, move_for, plan_of
from snakery.envs.families import Family, Observer
from snakery.rules.classic.state import LIMIT, PLAYING

LEDGER = layout(
    seed=np.uint64,
    stream=np.uint64,  # that of the next seed, if it was worked out along with this one's; or 0
    logged_seed=np.uint64,  # of the episode whose moves are in the log
    logged=np.int64,
    over=np.int64,
)
LEDGER_SIZE = size_of(LEDGER)
ledger_at, stream_at = reader(LEDGER), reader(layout(rng=np.uint64))

PLAY, SKIP, LOOK, DEAL, DEAL_NEXT = range(5)
"""What happens to a game. A reset gives each an order in place of actions."""
FINE, LOG_FULL, BAD_ACTION = range(3)
REWARD, SCORE = range(2)
TERMINATED, TRUNCATED, PRESENT = range(3)
"""The rows of `numbers` and of `flags`. From PRESENT on, a flag says that an info was written."""

STAGE_GAMES = 64
"""Games go through each stage in groups: short loops run faster, and so does clearing in bulk."""
CACHED_BYTES, AHEAD = 1 << 18, 6
"""Past this size, the games so many rows ahead are fetched from memory early."""
_SEAT_GAP = np.uint64(0xD1B54A32D192ED03)

Integers = NDArray[np.int64]
Numbers = NDArray[np.float64]
Flags = NDArray[np.bool_]
Masks = NDArray[np.int8]
Span = tuple[Words, Words, Integers, bool, int, int]
"""The rows, the desk, the actions or orders, whether they are orders, and the range of games."""


@functools.cache
def loop_for(family: Family, observer: Observer) -> Callable[..., int]:
    """Made for one family and one observation, so that their kernels are inlined."""
    progress, show, solo = _progress_for(family), _show_for(family, observer), family.solo

    def run(
        rows: Words,
        desk: Words,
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
        if not (resetting or _all_below(actions, plan_of(desk).choices)):
            return BAD_ACTION
        learners, group, status = len(desk_of(desk).outcomes), STAGE_GAMES if solo else 1, FINE
        for start in range(first, last, group):
            span = rows, desk, actions, resetting, start, min(start + group, last)
            status |= progress(span, log, numbers, flags, ends)
            show(span, ends, masks, observations)
        for flag in range(PRESENT, len(flags)):
            for slot in range(first * learners, last * learners):
                flags[flag, at(slot)] = True
        return status

    return variant(run, observer.name)


@functools.cache
def _progress_for(family: Family) -> Callable[..., int]:
    """The stage that plays or deals each game, and reports how it went."""
    deal, play, heading, score = family.deal, family.play, family.heading, family.score
    fetch, solo = family.fetch, family.solo

    def progress(span: Span, log: Bytes, numbers: Numbers, flags: Flags, ends: Integers) -> int:
        rows, desk, actions, resetting, first, last = span
        tables, status = desk_of(desk), FINE
        learners = 1 if solo else len(tables.outcomes)
        for game in range(first, last):
            state = rows[at(game)]
            if 4 * rows.size > CACHED_BYTES and game + 2 * AHEAD < len(rows):
                for word in range(-16, 32, 16):  # a header, and the end of the row before
                    prefetch(rows[at(game + 2 * AHEAD)], word)
                fetch(rows[at(game + AHEAD)])
            ledger = ledger_at(state, len(state) - LEDGER_SIZE)
            order = actions[game] if resetting else DEAL_NEXT if ledger.over else PLAY
            if order == PLAY:
                for seat in range(learners):
                    action = actions[at(game * learners + seat)]
                    tables.moves[seat] = move_for(desk, heading(state, seat), action)
                play(state, desk)
                if log.size:
                    status |= _record(state, desk, log[game])
            elif order in (DEAL, DEAL_NEXT):
                _wipe(state, desk, order == DEAL_NEXT)
                deal(state, desk)
            else:
                continue

            cut_off, over = board_of(state).ticks >= plan_of(desk).step_limit, True
            for seat in range(learners):
                outcome, slot = tables.outcomes[seat], at(game * learners + seat)
                end = outcome.end if order == PLAY else PLAYING
                numbers[REWARD, slot] = outcome.reward if order == PLAY else 0
                numbers[SCORE, slot], ends[slot] = score(state, desk, seat), end
                flags[TERMINATED, slot] = (end != PLAYING) & (end != LIMIT)
                flags[TRUNCATED, slot] = cut_off | (end == LIMIT)
                over &= cut_off | (end != PLAYING)
            ledger.over = over
        return status

    return variant(progress, play.__module__)


def _show_for(family: Family, observer: Observer) -> Callable[..., None]:
    """The stage that writes each learner's mask and observation."""
    heading, safe_moves, solo = family.heading, family.safe_moves, family.solo
    observe, on_zeros = observer.observe, observer.on_zeros

    def show(span: Span, ends: Integers, masks: Masks, observations: Any) -> None:
        rows, desk, orders, resetting, first, last = span
        learners = 1 if solo else len(desk_of(desk).outcomes)
        size, in_bulk = observations.shape[1], solo and not resetting
        if on_zeros and in_bulk:
            clear(observations, first * size, (last - first) * size)
        for game in range(first, last):
            if resetting and orders[game] == SKIP:
                continue
            state = rows[at(game)]
            for seat in range(learners):
                slot = game * learners + seat
                if not solo and not resetting and ends[slot] == GONE:
                    continue
                bits = allowed(desk, heading(state, seat), safe_moves(state, desk, seat))
                write_mask(bits, masks[at(slot)])
                if on_zeros and not in_bulk:
                    clear(observations, slot * size, size)
                observe(state, desk, seat, observations[at(slot)])

    return variant(show, observer.name)


@kernel
def write_mask(bits: int, mask: Masks) -> None:
    """There are three to five actions."""
    mask[0], mask[1], mask[2] = bits & 1, bits >> 1 & 1, bits >> 2 & 1
    if len(mask) > 3:
        mask[3] = bits >> 3 & 1
    if len(mask) > 4:
        mask[4] = bits >> 4 & 1


@kernel
def _all_below(actions: Integers, bound: int) -> bool:
    sound = True
    for index in range(len(actions)):
        sound &= at(actions[index]) < at(bound)
    return sound


@kernel
def _wipe(row: Words, desk: Words, next_seed: bool) -> None:
    """Make a row blank, and seed its streams."""
    tables, ledger = desk_of(desk), ledger_at(row, len(row) - LEDGER_SIZE)
    copy(row, 0, tables.blank, 0, len(tables.blank))
    if next_seed:
        ledger.seed = seeding.next_seed(ledger.seed)
    if next_seed and ledger.stream:
        board_of(row).rng, ledger.stream = ledger.stream, 0
    else:
        following = seeding.next_seed(ledger.seed)
        board_of(row).rng, ledger.stream = seeding.rules_streams(ledger.seed, following)
    for index in range(len(tables.opponents)):
        own = ledger.seed ^ at(index + 1) * _SEAT_GAP
        stream_at(row, tables.opponents[index, 1]).rng = seeding.rules_streams(own, own)[0]


@kernel
def _record(row: Words, desk: Words, log: Bytes) -> int:
    """Log the tick that was just played."""
    moves, ledger = desk_of(desk).moves, ledger_at(row, len(row) - LEDGER_SIZE)
    ledger.logged_seed, ledger.logged = ledger.seed, board_of(row).ticks * len(moves)
    for seat in range(len(moves)):
        log[ledger.logged - len(moves) + seat] = moves[seat]
    return LOG_FULL if ledger.logged + len(moves) > len(log) else FINE
