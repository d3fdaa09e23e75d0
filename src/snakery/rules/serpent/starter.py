"""A bot for `serpent`: score all that you can, without growing too big to turn."""

from snakery import Bot, Move, SerpentView


class MyBot(Bot):
    def move(self, view: SerpentView) -> Move:
        """Called once a tick. Type `view.` to see all that you can ask."""
        if view.pressure > 100 and view.walls:
            return view.toward(min(view.walls, key=view.distance))  # a wall trims the snake

        # This blunders into hazards. view.hits(move) tells what a move would hit. Of the moves
        # that get equally near, prefer a clear one: a snake that only dodges never eats.
        return view.toward(view.bonus or view.nearest_food)
