"""The live page, in real headless Chromium and as a bare client sees it."""

import http.client
import json
import os
import signal
import socket
import subprocess
from contextlib import ExitStack
from types import SimpleNamespace
from urllib.parse import urlsplit

import numpy as np
import pytest
from msgspec.json import encode
from pages import SIZES, accessibility_faults, scrolls_sideways
from playwright.sync_api import expect
from support import SIGKILL, SNAKERY, command, skip_unless, wait_until

from snakery.evolve import RECIPES, checkpoint, train
from snakery.evolve.evolution import Evolution
from snakery.evolve.history import ROW, downsampled
from snakery.evolve.live import pace
from snakery.evolve.live.wall import Wall, last_tick
from snakery.evolve.training import Budget, Training
from snakery.parallel import open_pool

BOARDS = """() => {
    const wall = document.getElementById("wall"), { width, height } = wall;
    const { data } = wall.getContext("2d").getImageData(0, 0, width, height);
    const solid = (x, y) => x >= 0 && y >= 0 && data[4 * (y * width + x) + 3] > 0, boards = [];
    for (let y = 0; y < height; y++) for (let x = 0; x < width; x++) {
        if (!solid(x, y) || solid(x - 1, y) || solid(x, y - 1)) continue;
        let side = 0, green = 0;
        while (x + side < width && solid(x + side, y)) side++;
        for (let at = 0; at < (side - 1) ** 2; at++) {
            const [across, down] = [at % (side - 1), Math.floor(at / (side - 1))];
            green = Math.max(green, data[4 * ((y + down) * width + x + across) + 1]);
        }
        boards.push({ x, y, side, green });
    }
    return boards;
}"""
"""Finds the boards in the wall's picture, in reading order."""


class Run:
    def __init__(self, *options):
        line = [*SNAKERY, "evolve", "--watch", "--seed", "1", "--jobs", "1", *map(str, options)]
        self.child = subprocess.Popen(
            line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        )
        self.address = self.child.stdout.readline().strip()

    def ask(self, path, body=None, **headers):
        connection = http.client.HTTPConnection(urlsplit(self.address).netloc, timeout=60)
        connection.request("GET" if body is None else "POST", path, body, headers)
        response = connection.getresponse()
        return response.status, response.read()

    def frame(self):
        return json.loads(self.ask("/frame")[1])

    def hear(self, words):
        """Wait until the terminal says this."""
        assert any(line.strip() == words for line in self.child.stderr)

    def stop(self):
        skip_unless("posix")
        self.child.send_signal(signal.SIGINT)
        return self.child.wait(60)


@pytest.fixture
def start():
    runs = []
    yield lambda *options: runs.append(Run(*options)) or runs[-1]
    for run in runs:
        run.child.kill()
        run.child.communicate()


def first_generation(recipe):
    evolution = Evolution(RECIPES[recipe], seed=1)
    with open_pool(evolution.evaluator, jobs=1) as pool:
        return evolution.evaluator, evolution.play(pool)


@pytest.mark.parametrize("recipe", RECIPES)
def test_the_boards_are_the_games_that_were_scored(recipe):
    evaluator, played = first_generation(recipe)
    wall = Wall(evaluator, played)
    for tick in [*range(0, last_tick(played), 7), last_tick(played)]:
        boards = wall.boards(tick)
        wall.snake_details(tick % 80)
        assert [not snake.end for snake, *_ in boards] == list(played.games.ticks[:80, 0] > tick)
    assert [len(snake.cells) for snake, *_ in boards] == list(played.games.length[:80, 0])
    assert [snake.end == "wall" for snake, *_ in boards] == list(played.games.hit_wall[:80, 0])


