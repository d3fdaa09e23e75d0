"""Requests as the official site writes them, with the dead still on the board."""

import json
from collections import Counter

import pytest
from battlesnakes import call, serving
from official_site import SiteGame, Snake
from support import command, write

import snakery
from snakery.rules.battlesnake.dead_snakes import dead_in
from snakery.rules.battlesnake.reading import read_request

ACROSS = [(2, 6), (1, 6), (0, 6)]
DEATHS = {
    "wall": ([ACROSS[::-1]], ["left"], {}, "b"),
    "starvation": ([ACROSS], ["right"], {"health": 1}, "b"),
    "hazard": ([ACROSS], ["right"], {"health": 9, "hazards": [(3, 6)]}, "b"),
    "neck": ([ACROSS], ["left"], {}, "b"),
    "self": ([[(2, 6), (2, 7), (3, 7), (3, 6), (3, 5)]], ["right"], {}, "b"),
    "body": ([ACROSS, [(3, 7), (3, 6), (3, 5)]], ["right", "up"], {}, "b"),
    "your body": ([[(7, 1), (6, 1), (5, 1), (4, 1)]], ["right"], {}, "b"),
    "each other's bodies": ([ACROSS, [(1, 7), (2, 7), (3, 7)]], ["up", "down"], {}, "bc"),
    "head-on, equal": ([ACROSS, [(4, 6), (5, 6), (6, 6)]], ["right", "left"], {}, "bc"),
    "head-on, shorter": ([ACROSS, [(4, 6), (5, 6), (6, 6), (7, 6)]], ["right", "left"], {}, "b"),
    "head-on, on food": (
        [ACROSS, [(4, 6), (5, 6), (6, 6)]],
        ["right", "left"],
        {"food": [(3, 6)]},
        "bc",
    ),
    "head-on with you": ([[(7, 3), (6, 3)]], ["right"], {}, "b"),
    "onto one that starves": (
        [[(3, 7), (3, 6), (3, 5)], ACROSS],
        ["up", "right"],
        {"health": 1},
        "b",
    ),
}
"""The rivals' bodies and moves, the first one's health or what lies about, and who dies."""


def read(request):
    return read_request(json.dumps(request))


def after_death(name):
    """The site's game, and its request from the turn before."""
    bodies, moves, more, _ = DEATHS[name]
    you = Snake("a", [(8, 2), (8, 1), (8, 0)])
    rivals = [Snake(id, body) for id, body in zip("bc", bodies, strict=False)]
    rivals[0].health = more.get("health", 50)
    site = SiteGame(0, [*rivals, you], more.get("food", [(0, 0)]), more.get("hazards", ()), 20)
    before = site.request(you)
    site.play([*moves, "up"])
    return site, before


@pytest.mark.parametrize("name", DEATHS)
def test_every_way_of_dying_is_seen_with_the_turn_before(name):
    site, before = after_death(name)
    dead = {snake.id for snake in site.snakes if snake.death}
    assert dead_in(read(site.request(site.snakes[-1])), read(before)) == dead == {*DEATHS[name][3]}


@pytest.mark.parametrize("name", DEATHS)
def test_every_way_of_dying_is_seen_in_a_saved_request(name, capsys):
    site, _ = after_death(name)
    game = snakery.make("battlesnake", position=site.request(site.snakes[-1]) | {"test": name})
    assert game.bodies == [snake.body for snake in site.living]
    assert game.you == game.seats - 1
    assert "'b' is taken to be out" in capsys.readouterr().err
    assert game.seats == snakery.make("battlesnake", position=game.settings.position).seats
    assert not capsys.readouterr().err


def test_the_dead_are_known_exactly_in_a_game_and_mostly_from_one_request():
    counts, deaths = Counter(), set()
    for seed in range(60):
        site, before = SiteGame(seed, hazards=[(5, y) for y in range(11)] * (seed % 3)), None
        while len(site.living) > 1:
            request = read(site.request(site.living[0]))
            dead = {snake.id for snake in site.snakes if snake.death}
            assert dead_in(request, before) == dead
            guessed, before = dead_in(request), request
            counts.update(dead=len(dead), missed=len(dead - guessed), wronged=len(guessed - dead))
            snakery.make("battlesnake", position=site.request(site.living[0]))
            site.play([site.careless_move(snake) for snake in site.living])
        deaths |= {snake.death for snake in site.snakes}
    assert deaths >= {"wall", "hazard", "self", "body", "head-on"}
    assert counts["missed"] < 0.2 * counts["dead"] and counts["wronged"] < 0.02 * counts["dead"]


