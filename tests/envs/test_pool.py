"""Opponents that are drawn from a pool."""

import pickle
import shutil
import threading
from collections import Counter

import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from gyms import SMALL, id_of, make, make_vec
from support import CLASS, ROOT

import snakery
from snakery import InputError
from snakery.envs import Policy, Pool, make_parallel_vec

OPEN = {"observation": "window", "world": {"food_count": 0}, "turn_limit": 5}
"""Nobody dies on such a board, so each episode takes six steps with its reset."""


class Steady(Policy):
    calls = []  # noqa: RUF012

    def __init__(self, action=0):
        super().__init__(observation="window")
        self.action = action

    def act_batch(self, observations, masks):
        self.calls.append(len(masks))
        return np.full(len(masks), self.action)


class Leftward(snakery.Agent):
    def move(self, game, seat=0):
        return "left"


class Seeker(Policy):
    def act(self, observation, mask):
        return np.argmax(mask * (1 + (observation.sum() + np.arange(3)) % 3))


class BatchSeeker(Seeker):
    def act_batch(self, observations, masks):
        assert len(masks) and observations.any(axis=(1, 2)).all()
        return Policy.act_batch(self, observations, masks)


def play(envs, steps):
    return [envs.step(np.zeros(envs.action_space.shape, int)) for _ in range(steps)]


def moves_by_name(envs):
    """Of each opponent, in every game's latest episode."""
    for game in range(envs.num_envs):
        replay = envs.replay(game)
        moves = np.frombuffer(replay.moves, np.uint8).reshape(-1, len(replay.players))
        assert replay.players[1:] == envs.opponent_names(game)
        yield from zip(replay.players[1:], map(set, moves.T[1:].tolist()), strict=True)


def test_each_seat_draws_by_weight_and_the_same_seed_draws_the_same():
    pool = Pool(["random", "greedy", "floodfill"])
    pool.set_weight("greedy", 3)
    pool.set_weight("floodfill", 0)
    envs = make_parallel_vec(id_of("sneks"), 200, opponents=[pool, "floodfill", pool], **OPEN)
    draws = []
    for seed in (0, 0, 1000):
        envs.reset(seed=seed)
        draws.append([tuple(envs.opponent_names(game)) for game in range(200)])
    assert draws[0] == draws[1] != draws[2] and envs.players == 1
    first, fixed, last = map(Counter, zip(*draws[0], strict=True))
    assert fixed == {"floodfill": 200} and set(first) == set(last) == {"random", "greedy"}
    assert 270 < first["greedy"] + last["greedy"] < 330 and len(set(draws[0])) == 4


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_a_pool_grows_and_shrinks_while_episodes_keep_their_opponents(mode):
    pool, policy = Pool({"left": Leftward}, limit=2), Steady(1)
    envs = make_vec("sneks", 12, opponents=[pool] * 2, record=True, autoreset_mode=mode, **OPEN)
    envs.reset(seed=0)
    play(envs, 2)
    pool.add(policy, "right")
    policy.action = 2  # as training goes on
    assert pool.add(policy) == "Steady 3" and list(pool) == ["right", "Steady 3"]
    pool.add("floodfill", weight=0)  # It needs more memory, so every game moves.
    pool.remove("floodfill")
    pool.add(Steady(1), "right")
    play(envs, 3)
    assert all(pair == ("left", {3}) for pair in moves_by_name(envs))
    play(envs, 5)
    played = {name: moves.pop() for name, moves in moves_by_name(envs) if len(moves) == 1}
    assert played == {"right": 1, "Steady 3": 2}


def test_games_go_on_unchanged_when_a_larger_player_joins():
    results = []
    for joins in (False, True):
        pool = Pool([CLASS / "hungry"])
        envs = make_vec("sneks", 2, opponents=["random", pool, "greedy"], observation="window")
        envs.reset(seed=0)
        play(envs, 3)
        if joins:
            pool.add("floodfill", weight=0)
        results.append([play(envs, 12), [envs.game(game).checksum() for game in range(2)]])
        envs.close()
    assert data_equivalence(*results, exact=True)


