"""A Battlesnake that weighs five things about each step. Its weights are badly set."""

import os
import random

FOOD = float(os.environ.get("FOOD", 0.2))
EXITS = float(os.environ.get("EXITS", 0.3))
DANGER = float(os.environ.get("DANGER", 0.5))
CENTRE = float(os.environ.get("CENTRE", -0.3))
CHASE = float(os.environ.get("CHASE", 0.5))
STEPS = {"up": (0, 1), "right": (1, 0), "down": (0, -1), "left": (-1, 0)}


def move(game_state):
    board, you = game_state["board"], game_state["you"]
    width, height = board["width"], board["height"]
    taken = {(part["x"], part["y"]) for snake in board["snakes"] for part in snake["body"][:-1]}
    rivals = [snake for snake in board["snakes"] if snake["id"] != you["id"]]

    def free_steps(x, y):
        steps = {name: (x + right, y + up) for name, (right, up) in STEPS.items()}
        return {
            name: (x, y)
            for name, (x, y) in steps.items()
            if 0 <= x < width and 0 <= y < height and (x, y) not in taken
        }

    def worth(x, y):
        def gap(point):
            return abs(point["x"] - x) + abs(point["y"] - y)

        return (
            random.random()
            - FOOD * min(map(gap, board["food"]), default=0)
            + EXITS * len(free_steps(x, y))
            - DANGER
            * any(gap(one["head"]) == 1 and one["length"] >= you["length"] for one in rivals)
            - CENTRE * gap({"x": width // 2, "y": height // 2})
            - CHASE * min((gap(one["head"]) for one in rivals), default=0)
        )

    steps = free_steps(you["head"]["x"], you["head"]["y"])
    return {"move": max(steps, key=lambda name: worth(*steps[name]), default="up")}