def test_a_class_can_step_look_closer_and_move_the_sliders(start, page, tmp_path):
    run = start("--recipe", "ga", "--speed", 1, "--out", tmp_path)
    page.goto(run.address)
    expect(page.locator("#generation")).to_have_text("1")
    page.click("#pause")
    expect(page.locator("#pause")).to_have_text("Play")
    tick = run.frame()["tick"]
    while not 0 < int(page.inner_text("#alive")) < 60:
        page.click("#step")
        expect(page.locator("#tick")).to_have_text(str(tick := tick + 1))
    frame = run.frame()
    assert frame["trained"] == 0
    assert frame["boards"] == json.loads(encode(Wall(*first_generation("ga")).boards(tick)))
    drawn = page.evaluate(BOARDS)
    assert [one["green"] > 150 for one in drawn] == ["end" not in own[0] for own in frame["boards"]]

    page.click("#wall", position={"x": drawn[12]["x"] + 9, "y": drawn[12]["y"] + 9})
    expect(page.locator("#snake")).to_have_text("13")
    assert page.evaluate("network.getContext('2d').getImageData(0, 0, 500, 500).data.some(Boolean)")
    page.keyboard.press("Escape")
    expect(page.locator("#wall")).to_be_visible()

    page.locator("[name=mutation_rate]").fill("0.9")
    expect(page.locator("label", has_text="mutation rate")).to_contain_text("0.9")
    page.select_option("#speed", label="Flat out")
    wait_until(lambda: page.wait_for_timeout(20) or run.frame()["speed"] is None)
    page.click("#pause")
    wait_until(lambda: page.wait_for_timeout(20) or run.frame()["trained"] > 30)
    page.wait_for_function(
        "() => chart.getContext('2d').getImageData(0, 20, 280, 100).data.some(Boolean)"
    )
    page.goto("about:blank")
    assert run.stop() == 130
    assert checkpoint.load(tmp_path / "checkpoint.evolve").progress.overrides == {
        "mutation_rate": 0.9
    }
    steered, plain = (train("ga", seed=1, generations=9, out=out) for out in (tmp_path, None))
    assert steered.history[0] == plain.history[0] != steered.history[8] != plain.history[8]


def test_a_teacher_starts_paused_and_steers_by_keyboard(start, browser):
    run = start("--recipe", "ga", "--paused", "--set", "population=20")
    page, other = browser.new_page(), browser.new_page()
    page.goto(run.address)
    expect(page.locator("header")).to_contain_text("Generation 1 tick 0 · 20 snakes")
    covered = sum(board["side"] ** 2 for board in page.evaluate(BOARDS))
    assert covered > 0.7 * page.evaluate("wall.width * wall.height")
    page.keyboard.press("g")
    expect(page.locator("header")).to_contain_text("Generation 2 tick 0")
    assert [run.frame()[name] for name in ("paused", "trained")] == [True, 1]

    other.goto(run.address)
    other.focus("[name=mutation_rate]")
    page.click("[name=mutation_rate]")
    chosen = page.input_value("[name=mutation_rate]")
    expect(other.locator("[name=mutation_rate]")).to_have_value(chosen)
    other.close()
    page.keyboard.press("ArrowRight")
    expect(page.locator("#tick")).to_have_text("1")
    assert run.frame()["sliders"]["mutation_rate"] == float(chosen) != 0.3

    page.keyboard.press("e")
    expect(page.locator("#network")).to_be_visible()
    leader = int(page.inner_text("#snake"))
    page.keyboard.press("]")
    expect(page.locator("#snake")).to_have_text(str(leader % 20 + 1))
    for size in SIZES:
        page.set_viewport_size(size)
        assert not scrolls_sideways(page)
    page.go_back()
    expect(page.locator("#wall")).to_be_visible()
    expect(page.locator("#closeup")).to_be_hidden()

    errors = []
    page.on("pageerror", errors.append)
    run.stop()
    expect(page.get_by_role("alert")).to_contain_text("Snakery has stopped")
    for key in (" ", "ArrowRight", "g", "e", "t"):
        page.keyboard.press(key)
    assert "Training is" not in page.inner_text("body") and not errors
    page.close()


def test_a_late_frame_does_not_move_a_slider_back(start, page):
    page.goto(start("--recipe", "ga", "--paused", "--set", "population=20").address)
    expect(page.locator("header")).to_contain_text("Generation 1 tick 0")
    held = []
    page.route("**/frame?*", lambda route: held.append((route, route.fetch())))
    wait_until(lambda: page.wait_for_timeout(20) or held)
    with page.expect_response("**/sliders"):
        page.click("[name=mutation_rate]")
    page.wait_for_timeout(100)
    route, stale = held[0]
    with page.expect_request("**/frame?*"):  # It asks again once it has shown this one.
        route.fulfill(response=stale)
    assert page.input_value("[name=mutation_rate]") == "0.5"
    page.unroute_all(behavior="ignoreErrors")


