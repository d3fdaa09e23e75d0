"""Post-mortems, and the way from a death to a position, the debugger and a test."""

import json
import re
import shutil
from contextlib import closing

import msgspec
import pytest
from scenery import played
from support import CLASS, GAMES, ROOT, SETUPS, bot, command, write
from terminal import Terminal

import snakery
from snakery import Agent, InputError, post_mortems
from snakery.arena.deaths import deaths_in, save_position
from snakery.arena.live_game import SingleMatch
from snakery.arena.match import open_runner


def moving(*moves):
    class Scripted(Agent):
        def move(self, game, seat=0):
            return moves[min(game.ticks, len(moves) - 1)]

    return Scripted()


def sneks_position(*sneks, **more):
    settings = {"world.columns": 9, "world.rows": 7, "world.food_count": 0, "turn_limit": 3}
    listed = [{"body": body, "bearing": bearing} for body, bearing in sneks]
    head = {"snakery_position": 1, "game": "sneks", "settings": settings}
    return json.dumps(head | {"sneks": listed} | more)


def test_a_wall_in_classic():
    replay = played("classic", [moving("right", "up")], position="r r > . .\n. . . @ .")
    (death,) = post_mortems(replay, 0)
    assert death.drawing() == [
        " + + + +[+]+ + ",
        " + . o o > . + ",
        " + . . . @ . + ",
        " + + + + + + + ",
    ]
    assert (death.last_tick, death.tick, death.cause, death.hit) == (1, 2, "wall", "the border")
    assert (death.last_moves, death.safe_moves) == (["right", "up"], ["right", "down"])
    assert msgspec.convert(msgspec.to_builtins(death), type(death)) == death


@pytest.mark.parametrize(
    ("rival", "hit", "safe"),
    [
        (([[5, 3], [6, 3]], [-1, 0]), "the head of bob", ["up", "down"]),
        (([[3, 4], [4, 4], [4, 3], [5, 3]], [-1, 0]), "the body of bob", ["down"]),
    ],
)
def test_whose_part_it_hit_and_what_would_have_saved_it(rival, hit, safe):
    start = sneks_position(([[3, 3], [2, 3], [1, 3]], [1, 0]), rival)
    replay = played("sneks", {"ada": moving("right"), "bob": moving("left")}, position=start)
    assert replay.players == ["ada", "bob"]
    (death,) = post_mortems(replay, 0)
    assert (death.hit, death.hit_seat, death.safe_moves) == (hit, 1, safe)
    assert death.legend["A a"] == "bob"


