"""The games of a feedback page, which play wherever the page is sent."""

import shutil

import pytest
from leagues import everything_in
from playwright.sync_api import expect
from support import ROOMIEST, ROOT, SMALL, bot, write

import snakery
from snakery import Replay
from snakery.arena.report import feedback_file
from snakery.views.web import embedded_games
from snakery.views.web.server import folder_app, serving

ADA = "Ada </script><!-- about --> $& é"
BOTS = {
    "ada.py": bot("print('ada-printed')", "self.turn += 1", "assert self.turn < 25", ROOMIEST),
    "bob.py": bot("print('bob-printed')", "self.turn += 1", "assert self.turn < 9, 'bob-raised'"),
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("feedback"), BOTS)
    players = {ADA: folder / "ada.py", "bob": folder / "bob.py", "cy": "floodfill"}
    options = {"world": SMALL | {"food_count": 6}, "turn_limit": 40, "games": 3, "seed": 1}
    snakery.run("sneks", players, out=folder / "out", jobs=1, **options)
    return folder / "out"


def test_every_link_of_a_lone_file_plays_offline(page, results, tmp_path):
    page.context.set_offline(True)
    page.goto(shutil.copy(results / feedback_file(ADA), tmp_path / "mine.html").as_uri())
    game = page.frame_locator("iframe")
    for link in page.locator("main a").all():
        link.click()
        expect(game.locator("#snakes [aria-pressed=true]")).to_contain_text(ADA)
        expect(game.locator("#news")).to_be_hidden()
        expect(game.locator("#problem")).to_be_hidden()
        if link.inner_text() == "Best game":
            expect(game.locator("#verdict")).to_contain_text("Score")
        if link.inner_text() == "First fault":
            expect(game.locator("#fault")).to_contain_text("AssertionError")
            expect(game.locator("#prints")).to_contain_text("ada-printed")
            expect(page.locator("#game-label")).to_contain_text("ticks")
        page.get_by_role("button", name="Close").click()
    assert page.get_by_role("link", name="First fault").count() == 1


def test_its_games_hold_nobody_elses_prints_or_faults(results):
    text = everything_in((results / feedback_file(ADA)).read_text("utf-8"))
    assert '"ada-printed"' in text and "bob-printed" not in text and "bob-raised" not in text


def test_under_watch_its_links_play_the_whole_games(page, results):
    with serving(folder_app(results, {}, None), 0) as address:
        page.goto(address.replace("report.html", feedback_file(ADA)))
        page.get_by_role("link", name="First fault").click()
        expect(page.locator("#fault")).to_contain_text("AssertionError")
        assert page.locator("#scrub").get_attribute("max") > "20"
        page.goto("about:blank")


def test_a_large_class_keeps_the_end_of_a_long_game(page, tmp_path, monkeypatch):
    monkeypatch.setattr(embedded_games, "MOVES_IN_ALL", 100)
    snakery.run("classic", ["floodfill"], games=1, seed=1, jobs=1, out=tmp_path, max_ticks=1500)
    page.goto((tmp_path / feedback_file("floodfill")).as_uri())
    page.get_by_role("link", name="Best game").click()
    expect(page.locator("#game-label")).to_contain_text("ticks 1,400 to 1,500 of 1,500")
    expect(page.frame_locator("iframe").locator("#tick")).to_contain_text("/ 1,500")


@pytest.mark.parametrize("path", sorted(ROOT.glob("tests/stored/*.replay")), ids=lambda p: p.stem)
def test_a_part_of_a_replay_has_the_same_frames_as_the_whole(path):
    replay = Replay.load(path)
    whole, half = list(replay.frames()), replay.ticks // 2
    for start, end in [(0, 3), (half, half + 5), (half, replay.ticks), (replay.ticks, None)]:
        expected = [one for one in whole if start <= one.tick <= (end or replay.ticks)]
        part = list(replay.frames(start, end))
        assert [(one.tick, one.figures, one.result) for one in part] == [
            (one.tick, one.figures, one.result) for one in expected
        ]
