"""Saving the turning points of lost games as a goals file."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from snakery.agents.built_in import AGENTS
from snakery.arena.turning_points import TurningPoint
from snakery.goals.checking import check
from snakery.goals.course import RIGHT_MOVES, Goal, Target
from snakery.goals.goals_file import FORMAT
from snakery.goals.positions import position_starts
from snakery.players.player import AgentPlayer
from snakery.rules.registry import find_game
from snakery.safe_text import printable
from snakery.storage import files
from snakery.storage.output_folder import OutputFolder

GOALS_FILE = "goals.toml"
EXAMINER = AGENTS["tactician"]


class Lesson(NamedTuple):
    game: int
    point: TurningPoint
    ending: str
    """A sentence that says what came of the move."""


def claim_folder(folder: Path) -> None:
    """Refuse a folder that holds saved goals, since they may have been edited."""
    OutputFolder(folder, "--goals").refuse_to_overwrite(GOALS_FILE)


def is_fair(game: str, point: TurningPoint) -> bool:
    """Whether `tactician` meets the goal however it is turned, if it plays this game."""
    if not (spec := find_game(game)).is_one_of(EXAMINER.games):
        return True
    starts = tuple(position_starts(spec, point.position, {}, tuple(point.right_moves), turned=True))
    target = Target(measure=RIGHT_MOVES, threshold=1, bounds=(0, 1))
    plain = {"name": "", "points": 1, "hint": "", "due": None, "opponents": ()}
    goal = Goal(**plain, target=target, games=len(starts), starts=starts)  # type: ignore[arg-type]
    return check(goal, AgentPlayer(EXAMINER.name, EXAMINER, EXAMINER.defaults), seed=0).met


def save_goals(game: str, lessons: Sequence[Lesson], folder: Path) -> Path:
    output = OutputFolder(folder, "--goals")
    labelled = list(_labelled(lessons))
    output.refuse_to_overwrite(GOALS_FILE, *(file for _, file, _ in labelled))
    output.prepare()
    lines = [f"format = {FORMAT.version}", f"game = {_quoted(game)}"]
    for name, file, lesson in labelled:
        point = lesson.point
        files.write_bytes(folder / file, f"{point.position}\n".encode())
        lines += [
            "\n[[goal]]",
            f'name = "{name}"',
            f'position = "{file}"',
            f"moves = [{', '.join(map(_quoted, point.right_moves))}]",
            f"hint = {_quoted(f'In the game it {point.action}. {lesson.ending}')}",
        ]
    files.write_bytes(path := folder / GOALS_FILE, "\n".join([*lines, ""]).encode())
    return path


def _labelled(lessons: Sequence[Lesson]) -> Iterator[tuple[str, str, Lesson]]:
    """Each lesson, with a distinct name and file. The games of one round share a number."""
    seen = Counter[tuple[int, int]]()
    for lesson in lessons:
        game, tick = lesson.game, lesson.point.tick
        seen[game, tick] += 1
        name, stem = f"Game {game}, tick {tick}", f"game{game}-tick{tick}"
        if (copy := seen[game, tick]) > 1:
            name, stem = f"{name} ({copy})", f"{stem}-{copy}"
        yield name, f"{stem}.json", lesson


def _quoted(text: str) -> str:
    """With no control characters left, a JSON string is one of TOML too."""
    return json.dumps(printable(text), ensure_ascii=False)
