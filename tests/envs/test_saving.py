"""Saving PyTorch modules and Stable-Baselines3 models, where those libraries are installed."""

import gymnasium
import numpy as np
import pytest

import snakery
from snakery import InputError
from snakery.envs import load_model, make_parallel_vec, save_model
from snakery.envs.sb3 import Checkpoint, cnn_kwargs, make_vec_env

torch = pytest.importorskip("torch")

CLASSIC, BOARD = "snakery/Classic-v0", {"width": 8, "height": 6}


class Net(torch.nn.Module):
    def __init__(self, inputs=5 * 6 * 8, actions=4, flatten=lambda x: x.flatten(1)):
        super().__init__()
        self.flatten, self.drop = flatten, torch.nn.Dropout()
        self.head = torch.nn.Linear(inputs, actions + 1)

    def forward(self, observations):
        out = self.head(self.drop(self.flatten(observations).float()))
        return out[:, :-1], out[:, -1]


def test_a_module_is_saved_with_its_options_and_goes_on_training(tmp_path):
    options = {"observation": "window", "window_size": 5, "actions": "relative"}
    envs, net = make_parallel_vec("snakery/Battlesnake-v0", 2, **options), Net(25, 3)
    seen = envs.reset(seed=0)[0].reshape(-1, 5, 5)
    save_model(net, tmp_path / "net.onnx", envs)
    assert net.drop.training
    model = load_model(tmp_path / "net.onnx")
    assert {name: getattr(model.options, name) for name in options} == options
    for got, wanted in zip(model.evaluate(seen), net.eval()(torch.tensor(seen)), strict=True):
        assert np.allclose(got, wanted.detach(), atol=1e-4)


@pytest.mark.parametrize(
    ("net", "message"),
    [
        (Net(actions=3), r"logits shaped \(256, 4\)"),
        (Net(inputs=7), "fails on a float32 batch"),
        (Net(flatten=lambda x: x.reshape(len(x), -1)), r"in place of len\(x\)"),
        (Net(flatten=lambda x: torch.rand_like(x.flatten(1))), "would play other moves"),
        ("model.zip", "A str cannot be saved"),
    ],
)
def test_a_module_that_would_not_play_the_same_is_not_saved(tmp_path, net, message):
    with pytest.raises(InputError, match=message):
        save_model(net, tmp_path / "net.onnx", gymnasium.make(CLASSIC, **BOARD))
    assert not any(tmp_path.iterdir())


def test_a_wrapper_that_changes_observations_is_refused(tmp_path):
    env = gymnasium.wrappers.NormalizeObservation(gymnasium.make(CLASSIC, **BOARD))
    with pytest.raises(InputError, match="NormalizeObservation changes what the model sees"):
        save_model(Net(), tmp_path / "net.onnx", env)


@pytest.mark.parametrize(
    ("algorithm", "network", "observation"),
    [("PPO", "Cnn", "planes"), ("PPO", "Cnn", "pixels"), ("DQN", "Mlp", "window")],
)
def test_a_saved_sb3_model_plays_as_it_predicts(tmp_path, algorithm, network, observation):
    kind = getattr(pytest.importorskip("stable_baselines3"), algorithm)
    envs = make_vec_env(CLASSIC, 16, 0, observation=observation, **BOARD)
    more = {"policy_kwargs": cnn_kwargs()} if observation == "planes" else {}
    more |= {"buffer_size": 16} if algorithm == "DQN" else {"n_steps": 4}
    model, seen = kind(f"{network}Policy", envs, seed=0, **more), envs.reset()
    save_model(model, tmp_path / "model.onnx", model.get_env())
    played = load_model(tmp_path / "model.onnx").act_batch(seen, np.ones((16, 4), np.int8))
    assert np.array_equal(played, model.predict(seen, deterministic=True)[0])


def test_a_checkpoint_needs_the_actions_of_its_training():
    envs = make_vec_env(CLASSIC, 2, actions="relative", **BOARD)
    model = pytest.importorskip("stable_baselines3").PPO("MlpPolicy", envs, n_steps=32)
    with pytest.raises(InputError, match='give it actions="relative"'):
        Checkpoint(model)
    with pytest.raises(InputError, match="takes observations shaped"):
        Checkpoint(model, actions="relative").move(snakery.make("classic", width=9))
