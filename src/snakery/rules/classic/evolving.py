"""What evolution knows of classic Snake: its recipes, and positions to try sensors on."""

import random
from collections.abc import Iterator
from typing import Any

from snakery.rules.spec import GameSpec

TEN_BY_TEN = {"width": 10, "height": 10}

STRONG = {
    "summary": "A small scorer of moves, tuned by CMA-ES until it fills the board.",
    "generations": 400,
    "game": TEN_BY_TEN,
    "sensors": "moves",
    "network": {"hidden": (4,)},
    "fitness": ("FillQuickly", {}),
    "optimiser": ("Cma", {}),
    "games": 2,
    "more_games": 1,
    "on_odd_boards": (
        # One-way lanes cannot cover an odd x odd board, and a snake that keeps to them gets stuck
        # at about 85% of it. So the last cells count for most.
        ("network.without", ("lanes",)),
        ("fitness.steepness", 6),
        # Slow snakes would slow training down, but the fastest ones would lose games.
        ("fitness.haste_from", 0),
        ("fitness.easy_pace", 0.3),
        # The last losses are rare, and show only in many games of each snake.
        ("optimiser.population", 96),
        ("optimiser.survivors", 0.3),
        ("more_games", 5),
    ),
}
GA = {
    "summary": "The classroom genetic algorithm.",
    "generations": 1000,
    "game": {"width": 20, "height": 20, "start_length": 5, "starve_after": 50},
    "sensors": "rays",
    "network": {"hidden": (18, 10), "activation": "sigmoid", "output": "relu"},
    "fitness": ("Classroom", {}),
    "optimiser": ("Genetic", {}),
    "common_seeds": False,
    "validation_games": 200,
}
GENERAL = {
    "generations": 200,
    "game": TEN_BY_TEN,
    "fitness": ("FillQuickly", {"steepness": 6, "haste_from": 0, "easy_pace": 0.15}),
    "optimiser": ("Strategy", {}),
    "cut_off": None,
    "validation_games": 4000,
    "test_games": 1000,
}
RECIPES = {"strong": STRONG, "ga": GA, "general": GENERAL}


def sample_positions(spec: GameSpec, width: int, height: int, count: int) -> Iterator[Any]:
    """The states and headings of a snake that mostly heads for the food, and sometimes strays."""
    draws, game = random.Random(1), None
    for number in range(count):
        if game is None or game.done:
            game = spec.new(spec.settings({"width": width, "height": height}), number)
        head, heading, _ = spec.kernels.snake(game.state, 0)
        yield game.state.copy(), heading
        food, body = spec.kernels.nearest_food(game.state, head), game.figures([""])[0].cells
        (y, x), (food_y, food_x) = divmod(head, width), divmod(food, width)
        costs = [
            10 * (b * width + a in body or not (0 <= a < width and 0 <= b < height))
            + abs(a - food_x)
            + abs(b - food_y)
            + 3 * draws.random()
            for a, b in ((x, y - 1), (x + 1, y), (x, y + 1), (x - 1, y))
        ]
        game.step(costs.index(min(costs)))
