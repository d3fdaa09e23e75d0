"""Agents that move in every game of a batch."""

import copy
import pickle

import numpy as np
import pytest
from support import ROOT, SETUPS

import snakery
from snakery import Batch, InputError
from snakery.envs import Policy, SnakeEnv, observe

BOARD = {"width": 6, "height": 6}
BRAIN = ROOT / "tests" / "stored" / "strong-v1.brain"
OPTIONS = {"observation": "window", "actions": "relative"}


def step_to_the_end(batch, agents):
    while not batch.done.all():
        batch.step(np.column_stack([batch.moves(one, seat) for seat, one in enumerate(agents)]))


@pytest.mark.parametrize(
    ("name", "agents"),
    [
        ("classic", ["random"]),
        ("classic", [BRAIN]),
        ("classic", ["perfect:effort=fast"]),
        ("serpent", ["pressure"]),
        ("battlesnake", ["floodfill", "random", "random"]),
        ("space", ["greedy", "random", "floodfill"]),
    ],
)
def test_stepping_by_moves_plays_the_games_that_play_does(name, agents):
    stepped, played = (Batch(name, 9, seed=4, **SETUPS[name]) for _ in range(2))
    step_to_the_end(stepped, agents)
    assert played.play(agents) > 9 and np.array_equal(stepped.states, played.states)


def test_an_agent_with_a_plan_copes_when_others_steer():
    batch, teacher = Batch("classic", 5, seed=0, **BOARD), snakery.agent("perfect", effort="fast")
    planned = batch.moves(teacher)
    batch.step([max({*batch[index].safe_moves()} - {planned[index]}) for index in range(5)])
    step_to_the_end(batch, [teacher])
    assert all(batch[index].won for index in range(5)) and not len(teacher.memory)


class Counts(snakery.Agent):
    """It remembers its game, and would spoil it and read its future if it could."""

    moves = 0
    streams = []  # noqa: RUF012

    def move(self, game, seat=0):
        assert self.moves == game.ticks
        self.moves += 1
        self.streams.append(game.state.copy())
        safe = game.safe_moves(seat) or [0]
        game.state[:] = 0
        return ("up", "right", "down", "left")[safe[-1]]


def test_a_users_agent_gets_its_own_copy_of_each_game():
    batch = Batch("classic", 3, seed=0, max_ticks=9, **BOARD)
    first = batch.states[0].copy()
    batch.step(batch.moves(counts := Counts()))
    while not batch.done.all():
        batch.moves("greedy")  # Asking another agent in between costs it no memory.
        batch.step(batch.moves(counts))
    assert len(Counts.streams) == 27
    assert 0 < np.count_nonzero(Counts.streams[0] != first) <= 2  # Only the random stream differs.


class Rows(Policy):
    ticks = 0

    def act(self, observation, mask):
        self.ticks += 1
        return np.flatnonzero(mask)[(self.ticks + int(observation.sum())) % mask.sum()]


class AtOnce(Policy):
    def act_batch(self, observations, masks):
        return np.where(masks, observations[:, 4, 4:7], -1).argmax(axis=1)


@pytest.mark.parametrize("kind", [Rows, AtOnce])
def test_a_policy_plays_a_batch_as_it_plays_each_game(kind):
    batch, policy = Batch("classic", 6, seed=0, max_ticks=40, **BOARD), kind(**OPTIONS)
    batch.play([policy])
    for index in range(6):
        game, own = snakery.make("classic", index, max_ticks=40, **BOARD), copy.deepcopy(policy)
        while not game.done:
            game.step(own.move(game))
        assert np.array_equal(game.state, batch[index].state)


def test_a_batch_is_observed_as_an_env_would():
    observations, masks = observe(Batch("classic", 3, seed=7, **BOARD), **OPTIONS)
    for index in range(3):
        observation, info = SnakeEnv("classic", **BOARD, **OPTIONS).reset(seed=7 + index)
        assert np.array_equal(observations[index], observation)
        assert np.array_equal(masks[index], info["action_mask"])


def test_a_batch_in_use_can_be_copied():
    batch = Batch("classic", 3, seed=0, **BOARD)
    moves = batch.moves("greedy")
    assert np.array_equal(pickle.loads(pickle.dumps(batch)).moves("greedy"), moves)


@pytest.mark.parametrize("answer", [[0, 1], [0, 1, 3], [0.0] * 3, [[0], [0, 1], 2], None])
def test_a_policy_that_returns_no_actions_is_told_so(answer):
    class Wrong(Policy):
        def act_batch(self, observations, masks):
            return answer

    with pytest.raises(InputError, match=r"Wrong.act_batch returned .* 3 whole numbers"):
        Batch("classic", 3, **BOARD).moves(Wrong(**OPTIONS))


def test_bad_input():
    batch = Batch("classic", 2, **BOARD)
    for words, arguments in {
        "seats are 0 to 0": ("greedy", 1),
        "plays only serpent": ("planner",),
        "not an agent's class": (snakery.Bot,),
        "no method `act`": (Policy,),
    }.items():
        with pytest.raises(InputError, match=words):
            batch.moves(*arguments)
