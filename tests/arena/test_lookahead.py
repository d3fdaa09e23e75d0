"""A confined bot looks ahead on the compiled rules, and learns nothing that it should not."""

import json
import shutil

import pytest
from support import ROOT, SETUPS, SYSTEMS, bot, by_name, write

import snakery
from snakery.arena.contest import Contest
from snakery.arena.field import ContestOptions
from snakery.arena.match import Fixture
from snakery.arena.schedule import Match
from snakery.players.sandbox import launcher

LEAST_MEMORY = {"memory": 32} if SYSTEMS["linux"] else {}
"""Elsewhere, Python alone may take that much."""

# It fails if anything is imported, or any kernel is loaded or compiled, while it looks ahead.
PREAMBLE = """
import sys, snakery
from snakery import make
from snakery.core.compiler.cache import KernelCache
KernelCache.load_code = None
def look_ahead(copy):
    known = set(sys.modules)
    game = copy()
    game.frame(), game.standings(), game.food, game.position(game.you)
    print(game.ticks, game.safe_moves(game.you))
    after = game.clone()
    move = (game.safe_moves(game.you) or [0])[0]
    after.step([move] * game.seats if game.seats > 1 else move)
    assert after.ticks == game.ticks + 1 and set(sys.modules) == known
    return ["up", "right", "down", "left", "maintain"][move]
"""
SOLO = "class Mine(snakery.Bot):\n    def move(self, view): return look_ahead(view.copy_game)"
SOURCES = {
    "classic": PREAMBLE + SOLO,
    "serpent": PREAMBLE + SOLO,
    "space": bot("return look_ahead(self.copy_game)", top=PREAMBLE),
    "battlesnake": PREAMBLE
    + "def move(game_state):\n"
    + "    return {'move': look_ahead(lambda: snakery.make('battlesnake', position=game_state))}",
}


def play(folder, game, source, rivals=(), **options):
    ada = write(folder / "ada", {"submission.py": source})
    results = snakery.run(game, [ada, *rivals], games=1, seed=0, jobs=1, **options)
    assert by_name(results)["ada"].faults == []
    return results


@pytest.fixture(scope="module", autouse=True)
def one_fork_server():
    with launcher.fork_server():
        yield


@pytest.mark.parametrize("game", SOURCES)
def test_a_bot_gets_the_real_position_with_nothing_left_to_load(tmp_path, game):
    settings = {name: value for name, value in SETUPS[game].items() if name != "players"}
    settings |= {"turn_limit" if game == "space" else "max_ticks": 12}
    rivals = ["floodfill"] * (game in ("space", "battlesnake"))
    options = {"out": tmp_path / "out", "limits": LEAST_MEMORY, "settings": settings}
    results = play(tmp_path, game, SOURCES[game], rivals, **options)
    replay = snakery.Replay.load(next((tmp_path / "out/replays").iterdir()))
    seat, told = replay.players.index("ada"), results.output["ada"].splitlines()
    assert len(told) >= 3
    for line, real in zip(told, replay.games(), strict=False):
        assert line == f"{real.ticks * (game != 'battlesnake')} {real.safe_moves(seat)}"


PEEKING = """
import snakery
class Mine(snakery.Bot):
    def move(self, view):
        game, stream = view.copy_game(), view._fetch_game().state[:2]
        game.step("right")
        print(stream.tolist(), game.food[0], view.copy_game(7).seed)
        return "right"
"""


def test_the_copys_future_is_its_own_and_repeats_under_debug(tmp_path, capsys):
    start = "\n".join(["> @" + " ." * 28, *[". " * 30] * 29])
    options = {"position": start, "max_ticks": 1}
    told = play(tmp_path, "classic", PEEKING, out=tmp_path / "out", **options).output["ada"]
    real = snakery.Replay.load(next((tmp_path / "out/replays").iterdir())).game_at(1)
    assert told.startswith("[0, 0] (") and told.endswith(" 7\n") and str(real.food[0]) not in told
    play(tmp_path, "classic", PEEKING, debug=True, **options)
    assert capsys.readouterr().out == told


def test_a_position_shows_a_snek_nothing_beyond_its_vision(tmp_path):
    start = snakery.make("sneks", 1, 2, snek={"vision_range": 2}, turn_limit=1).position(0)
    lines = [
        "game = self.copy_game()",
        "print([game.bodies[1 - game.you], game.settings.position, Config().position])",
    ]
    source = bot(*lines, "return 'up'", top="from snakery.sneks import Config")
    told = play(tmp_path, "sneks", source, ["greedy"], position=start).output["ada"]
    assert told == "[[], '', '']\n"


