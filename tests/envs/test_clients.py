"""A policy as a player, and the adapter for Stable-Baselines3."""

import pickle
import sys

import numpy as np
import pytest
from gymnasium.wrappers import RecordEpisodeStatistics
from gyms import OBSERVATIONS, SMALL, id_of, make, wander
from support import by_name

import snakery
from snakery.envs import Policy, SnakeParallelEnv
from snakery.envs.sb3 import Adapter, cnn_kwargs, make_vec_env


class Beeline(Policy):
    def act(self, observation, mask):
        head, food = (np.argwhere(observation[plane])[0] for plane in (1, 3))
        down, right = food - head
        return np.argmax(np.where(mask, [-down, right, down, -right], -99))


class Echo(Policy):
    def act(self, observation, mask):
        self.saw = observation, mask
        return self.action


@pytest.mark.parametrize("observation", OBSERVATIONS)
@pytest.mark.parametrize("game", SMALL)
def test_a_policy_sees_and_moves_as_it_did_in_its_env(game, observation):
    for actions in ("absolute", "relative"):
        options = {"observation": observation, "actions": actions, "rewards": {"food": 2}}
        env, policy, last = make(game, **options), Echo(**options), None
        for before, policy.action, after, result in wander(env, 25):
            move = policy.move(before)
            assert move == env.replay().moves[-after.seats]
            if before.ticks:
                assert np.array_equal(policy.saw[0], last[0])
                assert np.array_equal(policy.saw[1], last[4]["action_mask"])
            last = result
        assert pickle.loads(pickle.dumps(policy)).move(before) == move


def test_a_policy_is_ranked_and_replayed_beside_built_in_agents(tmp_path):
    players = [Beeline(), "random", "hamilton"]
    results = snakery.run("classic", players, games=5, seed=0, width=8, height=8, out=tmp_path)
    assert [player.name for player in results.players] == ["hamilton", "Beeline", "random"]
    replays = [snakery.Replay.load(path) for path in tmp_path.rglob("*.replay")]
    assert "Beeline" in {replay.players[0] for replay in replays}


def test_a_policy_plays_from_any_seat():
    results = snakery.run("sneks", [Careful(), "random"], games=4, seed=0, **SMALL["sneks"])
    assert "self" not in by_name(results)["Careful"].ends


class Careful(Policy):
    def act(self, observation, mask):
        return mask.argmax()


@pytest.mark.parametrize("action", [4, -1, "up", 1.0, np.zeros(2, int)])
def test_a_policy_that_returns_no_action_is_told_so(action):
    policy = Echo()
    policy.action = action
    with pytest.raises(snakery.InputError, match=r"Echo.act returned .* from 0 to 3"):
        policy.move(snakery.make("classic"))


def test_the_adapter_follows_the_vec_env_protocol():
    adapter = Adapter(id_of("classic"), 3, **SMALL["classic"] | {"max_ticks": 6}, record=True)
    twins = [RecordEpisodeStatistics(make("classic", max_ticks=6)) for _ in range(3)]
    adapter._seeds = [4, 5, 6]  # as VecEnv.seed leaves them
    first = [twin.reset(seed=4 + index)[0] for index, twin in enumerate(twins)]
    assert np.array_equal(adapter.reset(), first)
    cut_offs = set()
    for actions in np.random.default_rng(0).integers(4, size=(60, 3)):
        adapter.step_async(actions)
        observations, rewards, done, infos = adapter.step_wait()
        assert rewards.dtype == np.float32
        for index, (twin, info) in enumerate(zip(twins, infos, strict=True)):
            seen, reward, terminated, truncated, last = twin.step(actions[index])
            assert (rewards[index], done[index]) == (reward, terminated or truncated)
            assert bool(info) == done[index]
            if done[index]:
                assert np.array_equal(info["terminal_observation"], seen)
                assert (info["TimeLimit.truncated"], info["score"]) == (truncated, last["score"])
                assert all(info["episode"][key] == last["episode"][key] for key in "rl")
                assert adapter.env_method("replay", indices=index)[0].ticks == info["episode"]["l"]
                assert info["episode"]["score"] == last["score"]
                cut_offs.add(truncated)
                seen, _ = twin.reset()
            assert np.array_equal(observations[index], seen)
        masks = [twin.unwrapped.action_masks() for twin in twins]
        assert np.array_equal(adapter.env_method("action_masks"), masks)
    assert cut_offs == {False, True}
    assert adapter.get_attr("render_mode", [0, 2]) == [None, None]


def test_without_stable_baselines3_the_adapter_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "stable_baselines3", None)
    with pytest.raises(snakery.InputError, match="pip install stable-baselines3"):
        make_vec_env(id_of("classic"))
    with pytest.raises(snakery.InputError, match="pip install stable-baselines3"):
        cnn_kwargs()


def test_the_adapter_reports_an_end_that_only_battlesnake_has():
    adapter, ends = Adapter(id_of("battlesnake"), 32, width=5, height=5), set()
    adapter._seeds = list(range(32))
    adapter.reset()
    for _ in range(100):
        adapter.step_async(np.argmax(adapter.env_method("action_masks"), axis=1))
        infos = filter(None, adapter.step_wait()[3])
        ends |= {(adapter.envs.end_names[info["end"]], info["is_success"]) for info in infos}
    assert {("head-collision", False), ("won", True)} <= ends


def test_the_adapter_renders_as_a_vec_env_asks_it_to_in_human_mode(capsys):
    adapter = Adapter(id_of("classic"), 2, render_mode="human", **SMALL["classic"])
    adapter.reset()
    capsys.readouterr()
    assert adapter.env_method("render") == [None, None]
    assert capsys.readouterr().out.split() == str(adapter.envs.game(0)).split()


def test_a_keyword_that_a_client_offers_is_refused_in_pythons_own_words():
    """TorchRL drops `frameskip` on this error."""
    with pytest.raises(TypeError, match="unexpected keyword argument 'frameskip'"):
        make("classic", frameskip=1)


def test_a_finished_table_takes_a_step_with_no_actions():
    """SuperSuit's `black_death_v3` ends an episode so."""
    env = SnakeParallelEnv("sneks", 2, max_cycles=1, observation="window")
    env.reset(seed=0)
    env.step(dict.fromkeys(env.agents, 0))
    assert env.step({}) == ({},) * 5 and env.game.ticks == 1
