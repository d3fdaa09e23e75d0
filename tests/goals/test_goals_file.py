"""Goals files, as teachers type them."""

import json
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ROOT, write

import snakery
from snakery.errors import InputError
from snakery.goals import read_course
from snakery.goals.goals_file import GOAL_KEYS, copy_course
from snakery.rules.classic.spec import Classic
from snakery.rules.symmetry import SYMMETRIES

GOAL = '[[goal]]\nname = "Live"\n'
TICKS = 'measure = "ticks"\nat_least = 5\n'
CORNER = ". . . .\n. . . @\n. r r >\n"
TRAP = "import pathlib; pathlib.Path(__file__).with_name('ran').touch()\nclass Own: pass\n"


def read(folder, text, game="classic", **options):
    write(folder, {"goals.toml": f"game = '{game}'\n{text}", "corner.txt": CORNER})
    return read_course(folder / "goals.toml", **options)


@pytest.mark.parametrize(
    "lines, told",
    [
        ("at_least = 5", "no `measure`: give one of score, length, ticks, won"),
        ('measure = "tick"\nat_least = 5', "Did you mean 'ticks'"),
        ('measure = "ticks"', "add at_least or at_most"),
        (TICKS + "at_most = 9", "keep one"),
        (TICKS + "pionts = 3", "Did you mean 'points'"),
        (TICKS + "points = 'ten'", "points must be a number"),
        (TICKS + "points = nan", "out of range"),
        (TICKS + "games = 0", "out of range"),
        (TICKS + "settings = { max_ticks = 4 }", "No bot can meet it"),
        (TICKS + "settings = { widht = 4 }", "Did you mean 'width'"),
        (TICKS + "opponents = ['greedy']", "takes 0 opponents, not 1"),
        (TICKS + "position = 'lost.txt'", "no file 'lost.txt' beside"),
        (TICKS + "due = '3/4/2030'", "due = 2030-03-31"),
        (TICKS + "starter = 'a.py'", "move it above the first goal"),
        ('measure = "won"\nat_least = 60', "0.6 for 60%"),
        ("moves = ['up']", "add position"),
        ("position = 'corner.txt'\nmoves = ['upp']", "Did you mean 'up'"),
        ("position = 'corner.txt'\nmoves = ['up']\n" + TICKS, "leave out `measure`"),
    ],
)
def test_a_mistake_names_its_goal_and_the_fix(tmp_path, lines, told):
    with pytest.raises(InputError, match=r"goals.toml, goal 1 \('Live'\): .*" + told):
        read(tmp_path, GOAL + lines)


VALUES = ["1", "-1", "0.5", "inf", "true", "''", "'x'", "'up'", "[]", "[1]", "[['x']]", "{}"]
VALUES += ["{ a = 1 }", "2030-01-01", "10:00:00", "'corner.txt'", "'greedy:x'", '"\\u0000"']


@settings(max_examples=150)
@given(st.dictionaries(st.sampled_from(GOAL_KEYS), st.sampled_from(VALUES), max_size=2))
def test_any_value_is_read_or_refused_in_one_line(tmp_path_factory, changes):
    keys = {"name": "'a'", "measure": "'ticks'", "at_least": "1"} | changes
    text = "[[goal]]\n" + "\n".join(f"{key} = {value}" for key, value in keys.items())
    try:
        assert read(tmp_path_factory.mktemp("any"), text, "battlesnake").goals[0].task
    except InputError as error:
        assert "goal 1" in str(error) and "\n" not in str(error)


def test_a_file_from_windows_reads_like_a_clean_one(tmp_path):
    clean = read(tmp_path, GOAL + TICKS + "turned = false\nposition = 'corner.txt'").goals[0]
    typed = "\ufeffGame = 'Classic'\n[[Goal]]\nName = 'Live'\nMeasure = 'Ticks'\nat-least = '5'\n"
    typed += "turned = False\nposition = '.\\corner.txt'"
    write(tmp_path, {"typed.toml": typed.replace("\n", "\r\n")})
    assert read_course(tmp_path / "typed.toml").goals[0].fingerprint() == clean.fingerprint()


def test_due_dates_have_a_zone_and_a_day_lasts_to_its_end(tmp_path):
    def due(text):
        return read(tmp_path, f"{GOAL}{TICKS}due = {text}").goals[0].due

    assert (
        due("2030-03-31") == due("'2030-03-31'") == datetime(2030, 3, 31, 23, 59, 59).astimezone()
    )
    assert due("2030-03-31T17:00:00+02:00") == datetime(2030, 3, 31, 15, tzinfo=UTC)


@pytest.mark.parametrize(
    "game, opponent",
    [("own.py:Own", "greedy"), *(("sneks", one) for one in ("own.py:Own", "a=own.py:Own", "."))],
)
def test_a_file_without_trust_runs_no_code(tmp_path, monkeypatch, game, opponent):
    write(tmp_path, {"own.py": TRAP})
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="add --trust"):
        read(tmp_path, f"{GOAL}{TICKS}opponents = ['{opponent}']", game)
    assert not (tmp_path / "ran").exists()


def test_a_copy_is_the_same_course_and_overwrites_nothing(tmp_path):
    course = read_course("sneks")
    copied = read_course(copy_course(course, tmp_path / "mine"))
    assert [one.fingerprint() for one in copied.goals] == [g.fingerprint() for g in course.goals]
    with pytest.raises(InputError, match=r"already holds goals\.toml"):
        copy_course(course, tmp_path / "mine")


def test_a_game_names_its_course_and_a_variant_inherits_none(tmp_path):
    write(tmp_path, {"own.toml": f"starter = 'first.py'\n{GOAL}{TICKS}", "first.py": "# Mine"})
    own = type("Own", (Classic,), {"name": "own", "course": tmp_path / "own.toml"})
    course = read_course(own())
    assert (course.spec.name, course.starter) == ("own", "# Mine")
    for game in ("space", f"{ROOT}/examples/minefield.py:Minefield"):
        with pytest.raises(InputError, match="has no course"):
            read_course(game)


@pytest.mark.parametrize(
    "name, changes",
    [
        ("classic", {"width": 7, "height": 5, "start_length": 9, "wrap": True}),
        ("battlesnake", {"players": 2, "width": 9, "height": 7}),
        ("sneks", {"players": 2, "world": {"rows": 6, "columns": 9, "food_count": 3}}),
    ],
)
def test_a_turned_position_is_the_same_picture_turned(name, changes):
    game = snakery.make(name, seed=1, **changes)
    game.play_codes([game.safe_moves(seat)[0] for seat in range(game.seats)])
    spec, size = game.spec, (game.width, game.height)
    start = spec.settings({"position": game.position()})

    def points(one):
        figures = one.frame().figures
        return [{(cell % one.width, cell // one.width) for cell in f.cells} for f in figures]

    for symmetry in SYMMETRIES:
        text = type(spec).turn_position(start, symmetry)
        turned = spec.new(spec.settings({"position": json.loads(text)}), 0)
        moved = [{symmetry.point(point, size) for point in one} for one in points(game)]
        assert points(turned) == moved
