"""A bot for `classic`. It goes straight on, until it hits the wall."""

from snakery import Bot, Move, View


class MyBot(Bot):
    def move(self, view: View) -> Move:
        # This runs before every step. The moves are Move.UP, Move.DOWN, Move.LEFT and Move.RIGHT.
        move = view.heading
        return move
