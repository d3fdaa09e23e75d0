"""Evolution in games other than classic: opponents, self-play, and brains as players there."""

import json
import shutil

import numpy as np
import pytest
from support import ROOT, SETUPS, by_name, command, write

import snakery
from snakery import Brain, InputError
from snakery.core.grid import board_of
from snakery.core.moves import LEFT
from snakery.envs import SnakeEnv
from snakery.evolve import Sensors, checkpoint, train
from snakery.evolve.evolution import Evolution
from snakery.evolve.live.wall import Wall, last_tick
from snakery.evolve.recipes import recipe_named
from snakery.parallel import open_pool
from snakery.players.person import Person
from snakery.rules.registry import find_game

STORED = ROOT / "tests" / "stored"
FIGHTER = STORED / "general-v1.brain"
SMALL = {"population": 8, "validation_games": 10, "test_games": 10, "pool": 3, "pool_every": 2}
SENSES = """
from snakery.evolve import Sensors
from snakery.rules.battlesnake.kernels import safe_moves

def clear(state, seat, move, out):
    out[0] = safe_moves(state, seat) >> move & 1
    out[1] = move / 10

CLEAR = Sensors(clear, ["clear", "way"], each_move=True, game="battlesnake")
"""


def generation_after(generations, game, **changes):
    evolution = Evolution(recipe_named(None, game).changed(changes), seed=3)
    with open_pool(evolution.evaluator, jobs=1) as pool:
        for _ in range(generations):
            evolution.validate_and_breed(evolution.play(pool), pool)
        return evolution, evolution.play(pool)


@pytest.mark.parametrize("name", ["serpent", "sneks", "space", "battlesnake"])
def test_the_scores_and_the_wall_are_those_of_the_real_game(name):
    rivals = {} if name == "serpent" else {"opponents": [FIGHTER]}
    evolution, played = generation_after(2, name, population=10, **SETUPS[name], **rivals)
    wall = Wall(evolution.evaluator, played)
    for tick in range(0, last_tick(played) + 9, 9):
        boards = wall.boards(tick)
        wall.snake_details(tick % 10)

    for index, genome in enumerate(played.genomes):
        game, seed = evolution.evaluator.template_game.clone(), played.seeds[index, 0]
        task = evolution.evaluator.task(genome[None], played.seeds[[index], :1])
        seat = evolution.evaluator.play(task)[0, 0]["seat"]
        game.state[:] = game.blank
        board_of(game.state)["rng"] = seed
        game.spec.kernels.deal(game.state)
        agents = [Brain.load(FIGHTER) for _ in range(game.seats)]
        agents[seat] = evolution.brain(genome, 0)
        while not game.done:
            game.play_codes([int(agent.move(game, own)) for own, agent in enumerate(agents)])
            if game.ticks == played.games.ticks[index, 0]:
                assert boards[index][0].cells == game.frame().figures[seat].cells
        scores = [standing.measures["score"] for standing in game.standings()]
        assert played.games.score[index, 0] == scores.pop(seat)
        assert played.games.rival_score[index, 0] == pytest.approx(np.mean(scores or [0]))
        assert played.games.won[index, 0] == game.standings()[seat].won
    many = evolution.evaluator.task(played.genomes[:1], np.arange(30, dtype=np.uint64)[None])
    seats = set(evolution.evaluator.play(many)["seat"].flat)
    assert seats == set(range(game.seats))


def test_self_play_learns_to_beat_floodfill():
    trained = train(game="battlesnake", seed=1, generations=80, width=7, height=7, players=2)
    assert trained.test.score_interval[0] > 50
    assert trained.test.score + trained.test.rival_score == 100
    results = snakery.run(
        "battlesnake", [trained.brain, "floodfill"], games=200, seed=1, width=7, height=7
    )
    assert by_name(results)["Brain"].mean["score"] > 55


