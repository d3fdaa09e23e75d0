"""The names beside the heads, and those on the closing card."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pages import LAPTOP
from playwright.sync_api import expect

import snakery
from snakery import Replay
from snakery.frame import Placing
from snakery.views.panel import leaders
from snakery.views.quiet_pygame import pygame
from snakery.views.short_names import TAG_LENGTH, short_names

NAMES = ["Christopher Anderson", "Christopher Henderson"]
PIECES = ["Christopher ", "a", "b", "…", " 1", "\x1b"]
TAGS = """window.tags = [];
    const { drawImage } = CanvasRenderingContext2D.prototype;
    CanvasRenderingContext2D.prototype.drawImage = function (picture, x, y) {
        const { id, width, height } = this.canvas;
        const box = [x / width, y / height, picture.width / width, picture.height / height];
        if (id === "board") tags = picture.width === width ? [] : [...tags, box];
        drawImage.call(this, picture, x, y);
    };
"""


@pytest.fixture(scope="module")
def duel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("duel")
    players = dict(zip(NAMES, ("floodfill", "random"), strict=True))
    snakery.run("sneks", players, games=1, seed=1, jobs=1, out=folder, turn_limit=60)
    return Replay.load(next(folder.glob("replays/*")))


def test_names_that_are_alike_keep_what_differs():
    assert list(short_names(NAMES).values()) == ["Chri…Anderson", "Chri…Henderson"]
    teams = [f"Thursday lab group {word} second attempt" for word in ("red", "blue")]
    red, blue = short_names(teams).values()
    assert "red" in red and "blue" in blue


@given(st.lists(st.lists(st.sampled_from(PIECES)).map("".join)))
def test_no_two_names_share_a_tag(names):
    tags = short_names(names)
    assert len(set(tags.values())) == len(set(names))
    assert all(len(tag) <= TAG_LENGTH for tag in tags.values())


def test_a_click_on_a_tag_follows_its_snake_and_space_still_pauses(page, show, duel):
    page.add_init_script(TAGS)
    page.set_viewport_size(LAPTOP)
    show(duel)
    box, followed = page.locator("#board").bounding_box(), set()
    for x, y, _, _ in page.evaluate("tags"):
        page.mouse.click(box["x"] + x * box["width"] + 5, box["y"] + y * box["height"] + 5)
        followed.add(page.locator("#snakes [aria-pressed=true] .name").text_content())
        page.keyboard.press("Escape")
    assert followed == set(NAMES)

    page.select_option("#speed", "1")
    for control in ("#snakes button >> nth=0", "#names", "#theme", "#step"):
        page.click(control)
        state = page.is_checked("#names"), page.inner_text("#theme")
        for label in ("Pause", "Play"):
            page.keyboard.press("Space")
            expect(page.locator("#play")).to_have_text(label)
            assert (page.is_checked("#names"), page.inner_text("#theme")) == state


def test_no_tag_hides_the_crash_of_the_snake_that_is_followed(page, show, run_folder):
    page.add_init_script(TAGS)
    for path in run_folder.glob("replays/*"):
        replay = Replay.load(path)
        seat = replay.players.index("reckless")
        frame = next(one for one in replay.frames() if one.figures[seat].crash is not None)
        show(replay, f"tick={frame.tick}&follow=reckless")
        page.reload()
        expect(page.locator("#news")).to_be_hidden()
        y, x = divmod(frame.figures[seat].crash, frame.width)
        crash = pygame.FRect(x - 1, y - 1, 3, 3)
        cells = [frame.width, frame.height] * 2
        tags = [pygame.FRect(*np.multiply(box, cells)) for box in page.evaluate("tags")]
        assert tags and crash.collidelist(tags) < 0


@pytest.mark.parametrize(
    ("places", "lines"),
    [
        ([1, 2, 3, 4, 5, 6], "a b c d e"),
        ([1, 2, 3, 4, 5, 5, 7], "a b c d e f"),
        ([1, 2, *[3] * 9, 12], "a b 9 players"),
        ([1] * 12, "12 players"),
    ],
)
def test_a_closing_card_leaves_out_nobody_who_tied_with_one_on_it(places, lines):
    result = [Placing(place, seat, chr(97 + seat), "0", None) for seat, place in enumerate(places)]
    assert " ".join(line.name for line in leaders(result)) == lines
