"""The base class of Sneks bots."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import Any, Generic, TypeVar, cast

from snakery.bots.faults import BotError
from snakery.bots.flood import Flood, free_rows
from snakery.bots.lookahead import copy_game
from snakery.core.moves import ACTION_CODES, MOVE_CODES, Point
from snakery.rules.sneks.bot_api.cell import OFFSETS, Action, Cell, Direction
from snakery.rules.sneks.bot_api.cell_cache import ray
from snakery.rules.sneks.bot_api.tick_view import KEY, Briefing, Rival
from snakery.rules.sneks.message_format import BODY, FOODS, NEAREST_FOOD, OCCUPIED, SUMMARY, TICK
from snakery.rules.sneks.settings import Bearing, Config, in_force

T = TypeVar("T")


class _Sense(Generic[T]):
    """An attribute that is built only in the ticks when the bot reads it."""

    def __init__(self, part: int, collect: Callable[[Any], T]) -> None:
        self.part, self.collect = part, collect

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, snek: Any, owner: type | None = None) -> T:
        if snek is None:
            return self.collect(())
        own = snek.__dict__
        if briefing := own.get(KEY):
            value = briefing.handed_out[self.name] = self.collect(briefing.read(self.part))
        else:
            value = self.collect(())
        own[self.name] = value
        return value


class Snek(ABC):
    """Subclass this as `CustomSnek`. Every cell is relative to the head, which is `Cell(0, 0)`."""

    head: Cell = Cell(0, 0)
    bearing: Bearing = Bearing(0, 0)
    body: _Sense[list[Cell]] = _Sense(BODY, list)
    food: _Sense[frozenset[Cell]] = _Sense(FOODS, frozenset)
    occupied: _Sense[frozenset[Cell]] = _Sense(OCCUPIED, frozenset)

    @abstractmethod
    def get_next_action(self) -> Action:
        """Called once a tick: which way to accelerate."""

    def get_head(self) -> Cell:
        return self.head

    def get_body(self) -> list[Cell]:
        """The snek's cells, the head first."""
        return self.body

    def get_bearing(self) -> Bearing:
        """The snek's velocity, in cells a tick."""
        return self.bearing

    def get_occupied(self) -> frozenset[Cell]:
        """The sneks and asteroids within vision range, this snek included."""
        return self.occupied

    def get_food(self) -> frozenset[Cell]:
        """All the food on the board."""
        return self.food

    def get_closest_food(self) -> Cell:
        briefing = _stock_briefing(self, "food", "get_food")
        if briefing and (nearest := briefing.words[NEAREST_FOOD - SUMMARY]) >= 0:
            return briefing.cells.numbered[nearest]
        if not (food := self.get_food()):
            raise ValueError("there is no food on the board: check self.get_food() first")
        return min(food, key=self.get_head().get_distance)

    def look(self, direction: Direction) -> int:
        """How many free cells lie that way, up to the vision range."""
        if briefing := _stock_briefing(self, "occupied", "get_occupied"):
            return briefing.words[_LOOK_INDEX[direction]]
        vision = (in_force.running or Config()).snek.vision_range
        occupied = self.get_occupied()
        for free, cell in enumerate(ray(self.get_head(), direction, vision)):
            if cell in occupied:
                return free
        return vision

    def get_direction_to_destination(
        self, destination: Cell, directions: Sequence[Direction] = tuple(Direction)
    ) -> Direction:
        """The first of `directions` whose step ends nearest to `destination`."""
        if not directions:
            raise ValueError("there are no directions to choose from: check for that first")
        head, columns, rows = self.get_head(), in_force.columns, in_force.rows
        across, up, least = columns // 2, rows // 2, math.inf
        x, y = destination.x - head.x + across, destination.y - head.y + up
        for direction in directions:  # This is spelt out, since most bots call it in every tick.
            dx, dy = OFFSETS[direction]
            dx, dy = (x - dx) % columns - across, (y - dy) % rows - up
            if (gap := dx * dx + dy * dy) < least:
                best, least = direction, gap
        return best

    # The rest are extras, which sneks-engine does not have. None calls another through `self`,
    # since an older bot may have its own method of that name.

    def get_tick(self) -> int:
        """How many ticks have been played."""
        return _briefing(self).extras()[TICK]

    def get_rivals(self) -> list[Rival]:
        """The other sneks, living or dead, that are at least partly within vision."""
        return list(_briefing(self).rivals())

    def safe_moves(self) -> list[Action]:
        """The actions whose way is clear now. MAINTAIN is listed only in a game with momentum."""
        briefing = _briefing(self)
        safe = [action for action in Action if briefing.landing(ACTION_CODES[action])]
        coasts = (in_force.running or Config()).snek.has_momentum
        return [action for action in safe if coasts or action != Action.MAINTAIN]

    def room(self, move: Action | Direction) -> int:
        """How many cells can be reached after `move`; 0 if it is not safe. Unseen ones count."""
        briefing = _briefing(self)
        if not (landing := briefing.landing(ACTION_CODES[move])):
            return 0
        if briefing.flood is None:
            landings = filter(None, map(briefing.landing, range(len(Action))))
            briefing.flood = _flood(briefing, [_point(cell) for cell in landings])
        return briefing.flood.room(_point(landing))

    def path_to(self, cell: Cell) -> list[Direction] | None:
        """The steps of a shortest way round all that it sees now, or None if there is none."""
        flood, end = _flood(_briefing(self)), _point(cell)
        if end == (0, 0):
            return []
        found = flood.path([end], (0, 0), _STEPS) if flood.is_free(end) else None
        return [_WAYS_BACK[index] for index in reversed(found[1])] if found else None

    def copy_game(self, seed: int | None = None) -> Any:
        """What it sees as a `snakery.Game`, to `clone()` and `step()`. Its own seat is `you`."""
        return copy_game(_briefing(self).fetch_game, seed)


