"""Games of the official site, from saved frames and from a mock of it."""

import json
from pathlib import Path

import pytest
from battlesnakes import circling
from hypothesis import given
from hypothesis import strategies as st
from official_site import CAUSES, SiteGame, Snake, site_server
from support import command

import snakery
from snakery.errors import InputError, Mismatch
from snakery.replay import game_files

RECORD = {"Game": {"ID": "g-1", "Status": "complete", "Width": 11, "Height": 11}}


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture(scope="module")
def frames():
    """A game of three pages. Two snakes patrol their halves, and two soon go out."""
    starts = {"a": (0, 0), "b": (6, 0), "c": (2, 8), "d": (8, 7)}
    site = SiteGame(1, [Snake(id, [at] * 3) for id, at in starts.items()])

    def patrol(snake):
        x, y = snake.body[0][0] % 6, snake.body[0][1]
        if snake.id in "cd" or site.turn > 220 or (x == 0 and y < 10):
            return "up"
        return "right" if y == 10 and x < 4 else "down" if x == 4 and y else "left"

    frames = site.frames(patrol)
    assert 200 < len(frames) < 300
    return frames


def page(frames):
    return {"count": len(frames), "frames": frames}


def opened(folder, *parts, between="\n"):
    (file := folder / "frames.json").write_text(between.join(map(json.dumps, parts)), "utf-8")
    return snakery.Replay.load(file)


def cells(points):
    return [(point["X"], point["Y"]) for point in points]


def assert_same_game(replay, frames):
    replay.verify()
    seated = [snake["ID"] for snake in frames[0]["Snakes"] if not snake["Death"]]
    for game, frame in zip(replay.games(), frames, strict=True):
        snakes = [snake for snake in frame["Snakes"] if snake["ID"] in seated]
        assert game.turn == frame["Turn"] and game.food == cells(frame["Food"])
        assert sorted(game.hazards) == sorted(cells(frame["Hazards"]))
        assert game.bodies == [[] if one["Death"] else cells(one["Body"]) for one in snakes]
    for snake, standing in zip(snakes, replay.standings, strict=True):
        if snake["Death"]:
            assert standing.end.endswith(snake["Death"]["Cause"])


