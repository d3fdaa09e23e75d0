"""A snek that weighs four things about each move. Its weights are badly set."""

import os

from snakery.sneks import Cell, Direction, Snek

FOOD = float(os.environ.get("FOOD", 0.3))
CLEAR = float(os.environ.get("CLEAR", 0.5))
EXITS = float(os.environ.get("EXITS", -0.5))
STRAIGHT = float(os.environ.get("STRAIGHT", 2))


class CustomSnek(Snek):
    def get_next_action(self):
        food, occupied = self.get_closest_food(), self.occupied

        def worth(direction):
            cell = Cell(0, 0).get_neighbor(direction)
            return (
                -FOOD * cell.get_distance(food)
                + CLEAR * min(self.look(direction), 5)
                + EXITS * sum(cell.get_neighbor(step) not in occupied for step in Direction)
                + STRAIGHT * (self.bearing == direction)
            )

        free = [direction for direction in Direction if self.look(direction)]
        return max(free, key=worth, default=Direction.UP)
