"""Games as arrays, and agents in a batch: python benchmarks/data.py [arrays batches forks]

Each is timed beside the plain Python loop that does the same work, by CPU time after a warm-up.
"""

import tempfile
import time

import numpy as np
from harness import main, row, table

import snakery
from snakery.envs import Policy, SnakeEnv, collect, from_replays

CLASSIC = {"width": 12, "height": 12}
WORK = [
    ("classic", "window", 300, CLASSIC),
    ("classic", "planes", 100, CLASSIC),
    ("serpent", "window", 30, {}),
    ("sneks", "window", 30, {}),
    ("battlesnake", "planes", 100, {}),
]
FORKED = [
    ("classic", CLASSIC),
    ("battlesnake", {"players": 2}),
    ("battlesnake", {"players": 4}),
    ("serpent", {}),
    ("sneks", {"players": 4}),
]


def rate(work):
    """Thousands a CPU second of whatever `work` counts: the best of three."""
    rates = []
    for _ in range(3):
        began = time.process_time()
        rates.append(work() / (time.process_time() - began) / 1000)
    return max(rates)


def arrays():
    table("`floodfill`, thousand steps a second", "Env and `move`", "`collect`", "`from_replays`")
    for name, observation, games, settings in WORK:
        compare_arrays(name, observation, games, settings)


def compare_arrays(name, observation, games, settings):
    env = SnakeEnv(name, observation=observation, **settings)
    env.reset(seed=0)

    def by_hand():
        steps, agent, seed = [], snakery.agent("floodfill", 0), 0
        while len(steps) < 3000:
            (seen, _), over = env.reset(seed=(seed := seed + 1)), False
            while not over:
                action = agent.move(env.game) % 4  # The env has no action for coasting.
                after, reward, *ends, _ = env.step(action)
                steps.append((seen, action, reward))
                seen, over = after, any(ends)
        return min(len(np.array(column)) for column in zip(*steps, strict=True))

    def collected():
        data = collect(name, "floodfill", games, seed=0, observation=observation, **settings)
        return len(data.actions)

    with tempfile.TemporaryDirectory() as folder:
        players = ["floodfill", "greedy", "random", "random"][: env.game.seats]
        snakery.run(name, players, games=games, seed=0, jobs=1, out=folder, **settings)

        def replayed():
            return len(from_replays(folder, "floodfill", observation=observation).actions)

        row(
            f"`{name}`, {observation}", *(f"{rate(f):,.0f}" for f in (by_hand, collected, replayed))
        )


class FirstSafe(Policy):
    def act_batch(self, observations, masks):
        return masks.argmax(axis=1)


def batches():
    table("1,024 games of 12 x 12, thousand moves a second", "`move` in each", "`Batch.moves`")
    batch = snakery.Batch("classic", 1024, seed=0, **CLASSIC)
    for _ in range(100):
        batch.step(batch.moves("floodfill"))
    games = [batch[index] for index in np.flatnonzero(~batch.done)]
    agents = {
        "`greedy`": snakery.agent("greedy", 0),
        "`floodfill`": snakery.agent("floodfill", 0),
        "A `Policy` with windows and no model": FirstSafe(observation="window"),
    }
    for label, agent in agents.items():
        singly = rate(lambda agent=agent: len([agent.move(game) for game in games]))
        at_once = rate(
            lambda agent=agent: len([batch.moves(agent) for _ in range(50)]) * len(games)
        )
        row(label, f"{singly:,.0f}", f"{at_once:,.0f}")


def forks():
    table("Fork 1,024 games, step them and read their outcomes, ms", "Game by game", "`Batch`")
    for name, settings in FORKED:
        compare_forks(name, settings)


def compare_forks(name, settings):
    """A search expands 256 games that are under way, by four moves each."""
    roots = snakery.Batch(name, 256, seed=0, **settings)
    for _ in range(20):
        roots.step(np.column_stack([roots.moves("greedy", seat) for seat in range(roots.seats)]))
    rows = np.resize(np.flatnonzero(~roots.done), 256).repeat(4)
    moves = np.random.default_rng(0).integers(4, size=(len(rows), roots.seats))
    games, codes = [roots[index] for index in rows], moves.tolist()

    def singly():
        for game, own in zip(games, codes, strict=True):
            (fork := game.clone()).step(own if len(own) > 1 else own[0])
            fork.standings()
        return 1

    def at_once():
        for _ in range(50):
            (fork := roots[rows]).step(moves)
            _ = fork.done, fork.scores, fork.won, fork.ends
        return 50

    label = f"`{name}`, {games[0].width} x {games[0].height}, {roots.seats} to a board"
    row(label, *(f"{1 / rate(work):.3g}" for work in (singly, at_once)))


if __name__ == "__main__":
    main({"arrays": arrays, "batches": batches, "forks": forks})
