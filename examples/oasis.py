"""A Battlesnake variant: the middle of the board grows food, and long snakes get hungry sooner.

snakery run examples/oasis.py:Oasis tactician:level=1 floodfill --games 20
"""

from snakery.kernels import board_of
from snakery.rules.battlesnake import variants as v


class Oasis(v.Variant):
    """Food grows in a ring of hazards, and a snake loses 1 more health for every 5 segments."""

    @staticmethod
    def set_up(state):
        x, y = board_of(state).width // 2, board_of(state).height // 2
        for right, up in ((0, 1), (1, 0), (0, -1), (-1, 0)):
            v.set_hazards(state, v.cell_at(state, x + right, y + up), 2)

    @staticmethod
    def after_turn(state):
        if v.turn_of(state) % 10 == 0:
            x, y = board_of(state).width // 2, board_of(state).height // 2
            v.add_food(state, v.cell_at(state, x, y))
        for seat in range(v.seats_of(state)):
            snake = v.snake_in(state, seat)
            v.set_health(state, seat, snake.health - snake.length // 5)
