"""What a worker is told of its game before it is given a bot, for `preload.configure`."""

import functools
import json
import re
from pathlib import Path
from typing import Any

from snakery.plugins import home_of
from snakery.rules.game import Game
from snakery.rules.registry import game_named
from snakery.settings import values

MAKE = re.compile(rb"\bmake(\s?[(,)]| as |\r?$)", re.MULTILINE)
"""A call or an import of `make`. A false match costs only a little time."""


def needs_the_rules(root: Path, game: Any) -> bool:
    """Whether the bot in a folder may look ahead, in a game that another process can build."""
    return _names_the_rules(root) and isinstance(game, Game) and bool(_name_of(game.spec))


def game_text(game: Any, with_rules: bool) -> str:
    """The last text of each kind is cached, as it seldom changes."""
    spec, settings, seats, text = _last.get(with_rules, (None, None, 0, ""))
    if spec is not game.spec or settings is not game.settings or seats != game.seats:
        api, rules = game.spec.bot_api, None
        if with_rules:
            known = {k: v for k, v in values(game.settings).items() if k not in api.secret_settings}
            rules = _name_of(game.spec), known, game.seats
        kind = type(api)
        text = json.dumps(
            [home_of(kind), kind.__name__, api.settings_as_text(game.settings), rules]
        )
        _last[with_rules] = game.spec, game.settings, game.seats, text
    return text


_last: dict[bool, tuple[Any, Any, int, str]] = {}


def _name_of(spec: Any) -> str | None:
    if spec.file:
        return f"{spec.file}:{spec.class_name}"
    name: str = spec.name
    return name if type(game_named(name)) is type(spec) else None


@functools.lru_cache(maxsize=1024)
def _names_the_rules(root: Path) -> bool:
    """This can be cached because a bot's files are a private copy that never changes."""
    sources = (file.read_bytes() for file in root.rglob("*.py") if file.is_file())
    return any(
        b"copy_game" in source or (b"snakery" in source and MAKE.search(source))
        for source in sources
    )
