"""A new student's first minute: steering by hand, the rules in brief, and completion."""

import json
import re
import socket
import threading
from contextlib import ExitStack

import pytest
from editing import Computer, write
from leagues import League
from pages import LAPTOP, PHONE, accessibility_faults, scrolls_sideways
from playwright.sync_api import expect
from starlette.exceptions import HTTPException
from support import ROOT, wait_until

from snakery.league import hand_play, quotas
from snakery.league.completion import completions
from snakery.league.manual import CHANGED_RULES, manual_for
from snakery.league.rules import Rules
from snakery.views.web.open_games import OpenGames

BUILT_IN = ["classic", "serpent", "battlesnake", "sneks", "space", "toroidal"]
MINEFIELD = f"{ROOT / 'examples' / 'minefield.py'}:Minefield"
LIGHT_CYCLES = f"{ROOT / 'examples/light-cycles/snakery_light_cycles/spec.py'}:LightCycles"
ROW = "\n".join([". . . . . . . . @", ". . . . . . . . .", ". . . > . . . . ."])
"""The wall is 1 tick below the snake, 3 above it, 4 to its left and 6 to its right."""


def rules_of(game, **changes):
    return Rules(game, changes, {}, None)


@pytest.fixture(scope="module")
def league(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first") / "league"
    with League(folder, f"--set=position={ROW}", game="classic", goals="classic") as league:
        yield league


def join(context, league, name):
    tab = context.new_page()
    tab.goto(league.links["Class"])
    tab.get_by_label("Your name").fill(name)
    tab.get_by_role("button", name="Join").click()
    expect(tab.locator("#play-status")).to_contain_text("to start")
    return tab


def expect_crash(tab, tick):
    expect(tab.locator("#play-status")).to_contain_text("Game over (wall)")
    expect(tab.locator("#facts")).to_have_text(f"Score at tick {tick}")


def test_from_the_join_link_by_keys_to_the_first_goal(browser, league):
    with browser.new_context(viewport=LAPTOP) as context:
        tab = join(context, league, "Ada")
        expect(tab.locator("#board")).to_be_in_viewport(ratio=1)
        expect(tab.locator("#notice .secret")).to_contain_text("/enter#")
        expect(tab.locator("#beside")).to_contain_text("9 by 3 cells")
        tab.keyboard.press("ArrowLeft")
        expect_crash(tab, 4)
        assert not accessibility_faults(tab)
        tab.get_by_role("link", name="Go to your first goal").click()
        expect(tab.locator("#goals")).to_be_visible()


def test_by_touch(browser, league):
    with browser.new_context(viewport=PHONE, has_touch=True, is_mobile=True) as context:
        tab = join(context, league, "Bo")
        assert not scrolls_sideways(tab)
        for button in tab.locator("#pad button").all():
            button.tap(trial=True)  # Nothing covers it.
        tab.get_by_role("button", name="Down").tap()
        expect_crash(tab, 1)
        tab.get_by_role("button", name="New game").tap()
        expect(tab.locator("#play-status")).to_contain_text("to start")
        box, screen = tab.locator("#board").bounding_box(), context.new_cdp_session(tab)
        for kind, rise in [("touchStart", 0), ("touchMove", 30), ("touchMove", 60)]:
            finger = {"x": box["x"] + 100, "y": box["y"] + 90 - rise}
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [finger]})
        expect_crash(tab, 3)


def test_only_a_student_who_has_written_nothing_starts_at_the_board(league):
    student = league.student("Cy")
    assert student.get("/").headers["location"] == "/play"
    student.post("/bot/draft", data={"code": "# mine"})
    assert student.get("/").headers["location"] == "/bot"


def test_keys_reach_only_ones_own_game_and_a_new_game_ends_the_last(league):
    dee, eve = league.student("Dee"), league.student("Eve")
    with dee.stream("POST", "/play/game") as first, eve.stream("POST", "/play/game") as other:
        for keys in ("+", "q", "", "up\nq", ",".join(["up"] * 9)):
            assert dee.post("/play/keys", params={"keys": keys}).status_code == 400
        eve.post("/play/keys?keys=down")
        assert b"Game over (wall)" in other.read()
        with dee.stream("POST", "/play/game"):
            assert b"Game over" not in first.read()


def test_the_class_has_only_so_many_boards():
    with ExitStack() as stack:
        games = OpenGames(stack.enter_context, most=2)
        for who in ("Ada", "Bo", "Ada"):
            stack.callback(games.open(who)._on_end)
        with pytest.raises(HTTPException, match="All 2 boards are in use"):
            games.open("Cy")


def news_of(rules, keys, ticks):
    """What a page is sent, until so many ticks have been played or the game is closed."""
    own, other = socket.socketpair()
    game = threading.Thread(target=hand_play._play, args=(rules, other))
    game.start()
    news = []
    with own, own.makefile() as lines:
        own.sendall(keys)
        for line in lines:
            news.append(json.loads(line))
            if sum("batch" in one for one in news) > ticks:
                break
    wait_until(lambda: not game.is_alive())  # It ends with its page.
    return news


