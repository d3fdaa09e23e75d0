"""Heads for food, but not into a dead end."""

from sneks.engine.core.action import Action
from sneks.engine.core.cell import Cell
from sneks.engine.core.direction import Direction
from sneks.engine.core.snek import Snek

ENOUGH = 30


class CustomSnek(Snek):
    def get_next_action(self) -> Action:
        room = {way: self.room_from(self.head.get_neighbor(way)) for way in Direction}
        roomiest = [way for way in Direction if room[way] == max(room.values())]
        if not self.food:
            return max(roomiest, key=self.look).get_action()
        return self.get_direction_to_destination(self.get_closest_food(), roomiest).get_action()

    def room_from(self, start: Cell) -> int:
        """How many free cells can be reached from `start`, counting no further than ENOUGH."""
        seen, waiting = set(), [start]
        while waiting and len(seen) < ENOUGH:
            cell = waiting.pop()
            if cell not in seen and cell not in self.occupied:
                seen.add(cell)
                waiting += [cell.get_neighbor(way) for way in Direction]
        return len(seen)
