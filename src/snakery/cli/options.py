"""Options that several commands share, and reading settings from them."""

import re
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from snakery.errors import InputError

MAX_CONFIG_BYTES = 1 << 20
FILE_NAME = r"[^{\n]*\w\.[A-Za-z]\w+"
GAME_HELP = "A name from `snakery list`, such as classic or sneks, or file.py:Class."

Game = Annotated[str, Argument(metavar="GAME", help=GAME_HELP)]
Seed = Annotated[int | None, Option(metavar="S", help="Makes the games repeatable.")]
Csv = Annotated[
    Path | None, Option(metavar="FILE", help="Write a row for each player and game to this file.")
]
Jobs = Annotated[int | None, Option(metavar="J", help="Cores to use. Default: all.")]
Cluster = Annotated[
    str | None,
    Option(metavar="ADDRESS", help="Play on a Dask cluster, such as tcp://head:8786."),
]
Set = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change a setting; see `snakery list`. Repeatable."),
]
Config = Annotated[
    Path | None, Option(metavar="FILE.toml", help="Settings from a file. --set overrides them.")
]
Limit = Annotated[
    list[str] | None,
    Option(metavar="KEY=VALUE", help="Change a limit on bots; see `snakery list`. Repeatable."),
]
Seats = Annotated[
    int | None,
    Option(metavar="K", help="Players on a board. Default: 4 in battlesnake; else 6 if over 10."),
]
BoardSeats = Annotated[
    int | None, Option(metavar="K", help="Players on a board, with the opponents.")
]
Duel = Annotated[
    bool, Option("--duel", help="The versions play each other, as is the default in battlesnake.")
]
Measure = Annotated[
    str | None, Option(metavar="NAME", help="Such as won or length. With -ticks, fewer is better.")
]
Margin = Annotated[
    float | None,
    Option(
        metavar="X",
        help="The smallest difference that must be found. Default: 50 Elo in a duel, and else "
        "0.22 standard deviations of the score.",
    ),
]
Roster = Annotated[
    Path | None,
    Option(metavar="FILE", help="The class list: adds names, ids, teams and who is absent."),
]
Round = Annotated[int | None, Option("--round", metavar="N", help="Play only this round's game.")]
Player = Annotated[str | None, Option(metavar="NAME", help="Play only this player's game.")]
Debug = Annotated[
    bool,
    Option("--debug", help="Run bots in this process, with no clock or guards, for a debugger."),
]
BrowserPort = Annotated[
    int, Option(metavar="N", min=0, max=65535, help="For the browser. Default: a free one.")
]
Speed = Annotated[float | None, Option(metavar="N", min=0.1, max=1e5, help="Ticks a second.")]
Save = Annotated[Path | None, Option(metavar="FILE.replay", help="Keep the last game as a replay.")]
Games = Annotated[
    Path,
    Argument(
        metavar="REPLAY|DIR", help="A replay, a game's own file or address, or a results folder."
    ),
]
SaveGoals = Annotated[
    Path | None,
    Option("--goals", metavar="DIR", help="Save the turning points of losses for `snakery grade`."),
]
MostGoals = Annotated[
    int, Option(metavar="N", min=1, max=100, help="The most turning points to look for.")
]


def read_settings(config: Path | None, assignments: list[str] | None) -> dict[str, Any]:
    from snakery.settings import MAX_POSITION_BYTES, POSITION, flatten
    from snakery.storage.files import read_text
    from snakery.storage.toml_file import read_toml

    from_file = flatten(read_toml(config)) if config else {}
    settings = from_file | flatten(read_pairs(assignments, "--set"))
    if isinstance(name := settings.get(POSITION), str) and re.fullmatch(FILE_NAME, name):
        settings[POSITION] = read_text(Path(name).expanduser(), MAX_POSITION_BYTES)
        if not settings[POSITION].strip():
            raise InputError(f"{name} is empty: save the position again.")
    return settings


def read_pairs(assignments: list[str] | None, option: str) -> dict[str, str]:
    for assignment in assignments or ():
        if "=" not in assignment:
            raise InputError(f"{option} takes key=value with no spaces, not {assignment!r}.")
    return dict(assignment.split("=", 1) for assignment in assignments or ())
