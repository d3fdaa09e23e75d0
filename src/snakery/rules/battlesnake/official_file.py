"""The files of `battlesnake play --output`: a line for the game, one a turn, and the result.

They hold no moves, so those are read off the heads. A snake that goes out leaves no trace of its
last move, and is given the likeliest one that the rest of the board agrees with.
"""

import itertools
import re
from collections.abc import Iterable, Iterator
from typing import Any, get_args

import msgspec
import numpy as np

from snakery.core.grid import distance, neighbour
from snakery.core.moves import UP
from snakery.errors import InputError, Mismatch
from snakery.rules.battlesnake import maps
from snakery.rules.battlesnake.api_json import Board, Request, Result
from snakery.rules.battlesnake.game import BattlesnakeGame
from snakery.rules.battlesnake.position import cell_of, move_between, put_items
from snakery.rules.battlesnake.reading import read_request
from snakery.rules.battlesnake.requests import RequestWriter
from snakery.rules.battlesnake.settings import Map
from snakery.rules.battlesnake.state import hazard_stacks, put_food
from snakery.rules.battlesnake.step import play_turn
from snakery.rules.battlesnake.transcript import Items
from snakery.rules.game_file import GameFile, StoredGame

MAX_GUESSES = 1000
"""The sets of last moves that are tried for the snakes that go out in one turn."""


def read(content: bytes, spec: Any) -> StoredGame:
    _, *lines = filter(bytes.strip, content.splitlines())
    result = msgspec.json.decode(lines.pop(), type=Result) if _is_result(lines[-1:]) else None
    if not lines:
        raise ValueError("It has no turns.")
    requests = itertools.starmap(_request_on_line, enumerate(lines, 2))
    first = next(requests)
    if first.game.map == "solo_maze":
        raise ValueError("Snakery lacks the map solo_maze, which moves the snake by its own rules.")
    settings = spec.settings({"position": lines[0].decode(), "max_ticks": max(len(lines), 10**5)})
    game: BattlesnakeGame = spec.new(settings, 0)
    transcript, moves, before = game.transcript, [], first
    for request in requests:
        board = request.board
        if game.done or (request.turn, request.game) != (game.turn + 1, first.game):
            raise Mismatch(f"turn {request.turn} does not follow turn {game.turn} of its game")
        moves += _play_to(game, before.board, board)
        if first.game.map in get_args(Map):
            check_draws(game, board)
        put_items(game.state, board)
        hazards = None if board.hazards == before.board.hazards else board.hazards
        transcript.items[game.ticks] = Items(board.food, hazards)
        transcript.note_request(game.ticks, request)
        before = request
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
        yield writer(seat) + b"\n"
        if game.done and all(one.end != "limit" for one in game.standings()):
            yield _line(_result_of(game))


def _request_on_line(number: int, line: bytes) -> Request:
    try:
        return read_request(line)
    except InputError as error:
        raise ValueError(
            f"{error} It is line {number}: the file opens if you end it before that."
        ) from None


def _line(content: object) -> bytes:
    return msgspec.json.encode(content) + b"\n"


def _is_result(lines: list[bytes]) -> bool:
    return any(b'"winnerId"' in line and b'"board"' not in line for line in lines)


def _result_of(game: BattlesnakeGame) -> Result:
    for profile, standing in zip(game.transcript.profiles, game.standings(), strict=True):
        if standing.end == "won":
            return Result(profile.id, profile.name, False)
    return Result("", "", game.seats > 1)


def _play_to(game: BattlesnakeGame, before: Board, after: Board) -> list[int]:
    """Play the moves that lead to the next board, with no draws, and return them."""
    ids, turn = game.transcript.ids, game.turn + 1
    heads = {snake.id: snake.body[0] for snake in before.snakes}
    choices = [_last_moves(game, seat) if id in heads else [UP] for seat, id in enumerate(ids)]
    wanted: list[object] = [None] * game.seats
    same_size = (after.width, after.height) == (before.width, before.height)
    for snake in after.snakes:
        head, wraps = heads.get(snake.id), game.settings.wraps
        move = move_between(after, head, snake.body[0], wraps) if head and same_size else None
        if move is None:
            raise Mismatch(f"in turn {turn}, {snake.name} is not a step from where it was")
        choices[ids.index(snake.id)] = [move]
        cells = [cell_of(after, point, "segment") for point in snake.body]
        wanted[ids.index(snake.id)] = cells, snake.health
    start, food = game.state.copy(), {cell_of(after, point, "food") for point in after.food}
    fitting = []
    for moves in itertools.islice(itertools.product(*choices), MAX_GUESSES):
        game.state[:] = start
        play_turn(game.state, np.array(moves, np.int32), 0)
        snakes = zip(game.cells()[0], game.health, strict=True)
        if wanted == [(cells, health) if cells else None for cells, health in snakes]:
            fitting.append((moves, game.state.copy()))
            if food.issuperset(game.cells()[1]):  # Snakes that met on food have eaten it.
                del fitting[:-1]
                break
    if not fitting:
        raise Mismatch(f"no moves lead to the snakes of turn {turn}")
    moves, game.state[:] = fitting[0]
    game.refresh()
    return list(moves)


def _last_moves(game: BattlesnakeGame, seat: int) -> list[int]:
    """The moves that could put a snake out: first those into a rival's reach, then straight on."""
    snakes, safe = game.snakes_as("head", "heading"), game.safe_moves(seat)
    (head, heading), rivals = snakes[seat], [n for n in game.playing() if n != seat]

    def is_contested(move: int) -> bool:
        cell = neighbour(game.state, head, move)
        return any(distance(game.state, snakes[rival][0], cell) == 1 for rival in rivals)

    fatal = [move for move in range(4) if move not in safe or is_contested(move)]
    return sorted(fatal, key=lambda move: (move not in safe, move != heading, move == heading ^ 2))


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
    if len(new) < min(most, lacking):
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


OFFICIAL_FILE = GameFile(".jsonl", re.compile(rb'\s*\{[^{\n]*"ruleset"'), read, write)
