"""What a student is told of their marks, as text, as files, and as Gradescope's results."""

import json
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from snakery.arena.deaths import LAST_LINES, LONGEST_LINE
from snakery.arena.report import file_stem
from snakery.errors import InputError
from snakery.goals.checking import Example
from snakery.goals.course import Course, Goal
from snakery.goals.marking import Marks, PlayerMarks
from snakery.safe_text import printable
from snakery.storage import files
from snakery.storage.output_folder import OutputFolder

MARKS = "marks.json"


def total(course: Course, player: PlayerMarks) -> str:
    met = sum(verdict.met for verdict in player.verdicts)
    text = f"{met} of {len(course.goals)} goals, {player.points:g} of {course.points:g} points."
    return f"{text} {player.fault.with_fix}" if player.fault else text


def advice(goal: Goal, example: Example | None) -> str:
    """The hint of a missed goal, and what went wrong in a practice game."""
    parts = [f"Hint:\n{goal.hint}"] * bool(goal.hint)
    if example:
        parts.append("\n".join(printable(line) for line in _told(example)))
    return printable("\n\n".join(parts), keep="\n")


def _told(example: Example) -> Iterator[str]:
    if not example.falls_short:
        yield "It fell short in the marking games, but in none of the practice games tried."
        return
    yield f"A practice game: {example.summary}"
    yield from (f"  {row}" for row in example.board.splitlines())
    for fault in example.faults:
        yield from (str(fault), *fault.trace.splitlines())
        yield f"Fix: {fault.fix}"
    for death in example.deaths[:1]:
        found = death.post_mortem
        yield from (found.headline, *found.drawing_with_legend(), *found.remarks())
    printed = example.prints.get(example.seat, {}).items()
    lines = [(tick, line) for tick, text in printed for line in text.splitlines()]
    for tick, line in lines[:LAST_LINES] if example.board else lines[-LAST_LINES:]:
        yield f"Printed at tick {tick:,}: {line[:LONGEST_LINE]}"


def report(course: Course, player: PlayerMarks) -> str:
    """A line for each goal, and then advice on each that has an example."""
    lines = []
    for number, (goal, verdict) in enumerate(zip(course.goals, player.verdicts, strict=True), 1):
        state = "met" if verdict.met else "MISSED"
        lines.append(f"{number:>2}. {state:6}  {goal.name}")
        lines.append(f"{'':12}{goal.task} {verdict.explain(goal.target)}")
    parts = ["\n".join(map(printable, lines))]
    for index, example in player.examples.items():
        goal = course.goals[index]
        parts.append(printable(f"Goal {index + 1}: {goal.name}"))
        parts.append(textwrap.indent(advice(goal, example), "    "))
    return "\n\n".join([*parts, printable(f"{player.name}: {total(course, player)}")])


def claim_folder(folder: Path) -> None:
    """Refuse a folder that holds anything but earlier marks."""
    output = OutputFolder(folder)
    if folder.is_dir() and any(folder.iterdir()) and not (folder / MARKS).is_file():
        raise output.refusal("holds other files")
    output.prepare(MARKS)


def write_folder(marks: Marks, folder: Path) -> None:
    """The marks, and for each player a folder that holds nothing of anyone else's."""
    files.write_bytes(folder / MARKS, json.dumps(marks.to_dict(), indent=1).encode())
    for player in marks.players:
        (own := folder / file_stem(player.name)).mkdir(exist_ok=True)
        files.write_bytes(own / "goals.txt", f"{report(marks.course, player)}\n".encode())
        for index, goal in enumerate(marks.course.goals):
            page, replay = (own / f"goal-{index + 1}.{kind}" for kind in ("html", "replay"))
            if example := player.examples.get(index):
                files.write_bytes(page, example.page(f"{goal.name}: a practice game"))
                files.write_bytes(replay, example.replay)
            else:  # An earlier run may have missed this goal.
                page.unlink(missing_ok=True)
                replay.unlink(missing_ok=True)


@contextmanager
def telling_gradescope(path: Path | None) -> Iterator[None]:
    """If nothing can be marked, as when no bot was handed in, the student is told why."""
    try:
        yield
    except InputError as error:
        if path:
            results = {"score": 0, "output": printable(str(error)), "output_format": "text"}
            files.write_bytes(path, json.dumps(results).encode())
        raise


def write_gradescope(course: Course, player: PlayerMarks, path: Path) -> None:
    tests = []
    for index, (goal, verdict) in enumerate(zip(course.goals, player.verdicts, strict=True)):
        output = [f"{goal.task} {verdict.explain(goal.target)}"]
        output += [] if verdict.met else [advice(goal, player.examples.get(index))]
        tests.append(
            {
                "number": str(index + 1),
                "name": goal.name,
                "score": goal.points if verdict.met else 0,
                "max_score": goal.points,
                "status": "passed" if verdict.met else "failed",
                "output": "\n\n".join(output).strip(),
            }
        )
    results = {
        "score": player.points,
        "output": printable(total(course, player)),
        **dict.fromkeys(("output_format", "test_output_format", "test_name_format"), "text"),
        "tests": tests,
    }
    files.write_bytes(path, json.dumps(results, indent=1).encode())