def test_the_pool_holds_the_latest_champions_and_they_are_the_rivals():
    evolution, played = generation_after(5, "battlesnake", **SMALL)
    champions = [generation_after(n - 1, "battlesnake", **SMALL)[1].champion for n in (2, 4)]
    assert np.array_equal(played.rivals, [np.zeros_like(champions[0]), *champions])
    assert np.array_equal(generation_after(6, "battlesnake", **SMALL)[1].rivals[:2], champions)

    def mean_score(rival):
        task = evolution.evaluator.task(played.genomes, played.seeds, rival[None])
        return evolution.evaluator.play(task)["score"].mean()

    assert mean_score(played.rivals[0]) > mean_score(Brain.load(FIGHTER).genome) + 20


def test_self_play_repeats_on_any_threads_and_resumes(tmp_path, monkeypatch):
    options = {"game": "battlesnake", "opponents": ["self", "floodfill", "random"], **SMALL}
    whole = train(seed=2, generations=7, jobs=1, **options)
    monkeypatch.setattr("snakery.evolve.evaluator.SHARED_BURST_TICKS", 7)
    monkeypatch.setattr("snakery.evolve.evaluator.MIN_TASK_TICKS", 1)
    train(seed=2, generations=3, jobs=3, out=tmp_path, **options)
    parts = train(generations=7, jobs=3, out=tmp_path, **options)
    assert (parts.history.tobytes(), parts.test) == (whole.history.tobytes(), whole.test)

    with pytest.raises(InputError, match="opponents is floodfill, random, self, not greedy, r"):
        train(out=tmp_path, **options | {"opponents": ["self", "greedy", "random"]})
    with pytest.raises(InputError, match="whose game is battlesnake, not sneks"):
        train(game="sneks", out=tmp_path)
    stored = checkpoint.load(tmp_path / "checkpoint.evolve")
    for pool in (None, stored.progress.champions[:, :5], stored.progress.champions[:0]):
        object.__setattr__(stored.progress, "champions", pool)
        checkpoint.save(tmp_path / "checkpoint.evolve", stored)
        with pytest.raises(InputError, match="is damaged"):
            train(out=tmp_path, **options)


def test_the_stored_self_play_run_resumes_and_its_brain_plays(tmp_path):
    shutil.copy(STORED / "self-play-v1.evolve", tmp_path / "checkpoint.evolve")
    resumed = train(game="battlesnake", generations=6, out=tmp_path, **SMALL)
    unbroken = train(game="battlesnake", seed=1, generations=6, **SMALL)
    assert resumed.steps < unbroken.steps
    assert resumed.history["steps"].tolist() == unbroken.history["steps"].tolist()
    results = snakery.run("battlesnake", [FIGHTER, "floodfill"], games=100, seed=1)
    assert by_name(results)["general-v1"].mean["score"] > 70


def test_one_brain_goes_from_board_to_board():
    brain = Brain.load(FIGHTER)
    for name, players in (("battlesnake", 8), ("battlesnake", 2), ("sneks", 3), ("serpent", 1)):
        game = snakery.make(name, 0, players)
        move = brain.move(game, players - 1)
        values = brain.reasoning(game).values
        assert move == Brain.load(FIGHTER).move(game, players - 1)
        assert values[move] == max(values.values())


