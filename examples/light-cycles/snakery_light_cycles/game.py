"""Light cycles as a Python object."""

from snakery import Game

from .state import blank, trail_of


class LightCyclesGame(Game):
    hides_nothing = True  # Bots may look ahead on copies of it.

    def blank_state(self):
        return blank(self.settings.width, self.settings.height, self.settings.wrap, self.seats)

    def figures(self, names):
        return [
            self.snake_figure(seat, name, trail_of(self.state, seat))
            for seat, name in enumerate(names)
        ]
