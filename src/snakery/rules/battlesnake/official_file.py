"""The files of `battlesnake play --output`: a line for the game, one a turn, and the result.

They hold no moves, so those are read off the heads. A snake that goes out mostly leaves no trace of
its last move, and is given the likeliest one that the rest of the board agrees with.
"""

import itertools
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import msgspec
import numpy as np

from snakery.core.end_reasons import FAULT, NOT_DEATHS
from snakery.core.moves import FORFEIT, MOVE_CODES, MOVES, UP
from snakery.errors import InputError, Mismatch
from snakery.rules.battlesnake import maps
from snakery.rules.battlesnake.api_json import Board, FileTurn, Point, Result
from snakery.rules.battlesnake.game import BattlesnakeGame
from snakery.rules.battlesnake.lost_moves import Outcome, likeliest_first, moves_to
from snakery.rules.battlesnake.position import cell_of, move_between, put_items
from snakery.rules.battlesnake.reading import (
    MAPS,
    decode,
    has_known_ruleset,
    playable_position,
    read_as,
)
from snakery.rules.battlesnake.requests import RequestWriter, points_of
from snakery.rules.battlesnake.state import hazard_stacks, put_food
from snakery.rules.battlesnake.step import play_turn
from snakery.rules.battlesnake.transcript import Items
from snakery.rules.game_file import GameFile, StoredGame

FIRST_LINE = re.compile(rb'\s*\{[^{\n]*"ruleset"')
SAVED_REQUEST = re.compile(rb'\s*\{.*"board"\s*:\s*\{', re.DOTALL)


def read(content: bytes, spec: Any) -> StoredGame:
    """A request that was saved alone opens as a game that has only its first turn."""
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
    settings = spec.settings(
        {"position": lines[0].decode(), "max_ticks": max(len(lines) + 1, 10**5)}
    )
    game: BattlesnakeGame = spec.new(settings, 0)
    transcript, moves, stated = game.transcript, [], _stated_last_moves(turns, settings.wraps)
    for before, after in itertools.pairwise(turns):
        board = after.board
        if game.done or (after.turn, after.game) != (game.turn + 1, info):
            raise Mismatch(f"turn {after.turn} does not follow turn {game.turn} of its game")
        moves += _play_to(game, before.board, board, stated)
        if info.map in MAPS:
            check_draws(game, board)
        put_items(game.state, board)
        hazards = None if board.hazards == before.board.hazards else board.hazards
        transcript.items[game.ticks] = Items(board.food, hazards)
        transcript.note_request(game.ticks, after)
    if result and not game.done:
        moves += _play_last_turn(game, result)
    if result and (not game.done or result.winner_id != _result_of(game).winner_id):
        raise Mismatch("its last turn does not give the result that it states")
    given = [profile.name or profile.id for profile in transcript.profiles]
    copies = [given[: seat + 1].count(name) for seat, name in enumerate(given)]
    names = [f"{name} ({n})" if n > 1 else name for name, n in zip(given, copies, strict=True)]
    game.reset(0)
    game.annotate(msgspec.to_builtins(transcript))
    return StoredGame(game, names, np.array(moves, np.int32))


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
            yield _line(_result_of(game))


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


def _result_of(game: BattlesnakeGame) -> Result:
    for profile, standing in zip(game.transcript.profiles, game.standings(), strict=True):
        if standing.end == "won":
            return Result(profile.id, profile.name, False)
    return Result("", "", game.seats > 1)


def _stated_last_moves(turns: Sequence[FileTurn], wraps: bool) -> dict[str, int]:
    """The official tool makes any snake `you`, and shows one that is out as it fell."""
    stated: dict[str, int] = {}
    heads: dict[str, Point] = {}
    for turn in turns:
        living = {snake.id: snake.body[0] for snake in turn.board.snakes}
        if (you := turn.you) and you.id in heads and you.id not in living:  # noqa: SIM102
            if (move := move_between(turn.board, heads[you.id], you.body[0], wraps)) is not None:
                stated.setdefault(you.id, move)
        stated |= {id: MOVE_CODES.get(move, FORFEIT) for id, move in turn.last_moves.items()}
        heads |= living
    return stated


