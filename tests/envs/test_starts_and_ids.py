"""Episodes that start at positions, and the ids by which a recurrent policy tells them apart."""

import pickle

import numpy as np
import pytest
from support import SETUPS

import snakery
from snakery import Batch, InputError
from snakery.envs import Policy, SnakeEnv, SnakeParallelEnv, SnakeVectorEnv, make_parallel_vec


def position_of(name, ticks=3, **changes):
    game = snakery.make(name, 7, **SETUPS[name] | changes)
    for _ in range(ticks):
        game.play_codes([game.safe_moves(seat)[0] for seat in range(game.seats)])
    return game.position()


class First(snakery.Agent):
    def move(self, game, seat=0):
        return (game.safe_moves(seat) or [0])[0]


def keywords_of(name):
    keywords = dict(SETUPS[name])
    if rivals := keywords.pop("players", 1) - 1:
        keywords["opponents"] = [First(), *["floodfill"] * (rivals - 1)]
    return keywords


@pytest.mark.parametrize("name", ["classic", "serpent", "sneks", "battlesnake"])
def test_an_episode_at_a_position_is_that_of_an_env_made_there(name):
    position, keywords = position_of(name), keywords_of(name)
    env, there = SnakeEnv(name, **keywords), SnakeEnv(name, position=position, **keywords)
    usual = env.reset(seed=1)[0]
    env.step(0)
    ours, theirs = env.reset(seed=2, options={"position": position}), there.reset(seed=2)
    for _ in range(10):
        np.testing.assert_equal(ours, theirs)
        if any(ours[2:4]):
            break
        action = ours[-1]["action_mask"].argmax()
        ours, theirs = env.step(action), there.step(action)
    assert env.game.settings.position
    env.reset(options={"position": position_of(name, 1)})
    assert np.array_equal(env.reset(seed=1)[0], usual)
    assert not env.game.settings.position
    replay, expected = env.replay(), there.replay()
    assert replay.settings["position"] == expected.settings["position"]
    assert replay.checksums == expected.checksums


@pytest.mark.parametrize(("name", "limit"), [("classic", "max_ticks"), ("sneks", "turn_limit")])
def test_a_position_is_played_by_the_envs_settings(name, limit):
    keywords = {key: value for key, value in keywords_of(name).items() if key != limit}
    env = SnakeEnv(name, **keywords)
    env.reset(options={"position": position_of(name, **{limit: 77})})
    assert getattr(env.game.settings, limit) == getattr(env.game.spec.defaults, limit)


def test_games_that_are_under_way_go_on_when_a_larger_position_comes():
    """A Sneks position has a longer state than a dealt game."""
    keywords, position = keywords_of("sneks"), position_of("sneks")
    envs, twin = (SnakeVectorEnv("sneks", 3, **keywords) for _ in range(2))
    for one in (envs, twin):
        one.step(one.reset(seed=0)[1]["action_mask"].argmax(axis=1))
    options = {"position": [position, None, position], "reset_mask": np.array([True, True, False])}
    envs.reset(options=options)
    assert [bool(envs.game(game).settings.position) for game in range(3)] == [True, False, False]
    copy = pickle.loads(pickle.dumps(envs))
    for tick in range(20):
        seen, copied, expected = (one.step([tick // 3 % 2] * 3)[0] for one in (envs, copy, twin))
        assert np.array_equal(seen, copied)
        assert np.array_equal(seen[2], expected[2])


def test_every_seat_starts_at_a_position():
    position, setup = position_of("battlesnake"), SETUPS["battlesnake"]
    expected = Batch.of([position], "battlesnake").observe()[0][0]
    seen, _ = SnakeParallelEnv("battlesnake", **setup).reset(options={"position": position})
    assert np.array_equal(list(seen.values()), expected)
    seen, _ = make_parallel_vec("battlesnake", 2, **setup).reset(options={"position": position})
    assert np.array_equal(seen, [expected] * 2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"position": "r > . @\n. . . ."}, "is 4 x 2"),
        ({"position": 3}, "is no position"),
        ({"position": [None]}, "a list of 2"),
        ({"positions": [None, None]}, "Unknown option"),
        ("corner.txt", "as a dict"),
    ],
)
def test_a_bad_position_changes_nothing(options, message):
    envs, twin = SnakeVectorEnv("classic", 2), SnakeVectorEnv("classic", 2)
    envs.reset(seed=0), twin.reset(seed=0)
    with pytest.raises(InputError, match=message):
        envs.reset(seed=5, options=options)
    np.testing.assert_equal(envs.reset(), twin.reset())


class Circling(Policy):
    """It goes round a square, which takes knowing how many moves it has made."""

    made = {}  # noqa: RUF012

    def act_batch(self, observations, masks, episodes):
        assert len({*episodes}) == len(masks)
        self.made = {one: self.made.get(one, -1) + 1 for one in episodes}
        return np.array(list(self.made.values())) % 4


class CirclingAlone(Policy):
    made = -1

    def act(self, observation, mask):
        self.made += 1
        return self.made % 4


def test_a_recurrent_opponent_remembers_each_episode_apart():
    pools = [snakery.envs.Pool([kind()]) for kind in (Circling, CirclingAlone)]
    both = [make_parallel_vec("battlesnake", 4, opponents=[pool] * 2) for pool in pools]
    np.testing.assert_equal(*(envs.reset(seed=0) for envs in both))
    lots, ids, over = np.random.default_rng(0), [both[0].episode_ids()], np.zeros((4, 1), bool)
    for _ in range(30):
        actions = lots.integers(4, size=(4, 1))
        ours, theirs = (envs.step(actions) for envs in both)
        np.testing.assert_equal(ours, theirs)
        assert np.array_equal(~np.isin(both[0].episode_ids(), ids), over)
        ids.append(both[0].episode_ids())
        over = ours[2] | ours[3]
    assert len(np.unique(ids)) > 12


def test_a_recurrent_policy_plays_in_a_batch_and_in_a_contest():
    batch, policy = Batch("battlesnake", 2, seed=0, players=2), Circling()
    for expected in ([0, 0], [1, 1]):
        assert [batch.moves(policy, seat).tolist() for seat in (0, 1)] == [expected] * 2
    batch[1] = batch[0]
    assert batch.moves(policy).tolist() == [2, 0]
    results = snakery.run("classic", [policy, CirclingAlone()], games=3, seed=0, jobs=1)
    assert results.players[0].mean == results.players[1].mean
