"""A mock of Battlesnake's official site, with rules of its own that share no code with Snakery's.

Like the site, it leaves dead snakes in `board.snakes`, sends `map` as "", and does not cut shouts.
"""

import random
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

from battlesnakes import Handler, points

STEPS = {"up": (0, 1), "right": (1, 0), "down": (0, -1), "left": (-1, 0)}
CAUSES = {"wall": "wall-collision", "self": "self-collision", "body": "snake-collision"}
CAUSES |= {"head-on": "head-collision", "starvation": "out-of-health", "hazard": "hazard"}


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
    """Four snakes on 11 x 11, unless `snakes` are given. `mode` is the site's type of game."""

    def __init__(
        self, seed=0, snakes=None, food=None, hazards=(), turn=0, side=11, mode="standard"
    ):
        self.id, self.random, self.turn, self.side = f"game {seed}", random.Random(seed), turn, side
        corners = self.random.sample([(x, y) for x in (1, side - 2) for y in (1, side - 2)], 4)
        self.snakes = snakes or [
            Snake(id, [at] * 3) for id, at in zip("abcd", corners, strict=True)
        ]
        self.food = [(0, 2), (2, 10), (8, 0), (10, 8), (5, 5)] if food is None else list(food)
        self.hazards, self.mode, self.damage = list(hazards), mode, 14
        self.notes, self.safe = [], [range(side), range(side)]
        if mode == "constrictor":
            self.food = []

    @property
    def living(self):
        return [snake for snake in self.snakes if not snake.death]

    def request(self, you, with_dead=True):
        settings = {"foodSpawnChance": 15, "minimumFood": 1, "hazardDamagePerTurn": 14}
        settings["royale"] = {"shrinkEveryNTurns": 0}
        ruleset = {"name": "standard", "version": "v1.0.0", "settings": settings}
        game = {"id": self.id, "ruleset": ruleset, "timeout": 60_000, "map": "", "source": ""}
        game["map"] = "snail_mode" * (self.mode == "snail_mode")
        snakes = [snake.as_json() for snake in (self.snakes if with_dead else self.living)]
        board = {"height": self.side, "width": self.side, "snakes": snakes}
        board |= {"food": points(self.food), "hazards": points(self.hazards)}
        return {"game": game, "turn": self.turn, "board": board, "you": you.as_json()}

    def frame(self):
        def listed(cells):
            return [{"X": x, "Y": y} for x, y in cells]

        snakes = [
            {"ID": one.id, "Name": one.id.upper(), "Body": listed(one.body), "Health": one.health}
            | {"Color": f"#ff{n}080", "Latency": "timeout", "Shout": one.shout, "Author": "x"}
            | {"Death": one.death and {"Cause": CAUSES[one.death], "EliminatedBy": ""}}
            for n, one in enumerate(self.snakes)
        ]
        items = {"Food": listed(self.food), "Hazards": listed(self.hazards)}
        return items | {"Snakes": snakes, "Turn": self.turn}

    def frames(self, choose=None, last_turn=5000):
        """Play to the end."""
        frames = [self.frame()]
        while len(self.living) > (len(self.snakes) > 1) and self.turn < last_turn:
            self.play([(choose or self.careless_move)(snake) for snake in self.living])
            frames.append(self.frame())
        return frames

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
            head = _step(snake.body[0], move)
            if self.mode == "wrapped":
                head = head[0] % self.side, head[1] % self.side
            snake.body = [head, *snake.body[:-1]]
            snake.health = max(0, snake.health - 1 - self.damage * self.hazards.count(head))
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
        if self.mode == "snail_mode":
            self._leave_trails()
        if self.mode == "royale" and self.turn % 5 == 0:
            self._shrink()
        if self.mode == "constrictor":
            for snake in self.living:
                snake.health = 100
                snake.body += snake.body[-1:] * (snake.body[-1] != snake.body[-2])
        elif not self.food or self.random.random() < 0.14:
            taken = {*self.food, *(cell for snake in self.living for cell in snake.body)}
            taken |= {_step(snake.body[0], move) for snake in self.living for move in STEPS}
            cells = [(x, y) for x in range(self.side) for y in range(self.side)]
            self.food.append(self.random.choice([cell for cell in cells if cell not in taken]))

    def _leave_trails(self):
        for cell in set(self.hazards):
            self.hazards.remove(cell)
        self.hazards += [at for at in self.notes if all(at != one.body[0] for one in self.living)]
        leaving = [snake for snake in self.living if snake.body[-1] != snake.body[-2]]
        self.notes = [snake.body[-1] for snake in leaving for _ in snake.body]

    def _shrink(self):
        axis = self.random.randrange(2)
        self.safe[axis] = self.random.choice([self.safe[axis][1:], self.safe[axis][:-1]])
        cells = [(x, y) for x in range(self.side) for y in range(self.side)]
        self.hazards = [(x, y) for x, y in cells if x not in self.safe[0] or y not in self.safe[1]]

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


class SiteHandler(Handler):
    """It serves `server.frames` as the game "g-1". `server.on_get` may answer in its place."""

    def do_GET(self):
        self.server.log.append(self.path)
        url, frames = urlsplit(self.path), self.server.frames
        if self.server.on_get(self):
            return
        if url.path == "/api/games/g-1":
            self.reply({"Game": self.server.record})
        elif url.path == "/api/games/g-1/frames":
            page = frames[int(parse_qs(url.query)["offset"][0]) :][:100]
            self.reply({"count": len(page), "frames": page})
        else:
            self.reply(b"", 404)


@contextmanager
def site_server(frames, on_get=lambda handler: None, status="complete"):
    with ThreadingHTTPServer(("127.0.0.1", 0), SiteHandler) as server:
        server.frames, server.on_get, server.log = frames, on_get, []
        server.record = {"ID": "g-1", "Status": status, "Width": 11, "Height": 11}
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def _step(cell, move):
    return cell[0] + STEPS[move][0], cell[1] + STEPS[move][1]


def _distance(one, other):
    return abs(one[0] - other[0]) + abs(one[1] - other[1])
