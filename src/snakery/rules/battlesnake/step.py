"""A turn of Battlesnake. `play_turn` is the rules, and `advance` adds what the map draws."""

from typing import Any

from snakery.core.compiler.jit import Words, inlined, kernel, unsigned
from snakery.core.end_reasons import (
    FAULT,
    LIMIT,
    OBSTACLE,
    PLAYING,
    RIVAL,
    SELF,
    STARVED,
    WALL,
    WON,
)
from snakery.core.grid import GRID, NOWHERE, neighbour
from snakery.core.moves import FORFEIT, MAINTAIN
from snakery.rules.battlesnake import maps, trails
from snakery.rules.battlesnake.settings import MAX_HEALTH
from snakery.rules.battlesnake.spec import ENDS
from snakery.rules.battlesnake.state import (
    FOOD,
    NOBODY,
    ahead_of,
    battlesnake_of,
    food_cell,
    hazards_on,
    owner_of,
    put_segment,
    snake_at,
    take_food,
    take_off_board,
)

HAZARD, HEAD_ON = OBSTACLE, ENDS.index("head-collision")


@kernel
def deal(state: Words) -> None:
    game = battlesnake_of(state)
    if not game.is_dealt:  # A position has its snakes and food already.
        maps.set_up(state)
        if game.constricts:
            constrict(state)


@kernel
def advance(state: Words, moves: Words, first: int) -> int:
    over = play_turn(state, moves, first)
    maps.add_food(state)
    maps.shrink(state)
    return over


@kernel
def play_turn(state: Words, moves: Words, first: int) -> int:
    """Play a turn without drawing anything. Returns whether the game is over."""
    move_snakes(state, moves, first)
    return end_turn(state)


@inlined
def move_snakes(state: Words, moves: Words, first: int) -> None:
    game, arrived = battlesnake_of(state), 0
    game.ticks += 1
    if game.has_trails:
        trails.note_tails(state)
    for seat in range(game.seats):
        if snake_at(state, seat).end == PLAYING:
            arrived |= move_and_feed(state, seat, moves[unsigned(first + seat)]) << seat
    for seat in range(game.seats):
        if arrived >> seat & 1:
            judge_collisions(state, seat, arrived)
    for seat in range(game.seats):
        if arrived >> seat & 1:
            settle(state, seat)
    if game.constricts:
        constrict(state)
    if game.has_trails:
        trails.lay_trails(state)


@inlined
def end_turn(state: Words) -> int:
    game = battlesnake_of(state)
    if game.living <= game.last_standing or game.ticks >= game.max_ticks:
        finish(state)
    return 1 if game.over else 0


@inlined
def move_and_feed(state: Words, seat: int, move: int) -> bool:
    """Return whether the snake is still in, and so can collide. Its head is not yet on the grid."""
    snake, end = snake_at(state, seat), FAULT
    if move != FORFEIT:
        if move != MAINTAIN:
            snake.heading = move
        cell = neighbour(state, snake.head, snake.heading)
        put_segment(state, snake.head, seat, cell)
        pull_tail(state, snake)
        snake.health, end = arrive(state, snake.health, cell)
        if cell != NOWHERE:
            snake.head = cell
            if state[unsigned(GRID + cell)] == FOOD:
                grow(snake)
                snake.meals += 1
    if end != PLAYING:
        eliminate(state, seat, end, NOBODY)
        take_off_board(state, seat)
    return end == PLAYING


@inlined
def arrive(state: Words, health: int, cell: int) -> tuple[int, int]:
    """A snake's health after it moves to `cell`, and its end if that is fatal by itself."""
    if cell == NOWHERE:
        return health - 1, WALL if health > 1 else STARVED
    if state[unsigned(GRID + cell)] == FOOD:
        return MAX_HEALTH, PLAYING
    hazards = hazards_on(state, cell)
    health = min(MAX_HEALTH, health - 1 - hazards * battlesnake_of(state).hazard_damage)
    return max(0, health), PLAYING if health > 0 else HAZARD if hazards else STARVED


@inlined
def pull_tail(state: Words, snake: Any) -> None:
    if snake.stacked:
        snake.stacked -= 1
    else:
        cell = snake.tail
        snake.tail, state[unsigned(GRID + cell)] = ahead_of(state, cell), 0


@inlined
def grow(snake: Any) -> None:
    snake.length += 1
    snake.stacked += 1


@inlined
def judge_collisions(state: Words, seat: int, arrived: int) -> None:
    """Bodies stay on the grid until every snake is judged, so the order does not matter."""
    snake = snake_at(state, seat)
    owner = owner_of(state, snake.head)
    if owner != NOBODY:
        eliminate(state, seat, SELF if owner == seat else RIVAL, owner)
        return
    winner, longest = NOBODY, snake.length - 1
    for other in range(battlesnake_of(state).seats):
        rival = snake_at(state, other)
        if rival.head == snake.head and other != seat and arrived >> other & 1:  # noqa: SIM102
            if rival.length > longest:
                winner, longest = other, rival.length
    if winner != NOBODY:
        eliminate(state, seat, HEAD_ON, winner)


@inlined
def settle(state: Words, seat: int) -> None:
    snake = snake_at(state, seat)
    if state[unsigned(GRID + snake.head)] == FOOD:
        take_food(state, snake.head)
    if snake.end == PLAYING:
        put_segment(state, snake.head, seat, NOWHERE)
    else:
        take_off_board(state, seat)


@kernel
def eliminate(state: Words, seat: int, end: int, by: int) -> None:
    game, snake = battlesnake_of(state), snake_at(state, seat)
    snake.end, snake.by, snake.out_at = end, by, game.ticks
    game.living -= 1


@kernel
def constrict(state: Words) -> None:
    game = battlesnake_of(state)
    while game.food_count:
        take_food(state, food_cell(state, 0))
    for seat in range(game.seats):
        snake = snake_at(state, seat)
        if snake.end == PLAYING:
            snake.health = MAX_HEALTH
            if not snake.stacked:
                grow(snake)


@kernel
def finish(state: Words) -> None:
    game = battlesnake_of(state)
    game.over = True
    for seat in range(game.seats):
        if snake_at(state, seat).end == PLAYING:
            snake_at(state, seat).end = WON if game.living <= game.last_standing else LIMIT
