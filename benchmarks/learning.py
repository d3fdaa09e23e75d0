"""Train with examples/ppo.py, and then with Stable-Baselines3's PPO for the same CPU time.

pip install stable-baselines3 ".[envs,onnx]"
python benchmarks/learning.py classic --seeds 1 2 --peers planes view --out models

SB3 gets the same layers and a pool. The peer `planes` is its MlpPolicy on the planes, with the
game's own rewards. The peer `view` also gets the example's head-centred view, rewards and discount.
"""

import argparse
import copy
import sys
import time
from dataclasses import replace
from pathlib import Path

import gymnasium
import numpy as np
import torch
from harness import HERE, row, table
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecEnvWrapper

import snakery
from snakery.envs import Pool, load_model, save_model
from snakery.envs.sb3 import make_vec_env

sys.path.insert(0, str(HERE.parent / "examples"))
import ppo

TEST_SEED = 900_000_000
"""No game of training or tuning starts from here."""
SHORT_RUN = 0.45
"""A second, shorter training shows what under half of the time gives."""
TESTS = {
    "classic": (300, [], {"width": 10, "height": 10}),
    "battlesnake": (2000, ["floodfill"], {"players": 2}),
    "sneks": (100, ["floodfill", "greedy", "random"], {"players": 4}),
}
"""The number of games, the opponents and the settings."""


def test(game, player):
    count, opponents, settings = TESTS[game]
    games = snakery.Batch(game, count, TEST_SEED, **settings)
    games.play([player, *opponents])
    scores = games.scores[:, 0]
    if game == "sneks":  # Its score is relative to the rivals', so the length says more.
        scores = np.array([one.standings()[0].measures["length"] for one in games])
    return f"{scores.mean():.1f} ± {scores.std(ddof=1) / count**0.5:.1f}"


def ours(game, recipe, seed, path):
    """Returns the CPU seconds of the training."""
    began = time.process_time()
    *_, (network, env) = ppo.train(game, recipe, seed)
    seconds = time.process_time() - began
    save_model(network, path, env)
    row(f"ppo.py, {recipe.steps:,} steps", seed, f"{seconds:.0f}", test(game, load_model(path)))
    return seconds


class Viewed(VecEnvWrapper):
    """The view is worked out once a step, and not again in each epoch."""

    def __init__(self, envs, view):
        self.view = view
        space = gymnasium.spaces.Box(0, 1, self.seen(envs.reset()).shape[1:])
        super().__init__(envs, observation_space=space)

    def seen(self, observations):
        return self.view(torch.from_numpy(observations)).numpy()

    def reset(self):
        return self.seen(self.venv.reset())

    def step_wait(self):
        observations, rewards, done, infos = self.venv.step_wait()
        for index in np.flatnonzero(done):
            last = infos[index].pop("terminal_observation")
            if infos[index]["TimeLimit.truncated"]:
                infos[index]["terminal_observation"] = self.seen(last[None])[0]
        return self.seen(observations), rewards, done, infos


class Actor(torch.nn.Module):
    """SB3's policy as it is now. Like ours, it plays its best action that the mask allows."""

    def __init__(self, view, policy):
        super().__init__()
        layers = view, policy.mlp_extractor.policy_net, policy.action_net
        self.layers = copy.deepcopy(torch.nn.Sequential(*layers))

    def forward(self, observations):
        return self.layers(observations), None


def theirs(game, recipe, seed, seconds, peer):
    if peer == "planes":  # With the recipe's small reward for food, it learns only to circle.
        settings = recipe.settings | {"rewards": {}}
        recipe = replace(recipe, settings=settings, discount=0.99, gae_lambda=0.95)
    pool, began = Pool(["random"], limit=3), time.process_time()

    def spent():
        return time.process_time() - began

    keywords = recipe.options | recipe.settings | ({"opponents": [pool]} if TESTS[game][1] else {})
    envs, view = make_vec_env(f"snakery/{game.title()}-v0", 256, **keywords), torch.nn.Flatten()
    if peer == "view":
        view = ppo.Network(envs.envs, recipe).view
        envs = Viewed(envs, view)
    model = PPO(
        "MlpPolicy",
        envs,
        learning_rate=lambda _: 0.002 * np.clip(1.5 * (1 - spent() / seconds), 0, 1),
        n_steps=32,
        batch_size=1024,
        n_epochs=2,
        gamma=recipe.discount,
        gae_lambda=recipe.gae_lambda,
        ent_coef=0.01,
        policy_kwargs={"net_arch": list(recipe.hidden), "activation_fn": torch.nn.ReLU},
        seed=10**6 * seed,
        device="cpu",
    )
    while spent() < seconds:
        for _ in range(25):
            if spent() < seconds:
                model.learn(1, reset_num_timesteps=False)
        pool.add(player := ppo.Snapshot(Actor(view, model.policy), recipe))
    row(f"SB3, {peer}", seed, f"{spent():.0f}", test(game, player))


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("game", choices=TESTS)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--peers", nargs="*", choices=["planes", "view"], default=["view"])
    parser.add_argument("--steps", type=int, help="default: those of the game's recipe")
    parser.add_argument("--out", type=Path, default=Path("models"))
    given = parser.parse_args()
    recipe = ppo.RECIPES[given.game]
    recipe = replace(recipe, steps=given.steps or recipe.steps)
    given.out.mkdir(parents=True, exist_ok=True)
    # A first, tiny run compiles the game, so that nobody pays for that.
    next(ppo.train(given.game, replace(recipe, steps=1), 0))
    table("Player", "Seed", "CPU s", "Score")
    for baseline in ("random", "greedy", "floodfill", "handset"):
        row(baseline, "", "", test(given.game, baseline))
    for seed in given.seeds:
        path = given.out / f"{given.game}-{seed}.onnx"
        ours(given.game, replace(recipe, steps=round(SHORT_RUN * recipe.steps)), seed, path)
        seconds = ours(given.game, recipe, seed, path)
        for peer in given.peers:
            theirs(given.game, recipe, seed, seconds, peer)


if __name__ == "__main__":
    main()
