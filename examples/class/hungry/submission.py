"""Heads for the nearest food, and steps round what is right in front of it."""

from sneks.engine.core.action import Action
from sneks.engine.core.direction import Direction
from sneks.engine.core.snek import Snek


class CustomSnek(Snek):
    def get_next_action(self) -> Action:
        free = [way for way in Direction if self.head.get_neighbor(way) not in self.occupied]
        if not free:
            return Action.MAINTAIN
        if not self.food:
            return free[0].get_action()
        return self.get_direction_to_destination(self.get_closest_food(), free).get_action()
