"""The viewer and its server, in real headless Chromium."""

import http.client
import os
import shutil
import subprocess
from urllib.parse import urlsplit

import msgspec
import psutil
import pytest
from pages import color_at
from playwright.sync_api import expect
from scenery import GOLD, GREEN, Thinker, played, rich_replay, short_game
from support import GAMES, ROOT, SNAKERY, WINDOWS, command, stop

import snakery
from snakery import Replay
from snakery.frame import Figure
from snakery.views.web import frame_batches
from snakery.views.web.bundle import bundle


def serving(*arguments):
    line = [*SNAKERY, "watch", *map(str, arguments)]
    environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    with psutil.Popen(line, stdout=subprocess.PIPE, text=True, env=environment) as server:
        try:
            address = server.stdout.readline().strip()
            family = [server, *server.children()]  # On Windows a venv's Python starts the real one.
            ports = [c for process in family for c in process.net_connections()]
            listening = [c.laddr.ip for c in ports if c.status == "LISTEN"]
            assert listening == ["127.0.0.1"]
            yield address
        finally:
            stop(server)


@pytest.fixture(scope="module")
def library(run_folder, tmp_path_factory):
    folder = shutil.copytree(run_folder, tmp_path_factory.mktemp("served") / "results")
    rich_replay().save(folder.parent / "outside.replay")
    if not WINDOWS:
        (folder / "replays" / "link.replay").symlink_to(folder.parent / "outside.replay")
    (folder / "replays" / "damaged.replay").write_text("no")
    for address in serving(folder):
        assert address.endswith("/report.html")
        yield address.removesuffix("report.html")


@pytest.fixture
def new_game():
    yield from serving("classic", "greedy", "--view", "browser", "--seed", 1, "--speed", 5000)


def status(address, path, **headers):
    connection = http.client.HTTPConnection(urlsplit(address).netloc)
    connection.request("GET", path, headers=headers)
    return connection.getresponse().status


@pytest.mark.parametrize("game", [*GAMES, f"{ROOT}/examples/minefield.py:Minefield"])
def test_the_page_holds_the_same_frames_as_the_replay(page, show, game, monkeypatch):
    monkeypatch.setattr(frame_batches, "FIRST_BATCH", 5)
    players, settings = short_game(game, 60)
    replay = played(game, players, **settings)
    show(replay)
    modules = (bundle(f"views/web/scripts/viewer/{name}.js") for name in ("batches", "frame_log"))
    reader = "\n".join(modules).replace("export ", "")
    unpacked = page.evaluate(f"""async () => {{ {reader}
        const frameLog = new FrameLog();
        for await (const batch of arrivingBatches()) frameLog.add(batch);
        return JSON.stringify(frameLog.ticks.map((_, frame) => frameLog.figures(frame)));
    }}""")
    figures = msgspec.json.decode(unpacked, type=list[tuple[Figure, ...]])
    assert figures == [frame.figures for frame in replay.frames()]


def test_play_pause_step_scrub_and_speed(page, show, replay_file):
    show(replay := Replay.load(replay_file))
    tick = page.locator("#tick")
    page.click("#step")
    page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowRight")
    page.click("#back")
    expect(tick).to_have_text(f"2 / {replay.ticks}")
    page.select_option("#speed", "5")
    page.click("#play")
    expect(tick).not_to_have_text(f"2 / {replay.ticks}")
    page.keyboard.press(" ")
    expect(page.locator("#play")).to_have_text("Play")
    page.fill("#scrub", "30")
    expect(tick).to_have_text(f"30 / {replay.ticks}")
    page.select_option("#speed", "5000")
    page.click("#play")
    expect(tick).to_have_text(f"{replay.ticks} / {replay.ticks}")


def test_a_death_can_be_jumped_to(page, show, replay_file):
    show(replay := Replay.load(replay_file))
    seat = replay.players.index("reckless")
    death = next(frame.tick for frame in replay.frames() if frame.figures[seat].end)
    page.locator("#deaths button", has_text="reckless").click()
    expect(page.locator("#tick")).to_have_text(f"{death} / {replay.ticks}")
    expect(page.locator("#snakes [aria-pressed=true]")).to_contain_text("reckless")


def test_gauges_legend_charts_and_thickness_and_names_stay_text(page, show):
    name = "</script><b>x<!-- frame log -->"
    show(replay := rich_replay(name))
    frame = next(replay.frames())
    expect(page.locator("#snakes .name")).to_have_text(name)
    expect(page.locator("#readings")).to_contain_text("clock150 / 300pressure16")
    expect(page.locator("#legend .name")).to_have_text(["apple", "star", "spike", "iron wall"])
    expect(page.locator(".chart h2")).to_have_text(["Score", "Length", "clock", "pressure"])
    assert color_at(page, frame, 3, 1) == list(GOLD)
    for cell in [(13, 4), (13, 5), (-0.3, 4.5)]:
        assert color_at(page, frame, *cell) == pytest.approx(GREEN, abs=40)
    page.locator(".chart canvas").first.click()
    expect(page.locator("#scrub")).not_to_have_value("0")


def test_reasoning_is_drawn(page, show):
    replay = played("classic", [Thinker()], position=". . . . . .\n> . . . . .\n. . . . . @")
    frame = next(replay.frames())
    show(replay, "tick=1")
    expect(page.locator("#readings")).to_contain_text("ModecruiseValue of up0.25Value of right0.75")
    with_path = sum(color_at(page, frame, 4, 1))
    page.uncheck("#reasons")
    assert sum(color_at(page, frame, 4, 1)) < with_path - 100
    page.fill("#scrub", "3")
    expect(page.locator("#readings")).to_contain_text("<b>brace")


def test_a_new_game_is_served(page, new_game):
    ticks = snakery.run("classic", ["greedy"], games=1, seed=1).players[0].mean["ticks"]
    page.goto(new_game)
    expect(page.locator("#tick")).to_have_text(f"{ticks:,.0f} / {ticks:,.0f}")


def test_the_server_refuses_other_sites(library):
    port = urlsplit(library).port
    assert status(library, "/") == status(library, "/", Host=f"localhost:{port}") == 200
    assert status(library, "/", Origin=library.rstrip("/")) == 200
    assert status(library, "/", Host=f"other.example:{port}") == 403
    for origin in ("http://other.example", "null", f"http://127.0.0.1:{port + 1}"):
        assert status(library, "/report.html", Origin=origin) == 403


def test_the_server_serves_only_that_run(library):
    assert status(library, "/replays/00001-001.replay") == 200
    assert status(library, "/replays/damaged.replay") == 422
    outside = "/../outside.replay", "/%2e%2e/outside.replay", "/replays/link.replay"
    for path in (*outside, "/results.sqlite", "/replays", "/%00.replay"):
        assert status(library, path) == 404


def test_watch_names_what_is_wrong(library, run_folder):
    for arguments, complaint in [
        ([run_folder, "--port", urlsplit(library).port], "Cannot use port"),
        ([run_folder, "--view", "window"], "opens in the browser"),
        (["classic"], "Say who plays"),
        (["classic", "greedy", "random", "--view", "browser"], "one snake"),
        (["lost.replay"], "Cannot read"),
    ]:
        done = command("watch", *arguments)
        assert done.returncode == 2 and complaint in done.stderr and done.stderr.count("\n") == 1
