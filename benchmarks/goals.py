"""The built-in courses: python benchmarks/goals.py steps|class [GAME...]

steps  Whether each goal is met by its reference bot, and missed by the one before, on new seeds.
class  How long `snakery grade` takes for a class of mixed strength.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import psutil
from harness import HERE, SNAKERY, row, table

from snakery.goals import check, new_secret, read_course
from snakery.players.handins import Finder
from snakery.players.resolve import resolve_players
from snakery.players.sandbox.launcher import fork_server

sys.path.insert(0, str(HERE.parent / "tests"))
from reference_bots import GAMES, write_reference

FAULTS = {10: "1 / 0", 30: "while True: pass"}
"""One student in so many has this line in every move."""


def cpu_seconds():
    """Those of this process and all that it started, whether or not they have ended."""
    total = 0.0
    for process in (own := psutil.Process(), *own.children(recursive=True)):
        try:
            total += sum(process.cpu_times()[:4])
        except psutil.NoSuchProcess:
            continue
    return total


def steps(game, folder, sets, numbers):
    course, seeds = read_course(game), [new_secret() for _ in range(sets)]
    table(game, "Its bot meets it", "The bot before misses it", "Median CPU seconds of a check")
    with closing(Finder(course.spec)) as finder, fork_server():
        folders = [write_reference(game, n, folder / f"b{n}") for n in range(len(course.goals) + 1)]
        bots = [resolve_players([one], course.spec, finder)[0] for one in folders]
        for number in numbers or range(1, len(bots)):
            goal, before, own = course.goals[number - 1], bots[number - 1], bots[number]
            (met, own_time), (passed, time_before) = (timed(goal, b, seeds) for b in (own, before))
            counts = f"{met} of {sets}", f"{sets - passed} of {sets}"
            row(goal.name, *counts, f"{own_time:.2f} and {time_before:.2f}")


def timed(goal, bot, seeds):
    met, seconds = 0, []
    for seed in seeds:
        began = cpu_seconds()
        met += check(goal, bot, seed).met
        seconds.append(cpu_seconds() - began)
    return met, statistics.median(seconds)


def whole_class(game, folder, students):
    goals = len(read_course(game).goals)
    for number in range(1, students + 1):
        own = write_reference(game, number % (goals + 1), folder / f"student{number:03}")
        lines = [line for every, line in FAULTS.items() if number % every == every // 2]
        if lines and number % (goals + 1):
            with (own / "ideas.py").open("a") as file:
                file.write(f"def broken(_):\n    {lines[-1]}\nBOTS = [broken] * {goals}\n")
    command = [*SNAKERY, "grade", game, folder, "--json", "--seed", str(new_secret())]
    began = time.perf_counter()
    done = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    seconds, players = time.perf_counter() - began, json.loads(done.stdout)["players"]
    points = [player["points"] for player in players]
    row(game, len(players), f"{min(points)} to {max(points)}", f"{seconds:.0f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["steps", "class"])
    parser.add_argument("games", nargs="*", default=GAMES)
    parser.add_argument("--sets", type=int, default=20)
    parser.add_argument("--goal", type=int, action="append", help="Only this one, counted from 1.")
    parser.add_argument("--students", type=int, default=120)
    asked = parser.parse_args()
    if asked.what == "class":
        table("Course", "Students", "Points", "Wall seconds")
    for name in asked.games:
        with tempfile.TemporaryDirectory() as scratch:
            if asked.what == "steps":
                steps(name, Path(scratch), asked.sets, asked.goal)
            else:
                whole_class(name, Path(scratch), asked.students)
