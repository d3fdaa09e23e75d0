"""The risks and the cost of `snakery compare`: python benchmarks/compare.py [SECTION...]"""

import math
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from harness import HERE, main, row, table

from snakery.arena.compare import PairedContest, Plan
from snakery.arena.field import ContestOptions
from snakery.arena.verdict import Question
from snakery.players.starters import starter_source
from snakery.rules.registry import find_game
from snakery.sequential import USUAL_MARGIN, MarginTest
from snakery.stats import RISK

DUEL_MARGIN = 2 / (1 + 10 ** (-50 / 400)) - 1
MOST_PAIRS = 5000


class Scores(NamedTuple):
    """A kind of game. `draw(rng, lead, count)` gives so many pairs, in which A leads by `lead`."""

    draw: Callable
    margin: float
    is_duel: bool = False


def duels(draws):
    def draw(rng, lead, count):
        odds = [(1 - draws - lead) / 2, draws, (1 - draws + lead) / 2]
        shares = rng.choice([0, 0.5, 1], (2, count), p=odds)
        return shares, 1 - shares

    return Scores(draw, DUEL_MARGIN, is_duel=True)


def apart(new, old=None):
    """Each plays alone. Both kinds of score have the same mean, and a lead is added to one."""
    old, rng = old or new, np.random.default_rng(0)
    deviation = math.sqrt((new(rng, 10**6).var() + old(rng, 10**6).var()) / 2)

    def draw(rng, lead, count):
        return [new(rng, count) + max(lead, 0)], [old(rng, count) + max(-lead, 0)]

    return Scores(draw, USUAL_MARGIN * deviation)


def bell(rng, count):
    return rng.normal(100, 20, count)


def rare_disaster(rng, count):
    return np.where(rng.random(count) < 0.05, 5, 105 + rng.normal(0, 5, count))


KINDS = {
    "Duels, no draws": duels(0),
    "Duels, 30% draws": duels(0.3),
    "Duels, 60% draws": duels(0.6),
    "Places among four": apart(lambda rng, count: rng.integers(4, size=count) * 100 / 3),
    "Bell-shaped scores": apart(bell),
    "Exponential scores": apart(lambda rng, count: rng.exponential(100, count)),
    "Log-normal scores": apart(lambda rng, count: rng.lognormal(4, 0.75, count)),
    "Exponential against bell-shaped": apart(lambda rng, count: rng.exponential(100, count), bell),
    "A disaster in 1 game of 20, against bell-shaped": apart(rare_disaster, bell),
}


class Simulated(NamedTuple):
    passed: float
    failed: float
    games: float
    covered: float
    """The share of the intervals that held the true lead."""


def simulate(kind, lead, tests, seed, is_given=True):
    """Run so many tests side by side, each up to its verdict."""
    rng, (margin, top) = (
        np.random.default_rng(seed),
        (kind.margin, 1) if kind.is_duel else (kind.margin if is_given else None, 0),
    )
    test, games = MarginTest(margin, RISK, top=top), np.zeros(tests)
    passed, failed, covered = np.zeros((3, tests), bool)
    for _ in range(MOST_PAIRS):
        if not (running := ~(passed | failed)).any():
            break
        a, b = kind.draw(rng, lead, tests)
        test.add(a, b)
        games += running * len(a)
        low, high = test.interval
        covered = np.where(running, (low <= lead) & (lead <= high), covered)
        passed, failed = passed | running & test.passed, failed | running & test.failed
    return Simulated(passed.mean(), failed.mean(), games.mean(), covered.mean())


def walds_bound(kind, lead):
    """The fewest games that any test with these risks can average, at no lead or at the margin.

    It goes by the divergence of a game's lead from the nearest distribution with the other mean.
    That is the best expected logarithm of a bet, here one that cannot lose everything.
    """
    a, b = map(np.array, kind.draw(np.random.default_rng(0), lead, 400_000))
    leads = (a - b).ravel()
    if not kind.is_duel:
        leads += lead - leads.mean()
    excess = leads if lead else kind.margin - leads
    stakes = np.linspace(0.5, 1.5, 21) * kind.margin / leads.var()
    divergence = max(np.log1p((stake * excess).clip(-0.9, 0.9)).mean() for stake in stakes)
    return (1 - 2 * RISK) * math.log((1 - RISK) / RISK) / divergence


