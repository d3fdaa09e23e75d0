"""A league that version 0.2.0 stored opens whole.

Its roster has Ada Byron (two versions and a draft), José Díaz, Kim Ash and Lee Park, who never
signed in. Kim's `submission.py` holds no bot, so `first_try.py` beside it played. One final is
released.
"""

import json
import shlex
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
from leagues import League, words
from support import command, wait_until, write

from snakery.league.database import Database
from snakery.league.enrolment import Enrolment
from snakery.league.finals import Finals
from snakery.league.submissions import Submissions
from snakery.players.handins import read_roster

STORED = Path(__file__).parents[1] / "stored" / "league-v1.zip"


@pytest.fixture(scope="module")
def league(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stored")
    with zipfile.ZipFile(STORED) as archive:
        archive.extractall(folder)
    with League(folder / "league", goals=None) as running:
        running.secrets = json.loads((folder / "secrets.json").read_bytes())
        yield running


def signed_in(league, name):
    return league.enter(f"#{league.secrets[name]}")


def test_links_drafts_and_versions_are_kept(league):
    ada = signed_in(league, "Ada Byron")
    assert league.query("PRAGMA user_version") == [(2,)]
    assert "# a draft" in ada.get("/bot").text
    assert "# second" in ada.get("/players/1/versions/2").text


def test_it_gets_no_goals_and_no_other_starter_unasked(league):
    assert "It has no goals. To give it some, add --goals with sneks" in league.log
    page = league.organiser().get("/bot").text
    assert 'id="goals"' not in page and "whatever is in the way" not in page


def test_an_old_draft_can_be_typed_over_and_had_back(league):
    ada = signed_in(league, "Ada Byron")
    old = ada.get("/bot/draft").json()
    typed = old["bot"] | {"files": [{"name": old["bot"]["main"], "text": ""}]}
    save = json.dumps({"bot": typed, "stamp": ["tab", 1], "seen": dict([old["stamp"]])})
    assert ada.post("/bot/draft", data={"save": save}).status_code == 204
    assert ada.post("/bot/restore", data={"draft": 1}).json()["bot"] == old["bot"]


def test_a_last_version_that_could_not_play_gives_way_to_the_one_before(tmp_path):
    with zipfile.ZipFile(STORED) as archive:
        archive.extractall(tmp_path)
    fault = {"kind": "syntax", "message": "m", "fix": "", "file": None, "line": None, "trace": ""}
    record = {"status": "cannot play", "scores": [], "faults": [fault | {"game": 0, "tick": 0}]}
    with closing(sqlite3.connect(tmp_path / "league" / "league.sqlite")) as stored, stored:
        statement = (
            "REPLACE INTO records SELECT id, ? FROM versions WHERE player = 1 AND number = 2"
        )
        stored.execute(statement, [json.dumps(record).encode()])
    submissions = Submissions(Database(tmp_path / "league"))
    assert submissions.latest()[1].number == 1
    assert [failure.kind for failure in submissions.failures(1).values()] == ["syntax"]


def test_its_final_is_still_shown(league):
    assert "José Díaz" in words(signed_in(league, "Ada Byron").get("/finals/1"))
    assert "Ada Byron,0071," in league.organiser().get("/finals/1/results.csv").text


def test_its_ladder_goes_on_and_its_games_can_be_reviewed(league):
    ((game, player),) = league.query("SELECT game, player FROM seats ORDER BY game LIMIT 1")
    assert f"Game {game}" in league.organiser().get(f"/games/{game}/players/{player}").text
    count = "SELECT value FROM state WHERE key = 'games'"
    before = league.query(count)
    wait_until(lambda: league.query(count) != before)


def test_a_version_keeps_the_file_that_played_and_the_final_repeats(league):
    database = Database(league.folder)
    assert Submissions(database).files(4).main == "first_try.py"
    final = (finals := Finals(database)).get(1)
    again = json.loads(command(*shlex.split(finals.command(final))[1:], "--json").stdout)
    stored = json.loads((finals.results(final) / "results.json").read_bytes())
    assert [one["mean"] for one in again["players"]] == [one["mean"] for one in stored["players"]]
    assert command("verify", finals.results(final)).returncode == 0


def test_its_roster_is_known_again(league, tmp_path):
    rows = "Ada Byron,71,\nJose Diaz,72,\nKim Ash,73,\nLee Park,,lee@example.edu"
    roster = read_roster(write(tmp_path, {"r.csv": f"Name,ID,Email\n{rows}"}) / "r.csv")
    assert not Enrolment(Database(league.folder)).offer(roster)
