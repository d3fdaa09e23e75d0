"""A submission is tried first, and the last version that can play is the one that is entered."""

import json
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
from leagues import League, wait_for, words
from support import bot, wait_until

from snakery.bots.faults import Fault
from snakery.league import home
from snakery.league.bot_files import BotFiles
from snakery.league.database import Database
from snakery.league.ladder.scoreboard import Scoreboard
from snakery.league.members import Members
from snakery.league.rules import Rules
from snakery.league.submissions import Submissions

SLOW = bot(top="import time; time.sleep(1.5)  # slow to load")
FAILING = [
    {"submission.py": ""},
    {"submission.py": bot("return Direction.UPP")},
    {"submission.py": bot(top="import helper"), "helper.py": "def broken(:"},
]


def submit(student, texts):
    files = [{"name": name, "text": text} for name, text in texts.items()]
    sent = json.dumps({"main": "submission.py", "files": files})
    return student.post("/bot/submit", data={"bot": sent})


def test_the_last_minute_before_a_deadline(tmp_path):
    def is_waiting():
        return league.query("SELECT 1 FROM trials WHERE fault IS NULL")

    with League(tmp_path / "league") as league, ThreadPoolExecutor(1) as thread:
        ada, bob = league.student("Ada", bot(top="# the good one")), league.student("Bob")
        for number, texts in enumerate(FAILING, 2):
            answer = submit(ada, texts).json()
            assert answer["message"] == f"Version {number} cannot play, so version 1 stays entered."
        assert (answer["fault"]["file"], answer["fault"]["line"]) == ("helper.py", 1)
        assert "Version 4 cannot play" in words(ada.get("/bot/status"))
        assert "SyntaxError" not in bob.get("/players/1").text + bob.get("/ladder").text

        # The site stops in the middle of a trial, and holds it when it is back.
        cut_short = thread.submit(submit, bob, {"submission.py": f"{SLOW}# first"})
        wait_until(is_waiting)
        for part in league.process.children():
            part.kill()
        with pytest.raises(httpx2.TransportError):
            cut_short.result()
        wait_until(lambda: not is_waiting())
        wait_for(bob, "/bot/status", "Version 1 is in place")

        organiser = league.organiser()
        in_time = thread.submit(submit, bob, {"submission.py": f"{SLOW}# second"})
        wait_until(is_waiting)
        organiser.post("/organiser/close")
        assert "deadline has passed" in submit(ada, {"submission.py": bot()}).text
        organiser.post("/finals", data={"games": "1"})
        assert in_time.result().json()["message"] == "Version 2 is entered."
        wait_for(organiser, "/organiser/finals", "is finished")
    played = "".join(file.read_text() for file in (league.folder / "finals/1/bots").rglob("*.py"))
    assert "# the good one" in played and "# second" in played and "# first" not in played


def test_a_version_that_fails_under_new_rules_gives_way_and_may_come_back(tmp_path):
    database = Database(tmp_path)
    submissions, rules = Submissions(database), Rules("sneks", {}, {}, None)
    player, board = Members(database).add_student("Ada"), Scoreboard(database, rules)
    for code in (b"1", b"2"):
        version, _ = submissions.submit(player, BotFiles("a.py", {"a.py": code}))
        assert submissions.entered(player) != version
        submissions.record_trial(version, None)

    def on_the_ladder():
        board.catch_up()
        return board.contenders[player]

    for entered in (1, 2):  # If none can play, the last one is there to be marked.
        board.add_trial(on_the_ladder(), Fault("memory", "It used too much.", ""))
        assert on_the_ladder().version.number == entered
    home.keep_rules(database, rules, True)
    assert [version.number for version in submissions.waiting()] == [2, 1]
    submissions.record_trial(version, None)
    assert (on_the_ladder().version, on_the_ladder().record.status) == (version, "untried")
