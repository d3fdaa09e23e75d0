"""The player `ppo`, the search that uses its network, and the script that trained it."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from support import ROOT

import snakery
from snakery import InputError, extras
from snakery.agents.built_in import AGENTS
from snakery.envs import load_model
from snakery.policies.ppo import agent

SEARCH = runpy.run_path(str(ROOT / "examples/search.py"))


def scores(game, agents, games, **settings):
    batch = snakery.Batch(game, games, seed=0, **settings)
    batch.play(agents)
    return batch.scores.mean(axis=0)


def test_it_is_far_stronger_than_the_baselines():
    assert scores("classic", ["ppo"], 10, width=10, height=10)[0] > 70
    assert scores("battlesnake", ["ppo", "floodfill"], 100, players=2)[0] > 60
    board = {"world": {"rows": 30, "columns": 30, "food_count": 8}, "turn_limit": 400}
    ours, greedy = scores("sneks", ["ppo", "greedy"], 60, players=2, **board)
    assert ours > greedy


def test_it_plays_a_contest_as_it_plays_a_batch():
    settings = {"width": 10, "height": 10, "max_ticks": 100}
    game, player = snakery.make("classic", 0, **settings), snakery.agent("ppo")
    while not game.done:
        game.step(player.move(game))
    assert game.score == scores("classic", ["ppo"], 1, **settings)[0]
    [result] = snakery.run("classic", "ppo", games=2, seed=0, jobs=1, **settings).players
    assert result.mean["score"] > 4 and not result.faults


@pytest.mark.parametrize(
    ("game", "settings", "message"),
    [
        ("classic", {}, "set width=10 and height=10"),
        ("classic", {"width": 10, "height": 10, "wrap": True}, "with walls"),
        ("battlesnake", {"width": 7, "height": 7}, "set width=11 and height=11"),
        ("battlesnake", {"ruleset": "wrapped"}, "with walls"),
        ("space", {}, "ppo plays only .*sneks, not space"),
    ],
)
def test_it_refuses_a_board_that_it_was_not_trained_for(game, settings, message):
    board = snakery.make(game, 0, **settings)
    for use in (
        lambda: snakery.run(game, "ppo", games=1, jobs=1, **settings),
        lambda: snakery.Batch.of([board]).moves("ppo"),
        lambda: AGENTS["ppo"].check_ready(board.spec, board.settings),
    ):
        with pytest.raises(InputError, match=message):
            use()


def test_a_missing_extra_gives_its_install_command(monkeypatch):
    agent._model.cache_clear()
    monkeypatch.setitem(extras.MODULES, "onnx", ["no_such_module"])
    with pytest.raises(InputError, match=r'The player ppo needs .* pip install "\.\[onnx\]"'):
        snakery.run("sneks", "ppo", games=1, jobs=1)


def test_the_models_are_small():
    sizes = [file.stat().st_size for file in Path(agent.__file__).parent.glob("*.onnx")]
    assert len(sizes) == 3 and max(sizes) < 600_000


def midgames(count):
    games = snakery.Batch("battlesnake", count, seed=0, players=2)
    for _ in range(30):
        games.step(np.column_stack([games.moves("ppo", seat) for seat in range(2)]))
    return games[~games.done]


def test_the_search_does_not_see_the_games_draws():
    games = midgames(20)
    others, model = games[:], SEARCH["model_for"](games[0], "")
    others.reseed(99)
    trees = [SEARCH["Trees"](one, model, 30, np.random.default_rng(0)) for one in (games, others)]
    assert np.array_equal(trees[0].totals, trees[1].totals)
    assert (trees[0].visits[trees[0].roots].sum(axis=2) == 30).all()


def test_with_no_simulations_it_plays_as_the_network_does():
    games, bare = midgames(10), SEARCH["Search"](simulations=0)
    for seat in range(2):
        assert np.array_equal(games.moves(bare, seat), games.moves("ppo", seat))


def test_the_search_alone_beats_a_network_that_knows_nothing():
    games, random = (
        snakery.Batch("battlesnake", 30, 0, players=2, width=5, height=5),
        np.random.default_rng(0),
    )

    class Blank:
        options = snakery.agent("ppo").model_for(snakery.make("battlesnake")).options

        def evaluate(self, observations):
            return np.zeros((len(observations), 3)), np.zeros(len(observations))

    while len(playing := np.flatnonzero(~games.done)):
        actions = np.zeros((len(games), 2), int)
        for seat, effort in enumerate([0, 40]):
            actions[playing, seat] = SEARCH["search"](games[playing], Blank(), effort, random)[
                :, seat
            ]
        games.step(actions, actions="relative")
    assert games.scores[:, 1].mean() > 70


@pytest.mark.parametrize("game", ["classic", "battlesnake", "sneks", "space", "serpent"])
def test_the_script_trains_and_saves_a_player_for_any_game(game, tmp_path):
    pytest.importorskip("torch")
    main = runpy.run_path(str(ROOT / "examples/ppo.py"))["main"]
    main([game, "--steps=1", f"--out={tmp_path / 'model.onnx'}"])
    board = snakery.make(game, 0, **({"width": 10, "height": 10} if game == "classic" else {}))
    assert load_model(tmp_path / "model.onnx").move(board) in range(5)
