"""Starting, and carrying on after kill -9, a full disk, or the loss of one process."""

import csv
import itertools
import resource
import signal
import sys
import threading
from contextlib import suppress

import httpx2
import msgspec
import pytest
from leagues import SETTINGS, League, secret_in, wait_for, words
from support import bot, command, wait_until, write

from snakery.errors import InputError
from snakery.league import confined, home
from snakery.league.database import Database
from snakery.league.rules import Rules
from snakery.league.web.address import Address
from snakery.players.sandbox.launcher import end_all_workers


def keep_submitting(student, acknowledged):
    with suppress(httpx2.TransportError):
        for number in itertools.count(len(acknowledged)):
            code = bot(top=f"# number {number}")
            if student.post("/bot/submit", data={"code": code}).status_code >= 400:
                return
            acknowledged.append(code)


def check_nothing_is_lost_or_doubled(league, acknowledged):
    stored = [files for (files,) in league.query("SELECT files FROM versions")]
    assert all(any(code.encode() in files for files in stored) for code in acknowledged)
    assert league.query("PRAGMA integrity_check") == [("ok",)]
    # Ada has played in every game, and in each it counted for one of her versions.
    rows = league.query(
        "SELECT record, (SELECT value FROM state WHERE key = 'games') FROM records "
        "WHERE version IN (SELECT id FROM versions WHERE player = 1)"
    )
    assert sum(msgspec.json.decode(record)["games"] for record, _ in rows) == int(rows[0][1])


def games_played(league):
    return int(league.query("SELECT value FROM state WHERE key = 'games'")[0][0])


def play_some(league):
    before = games_played(league)
    wait_until(lambda: games_played(league) > before)


def test_it_carries_on_after_any_stop(tmp_path):
    acknowledged = []
    with League(tmp_path / "league", "--seats=2") as first:
        ada, bob = first.student("Ada", bot()), first.student("Bob", bot())
        first.organiser().post("/organiser/students", data={"name": "Absent"})
        play_some(first)
        stop_a_final_and_resume_it(first)
        sending = threading.Thread(target=keep_submitting, args=(ada, acknowledged))
        sending.start()
        wait_until(lambda: len(acknowledged) > 2)
        for process in [first.process, *first.process.children()]:
            process.kill()
        sending.join()

    with League(tmp_path / "league", "--seats=2", port=first.listener.port) as league:
        check_nothing_is_lost_or_doubled(league, acknowledged)
        organiser = league.enter(first.links["Organiser"])
        wait_for(organiser, "/organiser/finals", "is finished")
        assert "Absentcannot play: missing" in words(organiser.get("/finals/1"))
        assert command("verify", league.folder / "finals/1/results").returncode == 0
        play_some(league)

        survive_a_full_disk(league, bob, acknowledged)
        for part in league.process.children():
            part.children()[0].kill()  # This is one that plays games.
        wait_until(lambda: "A game's process was killed" in league.log)
        play_some(league)
        with suppress(httpx2.TransportError):
            bob.post("/bot/try", data={"code": bot()})
        wait_until(lambda: tries(bob))
        league.stop(signal.SIGKILL)
        check_nothing_is_lost_or_doubled(league, acknowledged)


def stop_a_final_and_resume_it(league):
    organiser, replays = league.organiser(), league.folder / "finals/1/results/replays"
    organiser.post("/finals", data={"games": "100"})
    assert "is being played" in organiser.post("/finals").text
    organiser.post("/finals/1", data={"change": "stop"})
    play_some(league)
    played = len(list(replays.glob("0*")))
    assert organiser.post("/finals/1", data={"change": "release"}).status_code == 400
    organiser.post("/finals/1", data={"change": "resume"})
    wait_until(lambda: played == 100 or len(list(replays.glob("0*"))) > played)


def tries(student):
    with suppress(httpx2.TransportError):
        return student.post("/bot/try", data={"code": bot()}).status_code == 200


def survive_a_full_disk(league, student, acknowledged):
    """No file can grow past one block, for the site and the ladder as they are now."""
    parts = league.process.children()
    for part in parts:
        part.rlimit(resource.RLIMIT_FSIZE, (4096, resource.RLIM_INFINITY))
    refused = student.post("/bot/submit", data={"code": (code := bot(top="# on a full disk"))})
    assert refused.status_code == 503 and "free some space" in refused.text
    assert "Ada" in student.get("/ladder").text
    wait_until(lambda: "The ladder stopped" in league.log)
    for part in league.process.children():
        part.rlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    assert student.post("/bot/submit", data={"code": code}).status_code == 201
    acknowledged.append(code)
    play_some(league)