def play_on_site(server, seed):
    """The served snake plays `a` and `b`. Returns each call, without the dead, and its answer."""
    site, calls = SiteGame(seed), []
    site.snakes[3].shout = "x" * 5000

    def ask(path, snake):
        answer = call(server, path, site.request(snake))
        calls.append((path, site.request(snake, with_dead=False), answer))
        assert isinstance(answer, dict), f"{path} was refused in turn {site.turn}"
        return answer.get("move")

    served = site.snakes[:2]
    for snake in served:
        ask("/start", snake)
    while len(site.living) > 1:
        site.play([ask("/move", s) if s in served else site.careless_move(s) for s in site.living])
    for snake in served:
        ask("/end", snake)
    return calls


def test_tactician_plays_whole_games_as_if_the_dead_were_left_out():
    with serving("tactician:nodes=200", "sessions.given_or_drawn = lambda seed: 1") as server:
        calls, seeds = [], iter(range(100))
        while sum(len(request["board"]["snakes"]) < 4 for _, request, _ in calls) <= 200:
            calls += play_on_site(server, next(seeds))
        for path, request, answer in calls:
            assert call(server, path, request) == answer
    assert "Refused" not in server.said and "late" not in server.said


BOT = """
def move(game_state):
    board, head = game_state["board"], game_state["you"]["head"]
    taken = [point for snake in board["snakes"] for point in snake["body"]]
    seen = [game_state["game"]["map"], max(len(snake["shout"]) for snake in board["snakes"])]
    shout = " ".join(map(str, [*seen, *(snake["id"] for snake in board["snakes"])]))
    for move, x, y in ("up", 0, 1), ("right", 1, 0), ("down", 0, -1), ("left", -1, 0):
        to = {"x": head["x"] + x, "y": head["y"] + y}
        if to not in taken and all(0 <= n < 11 for n in to.values()):
            break
    return {"move": move, "shout": shout}

def end(game_state):
    print("left:", *(snake["id"] for snake in game_state["board"]["snakes"]))
"""


def test_a_bot_is_sent_what_it_would_be_in_a_contest(tmp_path):
    write(tmp_path, {"main.py": BOT})
    with serving(tmp_path) as server:
        calls = play_on_site(server, 3)
    moves = [(request, answer) for path, request, answer in calls if path == "/move"]
    for request, answer in moves:
        ids = [snake["id"] for snake in request["board"]["snakes"]]
        assert answer["shout"].split() == ["standard", "256" if "d" in ids else "0", *ids]
    assert len(ids) < 4


def test_a_server_that_restarts_puts_a_wrong_guess_right_in_the_next_turn(tmp_path):
    write(tmp_path, {"main.py": BOT})
    you, corpse = Snake("a", [(8, 2), (8, 1), (8, 0)]), Snake("b", ACROSS, death="body")
    site, seen = SiteGame(0, [you, corpse, Snake("c", [(4, 2), (4, 1)])], [(0, 0)], turn=20), []
    with serving(tmp_path) as server:
        for _ in range(3):
            seen.append("".join(call(server, "/move", site.request(you))["shout"].split()[2:]))
            site.play(["up", "up"])
    assert seen == ["abc", "ac", "ac"]


def test_the_commands_take_a_saved_request(tmp_path):
    site, _ = after_death("body")
    write(
        tmp_path,
        {"bot/main.py": BOT, "turn.json": json.dumps(site.request(site.snakes[-1]), indent=2)},
    )
    assert snakery.ask(tmp_path / "bot", tmp_path / "turn.json").move == "up"
    taken = json.loads(command("position", tmp_path / "turn.json", 0, "--player", "c").stdout)
    assert [snake["id"] for snake in taken["board"]["snakes"]] == ["c", "a"]
    assert (taken["you"]["id"], taken["turn"]) == ("c", 21)
    assert [len(one) for one in snakery.analyse(tmp_path / "turn.json", nodes=50).chances] == [2]
    options = f"--set=position={tmp_path / 'turn.json'}", "--games=1", "--out", tmp_path / "out"
    done = command("run", "battlesnake", "greedy", "random", *options)
    assert done.returncode == 0 and done.stderr.count("'b' is taken to be out") == 1
    replay = snakery.Replay.load(next(tmp_path.glob("out/replays/*")))
    assert len(replay.players) == 2 and len(snakery.analyse(replay, nodes=50).chances) > 1
