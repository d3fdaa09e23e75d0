"""Evolution's figures. Run it with the sections to measure, or with none for all (over an hour)."""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import json
import statistics
import subprocess
import time
from shutil import which

import numpy as np
import psutil
from harness import SNAKERY, main, row, table

import snakery
from snakery.brains.hand_set import hand_set_brain, usual_brain
from snakery.evolve import RECIPES
from snakery.evolve.evolution import Evolution
from snakery.evolve.recipes import recipe_named
from snakery.parallel import open_pool
from snakery.rules.observing.sensors import sensors_named
from snakery.rules.registry import find_game

SEEDS = range(2001, 2006)
"""Nothing was tuned on these."""
JAVASCRIPT_STEPS = 34_000
"""A second, at best, for the original. It does not install from a registry."""
HAND_SET = {"blocked": -10, "lane's parity": 5, "detour by lanes": -0.5}
"""Weights for three of the `moves` sensors, which need no training."""


def trained_for(marks, seed, recipe=RECIPES["strong"], **changes):
    """One run on one thread, as it stands after each of these CPU seconds of training."""
    evolution = Evolution(recipe.changed(changes), seed)
    evolution.evaluator.warm_up()
    used = 0
    with open_pool(evolution.evaluator, jobs=1) as pool:
        for mark in marks:
            while used < mark:
                kept, began = evolution.best(), time.process_time()
                evolution.validate_and_breed(evolution.play(pool), pool)
                used += time.process_time() - began
            yield kept  # from before the generation that passed the mark


def evaluate(brain, games, **board):
    """Wins, mean score, and mean moves a win, on games that no run has seen."""
    evaluator = RECIPES["strong"].changed(board).build_evaluator()
    evaluator.network = brain.network
    seeds = np.random.default_rng(9001).bit_generator.random_raw((1, games))
    stats = evaluator.play(evaluator.task(brain.genome[None], seeds))
    won = stats["length"] == evaluator.cells
    return won.sum(), stats["score"].mean(), stats["ticks"][won].mean() if won.any() else np.nan


def wins_and_moves(brain, games, side=10):
    wins, _, moves = evaluate(brain, games, width=side, height=side)
    return f"{wins / games:.2%} in {moves:,.0f}"


def strong():
    """Then each group of sensors is silenced in the trained brains."""
    table("Seed", "5 s", "60 s", "240 s", "20 x 20, after 5 s", "20 x 20, after 240 s")
    brains = []
    for seed in SEEDS:
        early, _, last = stages = list(trained_for((5, 60, 240), seed))
        large = (wins_and_moves(brain, 500, side=20) for brain in (early, last))
        row(seed, *(wins_and_moves(brain, 10_000) for brain in stages), *large)
        brains.append(last)

    table("Silenced", "Games won", "Moves a win")
    for group in ("nothing", *brains[0].network.sensors.groups):
        results = []
        for brain in brains:
            network, genome = brain.network, brain.genome.copy()
            network.layers(genome)[0][1:][network.sensors.indices([group])] = 0
            results.append(evaluate(snakery.Brain(network, genome), 1000))
        row(group, *pooled(results, 1000))


def pooled(results, games):
    wins = sum(won for won, _, _ in results)
    moves = sum(won * moves for won, _, moves in results if won)
    return f"{wins / games / len(results):.1%}", f"{moves / wins:,.0f}" if wins else "-"


def general_brains(game, marks):
    """By name: the one set by hand, and three seeds' after each of these CPU seconds."""
    brains = {"Set by hand": [usual_brain(find_game(game))]}
    runs = [list(trained_for(marks, seed, recipe_named("general", game))) for seed in SEEDS[:3]]
    return brains | {
        f"Evolved for {mark} s": [run[n] for run in runs] for n, mark in enumerate(marks)
    }


def each(figures, form):
    return ", ".join(format(figure, form) for figure in figures)


