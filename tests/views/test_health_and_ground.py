"""Health bars and tinted ground, in frames that are built by hand."""

import pytest
from playwright.sync_api import expect
from scenery import rich_replay

from snakery.frame import Figure, Frame
from snakery.style import Style
from snakery.views.painter import Painter
from snakery.views.panel import Caption, panel
from snakery.views.text_board import text_board
from snakery.views.web import viewer

RED, STYLE = (255, 0, 0), Style(cell_size=20)
FIGURES = (
    Figure("snake", "ada", (0, 200, 0), (0, 1), health=25),
    Figure("snake", "bob", (0, 0, 200), (), end="wall", crash=15, health=0),
    Figure("hazard", "hazard", (200, 0, 200), tuple(range(8)), ground=True),
    Figure("food", "food", RED, (6,)),
)
FRAME = Frame(0, 4, 4, False, FIGURES)


def test_the_panel_has_a_bar_for_each_living_snake_and_for_the_followed_one():
    bars = [(row.label, row.fill) for row in panel(FRAME, Caption("", follow=0), 30)]
    assert [bar for bar in bars if bar[1] is not None] == [("Health", 0.25), ("ada", 0.25)]


def test_text_shows_food_and_snakes_over_the_ground():
    assert str(FRAME).split("\n")[:2] == ["A a ! !", "! ! @ !"]
    rows = text_board(FRAME, None, (40, 20), (0, 0, 0), True)
    assert rows[1][2].text == "@ " and rows[1][2].background == rows[1][0].background != (0, 0, 0)
    assert rows[2][0].background == (0, 0, 0)


def test_a_picture_shows_food_over_the_ground():
    painter = Painter(FRAME, STYLE)
    board = painter.paint(FRAME, Caption("")).subsurface(painter.area)
    assert board.get_at((52, 33))[:3] == pytest.approx(RED, abs=9)
    assert board.get_at((10, 31)).b > board.get_at((10, 73)).b + 40


def test_the_page_shows_health_and_ground(page, tmp_path):
    (path := tmp_path / "game.html").write_bytes(
        b"".join(viewer.page(rich_replay(), [FRAME], STYLE))
    )
    page.goto(path.as_uri())
    expect(page.locator("#snakes").get_by_role("progressbar")).to_have_js_property("value", 25)
    tinted, food, plain = page.evaluate("""() => {
        const board = document.getElementById("board"), side = board.width / 4;
        const pen = board.getContext("2d");
        const at = ([x, y]) => [...pen.getImageData(x * side, y * side, 1, 1).data];
        return [[0.5, 1.5], [2.5, 1.6], [0.5, 3.5]].map(at);
    }""")
    assert tuple(food[:3]) == RED and tinted[2] > plain[2] + 40
