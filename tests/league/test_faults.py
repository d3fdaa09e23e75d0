"""From the ladder to the games in which a bot failed or died, in real Chromium."""

import re

import pytest
from leagues import League, wait_for
from playwright.sync_api import expect
from support import FIRST_LINE, GAMES, ROOMIEST, bot

from snakery.bots import diagnoses, faults
from snakery.errors import InputError
from snakery.league.manual import manual_for
from snakery.league.processes import explain
from snakery.league.rules import Rules
from snakery.league.wording import in_browser

SOMETIMES = bot(
    "self.turn += 1",
    "print('turn', self.turn)",
    "assert self.turn != 5 or random.random() > 0.5, 'unlucky'",
    ROOMIEST,
    top="import random",
)
COMMAND_LINE = re.compile(r"--[a-z]{3}|snakery [a-z]")


def test_a_student_reaches_the_line_and_tick_of_a_fault(page, tmp_path):
    with League(tmp_path / "league") as league:
        ada, bob = league.student("Ada", bot()), league.student("Bob", bot())
        page.goto(ada.link)
        page.get_by_role("link", name="Ladder", exact=True).click()
        ada.post("/bot/submit", data={"code": SOMETIMES})
        page.get_by_role("link", name="AssertionError: unlucky").click()
        number = re.search(r"/games/(\d+)/players/1$", page.url)[1]
        expect(page.locator("h1")).to_have_text(f"Game {number}")
        expect(page.locator(".faulty")).to_contain_text("assert self.turn != 5")
        expect(page.locator(".fault")).to_contain_text(f"submission.py:{FIRST_LINE + 2}, tick")
        game = page.frame_locator("iframe")
        expect(game.locator("#prints")).to_contain_text("turn 5")
        assert "#tick=4&follow=Ada" in page.frames[1].url  # Its fifth move is the one from tick 4.
        expect(game.locator("body")).to_contain_text(f"Game {number}")
        for path in ("/players/1", "/bot/status", "/ladder"):
            text = ada.get(path).text
            assert f"game {number}," in text and f"/games/{number}/players/1" in text
            assert "unlucky" not in bob.get(path).text and not COMMAND_LINE.search(text)


def test_a_loss_leads_to_why_it_died(page, tmp_path):
    with League(tmp_path / "league", game="classic") as league:
        straight = "from snakery import Bot\nclass B(Bot):\n    def move(self, view): return 'up'"
        ada = league.student("Ada", straight)
        wait_for(ada, "/players/1", "See why")
        page.goto(ada.link)
        page.get_by_role("link", name="Ladder", exact=True).click()
        page.get_by_role("link", name="why your snake died").click()
        page.get_by_role("link", name="See why").first.click()
        expect(page.locator(".death")).to_contain_text("it hit")
        page.get_by_role("link", name="Watch tick").click()
        expect(page.locator("#snakes")).to_contain_text("Ada")


@pytest.mark.parametrize("game", GAMES)
def test_a_manual_names_no_command_but_the_organisers_own(game):
    notes = "At home, run `snakery play --seed 1`."
    manual = manual_for(Rules(game, {}, {}, None), notes)
    assert "--seed 1" in manual.preface and not COMMAND_LINE.search(manual.html)


def test_a_fix_keeps_its_advice_and_loses_its_options():
    fixes = [fix for _, fix in faults.FIXES.values()]
    for fix in (*fixes, faults.NO_LINE, diagnoses.NO_DEBUGGER, diagnoses.memory_limit_advice(256)):
        shown = in_browser(fix)
        assert not COMMAND_LINE.search(shown) and shown.endswith(".")
        assert shown.count(". ") == fix.count(". ")
    assert in_browser("Wait. Then add --jobs 2. Look again.") == "Wait. Look again."


def test_an_organiser_is_told_only_of_options_that_a_league_takes():
    error = InputError("The workers have gone: lower --jobs. A run with --out resumes.")
    assert explain(error) == "The workers have gone: lower --jobs."