def risks(tests=20_000, seed=2):
    """With a margin that is given. The test's constants were chosen on seed 0."""
    titles = 'Equal: "better"', "Games", "Over Wald's bound"
    titles += 'A margin ahead: "not better"', "Games", "Over Wald's bound"
    table("Scores", *titles, "90% intervals that hold, at the worst of five leads")
    for name, kind in KINDS.items():
        equal, better = (simulate(kind, lead, tests, seed) for lead in (0, kind.margin))
        others = [simulate(kind, n * kind.margin, tests // 4, seed) for n in (-1, 0.5, 2)]
        cells = []
        for wrong, found, lead in (equal.passed, equal, 0), (better.failed, better, kind.margin):
            over = found.games / walds_bound(kind, lead) - 1
            cells += f"{wrong:.1%}", f"{found.games:.0f}", f"{over:+.0%}"
        row(name, *cells, f"{min(one.covered for one in (equal, better, *others)):.1%}")


def usual_margin(tests=20_000, seed=2):
    """With the margin that follows the scores, of which Wald's bound says nothing."""
    table("Scores", 'Equal: "better"', "Games", 'A margin ahead: "not better"', "Games")
    for name, kind in KINDS.items():
        if not kind.is_duel:
            equal, better = (simulate(kind, x, tests, seed, False) for x in (0, kind.margin))
            wrong = f"{equal.passed:.1%}", f"{better.failed:.1%}"
            row(name, wrong[0], f"{equal.games:.0f}", wrong[1], f"{better.games:.0f}")


class Unstopped(PairedContest):
    def _is_clear(self, leaderboard):
        return False


def scores_of(game, new, old, games, seed):
    """The two players' scores, with a row for each start and a column for each game from it."""
    plan = Plan(new, old, None, False, None, False, Question())
    with Unstopped(game, plan, ContestOptions(games=games), seed, {}, {}, None) as contest:
        verdict, each = contest.decide(), contest.field.seats
    rows = verdict.results.rows()
    scores = [
        [r["score"] for r in rows if r["player"] == one] for one in (verdict.new, verdict.old)
    ]
    return verdict, np.reshape(scores, (2, -1, each))


def variance_saved(scores):
    """A test's games grow with the variance of the lead, which without pairs has no covariance."""
    new, old = scores
    unpaired = (new - old).var() / 2 if new.shape[1] == 2 else new.var() + old.var()
    return 1 - (new - old).mean(axis=1).var() / unpaired


def pairing(seed=3):
    table("Game", "New", "Old", "Games each", "Difference", "Variance saved (95% interval)")
    with tempfile.TemporaryDirectory() as folder:
        source = starter_source(find_game("battlesnake"))
        noisier = source.replace("+ random.random()", "+ 2.2 * random.random()")
        for name, text in ("starter", source), ("noisier", noisier):
            Path(folder, f"{name}.py").write_text(text)
        examples = HERE.parent / "examples" / "class"
        for game, new, old, games in [
            ("battlesnake", Path(folder, "noisier.py"), Path(folder, "starter.py"), 1000),
            ("battlesnake", "tactician:nodes=120", "tactician:nodes=100", 1000),
            ("sneks", examples / "wary", examples / "hungry", 200),
            ("classic", "floodfill", "greedy", 1000),
        ]:
            verdict, scores = scores_of(game, new, old, games, seed)
            rng, starts = np.random.default_rng(0), scores.shape[1]
            drawn = [
                variance_saved(scores[:, rng.integers(starts, size=starts)]) for _ in range(2000)
            ]
            low, high = np.percentile(drawn, [2.5, 97.5])
            saved = f"{variance_saved(scores):z.0%} ({low:z.0%} to {high:z.0%})"
            row(game, verdict.new, verdict.old, games, verdict.figures, saved)


if __name__ == "__main__":
    main({"risks": risks, "usual_margin": usual_margin, "pairing": pairing})
