"""Ignores food, and goes wherever it can see furthest."""

from sneks.engine.core.action import Action
from sneks.engine.core.direction import Direction
from sneks.engine.core.snek import Snek


class CustomSnek(Snek):
    def get_next_action(self) -> Action:
        return max(Direction, key=self.look).get_action()
