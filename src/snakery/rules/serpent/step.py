"""The rules of Serpent. A tick is `play_out`, which draws nothing, and then `restock`."""

from snakery.core.compiler.jit import Words, kernel
from snakery.core.end_reasons import FAULT, LIMIT, PLAYING, SELF, STARVED, WALL
from snakery.core.grid import GRID, NOWHERE, board_of, draw_cell_beyond, draw_free_cell, neighbour
from snakery.core.moves import FORFEIT, RIGHT
from snakery.core.rng import uniform
from snakery.rules.serpent.body import cell_at, edge, push_head, resize, thicken
from snakery.rules.serpent.settings import ABSENT, BONUS, BRICK, FOOD, FRAGILE, HAZARD, IRON
from snakery.rules.serpent.state import (
    ITEM_SIZE,
    details_at,
    item_at,
    kind_on,
    serpent_of,
    vacated_in,
)


@kernel
def step(state: Words, move: int) -> int:
    """Play one tick. Returns how the game ended, or PLAYING."""
    game = serpent_of(state)
    if move == FORFEIT:
        game.end = FAULT
        return FAULT
    bonus_was_out = game.bonus_left > 0
    if play_out(state, move) == PLAYING:
        restock(state)
        if not bonus_was_out:
            offer_bonus(state)
    return int(game.end)


@kernel
def advance(state: Words, moves: Words, first: int) -> int:
    return step(state, moves[first])


@kernel
def play_out(state: Words, move: int) -> int:
    """Play the part of a tick that is certain. A search stops here, and so sees no draws."""
    game = serpent_of(state)
    details = details_at(state, game.details)
    game.ticks += 1
    game.hunger += 1
    if move != game.heading ^ 2:
        game.heading = move
    game.end, unfloored = impact(state, game.heading)
    if game.end != WALL:
        bonuses = details.hits[BONUS]
        collect(state)
        push_head(state, neighbour(state, game.head, game.heading))
        resize(state, max(1, unfloored))
        details.absorbed += game.length - unfloored
        if details.hits[BONUS] > bonuses and game.thickness < details.max_thickness:
            thicken(state)
        age_bonus(state)
    if game.end == PLAYING and game.hunger == game.starve_after != 0:
        game.end = STARVED
    if game.end == PLAYING and game.ticks == game.max_ticks:
        game.end = LIMIT
    return int(game.end)


@kernel
def impact(state: Words, move: int) -> tuple[int, int]:
    """The end that a move would bring, and the new length before it is raised to at least 1."""
    game = serpent_of(state)
    x, y, along_x, along_y = edge(state, game.head, move)
    length, in_the_way = game.length, 0
    for index in range(game.thickness):
        cell = cell_at(state, x + index * along_x, y + index * along_y)
        if cell == NOWHERE:
            return WALL, length
        in_the_way = max(in_the_way, vacated_in(state, cell))
        if kind_on(state, cell) != ABSENT:
            length += details_at(state, game.details).segments[kind_on(state, cell)]
    leaving = game.length + 1 - max(1, length)
    return SELF if in_the_way > max(0, leaving) else PLAYING, length


@kernel
def safe_moves(state: Words, seat: int) -> int:
    """A bit for each move that is neither fatal nor an ignored reversal."""
    moves = 0
    for move in range(4):
        if move != serpent_of(state).heading ^ 2 and impact(state, move)[0] == PLAYING:
            moves |= 1 << move
    return moves


@kernel
def collect(state: Words) -> None:
    """Score and remove the items on the cells that the head is about to cover."""
    game = serpent_of(state)
    details = details_at(state, game.details)
    x, y, along_x, along_y = edge(state, game.head, game.heading)
    for index in range(game.thickness):
        cell = cell_at(state, x + index * along_x, y + index * along_y)
        kind = kind_on(state, cell)
        if kind != ABSENT:
            game.score += details.points[kind]
            details.hits[kind] += 1
            if kind in (FOOD, BONUS):
                game.hunger = 0
            remove_item(state, state[game.slots + cell] - 1)


@kernel
def age_bonus(state: Words) -> None:
    game = serpent_of(state)
    if game.bonus_left == 1:
        remove_item(state, 0)
    elif game.bonus_left:
        game.bonus_left -= 1


@kernel
def offer_bonus(state: Words) -> None:
    game = serpent_of(state)
    if uniform(board_of(state)) < details_at(state, game.details).bonus_chance:
        put_item(state, 0, BONUS, draw_free_cell(state))


@kernel
def restock(state: Words) -> None:
    """Replace the foods, walls and hazards that were hit. Those that find no cell wait."""
    game = serpent_of(state)
    details = details_at(state, game.details)
    for slot in range(1, game.item_count if game.missing else 0):
        if item_at(state, game.items + slot * ITEM_SIZE).kind != ABSENT:
            continue
        if slot <= details.foods:
            kind, cell = FOOD, draw_free_cell(state)
        else:
            kind = draw_wall_kind(state) if slot <= details.foods + details.walls else HAZARD
            cell = draw_cell_beyond(state, game.head, details.clearance)
        if cell == NOWHERE:  # The later items need at least as much room, so they wait too.
            return
        put_item(state, slot, kind, cell)


@kernel
def draw_wall_kind(state: Words) -> int:
    details, draw = details_at(state, serpent_of(state).details), uniform(board_of(state))
    if draw < details.fragile_odds:
        return FRAGILE
    return BRICK if draw < details.fragile_odds + details.brick_odds else IRON


@kernel
def put_item(state: Words, slot: int, kind: int, cell: int) -> None:
    game = serpent_of(state)
    if cell != NOWHERE:
        item = item_at(state, game.items + slot * ITEM_SIZE)
        item.kind, item.cell = kind, cell
        state[GRID + cell] -= 1
        state[game.slots + cell] = slot + 1
        game.changes += 1
        if slot:
            game.missing -= 1
        else:
            game.bonus_left = details_at(state, game.details).bonus_ticks


@kernel
def remove_item(state: Words, slot: int) -> None:
    game = serpent_of(state)
    item = item_at(state, game.items + slot * ITEM_SIZE)
    state[GRID + item.cell] += 1
    state[game.slots + item.cell] = 0
    item.kind, item.cell = ABSENT, NOWHERE
    game.changes += 1
    if slot:
        game.missing += 1
    else:
        game.bonus_left = 0


@kernel
def deal(state: Words) -> None:
    """Set a game up, unless a position has been laid out."""
    game = serpent_of(state)
    if game.length:
        return
    game.heading = RIGHT
    for behind in range(game.start_length - 1, -1, -1):
        push_head(state, cell_at(state, game.width // 2 - behind, game.height // 2))
    restock(state)