def test_the_wall_says_how_many_it_shows_and_is_accessible(start, page):
    page.goto(start("--recipe", "ga", "--paused", "--set", "population=90").address)
    expect(page.locator("#shown")).to_have_text("80 of 90 snakes shown")
    assert not accessibility_faults(page)
    page.keyboard.press("e")
    expect(page.locator("#network")).to_be_visible()
    assert not accessibility_faults(page)
    page.goto("about:blank")


def test_the_wall_shows_a_shared_board(start, page):
    run = start("battlesnake", "--opponent", "floodfill", "--paused", "--set", "population=6")
    page.goto(run.address)
    expect(page.locator("aside")).to_contain_text("Their opponents: floodfill.")
    expect(page.locator("#alive")).to_have_text("6")
    for own, *rivals in (board[:4] for board in run.frame()["boards"]):
        assert len({tuple(snake["color"]) for snake in rivals} - {tuple(own["color"])}) == 1
    page.keyboard.press("e")
    expect(page.locator("#verdict")).to_contain_text("Next move")
    page.goto("about:blank")


def test_a_long_runs_chart_keeps_its_peak_and_its_ends():
    history = np.zeros(5001, ROW)
    history["generation"] = np.arange(1, 5002)
    history["best_fitness"][1234] = 3215
    rows = downsampled(history, 400, "best_fitness")
    assert len(rows) <= 402 and rows["best_fitness"].max() == 3215
    assert list(rows["generation"][[0, -1]]) == [1, 5001]


def test_a_stalled_tab_changes_nothing_and_strangers_are_refused(start, tmp_path):
    run = start("--recipe", "ga", "--out", tmp_path)
    with socket.create_connection(("127.0.0.1", urlsplit(run.address).port)) as stalled:
        stalled.sendall(b"GET /frame HTTP/1.1\r\n")
        wait_until(lambda: run.frame()["trained"] > 100)
    assert run.ask("/pace", "{}", Origin="http://example.invalid")[0] == 403
    for path, body in [
        ("/pace", '{"speed": 0}'),
        ("/sliders", '{"survivors": 2}'),
        ("/sliders", '{"population": 2}'),
        ("/sliders", "["),
    ]:
        assert run.ask(path, body)[0] == 400
    assert run.ask("/frame?focus=x")[0] == 400 and run.ask("/frame?focus=80")[0] == 200
    run.stop()
    history = checkpoint.load(tmp_path / "checkpoint.evolve").progress.history
    assert history[:100].tobytes() == train("ga", seed=1, generations=100).history.tobytes()


def test_one_control_leaves_the_others_alone(start):
    run = start("--recipe", "ga", "--speed", 5)
    for order, expected in [
        ({"paused": True}, [5, True]),
        ({"speed": None}, [None, True]),
        ({"paused": False}, [None, False]),
    ]:
        assert run.ask("/pace", json.dumps(order))[0] == 204
        assert [run.frame()[name] for name in ("speed", "paused")] == expected


@pytest.fixture
def clock(monkeypatch):
    """The pace's clock, which a test moves by hand."""
    clock = SimpleNamespace(now=0)
    monkeypatch.setattr(pace, "time", SimpleNamespace(monotonic=lambda: clock.now))
    return clock


def test_a_pause_and_a_speed_hold_with_no_tab(clock):
    held, (_, played) = pace.Pace(None), first_generation("ga")
    assert not held.must_wait(played)
    held.pause(True)
    clock.now += 10**6
    assert held.must_wait(played) and held.position() == (played, 0)
    held.set_speed(1)
    held.pause(False)
    clock.now += 5
    assert held.must_wait(played) and held.position() == (played, 5)
    clock.now += 10**6
    assert not held.must_wait(played) and held.must_wait(played._replace(number=2))


def test_a_run_that_starts_at_a_speed_goes_on_if_no_tab_ever_opens(clock):
    held, (_, played) = pace.Pace(1000), first_generation("ga")
    for clock.now in (0, pace.FIRST_TAB_SECONDS - 1):
        assert held.must_wait(played)
    clock.now += 10**6
    assert not held.must_wait(played)


