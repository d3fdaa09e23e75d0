"""A user's own games and agents, given as classes or as file.py:Class."""

import json
import pickle
import sys
from contextlib import nullcontext
from dataclasses import dataclass

import numpy as np
import pytest
from scenery import played
from support import CLASS, GAMES, ROOT, command, plain, write

import snakery
from snakery import InputError, Replay
from snakery.envs import SnakeEnv, SnakeParallelEnv, SnakeVectorEnv
from snakery.frame import Figure, Reasoning
from snakery.sneks import Classic, Criteria, Snek, ToroidalConfig, World
from snakery.views.window import Window

MINEFIELD = f"{ROOT / 'examples' / 'minefield.py'}:Minefield"
AGENTS = """
from pathlib import Path

import numpy as np
import snakery
from snakery.kernels import kernel

from habit import FIRST


class Circler(snakery.Agent):
    def __init__(self, step: int = 1, label: str | None = None, file=Path("x")):
        assert label in (None, "Big") and isinstance(file, Path)
        self.step = step

    def move(self, game, seat=0):
        return (FIRST + game.ticks * self.step) % 4


class Clumsy(snakery.Agent):
    def move(self, game, seat=0):
        return 1 // (3 - game.ticks)


class Steady(snakery.CompiledAgent):
    def build(self, game):
        return kernel(lambda state, memory, seat: FIRST), np.zeros(2, np.int32)


class Allocates(snakery.CompiledAgent):
    def build(self, game):
        return kernel(lambda state, memory, seat: len({})), np.zeros(2, np.int32)


class Overruns(snakery.CompiledAgent):
    def build(self, game):
        return kernel(lambda state, memory, seat: memory[10**8]), np.zeros(2, np.int32)


class Forgetful(snakery.CompiledAgent):
    def build(self, game):
        return kernel(lambda state, memory, seat: 0)


class Gambles(snakery.CompiledAgent):
    def build(self, game):
        return kernel(lambda state, memory, seat: np.random.randint(4)), np.zeros(2, np.int32)


class Weighs(Circler):
    step = 1

    def __init__(self, weights: tuple[int, ...] = (), side: int = 0):
        assert (weights, side) == ((3, 4), 1)


class Needy(Circler):
    def __init__(self, model): ...


class Upward(snakery.Bot):
    def move(self, view):
        return "up"
"""
GAME = """
from snakery.bots.api import BotApi
from snakery.bots.board_view import BoardView
from snakery.rules.game import Game
from snakery.rules.sneks.game import SneksGame
from snakery.rules.sneks.spec import Toroidal


class CountingView(BoardView):
    @property
    def rival_count(self):
        return len(self.rivals)


class CountingApi(BotApi):
    view = CountingView


class Duel(Toroidal):
    name = "duel"
    seats = range(2, 3)
    growth = 2
    game = type("DuelGame", (SneksGame,), {"encoder": Game.encoder})
    bot_api = CountingApi()
"""


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path[:])
    return write(tmp_path, {"mine.py": AGENTS, "habit.py": "FIRST = 1", "duel.py": GAME})


class Careful(snakery.Agent):
    def move(self, game, seat=0):
        return [*game.safe_moves(seat), 0][0]


class Upward(Snek):
    def get_next_action(self):
        return "up"


def test_agents_in_a_file_take_options_and_bots_may_be_named_so_too(files):
    players = ["mine.py:Circler", "mine.py:Circler:step=0,label=Big,file=Y", "mine.py:Upward"]
    run = command("run", "classic", *players, "--games", 2, "--json")
    ends = {one["name"]: one["ends"] for one in json.loads(run.stdout)["players"]}
    assert ends["Circler:step=0,label=Big,file=Y"] == ends["Upward"] == {"wall": 2}
    game = snakery.make("classic", 0)
    game.step("up")
    assert snakery.agent("mine.py:Circler", step=2).move(game) == 3
    assert snakery.agent("mine.py:Weighs:weights=[3,4],side=1").move(game) == 2


