"""A league takes any game."""

import re
import threading

import pytest
from leagues import League, wait_for, words
from support import GAMES, ROOT, SETUPS, bot

from snakery.league import practice, quotas
from snakery.league.comparison import compare
from snakery.league.database import Database
from snakery.league.ladder.loop import Ladder
from snakery.league.ladder.standings import load_rows
from snakery.league.manual import manual_for
from snakery.league.members import Members
from snakery.league.playing import Contestant
from snakery.league.rules import Rules
from snakery.league.submissions import Submissions
from snakery.parallel.local import ThreadPool
from snakery.players.sandbox.launcher import fork_server


def rules_of(game):
    settings = {name: value for name, value in SETUPS[game].items() if name != "players"}
    return Rules(game, settings, {}, None)


def tried(rules, code):
    with fork_server():
        bot = Contestant("Ada", rules.starter.with_code(code))
        return practice.try_out(rules, practice.Practice([bot], 1))[0]


@pytest.mark.parametrize("game", GAMES)
def test_each_game_has_its_manual_and_a_starter_that_plays(game):
    rules = rules_of(game)
    manual = manual_for(rules, "")
    assert len(manual.titles) >= 2 and ".md" not in manual.html
    report = tried(rules, rules.starter.code)
    assert not report.outcome.faults and (len(report.placings) == 1) == rules.runner.solo


@pytest.mark.parametrize("game", ["classic", "serpent", "battlesnake"])
def test_on_a_ladder_and_in_a_comparison_a_failing_bot_comes_last(game, tmp_path):
    rules, database = rules_of(game), Database(tmp_path)
    starter = rules.starter
    fails = "assert game_state['turn'] < 2" if game == "battlesnake" else "assert view.ticks < 2"
    failing = re.sub(r'(def move.*\n( +)""".*\n)', rf"\1\2{fails}\n", starter.code)
    bots = [Contestant("sound", starter), Contestant("failing", starter.with_code(failing))]
    for name, files, *_ in bots:
        version, _ = Submissions(database).submit(Members(database).add_student(name), files)
        Submissions(database).record_trial(version, None)

    def has_played_enough():
        return all(row.games >= 20 for row in load_rows(database, [1, 2]))

    with fork_server(), ThreadPool((rules,), 1) as pool:
        Ladder(database, rules, pool).run(has_played_enough)
        *_, (verdict, _) = compare(pool, rules, bots, 1, "Ada", threading.Event())
    rows = load_rows(database, [1, 2])
    assert [(row.rank, row.faults > 0) for row in rows] == [(1, False), (2, True)]
    assert [player.name for player in verdict.players] == ["sound", "failing"]


def test_a_missed_move_shows_its_line():
    (fault,) = tried(rules_of("battlesnake"), "def move(game_state):\n    1 / 0").outcome.faults
    assert (fault.file, fault.line) == ("main.py", 2)


def test_a_bot_that_keeps_a_practice_game_waiting_is_stopped_with_no_fault(monkeypatch):
    monkeypatch.setattr(quotas, "PRACTICE_SECONDS", 0.1)
    report = tried(rules_of("sneks"), bot("time.sleep(0.04)", "return 'up'", top="import time"))
    assert report.is_cut_short and not report.faults


def test_a_custom_mode_on_a_cluster(tmp_path):
    distributed = pytest.importorskip("distributed")
    game = f"{ROOT / 'examples' / 'minefield.py'}:Minefield"
    with (
        distributed.LocalCluster(
            n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ) as cluster,
        League(
            tmp_path / "league",
            *("--cluster", cluster.scheduler_address, "--set=turn_limit=20"),
            game=game,
        ) as league,
    ):
        ada, organiser = league.student("Ada", bot()), league.organiser()
        assert "Place" in ada.post("/bot/try", data={"code": bot()}).text
        wait_for(ada, "/bot/status", "is in place 1 of 1")
        organiser.post("/players/1/name", data={"name": "Countess"})
        assert "Countess" in ada.get("/games/1").text
        organiser.post("/finals", data={"games": "1"})
        wait_for(organiser, "/organiser/finals", "is finished")
        assert f"snakery run {game}" in words(organiser.get("/organiser/finals"))


def test_an_agent_that_cannot_play_this_board_is_kept_off_the_ladder(tmp_path):
    with League(tmp_path / "league", game="classic") as league:
        refusal = league.organiser().post("/organiser/agents", data={"agent": "ppo"})
        assert refusal.status_code == 400 and "set width=10 and height=10" in words(refusal)