def test_a_pause_outlasts_its_tab_and_the_terminal_says_so(start, browser):
    run, page = start("--recipe", "ga"), browser.new_page()
    page.goto(run.address)
    page.click("#pause")
    run.hear(f"Training is paused. To go on, press Play at {run.address}")
    trained = run.frame()["trained"]
    for leave in (page.reload, lambda: page.goto("about:blank") or page.go_back()):
        leave()
        expect(page.locator("#pause")).to_have_text("Play")
    page.close()
    assert [run.frame()[name] for name in ("paused", "trained")] == [True, trained]
    run.ask("/pace", '{"paused": false}')
    run.hear("Training is flat out.")
    wait_until(lambda: run.frame()["trained"] > trained)


@pytest.mark.parametrize(
    ("recipe", "slider", "ending"),
    [("ga", "mutation_rate", signal.SIGINT), ("strong", "survivors", SIGKILL)],
)
@pytest.mark.posix
def test_sliders_outlast_a_stop_in_mid_generation(start, browser, tmp_path, recipe, slider, ending):
    options = "--recipe", recipe, "--speed", 1, "--out", tmp_path
    run, page = start(*options), browser.new_page()
    page.goto(run.address)
    page.click("#pause")
    page.locator(f"[name={slider}]").fill("0.45")
    wait_until(lambda: run.frame()["sliders"][slider] == 0.45)
    if ending == signal.SIGKILL:
        wait_until(lambda: checkpoint.load(tmp_path / "checkpoint.evolve").progress.overrides)
    run.child.send_signal(ending)
    expect(page.locator("#pause")).to_be_disabled()
    run.child.wait(60)
    page.goto(start(*options).address)
    expect(page.locator(f"[name={slider}]")).to_have_value("0.45")
    page.close()


def test_a_run_resumed_after_a_slider_moved_equals_an_unbroken_one(tmp_path):
    def steered(out, interrupt):
        training = Training(RECIPES["ga"], Budget(generations=9, jobs=1), 1, out)

        def steer(played):
            if played.number == 4:
                training.overrides = {"mutation_rate": 0.9}
                if interrupt:
                    raise KeyboardInterrupt

        return training.run(on_generation=steer).history.tobytes()

    with pytest.raises(KeyboardInterrupt):
        steered(tmp_path, interrupt=True)
    resumed, plain = (train("ga", seed=1, generations=9, out=out) for out in (tmp_path, None))
    assert resumed.history.tobytes() == steered(None, interrupt=False) != plain.history.tobytes()


@pytest.mark.linux  # Nothing reads the terminal meanwhile, and that of macOS holds little.
def test_a_terminal_shows_progress_and_the_result(tmp_path):
    ours, theirs = os.openpty()
    line = [*SNAKERY, "evolve", "--recipe", "GA", "--generations", "20", "--set", "test_games=7"]
    result = subprocess.run(line, stdout=subprocess.PIPE, stderr=theirs, text=True, check=True)
    assert "Generation 1: score" in os.read(ours, 1 << 16).decode()
    assert "On 7 fresh games" in result.stdout
    assert "optimiser.mutation_rate = 0.3" in command("evolve", "--recipe", "ga", "--list").stdout
    assert "add --watch" in command("evolve", "--speed", 3).stderr


@pytest.mark.posix
def test_self_play_is_charted_against_a_fixed_opponent_and_the_page_outlasts_a_resume(
    browser, tmp_path
):
    options = "battlesnake", "--out", tmp_path, "--set=population=8", "--set=validation_share=9"
    with browser.new_page() as page, ExitStack() as stack:
        stack.callback((first := Run(*options)).child.kill)
        page.goto(first.address)
        expect(page.locator("#charted")).to_contain_text("against floodfill")
        expect(page.locator("#fitness")).to_contain_text("Generation")
        generations, champions, hand_set = json.loads(first.ask("/frame?chart=true")[1])["chart"]
        first.child.send_signal(signal.SIGINT)
        said = first.child.communicate()[1]
        expect(page.get_by_role("alert")).to_contain_text("Snakery has stopped")
        history = checkpoint.load(tmp_path / "checkpoint.evolve").progress.history
        assert champions == history["validation_score"][np.subtract(generations, 1)].tolist()
        assert f"hand-set brain {hand_set[0]:.3g}, against floodfill" in said
        assert champions[0] < hand_set[0]

        stack.callback(Run(*options).child.kill)
        expect(page.locator("#stopped")).to_be_hidden()
        expect(page.locator("#pause")).to_be_enabled()
