"""Which goals a league has, and which version earns their points."""

from contextlib import closing
from datetime import datetime

import pytest

from snakery.errors import InputError
from snakery.goals import Verdict
from snakery.league import goal_games, quotas
from snakery.league.activity import Activities
from snakery.league.bot_files import BotFiles
from snakery.league.course import SECRET_SEED, choose_course, keep_course
from snakery.league.database import Database
from snakery.league.enrolment import Enrolment
from snakery.league.erasure import Erasure
from snakery.league.gradebook import Gradebooks, RosterFile
from snakery.league.marks import Marks
from snakery.league.members import Members
from snakery.league.rules import Rules
from snakery.league.submissions import DAY, Submissions
from snakery.league.teams import Teams
from snakery.players.sandbox.launcher import fork_server

DUE = datetime(2020, 3, 1, 12).timestamp()
GOALS = """game = "classic"
[[goal]]
name = "Early"
points = 3
measure = "ticks"
at_least = 5
due = 2020-03-01 12:00:00
[[goal]]
name = "Open"
points = 7
measure = "score"
at_least = 2
settings = { width = 6, height = 6, max_ticks = 30 }
"""
ROSTER = b"Name,Id,Team\nAda Byron,01,\nBob Ash,02,Pair\nCy Oak,03,Pair\n"
ADA, BOB, CY = 1, 2, 3


class Unit:
    def __init__(self, folder):
        self.database, self.file = Database(folder), folder / "goals.toml"
        self.submissions, self.gradebooks = Submissions(self.database), Gradebooks(self.database)
        self.file.write_text(GOALS)

    def start(self, goals=None, game="classic", changes=None, limits=None):
        self.rules = Rules(game, changes or {}, limits or {}, None)
        source = choose_course(self.database, self.rules, goals and str(goals), False)
        self.marks = Marks(self.database, self.rules)
        return " ".join(keep_course(self.database, self.rules, source))

    def enrol(self, content):
        self.gradebooks.keep_if_new(roster := RosterFile("class.csv", content))
        Enrolment(self.database).offer(roster.listed())

    def submit(self, player, days, *met, code=None):
        """A version that arrives so many days after the due date, and meets these goals."""
        files = BotFiles("bot.py", {"bot.py": (code or f"# {days}").encode()})
        version = self.submissions.submit(player, files)[0]._replace(time=DUE + days * DAY)
        self.database.change("UPDATE versions SET time = ? WHERE id = ?", version.time, version.id)
        self.submissions.record_trial(version, None)
        for goal, is_met in enumerate(met):
            self.marks.record(version, goal, Verdict(met=is_met, value=0, games=1))
        return version

    def states(self, player):
        return " ".join(mark.state for mark in self.marks.progress(player).marks)


@pytest.fixture
def new(tmp_path):
    with closing((unit := Unit(tmp_path)).database):
        yield unit


@pytest.fixture
def unit(new):
    new.start(new.file)
    new.enrol(ROSTER.replace(b"Pair", b""))
    return new


def test_a_new_league_takes_its_games_course_and_first_lesson(new):
    told = new.start(changes={"width": 30})
    assert "from the course of classic" in told and "their own settings" in told
    assert "move = view.heading" in new.rules.starter.code
    assert new.rules.goals[0].starts[0].runner.settings.width != 30
    new.rules.own_starter = "# Mine\r\n"
    assert new.rules.starter.code == "# Mine\n"


def test_a_game_with_no_course_has_no_goals(new):
    assert "It has no goals" in new.start(game="serpent") and not new.rules.goals


def test_the_choice_of_goals_and_the_secret_last(unit):
    seed = unit.database.get(SECRET_SEED)
    assert "2 goals" in unit.start()
    unit.start("none")
    assert "no goals" in unit.start() and unit.database.get(SECRET_SEED) == seed


def test_goals_that_do_not_fit_are_refused_and_change_nothing(unit):
    with pytest.raises(InputError, match="for sneks, not for classic"):
        unit.start("sneks")
    unit.file.unlink()
    with pytest.raises(InputError, match=r"goals\.toml.*add --goals"):
        unit.start()


def test_a_bot_that_is_too_slow_for_a_check_is_still_marked_in_full(unit, monkeypatch):
    monkeypatch.setattr(quotas, "CHECK_SECONDS", 0)
    bot = unit.rules.starter
    bot = bot.with_code(bot.code.replace("view.heading", "view.toward(view.food[0])"))
    with fork_server():
        report, page = goal_games.check(unit.rules, goal_games.Attempt("Ada", bot, 1, False))
        assert report.verdict is None and page is None
        assert goal_games.mark(unit.rules, (bot, 1, 7)).met


