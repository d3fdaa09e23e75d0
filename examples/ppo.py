"""Train a player for any game with PPO and self-play, on one core. See docs/learning.md.

pip install torch ".[envs,onnx]"
python examples/ppo.py battlesnake --seed 1 --out model.onnx
"""

import argparse
import time
from dataclasses import dataclass, field, replace

import numpy as np
import torch
from torch import nn

import snakery
from snakery.envs import Policy, Pool, SnakeVectorEnv, Tile, make_parallel_vec, save_model


@dataclass(frozen=True)
class Recipe:
    steps: int = 3_000_000
    settings: dict = field(default_factory=dict)
    """The game's settings, and any rewards that differ from its own."""
    planes: tuple = ()
    """The planes that the network reads. With none, it reads a window."""
    rings: tuple = (1, 2, 3, 5, 9)
    """The distances from the head at which a new row or column of its view begins."""
    tables: tuple = ((448, 2, 0), (128, 1, 1))
    """On a shared board: so many games, with so many seats that learn and so many for the pool."""
    hidden: tuple = (128, 128)
    rate: float = 0.02
    discount: float = 0.99
    gae_lambda: float = 0.85
    entropy: float = 0.03
    rollout: int = 16
    minibatch: int = 2048

    @property
    def options(self):
        window = {} if self.planes else {"observation": "window", "window_size": 31}
        return {"actions": "relative", **window}


RECIPES = {
    "classic": Recipe(
        steps=4_000_000,
        settings={"width": 10, "height": 10, "rewards": {"food": 0.1}},
        planes=("body", "tail", "food", "order"),
        rings=(1, 2, 3),
        discount=0.997,
        gae_lambda=0.9,
        rollout=32,
    ),
    "battlesnake": Recipe(
        steps=8_000_000,
        settings={"rewards": {"food": 0.06}},
        planes=("body", "rivals", "food", "longer heads", "shorter heads"),
        rings=(1, 2, 3),
        tables=((384, 2, 0), (128, 1, 1), (48, 4, 0)),
    ),
    "sneks": Recipe(
        settings={"rewards": {"food": 0.1, "tick": 0}}, tables=((192, 4, 0), (128, 2, 2))
    ),
}


def place_in_view(ahead, right, rings):
    """The view is fine near the head. Further out, many cells of the board share one of its own."""
    row, column = (
        len(rings) + way.sign() * torch.bucketize(way.abs(), torch.tensor(rings), right=True)
        for way in (ahead, right)
    )
    return row * (2 * len(rings) + 1) + column


class PlanesView(nn.Module):
    """The planes, with the head in the middle and heading up, and the head's row and column."""

    def __init__(self, env, recipe):
        super().__init__()
        number, (_, rows, columns) = env.observation_names.index, env.single_observation_space.shape
        self.head, self.wake = number("head"), number("wake")
        self.kept = torch.tensor([number(name) for name in recipe.planes])
        self.area = (2 * len(recipe.rings) + 1) ** 2
        cells = torch.cartesian_prod(torch.arange(rows), torch.arange(columns))
        ahead = torch.tensor([[-1, 0], [0, 1], [1, 0], [0, -1]]) @ cells.T
        ways = ahead, ahead.roll(-1, 0)  # How far ahead and right each cell is, for each heading.
        offsets = [way[:, None] - way[:, :, None] for way in ways]
        # A pose is a heading and a cell. It follows from the head and the cell that it came from.
        self.poses = (offsets[0].argmin(0) * len(cells) + torch.arange(len(cells))[:, None]).int()
        self.places = place_in_view(*offsets, recipe.rings).flatten(0, 1).to(torch.uint8)
        lines = [nn.functional.one_hot(way - way.amin(1, keepdim=True)) for way in ways]
        self.lines = torch.cat(lines, 2).flatten(0, 1).float()

    def forward(self, observations):
        planes = observations.flatten(2)
        head = planes[:, self.head].argmax(1)
        pose = self.poses[head, planes[:, self.wake].argmax(1)]
        kept = planes.index_select(1, self.kept)
        kept = torch.cat([kept, (kept.sum(1, keepdim=True) == 0).float()], 1)  # The empty cells.
        places = self.places.index_select(0, pose).long()[:, None].expand_as(kept)
        view = kept.new_zeros(*kept.shape[:2], self.area).scatter_add_(2, places, kept)
        at_head = planes.gather(2, head[:, None, None].expand(-1, planes.shape[1], 1))
        parts = view.clamp_(max=1), self.lines.index_select(0, pose), at_head
        return torch.cat([part.flatten(1) for part in parts], 1)


