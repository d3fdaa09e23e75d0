"""A saved position of Serpent. Points are [x, y] from the top left."""

from typing import Annotated, Any, Literal

from msgspec import Meta, field

from snakery.core.compiler.jit import Words
from snakery.core.end_reasons import ENDS
from snakery.core.moves import MOVE_CODES, Point
from snakery.rules.position_file import (
    Count,
    LongCount,
    SavedPosition,
    cells_at,
    read_position,
    require,
    require_joined,
    write_position,
)
from snakery.rules.serpent.body import push_head, resize
from snakery.rules.serpent.settings import BONUS, KINDS, SerpentSettings
from snakery.rules.serpent.state import details_at, serpent_of
from snakery.rules.serpent.step import put_item

MAX_STACKED = 100_000
Kind = Literal["food", "bonus", "fragile", "brick", "iron", "hazard"]


class SerpentPosition(SavedPosition, kw_only=True, forbid_unknown_fields=True):
    score: Annotated[int, Meta(ge=-(10**15), le=10**15)] = 0
    hunger: LongCount = 0
    end: Literal["wall", "self", "starved", "limit", "fault"] | None = None
    heading: Literal["up", "right", "down", "left"]
    thickness: Count = 1
    body: Annotated[list[Point], Meta(min_length=1)]
    """The head first. Segments that wait on the tail repeat its point."""
    items: dict[Kind, list[Point]] = field(default_factory=dict)
    bonus_left: Count = 0
    hits: dict[Kind, LongCount] = field(default_factory=dict)
    absorbed: LongCount = 0


def position_of(game: Any) -> str:
    items = {kind: [at for at, there in game.items.items() if there == kind] for kind in KINDS}
    counts = {name: getattr(game, name) for name in ("score", "hunger", "end", "thickness")}
    return write_position(
        game,
        0,
        **counts,
        heading=str(game.heading),
        body=game.body,
        items=items,
        bonus_left=int(serpent_of(game.state).bonus_left),
        hits=game.hits,
        absorbed=game.absorbed,
    )


def lay_out(state: Words, settings: SerpentSettings) -> None:
    """Check the position in `settings`, and put it on a blank board."""
    saved, game = read_position(settings.position, SerpentPosition), serpent_of(state)
    require(saved.you == 0, "`you` must be 0")
    require(1 <= saved.thickness <= settings.max_thickness, "it is thicker than max_thickness")
    if not saved.end:
        require(not 0 < settings.starve_after <= saved.hunger, "its hunger is at starve_after")
        require(not 0 < (settings.max_ticks or 0) <= saved.tick, "its tick has reached max_ticks")
    game.ticks, game.score, game.hunger = saved.tick, saved.score, saved.hunger
    game.end, game.heading = ENDS.index(saved.end), MOVE_CODES[saved.heading]
    game.thickness = saved.thickness
    details = details_at(state, game.details)
    details.hits = [saved.hits.get(kind, 0) for kind in KINDS]  # type: ignore[call-overload]
    details.absorbed = saved.absorbed
    _lay_body(state, saved, settings)
    _lay_items(state, saved, settings)


def _lay_body(state: Words, saved: SerpentPosition, settings: SerpentSettings) -> None:
    laid = list(saved.body)
    while len(laid) > 1 and laid[-1] == laid[-2]:
        laid.pop()
    require(len(saved.body) - len(laid) <= MAX_STACKED, "too many segments wait on its tail")
    require_joined(laid, settings.width, settings.height, settings.wrap)
    cells = cells_at(laid, settings.width, settings.height)
    apart = cells[1:] if saved.end else cells  # The head may have run into the body.
    require(len(set(apart)) == len(apart), "its body crosses itself")
    for cell in reversed(cells):
        push_head(state, cell)
    resize(state, len(saved.body))


def _lay_items(state: Words, saved: SerpentPosition, settings: SerpentSettings) -> None:
    size, slot = (settings.width, settings.height), 0
    items = [
        (KINDS.index(kind), cell)
        for kind, points in saved.items.items()
        for cell in cells_at(points, *size)
    ]
    require(len({cell for _, cell in items}) == len(items), "two items lie on one cell")
    groups = {
        ("bonus",): 1,
        ("food",): settings.foods,
        ("fragile", "brick", "iron"): settings.walls,
        ("hazard",): settings.hazards,
    }
    for kinds, slots in groups.items():
        own = [(kind, cell) for kind, cell in items if KINDS[kind] in kinds]
        require(len(own) <= slots, f"its settings allow only {slots} of {', '.join(kinds)}")
        for place, (kind, cell) in enumerate(own):
            put_item(state, slot + place, kind, cell)
        slot += slots
    has_bonus = any(kind == BONUS for kind, _ in items)
    require(has_bonus == bool(saved.bonus_left), "a bonus and bonus_left must go together")
    serpent_of(state).bonus_left = saved.bonus_left
