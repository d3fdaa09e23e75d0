"""Policies that run in the host's process: in pools, and asked in batches by a contest."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
from onnx_models import model
from support import plain, write

import snakery
from snakery import InputError
from snakery.envs import Policy, Pool, SnakeEnv, load_model

WEIGHTS = np.random.default_rng(0).normal(size=(25, 4))
SHORT = {"games": 6, "seed": 2, "jobs": 1, "max_ticks": 30}
batches = []


class Outside(Policy):
    def __init__(self):
        super().__init__(observation="window", window_size=5)

    def logits(self, observations):
        return np.sin(observations.reshape(len(observations), -1)[:, :25] @ WEIGHTS)

    def act_batch(self, observations, masks):
        batches.append(len(masks))
        return np.where(masks, self.logits(observations), -9).argmax(axis=1)


class Remembering(Outside):
    moves = 0

    def logits(self, observations):
        self.moves += 1
        return np.sin(super().logits(observations) * self.moves)


class Drawing(Outside):
    def logits(self, observations):
        return np.random.random((len(observations), 4))


def one_at_a_time(kind):
    def act(self, observation, mask):
        return kind.act_batch(self, observation[None], mask[None])[0]

    return type("Single", (kind,), {"act": act})


@pytest.mark.parametrize("game", ["classic", "battlesnake"])
@pytest.mark.parametrize("kind", [Outside, Remembering, Drawing])
def test_batches_do_not_change_a_contest(kind, game, tmp_path):
    def contest(player, out):
        results = snakery.run(game, [{"it": player}, "random"], out=tmp_path / out, **SHORT)
        replays = sorted(tmp_path.glob(f"{out}/replays/*"))
        return plain(results), [snakery.Replay.load(file).moves for file in replays]

    expected = contest(one_at_a_time(kind)(), "single")
    batches.clear()
    assert contest(kind(), "batched") == expected
    if kind is Outside:
        assert max(batches) == SHORT["games"] and len(batches) < 2 * SHORT["max_ticks"]


def test_a_pool_refuses_a_policy_whose_weights_it_cannot_freeze():
    with pytest.raises(InputError, match=r"plays by `WEIGHTS`, which is outside it"):
        Pool([Outside()])


def test_a_pool_keeps_a_model_as_it_was(tmp_path):
    file = write(tmp_path, {"past.onnx": model("battlesnake")}) / "past.onnx"
    past, pool = load_model(file), Pool([file])
    file.write_bytes(model("battlesnake", seed=1))
    for opponent in (pool, pickle.loads(pickle.dumps(pool)), Pool([past])):
        with SnakeEnv("battlesnake", opponents=[opponent], record=True, timeout=20_000) as env:
            env.reset(seed=1)
            for _ in range(8):
                expected = past.move(env.game, 1)
                env.step(env.game.safe_moves(0)[0])
                assert env.replay().moves[-1] == expected


AFTER_THREADS = """
import torch, snakery, snakery.envs
torch.set_num_threads(2)
class Net(snakery.envs.Policy):
    def act(self, observation, mask):
        (torch.ones(300, 300) @ torch.ones(300, 300)).exp()
        return mask.argmax()
Net().act(None, torch.ones(4))
print(snakery.run("classic", Net(), games=40, jobs=2, max_ticks=20).players[0].name)
"""


def test_a_contest_forks_after_torch_has_started_its_threads():
    pytest.importorskip("torch")
    line = [sys.executable, "-c", AFTER_THREADS]
    assert subprocess.check_output(line, text=True, timeout=120).strip() == "Net"


def test_a_model_is_named_after_its_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (file := tmp_path / "model.onnx").write_bytes(model("classic"))
    for player in "model.onnx", load_model(file):
        results = snakery.run("classic", player, **SHORT)
        assert results.players[0].name == "model"
    assert list(Pool([load_model(file)])) == ["model 1"]
    with pytest.raises(InputError, match=r"nope\.onnx"):
        Pool(["nope.onnx"])
    with pytest.raises(InputError, match="takes a batch"):
        load_model(file).evaluate(SnakeEnv("classic").reset(seed=0)[0])
