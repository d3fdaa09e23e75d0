"""A real league in which some bots are slow."""

import csv
import json
import re
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from editing import Computer, press, write
from leagues import League, wait_for, words
from playwright.sync_api import expect
from support import bot, wait_until

from snakery.league import playing
from snakery.league.rules import Rules

STUCK = bot("time.sleep(1000)", top="import time")
STUCK_LATER = bot(
    "self.turn += 1", "time.sleep(1000 * (self.turn > 1))", "return 'up'", top="import time"
)
LOOPING = bot("while True: pass")


def ladder_games(league):
    return {n: json.loads(record)["games"] for n, record in league.query("SELECT * FROM records")}


def test_a_bot_that_waits_for_ever_holds_up_no_ladder_game_try_or_page(tmp_path):
    with ThreadPoolExecutor(8) as threads, League(tmp_path / "l", "--limit=idle=900") as league:
        league.student("slow", STUCK_LATER)
        quick = [league.student(name, bot()) for name in "ab"]
        others = [league.student(f"s{number}") for number in range(8)]
        tries = [threads.submit(one.post, "/bot/try", data={"code": STUCK}) for one in others]
        wait_until(lambda: min(ladder_games(league).get(n, 0) for n in (2, 3)) >= 10)
        assert "Place" in quick[0].post("/bot/try", data={"code": bot()}).text
        ((game,),) = league.query("SELECT min(id) FROM games")
        assert quick[0].get(f"/games/{game}").status_code == 200
        assert not any(one.done() for one in tries)
        assert ladder_games(league)[1] < 5  # Its game ends only if its first move is its last.


def test_a_paused_loop_is_frozen_and_is_charged_for_no_waiting():
    rules = Rules("sneks", {"turn_limit": 5}, {"bank": 0.6, "idle": 0.1}, None)
    playing.warm_up(rules)

    def start(name):
        seated = playing.with_partners_if_needed(
            rules, [playing.Contestant(name, rules.starter.with_code(LOOPING))]
        )
        return pool.start(playing.play, playing.GameSetup(seated, 1), [name])

    with playing.open_pool(rules, 1, 1) as pool:
        first = start("first")
        wait_until(lambda: pool.bots_times().get("first", 0) > 0.3)
        second = start("second")
        wait_until(lambda: first in pool.held_back())
        for future in (first, second):
            assert "ran out of time" in pool.finish(future).outcomes[0].fault.message


@pytest.fixture(scope="module")
def league(tmp_path_factory):
    with League(tmp_path_factory.mktemp("slow") / "league") as league:
        yield league


def test_a_comparison_outlasts_its_page_and_names_the_better_version(league, browser):
    student = league.student("Ada", bot("return 'up'"))
    computer = Computer(browser, student)

    def play(code):
        write(tab := computer.open(), code)
        tab.get_by_role("tab", name="Versions").click()
        press(tab, "▶ Play")
        return tab

    tab = play(bot("time.sleep(0.1)", "return 'up'", top="import time"))
    expect(tab.locator("#verdict")).to_contain_text("Playing draft and version 1")
    press(tab, "Stop")
    expect(tab.locator("#verdict")).to_contain_text("It was stopped")
    tab.close()
    thinker = (
        "time.sleep(0.02)",
        "return self.get_direction_to_destination(self.get_closest_food())",
    )
    tab = play(bot(*thinker, top="import time"))
    expect(tab.locator("#verdict")).to_contain_text("Playing")
    tab.close()
    wait_for(student, "/bot/compare", "Draft is clearly better")
    verdict = computer.open().locator("#verdict").text_content()
    assert "Draft is clearly better" in verdict and "faults" not in verdict
    assert student.get("/bot/compare/game").status_code == 200
    computer.close()


def test_a_final_names_the_slow_and_meets_an_end_that_is_set_later(tmp_path):
    with League(tmp_path / "league") as league:
        league.student(
            "Kim",
            bot(
                "time.sleep(2.5 * (not self.turn))",
                "self.turn = 1",
                "return 'up'",
                top="import time",
            ),
        )
        league.student("Lee", bot())
        organiser = league.organiser()
        assert organiser.post("/finals", data={"minutes": "soon"}).status_code == 400
        organiser.post("/finals", data={"games": "10000"})
        wait_for(organiser, "/organiser/finals", r"left\. Slow in each game: Kim \(")
        organiser.post("/organiser/final-end", data={"minutes": "5"})
        wait_for(organiser, "/organiser/finals", "It is to end by")
        with closing(sqlite3.connect(league.folder / "league.sqlite")) as database, database:
            database.execute("UPDATE finals SET ends_at = ends_at - 300")
        wait_for(organiser, "/organiser/finals", "is finished")
        said = words(organiser.get("/organiser/finals"))
        games = re.search(r"Everyone played (\d+) of 10,000 games", said)[1]
        marks = csv.DictReader(organiser.get("/finals/1/results.csv").text.splitlines())
        assert [row["games"] for row in marks] == [games] * 2 and f"--games {games}" in said
