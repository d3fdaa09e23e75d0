"""Train PPO on classic Snake, draw its curve, and rank it beside built-in agents.

pip install stable-baselines3
python examples/ppo.py [FOLDER]
snakery watch FOLDER/results
"""

import sys
import time
from pathlib import Path

import torch
from matplotlib.figure import Figure
from stable_baselines3 import PPO

import snakery
from snakery.envs import Policy
from snakery.envs.sb3 import make_vec_env

BOARD = {"width": 10, "height": 10}
SENSES = {"observation": "features", "sensors": "moves", "actions": "relative"}
GAMES, ROLLOUT, STEPS = 128, 64, 2_000_000

folder = Path(sys.argv[1] if len(sys.argv) > 1 else "ppo")
folder.mkdir(parents=True, exist_ok=True)
torch.set_num_threads(1)

envs = make_vec_env("snakery/Classic-v0", GAMES, **SENSES, **BOARD)
model = PPO("MlpPolicy", envs, n_steps=ROLLOUT, batch_size=1024, n_epochs=4, seed=0, device="cpu")
steps, scores, began = [], [], time.process_time()
while model.num_timesteps < STEPS:
    model.learn(4 * GAMES * ROLLOUT, reset_num_timesteps=False)
    meals = [episode["score"] for episode in model.ep_info_buffer]
    steps.append(model.num_timesteps / 1e6)
    scores.append(sum(meals) / len(meals))
    print(f"{steps[-1]:.2f} M steps, {time.process_time() - began:.0f} s: {scores[-1]:.1f} apples")
model.save(folder / "model")


class Trained(Policy):
    def act(self, observation, mask):
        return model.predict(observation, deterministic=True)[0]


players = [Trained(**SENSES), "random", "greedy", "perfect"]
results = snakery.run("classic", players, games=100, seed=2027, out=folder / "results", **BOARD)

figure = Figure(figsize=(7, 3.8), layout="constrained")
axes = figure.subplots()
axes.plot(steps, scores, label="PPO in training, last 100 episodes")
for player, color in zip(results.players, ["C1", "C2", "C3", "C4"], strict=True):
    print(f"{player.name}: {player.mean['score']:.1f} apples, {player.wins} boards filled")
    axes.axhline(player.mean["score"], color=color, linestyle="--", label=player.name)
axes.set(xlabel="Million steps", ylabel="Apples a game", title="Classic Snake, 10 x 10")
figure.legend(loc="outside right center")
figure.savefig(folder / "curve.png", dpi=100)
