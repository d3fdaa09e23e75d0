"""The list of replays and the contest's report, served to real Chromium."""

import shutil
import threading
from contextlib import contextmanager

import pytest
from msgspec.structs import replace
from pages import LAPTOP, LONG_NAME, PHONE, accessibility_faults, scrolls_sideways
from playwright.sync_api import expect
from scenery import played
from support import ROOMIEST, bot, write
from typer.testing import CliRunner

import snakery
from snakery import Replay
from snakery.cli import app
from snakery.views.web import frame_batches
from snakery.views.web.replay_list import ReplayList
from snakery.views.web.server import folder_app, serving

A4 = {"width": 703, "height": 1000}
"""The width between a printed page's margins, in CSS pixels."""


@contextmanager
def library_of(folder):
    with serving(folder_app(folder, {}, None), 0) as address:
        yield address.removesuffix("report.html")


@pytest.fixture(scope="module")
def library(run_folder, tmp_path_factory):
    folder = shutil.copytree(run_folder, tmp_path_factory.mktemp("served") / "results")
    (folder / "replays" / "damaged.replay").write_text("no")
    with library_of(folder) as address:
        yield address


@pytest.fixture
def tab(browser):
    """A page that may log failed requests."""
    with browser.new_page() as page:
        yield page


def test_filters_wait_for_the_button_and_survive_back_and_a_game(page, library):
    page.goto(library)
    page.focus("[name=player]")
    page.keyboard.press("ArrowDown")
    page.select_option("[name=player]", "reckless")
    assert page.url == library
    page.get_by_role("button", name="Show").click()
    expect(page.locator("tbody tr").first).to_contain_text("reckless")
    page.go_back()
    expect(page.locator("[name=player]")).to_have_value("")
    page.go_forward()
    page.get_by_role("link", name="Game 2").click()
    expect(page.locator("h1")).to_have_text("Sneks Game 2")
    expect(page.locator("#snakes [aria-pressed=true]")).to_contain_text("reckless")
    page.get_by_role("link", name="All replays").click()
    expect(page.locator("[name=player]")).to_have_value("reckless")


def test_a_damaged_replay_is_counted_and_an_error_has_a_way_back(tab, library):
    for path in ("replays/damaged.replay", "replays/lost.replay"):
        tab.goto(library + path)
        tab.get_by_role("link", name="All replays").click()
        expect(tab.locator("#count")).to_have_text("3 of 4 replays; 1 cannot be read")
    expect(tab.locator("li")).to_have_text("replays/damaged.replay is not a Snakery replay.")


def test_a_snek_that_respawns_is_found_by_its_deaths(tmp_path):
    replay = played("space", ["random"] * 4, turn_limit=300)
    replay.save(tmp_path / "game.replay")
    for name, standing in zip(replay.players, replay.standings, strict=True):
        for cause in ("obstacle", "fault"):
            found = "1 of 1" in ReplayList(tmp_path).page({"player": name, "end": cause})
            assert found == (cause in standing.deaths) and standing.end == "limit"
    assert any("obstacle" in standing.deaths for standing in replay.standings)


def test_an_empty_folder_is_watched_until_it_fills_and_until_snakery_stops(
    tab, replay_file, tmp_path
):
    with library_of(tmp_path) as address:
        tab.goto(address)
        expect(tab.locator("main")).to_contain_text("no replay here yet")
        shutil.copy(replay_file, tmp_path)
        expect(tab.locator("#count")).to_have_text("1 of 1 replay")
    expect(tab.get_by_role("alert")).to_contain_text("Snakery has stopped")
    tab.get_by_role("link", name="Game 1").click()
    assert tab.url == address


def test_games_join_the_list_as_they_end_and_a_choice_stays(page, run_folder, tmp_path):
    first, *rest = sorted((run_folder / "replays").iterdir())
    shutil.copy(first, tmp_path)
    with library_of(tmp_path) as address:
        page.goto(address)
        page.select_option("[name=player]", "reckless")
        page.focus("[name=player]")
        for count, replay in enumerate(rest, 2):
            shutil.copy(replay, tmp_path)
            expect(page.locator("#count")).to_have_text(f"{count} of {count} replays")
        expect(page.locator("tbody tr")).to_have_count(3)
        expect(page.locator("[name=player]")).to_have_value("reckless")
        expect(page.locator("[name=player]")).to_be_focused()
        page.goto("about:blank")