def test_a_brain_with_sensors_from_a_file_is_a_player(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, {"mine.py": SENSES}))
    small = [f"--set={name}={value}" for name, value in SMALL.items()]
    line = "evolve", "battlesnake", "--set=sensors=mine.py:CLEAR", "--opponent=random", *small
    run = command(*line, "--generations=3", "--seed=1", "--out=run")
    player = "run/best.brain:sensors=mine.py:CLEAR"
    assert "its rivals (random) scored" in run.stdout, run.stderr
    assert f"snakery watch battlesnake {player} random random random" in run.stderr

    again = command("evolve", "battlesnake", "--opponent=random", *small, "--out=run")
    assert "whose sensors is clear" in again.stderr

    folder = "run/champions:sensors=mine.py:CLEAR"
    results = snakery.run("battlesnake", [player, folder], games=4, seed=1, out="results")
    assert len(results.players) == 4 and "wall-collision" not in by_name(results)["run/best"].ends
    snakery.run("battlesnake", [player, folder], games=6, seed=1, out="results")  # It resumes.
    env = SnakeEnv("battlesnake", opponents=[player])
    env.reset(seed=0)
    env.step(0)
    assert (
        Person.helped_by(player, find_game("battlesnake")).controls.autopilot.about["seed"] == "1"
    )
    assert train(game="battlesnake", opponents=[player], generations=1, **SMALL).test.games == 10

    for text, words in [
        ("run/best.brain", r"best.brain:sensors=file.py:NAME"),
        ("run/best.brain:sensors=mine.py:CLEER", "Did you mean 'CLEAR'"),
        ("run/best.brain:sensors=gone.py:CLEAR", "There is no file gone.py"),
    ]:
        with pytest.raises(InputError, match=words):
            snakery.run("battlesnake", [text, "random"])
    with pytest.raises(InputError, match="plays only battlesnake"):
        snakery.run("sneks", [player, "random"])
    write(tmp_path, {"other.py": SENSES.replace("move / 10", "move / 5")})
    with pytest.raises(InputError, match=r"have changed since .* read for way"):
        Brain.load("run/best.brain", "other.py:CLEAR")


def test_a_brain_turns_from_a_wall_when_both_sides_look_alike():
    snake = {"id": "me", "body": [{"x": 3, "y": y} for y in (6, 5, 4)]}
    position = {"board": {"width": 7, "height": 7, "snakes": [snake]}}
    network = Brain.load(FIGHTER).network
    genome = np.zeros(network.genes)
    hidden, output = network.layers(genome)
    hidden[1 + network.inputs_used.index(network.sensors.labels.index("fatal"))], output[1:] = 1, -1
    assert Brain(network, genome).move(snakery.make("battlesnake", position=position)) == LEFT


@pytest.mark.parametrize("field", ["game", "sensors"])
def test_a_brain_file_cannot_have_a_file_run(field, tmp_path, monkeypatch):
    stored = json.loads(FIGHTER.read_text()) | {field: "code.py:Name"}
    files = {"a.brain": json.dumps(stored), "code.py": "open('was run', 'w').close()"}
    monkeypatch.chdir(write(tmp_path, files))
    with pytest.raises(InputError, match=r"a\.brain"):
        Brain.load("a.brain")
    assert not (tmp_path / "was run").exists()


def test_a_game_that_would_go_on_is_cut_off():
    _, played = generation_after(3, "serpent", population=10, cut_off=40)
    assert played.games.ticks.max() == 40


class Slow(snakery.Agent):
    def move(self, game, seat=0):
        return 0


def seatless(state, move, out):
    out[0] = move


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"game": "snek"}, "Did you mean 'sneks'"),
        ({"game": "sneks", "recipe": "ga"}, "ga is for classic: sneks takes general"),
        ({"game": "serpent", "opponents": ["self"]}, "leave out opponents"),
        ({"game": "serpent", "players": 2}, "Unknown general setting"),
        ({"game": "serpent", "points": 3}, "write game.food.points or game.bonus.points"),
        ({"game": "serpent", "sensors": "moves"}, "Unknown sensors"),
        ({"game": "serpent", "sensors": Sensors(seatless, ["a"])}, "read classic, not serpent"),
        ({"opponents": [Slow]}, "Slow cannot be an opponent"),
        ({"opponents": ["perfect"]}, "plays only classic"),
        ({"opponents": ["flodfill"]}, "Did you mean 'floodfill'"),
        ({"players": 17}, "takes 1 to 16 players"),
        ({"sensors": Sensors(seatless, ["a"], game="battlesnake")}, r"read\(state, seat"),
        ({"sensors": "mine.py"}, "as file.py:NAME"),
    ],
)
def test_bad_input_is_explained(changes, words):
    with pytest.raises(InputError, match=words):
        train(**{"game": "battlesnake", "generations": 1} | changes)
