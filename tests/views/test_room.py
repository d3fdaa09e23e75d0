"""A class's final, as a room sees it: in the browser, by keyboard, on a phone, and in video."""

import ast
from itertools import combinations

import numpy as np
import pytest
from pages import (
    LAPTOP,
    LONG_NAME,
    PHONE,
    PROJECTOR,
    accessibility_faults,
    cell_colors,
    scrolls_sideways,
)
from playwright.sync_api import expect
from scenery import played
from support import ROOMIEST, bot, write

import snakery
from snakery import Replay
from snakery.style import ColorConfig, Style
from snakery.views import name_tags, panel_painter
from snakery.views.light_colors import GAMMA, oklab, on_light
from snakery.views.painter import Painter
from snakery.views.panel import Caption
from snakery.views.quiet_pygame import pygame
from snakery.views.short_names import short_names

EYES = {
    "usual": np.eye(3),
    "no red": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "no green": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "no blue": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
"""How each kind of eye mixes linear red, green and blue, after Machado and others (2009)."""
WRITTEN = """
    window.written = new Set();
    const { fillText } = CanvasRenderingContext2D.prototype;
    CanvasRenderingContext2D.prototype.fillText = function (text, ...place) {
        written.add(text);
        fillText.call(this, text, ...place);
    };
"""
CROWDED = {"world": {"rows": 14, "columns": 20}, "turn_limit": 15}


@pytest.fixture(scope="module")
def final(class_folder):
    return Replay.load(class_folder / "replays" / "00001-001.replay")


@pytest.mark.parametrize("eye", EYES)
@pytest.mark.parametrize("theme", [tuple, on_light])
def test_the_seats_colours_differ_to_every_eye(eye, theme):
    """About 0.02 is the least difference in Oklab that can be noticed."""
    linear = (np.array([theme(ColorConfig().of_seat(seat)) for seat in range(60)]) / 255) ** GAMMA
    seen = oklab((linear @ np.transpose(EYES[eye])).clip(0, 1))
    for seats, least in {4: 0.12, 8: 0.07, 30: 0.03, 60: 0.019}.items():
        assert min(np.linalg.norm(a - b) for a, b in combinations(seen[:seats], 2)) > least


def test_a_projector_shows_all_sixty_in_large_text_with_names_on_the_board(page, show, final):
    page.add_init_script(WRITTEN)
    page.set_viewport_size(PROJECTOR)
    show(final)
    assert set(page.evaluate("[...written]")) >= set(short_names(final.players).values())
    rows = page.locator("#snakes button")
    for size, letters in ((PROJECTOR, 20), (LAPTOP, 14)):
        page.set_viewport_size(size)
        assert sorted(rows.locator(".name").all_text_contents()) == sorted(final.players)
        boxes = rows.evaluate_all("(rows) => rows.map((row) => row.getBoundingClientRect())")
        assert all(box["bottom"] < size["height"] and box["right"] < size["width"] for box in boxes)
        assert rows.first.evaluate("(row) => parseFloat(getComputedStyle(row).fontSize)") >= letters
    page.set_viewport_size(PHONE)
    assert not scrolls_sideways(page)


def test_keys_change_the_names_the_theme_and_the_screen(page, show, final):
    show(final)
    frame = next(final.frames())
    named = cell_colors(page, frame)
    page.keyboard.press("n")
    assert (cell_colors(page, frame) != named).any(axis=1).sum() > 60
    page.keyboard.press("t")
    page.reload()
    expect(page.locator("#news")).to_be_hidden()
    assert named.mean() < 80 and cell_colors(page, frame).mean() > 200
    page.keyboard.press("f")
    page.wait_for_function("() => document.fullscreenElement")


def test_the_viewer_is_accessible(page, show, replay_file):
    show(replay_file, "tick=30&follow=greedy")
    assert not accessibility_faults(page)
    page.keyboard.press("End")
    expect(page.locator("#closing")).to_be_visible()
    assert not accessibility_faults(page)
    page.keyboard.press("Escape")
    expect(page.locator("#closing")).to_be_hidden()


def test_the_address_and_the_picture_agree(page, show, final):
    def shows(tick, name):
        expect(page.locator("#tick")).to_have_text(f"{tick} / 30")
        expect(page.locator("#snakes [aria-pressed=true] .name")).to_have_text(
            [name] if name else []
        )

    show(final)
    page.get_by_role("button", name="v2").first.click()
    for _ in range(3):
        page.keyboard.press("ArrowRight")
    page.reload()
    shows(3, LONG_NAME)
    file = page.url.partition("#")[0]
    page.goto(f"{file}#tick=9&follow=Student%20number%207")
    shows(9, "Student number 7")
    page.go_back()
    shows(3, LONG_NAME)
    page.goto(f"{file}#tick=soon&follow=nobody")
    shows(0, None)
    page.click("#play")
    page.wait_for_url(f"{file}#tick=30")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.click("#copy")
    expect(page.locator("#copy")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == f"{file}#tick=30"


def test_space_presses_the_focused_control_and_tab_follows_the_screen(page, show, replay_file):
    show(replay_file, "tick=100")
    page.focus("#step")
    page.keyboard.press(" ")
    expect(page.locator("#tick")).to_contain_text("101 /")
    expect(page.locator("#play")).to_have_text("Play")
    page.focus("#names")
    tops, focused = [], page.locator("#snakes :focus")
    for _ in range(4):
        page.keyboard.press("Tab")
        tops.append(focused.bounding_box()["y"])
    assert tops == sorted(tops)
    name = focused.locator(".name").text_content()
    page.keyboard.press(" ")
    page.keyboard.press("Home")  # The ranking changes, and the focus stays with its player.
    expect(page.locator("#snakes :focus[aria-pressed=true] .name")).to_have_text(name)


def test_a_finger_scrolls_over_a_chart_and_a_tap_seeks(browser, replay_file, tmp_path):
    snakery.record(replay_file, path := tmp_path / "game.html")
    page = browser.new_page(viewport={"width": 390, "height": 500}, has_touch=True, is_mobile=True)
    page.goto(f"{path.as_uri()}#tick=0")
    chart = page.locator(".chart canvas").first
    chart.scroll_into_view_if_needed()
    box, before = chart.bounding_box(), page.evaluate("scrollY")
    touch = page.context.new_cdp_session(page)
    for kind, down in [("touchStart", 0), *(("touchMove", 20 * n) for n in range(1, 6))]:
        point = {"x": box["x"] + 150, "y": box["y"] + 20 + down}
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchCancel", "touchPoints": []})
    page.wait_for_function("(before) => scrollY < before", arg=before)
    assert page.input_value("#scrub") == "0"
    chart.tap()
    expect(page.locator("#scrub")).not_to_have_value("0")
    page.close()


@pytest.mark.parametrize("game", ["sneks", "space", "toroidal"])
def test_what_it_saw_is_what_the_bot_was_given(page, show, tmp_path, game):
    given = "{(c.x, c.y) for part in (self.occupied, self.food, self.body) for c in part}"
    source = bot(f"if next(ticks) == 5: print({given})", ROOMIEST, top="ticks = iter(range(99))")
    players = [write(tmp_path, {"ada.py": source}) / "ada.py", *["floodfill"] * 9]
    options = {"world": {"rows": 20, "columns": 30}, "snek": {"vision_range": 8}, "turn_limit": 9}
    results = snakery.run(game, players, games=1, seed=3, jobs=1, out=tmp_path / "out", **options)
    replay = Replay.load(next(tmp_path.rglob("*.replay")))
    frame = list(replay.frames())[5]
    top, left = divmod(frame.figures[replay.players.index("ada")].cells[0], 30)
    spots = ast.literal_eval(results.output["ada"])
    told = {(top - y) % 20 * 30 + (left + x) % 30 for x, y in spots}

    show(replay, "tick=5&follow=ada", graphics={"draw_names": False, "draw_stars": False})
    dimmed = cell_colors(page, frame)
    page.uncheck("#sight")
    clear = (abs(cell_colors(page, frame) - dimmed).max(axis=1) < 12).nonzero()[0]
    filled = {cell for figure in frame.figures for cell in figure.cells}
    assert filled.intersection(clear) == told != filled


@pytest.mark.parametrize("game", ["sneks", "space"])
def test_a_thinned_page_lists_every_death_with_its_cause_and_tick(page, show, game):
    replay = played(game, ["greedy"] * 8, **CROWDED)
    counts, deaths = [{}] * len(replay.players), []
    for position in replay.games():
        before, counts = counts, [standing.deaths for standing in position.standings()]
        for name, old, new in zip(replay.players, before, counts, strict=True):
            deaths += [f"{name}{c}{position.ticks}" for c in new if new[c] > old.get(c, 0)]
    show(replay, every=5)
    assert page.locator("#deaths button").all_text_contents() == deaths and len(deaths) > 3


@pytest.mark.parametrize("height", [None, 1080])
def test_a_picture_lists_all_sixty_and_names_their_heads(final, monkeypatch, height):
    rows, tags = [], []
    monkeypatch.setattr(
        panel_painter.PanelPainter, "_paint_row", lambda *given: rows.append(given[2:])
    )
    render = name_tags.render
    monkeypatch.setattr(name_tags, "render", lambda *given: tags.append(given[0]) or render(*given))
    name_tags._tag.cache_clear()
    first, *_, last = final.frames()
    painter = Painter(first, Style(), height=height)
    for frame in (first, last):
        rows.clear()
        bounds = painter.paint(frame, Caption("")).get_rect()
        listed = [line for line, row in rows if row.figure and row.figure.kind == "snake"]
        assert len(listed) == 60 and all(map(bounds.contains, listed))
    assert sorted(tags) == sorted(short_names(final.players).values())
    assert (bounds.height, listed[0].height) == ((1080, 28) if height else (556, 19))


def test_a_picture_can_be_light(final, tmp_path):
    for theme in ("dark", "light"):
        snakery.record(final, path := tmp_path / "game.png", graphics={"theme": theme})
        brightness = pygame.surfarray.array3d(pygame.image.load(path)).mean()
        assert brightness > 200 if theme == "light" else brightness < 60