def test_other_bots_stay_small_and_no_bot_has_the_hosts_cache(tmp_path):
    plain = bot("print('numpy' in sys.modules)", "return 'up'", top="import sys")
    top = "import tempfile; from snakery.core.compiler.cache import cache_folder"
    where = "print(cache_folder().is_relative_to(tempfile.gettempdir()))"
    rival = write(tmp_path / "bob", {"submission.py": plain})
    source = bot("self.copy_game()", where, "return 'up'", top=top)
    results = play(tmp_path, "sneks", source, [rival], turn_limit=1)
    assert results.output == {"ada": "True\n", "bob": "False\n"}


def test_a_copy_that_is_not_given_is_a_fault_that_says_why(tmp_path):
    ada, settings = (
        write(tmp_path, {"submission.py": bot("self.copy_game()")}),
        {"snek.extras": False},
    )
    (fault,) = snakery.run("sneks", ada, games=1, jobs=1, settings=settings).players[0].faults
    assert (fault.kind, fault.line) == ("forbidden", 7) and "`extras`" in fault.fix


LATE_COPY = """
import random, snakery
class Mine(snakery.Bot):
    def move(self, view):
        if view.ticks == 2:
            game = getattr(view, "copy_" + "game")()
            import numpy
            print(game.ticks, game.seed, random.Random().random(), numpy.random.random())
        return view.safe_moves()[0]
"""


@pytest.mark.linux
def test_the_rules_come_when_first_needed_off_the_clock_and_change_no_draw(tmp_path):
    ada, limits = (
        write(tmp_path / "ada", {"submission.py": LATE_COPY}),
        {"bank": 0.15, "memory": 32},
    )
    options = ContestOptions(games=1, jobs=1)
    # The first plays in a worker without the rules, and the second in one that starts with them.
    with Contest("classic", [ada], options, 0, {"max_ticks": 4}, limits, None) as contest:
        first, second = (contest.field.referee.play(Fixture(Match(0, 0, 7, (0,)))) for _ in "12")
    assert [played.outcomes[0].fault for played in (first, second)] == [None, None]
    assert first.prints == second.prints and first.prints[0][2].startswith("2 ")


@pytest.mark.parametrize(
    "line",
    [
        "snakery.agent('shortcut').move(view.copy_game())",
        "__import__('snakery.agents.hamilton') and 'up'",
    ],
)
def test_a_confined_bot_gets_no_built_in_agent_unless_the_organiser_allows_it(tmp_path, line):
    source = f"import snakery\nclass Mine(snakery.Bot):\n    def move(self, view): return {line}"
    ada = write(tmp_path / "ada", {"submission.py": source})
    (fault,) = snakery.run("classic", ada, games=1, jobs=1).players[0].faults
    assert (fault.kind, fault.line) == ("forbidden", 3) and "agents=true" in fault.fix
    if "shortcut" in line:
        play(tmp_path, "classic", source, max_ticks=3, limits={"agents": True, "bank": 60})


def test_a_users_game_can_give_copies(tmp_path):
    shutil.copytree(ROOT / "examples/light-cycles/snakery_light_cycles", tmp_path / "cycles")
    for file in (tmp_path / "cycles").glob("*.py"):
        file.write_text(file.read_text().replace("snakery_light_cycles.", "."))
    source = PREAMBLE.replace(" game.food, game.position(game.you)", "") + SOLO
    results = play(tmp_path, f"{tmp_path}/cycles/spec.py:LightCycles", source, ["random"])
    assert json.loads(results.output["ada"].splitlines()[0][2:])


def test_without_fork_the_rules_load_before_the_clock_starts(tmp_path, monkeypatch):
    monkeypatch.setattr(launcher, "CAN_FORK", False)
    results = play(tmp_path, "classic", SOURCES["classic"], max_ticks=3, limits={"load": 0.3})
    assert results.output["ada"].startswith("0 [")


def test_the_example_outgrows_greedy():
    players = [ROOT / "examples/searcher", "greedy"]
    world = {"columns": 14, "rows": 10, "food_count": 5}
    results = snakery.run("sneks", players, games=3, seed=0, jobs=1, turn_limit=100, world=world)
    assert (results.players[0].name, results.players[0].faults) == ("searcher", [])