@pytest.mark.parametrize(
    ("player", "message"),
    [
        ("mine.py:Circlr", "Did you mean 'Circler'"),
        ("mine.py:Circler:stp=1", "Did you mean 'step'"),
        ("mine.py:Circler:step=x", "step must be a whole number"),
        ("mine.py:Clumsy", r"Clumsy failed at mine.py:\d+: ZeroDivisionError"),
        ("mine.py:Allocates", "cannot be compiled"),
        ("mine.py:Overruns", "IndexError"),
        ("mine.py:Forgetful", "must give a kernel and"),
        ("mine.py:Gambles", "use `uniform` or `below`"),
        ("mine.py:Needy", "`model` of Needy a default"),
        ("mine.py:Path", "cannot play this game"),
        ("yours.py:Circler", "no file yours.py"),
    ],
)
def test_a_mistake_gets_one_line(files, player, message):
    with pytest.raises(InputError, match=message) as refusal:
        snakery.run("classic", player, games=1, jobs=1, wrap=True)
    assert "\n" not in str(refusal.value)


def test_a_compiled_agent_is_cached_until_something_that_it_uses_changes(files, monkeypatch):
    def play():
        run = command("run", "classic", "mine.py:Steady", "--games", 1, "--seed", 1, "--json")
        return "Compiling" in run.stderr, json.loads(run.stdout)["players"][0]["mean"]["ticks"]

    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    _, ticks = play()
    assert play() == (False, ticks)
    write(files, {"habit.py": "FIRST = 3"})
    compiled, other_ticks = play()
    assert compiled and other_ticks != ticks


def test_a_class_plays_as_its_instance_does():
    given = [snakery.run("sneks", {"mine": one}, games=2, seed=1) for one in (Careful, Careful())]
    assert plain(given[0]) == plain(given[1]) and given[0].players[0].mean["ticks"] > 5


def test_a_game_in_a_file_has_its_own_bot_api_and_replays_that_need_no_code(files):
    counts = "import snakery\nclass B(snakery.Bot):\n def move(s, v):\n  print(v.rival_count)\n"
    write(files, {"ada/submission.py": counts + "  return 'up'"})
    players, settings = ["ada", "random"], {"turn_limit": 9, "seed": 1, "out": "out", "jobs": 1}
    results = snakery.run("duel.py:Duel", players, games=1, **settings)
    assert results.output["ada"].startswith("1\n1\n")
    assert snakery.run("duel.py:Duel", players, games=2, **settings).players[0].mean["length"] == 19
    write(files, {"duel.py": GAME.replace("growth = 2", "growth = 3")})
    with pytest.raises(InputError, match="changed: game"):
        snakery.run("duel.py:Duel", players, games=3, **settings)
    (files / "duel.py").unlink()
    *_, last = Replay.load("out/replays/00001-001.replay").frames()
    assert last.tick == 9 and len(last.result) == 2


@pytest.mark.parametrize("players", [3, 4])
def test_any_field_of_a_game_for_two_is_ranked_on_equal_games(files, players):
    results = snakery.run("duel.py:Duel", ["random"] * players, games=2, turn_limit=9)
    assert results.seats == 2 and [one.games for one in results.players] == [2] * players


def test_a_mode_without_hooks_is_a_compiled_game():
    class Hungry(World):
        config: ToroidalConfig
        criteria, growth = Criteria.LENGTH, 3

    game = snakery.make(Hungry, 1, players=2)
    game.step(["up", "up"])
    assert [standing.measures["length"] for standing in game.standings()] == [4, 4]
    env = SnakeEnv(Hungry)
    env.reset(seed=1)
    assert env.step(0)[-1]["score"] == 4


def test_a_mode_with_hooks_says_where_it_works():
    @dataclass
    class Noisy(Classic):
        def after_step(self):
            super().after_step()

    for mode, hook in ((Noisy, "after_step"), (MINEFIELD, "before_step")):
        with pytest.raises(InputError, match=f"{hook}.*use it in run"):
            snakery.make(mode)
    results = snakery.run(MINEFIELD, [Careful, "greedy"], games=1, turn_limit=20, seed=1)
    assert results.players[0].mean["ticks"] == 20


def test_any_player_can_be_an_environments_opponent(files):
    opponents = {"a": Careful, "b": Upward, "c": CLASS / "hungry", "d": "mine.py:Steady"}
    envs = SnakeVectorEnv("sneks", 2, opponents=opponents, record=True, turn_limit=8)
    envs.reset(seed=0)
    for _ in range(17):  # This ends the second episode.
        envs.step([1, 1])
    for index in range(2):
        replay = envs.replay(index)
        replay.verify()
        moves = np.frombuffer(replay.moves, np.uint8).reshape(-1, 5)
        assert replay.players == ["learner", *opponents] and len(moves) == 8
        assert set(moves[:, 2]) == {0} and set(moves[:, 4]) == {1} and len(set(moves[:, 3])) > 1
    envs.close()


