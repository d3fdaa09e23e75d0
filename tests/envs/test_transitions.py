"""Games as arrays. The environments are the oracle: given the same actions, they must agree."""

import numpy as np
import pytest
from gyms import SMALL
from msgspec.structs import replace
from support import CLASS, ROOT, write

import snakery
from snakery import InputError, Replay
from snakery.core.moves import MAINTAIN
from snakery.envs import SnakeEnv, SnakeParallelEnv, collect, from_replays, transitions
from snakery.replay import MoveRecorder
from snakery.rules.registry import find_game

SETTINGS = SMALL | {"battlesnake": {"width": 7, "height": 7}}
STORED = ROOT / "tests" / "stored"


def recorded(game, choose, ticks=10**6):
    recorder = MoveRecorder(game)
    while not game.done and game.ticks < ticks:
        game.play_codes(moves := [choose(game, seat) for seat in range(game.seats)])
        recorder.add(moves)
    return recorder.replay([f"p{seat}" for seat in range(game.seats)])


def as_an_env_gives(name, seed, actions, /, **keywords):
    """For each seat, every observation, mask, reward, termination and truncation."""
    if find_game(name).solo:
        env = SnakeEnv(name, **keywords)
        observation, info = env.reset(seed=seed)
        steps = [(observation, 0, False, False, info), *map(env.step, actions[0])]
        seats = [steps]
    else:
        env = SnakeParallelEnv(name, len(actions), **keywords)
        observations, infos = env.reset(seed=seed)
        seats = [[(observations[one], 0, False, False, infos[one])] for one in env.agents]
        for tick in range(max(map(len, actions))):
            playing = {one: env.possible_agents.index(one) for one in env.agents}
            parts = env.step({one: actions[seat][tick] for one, seat in playing.items()})
            for one, seat in playing.items():
                seats[seat].append([part[one] for part in parts])
    return [list(zip(*steps, strict=True)) for steps in seats]


def assert_same(data, episode, expected):
    observations, rewards, terminated, truncated, infos = expected
    own = data.episodes == episode
    assert np.array_equal(data.observations[own], observations[:-1])
    assert np.array_equal(data.last_observations[episode], observations[-1])
    assert np.array_equal(data.masks[own], [info["action_mask"] for info in infos[:-1]])
    assert data.observations.dtype == observations[0].dtype
    assert data.rewards[own].tolist() == list(rewards[1:])
    assert data.terminated[own].tolist() == list(terminated[1:])
    assert data.truncated[own].tolist() == list(truncated[1:])


@pytest.mark.parametrize("actions", ["absolute", "relative"])
@pytest.mark.parametrize("name", SETTINGS)
def test_replays_give_what_the_env_gives(name, actions, monkeypatch):
    monkeypatch.setattr(transitions, "BURST_TICKS", 7)
    lots, seats = np.random.default_rng(0), 1 if find_game(name).solo else 3

    def choose(game, seat):
        heading = game.spec.kernels.snake(game.state, seat)[1]
        turns = [(heading + turn) % 4 for turn in (-1, 0, 1)]
        safe = [move for move in game.safe_moves(seat) if move in turns]
        return int(lots.choice(safe if safe and lots.random() < 0.95 else turns))

    keywords = SETTINGS[name] | ({"players": seats} if seats > 1 else {})
    replays = [recorded(snakery.make(name, seed, **keywords), choose) for seed in range(8)]
    options = {
        "actions": actions,
        "rewards": {"closer" if name == "classic" else "food": 0.25, "tick": -0.5},
    }
    data = from_replays(replays, **options)
    assert data.seeds.tolist() == [seed for seed in range(8) for _ in range(seats)]
    assert data.players.tolist() == replays[0].players * 8
    for seed in range(8):
        episodes = range(seats * seed, seats * (seed + 1))
        played = [data.actions[data.episodes == episode] for episode in episodes]
        expected = as_an_env_gives(name, seed, played, **SETTINGS[name], **options)
        for episode, own in zip(episodes, expected, strict=True):
            assert_same(data, episode, own)
    last = from_replays(replays, players=replays[0].players[-1], **options)
    own = data.episodes % seats == seats - 1
    assert np.array_equal(last.observations, data.observations[own])
    assert np.array_equal(last.rewards, data.rewards[own])


class Beeline(snakery.Bot):
    def move(self, view):
        return view.toward(view.nearest_food)


@pytest.mark.parametrize("player", ["floodfill", Beeline, STORED / "ga-v1.brain"])
def test_any_player_is_collected_on_the_seeds_of_the_env(player):
    options = SMALL["classic"] | {"observation": "window", "actions": "relative", "start_length": 2}
    data = collect("classic", player, 4, seed=5, **options)
    for episode in range(4):
        played = [data.actions[data.episodes == episode]]
        assert_same(data, episode, as_an_env_gives("classic", 5 + episode, played, **options)[0])
    assert data.rewards.max() > 0


