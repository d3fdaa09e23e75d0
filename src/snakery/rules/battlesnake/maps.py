"""All that is drawn at random in Battlesnake: the start, new food and royale's hazards.

The draws have the official engine's distributions, and not its sequence.
"""

from snakery.core.compiler.jit import Words, inlined, kernel
from snakery.core.end_reasons import NOT_DEATHS
from snakery.core.grid import GRID, NOWHERE, board_of
from snakery.core.moves import DOWN, LEFT, RIGHT, UP
from snakery.core.rng import below
from snakery.rules.battlesnake.settings import MAX_HEALTH
from snakery.rules.battlesnake.state import (
    NOBODY,
    battlesnake_of,
    cell_at,
    put_food,
    put_segment,
    snake_at,
)

START_LENGTH = 3
SMALL_SIDE, USUAL_SIDE = 7, 11
RING_POINTS = 8
"""Four corner points and four mid-side points, one cell in from the border."""
FOOD_TRIES = 20
"""After this many random cells turn out to be taken, the free ones are counted instead."""


def most_snakes(width: int, height: int) -> int:
    """The most snakes that fit: one for each cell with an even x + y, except the centre."""
    return (width * height + 1) // 2 - ((width - 1) // 2 + (height - 1) // 2 + 1) % 2


@kernel
def set_up(state: Words) -> None:
    game = battlesnake_of(state)
    is_square = game.width == game.height and game.width >= SMALL_SIDE
    is_usual = is_square and game.width >= USUAL_SIDE
    first = below(board_of(state), 4)
    for seat in range(game.seats):
        cell = NOWHERE
        while cell == NOWHERE or state[GRID + cell]:
            if is_square and game.seats <= RING_POINTS:
                cell = _draw_ring_point(state, (first + seat // 4) % 2 == 0)
            elif is_usual:
                cell = _draw_quadrant_point(state, (first + seat) % 4)
            else:
                cell = _draw_even_cell(state)
        _start_snake(state, seat, cell)
    for seat in range(game.seats if game.has_food else 0):
        if not is_square:
            _add_one_food(state)
        elif is_usual or game.seats <= 4:
            _add_food_near(state, snake_at(state, seat).head)
    centre = cell_at(state, (game.width - 1) // 2, (game.height - 1) // 2)
    if game.has_food and is_square and not state[GRID + centre]:
        put_food(state, centre)


@kernel
def _start_snake(state: Words, seat: int, cell: int) -> None:
    snake = snake_at(state, seat)
    snake.head, snake.tail, snake.heading, snake.by = cell, cell, UP, NOBODY
    snake.length, snake.stacked, snake.health = START_LENGTH, START_LENGTH - 1, MAX_HEALTH
    put_segment(state, cell, seat, NOWHERE)
    battlesnake_of(state).living += 1


@kernel
def _draw_ring_point(state: Words, at_corner: bool) -> int:
    side, choice = board_of(state).width, below(board_of(state), 4)
    edge = side - 2 if choice & 1 else 1
    if at_corner:
        return cell_at(state, edge, side - 2 if choice & 2 else 1)
    middle = (side - 1) // 2
    return cell_at(state, edge, middle) if choice & 2 else cell_at(state, middle, edge)


@kernel
def _draw_quadrant_point(state: Words, quadrant: int) -> int:
    side, choice = board_of(state).width, below(board_of(state), 4)
    outer, inner = side // 6, side // 2 - side // 6
    x, y = inner if choice & 1 else outer, inner if choice & 2 else outer
    return cell_at(state, side - 1 - x if quadrant & 1 else x, side - 1 - y if quadrant & 2 else y)


@kernel
def _draw_even_cell(state: Words) -> int:
    board = board_of(state)
    x, y = below(board, board.width), below(board, board.height)
    is_centre = x == (board.width - 1) // 2 and y == (board.height - 1) // 2
    return NOWHERE if (x + y) % 2 or is_centre else cell_at(state, x, y)


@kernel
def _add_food_near(state: Words, head: int) -> None:
    """Put food diagonally beside `head`, further from the centre on some axis, but in no corner."""
    last, middle = board_of(state).width - 1, (board_of(state).width - 1) // 2
    head_x, head_y = head % (last + 1), last - head // (last + 1)
    chosen, seen = NOWHERE, 0
    for diagonal in range(4):
        right, up = (diagonal & 2) - 1, (diagonal & 1) * 2 - 1
        x, y = head_x + right, head_y + up
        leads_out = right * (head_x - middle) > 0 or up * (head_y - middle) > 0
        if leads_out and (x % last or y % last) and not state[GRID + cell_at(state, x, y)]:
            seen += 1
            if below(board_of(state), seen) == 0:
                chosen = cell_at(state, x, y)
    if chosen != NOWHERE:
        put_food(state, chosen)


@inlined
def add_food(state: Words) -> None:
    game = battlesnake_of(state)
    if game.has_food:
        wanted = game.minimum_food - game.food_count
        # The official chance is one point below its setting, and bots are tuned to that.
        if wanted <= 0:
            wanted = below(board_of(state), 100) < game.food_chance - 1
        while wanted and _add_one_food(state):
            wanted -= 1


@kernel
def _add_one_food(state: Words) -> bool:
    board = board_of(state)
    for _ in range(FOOD_TRIES):
        cell = below(board, board.cells)
        if takes_food(state, cell):
            put_food(state, cell)
            return True
    chosen, seen = NOWHERE, 0
    for cell in range(board.cells):
        if takes_food(state, cell):
            seen += 1
            if below(board, seen) == 0:
                chosen = cell
    if seen:
        put_food(state, chosen)
    return seen > 0


@kernel
def takes_food(state: Words, cell: int) -> bool:
    """Whether a cell is empty and not beside a living head. Heads across an edge do not count."""
    game = battlesnake_of(state)
    for seat in range(game.seats):
        gap = abs(snake_at(state, seat).head - cell)
        same_row = gap == 1 and max(cell, snake_at(state, seat).head) % game.width != 0
        if (same_row or gap == game.width) and snake_at(state, seat).end in NOT_DEATHS:
            return False
    return bool(state[GRID + cell] == 0)


@inlined
def shrink(state: Words) -> None:
    game = battlesnake_of(state)
    if game.shrink_every and (game.first_turn + game.ticks) % game.shrink_every == 0:
        move_side_in(state, below(board_of(state), 4))


@kernel
def move_side_in(state: Words, side: int) -> None:
    """Shrink royale's safe rectangle on one side, and put one hazard on each cell outside it."""
    game = battlesnake_of(state)
    game.insets[side] += 1
    game.has_hazards = True
    for word in range(game.hazards, game.snakes):
        state[word] = 0
    for cell in range(game.cells):
        x, y = cell % game.width, cell // game.width
        is_safe = game.insets[LEFT] <= x < game.width - game.insets[RIGHT]
        is_safe &= game.insets[UP] <= y < game.height - game.insets[DOWN]
        state[game.hazards + (cell >> 2)] |= (not is_safe) << 8 * (cell & 3)
