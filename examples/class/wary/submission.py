"""Heads for food by ways that stay clear for a while, and keeps away from other sneks."""

from sneks.engine.core.action import Action
from sneks.engine.core.direction import Direction
from sneks.engine.core.snek import Snek

CLEAR_RUN = 6


class CustomSnek(Snek):
    def get_next_action(self) -> Action:
        others = self.occupied - set(self.body)

        def comfort(way: Direction) -> tuple[bool, bool, int]:
            step, run = self.head.get_neighbor(way), self.look(way)
            alone = all(step.get_neighbor(side) not in others for side in Direction)
            return run > 0, alone, min(run, CLEAR_RUN)

        comforts = {way: comfort(way) for way in Direction}
        best = [way for way in Direction if comforts[way] == max(comforts.values())]
        if not self.food:
            return max(best, key=self.look).get_action()
        return self.get_direction_to_destination(self.get_closest_food(), best).get_action()
