"""Other libraries, used as their own docs show. Each test is skipped without its library."""

import gymnasium
import numpy as np
import pettingzoo
import pytest
from gyms import SMALL, id_of

import snakery.envs
from snakery.envs.sb3 import Checkpoint, cnn_kwargs, make_vec_env

QUICK = {"n_steps": 16, "batch_size": 16, "n_epochs": 1, "seed": 0}


@pytest.mark.parametrize("game", ["classic", "battlesnake"])
def test_torchrl_gym_env(game):
    torchrl = pytest.importorskip("torchrl.envs")
    env = torchrl.GymEnv(id_of(game))
    torchrl.check_env_specs(env)
    rollout = torchrl.TransformedEnv(env, torchrl.StepCounter()).rollout(2000)
    assert (
        rollout["next", "done"][-1]
        and rollout["observation"].shape[1:3] == (env.observation_spec["observation"].shape[:2])
    )


def test_torchrl_gym_env_with_its_options():
    torchrl = pytest.importorskip("torchrl.envs")
    skipping = torchrl.GymEnv(id_of("classic"), frame_skip=2, wrap=True, width=9)
    assert len(skipping.rollout(3)) == 3 and skipping.unwrapped.game.ticks == 6
    pictures = torchrl.GymEnv(id_of("classic"), from_pixels=True, pixels_only=False).rollout(2)
    assert pictures["pixels"].shape[-1] == 3 and pictures["pixels"].any()
    several = torchrl.GymEnv(f"snakery.envs:{id_of('classic')}", num_envs=2, **SMALL["classic"])
    rollout = several.rollout(40, break_when_any_done=False)
    assert rollout.shape == (2, 40) and rollout["next", "done"].any()
    several.close()


def test_torchrl_wraps_the_native_vector_env():
    torchrl = pytest.importorskip("torchrl.envs")
    envs = gymnasium.make_vec(id_of("classic"), 4, autoreset_mode="SameStep", **SMALL["classic"])
    rollout = torchrl.GymWrapper(envs).rollout(40, break_when_any_done=False)
    assert rollout.shape == (4, 40) and rollout["next", "done"].any()


@pytest.mark.parametrize("game", ["space", "battlesnake"])
def test_torchrl_pettingzoo_wrapper(game):
    torchrl = pytest.importorskip("torchrl.envs")
    table = pettingzoo.make("parallel", id_of(game), players=3, **SMALL.get(game, {}))
    env = torchrl.PettingZooWrapper(table, return_state=True, use_mask=True, done_on_any=False)
    rollout = env.rollout(500)
    assert rollout["next", "done"][-1] and rollout["state"].shape[1:] == table.state_space.shape


def supersuit_pipeline(game, copies, base_class, cpus=0, **keywords):
    supersuit = pytest.importorskip("supersuit")
    env = pettingzoo.make("parallel", id_of(game), players=3, **SMALL.get(game, {}), **keywords)
    env = supersuit.black_death_v3(env)
    if keywords.get("observation") == "pixels":
        env = supersuit.color_reduction_v0(env, mode="full")
        env = supersuit.frame_stack_v1(supersuit.resize_v1(env, x_size=84, y_size=84), 3)
    env = supersuit.pettingzoo_env_to_vec_env_v1(env)
    return supersuit.concat_vec_envs_v1(env, copies, num_cpus=cpus, base_class=base_class)


@pytest.mark.parametrize("cpus", [0, 2])
@pytest.mark.parametrize("game", ["sneks", "battlesnake"])
def test_supersuit_plays_episode_after_episode(game, cpus):
    envs, ended = supersuit_pipeline(game, 2, "gymnasium", cpus), 0
    envs.reset(seed=0)
    for actions in np.random.default_rng(0).integers(4, size=(100, 6)):
        observations, _, terminated, truncated, _ = envs.step(actions)
        ended += (terminated | truncated).reshape(2, 3).all(axis=1)
    assert len(observations) == 6 and ended.min() >= 2
    envs.close()


@pytest.mark.parametrize("observation", ["planes", "pixels"])
def test_ppo_learns_through_supersuit(observation):
    PPO = pytest.importorskip("stable_baselines3").PPO
    envs = supersuit_pipeline("battlesnake", 2, "stable_baselines3", observation=observation)
    network = cnn_kwargs() if observation == "planes" else {}
    model = PPO("CnnPolicy", envs, policy_kwargs=network, **QUICK | {"seed": None})
    assert model.learn(200).num_timesteps >= 200


def test_ppo_learns_through_the_adapter():
    PPO = pytest.importorskip("stable_baselines3").PPO
    envs = make_vec_env(id_of("classic"), 8, seed=0, **SMALL["classic"])
    assert PPO("MlpPolicy", envs, n_steps=64).learn(1000).ep_info_buffer


@pytest.mark.parametrize("observation", ["planes", "pixels"])
@pytest.mark.parametrize("game", ["classic", "sneks", "battlesnake"])
def test_cnn_policy_learns_and_is_saved(game, observation, tmp_path):
    PPO = pytest.importorskip("stable_baselines3").PPO
    network = cnn_kwargs() if observation == "planes" else {}
    single = gymnasium.make(id_of(game), observation=observation)
    for env in (single, make_vec_env(id_of(game), 2, observation=observation)):
        model = PPO("CnnPolicy", env, policy_kwargs=network, **QUICK).learn(32)
    model.save(tmp_path / "model")
    seen = single.reset(seed=0)[0]
    twins = model, PPO.load(tmp_path / "model")
    assert len({int(twin.predict(seen, deterministic=True)[0]) for twin in twins}) == 1


def test_stable_baselines3_renders(capsys):
    pytest.importorskip("stable_baselines3")
    pictures, human = (
        make_vec_env(id_of("classic"), 4, seed=0, render_mode=mode)
        for mode in ("rgb_array", "human")
    )
    pictures.reset()
    one = pictures.get_images()[0]
    assert pictures.render().shape == (2 * one.shape[0], 2 * one.shape[1], 3)
    human.reset()
    capsys.readouterr()
    assert human.render() is None and human.render("human") is None
    assert capsys.readouterr().out.split() == 2 * str(human.env_method("game")[0]).split()


@pytest.mark.parametrize(
    ("library", "algorithm", "more"),
    [
        ("stable_baselines3", "PPO", QUICK),
        ("stable_baselines3", "DQN", {"buffer_size": 1000, "seed": 0}),
        ("sb3_contrib", "MaskablePPO", QUICK),
    ],
)
def test_a_model_plays_its_own_checkpoints(library, algorithm, more):
    algorithm = getattr(pytest.importorskip(library), algorithm)
    pool = snakery.envs.Pool(["random"], limit=2)
    envs = make_vec_env(id_of("battlesnake"), 8, opponents=[pool] * 3, max_ticks=10)
    model = algorithm("CnnPolicy", envs, policy_kwargs=cnn_kwargs(), **more)
    for _ in range(4):
        pool.add(Checkpoint(model.learn(256)))
    met = {name for names in envs.env_method("opponent_names") for name in names}
    assert met == {"Checkpoint 3", "Checkpoint 4"}
    results = snakery.run("battlesnake", [Checkpoint(model), "random"], games=2, seed=0)
    assert not any(player.faults for player in results.players)
