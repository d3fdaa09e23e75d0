"""What every game has to do, those of the installed plug-ins included."""

import numpy as np
import pytest
from support import SETUPS

import snakery
from snakery.agents.compiled_games import SelfPlay
from snakery.core.end_reasons import SELF, WALL
from snakery.core.moves import FORFEIT
from snakery.replay import MoveRecorder, Replay
from snakery.rules.registry import named_games

pytestmark = pytest.mark.parametrize("name", named_games())


def new(name, seed):
    game = snakery.make(name, seed, **SETUPS.get(name, {}))
    return game, [snakery.agent("floodfill", seed=seat) for seat in range(game.seats)]


def choose(game, agents):
    return [agent.move(game, seat) for seat, agent in enumerate(agents)]


def step(game, moves):
    game.step(moves[0] if game.spec.solo else moves)


def test_single_equals_batch_equals_clone_equals_replay(name):
    batch = snakery.Batch(name, 4, seed=10, **SETUPS.get(name, {}))
    games, agents = zip(*(new(name, 10 + index) for index in range(4)), strict=True)
    recorders, frames = [MoveRecorder(game) for game in games], [[game.frame()] for game in games]
    while not batch.done.all():
        moves = np.zeros((4, games[0].seats), int)
        for index, game in enumerate(games):
            if not game.done:
                moves[index] = chosen = choose(game, agents[index])
                before, clone = game.checksum(), game.clone()
                step(clone, chosen)
                assert game.checksum() == before
                step(game, chosen)
                assert np.array_equal(clone.state, game.state)
                recorders[index].add(chosen)
                frames[index].append(game.frame())
        batch.step(moves)
        assert np.array_equal(batch.states, [game.state for game in games])
        assert batch.done.tolist() == [game.done for game in games]

    for recorder, seen in zip(recorders, frames, strict=True):
        names = [figure.name for figure in seen[0].figures if figure.kind == "snake"]
        replay = Replay.from_bytes(recorder.replay(names).to_bytes())
        replay.verify()
        assert list(replay.frames()) == seen


def test_compiled_self_play_equals_stepping(name):
    (stepped, agents), (compiled, twins) = new(name, 5), new(name, 5)
    while not stepped.done:
        step(stepped, choose(stepped, agents))
    for _ in SelfPlay().play(compiled, twins):
        pass
    assert np.array_equal(stepped.state, compiled.state)


@pytest.mark.parametrize("agent", ["random", "greedy", "floodfill"])
def test_agents_do_not_see_the_games_draws(name, agent):
    game, _ = new(name, 2)
    honest, misled = snakery.agent(agent, seed=1), snakery.agent(agent, seed=1)
    while not game.done and game.ticks < 100:
        other = game.clone()
        other.reseed(game.ticks)
        move = honest.move(game)
        assert misled.move(other) == move
        step(game, [move] * game.seats)


def test_a_batch_refuses_bad_moves(name):
    batch = snakery.Batch(name, 2, seed=0, **SETUPS.get(name, {}))
    seats = batch[0].seats
    for moves in (np.full((2, seats), 5), np.full((2, seats), -1), np.zeros((2, seats)), [0] * 7):
        with pytest.raises(snakery.InputError):
            batch.step(moves)


def test_the_kernels_agree_with_the_frames_and_the_standings(name):
    game, agents = new(name, 3)
    kernels = game.spec.kernels
    while not game.done and game.ticks < 100:
        for seat in game.playing():
            head, _, length = kernels.snake(game.state, seat)
            figure = game.frame().figures[seat]
            assert (figure.kind, figure.cells[0], len(figure.cells)) == ("snake", head, length)
            assert game.standings()[seat].end is None
        step(game, choose(game, agents))
    if game.done:
        assert all(standing.end in game.spec.ends[1:] for standing in game.standings())
        assert len(game.frame().result) == game.seats


def test_a_safe_move_is_survived(name):
    """On a shared board a rival may take the same cell, so only walls and its own body count."""
    game, agents = new(name, 4)
    while not game.done and game.ticks < 100 and 0 in game.playing():
        moves = choose(game, agents)
        for move in game.safe_moves(0):
            after = game.clone()
            step(after, [move, *moves[1:]])
            assert after.standings()[0].end not in (game.spec.ends[WALL], game.spec.ends[SELF])
        step(game, moves)


def test_a_bot_that_fails_is_out(name):
    game, agents = new(name, 6)
    game.play_codes([FORFEIT, *choose(game, agents)[1:]])
    assert game.standings()[0].end == "fault" and (game.done or 0 not in game.playing())


def test_a_batch_plays_its_games_out_whatever_its_size(name):
    small, large = (snakery.Batch(name, size, seed=3, **SETUPS.get(name, {})) for size in (2, 9))
    agents = ["greedy"] * small[0].seats
    assert small.play(agents) == small[0].ticks + small[1].ticks > 0
    large.play(agents)
    assert large.done.all() and np.array_equal(small.states, large.states[:2])
    with pytest.raises(snakery.InputError):
        small.play([*agents, "greedy"])
