"""The state of a Serpent game: a header, three layers over the board, the body's ring, the items.

A grid word is COVER times the segments over the cell, less 1 if an item lies there: a snake that
thickens can cover an item without hitting it. The second layer holds 1 + the item's slot, and the
third the serial number of the newest segment over the cell.

The ring holds each segment's anchor, its top left cell. `stacked` more segments lie on the tail.
"""

import numpy as np

from snakery.core.compiler.jit import Words, kernel
from snakery.core.compiler.records import layout, reader, size_of
from snakery.core.grid import BOARD, GRID, NOWHERE
from snakery.rules.serpent.settings import ABSENT, KINDS, SerpentSettings

COVER = 2
SERIALS = 1 << 30

SERPENT = layout(
    BOARD,
    max_ticks=np.int64,
    score=np.int64,
    hunger=np.int64,  # ticks since the last food or bonus
    starve_after=np.int32,
    start_length=np.int32,
    slots=np.int32,  # where the layer of item slots starts
    serials=np.int32,
    ring=np.int32,
    items=np.int32,
    details=np.int32,
    item_count=np.int32,
    head=np.int32,
    head_slot=np.int32,
    serial=np.int32,  # of the head
    heading=np.int32,
    length=np.int32,
    stacked=np.int32,
    thickness=np.int32,
    covered=np.int32,  # cells under the snake
    bonus_left=np.int32,  # ticks until the bonus expires
    missing=np.int32,  # foods, walls and hazards that wait for a cell
    changes=np.int32,  # counts each item that comes or goes
    end=np.int32,
)
DETAILS = layout(
    bonus_chance=np.float64,
    fragile_odds=np.float64,
    brick_odds=np.float64,
    absorbed=np.int64,  # segments that could not be trimmed, since the length is at least 1
    hits=(np.int64, len(KINDS)),
    points=(np.int32, len(KINDS)),
    segments=(np.int32, len(KINDS)),
    foods=np.int32,
    walls=np.int32,
    max_thickness=np.int32,
    clearance=np.int32,
    bonus_ticks=np.int32,
)
"""The settings that a tick seldom needs, and the counts of what the snake has hit."""
ITEM = layout(kind=np.int32, cell=np.int32)
"""Slot 0 is the bonus; the foods, walls and hazards follow."""

serpent_of, details_at, item_at = reader(SERPENT), reader(DETAILS), reader(ITEM)
ITEM_SIZE = size_of(ITEM)


def blank(settings: SerpentSettings) -> Words:
    cells, count = settings.width * settings.height, 1 + settings.foods + settings.walls
    count += settings.hazards
    items = GRID + 4 * cells + 2
    state = np.zeros(items + count * ITEM_SIZE + size_of(DETAILS), np.int32)
    game = serpent_of(state)
    game.width, game.height, game.cells = settings.width, settings.height, cells
    game.wrap, game.starve_after = settings.wrap, settings.starve_after
    game.max_ticks, game.thickness = settings.max_ticks or 0, settings.start_thickness
    game.start_length = settings.start_length
    game.slots, game.serials, game.ring = GRID + cells, GRID + 2 * cells, GRID + 3 * cells
    game["items"], game.item_count, game.missing = items, count, count - 1
    game.details = items + count * ITEM_SIZE
    item_table(state)[:] = (ABSENT, NOWHERE)
    details = details_at(state, game.details)
    details.points = [effect.points for effect in settings.effects]
    details.segments = [effect.segments for effect in settings.effects]
    details.fragile_odds, details.brick_odds = settings.fragile.odds, settings.brick.odds
    for name in ("bonus_chance", "foods", "walls", "max_thickness", "clearance", "bonus_ticks"):
        details[name] = getattr(settings, name)
    return state


def item_table(state: Words) -> np.ndarray:
    game = serpent_of(state)
    return state[game["items"] : game["details"]].view(ITEM)


def body_cells(state: Words) -> Words:
    """The anchors, the head first."""
    game = serpent_of(state)
    back = np.minimum(np.arange(game.length), game.length - game.stacked - 1)
    return np.asarray(state[game.ring + (game.head_slot - back) % (game.cells + 2)])


@kernel
def anchor(state: Words, index: int) -> int:
    """The top left cell of a segment, where 0 is the head."""
    game = serpent_of(state)
    slot = game.head_slot - index
    return int(state[game.ring + (slot + game.cells + 2 if slot < 0 else slot)])


@kernel
def kind_on(state: Words, cell: int) -> int:
    """The kind of the item on a cell, or ABSENT."""
    game = serpent_of(state)
    slot = state[game.slots + cell]
    return item_at(state, game.items + (slot - 1) * ITEM_SIZE).kind if slot else ABSENT


@kernel
def vacated_in(state: Words, cell: int) -> int:
    """How many segments have to leave the tail before the snake no longer covers `cell`."""
    game = serpent_of(state)
    if state[GRID + cell] <= 0:
        return 0
    return int(game.length - (game.serial - state[game.serials + cell]) % SERIALS)
