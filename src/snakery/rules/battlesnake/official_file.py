"""The files of `battlesnake play --output`: a line for the game, one a turn, and the result."""

import itertools
import re
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from snakery.core.end_reasons import FAULT, NOT_DEATHS
from snakery.core.moves import MOVES
from snakery.errors import InputError
from snakery.rules.battlesnake import official_site
from snakery.rules.battlesnake.api_json import FileTurn, Result
from snakery.rules.battlesnake.game import BattlesnakeGame
from snakery.rules.battlesnake.reading import (
    decode,
    has_known_ruleset,
    playable_position,
    read_as,
)
from snakery.rules.battlesnake.requests import RequestWriter
from snakery.rules.battlesnake.retracing import result_of, retraced
from snakery.rules.game_file import GameFile, StoredGame

FIRST_LINE = re.compile(rb'\s*\{[^{\n]*"ruleset"')
SAVED_REQUEST = re.compile(rb'\s*\{.*"board"\s*:\s*\{', re.DOTALL)


def read(content: bytes, spec: Any) -> StoredGame:
    """A request that was saved alone opens as a game that has only its first turn."""
    if official_site.OPENING.match(content):
        return official_site.read(content, spec)
    if FIRST_LINE.match(content):
        _, *lines = filter(bytes.strip, content.splitlines())
    else:
        lines = [playable_position(content.decode()).encode()]
    result = _result_on_line(lines.pop()) if _is_result(lines[-1:]) else None
    if not lines:
        raise ValueError("It has no turns.")
    turns = list(itertools.starmap(_turn_on_line, enumerate(lines, 2)))
    if (info := turns[0].game).map == "solo_maze":
        raise ValueError("Snakery lacks the map solo_maze, which moves the snake by its own rules.")
    if len(turns) > 1 and not has_known_ruleset(info):
        raise ValueError(f"Snakery lacks the ruleset {info.ruleset.name!r}.")
    return retraced(spec, turns, result=result)


def write(positions: Iterable[BattlesnakeGame]) -> Iterator[bytes]:
    """`positions` is one game, which has played one more tick each time that it is yielded.

    The official rules have no limit of turns, so a game that reached ours is left unfinished.
    """
    writer, seat = None, 0
    for game in positions:
        is_first, writer = writer is None, writer or RequestWriter(game)
        seat = game.alive.index(True) if any(game.alive) else seat
        if is_first:
            yield _line(writer.info)
        if last_moves := _last_moves_of(game):
            yield b'%b,"lastMoves":%b}\n' % (writer(seat)[:-1], msgspec.json.encode(last_moves))
        else:
            yield writer(seat) + b"\n"
        if game.done and all(one.end != "limit" for one in game.standings()):
            yield _line(result_of(game))


def _last_moves_of(game: BattlesnakeGame) -> dict[str, str]:
    snakes = zip(game.transcript.ids, game.snakes_as("end", "out_at", "heading"), strict=True)
    return {
        id: "" if end == FAULT else str(MOVES[heading])
        for id, (end, out_at, heading) in snakes
        if end not in NOT_DEATHS and out_at == game.ticks
    }


def _turn_on_line(number: int, line: bytes) -> FileTurn:
    try:
        return read_as(FileTurn, line)
    except InputError as error:
        raise ValueError(
            f"{error} It is line {number}: the file opens if you end it before that."
        ) from None


def _result_on_line(line: bytes) -> Result:
    try:
        return decode(line, Result)
    except ValueError as error:
        raise ValueError(f"Its last line is no result ({error}): it opens without that.") from None


def _line(content: object) -> bytes:
    return msgspec.json.encode(content) + b"\n"


def _is_result(lines: list[bytes]) -> bool:
    return any(b'"winnerId"' in line and b'"board"' not in line for line in lines)


OFFICIAL_FILE = GameFile(
    ".jsonl",
    FIRST_LINE,
    read,
    write,
    other_opening=re.compile(
        official_site.OPENING.pattern + b"|" + SAVED_REQUEST.pattern, re.DOTALL
    ),
    download=official_site.download,
)
