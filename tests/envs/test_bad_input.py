import numpy as np
import pettingzoo
import pytest
from gyms import id_of, make, make_vec

from snakery import InputError
from snakery.envs import SnakeParallelEnv


def refused(message):
    return pytest.raises(InputError, match=message)


@pytest.mark.parametrize(
    ("game", "keywords", "message"),
    [
        ("classic", {"observation": "plane"}, "one of planes, window, features, pixels"),
        ("classic", {"observaton": "planes"}, "Did you mean 'observation'"),
        ("classic", {"widht": 3}, "Did you mean 'width'"),
        ("classic", {"width": 1}, "out of range"),
        ("classic", {"actions": 3}, "one of absolute, relative"),
        ("classic", {"window_size": 10}, "must be odd"),
        ("classic", {"window_size": 999}, "out of range"),
        ("classic", {"observation": "pixels", "cell_pixels": 64, "width": 99}, "lower cell_pixels"),
        ("classic", {"rewards": {"deaht": 1}}, "Did you mean 'rewards.death'"),
        ("classic", {"rewards": {"food": float("nan")}}, "out of range"),
        ("classic", {"rewards": 1}, "as a dict"),
        ("classic", {"observation": "features", "sensors": "ray"}, "Did you mean 'rays'"),
        ("classic", {"opponents": ["greedy"]}, "one snake"),
        ("classic", {"position": "r d\n< l"}, "already won"),
        ("serpent", {"rewards": {"win": 1}}, "Unknown option or setting 'rewards.win'"),
        ("serpent", {"observation": "features", "sensors": "moves"}, "Unknown sensors 'moves'"),
        ("sneks", {"opponents": ["perfect"]}, "perfect plays only"),
        ("sneks", {"opponents": 3}, "int cannot play"),
        ("sneks", {"opponents": ["random"] * 200}, "too small"),
    ],
)
def test_bad_keywords(game, keywords, message):
    with refused(message):
        make(game, **keywords)
    with refused(message):
        make_vec(game, 2, **keywords)


@pytest.mark.parametrize(
    ("count", "keywords", "message"),
    [
        (0, {}, "num_envs must be"),
        (10**9, {}, "num_envs must be"),
        (2.0, {}, "num_envs must be"),
        (2, {"threads": 0}, "threads must be"),
        (2, {"max_episode_steps": 0}, "step limit must be"),
        (2, {"autoreset_mode": "never"}, "one of NextStep, SameStep, Disabled"),
        (2, {"render_mode": "video"}, "one of ansi, rgb_array, human"),
    ],
)
def test_bad_vector_keywords(count, keywords, message):
    with refused(message):
        make_vec("classic", count, **keywords)


@pytest.mark.parametrize(
    "action", [4, -1, 2**32, 2**70, 1.0, "up", None, True, [1], np.array([1]), np.float32(1)]
)
def test_a_bad_action_changes_nothing(action):
    single, shared = make("classic"), pettingzoo.make("parallel", id_of("sneks"), players=2)
    for env, given in ((single, action), (shared, {"snek_0": 0, "snek_1": action})):
        env.reset(seed=0)
        with refused("is not an action: use a whole number from 0 to 3"):
            env.step(given)
        assert env.game.ticks == 0


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize(
    ("actions", "message"),
    [
        ([0, 1, 3], "3 is not an action: use a whole number from 0 to 2"),
        ([0, 1, -1], "-1 is not an action"),
        ([0, 1, 2**32], "4294967296 is not an action"),
        (np.array([0, 1, 2**64 - 1], np.uint64), "is not an action"),
        ([0, 1], r"shape \(3,\), not \(2,\)"),
        ([[0], [1], [2]], r"shape \(3,\), not \(3, 1\)"),
        (1, r"shape \(3,\), not \(\)"),
        ([0, [1], 2], "whole numbers, not object"),
        ([0.0, 1.0, 2.0], "whole numbers, not float64"),
        ([True, False, True], "whole numbers, not bool"),
    ],
)
def test_bad_vector_actions_change_nothing(actions, message, threads):
    envs = make_vec("classic", 3, actions="relative", threads=threads)
    envs.reset(seed=0)
    with refused(message):
        envs.step(actions)
    assert [envs.game(index).ticks for index in range(3)] == [0, 0, 0]


def test_actions_may_be_any_kind_of_integer():
    envs, env = make_vec("classic", 3, wrap=True), make("classic", wrap=True)
    envs.reset(seed=0)
    env.reset(seed=0)
    frozen = np.array([1, 1, 1])
    frozen.flags.writeable = False
    strided, swapped = np.array([1, 9, 1, 9, 1])[::2], np.array([1, 1, 1], ">i8")
    for actions in (frozen, strided, swapped, np.ones(3, np.uint8), (1, 1, 1)):
        envs.step(actions)
        env.step(np.array(actions[0]))
    assert str(envs.game(0)) == str(env.game) and env.game.ticks == 5


def test_steps_out_of_turn():
    env, shared = make("classic", max_ticks=1), SnakeParallelEnv(max_cycles=1)
    envs = make_vec("classic", 2, max_ticks=1, autoreset_mode="Disabled")
    for one, action in ((env, 0), (envs, [0, 0]), (shared, dict.fromkeys(shared._seats, 0))):
        with refused("No game yet: call reset"):
            one.step(action)
        one.reset(seed=0)
        one.step(action)
        with refused("over: call reset"):
            one.step(action)


def test_other_mistakes():
    envs = make_vec("classic", 2)
    with refused("first reset is of every game"):
        envs.reset(options={"reset_mask": np.array([True, False])})
    with refused("call reset"):
        envs.game(0)
    for seed, message in ((-1, "A seed is"), (2**64 - 1, "A seed is"), ([1], "a list of 2")):
        with refused(message):
            envs.reset(seed=seed)
    envs.reset()
    with refused("must be 2 booleans"):
        envs.reset(options={"reset_mask": [0, 1]})
    with refused("record=True"):
        envs.replay(0)
    with refused("index must be"):
        envs.game(2)
    with refused("render_mode="):
        envs.render()
    with refused("A seed is"):
        make("classic").reset(seed=1.5)


def test_mistakes_on_a_shared_board():
    with refused("one snake"):
        SnakeParallelEnv("classic")
    with refused("players must be"):
        SnakeParallelEnv(players=0)
    env = SnakeParallelEnv(players=2)
    env.reset(seed=0)
    for actions, message in [
        ([0, 0], "as a dict"),
        ({"snek_0": 0}, "snek_1 is playing"),
        ({"snek_0": 0, "snek_1": 0, "snek_2": 0}, "no agent 'snek_2'"),
    ]:
        with refused(message):
            env.step(actions)


def test_a_deal_in_which_the_asteroids_find_no_room():
    env = make("space", world={"rows": 2, "columns": 9, "asteroid_count": 1})
    env.reset(seed=0)
    with refused("too small for its asteroids"):
        env.reset(seed=1)
    with refused("call reset"):
        env.step(0)