def test_a_pool_of_one_plays_as_that_player_does():
    def outcome(opponent):
        envs = make_vec("sneks", 3, opponents=[opponent] * 2, observation="window")
        envs.reset(seed=0)
        return [play(envs, 60), [envs.game(game).checksum() for game in range(3)]]

    assert data_equivalence(outcome("floodfill"), outcome(Pool("floodfill")), exact=True)
    options = {"observation": "window", "actions": "relative"}
    one_by_one, at_once = outcome(Seeker(**options)), outcome(Pool(BatchSeeker(**options)))
    assert data_equivalence(one_by_one, at_once, exact=True)


def test_a_pool_keeps_a_brain_whose_file_is_then_replaced(tmp_path):
    def outcome(opponent):
        envs = make_vec("sneks", 3, opponents=[opponent], observation="window")
        envs.reset(seed=0)
        play(envs, 20)
        return [envs.game(game).checksum() for game in range(3)]

    stored = ROOT / "tests" / "stored" / "general-v1.brain"
    pool = Pool([shutil.copy(stored, tmp_path / "best.brain")])
    (tmp_path / "best.brain").unlink()
    assert outcome(pool) == outcome(stored)


def test_a_policy_is_asked_once_a_step_for_all_its_seats():
    envs = make_vec("sneks", 10, opponents=[Pool([Steady(0), Steady(1)])] * 3, **OPEN)
    envs.reset(seed=0)
    Steady.calls.clear()
    play(envs, 1)
    assert len(Steady.calls) == 2 and sum(Steady.calls) == 30


def test_every_kind_of_env_draws_alike_and_follows_the_pool():
    pool = Pool(["random", "greedy"])
    keywords = {"opponents": [pool] * 2, "observation": "window"}
    ours, theirs = (make_vec("sneks", 3, vectorization_mode=m, **keywords) for m in (None, "sync"))
    assert data_equivalence(ours.reset(seed=2), theirs.reset(seed=2), exact=True)
    for name in ("floodfill", "random"):
        pool.add(name, weight=100)
        assert data_equivalence(play(ours, 60), play(theirs, 60), exact=True)
        assert name in ours.opponent_names(0) == theirs.envs[0].unwrapped.opponent_names()


def test_a_copy_keeps_the_opponents_that_have_left_the_pool():
    pool = Pool(["floodfill"], limit=1)
    envs = make_parallel_vec("sneks", 2, opponents=pool, observation="window", **SMALL["sneks"])
    envs.reset(seed=0)
    pool.add(Steady(1))
    play(envs, 1)
    twin = pickle.loads(pickle.dumps(envs))
    assert twin.opponent_names(0) == ["floodfill"]
    assert data_equivalence(play(envs, 50), play(twin, 50), exact=True)
    assert twin.opponent_names(0) == ["Steady 2"]


def test_a_player_that_cannot_play_is_refused_until_it_is_removed():
    pool = Pool(["greedy"])
    env = make("sneks", opponents=pool, observation="window")
    env.reset(seed=0)
    pool.add("perfect")
    with pytest.raises(InputError, match="perfect plays only"):
        env.step(0)
    pool.remove("perfect")
    env.step(0)
    assert env.game.ticks == 1 and env.opponent_names() == ["greedy"]


def test_mistakes():
    pool, locked = Pool(["greedy"]), Steady()
    locked.lock = threading.Lock()
    for mistake, message in [
        (lambda: Pool(limit=0), "limit must be"),
        (lambda: pool.add("random", weight=-1), "A weight is"),
        (lambda: pool.set_weight("greedy", float("nan")), "A weight is"),
        (lambda: pool.add(["random"]), "one player at a time"),
        (lambda: pool.add("random", 2), "name is text"),
        (lambda: pool.add(locked), "Steady 2 cannot be copied"),
        (lambda: pool.remove("gredy"), "Did you mean 'greedy'"),
        (lambda: make("sneks", opponents=Pool()), "nobody to draw"),
        (lambda: make("classic", opponents=Pool()), "one snake"),
    ]:
        with pytest.raises(InputError, match=message):
            mistake()
    assert list(pool) == ["greedy"]