def test_a_roster_behind_a_proxy(tmp_path):
    roster = "\N{BYTE ORDER MARK}Name,ID\r\nKim Lee,01\r\nKim Lee,02\r\n=Sam,03\r\n"
    write(tmp_path, {"class.csv": roster, "notes.md": "A **prize** <script>alert(1)</script>"})
    options = ["--roster", tmp_path / "class.csv", "--notes", tmp_path / "notes.md"]
    with League(tmp_path / "league", *options, "--url", "https://snake.example.org") as league:
        assert league.listener.ip == "127.0.0.1" and "Class" not in league.links
        organiser = league.visitor()
        organiser.headers["Host"] = "snake.example.org"
        entered = organiser.post("/enter", data={"secret": secret_in(league.links["Organiser"])})
        assert entered.headers["Set-Cookie"].endswith("; secure")
        organiser.headers["Cookie"] = entered.headers["Set-Cookie"].partition(";")[0]

        sheet = organiser.post("/organiser/links").content.decode("utf-8-sig").splitlines()
        rows = list(csv.DictReader(sheet))
        names = [(row["name"], row["id"]) for row in rows]
        assert names == [("'=Sam", "03"), ("Kim Lee", "01"), ("Kim Lee (2)", "02")]
        assert rows[0]["link"].startswith("https://snake.example.org/enter#")
        league.enter(rows[0]["link"])
        assert "Sam" not in organiser.post("/organiser/links").text
        assert "<strong>prize</strong> &lt;script&gt;" in organiser.get("/rules").text

        second = command("league", league.folder, "--game=sneks", "--port=0", *SETTINGS)
        assert second.returncode == 2 and "running in" in second.stderr


def test_other_rules_are_refused_unless_asked_for(tmp_path):
    database = Database(tmp_path)
    home.keep_rules(database, Rules("sneks", {"turn_limit": 9}, {}, None), False)
    database.change("INSERT INTO records VALUES (1, x'')")
    home.keep_rules(database, Rules("sneks", {"turn_limit": "9"}, {}, None), False)
    other = Rules("sneks", {}, {"memory": 100}, None)
    with pytest.raises(InputError, match=r"changed: turn_limit, limit memory.*--new-rules"):
        home.keep_rules(database, other, False)
    assert database.rows("SELECT * FROM records")
    home.keep_rules(database, other, True)
    assert not database.rows("SELECT * FROM records")


@pytest.mark.parametrize(
    ("is_old", "changes", "best"),
    [(True, {}, 2), (False, {}, 4), (False, {"score_weights": {"length": 1}}, 2)],
)
def test_only_a_new_league_weighs_length_more(tmp_path, is_old, changes, best):
    database = Database(tmp_path)
    if is_old:
        stored = Rules("sneks", {}, {}, None).identity()
        database.set("rules", {name: stored[name] for name in stored if "weights" not in name})
    for _ in ("start", "restart"):
        rules = Rules("sneks", changes, {}, None)
        rules.add_league_settings(database.get("rules"))
        home.keep_rules(database, rules, False)
        assert rules.score_range(5) == (0, best)


def test_it_takes_only_a_folder_of_its_own(tmp_path):
    write(tmp_path, {"mine/notes.txt": "", "damaged/league.sqlite": "not a database" * 9})
    with pytest.raises(InputError, match="holds something else"), home.holding(tmp_path / "mine"):
        pass
    with pytest.raises(InputError, match="is damaged"):
        Database(tmp_path / "damaged")
    Database(tmp_path).change("PRAGMA user_version = 3")
    with pytest.raises(InputError, match="upgrade Snakery"):
        Database(tmp_path)


def test_it_refuses_a_folder_that_bots_could_read(tmp_path, monkeypatch):
    (folder := tmp_path / "site-packages" / "league").mkdir(parents=True)
    monkeypatch.setattr(sys, "path", [*sys.path, str(folder.parent)])
    end_all_workers()
    with pytest.raises(InputError, match="Bots could read"):
        home.check_out_of_reach(Database(folder), Rules("sneks", {}, {}, None))


def test_it_refuses_to_start_without_every_guard(tmp_path, monkeypatch):
    from snakery.cli.league import league

    monkeypatch.setattr(confined, "missing_guards", lambda: ["read and change your files"])
    with pytest.raises(InputError, match=r"could read and change your files.*WSL2.*virtual"):
        league(tmp_path / "league", "sneks")
    assert not (tmp_path / "league").exists()


def test_it_says_who_can_reach_it():
    assert "Only this machine" in Address(None, 80, None).reach()
    assert "Anyone who can connect to port 80" in Address("0.0.0.0", 80, None).reach()
    for listen, url in (("everyone", None), (None, "snake.example.org"), (None, "https://a/b")):
        with pytest.raises(InputError, match="takes"):
            Address(listen, 80, url)