def test_a_confined_bot_is_collected_among_its_opponents():
    data = collect(
        "snakery/Sneks-v0", CLASS / "roomy", 2, seed=1, opponents=["greedy"], **SMALL["sneks"]
    )
    env, steps = SnakeEnv("sneks", opponents=["greedy"], **SMALL["sneks"]), data.episodes == 1
    assert data.players.tolist() == ["roomy"] * 2 and steps.sum() > 5
    assert np.array_equal(env.reset(seed=2)[0], data.observations[steps][0])


def test_a_game_in_a_users_file_is_collected(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples" / "light-cycles")
    from snakery_light_cycles.spec import LightCycles

    class Own(LightCycles):
        name = "own"

    class Straight(snakery.Agent):
        def move(self, game, seat=0):
            return game.spec.kernels.snake(game.state, seat)[1]

    data = collect(Own, Straight, 1, seed=3, opponents=[Straight], actions="relative")
    expected = as_an_env_gives(Own, 3, [data.actions] * 2, actions="relative")
    assert_same(data, 0, expected[0])


def test_moves_that_are_no_action():
    def actions(name, moves, **options):
        game = snakery.make(name, 0, **SETTINGS[name], **options.pop("more", {}))
        replay = recorded(game, lambda game, seat: moves[game.ticks], len(moves))
        return from_replays(replay, "p0", **options).actions.tolist()

    assert actions("classic", [3], actions="relative", more={"start_length": 3}) == [1]  # ignored
    assert actions("classic", [1, 3], actions="relative")[1] == -1  # One cell can turn back.
    assert actions("sneks", [2, MAINTAIN]) == [2, 2]
    assert actions("battlesnake", [1, MAINTAIN]) == [1, 1]
    assert actions("space", [2, MAINTAIN]) == [2, 4]
    assert actions("space", [2, MAINTAIN], actions="relative")[1] == -1


def test_a_failed_bot_is_cut_off_and_not_punished(tmp_path):
    source = "import snakery\nclass B(snakery.Bot):\n    def move(self, view):\n"
    write(
        tmp_path,
        {"b.py": source + "        assert view.ticks < 2\n        return view.safe_moves()[0]\n"},
    )
    snakery.run("classic", [tmp_path / "b.py", "greedy"], games=2, seed=0, out=tmp_path / "out")
    data = from_replays(tmp_path / "out", players=["b"])
    assert data.truncated.tolist() == [False, True] * 2 and data.rewards.min() == 0
    with pytest.raises(InputError, match="b failed in game 1"):
        collect("classic", tmp_path / "b.py", seed=0)


def test_another_programs_food_is_kept(tmp_path):
    """A game in the official format has the food that its own engine drew."""
    game = snakery.make("battlesnake", 1, players=2, width=7, height=7)
    agent = snakery.agent("floodfill", 0)
    snakery.record(recorded(game, agent.move, 10**6), tmp_path / "game.jsonl")
    replay = Replay.load(tmp_path / "game.jsonl")
    data, positions = from_replays(replay, replay.players[0]), replay.games()

    class Spy(snakery.envs.Policy):
        def act(self, observation, mask):
            seen.append(observation)
            return 0

    seen = []
    for position in positions:
        if 0 in position.playing():
            Spy().move(position)
    assert replay.annotations and len(seen) > 20 and np.array_equal(data.observations, seen)


def test_bad_input(tmp_path, monkeypatch):
    classic = Replay.load(STORED / "classic-v1.replay")
    cases = {
        "holds frames": lambda: from_replays(STORED / "custom-v1.replay"),
        "differ in the shape": lambda: from_replays([classic, STORED / "serpent-v1.replay"]),
        "no .replay files": lambda: from_replays(tmp_path),
        "no move to learn": lambda: from_replays([]),
        "must be a path": lambda: from_replays(3),
        "Unknown player": lambda: from_replays(classic, "nobody"),
        "Unknown option": lambda: from_replays(classic, width=5),
        "not those of its game": lambda: from_replays(replace(classic, moves=b"\x09")),
        "go on after": lambda: from_replays(replace(classic, moves=classic.moves + b"\0" * 99)),
        "not the one recorded": lambda: from_replays(replace(classic, moves=classic.moves[:-1])),
        "one player at a time": lambda: collect("classic", ["greedy", "random"]),
        "leave out opponents": lambda: collect("classic", "greedy", opponents=["random"]),
        "from a pool": lambda: collect(
            "sneks", "greedy", opponents=[snakery.envs.Pool(["random"])]
        ),
        "games must be": lambda: collect("classic", "greedy", 0),
        "plays only": lambda: collect("sneks", "perfect"),
        "custom mode": lambda: collect(f"{ROOT / 'examples' / 'minefield.py'}:Minefield", "greedy"),
    }
    for words, call in cases.items():
        with pytest.raises(InputError, match=words):
            call()
    monkeypatch.setattr(transitions, "MAX_BYTES", 1 << 20)
    with pytest.raises(InputError, match="arrays would take over"):
        collect("classic", "greedy", 10**9, seed=0)