class WindowView(nn.Module):
    """A window is centred and turned already. Its tiles become three planes: solid, food, heads."""

    def __init__(self, env, recipe):
        super().__init__()
        way = torch.arange(side := env.single_observation_space.shape[0]) - side // 2
        self.places = place_in_view(way[:, None], way, recipe.rings).flatten()
        self.area = (2 * len(recipe.rings) + 1) ** 2
        self.planes = torch.ones(len(Tile), dtype=torch.long)
        self.planes[[Tile.EMPTY, Tile.UNSEEN, Tile.HEAD, Tile.WAKE]] = 0  # This plane is dropped.
        self.planes[[Tile.FOOD, Tile.BONUS]] = 2
        self.planes[[Tile.LONGER_HEAD, Tile.SHORTER_HEAD]] = 3

    def forward(self, observations):
        places = (self.planes * self.area)[observations.flatten(1).long()] + self.places
        return torch.zeros(places.shape[0], 4 * self.area).scatter_(1, places, 1)[:, self.area :]


class Network(nn.Module):
    """It maps observations to three logits and a value. Only `layers` has weights."""

    def __init__(self, env, recipe):
        super().__init__()
        self.view = (PlanesView if recipe.planes else WindowView)(env, recipe)
        width = self.view(torch.from_numpy(env.single_observation_space.low)[None]).shape[1]
        self.layers = nn.Sequential()
        for size in recipe.hidden:
            self.layers.extend([nn.Linear(width, size), nn.ReLU()])
            width = size
        self.layers.append(nn.Linear(width, 4))
        self.layers[-1].weight.data *= 0.1

    def judge(self, views):
        outputs = self.layers(views)
        return outputs[:, :3], outputs[:, 3]

    def forward(self, observations):
        return self.judge(self.view(observations))


class Snapshot(Policy):
    """A network as an opponent. The pool keeps a copy, which further training leaves alone."""

    def __init__(self, network, recipe):
        super().__init__(**recipe.options)
        self.network = network

    @torch.no_grad()
    def act_batch(self, observations, masks):
        logits = self.network(torch.from_numpy(observations))[0].numpy()
        return np.where(masks, logits, -np.inf).argmax(axis=1)


class Muon(torch.optim.Optimizer):
    """Momentum, made orthogonal. PyTorch's own works in bfloat16, which is slow on a CPU."""

    @torch.no_grad()
    def step(self):
        for weights in self.param_groups[0]["params"]:
            momentum = self.state[weights].setdefault("momentum", torch.zeros_like(weights))
            step = weights.grad.lerp(momentum.lerp_(weights.grad, 0.1), 0.9)
            step /= step.norm() + 1e-12
            for _ in range(5):  # Each Newton-Schulz round moves the singular values toward 1.
                square = step @ step.T
                step = 3.4445 * step + (2.0315 * square @ square - 4.775 * square) @ step
            weights -= self.param_groups[0]["lr"] * step


def log_chances(logits, masks):
    return logits.masked_fill(masks == 0, -1e4).log_softmax(1)


@torch.no_grad()
def rollouts(env, network, recipe, seed, scores):
    """Play on for ever, and yield what there is to learn from after every `rollout` ticks."""
    shape = env.action_space.shape

    def flat(array):
        return torch.from_numpy(array).flatten(0, len(shape) - 1)

    observations, info = env.reset(seed=seed)
    playing = torch.ones(shape, dtype=torch.bool).flatten()
    while True:
        ticks = []
        for _ in range(recipe.rollout):
            views, masks = network.view(flat(observations)), flat(info["action_mask"])
            logits, values = network.judge(views)
            chances = log_chances(logits, masks)
            actions = torch.multinomial(chances.exp(), 1)
            observations, *outcome, info = env.step(actions.view(shape).numpy())
            rewards, terminated, truncated = map(flat, outcome)
            sample = views, masks, actions, chances.gather(1, actions)[:, 0]
            ticks.append((sample, values, rewards.float(), terminated, playing))
            scores += flat(info["score"])[playing & (terminated | truncated)].tolist()
            playing = ~(terminated | truncated)  # The step after an end only waits, or deals again.
        next_values, advantages, samples = network(flat(observations))[1], 0, []
        for sample, values, rewards, terminated, counts in reversed(ticks):
            surprise = rewards + recipe.discount * next_values * ~terminated - values
            advantages = counts * (surprise + recipe.discount * recipe.gae_lambda * advantages)
            samples.append((*sample, advantages, advantages + values, counts))
            next_values = values
        yield samples