def general_classic():
    table("10 x 10, 4,000 games a brain", "Won", "Moves a win")
    for name, brains in general_brains("classic", (10, 30)).items():
        wins, _, moves = zip(*(evaluate(brain, 4000) for brain in brains), strict=True)
        row(name, each(np.divide(wins, 4000), ".2%"), each(moves, ",.0f"))


def contest(game, player, rivals, games):
    """A player's row, and the rivals' mean score."""
    players = {"it": player} | {f"rival {n}": rival for n, rival in enumerate(rivals)}
    rows = snakery.run(game, players, games=games, seed=9001, jobs=1).players
    (own,) = (one for one in rows if one.name == "it")
    return own, np.mean([one.mean["score"] for one in rows if one is not own] or [0])


def general_serpent():
    table("Serpent, 100 games a player", "Mean score", "Games survived")
    agents = {f"`{name}`": [name] for name in ("floodfill", "minlength")}
    for name, players in (agents | general_brains("serpent", (15, 45))).items():
        rows = [contest("serpent", player, [], 100)[0] for player in players]
        survived = (one.ends.get("limit", 0) for one in rows)
        row(name, each((one.mean["score"] for one in rows), ",.0f"), each(survived, "d"))


def on_a_shared_board(game, marks, games, form):
    """Each brain is evolved by self-play, and then meets three copies of a rival."""
    brains = general_brains(game, marks)
    table(f"`{game}`, {games:,} games", "Score to `floodfill`'s", "Score to the hand-set brain's")
    for name, group in brains.items():
        cells = []
        for rival in ("floodfill", brains["Set by hand"][0]):
            results = (contest(game, brain, [rival] * 3, games) for brain in group)
            cells.append(
                ", ".join(
                    f"{own.mean['score']:{form}} to {theirs:{form}}" for own, theirs in results
                )
            )
        row(name, *cells)


def general_sneks():
    on_a_shared_board("sneks", (30,), 200, ".2f")


def general_battlesnake():
    on_a_shared_board("battlesnake", (10, 60), 1000, ".0f")


def baseline():
    """How much of `strong`'s result is due to its sensors, and how much to evolution."""
    brains = {
        "Three weights set by hand, on `moves`": [hand_set_brain(sensors_named("moves"), HAND_SET)]
    }
    marks = 5, 30
    for sensors in ("moves", "rays"):
        runs = [list(trained_for(marks, seed, sensors=sensors)) for seed in SEEDS]
        for mark, evolved in zip(marks, zip(*runs, strict=True), strict=True):
            brains[f"Evolved for {mark} s, on `{sensors}`"] = evolved
    table("Brain", "Games", "Won", "Mean score", "Moves a win")
    for name, group in brains.items():
        results = [evaluate(brain, 10_000) for brain in group]
        wins, score = sum(won for won, _, _ in results), np.mean([mean for _, mean, _ in results])
        games, (_, moves) = 10_000 * len(group), pooled(results, 10_000)
        row(name, f"{games:,}", f"{wins:,}", f"{score:.1f}", moves)


def odd():
    table("Seed", "60 s", "120 s", "300 s")
    for seed in SEEDS:
        brains = trained_for((60, 120, 300), seed, width=9, height=9)
        row(seed, *(wins_and_moves(brain, 5000, side=9) for brain in brains))


def ablations():
    table("Trained for 30 s without", "Games won", "Moves a win")
    for groups in ((), ("lanes",), ("lanes", "parity")):
        brains = (next(trained_for([30], seed, without=groups)) for seed in SEEDS)
        row(" and ".join(groups) or "nothing", *pooled([evaluate(b, 1000) for b in brains], 1000))