def test_the_last_version_counts_and_a_due_date_fixes_the_points(unit):
    assert unit.states(ADA) == "untried untried"
    unit.submit(ADA, -2, False, True)
    unit.submit(ADA, 0, True, True)
    unit.submit(ADA, 1, False, False)
    unit.submit(BOB, -1, False, False)
    unit.submit(BOB, 1 / DAY, True, True)
    assert (unit.states(ADA), unit.states(BOB)) == ("met missed", "late met")
    assert [unit.marks.progress(one).points for one in (ADA, BOB)] == [3, 7]


def test_an_extension_is_one_players_and_never_costs_points(unit):
    unit.submit(ADA, -1, True, True)
    unit.submit(ADA, 1, False, True)
    unit.submit(BOB, 1, True, True)
    unit.submissions.extend(ADA, 2 * DAY)
    assert (unit.states(ADA), unit.states(BOB)) == ("met met", "late met")
    unit.submissions.extend(BOB, 2 * DAY)
    assert unit.states(BOB) == "met met"


def test_a_chosen_version_counts_until_the_next_and_for_good_once_it_is_due(unit):
    first, _ = unit.submit(ADA, -2, True, True), unit.submit(ADA, -1, False, False)
    unit.submissions.choose(first)
    assert unit.states(ADA) == "met met" and unit.submissions.latest()[ADA] == first
    again = unit.submit(ADA, 1, False, False, code="# -1")
    assert unit.states(ADA) == "met missed" and unit.submissions.latest()[ADA] == again


def test_only_a_goal_whose_games_have_changed_is_marked_again(unit):
    unit.submit(ADA, 1, True, True)
    edited = GOALS.replace("Early", "First").replace("2020-", "2021-").replace("= 3", "= 4")
    unit.file.write_text(edited.replace("at_least = 2", "at_least = 3"))
    assert unit.start().endswith("will be marked: Open.")
    assert unit.states(ADA) == "met marking" and unit.marks.progress(ADA).points == 4
    content, notes = unit.gradebooks.filled(unit.marks, "", 0)
    assert b"Ada Byron,01,,\n" in content and "Still being marked" in notes[1]
    unit.file.write_text(GOALS)
    unit.start()
    assert unit.states(ADA) == "late met"
    unit.start(limits={"move": 0.5})
    assert unit.states(ADA) == "marking marking"


def test_a_team_keeps_what_was_earned_before_it_and_each_member_gets_it(unit):
    unit.submit(BOB, -1, True, False)
    unit.submit(CY, -0.5, False, True)
    unit.enrol(ROSTER)
    team = unit.database.value("SELECT team FROM players WHERE id = ?", BOB)
    for mark in unit.marks.progress(team).marks:
        for version in mark.unmarked():
            met = mark.number == 2  # The team starts from a copy of Cy's bot.
            unit.marks.record(version, mark.number - 1, Verdict(met=met, value=0, games=1))
    rows = unit.gradebooks.filled(unit.marks, "", 0).content.splitlines()
    assert rows[1:] == [b"Ada Byron,01,,0", b"Bob Ash,02,Pair,10", b"Cy Oak,03,Pair,10"]


def test_erasing_a_student_reaches_their_marks_and_the_rosters_file(unit):
    unit.submissions.choose(unit.submit(ADA, -1, True, True))
    unit.submissions.extend(ADA, DAY)
    Activities(unit.database).note(ADA)
    unit.database.change("INSERT INTO checks VALUES (?, 'a game')", ADA)
    unit.submit(BOB, -1, True, False)
    (erasure := Erasure(unit.database)).request_student(Members(unit.database).get(ADA))
    erasure.carry_out()
    for table in ("verdicts", "choices", "extensions", "activity", "checks"):
        assert not unit.database.rows(f"SELECT * FROM {table} WHERE player = ?", ADA)
    assert unit.gradebooks.roster is None and unit.states(BOB) == "met missed"


def test_a_newer_export_outlasts_a_restart_and_a_bad_one_is_refused(unit):
    unit.gradebooks.keep(newer := RosterFile("new.csv", b"Name,Quiz\nAda Byron,9\n"))
    unit.enrol(ROSTER.replace(b"Pair", b""))
    with pytest.raises(InputError, match="damaged"):
        unit.gradebooks.keep(RosterFile("new.xlsx", b"PK\3\4"))
    assert unit.gradebooks.roster == newer
    with pytest.raises(InputError, match="No final is released"):
        unit.gradebooks.filled(unit.marks, "", 5)


def test_a_chosen_version_and_an_extension_outlast_changes_of_team(unit):
    members, teams = Members(unit.database), Teams(unit.database)
    good, _ = unit.submit(ADA, -2, True, True), unit.submit(ADA, -1, False, False)
    unit.submissions.choose(good)
    unit.submissions.extend(BOB, DAY)
    teams.make("Red", [members.get(ADA), members.get(BOB)])
    ((team, students),) = teams.all()
    early = unit.marks.progress(team.id).marks[0]
    assert good in [one.version for one in early.counted]
    teams.put(students, None)
    assert unit.submissions.extension(ADA) == DAY
