"""AlphaZero's tree search for Battlesnake duels, on the Batch API. See docs/learning.md.

pip install ".[envs,onnx]"
python examples/search.py --games 100 --simulations 100
snakery run battlesnake examples/search.py:Search floodfill --seats 2 --games 2
"""

import argparse

import numpy as np

import snakery
from snakery.envs import load_model

ACTIONS, UNTRIED = 3, -1
"""The actions are relative: left, straight and right."""
EXPLORATION = 1.5
SIGNS = np.array([1.0, -1.0])
"""A value is the first seat's. The second seat wants the opposite."""


class Trees:
    """One tree for each game. They grow together, so that one call judges a leaf of each.

    The snakes move at once. So each has its own statistics in a node, and a pair of actions
    leads to a child. Node n of game g is row `g * size + n` of every array.
    """

    def __init__(self, games, model, simulations, random):
        self.model, self.random, self.size = model, random, simulations + 1
        self.roots = np.arange(len(games)) * self.size
        self.positions = games[np.arange(len(games)).repeat(self.size)]
        shape = len(self.positions), 2, ACTIONS
        self.priors, self.visits, self.totals = np.zeros((3, *shape))
        self.children = np.full((len(self.positions), ACTIONS, ACTIONS), UNTRIED)
        self.values = np.zeros(len(self.positions))
        self.judge(self.roots, games)
        for number in range(1, self.size):
            self.simulate(self.roots + number)

    def judge(self, nodes, games):
        """The network gives the priors and the value, unless the game is over."""
        observations, masks = games.observe(**vars(self.model.options))
        logits, values = self.model.evaluate(observations.reshape(-1, *observations.shape[2:]))
        logits = np.where(masks, logits.reshape(masks.shape), -np.inf).astype(float)
        odds = np.exp(logits - logits.max(axis=2, keepdims=True))
        self.priors[nodes] = odds / odds.sum(axis=2, keepdims=True)
        guesses = values.reshape(-1, 2) @ SIGNS / 2
        self.values[nodes] = np.where(games.done, games.won @ SIGNS, guesses.clip(-1, 1))

    def choose(self, nodes):
        """Each snake takes the action with the best sum of mean value and promise (PUCT)."""
        visits, priors = self.visits[nodes], self.priors[nodes]
        untried = (self.values[nodes, None] * SIGNS)[:, :, None]
        means = np.where(visits, self.totals[nodes] / np.maximum(visits, 1), untried)
        promise = priors * np.sqrt(1 + visits.sum(axis=2, keepdims=True)) / (1 + visits)
        return np.where(priors, means + EXPLORATION * promise, -np.inf).argmax(axis=2)

    def simulate(self, spare):
        """Walk down each tree, put a new leaf in its `spare` row, and back up the leaf's value."""
        ends, path = self.roots.copy(), []
        last, walking = np.zeros((len(ends), 2), int), np.arange(len(ends))
        while len(walking):
            nodes = ends[walking]
            last[walking] = actions = self.choose(nodes)
            path.append((walking, nodes, actions))
            children = self.children[nodes, *actions.T]
            walking, children = walking[children != UNTRIED], children[children != UNTRIED]
            ends[walking] = children
            walking = walking[~self.positions.done[children]]
        if len(new := np.flatnonzero(~self.positions.done[ends])):
            leaves = self.positions[ends[new]]
            leaves.reseed(int(self.random.integers(2**62)))  # A copy knows its game's future food.
            leaves.step(last[new], actions="relative")
            self.children[ends[new], *last[new].T] = ends[new] = spare[new]
            self.positions[spare[new]] = leaves
            self.judge(spare[new], leaves)
        for games, nodes, actions in path:
            taken = nodes[:, None], [0, 1], actions
            self.visits[taken] += 1
            self.totals[taken] += self.values[ends[games], None] * SIGNS


def search(games, model, simulations, random):
    """Both snakes' most visited actions in each game. With no simulations, the priors decide."""
    trees = Trees(games, model, simulations, random)
    return (trees.visits[trees.roots] + trees.priors[trees.roots]).argmax(axis=2)


def model_for(game, path):
    if game.spec.name != "battlesnake" or game.seats != 2:
        raise snakery.InputError("This search plays only duels in battlesnake: add --seats 2.")
    model = load_model(path) if path else snakery.agent("ppo").model_for(game)
    observations = snakery.Batch.of([game]).observe(**vars(model.options))[0][0]
    if model.options.actions != "relative" or model.evaluate(observations)[1] is None:
        raise snakery.InputError("Give a model with relative actions and values, as ppo.py saves.")
    return model


class Search(snakery.Agent):
    """A network with a tree search. The network is that of `ppo`, unless you name a file."""

    def __init__(self, simulations: int = 100, model: str = ""):
        self.simulations, self.path, self.model = max(0, simulations), model, None
        self.reseed(0)

    def reseed(self, seed):
        self.random = np.random.default_rng(seed)

    def move(self, game, seat=0):
        self.model = self.model or model_for(game, self.path)
        action = search(snakery.Batch.of([game]), self.model, self.simulations, self.random)
        heading = game.spec.kernels.snake(game.state, seat)[1]
        return snakery.Move((heading + action[0, seat] - 1) % 4)


def duels(count, simulations, seed, path=""):
    """The search's score in each game with the bare network. The first seat searches."""
    games, random = snakery.Batch("battlesnake", count, seed, players=2), np.random.default_rng(0)
    model, actions = model_for(games[0], path), np.zeros((count, 2), int)
    while len(playing := np.flatnonzero(~games.done)):
        for seat, effort in enumerate([simulations, 0]):
            actions[playing, seat] = search(games[playing], model, effort, random)[:, seat]
        games.step(actions, actions="relative")
    return games.scores[:, 0]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Play a network with search against itself.")
    parser.add_argument("model", nargs="?", default="", help="an .onnx file (default: ppo's)")
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--simulations", type=int, default=100)
    parser.add_argument("--seed", type=int, default=900_000_000)
    given = parser.parse_args()
    try:
        scores = duels(given.games, max(0, given.simulations), given.seed, given.model)
    except snakery.InputError as error:
        parser.exit(2, f"{error}\n")
    print(f"The search scored {scores.mean():.1f}% ± {scores.std() / len(scores) ** 0.5:.1f}.")
