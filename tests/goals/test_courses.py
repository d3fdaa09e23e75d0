"""The built-in courses, on one set of seeds. benchmarks/goals.py tries twenty."""

import ast
import re
import textwrap
from contextlib import closing

import pytest
from reference_bots import GAMES, write_reference
from support import write

from snakery import InputError
from snakery.goals import Grading, check, read_course
from snakery.players.handins import Finder
from snakery.players.resolve import resolve_players
from snakery.players.sandbox.launcher import fork_server
from snakery.post_mortem.what_if import after_move, straight_on, survives

SEED = 2718


@pytest.fixture(scope="module", params=GAMES)
def course(request):
    return read_course(request.param)


@pytest.fixture
def player(course):
    with closing(Finder(course.spec)) as finder, fork_server():
        yield lambda path: resolve_players([path], course.spec, finder)[0]


def test_each_goal_takes_one_more_idea_and_one_bot_can_meet_them_all(course, player, tmp_path):
    assert 8 <= len(course.goals) <= 12 and course.points == 100
    numbers = range(len(course.goals) + 1)
    bots = [player(write_reference(course.spec.name, n, tmp_path / f"b{n}")) for n in numbers]
    for goal, before, own in zip(course.goals, bots, bots[1:], strict=False):
        assert not check(goal, before, SEED).met, goal.name
        for bot in {own.name: own, bots[-1].name: bots[-1]}.values():
            assert check(goal, bot, SEED).met, (goal.name, bot.name)


def test_the_first_two_hints_are_enough(course, player, tmp_path):
    source = course.starter
    for number, goal in enumerate(course.goals[:2]):
        code = textwrap.dedent("\n".join(re.findall("(?m)^    .*", goal.hint))) + "\n"
        replaced = re.search("in place of `(.*?)`", goal.hint)
        place = rf"{re.escape(replaced[1])}\n" if replaced else "(?=return )"
        found = re.search(rf"(?m)^( +){place}", source)
        kept = "" if replaced else found[1]
        source = source.replace(found[0] + "return " * (not replaced), "\0", 1)
        source = source.replace(
            "\0", textwrap.indent(code, found[1]) + kept + "return " * bool(kept)
        )
        write(tmp_path, {f"step{number}/{course.spec.starter_name}": source})
        bot = player(tmp_path / f"step{number}")
        assert all(check(one, bot, SEED).met for one in course.goals[: number + 1])


def test_the_starter_is_plain_and_meets_no_goal(course, player, tmp_path):
    hard = ast.comprehension, ast.Lambda, ast.keyword
    assert not any(isinstance(node, hard) for node in ast.walk(ast.parse(course.starter)))
    starter = player(write_reference(course.spec.name, 0, tmp_path / "starter"))
    verdicts = [check(goal, starter, SEED) for goal in course.goals]
    assert not any(one.met or one.failed for one in verdicts)


def can_last(game, seat, code, ticks):
    if not survives(game, seat, straight_on(game), code):
        return False
    later = after_move(game, seat, straight_on(game), code)
    return ticks == 1 or any(can_last(later, seat, one, ticks - 1) for one in range(4))


def test_in_a_trap_only_the_right_move_lasts_however_it_is_turned(course):
    traps = [goal for goal in course.goals if re.search("dead ends|space|tail", goal.name)]
    assert traps and all(len(goal.starts) == 16 for goal in traps)
    for runner, seat, right, *_ in (start for goal in traps for start in goal.starts):
        game = course.spec.new(runner.settings, 0)
        lasting = [code for code in game.safe_moves(seat) if can_last(game, seat, code, 12)]
        assert lasting == [course.spec.move_codes[word] for word in right]


@pytest.mark.parametrize(
    ("game", "player", "points"),
    [("classic", "floodfill", 20), ("battlesnake", "greedy", 10), ("sneks", "random", 30)],
)
def test_a_benchmark_gives_the_points_that_people_have_quoted(game, player, points):
    course = read_course(f"{game}-Benchmark")
    with Grading(course, [player], seed=1, jobs=1) as grading:
        assert (grading.mark().players[0].points, course.points) == (points, 100)


def test_a_game_with_no_benchmark_is_told_those_that_exist():
    with pytest.raises(InputError, match="sneks-benchmark"):
        read_course("space-benchmark")
