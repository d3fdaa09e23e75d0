"""The reference bots of the built-in courses, written out as a student would hand them in."""

import shutil
from pathlib import Path

from snakery.rules.registry import find_game

GAMES = ("classic", "sneks", "battlesnake")
REFERENCE = Path(__file__).parent / "goals" / "reference"
MAIN = {
    "classic": """
from snakery import Bot
class MyBot(Bot):
    def move(self, view):
        return play(view)
""",
    "sneks": """
from snakery.sneks import Snek
class CustomSnek(Snek):
    def get_next_action(self):
        return play(self).get_action()
""",
    "battlesnake": """
from ideas import Board
def move(game_state):
    return {"move": play(Board(game_state))}
""",
}


def write_reference(game, goal, folder):
    """The bot for a goal, counted from 1. That of goal 0 is the starter."""
    spec = find_game(game)
    folder.mkdir(parents=True)
    if not goal:
        shutil.copy(spec.first_lesson, folder / spec.starter_name)
        return folder
    shutil.copy(REFERENCE / "grid.py", folder)
    shutil.copy(REFERENCE / f"{game}.py", folder / "ideas.py")
    main = f"from ideas import BOTS\nplay = BOTS[{goal - 1}]\n{MAIN[game]}"
    (folder / spec.starter_name).write_text(main)
    return folder
