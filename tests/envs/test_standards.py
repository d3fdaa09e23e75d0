"""The ecosystem's own checkers and wrappers, with warnings as errors."""

import copy
import pickle
import subprocess
import sys

import gymnasium
import numpy as np
import pettingzoo
import pytest
from gymnasium import wrappers
from gymnasium.utils.env_checker import check_env, data_equivalence
from gyms import OBSERVATIONS, SMALL, id_of, make, make_vec
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test, seed_test

pytestmark = pytest.mark.filterwarnings("error")
SHARED = ["sneks", "space", "toroidal"]


@pytest.mark.parametrize("observation", OBSERVATIONS)
@pytest.mark.parametrize("game", SMALL)
def test_check_env(game, observation):
    check_env(gymnasium.make(id_of(game), observation=observation).unwrapped)
    check_env(make(game, observation=observation, actions="relative"), skip_render_check=True)


@pytest.mark.parametrize("observation", OBSERVATIONS)
@pytest.mark.parametrize("game", SHARED)
def test_pettingzoo(game, observation):
    def new(kind="parallel", **keywords):
        return pettingzoo.make(kind, id_of(game), observation=observation, **keywords)

    parallel_api_test(new(), num_cycles=200)
    parallel_api_test(new(opponents="greedy", actions="relative", **SMALL[game]))
    parallel_seed_test(new, num_cycles=200)
    api_test(new("aec", **SMALL[game]), num_cycles=50)
    seed_test(lambda: new("aec", **SMALL[game]), num_cycles=50)


def test_battlesnake():
    check_env(gymnasium.make(id_of("battlesnake")).unwrapped)
    parallel_api_test(pettingzoo.make("parallel", id_of("battlesnake")))
    parallel_seed_test(lambda: pettingzoo.make("parallel", id_of("battlesnake")))
    api_test(pettingzoo.make("aec", id_of("battlesnake")), num_cycles=50)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@pytest.mark.parametrize("game", SMALL)
def test_a_copy_goes_on_as_the_original_does(game, clone):
    single = wrappers.Autoreset(make(game, render_mode="rgb_array"))
    for env in (single, make_vec(game, 5, threads=2, copy=False, render_mode="rgb_array")):
        clone(env).reset(seed=3)
        env.reset(seed=3)
        env.action_space.seed(0)
        env.step(env.action_space.sample())
        env.render()
        other = clone(env)
        for _ in range(70):
            action = env.action_space.sample()
            assert data_equivalence(env.step(action), other.step(action), exact=True)
        env.close()
        other.close()


def test_a_pettingzoo_env_can_be_pickled():
    env = pettingzoo.make("parallel", id_of("space"), opponents=["random"], **SMALL["space"])
    env.reset(seed=1)
    other = pickle.loads(pickle.dumps(env))
    while env.agents:
        actions = {name: env.action_space(name).sample() for name in env.agents}
        assert data_equivalence(env.step(actions), other.step(actions), exact=True)


def test_a_pickle_works_in_another_process(tmp_path):
    """Where its opponents' code has other addresses."""
    env = make("sneks")
    env.reset(seed=5)
    script = "import pickle, sys; env = pickle.load(sys.stdin.buffer); env.step(1); print(env.game)"
    shown = subprocess.check_output([sys.executable, "-c", script], input=pickle.dumps(env))
    env.step(1)
    assert shown.decode().split() == str(env.game).split()


@pytest.mark.filterwarnings("ignore:.*multi-threaded.*fork:DeprecationWarning")
@pytest.mark.parametrize("game", ["classic", "serpent", "space"])
def test_async_vector_env(game):
    ours, theirs = make_vec(game, 2), make_vec(game, 2, vectorization_mode="async")
    assert data_equivalence(ours.reset(seed=1), theirs.reset(seed=1), exact=True)
    for _ in range(80):
        actions = ours.action_space.sample()
        assert data_equivalence(ours.step(actions), theirs.step(actions), exact=True)
    theirs.close()


def test_standard_wrappers():
    env = gymnasium.make(id_of("classic"), observation="pixels", wrap=True, max_episode_steps=7)
    env = wrappers.FrameStackObservation(wrappers.GrayscaleObservation(env), 4)
    env = wrappers.RecordEpisodeStatistics(wrappers.NormalizeReward(wrappers.Autoreset(env)))
    env.reset(seed=0)
    for _ in range(7):
        observation, _, terminated, truncated, info = env.step(1)
    assert observation.shape == (4, 80, 80) and observation.any()
    assert (terminated, truncated, info["episode"]["l"]) == (False, True, 7)

    frames = gymnasium.make(id_of("classic"), render_mode="rgb_array_list")
    frames.reset(seed=0)
    frames.step(0)
    assert not np.array_equal(*frames.render())


def test_standard_vector_wrappers():
    def results(mode):
        envs = wrappers.vector.RecordEpisodeStatistics(
            make_vec("classic", 6, vectorization_mode=mode)
        )
        envs = wrappers.vector.NormalizeObservation(wrappers.vector.FlattenObservation(envs))
        envs = wrappers.vector.DictInfoToList(wrappers.vector.NormalizeReward(envs))
        envs.reset(seed=2)
        for actions in np.random.default_rng(0).integers(4, size=(60, 6)):
            *arrays, infos = envs.step(actions)
            yield arrays, [info["episode"]["r"] for info in infos if "episode" in info]

    ours = list(results(None))
    assert data_equivalence(ours, list(results("sync")), exact=True)
    assert any(returns for _, returns in ours)


def test_without_the_extra_the_import_gives_the_install_command():
    script = "import sys; sys.modules['pettingzoo'] = None; import snakery.envs"
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert 'pip install ".[envs]"' in run.stderr