def learn(network, optimisers, samples, recipe):
    """One pass is enough, since fresh samples cost little more than a second pass would."""
    *columns, counts = (torch.cat(column) for column in zip(*samples, strict=True))
    rows = counts.nonzero()[:, 0]
    for part in rows[torch.randperm(len(rows))].chunk(max(1, round(len(rows) / recipe.minibatch))):
        views, masks, actions, old, advantages, returns = (c.index_select(0, part) for c in columns)
        advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
        logits, values = network.judge(views)
        chances = log_chances(logits, masks)
        ratio = (chances.gather(1, actions)[:, 0] - old).exp()
        gain = torch.min(ratio * advantages, ratio.clamp(0.8, 1.2) * advantages)
        entropy = -(chances.exp() * chances).sum(1)
        network.zero_grad()
        ((values - returns) ** 2 - gain - recipe.entropy * entropy).mean().backward()
        for optimiser in optimisers:
            optimiser.step()
    return len(rows)


def make_envs(game, recipe, pool):
    keywords = recipe.options | recipe.settings
    if snakery.make(game).spec.solo:
        return [SnakeVectorEnv(game, 512, **keywords)]
    return [
        make_parallel_vec(game, games, players=learners, opponents=[pool] * others, **keywords)
        for games, learners, others in recipe.tables
    ]


def train(game, recipe, seed):
    """Yield the network and an env that it fits, now and then and at the end."""
    torch.set_num_threads(1)
    torch.backends.mkldnn.enabled = False  # Its overhead outweighs products as small as these.
    torch.manual_seed(seed)
    envs = make_envs(game, recipe, pool := Pool(["random"], limit=3))
    network = Network(envs[0], recipe)
    matrices = [layer.weight for layer in network.layers[:-1:2]]
    rest = [one for one in network.parameters() if all(one is not other for other in matrices)]
    optimisers = {Muon(matrices, {}): recipe.rate, torch.optim.Adam(rest): 0.001}
    scores, steps = [], 0
    seeds = range(10**6 * seed, 10**6 * (seed + 1), 10**4)
    games = [rollouts(env, network, recipe, seeds[n], scores) for n, env in enumerate(envs)]
    for update, parts in enumerate(zip(*games, strict=True), 1):
        for optimiser, rate in optimisers.items():
            optimiser.param_groups[0]["lr"] = rate * min(1, 1.5 * (1 - steps / recipe.steps))
        steps += learn(network, optimisers, [tick for part in parts for tick in part], recipe)
        if update % 25 == 0 or steps >= recipe.steps:
            pool.add(Snapshot(network, recipe))
            score = f": the latest games scored {np.mean(scores):.1f}" if scores else ""
            print(f"{steps:,} steps, {time.process_time():.0f} CPU s{score}", flush=True)
            scores.clear()
            yield network, envs[0]
        if steps >= recipe.steps:
            return


def main(arguments=None):
    parser = argparse.ArgumentParser(description="Train a player with PPO, and save it as ONNX.")
    parser.add_argument("game", help="a game's name, or file.py:Class")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--steps", type=int, help="default: those of the game's recipe")
    parser.add_argument("--out", default="model.onnx", help="it is written now and then")
    given = parser.parse_args(arguments)
    recipe = RECIPES.get(given.game.lower(), Recipe())
    recipe = replace(recipe, steps=max(1, given.steps or recipe.steps))
    try:
        for network, env in train(given.game, recipe, given.seed):
            save_model(network, given.out, env)
    except snakery.InputError as error:
        parser.exit(2, f"{error}\n")


if __name__ == "__main__":
    main()
