"""Asking a player for one move in a saved position or a replay, for a test or to debug it."""

import json
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from snakery.core.seeds import given_or_drawn
from snakery.errors import InputError, unknown
from snakery.players.handins import Finder, read_roster
from snakery.players.in_process import users_game
from snakery.players.limits import Limits
from snakery.players.player import Player
from snakery.players.player_text import split_name, split_path
from snakery.players.resolve import resolve_players
from snakery.players.sandbox.launcher import fork_server
from snakery.players.seats import Seat, Seating
from snakery.players.starters import game_for
from snakery.post_mortem.what_if import (
    lasting_moves,
    lasts,
    move_words,
    straight_on,
    survives,
    surviving_moves,
)
from snakery.replay import Replay
from snakery.rules.registry import find_game
from snakery.rules.spec import GameSpec
from snakery.settings import MAX_POSITION_BYTES, POSITION
from snakery.storage import files

Call = Callable[[Callable[[], None], str], None]
"""A debugger or a profiler. It gets a function that asks for the move, and the method's name."""


class Answer(NamedTuple):
    move: str | None
    """It is None if the bot failed."""
    is_safe: bool
    safe_moves: list[str]
    """The moves that the snake survives if every rival keeps going as it is."""
    is_lasting: bool
    lasting_moves: list[str]
    """The safe moves that lead into no trap."""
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
    call: Call,
    player: Any,
    position: str | os.PathLike[str],
    game: Any,
    seed: int,
    debug: bool,
    settings: Mapping[str, Any] | None,
) -> Answer:
    text = files.read_text(files.as_path(position, "`position`"), MAX_POSITION_BYTES)
    if not text.strip():
        raise InputError(f"{position} is empty: save a position with `snakery position`.")
    spec = find_game(game or _game_of(text, player))
    board = spec.new(spec.settings({**(settings or {}), POSITION: text}), given_or_drawn(seed))
    if board.done or board.you not in board.playing():
        raise InputError(f"In {position} the snake is out already: save an earlier tick.")
    codes, limits = [0] * board.seats, None if debug else Limits()
    with _players(player, spec) as players:
        if len(players) != 1:
            raise InputError(f"Name one bot to ask, not {len(players)}.")
        with users_game(seed), Seating(board) as seating:
            seat = seating.add(players[0].entrant(seed, board.you, limits), board.you)
            seating.start()
            call(lambda: seating.ask([board.you], codes), spec.bot_api.method)
    return _judged(board, seat, codes[board.you])


def ask_again(
    call: Call,
    player: Any,
    replay: Replay,
    tick: int,
    name: str | None = None,
    roster: Path | None = None,
) -> tuple[Answer, list[int]]:
    """Ask for the move of a replay's tick, with no limits, in the seat of the player called `name`.

    The bot has the seed that it had, and is first asked for every earlier move, so it remembers
    what it did then. The game goes as recorded whatever it answers. The ticks at which it chose
    otherwise come with the answer.
    """
    then, games = replay.game_at(tick), replay.games()
    board, codes, changed = next(games), [0] * then.seats, []
    with _players(player, board.spec, roster) as players:
        bot, index = _bot_and_seat(players, replay, name)
        if then.done or index not in then.playing():
            raise InputError(
                f"{replay.players[index]} has no move at tick {tick}: give an earlier one."
            )
        with users_game(replay.seed), Seating(board) as seating:
            seat = seating.add(bot.entrant(replay.seed, index, None), index)
            seating.start()
            for played in replay.moves[index :: board.seats][: tick - board.ticks]:
                if index in board.playing():
                    seating.ask([index], codes)
                    if codes[index] != played and board.ticks not in replay.misses.get(index, ()):
                        changed.append(board.ticks)
                next(games)
            if seat.replies:
                seat.replies.faults.clear()
            call(lambda: seating.ask([index], codes), board.spec.bot_api.method)
    return _judged(board, seat, codes[index]), changed


@contextmanager
def _players(player: Any, spec: GameSpec, roster: Path | None = None) -> Iterator[list[Player]]:
    with closing(Finder(spec, read_roster(roster) if roster else None)) as finder, fork_server():
        yield resolve_players(player, spec, finder)


def _bot_and_seat(players: list[Player], replay: Replay, name: str | None) -> tuple[Player, int]:
    by_name = {one.name: one for one in players}
    if name is None:
        known = [one for one in replay.players if one in by_name or len(replay.players) == 1]
        if len(known) != 1:
            raise InputError(f"Say whose move with --player: {', '.join(replay.players)}.")
        name = known[0]
    if name not in replay.players:
        raise unknown("player", name, replay.players)
    if len(players) != 1 and name not in by_name:
        raise InputError(f"None of these {len(players)} bots is called {name}: name its own files.")
    return by_name.get(name, players[0]), replay.players.index(name)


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
