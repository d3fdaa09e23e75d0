"""A bot for `sneks`. It goes up, whatever is in the way."""

from snakery.sneks import Action, Direction, Snek


class CustomSnek(Snek):
    def get_next_action(self) -> Action:
        # This runs before every step. The directions are UP, DOWN, LEFT and RIGHT.
        direction = Direction.UP
        return direction.get_action()
