"""The compiled sensors and networks, against naive twins."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import snakery
from snakery import Brain, Move
from snakery.brains.inference import layer_outputs
from snakery.brains.network import Network, Shape
from snakery.core.moves import STEPS
from snakery.evolve import RECIPES
from snakery.rules.classic.sensors import SENSORS
from snakery.rules.classic.sensors.moves import DETOURS, detour_index

RAYS = [(x, y) for y in (-1, 0, 1) for x in (-1, 0, 1) if x or y]


@st.composite
def positions(draw):
    width, height = draw(st.sampled_from([(4, 5), (9, 9), (10, 10), (32, 7), (33, 40)]))
    changes = {"foods": draw(st.integers(1, 3)), "wrap": draw(st.booleans())}
    game = snakery.make("classic", draw(st.integers(0, 999)), width=width, height=height, **changes)
    agent = snakery.agent("floodfill", seed=0)
    for _ in range(draw(st.integers(0, 400))):
        later = game.clone()
        later.step(agent.move(game))
        if later.done:
            break
        game = later
    return game


def readings(name, game, move):
    out = np.full(len(SENSORS[name]), np.nan, np.float32)
    SENSORS[name].read(game.state, int(move), out)
    return dict(zip(SENSORS[name].labels, out.tolist(), strict=True))


def nearest_food(game):
    def gap(a, b, size):
        return min(abs(a - b), size - abs(a - b)) if game.settings.wrap else abs(a - b)

    x, y = game.head
    return min(game.food, key=lambda at: gap(at[0], x, game.width) + gap(at[1], y, game.height))


@settings(max_examples=60)
@given(positions())
def test_the_classroom_sensors(game):
    (x, y), (step_x, step_y) = game.head, STEPS[game.heading]
    rays = [{(x + n * dx, y + n * dy) for n in range(1, 50)} for dx, dy in RAYS]
    food_x, food_y = nearest_food(game)
    expected = [
        *(bool(ray & set(game.food)) for ray in rays),
        *(bool(ray & set(game.body)) for ray in rays),
        step_x * np.sign(food_x - x),
        step_y * np.sign(food_y - y),
        y / game.height,
        (game.width - 1 - x) / game.width,
        (game.height - 1 - y) / game.height,
        x / game.width,
    ]
    found = list(readings("rays", game, game.heading).values())
    assert found == pytest.approx(np.array(expected, float), abs=1e-6)


@settings(max_examples=60)
@given(positions())
def test_the_move_sensors_foresee_death_and_meals(game):
    for turn in (-1, 0, 1):
        move, after = Move((game.heading + turn) % 4), game.clone()
        after.step(move)
        sensed = readings("moves", game, move)
        assert np.isfinite(list(sensed.values())).all()
        (x, y), (step_x, step_y) = game.head, STEPS[move]
        inside = 0 <= x + step_x < game.width and 0 <= y + step_y < game.height
        assert bool(sensed["blocked"]) == (after.end == "self" or not inside)
        assert bool(sensed["meal"]) == (after.ate and inside)
        if not sensed["blocked"]:
            expected = naive_outlook(game, move)
            assert {name: sensed[name] for name in expected} == pytest.approx(expected, abs=1e-5)


def naive_outlook(game, move):
    forward, side = np.array(STEPS[move]), np.array(STEPS[(move + 1) % 4])
    here, stays = game.head + forward, {at: game.length - i for i, at in enumerate(game.body)}
    ahead, right = (int((nearest_food(game) - here) @ way) for way in (forward, side))
    reach, life = 4 / (game.width + game.height), 2 / game.length

    def stay(ahead, right):
        return stays.get(tuple(here + ahead * forward + right * side), 0)

    def wait(legs):
        route = np.cumsum([step for step, count in legs for _ in range(abs(count))], axis=0)
        return life * max([0, *(stay(*at) - tick for tick, at in enumerate(route, 2))])

    legs = [((np.sign(ahead), 0), ahead), ((0, np.sign(right)), right)]
    (x, y), loudness = here, max(3, 5 - 10 * reach)
    return {
        "food ahead": ahead * reach,
        "food to the right": right * reach,
        "tail to the right": (game.body[-1] - here) @ side * reach,
        "body's stay, left": stay(0, -1) * life,
        "body's stay, ahead": stay(1, 0) * life,
        "wait, straight first": wait(legs),
        "wait, turning first": wait(legs[::-1]),
        "lane's parity": loudness if [x % 2, y % 2, 1 - x % 2, 1 - y % 2][move] else -loudness,
    }


def test_the_detours_are_those_of_one_way_lanes():
    steps, frontier = {(0, 0): 0}, [(0, 0)]
    for x, y in frontier:
        for cell in ((x + (-1) ** y, y), (x, y + (-1) ** x)):
            if cell not in steps and max(map(abs, cell)) < 9:
                steps[cell] = steps[x, y] + 1
                frontier.append(cell)
    for x, y in product(range(-5, 6), repeat=2):
        assert steps[x, y] == abs(x) + abs(y) + DETOURS[detour_index(x), detour_index(y)]


@pytest.mark.parametrize("name", SENSORS)
def test_sensors_do_not_see_the_games_draws(name):
    game, agent = snakery.make("classic", 1, width=6, height=6), snakery.agent("hamilton")
    while not game.done:
        other = game.clone()
        other.reseed(game.ticks)
        assert readings(name, other, game.heading) == readings(name, game, game.heading)
        game.step(agent.move(game))


ACTIVATIONS = {
    "linear": lambda x: x,
    "relu": lambda x: np.maximum(x, 0),
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
}
NETWORKS = [
    *(RECIPES[name].build_network() for name in ("strong", "ga")),
    Network(SENSORS["rays"], Shape((), "linear", "sigmoid", without=("food",))),
]


@pytest.mark.parametrize("network", NETWORKS, ids=str)
@settings(max_examples=25)
@given(positions(), st.integers(0, 999), st.sampled_from([0.3, 1, 5]))
def test_a_network_agrees_with_plain_matrices(network, game, seed, size):
    brain = Brain(network, np.random.default_rng(seed).uniform(-size, size, network.genes))
    move = brain.move(game)
    layers = layer_outputs(network, brain.memory)
    moves = [(game.heading + turn) % 4 for turn in (-1, 0, 1)]
    seen = moves if network.sensors.each_move else [game.heading]
    sensed = np.array([list(readings(network.sensors.name, game, way).values()) for way in seen])
    assert np.array_equal(layers[0], sensed[:, network.inputs_used])
    for depth, weights in enumerate(network.layers(brain.genome)):
        sums = weights[0] + layers[depth].astype(float) @ weights[1:]
        expected = ACTIVATIONS[network.activations[depth][1]](sums)
        assert layers[depth + 1] == pytest.approx(expected, rel=1e-4, abs=1e-4)
    outputs = layers[-1].ravel()
    highest = np.flatnonzero(outputs == outputs.max())
    assert move == moves[highest[0] if len(highest) == 1 else 1]


def test_nothing_masks_a_fatal_move():
    network = RECIPES["strong"].build_network()
    results = snakery.run("classic", Brain(network, np.zeros(network.genes)), games=5, seed=0)
    assert results.players[0].ends == {"wall": 5}
