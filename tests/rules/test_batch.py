"""A batch as a tool for search: copying rows, and reading them as arrays."""

import pickle

import numpy as np
import pytest
from support import SETUPS

import snakery
from snakery import Batch, InputError
from snakery.envs import SnakeVectorEnv, make_parallel_vec
from snakery.kernels import kernel, wide
from snakery.rules.classic.game import ClassicGame
from snakery.rules.classic.spec import Classic
from snakery.rules.registry import named_games

BOARD = SETUPS["classic"]


def mostly_safe(masks, lots):
    return (lots.random(masks.shape) + 0.7 * masks).argmax(axis=-1)


def played(name, size, ticks):
    batch = Batch(name, size, seed=0, **SETUPS.get(name, {}))
    for _ in range(ticks):
        batch.step(batch.safe_moves().argmax(axis=2))
    return batch


@pytest.mark.parametrize("name", named_games())
def test_the_arrays_say_what_each_game_does(name):
    batch, lots = played(name, 6, 0), np.random.default_rng(0)
    for _ in range(130):
        batch.step(mostly_safe(batch.safe_moves(), lots))
        arrays = batch.scores, batch.won, batch.ends, batch.alive, batch.safe_moves()
        for game, scores, won, ends, alive, safe in zip(batch, *arrays, strict=True):
            standings = game.standings()
            assert scores == pytest.approx([one.measures["score"] for one in standings])
            assert won.tolist() == [one.won for one in standings]
            for seat in np.flatnonzero(ends):  # A snek that would respawn has met the limit.
                assert batch.end_names[ends[seat]] == (
                    standings[seat].end if name != "space" else "limit"
                )
            assert alive.tolist() == [batch.end_names[e] in (None, "won", "limit") for e in ends]
            for seat in range(game.seats):
                moves = [] if ends[seat] else game.safe_moves(seat)
                assert np.flatnonzero(safe[seat]).tolist() == [m for m in moves if m < len(safe[0])]
        if batch.done.all():
            break


@pytest.mark.parametrize(
    ("name", "actions"), [("classic", "relative"), ("battlesnake", "absolute")]
)
def test_it_observes_and_steps_as_an_env_does(name, actions):
    make = SnakeVectorEnv if name == "classic" else make_parallel_vec
    envs, batch = make(name, 8, actions=actions, **SETUPS[name]), played(name, 8, 0)
    (seen, infos), lots, going = envs.reset(seed=0), np.random.default_rng(0), ~batch.done
    while going.any():
        observations, masks = batch.observe(actions=actions)
        assert np.array_equal(observations.reshape(seen.shape)[going], seen[going])
        assert np.array_equal(masks[going].ravel(), infos["action_mask"][going].ravel())
        chosen, going = mostly_safe(infos["action_mask"], lots), ~batch.done
        batch.step(chosen, actions=actions)
        seen, *_, infos = envs.step(chosen)


def test_rows_are_copied_out_and_in():
    batch = played("classic", 4, 2)
    before = batch.states.copy()
    for rows in (slice(1, 3), [3, 3, 0, -1], np.array([True, False, False, True]), []):
        fork = batch[rows]
        assert np.array_equal(fork.states, before[rows])
        assert [game.seed for game in fork] == np.arange(4)[rows].tolist()
        fork.step(fork.observe()[1].argmax(axis=2))
        assert fork.scores.shape == fork.won.shape == (len(fork), 1)
        assert np.array_equal(batch.states, before)
    fork = batch[[1, 1]]
    fork.play(["random"])
    batch[[0, 2]], batch[3] = fork, batch[1]
    assert batch.done.tolist() == [True, False, True, False]
    assert np.array_equal(batch.states, [fork.states[0], before[1], fork.states[1], before[1]])
    assert np.array_equal(pickle.loads(pickle.dumps(batch)).observe()[0], batch.observe()[0])


@kernel
def count_up(state, memory, seat):
    memory[2] += 1
    return wide(memory[2])


class Counting(snakery.CompiledAgent):
    def build(self, game):
        return count_up, np.zeros(3, np.int32)


class CountingInPython(snakery.Agent):
    asked = 0

    def move(self, game, seat=0):
        self.asked += 1
        return self.asked


@pytest.mark.parametrize("kind", [Counting, CountingInPython])
def test_an_agent_forgets_only_a_game_that_is_replaced(kind):
    batch, agent = played("classic", 2, 0), kind()
    assert batch.moves(agent).tolist() == [1, 1]
    batch[1] = batch[0]
    assert batch.moves(agent).tolist() == [2, 1]


def test_reseeding_gives_each_row_the_future_that_a_game_would_get():
    game = snakery.make("classic", 1, **BOARD)
    batch = Batch.of(game)[[0, 0, 0]]
    for seeds, each in ((7, [7, 8, 9]), ([5, 2**64 - 1, 0],) * 2, (np.arange(3), range(3))):
        batch.reseed(seeds)
        for state, seed in zip(batch.states, each, strict=True):
            game.reseed(seed)
            assert np.array_equal(state, game.state)


@pytest.mark.parametrize("name", ["classic", "serpent", "sneks", "battlesnake"])
def test_positions_play_as_they_do_alone(name):
    positions = [played(name, 1, ticks)[0].position() for ticks in (0, 3)]
    batch = Batch.of(positions, name, seed=5)
    grown = Batch.of(positions[:1] * 2, name, seed=5)
    grown[1] = batch[1]
    games = [snakery.make(name, 5 + index, position=one) for index, one in enumerate(positions)]
    for one in (batch, grown):
        one.step(np.ones((2, batch.seats), int))
    for game, *copies in zip(games, batch, grown, strict=True):
        game.play_codes([1] * game.seats)
        assert all(np.array_equal(game.state, one.state) for one in copies)
        assert all(game.settings == one.settings for one in copies)


def test_a_games_own_standings_are_followed():
    class Doubled(ClassicGame):
        def standings(self):
            (standing,) = super().standings()
            standing.measures["score"] = 2 * self.length
            return [standing]

    assert Batch(type("Twice", (Classic,), {"game": Doubled}), 2).scores.tolist() == [[2], [2]]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda batch: batch[[0, 2]], "Choose among 2 games"),
        (lambda batch: batch[[True]], "Choose among 2 games"),
        (lambda batch: batch[0, 1], "Choose among 2 games"),
        (lambda batch: batch.__setitem__([0], batch), "Give 1 games"),
        (lambda batch: batch.__setitem__(0, snakery.make()), "differ in width"),
        (lambda batch: batch.reseed([1]), "Give one seed, or 2"),
        (lambda batch: batch.reseed(np.array([1, -1])), "A seed is"),
        (lambda batch: batch.step([3, 0], actions="relative"), "from 0 to 2"),
        (lambda batch: batch.observe(observaton="window"), "observation"),
        (lambda batch: Batch.of([]), "at least one"),
        (lambda batch: Batch.of([batch[0].position()]), "which game"),
        (lambda batch: Batch.of([batch[0], snakery.make(wrap=True, **BOARD)]), "differ in wrap"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(InputError, match=message):
        mistake(played("classic", 2, 0))