@pytest.mark.parametrize("name", GAMES)
def test_every_death_of_every_game_is_explained(name):
    class Blind(Agent):
        def move(self, game, seat=0):
            return (game.ticks // 3 + seat) % 4 if game.ticks > 40 else self.careful(game, seat)

        def careful(self, game, seat):
            return (game.safe_moves(seat) or [0])[game.ticks % 2 - 1]

    settings = dict(SETUPS[name]) | ({"wrap": False} if name == "serpent" else {})
    seats = settings.pop("players", 1)
    if name == "serpent":
        settings["starve_after"] = 60
    replay = played(name, {f"p{n}": Blind() for n in range(seats)}, **settings)
    found = [post_mortems(replay, seat) for seat in range(seats)]
    assert any(found)
    for seat, deaths in enumerate(found):
        causes = [death.cause for death in deaths]
        assert {cause: causes.count(cause) for cause in causes} == replay.standings[seat].deaths
        for death in deaths:
            assert (death.hit is None) == (death.cause in GAMES[name].ends_without_crash)
            assert death.last_moves[-1] not in death.safe_moves
            assert set("^>v<") & set("".join(death.board))
            game = replay.game_at(death.last_tick)
            again = snakery.make(name, position=game.position(seat))
            assert again.safe_moves(again.you) == game.safe_moves(seat)


def test_a_trapped_snake_is_shown_its_last_way_out(tmp_path):
    """It walks into the corner behind its own body, which stays there too long."""
    body = [[x, 1] for x in range(3, 9)] + [[x, 2] for x in range(8, -1, -1)]
    snake = {"id": "me", "body": [{"x": x, "y": y} for x, y in body + [body[-1]] * 20]}
    start = {"board": {"width": 11, "height": 7, "snakes": [snake]}}
    walk = moving("down", "left", "up", "left", "left", "down", "right")
    replay = played("battlesnake", {"ada": walk}, position=start)
    (death,) = post_mortems(replay, 0)
    assert not death.safe_moves and (death.way_out.tick, death.way_out.moves) == (1, ["right"])
    assert "way out was at tick 1: right." in death.remarks()[1]

    saved = save_position(replay, deaths_in(replay, {}, 0)[0], tmp_path)
    left, right = (snakery.ask(moving(way), saved, game="battlesnake") for way in ("left", "right"))
    assert left.is_safe and not left.is_lasting and right.is_lasting
    assert str(left) == "It plays left, which is safe now, but leads into a trap. Ways out: right."


def test_a_custom_mode_refuses_to_save_positions_before_it_plays(tmp_path):
    game = f"--game={ROOT}/examples/minefield.py:Minefield"
    done = command("validate", CLASS / "drunk", game, "--positions", tmp_path)
    assert done.returncode == 2 and "drop --positions" in done.stderr


def test_a_replay_of_frames_is_explained_without_its_rules():
    replay = played(
        f"{ROOT}/examples/minefield.py:Minefield", [CLASS / "reckless", CLASS / "drunk"]
    )
    found = [one for seat in range(len(replay.players)) for one in post_mortems(replay, seat)]
    assert len(found) == sum(sum(one.deaths.values()) for one in replay.standings) > 0
    assert all(one.safe_moves is None and "Free cells" in one.remarks()[1] for one in found)
    with pytest.raises(InputError, match="seats are 0 to"):
        post_mortems(replay, 99)


def test_a_game_from_a_later_tick_is_recorded_and_explained():
    start = sneks_position(([[3, 3]], [1, 0]), ([[7, 3]], [-1, 0]), tick=997)
    players = {"ada": moving("right"), "bob": moving("left")}
    replay = played("sneks", players, position=start, turn_limit=2000)
    replay.verify()
    assert [death.tick for death in post_mortems(replay, 1)] == [999]
    assert replay.game_at(998).bodies == [[(4, 3)], [(6, 3)]]
    with pytest.raises(InputError, match="ticks 997 to 999"):
        replay.game_at(5)


GREEDY = bot(
    "self.turn += 1",
    "print('<i>turn', self.turn)",
    "return self.get_direction_to_destination(self.get_closest_food())",
)


@pytest.fixture(scope="module")
def validated(tmp_path_factory):
    careful = bot("return max(self.safe_moves(), key=self.room)")
    files = {"ada/submission.py": GREEDY, "careful/submission.py": careful}
    folder = write(tmp_path_factory.mktemp("work"), files)
    done = command("validate", "ada", "--games", 1, "--positions", "deaths", cwd=folder)
    assert done.returncode == 0, done.stderr
    (position,) = (folder / "deaths").iterdir()
    return folder, done.stdout, position


def test_validate_explains_a_death_and_saves_its_position(validated):
    folder, printed, position = validated
    tick = int(re.search(r"Game 1\. At tick (\d+) it hit its own body \(self\)", printed)[1])
    assert f"Printed at tick {tick - 1}: <i>turn {tick}\n" in printed and "[o]" in printed
    assert re.search(r"CPU: mean move [\d.]+ of 50 ms; .* bank [\d.]+ of 3 s", printed)
    assert position.name == f"ada-game1-tick{tick - 1}.json"
    fatal, fixed = (snakery.ask(folder / name, position) for name in ("ada", "careful"))
    assert not fatal.is_safe and f"{fatal.move}.\n" in printed and fatal.printed == "<i>turn 1\n"
    assert f"Safe at tick {tick - 1}: {', '.join(fatal.safe_moves)}." in printed
    assert fixed.is_safe and fixed.move in fixed.safe_moves


def test_the_test_in_the_docs_fails_until_the_bot_is_mended(validated, tmp_path, monkeypatch):
    page = (ROOT / "docs/debugging.md").read_text("utf-8")
    shutil.copytree(validated[0], tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", page, re.S)[1], module := {})
    test = module["test_ada_survives"]
    (position,) = test.pytestmark[0].args[1]
    with pytest.raises(AssertionError, match="which is fatal"):
        test(position)
    shutil.copy("careful/submission.py", "ada")
    test(position)


def test_one_command_stops_in_the_bots_move(validated):
    folder, _, position = validated
    with closing(Terminal(["snakery", "debug", folder / "ada", position], {})) as terminal:
        terminal.see(r"-> self.turn \+= 1\s+\(Pdb\)")
        terminal.type("n\np 41 + self.turn\n")
        terminal.see(r"42\s+\(Pdb\)")
        terminal.type("n\nn\nn\n")
        terminal.see("which is fatal")
        assert terminal.process.wait(60) == 1


def test_a_battlesnake_is_asked_as_the_snake_of_the_position(tmp_path):
    source = "def move(game_state):\n    print(game_state['you']['id'])\n    return 1 / 0\n"
    text = snakery.make("battlesnake", 0).position(2)
    write(tmp_path, {"ada/submission.py": source, "at.json": text})
    answer = snakery.ask(tmp_path / "ada", tmp_path / "at.json")
    assert answer.printed.strip() == json.loads(text)["you"]["id"]
    assert not answer.is_safe and "submission.py:3" in str(answer)


def test_the_report_and_the_deaths_command(validated):
    folder = validated[0]
    snakery.run("sneks", {"<b>ada": folder / "ada"}, games=2, seed=0, out=folder / "out")
    report = (folder / "out/report.html").read_text("utf-8")
    assert report.count('class="death"') == 2 and 'id="cpu"' in report
    assert "<b>ada" not in report and "<i>turn" not in report and "&lt;i&gt;turn" in report
    link, tick = re.search(r'href="([^#"]+)#tick=(\d+)&amp;follow=%3Cb%3Eada', report).groups()
    printed = command("deaths", folder / "out" / link).stdout
    assert f"Printed at tick {tick}: <i>turn {int(tick) + 1}\n" in printed


def test_a_thick_snake_crashes_with_any_cell_of_its_front():
    body = [[5, 6], [6, 6], [7, 6], [7, 5], [7, 4], [6, 4], [6, 3], [6, 2], [6, 1]]
    head = {"snakery_position": 1, "game": "serpent", "settings": {"walls": 0, "hazards": 0}}
    start = json.dumps(head | {"body": body, "heading": "left", "thickness": 2})
    (death,) = post_mortems(played("serpent", [moving("up")], position=start), 0)
    assert (death.hit, death.safe_moves) == ("its own body", ["down", "left"])
    assert death.drawing()[4:6] == [" . . . . . .[o]o o . . ", " . . . . . < < o o . . "]


def test_watching_a_position_gives_the_bot_the_snake_that_it_was_saved_for(tmp_path):
    write(tmp_path, {"ada.py": bot("return 'up'")})
    position = snakery.make("sneks", 0, 3).position(2)
    runner = open_runner("sneks", {"position": position, "turn_limit": 2})
    with SingleMatch(runner, ["greedy", tmp_path / "ada.py", "random"], 0, {}) as match:
        match.play(lambda *_: True, record=False)
    assert match.names[2] == "ada"


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("classic", {"position": "> @ . .\n. . . .", "starve_after": 3}),
        ("serpent", {"starve_after": 9, "walls": 0}),
        ("battlesnake", {"ruleset": "solo"}),
    ],
)
def test_a_starved_snake_is_told_when_it_last_ate(name, settings):
    circling = moving(*["right", "down", "left", "up"] * 200)
    replay = played(name, [circling], **settings)
    (death,) = post_mortems(replay, 0)
    last_meal = death.tick - settings.get("starve_after", 100) or None
    assert death.last_meal == last_meal and "it starved" in death.headline
    assert death.remarks()[1].startswith("It last ate at tick" if last_meal else "It never ate.")


def test_a_fault_and_its_post_mortem_give_the_tick_that_the_bot_saw(tmp_path):
    class Failing(snakery.Bot):
        def move(self, view):
            assert view.ticks < 3
            return view.safe_moves()[0]

    (fault,) = snakery.run("classic", [Failing], games=1, out=tmp_path).players[0].faults
    replay = snakery.Replay.load(next(tmp_path.glob("replays/*")))
    assert fault.where.endswith("tick 3") and "tick 3:" in replay.faults[0] and fault.tick == 4
    assert post_mortems(replay, 0)[0].headline == "At tick 3 its bot failed."
    assert "#tick=3" in (tmp_path / "report.html").read_text("utf-8")
