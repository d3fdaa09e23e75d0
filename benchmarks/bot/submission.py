"""The bot that both engines are timed with: the nearest food, or else the longest view."""

from sneks.engine.core.action import Action
from sneks.engine.core.direction import Direction
from sneks.engine.core.snek import Snek


class CustomSnek(Snek):
    def get_next_action(self):
        ways = []
        for way in Direction:
            if self.get_head().get_neighbor(way) not in self.get_occupied():
                ways.append(way)
        if ways and self.get_food():
            return self.get_direction_to_destination(self.get_closest_food(), ways).get_action()
        return max(ways, key=self.look).get_action() if ways else Action.UP