def _play_to(
    game: BattlesnakeGame, before: Board, after: Board, stated: Mapping[str, int]
) -> list[int]:
    """Play the moves that lead to the next board, with no draws, and return them."""
    ids, turn = game.transcript.ids, game.turn + 1
    heads = {snake.id: snake.body[0] for snake in before.snakes}
    moves: dict[int, int] = {}
    wanted: list[object] = [None] * game.seats
    same_size = (after.width, after.height) == (before.width, before.height)
    for snake in after.snakes:
        head, wraps = heads.get(snake.id), game.settings.wraps
        move = move_between(after, head, snake.body[0], wraps) if head and same_size else None
        if move is None or snake.id not in ids:
            raise Mismatch(f"in turn {turn}, {snake.name} is not a step from where it was")
        moves[ids.index(snake.id)] = move
        cells = [cell_of(after, point, "segment") for point in snake.body]
        wanted[ids.index(snake.id)] = cells, snake.health
    played = [moves.get(seat, UP) for seat in range(game.seats)]
    if len(moves) < len(game.playing()):
        played = _with_last_moves(game, moves, after, stated) or played
    _play(game, played)
    snakes = zip(game.cells()[0], game.health, strict=True)
    if wanted != [(cells, health) if cells else None for cells, health in snakes]:
        raise Mismatch(f"no moves lead to the snakes of turn {turn}")
    return played


def _with_last_moves(
    game: BattlesnakeGame, moves: Mapping[int, int], after: Board, stated: Mapping[str, int]
) -> list[int] | None:
    """Every seat's move, given the `moves` of those that live on."""
    food, left = set(game.cells()[1]), {cell_of(after, point, "food") for point in after.food}
    gone = set() if game.settings.constricts else food - left
    lives = {seat: seat in moves for seat in game.playing()}
    guessed, told = [], []
    for seat, id in enumerate(game.transcript.ids):
        goes_out = not lives.get(seat, True)
        guessed.append(likeliest_first(game, seat, gone) if goes_out else [moves.get(seat, UP)])
        told.append([stated[id]] if goes_out and id in stated else guessed[-1])
    # Rarely, new food appears just where some was eaten, or a map takes food away.
    eaten = dict.fromkeys(gone, False)
    food_fates = [eaten | dict.fromkeys(food & left, True), eaten, {}]
    found = (
        moves_to(game, choices, Outcome(lives, stays))
        for choices, stays in itertools.product((told, guessed), food_fates)
    )
    return next(filter(None, found), None)


def _play_last_turn(game: BattlesnakeGame, result: Result) -> list[int]:
    """Before its version 1.2.0, the tool left out the board with which a game ended."""
    ids, playing = game.transcript.ids, game.playing()
    lives = {seat: ids[seat] == result.winner_id for seat in playing}
    choices = [likeliest_first(game, n, set()) if n in playing else [UP] for n in range(game.seats)]
    if not (moves := moves_to(game, choices, Outcome(lives, {}))):
        return []
    _play(game, moves)
    points = points_of(game.width, game.height)
    game.transcript.items[game.ticks] = Items([points[cell] for cell in game.cells()[1]], None)
    return moves


def _play(game: BattlesnakeGame, moves: list[int]) -> None:
    play_turn(game.state, np.array(moves, np.int32), 0)
    game.refresh()


def check_draws(game: BattlesnakeGame, board: Board) -> None:
    """Refuse food and hazards that the map could not have drawn."""
    state, settings = game.state.copy(), game.settings
    kept, food = game.cells()[1], {cell_of(board, point, "food") for point in board.food}
    new, lacking = food.difference(kept), max(0, settings.minimum_food - len(kept))
    most = (lacking or settings.food_spawn_chance > 1) * (settings.map != "empty")
    is_sound = food.issuperset(kept) and len(new) <= most
    for cell in new:
        is_sound &= maps.takes_food(state, cell)
        if is_sound:
            put_food(state, cell)
    if len(new) < min(most, lacking) and not settings.constricts:  # Some engines add none there.
        is_sound &= not any(maps.takes_food(state, n) for n in range(game.width * game.height))
    if not is_sound:
        raise Mismatch(f"the food of turn {game.turn} could not have appeared")
    possible = [hazard_stacks(state).tobytes()]
    if settings.shrinks and game.turn % settings.shrink_every == 0:
        possible = [_after_shrinking(game, side) for side in range(4)]
    put_items(state, board)
    if hazard_stacks(state).tobytes() not in possible:
        raise Mismatch(f"the hazards of turn {game.turn} could not have appeared")


def _after_shrinking(game: BattlesnakeGame, side: int) -> bytes:
    state = game.state.copy()
    maps.move_side_in(state, side)
    return bytes(hazard_stacks(state).tobytes())


OFFICIAL_FILE = GameFile(".jsonl", FIRST_LINE, read, write, SAVED_REQUEST)
