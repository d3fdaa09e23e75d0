"""A student's first bot, and telling which game a bot is for."""

import re
from collections import Counter
from contextlib import closing
from pathlib import Path

from snakery.errors import InputError, unknown
from snakery.players.handins import Entry, Finder
from snakery.players.handins.code_outline import outline_of, rate_outlines
from snakery.players.handins.file_names import MODEL
from snakery.players.handins.languages import LANGUAGES, PYTHON, Language
from snakery.players.player_text import NAMED_URL, split_name, split_path
from snakery.policies.onnx_file import guess_game
from snakery.rules.built_in import built_in_games
from snakery.rules.registry import game_named
from snakery.rules.spec import GameSpec
from snakery.storage import files

USUAL_GAME = "sneks"
GAME_LINE = re.compile(r"(?<=A bot for `)[^`]+")
AFTER_THE_LESSON = re.compile(r"(?m)^ *// You can leave the rest")


def language_named(typed: str, game: GameSpec) -> Language:
    """The language of this name, if the game has a starter in it."""
    name, known = typed.strip().lower(), [PYTHON.name, *game.server_starters]
    if name not in LANGUAGES and game.server_starters:
        raise unknown("language", typed, known)
    if name not in known:
        raise InputError(f"A bot for {game.name} is written in Python: leave out --language.")
    return LANGUAGES[name]


def write_starter(folder: Path, game: GameSpec, language: Language = PYTHON) -> Path:
    file = folder / starter_name(game, language)
    if file.exists():
        raise InputError(f"{file} exists already: choose another folder.")
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file: choose another name for the folder.")
    folder.mkdir(parents=True, exist_ok=True)
    files.write_bytes(file, starter_source(game, language).encode())
    return file


def starter_name(game: GameSpec, language: Language) -> str:
    return game.starter_name if language == PYTHON else language.main


def starter_source(game: GameSpec, language: Language = PYTHON) -> str:
    file = game.starter if language == PYTHON else game.server_starters[language.name][0]
    return _for_game(game, file)


def server_lesson(game: GameSpec, language: Language) -> str:
    """The plainer starter with which a course begins, in a language other than Python."""
    starter, lesson = (_for_game(game, file) for file in game.server_starters[language.name])
    rest = AFTER_THE_LESSON.search(starter)
    return f"{lesson}\n{starter[rest.start() :]}" if rest else lesson


def _for_game(game: GameSpec, file: Path) -> str:
    return GAME_LINE.sub(lambda _: game.name, file.read_text("utf-8"))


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
    """The game that a bot's first line names, or else the first whose API it fits best."""
    if entry.server:
        return next(name for name, game in built_in_games().items() if game.bot_api.server_code)
    for model in filter(MODEL.search, entry.contents if entry.protocol else ()):
        if (name := guess_game((entry.root / model).read_bytes())) and game_named(name):
            return name
    sources = [file.read_text("utf-8-sig", "replace") for file in entry.sources()]
    if (named := GAME_LINE.search("\n".join(sources))) and game_named(named[0]):
        return named[0]
    outline, games = {"": outline_of(sources)}, built_in_games()
    rated = {name: rate_outlines(outline, [game.bot_api])[""] for name, game in games.items()}
    return max(rated, key=rated.__getitem__) if any(rated.values()) else USUAL_GAME