@pytest.mark.parametrize("game", [*BUILT_IN, MINEFIELD, LIGHT_CYCLES])
def test_every_game_can_be_steered(game):
    news = news_of(rules_of(game), b"up\n", 1)
    first, second = (one["batch"] for one in news if "batch" in one)
    assert first["tracks"]["0"][0][6]["name"] == "you" and second["ticks"] == [1]
    assert ("greedy" in first["tags"]) == (game not in ("classic", "serpent"))


def test_a_game_that_waits_holds_up_no_other():
    own, other = socket.socketpair()
    threading.Thread(target=hand_play._play, args=(rules_of("classic"), other)).start()
    with own:
        assert own.recv(1)
        assert news_of(rules_of("classic"), b"up\n", 1)[-1]["batch"]["ticks"] == [1]


def test_an_idle_game_is_closed(monkeypatch):
    monkeypatch.setattr(quotas, "HAND_IDLE_SECONDS", 0.1)
    assert "nobody was steering" in str(news_of(rules_of("classic"), b"", 1))


@pytest.mark.parametrize(
    ("game", "changes", "said", "unsaid"),
    [
        ("classic", {"width": 7, "foods": 2}, "7 by 20|2 apples|560 ticks|the wall", "wraps"),
        ("classic", {"wrap": True, "starve_after": 0}, "wraps|1 apple ", "wall|starve"),
        ("serpent", {"food.points": 7, "hazards": 0}, "scores 7,|5 to 15 points", "hazard"),
        ("battlesnake", {"ruleset": "royale", "shrink_every": 9}, "9 turns|14 health", "wraps"),
        ("battlesnake", {"ruleset": "wrapped_constrictor"}, "wraps|grows by one", "Food|wall"),
        ("sneks", {"turn_limit": 77}, "90 by 60|40 pieces|77 ticks", "asteroid|push"),
        ("space", {}, "push|has 20|start again|flying far", "food"),
        ("toroidal", {}, "grows by 1 cell|10,000 ticks", "food|growing"),
        (MINEFIELD, {}, CHANGED_RULES, "asteroid"),
        (LIGHT_CYCLES, {}, "The board is", "custom mode"),
    ],
)
def test_the_rules_in_brief_have_this_leagues_numbers(game, changes, said, unsaid):
    brief = " ".join(manual_for(rules_of(game, **changes), "").brief)
    assert all(part in brief for part in said.split("|")) and not re.search(unsaid, brief), brief


@pytest.mark.parametrize("game", BUILT_IN)
def test_the_reference_names_no_other_game(game):
    own = {game, "sneks"} if game in ("space", "toroidal") else {game}
    others = "|".join({*BUILT_IN, "asteroid"} - own).replace("space", "`space|>space")
    assert not re.findall(others, manual_for(rules_of(game), "").html, re.I)


def test_extras_that_are_off_are_neither_offered_nor_described():
    on, off = rules_of("sneks"), rules_of("sneks", **{"snek.extras": False})
    with_them, without = (set(completions(rules)["names"]["self"]) for rules in (on, off))
    extras = {"safe_moves", "room", "path_to", "get_tick", "get_rivals", "copy_game"}
    assert with_them - without == extras and "look" in without
    assert all(name in manual_for(on, "").html for name in extras)
    assert not any(name in manual_for(off, "").html for name in extras)


OFFERED = """async ([found, code]) => {
    const { completerFor } = await import("/static/league/completion.js");
    const session = ace.createEditSession(code), row = session.getLength() - 1;
    const end = { row, column: session.getLine(row).length };
    return new Promise((give) => completerFor(found).getCompletions(
        null, session, end, "", (_, offers) => give(offers.map(({ value }) => value))));
}"""
COMPLETED = [
    ("sneks", "self.", "look", "get_next_action"),
    ("sneks", "self.get_head().", "get_neighbor", "look"),
    ("sneks", "rival.", "alive", "count"),
    ("sneks", "Direction.", "LEFT", "MAINTAIN"),
    ("serpent", "view.", "hunger_left", "update"),
    (LIGHT_CYCLES, "def move(self, board):\n  board.", "rivals", "thickness"),
    ("battlesnake", 'game_state["', "you", "head"),
    ("battlesnake", "game_state['board']['snakes'][0]['", "health", "turn"),
    ("battlesnake", 'head["', "x", "move"),
]


def test_completion(browser, league):
    computer = Computer(browser, league.student("Flo"))
    tab = computer.open()
    write(tab, "move = view")
    tab.keyboard.type(".nea")
    expect(tab.locator(".ace_completion-highlight").first).to_have_text("nea")
    tab.keyboard.press("Enter")
    assert tab.evaluate("ace.edit('editor').getValue()") == "move = view.nearest_food"
    for game, code, wanted, unwanted in COMPLETED:
        offered = tab.evaluate(OFFERED, [completions(rules_of(game)), code])
        assert wanted in offered and unwanted not in offered, code
    for code in ("import random\nrandom.", "x = 1.", 'moves = ["'):
        assert tab.evaluate(OFFERED, [completions(rules_of("sneks")), code]) == []
    computer.close()
