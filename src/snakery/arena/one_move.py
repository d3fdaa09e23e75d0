"""Asking a player for one move in a saved position, for a test or in the debugger."""

import json
import os
from collections.abc import Callable, Mapping
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from snakery.core.seeds import given_or_drawn
from snakery.errors import InputError
from snakery.players.handins import Finder
from snakery.players.in_process import users_game
from snakery.players.limits import Limits
from snakery.players.player_text import split_name, split_path
from snakery.players.resolve import resolve_players
from snakery.players.sandbox.launcher import fork_server
from snakery.players.seats import Seat, Seating
from snakery.players.starters import game_for
from snakery.post_mortem.traps import lasting_moves, lasts
from snakery.post_mortem.what_if import move_words, straight_on, survives, surviving_moves
from snakery.rules.registry import find_game
from snakery.settings import MAX_POSITION_BYTES, POSITION
from snakery.storage import files


class Answer(NamedTuple):
    move: str | None
    """It is None if the bot failed."""
    is_safe: bool
    safe_moves: list[str]
    """Those that it survives if every rival keeps going as it is."""
    is_lasting: bool
    lasting_moves: list[str]
    """Those that lead into no trap."""
    fault: str | None
    printed: str
    has_rivals: bool

    def __str__(self) -> str:
        if self.fault:
            return f"It failed: {self.fault}"
        safe, lasting = (", ".join(one) or "none" for one in (self.safe_moves, self.lasting_moves))
        if not self.is_safe:
            verdict = f"fatal. Safe moves: {safe}"
        elif self.is_lasting:
            verdict = f"safe. Safe moves: {safe}"
        else:
            verdict = f"safe now, but leads into a trap. Ways out: {lasting}"
        caveat = " That is if its rivals go straight on." if self.has_rivals else ""
        return f"It plays {self.move}, which is {verdict}.{caveat}"


def ask(
    player: Any,
    position: str | os.PathLike[str],
    *,
    game: Any = None,
    seed: int = 0,
    debug: bool = False,
    settings: Mapping[str, Any] | None = None,
) -> Answer:
    """The move that a new `player` makes in the position in a file.

    `game` is needed only if neither the file nor the bot tells which it is. With `debug`, a bot
    runs in this process, with no limits.
    """
    return ask_through(lambda ask, method: ask(), player, position, game, seed, debug, settings)


def ask_through(
    call: Callable[[Callable[[], None], str], None],
    player: Any,
    position: str | os.PathLike[str],
    game: Any,
    seed: int,
    debug: bool,
    settings: Mapping[str, Any] | None,
) -> Answer:
    """`call` is given a function that asks for the move, and the name of a bot's method."""
    text = files.read_text(files.as_path(position, "`position`"), MAX_POSITION_BYTES)
    if not text.strip():
        raise InputError(f"{position} is empty: save a position with `snakery position`.")
    spec = find_game(game or _game_of(text, player))
    board = spec.new(spec.settings({**(settings or {}), POSITION: text}), given_or_drawn(seed))
    if board.done or board.you not in board.playing():
        raise InputError(f"In {position} the snake is out already: save an earlier tick.")
    with ExitStack() as stack:
        finder = stack.enter_context(closing(Finder(spec)))
        stack.enter_context(fork_server())
        players = resolve_players(player, spec, finder)
        if len(players) != 1:
            raise InputError(f"Name one bot to ask, not {len(players)}.")
        stack.enter_context(users_game(seed))
        seating, codes = stack.enter_context(Seating(board)), [0] * board.seats
        entrant = players[0].entrant(seed, board.you, None if debug else Limits())
        seat = seating.add(entrant, board.you)
        seating.start()
        call(lambda: seating.ask([board.you], codes), spec.bot_api.method)
    return _judged(board, seat, codes[board.you])


def _game_of(text: str, player: Any) -> str:
    with suppress(ValueError, RecursionError, AttributeError):
        # A position must not name a file to run.
        if isinstance(name := json.loads(text).get("game"), str) and ".py" not in name.lower():
            return name
    if isinstance(player, str) and split_path(split_name(player)[1]):
        return game_for(player)
    if isinstance(player, os.PathLike) and Path(player).exists():
        return game_for(Path(player))
    raise InputError("This position does not say what game it is from: name it, as with --game.")


def _judged(game: Any, seat: Seat, code: int) -> Answer:
    words, own, moves = move_words(game), seat.index, straight_on(game)
    fault = next(iter(seat.faults), None)
    if fault and fault.tick:
        fault = replace(fault, tick=game.turn + 1)
    return Answer(
        move=None if fault else words[code],
        is_safe=not fault and survives(game, own, moves, code),
        safe_moves=[words[move] for move in surviving_moves(game, own, moves)],
        is_lasting=not fault and lasts(game, own, code, [moves]),
        lasting_moves=[words[move] for move in lasting_moves(game, own, [moves])],
        fault=f"{fault.with_fix}" if fault else None,
        printed=seat.output,
        has_rivals=len(game.playing()) > 1,
    )
