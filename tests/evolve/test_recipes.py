import dataclasses
import json

import numpy as np
import pytest

import snakery
from snakery import InputError
from snakery.core.grid import neighbour
from snakery.evolve import RECIPES, Cma, Genetic, Optimiser, Sensors, train
from snakery.evolve.evaluator import Evaluator
from snakery.evolve.evolution import Evolution
from snakery.parallel import open_pool
from snakery.rules.classic.state import classic_of
from snakery.rules.classic.step import collision, deal

GA = RECIPES["ga"]


def generation_after(recipe, generations):
    evolution = Evolution(recipe, seed=3)
    with open_pool(evolution.evaluator, jobs=1) as pool:
        for _ in range(generations):
            evolution.validate_and_breed(evolution.play(pool), pool)
        return evolution, evolution.play(pool)


def test_ga_starts_as_the_classroom_does():
    network = GA.build_network()
    population = GA.optimiser.start(network, np.random.default_rng(0))["population"]
    assert (str(network), population.shape) == ("22-18-10-3", (80, 637))
    assert (population[:, network.biases()] == 1).all() and network.biases().sum() == 31
    weights = population[:, ~network.biases()]
    assert np.quantile(weights, [0, 0.25, 0.5, 1]) == pytest.approx([-1, -0.5, 0, 1], abs=0.02)


def test_ga_keeps_the_top_and_crosses_and_mutates_as_stated():
    rng, size = np.random.default_rng(1), 4000
    population = np.repeat(2 * np.arange(size, dtype=np.float32)[:, None], 400, axis=1)
    before, fitness = population.copy(), np.arange(size, dtype=float)
    bred = Genetic(population=size).breed({"population": population}, fitness, rng)["population"]
    assert np.array_equal(population, before)
    assert np.array_equal(bred[:600], population[:-601:-1])

    children = bred[600:]
    inherited = 2 * np.round(children / 2)
    assert inherited.min() == population[-600, 0]
    assert max(len(set(child)) for child in inherited) == 2
    assert (inherited == inherited[:, :1]).mean() == pytest.approx(0.5, abs=0.01)
    changed = (children != inherited).mean(axis=1)
    assert ((changed == 0) | (changed > 0.98)).all()
    assert (changed > 0).mean() == pytest.approx(0.3, abs=0.03)
    assert np.abs(children - inherited).max() == pytest.approx(0.5, abs=0.01)


def test_the_classroom_fitness_is_that_of_the_real_game():
    evolution, played = generation_after(GA, 150)
    assert played.games.score.any() and played.games.hit_wall.any()
    for genome, (seed,), fitness in zip(played.genomes, played.seeds, played.fitness, strict=True):
        brain, game = evolution.brain(genome, 0), snakery.make("classic", 0)
        game.state[:] = evolution.evaluator.template_game.blank
        classic_of(game.state)["rng"] = seed
        deal(game.state, 5)
        total, timer = 0, 50
        while not game.done:
            (food,), head = game.food, game.head
            game.step(brain.move(game))
            timer -= 1
            if game.end in ("wall", "self"):
                total -= 5 if game.end == "wall" else 1
                break
            before, after = np.abs(np.subtract([head, game.head], food)).sum(axis=1)
            total += 5 if after < before else -1
            if game.ate:
                total, timer = total + 2 * timer, 50
        assert fitness == total


@pytest.mark.parametrize(("recipe", "changes"), [("ga", {"population": 900}), ("strong", {})])
def test_results_do_not_depend_on_threads_or_bursts(recipe, changes, monkeypatch):
    alone = train(recipe, seed=2, generations=6, jobs=1, test_games=200, **changes)
    monkeypatch.setattr("snakery.evolve.evaluator.BURST_TICKS", 997)
    shared = train(recipe, seed=2, generations=6, jobs=5, test_games=200, **changes)
    assert shared.history.tobytes() == alone.history.tobytes()
    assert (shared.brain.checksum(), shared.test) == (alone.brain.checksum(), alone.test)
    assert train(recipe, seed=3, generations=2, **changes).history[1] != alone.history[1]


def test_training_validation_and_test_games_are_apart(monkeypatch):
    seen, play = [], Evaluator.play
    monkeypatch.setattr("snakery.evolve.evaluator.MIN_TASK_TICKS", 10**9)
    monkeypatch.setattr(Evaluator, "play", lambda *given: seen.append(given[1][1]) or play(*given))
    train("ga", seed=1, generations=3, jobs=1, validation_games=50, validation_share=100)
    sizes = [seeds.size for seeds in seen]
    assert sizes == [80, 50, 80, 50, 80, 50, 1000]
    assert len({int(seed) for seeds in seen for seed in seeds.flat}) == 3 * 80 + 50 + 1000


