"""What `snakery tune` gains, beside random search: python benchmarks/tune.py [NAME...] [SEED...]

Both get the same ranges and the same number of games. Each answer then plays fresh seeds in
`snakery.run`. results/statistics.md has the figures.
"""

import math
import sys
from typing import NamedTuple

import numpy as np
from harness import HERE, row, table

import snakery
from snakery.arena.compare import PairedField, Plan
from snakery.arena.field import ContestOptions
from snakery.arena.match import open_runner
from snakery.arena.verdict import Question
from snakery.core.seeds import derive
from snakery.players.player_text import text_with_options
from snakery.tuning.games import TrialRunner

GAMES, FRESH_GAMES = 2000, 400
GAMES_FOR_EACH_DRAW = 40


class Case(NamedTuple):
    game: str
    player: str
    ranges: dict
    settings: dict
    against: list | None = None


CASES = {
    "battlesnake": Case(
        "battlesnake",
        str(HERE / "untuned" / "battlesnake"),
        {
            "FOOD": (0.0, 5.0),
            "EXITS": (-5.0, 5.0),
            "DANGER": (0.1, 100.0),
            "CENTRE": (-5.0, 5.0),
            "CHASE": (-5.0, 5.0),
        },
        {"width": 7, "height": 7, "max_ticks": 100},
    ),
    "sneks": Case(
        "sneks",
        str(HERE / "untuned" / "sneks"),
        dict.fromkeys(["FOOD", "CLEAR", "EXITS", "STRAIGHT"], (-3.0, 3.0)),
        {"world": {"rows": 14, "columns": 14, "food_count": 4}, "turn_limit": 60},
        ["floodfill", "greedy", "random"],
    ),
    "serpent": Case(
        "serpent",
        "astar:choice=best,meals=2,tail=true,trimming=priced,"
        "travel=40,discount=0.1,risk=8,price=10,high=20",
        {
            "travel": (0.1, 100),
            "discount": (0, 1),
            "risk": (0, 10),
            "price": (0, 20),
            "high": (10, 1000),
        },
        {"max_ticks": 300},
    ),
}


def random_search(case, ranges, games, seed):
    """The best of evenly drawn candidates, which all play the same seeds."""
    places = np.random.default_rng(seed).random((games // GAMES_FOR_EACH_DRAW, len(ranges)))
    drawn = [{one.key: one.value_at(at) for one, at in zip(ranges, p, strict=True)} for p in places]
    plan = Plan(case.player, case.player, case.against, False, None, False, Question())
    runner = open_runner(case.game, case.settings)
    with PairedField(runner, plan, ContestOptions(), {}, record=False) as field:
        field.admit()
        trials = TrialRunner(field, plan).play(
            0, drawn, {}, GAMES_FOR_EACH_DRAW, derive(seed, "random")
        )
        best = max((one for one in trials if one.score is not None), key=lambda one: one.score)
    return text_with_options(case.player, best.options)


def fresh_scores(case, player, seed):
    rivals = [case.player] if case.game == "battlesnake" else case.against or []
    players = {"it": player} | {f"rival {n}": rival for n, rival in enumerate(rivals)}
    results = snakery.run(
        case.game, players, games=FRESH_GAMES, seed=derive(seed, "fresh"), settings=case.settings
    )
    return np.array([one["score"] for one in results.rows() if one["player"] == "it"])


def gain(scores, before):
    """In Elo, from the share of duels won, or else from how often a game outscores one before."""
    if before is None:
        share, error = scores.mean() / 100, scores.std() / 100 / math.sqrt(len(scores))
    else:
        wins = (1 + np.sign(np.subtract.outer(scores, before))) / 2
        share = wins.mean()
        error = math.sqrt((wins.mean(axis=0).var() + wins.mean(axis=1).var()) / len(scores))
    odds = share / (1 - share)
    margin = 1.96 * error * 400 / math.log(10) / (share * (1 - share))
    return f"{400 * math.log10(odds):+.0f} ±{margin:.0f} ({scores.mean():.3g})"


def measure(name, seed):
    case = CASES[name]
    terms = {"against": case.against, "settings": case.settings}
    tuned = snakery.tune(case.game, case.player, case.ranges, games=GAMES, seed=seed, **terms)
    drawn = random_search(case, [effect.range for effect in tuned.effects], tuned.games, seed)
    before = None if case.game == "battlesnake" else fresh_scores(case, case.player, seed)
    gains = [gain(fresh_scores(case, one, seed), before) for one in (tuned.player, drawn)]
    start = 50 if before is None else before.mean()
    row(name, seed, tuned.games, f"{start:.3g}", *gains, tuned.check.verdict, tuned.best)


if __name__ == "__main__":
    names = [word for word in sys.argv[1:] if not word.isdigit()] or CASES
    seeds = [int(word) for word in sys.argv[1:] if word.isdigit()] or [2, 3]
    gains = "tune, Elo (score)", "Random search, Elo (score)"
    table("Bot", "Seed", "Games", "Score before", *gains, "Check", "Answer")
    for seed in seeds:
        for name in names:
            measure(name, seed)
