"""The ladder's choices and sums, with made-up scores that go through the real store."""

import random
from collections import Counter

import numpy as np
import pytest
from scipy.stats import spearmanr

from snakery.arena.match import Outcome
from snakery.bots.faults import Fault
from snakery.league.bot_files import BotFiles
from snakery.league.database import Database
from snakery.league.ladder import game_log, scoreboard
from snakery.league.ladder.matchmaking import FIRST_GAMES, allowed_to_play, deal_round
from snakery.league.ladder.records import WINDOW
from snakery.league.ladder.standings import load_rows
from snakery.league.members import Members
from snakery.league.playing import Played
from snakery.league.rules import Rules
from snakery.league.submissions import Submissions
from snakery.rules.standing import Standing
from snakery.stats import clearly_better


class Simulation:
    def __init__(self, folder, strengths):
        self.database, self.chance = Database(folder), random.Random(0)
        self.strengths, self.seconds = dict(enumerate(strengths, 1)), Counter()
        self.board = scoreboard.Scoreboard(self.database, Rules("sneks", {}, {}, None))
        for player in self.strengths:
            Members(self.database).add_student(f"s{player}")
            self.submit(player)

    def submit(self, player):
        code = str(self.chance.random()).encode()
        submissions = Submissions(self.database)
        version, _ = submissions.submit(player, BotFiles("a.py", {"a.py": code}))
        submissions.record_trial(version, None)
        self.board.catch_up()
        self.board.add_trial(self.board.contenders[player], None)

    def play(self, rounds, boards=2):
        """Return how many games each player had."""
        games = Counter()
        for _ in range(rounds):
            for table in deal_round(
                allowed_to_play(self.board.playing(), self.chance), 4, boards, self.chance
            ):
                players = [one.version.player for one in table]
                scores = [self.chance.gauss(self.strengths[player], 1) for player in players]
                outcomes = [Outcome(Standing("limit", False, {"score": s})) for s in scores]
                waited = [self.seconds[player] for player in players]
                self.board.add_game(table, Played(outcomes, bytes(500), {}, waited))
                games.update(players)
        self.board.publish()
        return games

    def rows(self):
        latest = Submissions(self.database).latest()
        return load_rows(self.database, [latest[player].id for player in self.strengths])


def test_it_orders_a_class_and_its_ranges_hold_the_truth(tmp_path):
    league = Simulation(tmp_path, [-0.15 * place for place in range(20)])
    league.play(500)
    rows = league.rows()
    assert spearmanr(range(20), [row.rank for row in rows]).statistic > 0.98
    assert all(row.places[0] <= place <= row.places[1] for place, row in enumerate(rows, 1))
    assert np.mean([row.places[1] - row.places[0] for row in rows]) < 7


def test_a_new_version_goes_first_and_blurs_nobody_elses_place(tmp_path):
    league = Simulation(tmp_path, [-2 * place for place in range(20)])
    league.play(200)
    league.submit(10)
    assert league.play(1)[10] == 1 and league.rows()[9].place == ""
    assert league.play(FIRST_GAMES - 1)[10] == FIRST_GAMES - 1
    assert [row.place for row in league.rows()[:3]] == ["1", "2", "3"]
    (earlier,) = load_rows(league.database, [10])
    assert (earlier.place, earlier.out_of) == ("10", 20)


def test_games_against_a_smaller_field_stop_counting(tmp_path):
    league = Simulation(tmp_path, [5, 5])
    league.play(WINDOW)
    for player in range(3, 9):
        Members(league.database).add_student(f"s{player}")
        league.submit(player)
    league.strengths = dict.fromkeys(range(1, 9), 0)
    league.play(0)
    assert league.rows()[0].rank
    league.play(50)
    assert all(abs(row.score) < 0.5 for row in league.rows())


def test_those_who_are_tied_play_more(tmp_path):
    league = Simulation(tmp_path, [0] * 10 + [-3 * place for place in range(1, 11)])
    league.play(100)
    games = league.play(200)
    assert min(games[n] for n in range(1, 11)) > max(games[n] for n in range(11, 21)) > 0


def test_on_a_cluster_a_slow_bot_gets_no_more_time_by_resubmitting(tmp_path):
    league = Simulation(tmp_path, [0] * 4)
    league.seconds[1] = 50
    games = league.play(200)
    for _ in range(10):
        league.submit(1)
        games += league.play(20)
    assert 1 <= games[1] <= 9 and games[2] == 400


def test_it_rests_once_every_counted_game_is_against_todays_field(tmp_path):
    league = Simulation(tmp_path, [0] * 4)
    league.play(WINDOW - 1)
    assert not league.board.is_settled()
    league.play(1)
    assert league.board.is_settled()
    league.submit(1)
    assert not league.board.is_settled()


def test_its_store_stops_growing(tmp_path, monkeypatch):
    monkeypatch.setattr(scoreboard, "SHOW_ANY_SECONDS", -1)
    league, pages = Simulation(tmp_path, [0] * 8), []
    for _ in range(16):
        league.play(100)
        pages.append(league.database.value("PRAGMA page_count"))
    assert pages[-1] < 1.1 * pages[7]
    kept = league.database.value("SELECT count(*) FROM games")
    assert game_log.LATEST_GAMES <= kept < 2 * game_log.LATEST_GAMES


@pytest.mark.parametrize("games", [(400, 400, 400), (6, 30, 400)])
def test_equal_players_with_unequal_games_are_seldom_told_apart(games):
    chance, wrong = np.random.default_rng(0), 0
    for _ in range(200):
        scores = chance.exponential(size=(9, 400))
        for row, count in zip(scores, games * 3, strict=True):
            row[count:] = np.nan
        wrong += clearly_better(scores).any()
    assert wrong <= 15


def add_game(league, standings, fault=None):
    """The fault is the first player's."""
    outcomes = [Outcome(one, None if seat else fault) for seat, one in enumerate(standings)]
    played = Played(outcomes, bytes(500), {}, [0] * len(outcomes))
    league.board.add_game(league.board.playing(), played)


def test_a_quick_win_breaks_a_tie_and_is_not_shown(tmp_path):
    league = Simulation(tmp_path, [0, 0])
    for _ in range(20):
        add_game(league, [Standing("won", True, {"score": 100, "ticks": n}) for n in (9, 4)])
    league.board.publish()
    assert [(row.place, row.score) for row in league.rows()] == [("2", 100), ("1", 100)]


def test_the_first_game_of_each_fault_stays_while_pages_lead_to_it(tmp_path, monkeypatch):
    monkeypatch.setattr(scoreboard, "SHOW_ANY_SECONDS", -1)
    monkeypatch.setattr(game_log, "LATEST_GAMES", 5)
    league, board = Simulation(tmp_path, [0, 0]), [Standing("limit", False, {"score": 1})] * 2
    log, version = game_log.GameLog(league.database), league.board.contenders[1].version

    def fail_at(*lines):
        for line in lines:
            add_game(league, board, line and Fault("exception", "", "", "a.py", line, tick=3))
        league.board.save()

    fail_at(None, None, 7, *[8] * 200)
    assert [fault.game for fault in league.board.contenders[1].record.faults] == [3, 4]
    assert log.first_faults(version) == {3, 4} and log.part(3, 1).faults[0].line == 7
    assert not log.replay(5)
    for _ in range(game_log.LINKED_VERSIONS):
        assert log.first_faults(version)
        league.submit(1)
    fail_at(*[None] * game_log.PRUNE_EVERY)
    assert not log.first_faults(version) and not log.replay(3)
