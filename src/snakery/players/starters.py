"""A student's first bot, and telling which game a bot is for."""

import re
from collections import Counter
from contextlib import closing
from pathlib import Path

from snakery.errors import InputError
from snakery.players.handins import Entry, Finder
from snakery.players.handins.code_outline import outline_of, rate_outlines
from snakery.players.player_text import split_name, split_path
from snakery.players.url_player import NAMED_URL
from snakery.rules.built_in import built_in_games
from snakery.rules.registry import game_named
from snakery.rules.spec import GameSpec
from snakery.storage import files

USUAL_GAME = "sneks"
GAME_LINE = re.compile(r"(?<=A bot for `)[^`]+")


def write_starter(folder: Path, game: GameSpec) -> Path:
    file = folder / game.starter_name
    if file.exists():
        raise InputError(f"{file} exists already: choose another folder.")
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file: choose another name for the folder.")
    folder.mkdir(parents=True, exist_ok=True)
    files.write_bytes(file, starter_source(game).encode())
    return file


def starter_source(game: GameSpec) -> str:
    return GAME_LINE.sub(lambda _: game.name, game.starter.read_text("utf-8"))


def game_for(bots: Path | str) -> str:
    """The game that most of the bots at a path are written for. Text is a PLAYER, as typed."""
    parts = split_path(split_name(bots)[1]) if isinstance(bots, str) else None
    if isinstance(bots, str) and not parts and NAMED_URL.fullmatch(bots):
        return next(name for name, game in built_in_games().items() if game.bot_api.functions)
    path = Path(parts.path if parts else bots).expanduser()
    finder, votes = Finder(None), Counter[str]()
    with closing(finder):
        for entry in finder.find(path):
            if not entry.fault:
                votes[_game_of(entry)] += 1
    return max(votes, key=votes.__getitem__, default=USUAL_GAME)


def _game_of(entry: Entry) -> str:
    """The one that the starter's first line names, or else the first that its bot is best for."""
    if entry.server:
        return next(name for name, game in built_in_games().items() if game.bot_api.server_code)
    sources = [file.read_text("utf-8-sig", "replace") for file in entry.sources()]
    if (named := GAME_LINE.search("\n".join(sources))) and game_named(named[0]):
        return named[0]
    outline, games = {"": outline_of(sources)}, built_in_games()
    rated = {name: rate_outlines(outline, [game.bot_api])[""] for name, game in games.items()}
    return max(rated, key=rated.__getitem__) if any(rated.values()) else USUAL_GAME