def test_the_best_brain_is_the_best_on_validation():
    trained = train("ga", seed=1, generations=200, validation_games=50)
    fitness = trained.history["validation_fitness"]
    assert set(trained.history["validation_games"][~np.isnan(fitness)]) == {50}
    assert fitness[trained.brain.about["generation"] - 1] == np.nanmax(fitness) > fitness[0]


def test_strong_learns_to_fill_the_board_and_a_larger_one():
    brain = train(seed=11, generations=50, test_games=1).brain
    for side, games in ((10, 300), (20, 4)):
        results = snakery.run("classic", brain, games=games, seed=5, width=side, height=side)
        assert results.players[0].wins >= 0.99 * games


def test_strong_learns_to_fill_an_odd_board():
    assert train(seed=11, generations=150, width=5, height=5).test.wins > 900


def test_an_odd_board_has_defaults_of_its_own_that_yield_to_choices():
    strong, odd = RECIPES["strong"], {"width": 9, "height": 9}
    assert strong.changed({"width": 9}).optimiser == strong.optimiser
    assert strong.changed(odd).optimiser == Cma(population=96, survivors=0.3)
    at_once = strong.changed(odd | {"population": 20})
    assert at_once.optimiser == Cma(population=20, survivors=0.3)
    assert at_once == strong.changed({"population": 20}).changed(odd).changed({})
    own = strong.changed(odd | {"optimiser": Cma(), "fitness": survival, "sensors": "rays"})
    assert (own.optimiser, str(own.build_network())) == (Cma(), "22-4-3")


def test_cma_climbs_whatever_its_sliders_say():
    network, rng = RECIPES["strong"].build_network(), np.random.default_rng(0)
    state = Cma().start(network, rng)
    for generation in range(200):
        cma = Cma(survivors=(0.5, 0.1)[generation % 2], mutation=(1, 1, 2)[generation % 3])
        state = cma.breed(state, -((state["population"] - 1) ** 2).sum(axis=1), rng)
    assert np.abs(state["mean"] - 1).max() < 0.2


def test_cma_stays_sound_with_a_crowd_and_on_an_endless_slope():
    network, rng = (
        RECIPES["strong"].changed({"hidden": []}).build_network(),
        np.random.default_rng(0),
    )
    state = (cma := Cma(population=1000, survivors=0.5)).start(network, rng)
    for _ in range(30):
        state = cma.breed(state, state["population"].sum(axis=1), rng)
        assert state["C"].min() > 0
    assert 1000 < state["mean"].mean() < 10**5


class Climber(Optimiser):
    def start(self, network, rng):
        return {"population": rng.normal(size=(30, network.genes))}

    def breed(self, state, fitness, rng):
        best = self.champion(state, fitness)
        return {"population": best + rng.normal(0, 0.2, state["population"].shape)}


def clear_ahead(state, move, out):
    out[0] = collision(state, neighbour(state, classic_of(state).head, move)) == 0
    out[1] = move / 10  # or left and right would tie


def survival(games):
    return games.ticks


def test_every_part_can_be_swapped(tmp_path):
    sensors = Sensors(clear_ahead, ["clear", "way", "never written"], each_move=True)
    parts = {"sensors": sensors, "fitness": survival, "optimiser": Climber(), "hidden": []}
    train(seed=1, generations=2, out=tmp_path, **parts)
    trained = train(generations=5, out=tmp_path, **parts)
    assert trained.history.tobytes() == train(seed=1, generations=5, **parts).history.tobytes()
    assert trained.history["validation_ticks"][0] == trained.history["validation_fitness"][0]

    brain = snakery.Brain.load(tmp_path / "best.brain", sensors)
    assert snakery.run("classic", brain, games=20, seed=1).players[0].ends == {"starved": 20}
    with pytest.raises(InputError, match=r"Brain.load\(path, sensors\)"):
        snakery.run("classic", tmp_path / "best.brain")
    with pytest.raises(InputError, match="whose fitness is survival"):
        train(out=tmp_path, **parts | {"fitness": lambda games: games.ticks})


