"""Bots at URLs, against servers on loopback."""

import json
import threading
import time

import pytest
from battlesnakes import bot_server, request
from support import by_name, command, words_of

import snakery
from snakery.arena.columns import caption

PAIR = {"position": request([(1, 1)] * 3, [(4, 3)] * 3), "map": "empty", "games": 1}


def test_a_server_is_sent_the_official_json_on_one_connection(tmp_path):
    with bot_server(color="#00ff00") as server, bot_server() as rival:
        url = server.url.replace("//", "//me:secret@") + "/my/bot?key=secret"
        options = {"games": 1, "max_ticks": 3, "timeout": 9000, "out": tmp_path}
        results = snakery.run("battlesnake", [url, f"z={rival.url}"], **options)
    paths, bodies, clients = zip(*server.log[1:], strict=True)
    calls = ["", "/start", "/move", "/move", "/move", "/end"]
    assert list(paths) == [f"/my/bot{call}?key=secret" for call in calls] and len(set(clients)) == 1
    replay = snakery.Replay.load(next(tmp_path.glob("replays/*")))
    for tick, body in enumerate(bodies[2:]):
        assert body.decode() == json.dumps(replay.game_at(tick).request(0), separators=(",", ":"))
    sent = json.loads(bodies[3])
    assert list(sent["you"]) == [
        "id",
        "name",
        "latency",
        "health",
        "body",
        "head",
        "length",
        "shout",
        "squad",
        "customizations",
    ]
    assert sent["board"]["snakes"][1]["shout"] == "turn 0" and sent["you"]["latency"].isdecimal()
    assert next(replay.frames()).figures[0].color == (0, 255, 0)
    assert not results.repeatable and by_name(results)["z"].latency.worst < 9000
    assert "do not repeat from the seed" in (tmp_path / "report.html").read_text("utf-8")
    assert not any(b"secret" in file.read_bytes() for file in tmp_path.glob("*.*"))


def test_a_servers_slowest_move_is_named_and_can_be_asked_for_again(tmp_path):
    with bot_server(lambda handler, turn: turn == 2 and time.sleep(3)) as server:
        settings = PAIR | {"max_ticks": 4, "timeout": 1500, "out": tmp_path}
        results = snakery.run("battlesnake", [f"ada={server.url}/?key=k", "floodfill"], **settings)
        move, asked = results.slowest_moves["ada"], len(server.log)
        assert (move.game, move.tick) == (1, 2) and move.ms > 1000 and "key" not in move.command
        done = command(*words_of(move.command)[1:])
    moves = [json.loads(body)["turn"] for path, body, _ in server.log[asked:] if path == "/move"]
    assert moves == [0, 1, 2] and "tick 2" in done.stdout and "--profile" not in move.command


def test_all_snakes_are_asked_at_once():
    both_asked = threading.Barrier(2, timeout=5)
    with bot_server(lambda handler, turn: both_asked.wait() < 0) as server:
        results = snakery.run("battlesnake", [server.url] * 2, **PAIR, max_ticks=4, timeout=4000)
    assert [(one.moves, one.missed_moves) for one in results.players] == [(4, 0)] * 2


def trickle(handler):
    for byte in b"HTTP/1.1 200 OK\r\nContent-Length: 9999\r\n\r\n" + b" " * 9999:
        handler.wfile.write(bytes([byte]))
        time.sleep(0.01)


def hang_up(handler):
    handler.close_connection = True


@pytest.mark.parametrize(
    ("trouble", "kind"),
    [
        (lambda handler: time.sleep(3), "late"),
        (trickle, "late"),
        (hang_up, "no reply"),
        (lambda handler: handler.reply(b'{"move": "down"}' + b" " * 30_000_000), "bad reply"),
        (lambda handler: handler.reply({"move": "down"}, 500), "bad reply"),
        (lambda handler: handler.reply(b"", 307, Location="/elsewhere"), "bad reply"),
        (lambda handler: handler.reply(b"\xff<html>"), "bad move"),
        (lambda handler: handler.reply({"move": "down", "shout": 5}), "bad move"),
        (lambda handler: handler.reply(b'\xef\xbb\xbf{"move": "down"}'), "bad move"),
        (lambda handler: handler.reply(b"[" * 60_000), "bad move"),
    ],
)
def test_a_troubled_server_loses_only_its_own_move(trouble, kind, monkeypatch):
    def on_move(handler, turn):
        return turn == 2 and (trouble(handler) or True)

    with bot_server(on_move) as troubled, bot_server() as sound, bot_server() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        players = {"a": troubled.url, "b": sound.url}
        bots = by_name(snakery.run("battlesnake", players, **PAIR, max_ticks=4, timeout=1200))
    assert [(one.moves, one.missed_moves) for one in (bots["a"], bots["b"])] == [(4, 1), (4, 0)]
    assert [(fault.kind, fault.tick) for fault in bots["a"].faults] == [(kind, 3)]
    heads = [json.loads(body)["you"]["head"] for path, body, _ in troubled.log if path == "/move"]
    assert heads[-1] == {"x": 3, "y": 2}
    assert not proxy.log and "/elsewhere" not in [path for path, *_ in troubled.log]


def test_the_case_of_a_replys_keys_is_ignored():
    with bot_server(lambda handler, turn: handler.reply({"Move": "right"}) or True) as server:
        (bot,) = snakery.run(
            "battlesnake", [server.url], games=1, max_ticks=1, timeout=9000
        ).players
    assert (bot.moves, bot.missed_moves) == (1, 0)


def test_a_ranking_that_a_failing_server_settles_says_so():
    with bot_server(lambda handler, turn: hang_up(handler) or True) as server:
        results = snakery.run("battlesnake", [server.url, "floodfill"], until_clear=True, seed=0)
    assert "settled, but missed moves may be the cause" in caption(results)


def test_a_one_threaded_server_plays_one_game_at_a_time():
    with bot_server(threaded=False) as server:
        results = snakery.run(
            "battlesnake", [server.url, "greedy"], games=6, max_ticks=8, timeout=2000
        )
    games = [json.loads(body)["game"]["id"] for _, body, _ in server.log if body]
    assert games == sorted(games, key=games.index) and len(set(games)) == 6
    assert not any(player.missed_moves for player in results.players)


def test_a_server_that_is_down_is_a_clear_error():
    with bot_server() as server:
        pass
    done = command("run", "battlesnake", server.url, "greedy")
    assert done.returncode == 2 and done.stderr.startswith("Error: No bot answers at 127.0.0.1:")
    for game, player, words in [
        ("sneks", server.url, "cannot play by URL"),
        ("battlesnake", "localhost:8000", "starts with http://"),
        ("battlesnake", "http://", "not a URL"),
    ]:
        with pytest.raises(snakery.InputError, match=words):
            snakery.run(game, [player])


def test_a_contest_resumes_only_while_the_server_has_the_same_version(tmp_path):
    def run(games):
        return snakery.run("battlesnake", [server.url], games=games, max_ticks=2, out=tmp_path)

    with bot_server(version="1") as server:
        run(1)
        assert run(2).players[0].moves == 4
        assert sum(path == "/start" for path, *_ in server.log) == 2
        server.info["version"] = "2"
        with pytest.raises(snakery.InputError, match="another contest"):
            run(3)


def test_validate_takes_a_url():
    with bot_server() as server:
        checked = command(
            "validate", server.url, "--games=1", "--set=max_ticks=3", "--set=timeout=9000"
        )
    assert "1 of 1 passed in battlesnake" in checked.stdout, checked.stderr
