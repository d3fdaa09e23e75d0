"""A bot for `sneks` that plays the next few ticks out, every way, on a copy of the game."""

from snakery.sneks import Action, Snek

DEPTH, DEATH = 3, -100


class CustomSnek(Snek):
    def get_next_action(self):
        game, safe = self.copy_game(), self.safe_moves()
        moves = [move for move in safe if self.room(move) > 2 * len(self.body)] or safe
        if moves and self.food:  # Of moves that are worth the same, `max` takes the first.
            nearest = self.get_closest_food()
            moves.sort(key=lambda move: self.head.get_neighbor(move).get_distance(nearest))
        return max(moves, key=lambda move: value(game, move, DEPTH), default=Action.UP)


def value(game, move, depth):
    """What `move` and the best moves after it are worth, if every rival keeps going as it is."""
    me, after = game.you, game.clone()
    after.step([move if seat == me else "maintain" for seat in range(game.seats)])
    if not after.alive[me]:
        return DEATH * depth
    meal = depth if after.bodies[me][0] in game.food else 0
    if depth == 1 or after.done:
        return meal
    return meal + max(value(after, way, depth - 1) for way in ("up", "right", "down", "left"))