def test_an_environment_with_python_opponents_can_be_copied_and_names_one_that_fails(files):
    env = SnakeParallelEnv("sneks", 1, opponents=[snakery.agent("greedy"), CLASS / "hungry"])
    env.reset(seed=0)
    env.step({"snek_0": 0})
    copy = pickle.loads(pickle.dumps(env))
    assert np.array_equal(*(one.step({"snek_0": 0})[0]["snek_0"] for one in (env, copy)))
    env = SnakeEnv("sneks", opponents="mine.py:Clumsy")
    env.reset(seed=0)
    with pytest.raises(InputError, match="Clumsy failed"):
        for _ in range(5):
            env.step(0)


def test_watching_from_python(tmp_path, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    ticks, draw = [], Window.draw

    def note(window, frame, caption):
        ticks.append(frame.tick)
        draw(window, frame, caption)

    monkeypatch.setattr(Window, "draw", note)
    shown = {"view": "window", "speed": 1000, "graphics": {"end_delay": 0}}
    file = tmp_path / "a.replay"
    snakery.watch("classic", {"mine": Careful}, seed=1, max_ticks=7, save=file, **shown)
    assert Replay.load(file).players == ["mine"] and ticks.pop() == 7
    ticks.clear()
    snakery.watch(Replay.load(file), **shown)
    assert ticks[-1] == 7
    with pytest.raises(InputError, match="Say who plays"):
        snakery.watch("classic")


class Tuned(Careful):
    def __init__(self, depth=1, thought=None):
        self.depth, self.thought = depth, thought

    def reasoning(self, game):
        return self.thought

    def fingerprint(self):
        return "1"


def test_an_objects_options_are_in_its_name_and_its_identity(tmp_path):
    results = snakery.run("classic", [Tuned(1), Tuned(2)], games=1, max_ticks=5)
    assert {one.name[:13] for one in results.players} == {"Tuned(depth=1", "Tuned(depth=2"}
    for _ in range(2):
        snakery.run("classic", Tuned(1), games=1, max_ticks=5, out=tmp_path)
    with pytest.raises(InputError, match="changed: Tuned"):
        snakery.run("classic", Tuned(2), games=1, max_ticks=5, out=tmp_path)


class Variant(type(GAMES["classic"])):
    name = "variant"


def test_reasoning_is_kept_in_a_replay_of_frames_and_refused_if_it_cannot_be_drawn(tmp_path):
    thought = Reasoning(path=list(np.arange(2)), values={"left": np.float32(1)})
    replay = played(Variant, [Tuned(thought=thought)], max_ticks=3)
    assert replay.film and next(replay.frames()).thoughts == {0: Reasoning((0, 1), {3: 1.0})}
    for wrong in (Reasoning(path=[(0, 0)]), "a hunch"):
        with pytest.raises(InputError, match=r"Tuned.reasoning .* y \* width \+ x"):
            played("classic", [Tuned(thought=wrong)], max_ticks=3)


@pytest.mark.parametrize(
    ("food", "message"),
    [
        (lambda cells: [Figure("food", "apple", (9, 9, 9), tuple(np.array(cells)))], None),
        (lambda cells: [Figure("food", "apple", "red", cells)], "cannot be drawn"),
        (lambda cells: [], "leaves out food"),
    ],
)
def test_the_figures_of_a_users_game_are_checked(food, message, tmp_path):
    class Redrawn(Variant.game):
        def figures(self, names):
            snake, apples = super().figures(names)
            return snake, *food(apples.cells)

    spec = type("Spec", (Variant,), {"game": Redrawn, "__module__": __name__})
    with pytest.raises(InputError, match=message) if message else nullcontext():
        snakery.run(spec, "greedy", games=1, max_ticks=3, out=tmp_path)
        Replay.load(next(tmp_path.glob("replays/*"))).verify()


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"seats": 2}, "must be a range"),
        ({"kernels": snakery.Lazy("no_such_module:KERNELS")}, "Spec.kernels cannot be loaded"),
    ],
)
def test_a_faulty_spec_gets_one_line(parts, message):
    with pytest.raises(InputError, match=message):
        snakery.run(type("Spec", (Variant,), parts), "greedy", games=1)


def test_a_fault_that_leaves_too_few_players_is_shown(files):
    write(files, {"ada/submission.py": "import snakery\nclass B(snakery.Bot):\n def move(s, v): x"})
    with pytest.raises(InputError, match=r"2 players or more. ada cannot play: submission.py:3"):
        snakery.run("duel.py:Duel", ["ada", "random"], games=1)
