"""The parts of sneks-engine's API that scripts use around a world."""

import dataclasses
import subprocess
import sys

import pytest
from support import bot, write

from snakery.sneks import (
    Bearing,
    BearingManager,
    Cell,
    Config,
    NormalizedScore,
    Score,
    Singleton,
    StaticEntity,
    SwallowOutput,
    World,
    get_custom_snek,
    get_submissions,
    validate,
)

# The calls that the students' project template makes for its two commands.
TEMPLATE_COMMANDS = """
import snakery.sneks; snakery.sneks.install()
import pathlib, sys
from sneks.engine.config.graphics import GraphicsConfig
from sneks.engine.validator import main as validator
from sneks.games.classic import world
from sneks.games.classic.config import ClassicConfig
from submission import submission

folder = str(pathlib.Path(submission.__file__).parent)
status = validator.main(test_path=folder)
graphics = GraphicsConfig(step_delay=0, end_delay=0)
ClassicConfig(registrar_prefix=folder, registrar_submission_sneks=2, graphics=graphics)
world.main()
sys.exit(status)
"""
LOOK = {"name": "rock", "color": (9, 9, 9)}


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [("return UP", 0, "ok   "), ("return 1 / 0", 1, "submission.py:7, tick 0: ZeroDivision")],
)
def test_the_project_templates_commands_work(tmp_path, line, status, words):
    source = bot(line, top="from submission.moves import UP")
    write(tmp_path / "src/submission", {"submission.py": source, "moves.py": "UP = 'up'"})
    command = [sys.executable, "-c", TEMPLATE_COMMANDS]
    run = subprocess.run(command, cwd=tmp_path / "src", capture_output=True, text=True)
    assert run.returncode == status and words in run.stdout, run.stdout + run.stderr
    assert "Mean scores" in run.stdout and "Traceback" not in run.stderr


def test_the_validator_fails_an_empty_folder_and_leaves_the_config_alone(tmp_path, capsys):
    config = Config(turn_limit=7)
    assert validate(tmp_path) == 1 and "No bots" in capsys.readouterr().out
    write(tmp_path, {"submission.py": bot(top="print('hello')")})
    for debug in (True, False):
        assert validate(tmp_path, debug) == 0 and ("hello" in capsys.readouterr().out) == debug
    assert Config() is config


@pytest.mark.parametrize(
    ("folders", "names"),
    [
        ("a/alice a/bob b/carol dee", "a/alice a/bob b/carol dee"),
        ("a/alice a/alice/old a/bob", "a/alice a/bob"),
        ("bob bob/old eve/src/submission eve/build/lib/submission", "bob eve"),
    ],
)
def test_bots_in_groups_all_play(tmp_path, folders, names):
    write(tmp_path, {f"{folder}/submission.py": bot() for folder in folders.split()})
    write(tmp_path, {"zed.py": bot()})
    Config(registrar_prefix=str(tmp_path))
    assert [one.name for one in get_submissions()] == [*names.split(), "zed"]
    assert get_custom_snek(tmp_path / folders.split()[0])[0] == names.split()[0]
    assert get_custom_snek(tmp_path / "nobody") == (None, None)


def test_removing_a_dataclass_entity_removes_that_one():
    @dataclasses.dataclass(kw_only=True)
    class Mine(StaticEntity):
        fuse: int = 3

    world = World(Config())
    first, second = (Mine(**LOOK, initial_position=Cell(x, 0)) for x in (1, 2))
    world.entities += [first, second]
    world.entities.remove(second)
    assert world.get_occupied_cells() == {Cell(1, 0)} and second not in world.entities


@pytest.mark.parametrize(
    "kind", [StaticEntity, dataclasses.dataclass(type("Rock", (StaticEntity,), {}))]
)
def test_an_entity_takes_its_state_as_arguments(kind):
    manager = BearingManager(1, 0)
    rock = kind(**LOOK, initial_position=Cell(0, 0), bearing_manager=manager)
    ended = kind(**LOOK, initial_position=Cell(5, 5), ended=True, ended_this_step=True)
    assert (rock.ended, ended.ended, ended.ended_this_step) == (False, True, True)
    world = World(Config())
    world.register(rock)
    world.perform_step()
    manager.update(Bearing(0, 2))
    world.perform_step()
    assert list(rock.position_cells) == [Cell(1, 2)] and rock.bearing_manager == BearingManager(
        0, 2
    )


def test_scores_are_normalised_from_the_worst_to_the_best():
    worst, best = Score("", 0, 9, 1, 0), Score("", 10, 0, 5, 3)
    scores = [Score("a", 5, n, 2, 3).normalize(min_score=worst, max_score=best) for n in (0, 3, 9)]
    assert [score.crashes for score in scores] == pytest.approx([1, 2 / 3, 0])
    assert (scores[0].age, scores[0].length, scores[0].distance) == (0.5, 0.25, 1)


def test_a_score_is_read_as_a_database_gives_it_back():
    numbers = {"age": "1", "crashes": 2, "length": "3", "distance": "4.5"}
    score = NormalizedScore.from_dict({"name": "ada", **numbers, "raw": numbers, "id": 7})
    assert score == NormalizedScore("ada", 1, 2, 3, 4.5, Score("ada", 1, 2, 3, 4.5))
    assert NormalizedScore.from_dict(dataclasses.asdict(score)) == score


def test_the_utilities(capsys):
    class Only(list, metaclass=Singleton):
        pass

    assert Only([1]) is Only([2]) and Only() == [1]
    for debug in (False, True):
        with SwallowOutput(debug=debug):
            print(debug)
    assert capsys.readouterr().out == "True\n"
