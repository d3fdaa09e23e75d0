"""Finding a seat's deaths in a replay, and asking the rules what would have saved it."""

from bisect import bisect_left
from collections import deque
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import Any

import numpy as np
from msgspec.structs import replace

from snakery.core.end_reasons import ENDS, NOT_DEATHS, STARVED
from snakery.core.moves import FORFEIT, MOVES
from snakery.errors import InputError
from snakery.post_mortem.death import Miss, PostMortem, WayOut
from snakery.post_mortem.scene import HARMLESS, Scene
from snakery.post_mortem.what_if import (
    AHEAD,
    deaths_so_far,
    lasting_moves,
    lasts,
    move_words,
    surviving_moves,
)
from snakery.replay import Replay
from snakery.rules.spec import GameSpec

LAST_MOVES = 8
STRIDE = 250
"""Ticks are played in compiled code in runs of this many, until a run holds a death."""


def post_mortems(replay: Replay, seat: int, most: int | None = None) -> list[PostMortem]:
    """The deaths of `replay.players[seat]` in order, or the first `most` of them.

    A bot that is out through a fault has one too, with the cause "fault".
    """
    if seat not in range(len(replay.players)):
        raise InputError(f"This replay's seats are 0 to {len(replay.players) - 1}, not {seat!r}.")
    count = max(0, sum(replay.standings[seat].deaths.values()))
    found = _in_frames(replay, seat) if replay.film else _in_moves(replay, seat)
    return list(islice(found, count if most is None else min(count, most)))


def _in_moves(replay: Replay, seat: int) -> Iterator[PostMortem]:
    games = replay.games(STRIDE)
    ahead = next(games)
    earlier, game, first = ahead.clone(), ahead.clone(), ahead.ticks
    codes = np.frombuffer(replay.moves, np.uint8)
    moves = codes[: len(codes) // game.seats * game.seats].reshape(-1, game.seats)
    for _ in games:
        start, played = game.clone(), game.ticks - first
        while deaths_so_far(game, seat) != deaths_so_far(ahead, seat) and played < len(moves):
            before = game.clone()
            game.follow(moves[played].astype(np.int32))
            played += 1
            if deaths_so_far(game, seat) != deaths_so_far(before, seat):
                found = _post_mortem(replay, seat, before, game, moves[:played])
                if found.hit and not found.safe_moves:
                    way = _way_out(earlier, seat, moves[earlier.ticks - first :], found.last_tick)
                    found = replace(found, way_out=way)
                yield replace(found, miss=_miss(replay.misses.get(seat, {}), found))
        earlier, game = start, ahead.clone()


def _post_mortem(replay: Replay, seat: int, before: Any, after: Any, moves: Any) -> PostMortem:
    old, new = (game.standings()[seat] for game in (before, after))
    causes = (cause for cause, count in new.deaths.items() if count > old.deaths.get(cause, 0))
    scene = Scene(before.frame(replay.players), after.frame(replay.players), seat, new.by)
    words = move_words(before)
    codes, misses = moves[-LAST_MOVES:, seat].tolist(), replay.misses.get(seat, {})
    last_moves = [
        "missed" if tick in misses else words[code]
        for tick, code in enumerate(codes, after.ticks - len(codes))
        if code != FORFEIT
    ]
    safe = [words[code] for code in surviving_moves(before, seat, moves[-1].tolist())]
    facts = scene.facts(next(causes, new.end or "crash"), before.spec.ends_without_crash)
    if facts["cause"] == before.spec.ends[STARVED]:
        facts |= {"starved": True, "last_meal": _last_meal(replay, seat, after)}
    return PostMortem(**facts, last_moves=last_moves, safe_moves=safe)


def _miss(reasons: dict[int, str], death: PostMortem) -> Miss | None:
    tick = max((one for one in reasons if one <= death.last_tick), default=None)
    if death.way_out and death.way_out.tick in reasons:
        tick = death.way_out.tick
    return None if tick is None else Miss(tick, reasons[tick])


def _last_meal(replay: Replay, seat: int, game: Any) -> int | None:
    """A game's own count of hunger is preferred, since it knows all that counts as a meal."""
    if isinstance(hunger := getattr(game, "hunger", None), int):
        return int(game.ticks - hunger) if hunger < game.ticks else None

    def meals(at: Any) -> int:
        return int(game.spec.kernels.status(at.state, seat)[2])

    ticks = range(next(replay.games()).ticks, game.ticks + 1)
    index = bisect_left(ticks, meals(game), key=lambda tick: meals(replay.game_at(tick)))
    return ticks[index] if index else None


def _way_out(earlier: Any, seat: int, moves: Any, last_tick: int) -> WayOut | None:
    """Look back from `last_tick`, had the others moved as they did. `moves` follow `earlier`."""
    game, positions = earlier.clone(), []
    game.follow(moves[: max(0, last_tick - AHEAD - game.ticks)].ravel().astype(np.int32))
    while game.ticks < last_tick:
        played = moves[game.ticks - earlier.ticks :][: AHEAD + 1].tolist()
        positions.append((game.clone(), played))
        game.play_codes(played[0])
    for position, played in reversed(positions):
        has_died_since = deaths_so_far(position, seat) != deaths_so_far(game, seat)
        if has_died_since or lasts(position, seat, played[0][seat], played):
            break
        if codes := lasting_moves(position, seat, played):
            return WayOut(position.ticks, [move_words(game)[code] for code in codes])
    return None


def _in_frames(replay: Replay, seat: int) -> Iterator[PostMortem]:
    """With no rules to ask, a move is the way that the snake came to face."""
    name, headings = replay.players[seat], deque[str](maxlen=LAST_MOVES)
    causes = [*replay.standings[seat].deaths.keys() - {"fault"}]
    last_meal = None
    for before, after in pairwise(replay.frames()):
        index = after.index_of(name, seat)
        if index is None or index != before.index_of(name, seat) or before.figures[index].end:
            continue
        own = after.figures[index]
        if own.end != "fault":
            headings.append(str(MOVES[own.heading]))
        foods = (one.cells for one in before.figures if one.kind in HARMLESS)
        if own.cells and any(own.cells[0] in cells for cells in foods):
            last_meal = after.tick
        if own.crash is not None or own.end not in (ENDS[code] for code in NOT_DEATHS):
            cause = own.end or own.crash_cause or (causes[0] if len(causes) == 1 else "crash")
            facts = Scene(before, after, index).facts(cause, GameSpec.ends_without_crash)
            if cause == ENDS[STARVED]:
                facts |= {"starved": True, "last_meal": last_meal}
            yield PostMortem(**facts, last_moves=list(headings), safe_moves=None)
