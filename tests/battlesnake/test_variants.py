"""Maps and rules of a user's own."""

import json
import pickle

import cloudpickle
import pytest
from battlesnakes import main_py, request
from support import ROOT, command, write

import snakery
from snakery.envs import SnakeVectorEnv
from snakery.rules.battlesnake import variants as v

OASIS = f"{ROOT}/examples/oasis.py:Oasis"
LINE, FAR = [(3, 3), (3, 2), (3, 1)], [(6, 6), (6, 5), (6, 4)]


class Narrow(v.Variant):
    """Two cells put a snake out. It also tries each function with cells that it must ignore."""

    @staticmethod
    def after_turn(state):
        for seat in range(v.seats_of(state)):
            snake = v.snake_in(state, seat)
            if snake.head in (v.cell_at(state, 2, 3), v.cell_at(state, 3, 4)):
                v.set_health(state, seat, -5)
            v.grow(state, seat)
            v.add_food(state, snake.head if snake.is_alive else -1)
        for cell in (v.cell_at(state, 7, 0), 10**6, v.cell_at(state, 0, 0)):
            v.set_hazards(state, cell, v.hazards_on(state, cell) + 100)
            v.remove_food(state, cell)


def narrow_game():
    return snakery.make(Narrow, 0, position=request(LINE, FAR, food=[(0, 0)]), map="empty")


def test_the_example_changes_the_map_and_a_rule():
    game = snakery.make(OASIS, 0, 2, map="empty")
    assert sorted(game.hazards) == sorted([(4, 5), (5, 4), (5, 6), (6, 5)] * 2)
    assert game.request()["game"]["map"] == "oasis"
    long = request([(0, y) for y in range(5)], turn=9)
    game = snakery.make(OASIS, 0, position=long, map="empty")
    game.step(["right"])
    assert (game.health, game.food, game.hazards) == ([98], [(3, 3)], [])


def test_a_rule_can_end_the_game_and_cannot_break_the_board():
    game = narrow_game()
    game.step(["right", "left"])
    assert (game.food, game.hazards) == ([], [(0, 0)] * 100)
    assert game.bodies[0] == [(4, 3), (3, 3), (3, 2), (3, 2)]
    game.step(["up", "left"])
    game.step(["left", "left"])
    assert game.done and [one.end for one in game.standings()] == ["out-of-health", "won"]
    assert game.hazards == [(0, 0)] * 127


def test_tactician_searches_the_rule_even_after_it_is_copied():
    game, agent = narrow_game(), snakery.agent("tactician", 0, nodes=200)
    for one in (agent, pickle.loads(cloudpickle.dumps(agent))):
        chances = one.chances(game)
        assert [move for move in chances if chances[move]] == [snakery.Move.RIGHT]


def test_it_plays_with_bots_and_its_replay_needs_no_rules(tmp_path):
    write(tmp_path, {"bot/main.py": main_py("assert game_state['game']['map'] == 'oasis'")})
    players, out = [tmp_path / "bot", "tactician:level=1"], tmp_path / "out"
    done = command(
        "run",
        OASIS,
        *players,
        "--games=2",
        "--seed=1",
        "--set=timeout=60000",
        "--out",
        out,
        "--json",
    )
    assert done.returncode == 0 and "AssertionError" not in done.stdout + done.stderr
    assert json.loads(done.stdout)["players"][0]["name"] == "tactician:level=1"
    replay = snakery.Replay.load(next(out.glob("replays/*.replay")))
    replay.verify()
    assert sum(len(one.cells) for one in next(replay.frames()).figures if one.ground) == 4
    with pytest.raises(snakery.InputError, match="holds frames"):
        replay.game_at(1)
    with pytest.raises(snakery.InputError, match="Cannot tell the format"):
        snakery.record(replay, tmp_path / "game.jsonl")


def test_an_env_shows_its_hazards():
    env = SnakeVectorEnv(OASIS, 2, observation="planes")
    env.reset(seed=0)
    assert env.step([0, 0])[0][:, 6].sum() == 2 * 4 * 2 / 16


def test_mistakes_are_told_plainly():
    class Untyped(v.Variant):
        def after_turn(self, state):
            pass

    class OwnStep(v.Variant):
        kernels = Narrow().kernels

    with pytest.raises(snakery.InputError, match=r"Untyped\.after_turn .* only the state"):
        snakery.make(Untyped)
    with pytest.raises(snakery.InputError, match="step of its own"):
        snakery.run(OwnStep, ["tactician"], games=1)
    with pytest.raises(IndexError, match="no such seat"):
        v.snake_in(narrow_game().state, 2)
