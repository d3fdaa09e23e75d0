"""A mock of Battlesnake's official site, with rules of its own that share no code with Snakery's.

Like the site, it leaves dead snakes in `board.snakes`, sends `map` as "", and does not cut shouts.
"""

import random
from dataclasses import dataclass

from battlesnakes import points

STEPS = {"up": (0, 1), "right": (1, 0), "down": (0, -1), "left": (-1, 0)}


@dataclass(eq=False)
class Snake:
    id: str
    body: list
    health: int = 100
    shout: str = ""
    death: str | None = None

    def as_json(self):
        said = {"id": self.id, "name": self.id, "latency": "7", "shout": self.shout, "squad": ""}
        body, look = points(self.body), {"color": "", "head": "", "tail": ""}
        shape = {"health": self.health, "body": body, "head": body[0], "length": len(body)}
        return said | shape | {"customizations": look}


class SiteGame:
    """Four snakes on 11 x 11, unless `snakes` are given."""

    def __init__(self, seed=0, snakes=None, food=None, hazards=(), turn=0, side=11):
        self.id, self.random, self.turn, self.side = f"game {seed}", random.Random(seed), turn, side
        corners = self.random.sample([(1, 1), (1, 9), (9, 1), (9, 9)], 4)
        self.snakes = snakes or [
            Snake(id, [at] * 3) for id, at in zip("abcd", corners, strict=True)
        ]
        self.food = [(0, 2), (2, 10), (8, 0), (10, 8), (5, 5)] if food is None else list(food)
        self.hazards = list(hazards)

    @property
    def living(self):
        return [snake for snake in self.snakes if not snake.death]

    def request(self, you, with_dead=True):
        settings = {"foodSpawnChance": 15, "minimumFood": 1, "hazardDamagePerTurn": 14}
        settings["royale"] = {"shrinkEveryNTurns": 0}
        ruleset = {"name": "standard", "version": "v1.0.0", "settings": settings}
        game = {"id": self.id, "ruleset": ruleset, "timeout": 60_000, "map": "", "source": ""}
        snakes = [snake.as_json() for snake in (self.snakes if with_dead else self.living)]
        board = {"height": self.side, "width": self.side, "snakes": snakes}
        board |= {"food": points(self.food), "hazards": points(self.hazards)}
        return {"game": game, "turn": self.turn, "board": board, "you": you.as_json()}

    def careless_move(self, snake):
        """It mostly avoids walls and bodies, so that snakes grow and die in every way."""
        taken = {cell for one in self.living for cell in one.body[:-1]}
        ahead = {move: _step(snake.body[0], move) for move in STEPS}
        free = [move for move, cell in ahead.items() if self._holds(cell) and cell not in taken]
        if not free or self.random.random() < 0.03:
            return self.random.choice(list(STEPS))
        if self.food and self.random.random() < 0.6:
            return min(free, key=lambda move: min(_distance(ahead[move], f) for f in self.food))
        return self.random.choice(free)

    def play(self, moves):
        """`moves` has one for each living snake."""
        self.turn += 1
        for snake, move in zip(self.living, moves, strict=True):
            snake.body = [head := _step(snake.body[0], move), *snake.body[:-1]]
            snake.health = max(0, snake.health - 1 - 14 * self.hazards.count(head))
            if head in self.food:
                snake.health, snake.body = 100, [*snake.body, snake.body[-1]]
        self.food = [at for at in self.food if all(at != one.body[0] for one in self.living)]
        for snake in self.living:
            if not snake.health:
                snake.death = "hazard" if snake.body[0] in self.hazards else "starvation"
            elif not self._holds(snake.body[0]):
                snake.death = "wall"
        for snake, death in [(snake, self._collision(snake)) for snake in self.living]:
            snake.death = death
        if not self.food or self.random.random() < 0.14:
            taken = {*self.food, *(cell for snake in self.living for cell in snake.body)}
            cells = [(x, y) for x in range(self.side) for y in range(self.side)]
            self.food.append(self.random.choice([cell for cell in cells if cell not in taken]))

    def _collision(self, snake):
        head, rivals = snake.body[0], [one for one in self.living if one is not snake]
        if head in snake.body[1:]:
            return "self"
        if any(head in one.body[1:] for one in rivals):
            return "body"
        if any(head == one.body[0] and len(one.body) >= len(snake.body) for one in rivals):
            return "head-on"
        return None

    def _holds(self, cell):
        return min(cell) >= 0 and max(cell) < self.side


def _step(cell, move):
    return cell[0] + STEPS[move][0], cell[1] + STEPS[move][1]


def _distance(one, other):
    return abs(one[0] - other[0]) + abs(one[1] - other[1])
