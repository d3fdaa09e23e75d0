"""What the tests of the environments share."""

import gymnasium
import numpy as np

import snakery.envs  # noqa: F401

OBSERVATIONS = ["planes", "window", "features", "pixels"]
SMALL_WORLD = {"rows": 12, "columns": 15}
SMALL = {
    "classic": {"width": 6, "height": 5, "max_ticks": 30},
    "serpent": {
        **{"width": 14, "height": 12, "walls": 8, "clearance": 2},
        **{"bonus_chance": 0.2, "max_ticks": 60},
    },
    "sneks": {
        **{"world": SMALL_WORLD | {"food_count": 12}, "snek": {"vision_range": 4}},
        "turn_limit": 40,
    },
    "space": {
        **{"world": SMALL_WORLD | {"asteroid_count": 3}, "snek": {"vision_range": 5}},
        "turn_limit": 30,
    },
    "toroidal": {"world": SMALL_WORLD, "snek": {"vision_range": 6}, "turn_limit": 25},
}
"""Settings under which each game soon ends, in all of its ways."""


def id_of(game):
    return f"snakery/{game.title()}-v0"


def make(game, **keywords):
    return gymnasium.make(id_of(game), **SMALL[game] | keywords).unwrapped


def make_vec(game, count, **keywords):
    return gymnasium.make_vec(id_of(game), count, **SMALL[game] | keywords)


def wander(env, steps, seed=0, care=0.9):
    """Yield the game before and after each step, with what it returned. Episodes follow on."""
    lots = np.random.default_rng(seed)
    _, info = env.reset(seed=seed)
    for _ in range(steps):
        choices = info["action_mask"] | (lots.random() > care)
        before, action = env.game, lots.choice(np.flatnonzero(choices))
        result = *_, terminated, truncated, info = env.step(action)
        yield before, action, env.game, result
        if terminated or truncated:
            _, info = env.reset()