def ga():
    marks, board = (1, 10, 50, 100, 1000), vars(RECIPES["ga"].game)
    scores, playing, whole = [], [], []
    for seed in SEEDS:
        evolution, champions, in_games = Evolution(RECIPES["ga"], seed), [], 0
        evolution.evaluator.warm_up()
        began = time.process_time()
        with open_pool(evolution.evaluator, jobs=1) as pool:
            while evolution.generations < marks[-1]:
                played = evolution.play(pool)
                evolution.validate_and_breed(played, pool)
                champions.append(played)
        steps = evolution.steps + evolution.progress.validation_steps
        whole.append(steps / (time.process_time() - began))
        for played in champions:
            began = time.process_time()
            evolution.evaluator.play(evolution.evaluator.task(played.genomes, played.seeds))
            in_games += time.process_time() - began
        playing.append(evolution.steps / in_games)
        brains = (evolution.brain(champions[mark - 1].champion, mark) for mark in marks)
        scores.append([evaluate(brain, 1000, **board)[1] for brain in brains])

    table("Generation", *marks)
    row("Champion's mean score", *(f"{score:.2f}" for score in np.mean(scores, axis=0)))
    row("Over the seeds", *(f"{min(s):.1f} to {max(s):.1f}" for s in zip(*scores, strict=True)))
    table("M steps a CPU second", "Median", "Range", "Times the original")
    for name, rates in (("Games, sensors and network", playing), ("The whole run", whole)):
        middle, span = statistics.median(rates), f"{min(rates) / 1e6:.1f} to {max(rates) / 1e6:.1f}"
        row(name, f"{middle / 1e6:.1f}", span, f"{middle / JAVASCRIPT_STEPS:.0f}")


def run_command(*options):
    """The command's result, and its peak memory in MB."""
    line = [*SNAKERY, "evolve", "--json", "--seed=2001", *options]
    with psutil.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
        peak = 0
        while child.poll() is None:
            peak = max(peak, child.memory_info().rss)
            time.sleep(0.01)
        return json.load(child.stdout), peak >> 20


def population():
    table("Recipe", "Population", "Cores", "ms a generation", "M steps a second", "Peak MB")
    for recipe, generations in (("ga", 100), ("strong", 10)):
        options = f"--recipe={recipe}", f"--generations={generations}"
        run_command(*options)  # compiling would take the most memory
        for size, jobs in ((80, 1), (800, 1), (8000, 1), (8000, 2)):
            result, peak = run_command(*options, f"--jobs={jobs}", f"--set=population={size}")
            time_each, rate = result["seconds"] / generations, result["steps"] / result["seconds"]
            row(
                f"`{recipe}`",
                f"{size:,}",
                jobs,
                f"{1000 * time_each:,.1f}",
                f"{rate / 1e6:.1f}",
                peak,
            )


FRAMES = """() => new Promise((resolve) => {
    let frames = 0;
    const rewritten = new MutationObserver(() => frames++);
    rewritten.observe(document.getElementById("tick"), { childList: true });
    setTimeout(() => resolve(frames / 5), 5000);
})"""


def page():
    from playwright.sync_api import sync_playwright

    table("Frames a second, training flat out", "The wall", "One snake enlarged")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=which("chromium"))
        for recipe in RECIPES:
            line = [*SNAKERY, "evolve", "--watch", "--recipe", recipe, "--seed", "2001"]
            quiet = {"stderr": subprocess.DEVNULL, "env": os.environ | {"BROWSER": "true"}}
            with subprocess.Popen(line, stdout=subprocess.PIPE, text=True, **quiet) as child:
                tab, address = browser.new_page(), child.stdout.readline().strip()
                time.sleep(6)  # until the snakes are long
                tab.goto(address)
                wall = tab.evaluate(FRAMES)
                tab.click("#wall", position={"x": 20, "y": 20})
                row(recipe, f"{wall:.0f}", f"{tab.evaluate(FRAMES):.0f}")
                tab.close()
                child.kill()


if __name__ == "__main__":
    sections = ga, population, page, strong, baseline, odd, ablations
    sections += general_classic, general_serpent, general_sneks, general_battlesnake
    main({section.__name__: section for section in sections})
