"""Serpent as an environment."""

from snakery.core.grid import GRID, NOWHERE, at
from snakery.core.jit import Words, kernel
from snakery.envs import charts
from snakery.envs.charts import BODY, FOOD, HEAD, TAIL, Bytes, Floats, point, share, spot
from snakery.envs.desk import desk_of, plan_of, reward
from snakery.envs.families import (
    BODY_PLANE,
    FOOD_PLANE,
    HEAD_PLANE,
    ORDER_PLANE,
    PLANES,
    TAIL_PLANE,
    WAKE_PLANE,
    Family,
)
from snakery.rules.classic.state import SELF, STARVED, WALL
from snakery.rules.serpent import settings
from snakery.rules.serpent import step as rules
from snakery.rules.serpent.body import cell_at, edge
from snakery.rules.serpent.state import (
    ITEM_SIZE,
    anchor,
    book_at,
    item_at,
    serpent_of,
    vacated_in,
)

PLANE_NAMES = (*PLANES, *settings.KINDS[settings.BONUS :], "hunger")
HUNGER_PLANE = len(PLANE_NAMES) - 1


@kernel
def deal(state: Words, desk: Words) -> None:
    rules.deal(state, plan_of(desk).start_length)


@kernel
def play(state: Words, desk: Words) -> None:
    game, tables = serpent_of(state), desk_of(desk)
    book = book_at(state, game.book)
    meals, points = book.hits[settings.FOOD], game.score
    end = rules.step(state, tables.moves[0])
    meals, died = book.hits[settings.FOOD] - meals, end in (WALL, SELF, STARVED)
    tables.outcomes[0].reward = reward(desk, meals, float(game.score - points), died)
    tables.outcomes[0].end = end


@kernel
def heading(state: Words, seat: int) -> int:
    return int(serpent_of(state).heading)


@kernel
def score(state: Words, desk: Words, seat: int) -> float:
    return float(serpent_of(state).score)


@kernel
def safe_moves(state: Words, desk: Words, seat: int) -> int:
    return rules.safe_moves(state)


@kernel
def chart(state: Words, desk: Words, seat: int, out: Bytes) -> None:
    game = serpent_of(state)
    left, top = charts.corner(state, desk, game.head)
    charts.backdrop(desk, left, top, out)
    charts.scan(state, desk, left, top, BODY, out)
    for slot in range(game.item_count):
        item = item_at(state, game.items + slot * ITEM_SIZE)
        if item.cell != NOWHERE and state[at(GRID + item.cell)] < 0:
            out[spot(state, desk, left, top, item.cell)] = FOOD + item.kind
    for end, tile in ((tail(state), TAIL), (anchor(state, 0), HEAD)):
        for part in range(game.thickness**2 - 1, -1, -1):
            if under(state, desk, end, part) != NOWHERE:
                out[spot(state, desk, left, top, under(state, desk, end, part))] = tile
    if plan_of(desk).wake:
        charts.mark_wake(state, desk, left, top, wake(state), out)


@kernel
def planes(state: Words, desk: Words, seat: int, out: Floats) -> None:
    game, cells = serpent_of(state), serpent_of(state).cells
    for cell in range(cells):
        if state[at(GRID + cell)] > 0:
            out[BODY_PLANE * cells + cell] = 1
            out[ORDER_PLANE * cells + cell] = share(vacated_in(state, cell), game.length)
    for end, plane in ((tail(state), TAIL_PLANE), (anchor(state, 0), HEAD_PLANE)):
        for part in range(game.thickness**2):
            if under(state, desk, end, part) != NOWHERE:
                out[plane * cells + under(state, desk, end, part)] = 1
    if wake(state) != NOWHERE:
        out[WAKE_PLANE * cells + wake(state)] = 1
    for slot in range(game.item_count):
        item = item_at(state, game.items + slot * ITEM_SIZE)
        if item.cell != NOWHERE:
            plane = FOOD_PLANE if item.kind == settings.FOOD else WAKE_PLANE + item.kind
            life = book_at(state, game.book).bonus_ticks
            fresh = share(game.bonus_left if item.kind == settings.BONUS else life, life)
            out[plane * cells + item.cell] = fresh
    hungry = hunger(state)
    for cell in range(cells):
        out[at(HUNGER_PLANE * cells + cell)] = hungry


@kernel
def hunger(state: Words) -> float:
    """The share of the clock that has run."""
    game = serpent_of(state)
    return float(game.hunger / game.starve_after) if game.starve_after else 0.0


@kernel
def tail(state: Words) -> int:
    game = serpent_of(state)
    return anchor(state, game.length - game.stacked - 1)


@kernel
def under(state: Words, desk: Words, corner: int, part: int) -> int:
    """One of the cells of the square at `corner`, or NOWHERE if it hangs over the border."""
    x, y = point(state, desk, corner)
    down, right = divmod(part, serpent_of(state).thickness)
    return cell_at(state, x + right, y + down)


@kernel
def wake(state: Words) -> int:
    game = serpent_of(state)
    x, y, _, _ = edge(state, game.head, game.heading ^ 2)
    return cell_at(state, x, y)


FAMILY = Family(deal, play, heading, score, safe_moves, chart, planes, PLANE_NAMES)