def test_a_game_opens_before_its_last_frames_are_made(page, library, replay_file, monkeypatch):
    go_on, frames = threading.Event(), Replay.frames

    def held_back(replay):
        for frame in frames(replay):
            assert frame.tick < 60 or go_on.wait(60)
            yield frame

    monkeypatch.setattr(Replay, "frames", held_back)
    monkeypatch.setattr(frame_batches, "FIRST_BATCH", 50)
    page.goto(f"{library}replays/{replay_file.name}#tick=150", wait_until="commit")
    expect(page.locator("#snakes button")).to_have_count(4)
    expect(page.locator("#news")).to_contain_text("%")
    assert page.url.endswith("#tick=150")
    go_on.set()
    expect(page.locator("#tick")).to_have_text("150 / 200")
    monkeypatch.delattr(Replay, "frames")  # A reload does not play the game again.
    page.reload()
    expect(page.locator("#tick")).to_have_text("150 / 200")


def test_a_replay_that_goes_wrong_late_says_so(page, replay_file, tmp_path):
    replace(Replay.load(replay_file), checksums=[0]).save(tmp_path / "game.replay")
    with library_of(tmp_path) as address:
        page.goto(f"{address}game.replay")
        expect(page.get_by_role("alert")).to_contain_text("not the one recorded")
        page.goto("about:blank")


def test_the_reports_links_open_the_right_player_at_the_right_tick(page, class_folder):
    with library_of(class_folder) as address:
        page.goto(f"{address}report.html")
        page.locator("#replays").get_by_role("link", name="Game 1, tick 6").click()
        expect(page.locator("#tick")).to_have_text("6 / 30")
        expect(page.locator("#fault")).to_contain_text("tick 6: AssertionError")
        page.go_back()
        page.locator("#replays tr", has_text=LONG_NAME).get_by_role("link").first.click()
        expect(page.locator("#snakes [aria-pressed=true]")).to_contain_text(LONG_NAME)
        page.goto("about:blank")


def test_a_bots_prints_show_at_their_tick_but_stay_out_of_a_recording(page, show, tmp_path):
    source = bot("print('move', self.turn)", "self.turn += 1", ROOMIEST)
    players = [write(tmp_path, {"ada.py": source}) / "ada.py", "greedy"]
    snakery.run("sneks", players, games=1, seed=1, jobs=1, out=tmp_path / "out", turn_limit=9)
    with library_of(tmp_path / "out") as address:
        page.goto(f"{address}replays/00001-001.replay#tick=4&follow=ada")
        expect(page.locator("#prints pre")).to_have_text("move 4")
        show(tmp_path / "out" / "replays" / "00001-001.replay", "tick=4&follow=ada")
    expect(page.locator("#printing")).to_be_hidden()


def test_a_long_name_spoils_neither_the_screen_nor_the_printed_page(page, class_folder):
    widest = "Math.max(...[...document.querySelectorAll('table')].map((t) => t.offsetWidth))"
    with library_of(class_folder) as address:
        for path in ("report.html", f"?player={LONG_NAME}"):
            page.emulate_media(media="screen")
            page.set_viewport_size(LAPTOP)
            page.goto(address + path)
            assert page.evaluate(widest) < LAPTOP["width"]
            assert page.locator("tr", has_text=LONG_NAME).first.bounding_box()["height"] < 40
            page.set_viewport_size(PHONE)
            assert not scrolls_sideways(page)
            page.emulate_media(media="print")
            page.set_viewport_size(A4)
            assert page.evaluate(widest) <= A4["width"]
        page.goto("about:blank")


@pytest.mark.parametrize("path", ["", "report.html", "lost.replay"])
def test_the_pages_are_accessible(tab, library, path):
    tab.goto(library + path)
    assert not accessibility_faults(tab)


def test_a_folder_resumes_and_verifies_in_other_colours(tmp_path):
    """The default colours have changed since some folders were made."""
    options = {"seed": 1, "jobs": 1, "out": tmp_path, "turn_limit": 5}
    snakery.run(
        "sneks", ["greedy"], games=1, graphics={"colors.snek_options": [(9, 9, 9)]}, **options
    )
    assert snakery.run("sneks", ["greedy"], games=2, **options).games == 2
    assert CliRunner().invoke(app, ["verify", str(tmp_path)]).exit_code == 0