@pytest.mark.parametrize(
    ("mode", "side", "guess"),
    [
        ("standard", 11, "ruleset=standard, map=standard, on a board of 11 x 11."),
        ("standard", 7, "on a board of 7 x 7."),
        ("snail_mode", 19, "map=snail_mode, hazard_damage=14, on a board of 19 x 19."),
        ("royale", 11, "ruleset=royale, map=royale, hazard_damage=9, shrink_every=5,"),
        ("constrictor", 11, "ruleset=constrictor, map=standard,"),
    ],
)
def test_frames_alone_give_the_game_and_its_rules(tmp_path, capsys, mode, side, guess):
    for seed in range(3):
        site = SiteGame(seed, mode=mode, side=side, food=[(side // 2, side // 2)])
        site.damage = 9 if mode == "royale" else 14
        frames = site.frames()
        assert_same_game(opened(tmp_path, page(frames)), frames)
    assert guess in capsys.readouterr().err


def test_every_cause_of_death_is_the_sites(tmp_path):
    seen = set()
    for seed in range(30):
        site = SiteGame(seed, mode=("standard", "snail_mode")[seed % 2], side=7, food=[(3, 3)])
        site.snakes[0].health = 9
        frames = site.frames()
        assert_same_game(opened(tmp_path, {"Width": 7, "Height": 7}, page(frames)), frames)
        seen |= {snake.death for snake in site.snakes}
    assert seen >= CAUSES.keys()


def test_a_lone_snake_that_wraps_and_a_map_that_snakery_lacks(tmp_path, capsys):
    site = SiteGame(mode="wrapped", snakes=[Snake("a", [(1, 1)] * 3)], hazards=[(3, 3)] * 2)
    frames = site.frames(lambda snake: "left")
    replay = opened(tmp_path, frames)
    assert_same_game(replay, frames)
    assert "ruleset=wrapped, a map that it lacks" in capsys.readouterr().err
    snakery.record(replay, tmp_path / "game.jsonl")
    assert_same_game(snakery.Replay.load(tmp_path / "game.jsonl"), frames)


def test_the_ways_in_which_people_save_frames(tmp_path, frames):
    pages = [page(frames[200:]), page(frames[:100]), RECORD, page(frames[90:200])]
    messages = [{"Type": "frame", "Data": frame} for frame in frames]
    replays = [
        opened(tmp_path, *pages, between=""),
        opened(tmp_path, *pages, between="\r\n\ufeff"),
        opened(tmp_path, pages),
        opened(tmp_path, *frames),
        opened(tmp_path, *messages, {"Type": "game_end", "Data": {}}),
        opened(tmp_path, {"board": "11x11", "game_type": "Standard", "frames": frames}),
    ]
    assert_same_game(first := replays[0], frames)
    assert all((one.moves, one.checksums) == (first.moves, first.checksums) for one in replays)
    assert first.players == list("ABCD") and next(first.frames()).figures[1].color == (255, 16, 128)


def test_one_page_opens_and_says_what_it_lacks(tmp_path, frames, capsys):
    replay = opened(tmp_path, page(frames[100:200]))
    assert_same_game(replay, frames[100:200])
    assert not replay.finished and len(replay.players) < 4
    said = capsys.readouterr().err
    assert "start at turn 100" in said and "end at turn 199" in said


def test_a_game_that_the_site_stopped_is_a_draw(tmp_path):
    site = SiteGame(turn=4997)
    replay = opened(tmp_path, site.frames(lambda snake: circling(site.turn)))
    assert [one.end for one in replay.standings] == ["limit"] * 4


@pytest.mark.parametrize(
    ("parts", "words"),
    [
        (lambda frames: [frames[:5], frames[8:12]], r"lacks turn 5: add .*offset=5"),
        (lambda frames: [frames[:5], SiteGame(9).frames()], "two frames of turn"),
        (lambda frames: [RECORD], "no frames"),
        (lambda frames: [frames[-1]], "over in its first frame"),
        (lambda frames: [frames[:5], {"Width": 40, "Height": 40}], "Width"),
        (lambda frames: [{"frames": ["x"]}], "where a frame belongs"),
    ],
)
def test_frames_that_make_no_game_say_why(tmp_path, frames, parts, words):
    with pytest.raises(InputError, match=f"frames.json .*{words}"):
        opened(tmp_path, *parts(frames))


def test_a_changed_frame_breaks_the_rules(tmp_path):
    frames = SiteGame().frames()
    frames[2]["Snakes"][0]["Health"] = 50
    with pytest.raises(Mismatch, match="snakes of turn 2, if its ruleset is standard"):
        opened(tmp_path, frames)


@given(data=st.data())
def test_damaged_frames_open_or_are_refused_clearly(tmp_path_factory, data):
    text = json.dumps(
        [RECORD, *SiteGame(3, mode="snail_mode").frames(last_turn=4)][data.draw(st.booleans()) :]
    )
    at = data.draw(st.sampled_from([n for n, one in enumerate(text) if one in '0123456789"[']))
    new = data.draw(st.sampled_from(["", "-1", "7", "9" * 20, "null", "\n"]))
    (file := tmp_path_factory.getbasetemp() / "damaged.json").write_text(
        text[:at] + new + text[at + 1 :]
    )
    try:
        snakery.Replay.load(file).verify()
    except InputError as error:
        assert str(file) in str(error)


@pytest.mark.parametrize(
    "address",
    [
        "{}/games/g-1?turn=5#board",
        "{}/api/games/g-1/",
        "{}/api/games/g-1/frames?offset=100&limit=100",
        "{0}/board/?engine={0}/api&game=g-1&theme=dark",
    ],
)
def test_any_address_of_a_game_gives_all_its_pages(frames, address):
    with site_server(frames) as site:
        assert_same_game(snakery.Replay.load(Path(address.format(site.url))), frames)
    pages = [f"/api/games/g-1/frames?offset={offset}&limit=100" for offset in (0, 100, 200)]
    assert site.log == ["/api/games/g-1", *pages]


def test_the_commands_take_an_address(tmp_path):
    frames = SiteGame(1).frames()
    with site_server(frames) as site:
        address = f"{site.url}/games/g-1"
        taken = json.loads(command("position", address, 3, "--player", "B").stdout)
        analysis = json.loads(command("analyse", address, "--nodes", 50, "--json").stdout)
        snakery.record(address, tmp_path / "kept.jsonl")
    assert (taken["turn"], taken["you"]["id"], taken["game"]["id"]) == (3, "b", "g-1")
    assert len(analysis["chances"]) == len(frames)
    assert_same_game(snakery.Replay.load(tmp_path / "kept.jsonl"), frames)


def test_a_game_that_is_not_over_opens_as_far_as_it_has_got(frames, capsys):
    with site_server(frames[:100], status="running") as site:
        assert snakery.Replay.load(f"{site.url}/games/g-1").ticks == 99
    assert "still being played" in capsys.readouterr().err
    with site_server([], status="pending") as site, pytest.raises(InputError, match="not begun"):
        snakery.Replay.load(f"{site.url}/games/g-1")


def test_paging_ends_if_a_server_repeats_itself(frames):
    def first_page(handler):
        return "frames" in handler.path and handler.reply(page(frames[:100]))

    with site_server(frames, first_page) as site:
        assert snakery.Replay.load(f"{site.url}/games/g-1").ticks == 99


def test_a_redirect_is_followed_only_on_the_same_server(frames):
    def moved(handler):
        to = handler.path.replace("/old", there)
        return "/old" in handler.path and handler.reply(b"", 301, Location=to)

    with site_server(frames[:5], moved) as site, site_server(frames) as other:
        there = ""
        assert snakery.Replay.load(f"{site.url}/old/games/g-1").ticks == 4
        there = other.url
        with pytest.raises(InputError, match=f"leads to {other.url}"):
            snakery.Replay.load(f"{site.url}/old/games/g-1")
    assert not other.log


@pytest.mark.parametrize(
    ("path", "reply", "words"),
    [
        ("/games/other", None, "no game at"),
        ("/leaderboards", None, "not the address of a game"),
        ("/games/g-1", (b"", 503), "status 503: try again"),
        ("/games/g-1", (b"<html>", 200), "did not answer as"),
        ("/games/g-1", (b" " * (2 << 20), 200), "limit of 1 MB"),
    ],
    ids=["unknown", "no game", "down", "a web page", "too large"],
)
def test_a_bad_address_or_answer_says_why(monkeypatch, path, reply, words):
    monkeypatch.setattr(game_files, "MAX_GAME_FILE_BYTES", 1 << 20)
    server = site_server([], lambda handler: reply and handler.reply(*reply))
    with server as site, pytest.raises(InputError, match=words):
        snakery.Replay.load(site.url + path)


def test_a_server_that_hangs_up_is_reported():
    def hang_up(handler):
        handler.close_connection = True
        return True

    with site_server([], hang_up) as site, pytest.raises(InputError, match="Cannot fetch"):
        snakery.Replay.load(f"{site.url}/games/g-1")