_PUBLIC = [name for name in vars(Snek) if not name.startswith("_")]
EXTRA_METHODS = _PUBLIC[_PUBLIC.index("get_tick") :]


def _briefing(snek: Snek) -> Briefing:
    if briefing := snek.__dict__.get(KEY):
        return cast(Briefing, briefing)
    message = "It asked about the game before its first move."
    raise BotError("exception", message, "Ask in get_next_action, and not in __init__.")


def _flood(briefing: Briefing, landings: Sequence[Point] = ()) -> Flood:
    briefing.extras()  # This refuses if they are turned off.
    blocked = map(attrgetter("x", "y"), (*briefing.read(OCCUPIED), *briefing.read(BODY)))
    rows = free_rows(in_force.columns, in_force.rows, blocked)
    return Flood(rows, in_force.columns, True, landings)


def _point(cell: Cell) -> Point:
    return cell.x % in_force.columns, cell.y % in_force.rows


def overridden_senses(kind: type) -> set[str]:
    """Of `food` and `occupied`, those to which a class gives its own meaning."""

    found: dict[str, object] = {}
    for base in reversed(kind.__mro__):
        found.update(vars(base))
    changed = {name.removeprefix("get_") for name in _STOCK if found.get(name) is not _STOCK[name]}
    return {"food", "occupied"} if "head" in changed else changed


def _stock_briefing(snek: Snek, sense: str, getter: str) -> Briefing | None:
    """The briefing, or None if its summary is void since the bot replaced `sense` or its head."""
    own = snek.__dict__
    briefing: Briefing | None = own.get(KEY)
    if briefing is None or sense in briefing.overridden or getter in own or "get_head" in own:
        return None
    is_stock = own.get("head") is briefing.head and own.get(sense) is briefing.handed_out.get(sense)
    return briefing if is_stock else None


_STOCK = {
    name: vars(Snek)[name]
    for name in ("head", "get_head", "food", "get_food", "occupied", "get_occupied")
}
_STEPS, _WAYS_BACK = [*OFFSETS.values()], [way.get_opposite() for way in OFFSETS]
_LOOK_INDEX = {direction: MOVE_CODES[direction] - SUMMARY for direction in Direction}
