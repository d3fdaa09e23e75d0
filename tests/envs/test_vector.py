import gc
import multiprocessing

import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from gyms import OBSERVATIONS, SMALL, make_vec
from hypothesis import example, given
from hypothesis import strategies as st

from snakery.core import seeding
from snakery.core.seeds import MAX_SEED, derive
from snakery.envs import SnakeVectorEnv


def assert_same(ours, theirs):
    assert data_equivalence(ours, theirs, exact=True), (ours, theirs)


def pair(game, count, mode=AutoresetMode.NEXT_STEP, threads=1, **keywords):
    ours = make_vec(game, count, autoreset_mode=mode, threads=threads, **keywords)
    sync = {"vectorization_mode": "sync", "vector_kwargs": {"autoreset_mode": mode}}
    theirs = make_vec(game, count, **sync, **keywords)
    assert type(ours) is SnakeVectorEnv and type(theirs) is SyncVectorEnv
    assert ours.metadata["autoreset_mode"] is mode
    return ours, theirs


def play_both(ours, theirs, steps):
    """Returns how many episodes ended."""
    episodes = 0
    ours.action_space.seed(0)
    for _ in range(steps):
        actions = ours.action_space.sample()
        result = ours.step(actions)
        assert_same(result, theirs.step(actions))
        over = result[2] | result[3]
        episodes += over.sum()
        if ours.autoreset_mode is AutoresetMode.DISABLED and over.any():
            assert_same(*(envs.reset(options={"reset_mask": over}) for envs in (ours, theirs)))
    return episodes


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("observation", OBSERVATIONS)
@pytest.mark.parametrize("game", SMALL)
def test_it_returns_what_sync_vector_env_does(game, observation, mode):
    ours, theirs = pair(game, 3, mode, observation=observation)
    for space in ("observation_space", "action_space", "single_observation_space"):
        assert getattr(ours, space) == getattr(theirs, space)
    assert_same(ours.reset(seed=11), theirs.reset(seed=11))
    assert play_both(ours, theirs, 65) >= 3


@pytest.mark.parametrize("threads", [1, 3, 200])
def test_many_games_on_threads_with_a_step_limit(threads):
    keywords = {"actions": "relative", "max_episode_steps": 4, "position": ". . r > .\n. . . . ."}
    ours, theirs = pair("classic", 150, threads=threads, **keywords)
    assert_same(ours.reset(seed=0), theirs.reset(seed=0))
    assert play_both(ours, theirs, 12) > 300
    ours.close()


def test_games_that_outgrow_the_cache():
    ours, theirs = pair("classic", 40, observation="window", width=100, height=100)
    assert_same(ours.reset(seed=0), theirs.reset(seed=0))
    assert play_both(ours, theirs, 32) >= 40


def test_seeds_in_a_list_and_resets_of_some_games():
    ours, theirs = pair("sneks", 3)
    mask = np.array([True, False, True])
    for seed, options in [([5, 5, MAX_SEED], {}), (None, {}), ([7, 8, None], {"reset_mask": mask})]:
        assert_same(*(envs.reset(seed=seed, options=dict(options)) for envs in (ours, theirs)))
        play_both(ours, theirs, 5)


def test_unseeded_games_differ():
    envs = [make_vec("classic", 50) for _ in range(2)]
    for one in envs:
        one.reset()
    assert len({one.game(index).seed for one in envs for index in range(50)}) == 100


@pytest.mark.parametrize("count", [2, 400])
@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_what_it_returned_stays_as_it_was(count, mode):
    envs, kept = make_vec("classic", count, autoreset_mode=mode), []
    envs.reset(seed=0)
    for step in range(40):
        observations, *rest, infos = envs.step(envs.action_space.sample())
        holds = [observations, observations[1, 1:], memoryview(observations[1]), None]
        arrays = [holds[step % 4], *rest, infos["action_mask"], infos["score"], infos["end"]]
        kept += [(array, np.array(array)) for array in arrays if array is not None]
        del observations, holds, arrays
    assert all(np.array_equal(array, copy) for array, copy in kept)


def test_large_observations_that_were_let_go_take_no_new_memory():
    envs, twin = make_vec("classic", 400), make_vec("classic", 400, copy=False)
    envs.reset(seed=0)
    first, _ = twin.reset(seed=0)
    places = set()
    gc.disable()
    try:
        for _ in range(20):
            actions = envs.action_space.sample()
            observations = envs.step(actions)[0]
            assert twin.step(actions)[0] is first and np.array_equal(observations, first)
            places.add(observations.ctypes.data)
            observations[:] = 7
    finally:
        gc.enable()
    assert len(places) == 2


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_threads_work_in_a_forked_child():
    envs = make_vec("classic", 4, threads=2)
    envs.reset(seed=0)
    child = multiprocessing.get_context("fork").Process(target=envs.step, args=([0] * 4,))
    child.daemon = True
    child.start()
    child.join(60)
    assert child.exitcode == 0


@given(st.integers(0, 19).flatmap(lambda digits: st.integers(0, 10**digits)))
@example(MAX_SEED)
def test_the_compiled_hash_is_the_one_that_seeds_any_game(seed):
    assert seeding.rules_stream(np.uint64(seed)) == derive(seed, "rules")
