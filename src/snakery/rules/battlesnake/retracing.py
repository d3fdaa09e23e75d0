"""Playing a game that another engine recorded, and checking each of its turns against the rules.

Such a record holds no moves, so those are read off the heads. A snake that goes out may leave no
trace of its last move, and is given the likeliest one that the rest of the board agrees with.
"""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
import numpy as np

from snakery.core.moves import FORFEIT, MOVE_CODES, UP
from snakery.errors import Mismatch
from snakery.rules.battlesnake import maps
from snakery.rules.battlesnake.api_json import Board, FileTurn, Point, Request, Result
from snakery.rules.battlesnake.game import BattlesnakeGame
from snakery.rules.battlesnake.lost_moves import Outcome, likeliest_first, moves_to
from snakery.rules.battlesnake.position import cell_of, move_between, put_items
from snakery.rules.battlesnake.reading import (
    map_of,
)
from snakery.rules.battlesnake.requests import points_of
from snakery.rules.battlesnake.state import MAX_STACK, hazard_stacks, put_food
from snakery.rules.battlesnake.step import play_turn
from snakery.rules.battlesnake.transcript import Items
from snakery.rules.game_file import StoredGame


def retraced(
    spec: Any, turns: Sequence[FileTurn], result: Result | None = None, max_ticks: int | None = None
) -> StoredGame:
    first, info = turns[0], turns[0].game
    request = Request(game=info, turn=first.turn, board=first.board, you=first.you)
    start = msgspec.json.encode(request).decode()
    settings = spec.settings(
        {"position": start, "max_ticks": max_ticks or max(len(turns) + 1, 10**5)}
    )
    game: BattlesnakeGame = spec.new(settings, 0)
    transcript, moves, stated = game.transcript, [], _stated_last_moves(turns, settings.wraps)
    for before, after in itertools.pairwise(turns):
        board = after.board
        if game.done or (after.turn, after.game) != (game.turn + 1, info):
            raise Mismatch(f"turn {after.turn} does not follow turn {game.turn} of its game")
        moves += (played := _play_to(game, before.board, board, stated))
        for id, move in zip(transcript.ids, played, strict=True):
            if id in after.last_moves and move != stated[id]:
                raise Mismatch(f"a snake's last move, in turn {after.turn}, does not put it out")
        if map_of(info):
            check_draws(game, board)
        undrawn = hazard_stacks(game.state).copy()
        put_items(game.state, board)
        is_drawn = (hazard_stacks(game.state) != undrawn).any()
        transcript.items[game.ticks] = Items(board.food, board.hazards if is_drawn else None)
        transcript.note_request(game.ticks, after)
    if result and not game.done:
        moves += _play_last_turn(game, result)
    if result and (not game.done or result.winner_id != result_of(game).winner_id):
        raise Mismatch("its last turn does not give the result that it states")
    given = [profile.name or profile.id for profile in transcript.profiles]
    copies = [given[: seat + 1].count(name) for seat, name in enumerate(given)]
    names = [f"{name} ({n})" if n > 1 else name for name, n in zip(given, copies, strict=True)]
    game.reset(0)
    game.annotate(msgspec.to_builtins(transcript))
    return StoredGame(game, names, np.array(moves, np.int32))


def result_of(game: BattlesnakeGame) -> Result:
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
    possible, stacks = [hazard_stacks(state).tobytes()], hazard_stacks(state)
    if settings.shrinks and game.turn % settings.shrink_every == 0:
        possible = [_after_shrinking(game, side) for side in range(4)]
    put_items(state, board)
    if settings.has_trails:  # A stack at MAX_STACK may really be deeper, and so may stay there.
        stacks[(stacks == MAX_STACK) & (hazard_stacks(game.state) == MAX_STACK - 1)] -= 1
    if stacks.tobytes() not in possible:
        raise Mismatch(f"the hazards of turn {game.turn} could not have appeared")


def _after_shrinking(game: BattlesnakeGame, side: int) -> bytes:
    state = game.state.copy()
    maps.move_side_in(state, side)
    return bytes(hazard_stacks(state).tobytes())
