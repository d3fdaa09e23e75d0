"""From a request of the API to a state. All that a kernel relies on is checked on the way."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import msgspec
import numpy as np

from snakery.core.compiler.jit import Words
from snakery.core.end_reasons import FAULT, PLAYING
from snakery.core.grid import GRID, NOWHERE
from snakery.core.moves import DOWN, LEFT, RIGHT, STEPS, UP
from snakery.errors import InputError
from snakery.rules.battlesnake.api_json import Board, Point, Snake
from snakery.rules.battlesnake.settings import MAX_HEALTH, BattlesnakeSettings
from snakery.rules.battlesnake.state import (
    MAX_STACK,
    NOBODY,
    battlesnake_of,
    hazard_stacks,
    put_food,
    put_segment,
    snake_table,
)
from snakery.rules.symmetry import Symmetry

MOVE_BY_STEP = {(right, -down): move for move, (right, down) in enumerate(STEPS)}


def put_position(state: Words, board: Board, ids: Sequence[str]) -> None:
    """Replace what is on the board. The snakes take the seats of `ids`, and absent ones are out."""
    game, snakes = battlesnake_of(state), snake_table(state)
    if len({snake.id for snake in board.snakes}) < len(board.snakes):
        raise InputError("Two snakes of this position have the same id: give each its own.")
    state[GRID : GRID + board.width * board.height] = 0
    snakes["end"], snakes["by"] = FAULT, NOBODY
    wraps = bool(game["wrap"])
    for snake in board.snakes:
        seat = ids.index(snake.id)
        _put_snake(state, board, wraps, seat, snake, snakes[seat])
    game["living"], game["is_dealt"] = len(board.snakes), True
    put_items(state, board)


def put_items(state: Words, board: Board) -> None:
    """Replace the food and the hazards."""
    game = battlesnake_of(state)
    grid, game["food_count"] = state[GRID : GRID + board.width * board.height], 0
    grid[grid < 0] = 0
    for point in dict.fromkeys(board.food):
        if grid[cell := cell_of(board, point, "food")]:
            raise InputError(f"The food at {_shown(point)} is under a snake: move it.")
        put_food(state, cell)
    hazards = [cell_of(board, one, "") for one in board.hazards if board.holds(one)]
    put_stacks(state, np.bincount(np.array(hazards, np.intp), minlength=len(grid)))


def put_stacks(state: Words, stacks: Any) -> None:
    """Replace the hazards, given how many each cell has. Royale goes on shrinking from those."""
    game = battlesnake_of(state)
    if not stacks.any():
        hazard_stacks(state)[:] = game["insets"] = 0
        return
    hazard_stacks(state)[:] = np.minimum(stacks, MAX_STACK)
    game.has_hazards = True
    rows, columns = np.nonzero(stacks.reshape(game.height, game.width) == 0)
    if len(rows):
        game.insets[UP], game.insets[DOWN] = rows.min(), game.height - 1 - rows.max()
        game.insets[LEFT], game.insets[RIGHT] = columns.min(), game.width - 1 - columns.max()
    else:
        game.insets[:] = max(game.width, game.height)


def turned(settings: BattlesnakeSettings, symmetry: Symmetry) -> str:
    request = msgspec.to_builtins(settings.start())
    board, size = request["board"], (settings.width, settings.height)
    points = [*board["food"], *board["hazards"]]
    for snake in filter(None, [*board["snakes"], request["you"]]):
        points += filter(None, [*snake["body"], snake["head"]])
    for point in points:
        point["x"], point["y"] = symmetry.point((point["x"], point["y"]), size, y_is_up=True)
    board["width"], board["height"] = symmetry.size(size)
    return msgspec.json.encode(request).decode()


def cell_of(board: Board, point: Point, what: str) -> int:
    if not board.holds(point):
        size = f"{board.width} x {board.height}"
        raise InputError(f"The {what} at {_shown(point)} is off the {size} board: move it.")
    return (board.height - 1 - point.y) * board.width + point.x


def move_between(board: Board, start: Point, end: Point, wraps: bool) -> int | None:
    right, up = end.x - start.x, end.y - start.y
    if wraps:
        right, up = (right + 1) % board.width - 1, (up + 1) % board.height - 1
    return MOVE_BY_STEP.get((right, up))


def _put_snake(state: Words, board: Board, wraps: bool, seat: int, snake: Snake, own: Any) -> None:
    """`own` is the seat's row of the table of snakes."""
    name, body = repr(snake.name or snake.id), snake.body.copy()
    while len(body) > 1 and body[-1] == body[-2]:
        body.pop()
    if snake.health <= 0:
        raise InputError(f"The snake {name} has no health, so it is out: remove it.")
    cells = [cell_of(board, point, f"segment of {name}") for point in body]
    moves = [move_between(board, behind, ahead, wraps) for ahead, behind in pairwise(body)]
    if None in moves:
        gap = _shown(body[moves.index(None)])
        raise InputError(f"The body of {name} breaks after {gap}: put each segment by the last.")
    for point, cell, ahead in zip(body, cells, [NOWHERE, *cells], strict=False):
        if state[GRID + cell]:
            raise InputError(f"Two segments are on {_shown(point)}: only a tail can be stacked.")
        put_segment(state, cell, seat, ahead)
    own["head"], own["tail"], own["heading"] = cells[0], cells[-1], moves[0] if moves else UP
    own["length"], own["stacked"] = len(snake.body), len(snake.body) - len(body)
    own["health"], own["end"] = min(snake.health, MAX_HEALTH), PLAYING


def _shown(point: Point) -> str:
    return f"({point.x}, {point.y})"
