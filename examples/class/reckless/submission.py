"""Heads straight for food, whatever is in the way."""

from sneks.engine.core.action import Action
from sneks.engine.core.snek import Snek


class CustomSnek(Snek):
    def get_next_action(self) -> Action:
        if not self.get_food():
            return Action.MAINTAIN
        return self.get_direction_to_destination(self.get_closest_food()).get_action()
