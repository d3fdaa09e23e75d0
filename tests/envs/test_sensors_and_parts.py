"""The same sensors in environments and in evolution, alone and combined."""

import json
import pickle

import numpy as np
import pytest
from support import SETUPS

import snakery
from snakery import Batch, InputError
from snakery.brains.hand_set import hand_set_brain
from snakery.brains.inference import layer_outputs
from snakery.envs import SnakeEnv
from snakery.evolve import Sensors
from snakery.evolve.recipes import recipe_named
from snakery.rules.battlesnake.state import snake_at
from snakery.rules.observing.options import Options
from snakery.rules.observing.sensors import sensors_named
from snakery.settings import configure, values


def read(state, seat, move, out):
    out[0], out[1] = snake_at(state, seat).health, move


FED = Sensors(read, ["health", "move"], each_move=True, name="fed", game="battlesnake")
OPTIONS = {"observation": ["window", "features"], "sensors": ["general", "health", FED]}


@pytest.fixture
def batch():
    batch = Batch("battlesnake", 2, seed=0, **SETUPS["battlesnake"])
    for _ in range(3):
        batch.step(batch.safe_moves().argmax(axis=2))
    return batch


def test_a_list_gives_its_parts_side_by_side_and_shows_health(batch):
    env = SnakeEnv("battlesnake", opponents=["random"] * 2, width=7, height=7, **OPTIONS)
    seen, parts = batch.observe(**OPTIONS)[0], env.observation_parts
    assert list(parts) == ["window", "general", "health", "fed"]
    assert seen.shape[2:] == env.observation_space.shape == (121 + 3 * 55 + 2 + 6,)
    assert seen[0, 0] in env.observation_space
    columns, shape = parts["window"]
    window = batch.observe(observation="window")[0]
    assert np.array_equal(seen[..., columns].reshape(2, 3, *shape), window)
    health = [game.health for game in batch]
    assert np.allclose(seen[..., parts["health"].columns][..., 0] * 100, health)
    assert seen[..., parts["fed"].columns][..., 2].tolist() == health


def test_a_learner_is_shown_what_a_brain_reads(batch, tmp_path):
    joined = sensors_named(OPTIONS["sensors"], "battlesnake")
    hand_set_brain(joined, {"fatal": -1}).save(tmp_path / "joined.brain")
    brain = snakery.Brain.load(tmp_path / "joined.brain", FED)
    brain.move(batch[1], 2)
    general, health, fed = np.split(batch.observe(**OPTIONS)[0][1, 2, 121:], [-8, -6])
    expected = np.hstack([general.reshape(3, -1), [health] * 3, fed.reshape(3, -1)])
    assert np.array_equal(layer_outputs(brain.network, brain.memory)[0], expected)
    assert expected[:, :-4].any()


@pytest.mark.parametrize(("game", "sensors"), [("space", "rays"), ("classic", "rays+general")])
def test_a_recipe_takes_any_set_that_an_env_does(game, sensors):
    network = recipe_named("general", game).changed({"sensors": sensors}).build_network()
    assert network.sensors.name == sensors
    assert network.sensors.built_in
    assert pickle.loads(pickle.dumps(network)) == network


@pytest.mark.parametrize("observation", ["window+features", ["Window", "features"]])
def test_options_are_plain_data(observation):
    options = configure(Options(), {"observation": observation, "sensors": ["general"]})
    assert (options.observation, options.sensors) == (("window", "features"), "general")
    assert {options} == {configure(Options(), json.loads(json.dumps(values(options))))}


def allocates(state, seat, move, out):
    out[0] = len({})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"observation": ["window", "window"]}, "only once"),
        ({"observation": []}, "must be one of"),
        ({"observation": [["window"]]}, "must be one of"),
        ({"sensors": 3}, "must be a name"),
        ({"sensors": "mine.py:nose"}, "Unknown sensors"),
        ({"sensors": sensors_named("rays")}, "read classic, not battlesnake"),
        ({"sensors": Sensors(allocates, ["a"], game="battlesnake")}, "cannot be compiled"),
    ],
)
def test_mistakes_are_named(batch, options, message):
    with pytest.raises(InputError, match=message):
        batch.observe(**options)
