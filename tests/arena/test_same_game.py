"""One seed is one game in every command, and a fault says how to see it again."""

import re
from contextlib import closing

import pytest
from support import ROOMIEST, bot, command, words_of, write
from terminal import Terminal

from snakery import Replay

UNLUCKY = bot(
    "self.turn += 1",
    "luck = random.random() + numpy.random.rand() + list({'a', 'b', 'c', 'd'}).index('a') / 7",
    "luck += random.Random().random() + numpy.random.default_rng().random()",
    "if self.turn > 1 and luck % 1 < 0.05: raise ValueError(f'luck {luck}')",
    ROOMIEST,
    top="import random, numpy",
)


@pytest.fixture
def folder(tmp_path):
    files = {"class/ada lee/submission.py": UNLUCKY, "class/broken.py": bot("return (")}
    return write(tmp_path, files | {f"class/s{n}/submission.py": bot() for n in range(3)})


def first_failure(output):
    return re.search(r"game (\d+), tick (\d+).*: ValueError: (luck .*)", output).groups()


def printed_command(output, title):
    return words_of(re.search(rf"(?s)ValueError.*?{title}: snakery (.*?)\n", output)[1])


@pytest.mark.parametrize(
    "line",
    [
        "validate class",
        "validate 'class/ada lee' --game space --set turn_limit=99",
        "run sneks class greedy --games 3",
        "run toroidal class --games 3 --seats 2 --set turn_limit=99",
    ],
)
def test_the_printed_commands_repeat_a_failure(folder, line):
    first = command(*words_of(line), cwd=folder).stdout
    failure, again = first_failure(first), printed_command(first, "Again")
    assert first_failure(command(*again, cwd=folder).stdout) == failure
    assert first_failure(command(*again, "--debug", cwd=folder).stdout) == failure

    watch = [*printed_command(first, "Watch"), "--speed", "1000", "--save", "seen.replay"]
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        with closing(Terminal(["snakery", *watch], {})) as terminal:
            terminal.see("Winner|Tie")
            terminal.type("q")
            terminal.see("is out")
            terminal.process.wait(20)
    seen = Replay.load(folder / "seen.replay")
    assert failure[2] in seen.faults[seen.players.index("ada lee")]


def test_a_later_round_is_the_same_game_when_it_is_played_alone(folder):
    line = words_of("run sneks class random greedy --seats 2 --seed 5 --set turn_limit=99")
    command(*line, "--games", 4, "--out", "results", cwd=folder)
    replays = map(Replay.load, (folder / "results" / "replays").glob("00004-*"))
    (stored,) = [replay for replay in replays if "ada lee" in replay.players]
    alone = command(*line, "--round", 4, "--player", "ada lee", cwd=folder).stdout
    number, _, luck = first_failure(alone)
    assert number == "4" and luck in stored.faults[stored.players.index("ada lee")]


def test_a_classmates_file_hides_no_library_from_the_debugger(tmp_path):
    files = {"statistics.py": bot(), "lee.py": bot(top="from statistics import mean")}
    run = command("validate", write(tmp_path, files), "--debug", "--games", 1)
    assert run.returncode == 0 and "2 of 2 passed" in run.stdout