def nose(first, second):
    """Sensors whose source is the same, wherever they put their two readings."""

    def sniff(state, move, out):
        out[first] = move / 4
        out[second] = classic_of(state).head / 100

    return Sensors(sniff, ["one", "other"], each_move=True)


def test_sensors_whose_readings_were_swapped_are_refused(tmp_path):
    small = {"population": 8, "validation_games": 5, "test_games": 5, "out": tmp_path}
    sensors, swapped, file = nose(0, 1), nose(1, 0), tmp_path / "best.brain"
    brain = train(seed=1, generations=1, sensors=sensors, **small).brain
    renamed = Sensors(sensors.read, ["move", "head"], each_move=True)
    assert snakery.Brain.load(file, renamed).checksum() == brain.checksum()
    for changed in (swapped, Sensors(sensors.read, ["other", "one"], each_move=True)):
        with pytest.raises(InputError, match=r"'sniff' have changed since .* read for o"):
            snakery.Brain.load(file, changed)
    with pytest.raises(InputError, match="do not fit the sensors 'sniff'"):
        snakery.Brain.load(file, Sensors(sensors.read, ["a", "b", "c"], each_move=True))
    with pytest.raises(InputError, match="sensors have changed in what they read"):
        train(generations=2, sensors=swapped, **small)

    older = json.loads(file.read_text())
    assert older.pop("signature") == pytest.approx([226.7917, 271.4776]) and older.pop("labels")
    file.write_text(json.dumps(older))
    assert snakery.Brain.load(file, sensors).checksum() == brain.checksum()


def overflowing(state, move, out):
    out[1] = 1


def returning(state, move, out):
    return move


def undefined(state, move, out):
    out[0] = np.nan


def meddling(state, move, out):
    out[0] = classic_of(state).ticks = 99


def pythonic(state, move, out):
    out[0] = len(open("file").read())  # noqa: PTH123, SIM115


class Muddled(Climber):
    def start(self, network, rng):
        return {"population": np.zeros((3, 2))}


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"recipe": "gaa"}, "Did you mean 'ga'"),
        ({"poplation": 3}, "Did you mean 'optimiser.population'"),
        ({"mutation_rate": 0.1}, "Unknown strong setting"),
        ({"name": "x"}, "Unknown strong setting"),
        ({"population": 10**6}, "out of range"),
        ({"population": 10**5, "games": 1000}, "at most"),
        ({"sigma": "nan"}, "out of range"),
        ({"hidden": "[0]"}, "a unit in each layer"),
        ({"hidden": "[9000]"}, "20,000 weights"),
        ({"without": '["fod"]'}, "Did you mean 'food'"),
        ({"sensors": "ray"}, "Did you mean 'rays'"),
        ({"activation": "tanh"}, "one of linear, relu, sigmoid"),
        ({"width": 2, "height": 2, "start_length": 4}, "too small"),
        ({"starve_after": 0}, "set max_ticks"),
        ({"position": "> .\n. @"}, "leave out position"),
        ({"generations": 0}, "out of range"),
        ({"minutes": -1}, "out of range"),
        ({"seed": -1}, "A seed is"),
        ({"fitness": lambda games: 1}, "a finite number for each game"),
        ({"fitness": lambda games: games.score * np.nan}, "a finite number for each game"),
        ({"sensors": Sensors(returning, ["a"])}, "only zeros"),
        ({"sensors": Sensors(undefined, ["a"])}, "NaN or infinity for 'a'"),
        ({"sensors": Sensors(meddling, ["a"])}, "change the game"),
        ({"fitness": "length"}, "fitness"),
        ({"optimiser": Climber}, "Give an Optimiser object"),
        ({"optimiser": Muddled()}, "finite numbers a row"),
        ({"sensors": Sensors(overflowing, ["one"])}, "index out of range"),
        ({"sensors": Sensors(pythonic, ["one"])}, "cannot be compiled.*open"),
    ],
)
def test_bad_input_is_explained(changes, words):
    with pytest.raises(InputError, match=words):
        train(**{"generations": 1} | changes)


def test_settings_go_by_their_whole_name_or_its_end():
    short = GA.changed({"Width": "9", "population": 10, "hidden": "[4]", "wall": -1})
    whole = {"game.width": 9, "optimiser": {"population": 10}, "network.hidden": [4]}
    assert short == GA.changed(whole | {"fitness.wall": -1})
    assert short.optimiser == dataclasses.replace(GA.optimiser, population=10)
