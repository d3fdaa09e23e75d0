"""`tactician` in the Sneks games: python benchmarks/tactician_sneks.py [targets levels class start]

GAMES in the environment sets the games for each row. It was tuned on seeds below 1,000.
"""

import math
import os
import resource
import tempfile
import time

from harness import HERE, SNAKERY, main, row, seconds_of, table

import snakery

SEED = 20270116
MEASURES = {"sneks": "length", "space": "distance", "toroidal": "age"}


def against_floodfills(players, games):
    """The errors are standard errors, and the brackets hold 95% intervals."""
    table("Game", "Player", "Wins", "Measure", "Crashes", "CPU s a game", "ms a move")
    for game, measure in MEASURES.items():
        snakery.run(game, ["tactician:level=1", "floodfill"], games=1, jobs=1)  # This compiles.
        for player in players:
            field = {"own": player, **{f"rival {n}": "floodfill" for n in range(3)}}
            began = time.process_time()
            results = snakery.run(game, field, games=games, seed=SEED, jobs=1)
            seconds = (time.process_time() - began) / games
            own = next(result for result in results.players if result.name == "own")
            share, (low, high) = own.wins / games, own.interval[measure]
            row(
                f"`{game}`",
                f"`{player}`",
                f"{100 * share:.0f}% ± {100 * math.sqrt(share * (1 - share) / games):.0f}",
                f"{measure} {own.mean[measure]:,.0f} ({low:,.0f} to {high:,.0f})",
                f"{own.mean['crashes']:.2f}",
                f"{seconds:.2f}",
                f"{1000 * seconds / own.mean['age']:.2f}",
            )


def games(default):
    return int(os.environ.get("GAMES", default))


def targets():
    against_floodfills(["tactician", "floodfill"], games(100))


def levels():
    table("Game", *(f"Level {level} against {level - 1}, %" for level in range(2, 6)))
    for game in MEASURES:
        row(f"`{game}`", *(score_of_level(game, level, games(40)) for level in range(2, 6)))


def score_of_level(game, level, games):
    """In duels with the level below. A game that neither wins counts half."""
    field = {"own": f"tactician:level={level}", "rival": f"tactician:level={level - 1}"}
    results = snakery.run(game, field, games=games, seed=SEED, jobs=1)
    wins = {player.name: player.wins for player in results.players}
    share = 0.5 + (wins["own"] - wins["rival"]) / games / 2
    return f"{100 * share:.0f} ± {100 * math.sqrt(share * (1 - share) / games):.0f}"


def example_class():
    field = [HERE.parent / "examples" / "class", "tactician"]
    results = snakery.run("sneks", field, games=games(20), seed=SEED)
    table("Place", "Player", "Wins", "Score", "95% interval")
    for player in results.players:
        interval = "{:.2f} to {:.2f}".format(*player.interval["score"])
        row(player.place, player.name, player.wins, f"{player.mean['score']:.2f}", interval)


def start():
    """A game of one tick, with nothing compiled and then with everything."""
    table("Run", "CPU seconds")
    command = [*SNAKERY, "run", "sneks", "tactician", "--games", "1", "--set", "turn_limit=1"]
    with tempfile.TemporaryDirectory() as cache:
        for run in ("first", "second"):
            before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            seconds_of(command, SNAKERY_CACHE=cache)
            row(run, f"{sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before:.1f}")


if __name__ == "__main__":
    main({"targets": targets, "levels": levels, "class": example_class, "start": start})
