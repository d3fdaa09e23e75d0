"""From a GAME to its spec: a built-in name, a plug-in's, "file.py:Class", a class or a spec."""

import dataclasses
import functools
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, overload

from snakery import plugins
from snakery.core.seeds import given_or_drawn
from snakery.errors import InputError, unknown
from snakery.rules.built_in import built_in_games, importing_users_code
from snakery.rules.spec import GameSpec
from snakery.storage.script_dependencies import digest_with_neighbours

if TYPE_CHECKING:
    from snakery.rules.battlesnake.game import BattlesnakeGame
    from snakery.rules.classic.game import ClassicGame
    from snakery.rules.game import Game
    from snakery.rules.serpent.game import SerpentGame
    from snakery.rules.sneks.game import SneksGame

ENTRY_POINTS = "snakery.games"


@functools.cache
def named_games() -> dict[str, GameSpec]:
    """The built-in games, and those of the installed plug-ins."""

    def named(name: str, kind: Any) -> GameSpec:
        if (spec := _spec_for(kind)).name != name:
            raise InputError(f"Its spec has another name, {spec.name!r}.")
        return spec

    with importing_users_code():
        return built_in_games() | plugins.installed(ENTRY_POINTS, {*built_in_games()}, named)


def game_named(name: str) -> GameSpec | None:
    """Find a game by name. Built-in games come first, since looking for plug-ins takes time."""
    return built_in_games().get(name.lower()) or named_games().get(name.lower())


def find_game(game: Any) -> GameSpec:
    if not isinstance(game, str):
        return _spec_for(game)
    if ".py" not in game.lower():
        if spec := game_named(game):
            return spec
        raise unknown("game", game, named_games())
    found = plugins.CLASS_IN_FILE.fullmatch(game)
    if not found or found["options"]:
        raise InputError(f"Write a game in a file as file.py:Class, not {game!r}.")
    with importing_users_code(), redirect_stdout(sys.stderr):
        kind = plugins.class_in_file(found["file"], found["name"])
        with plugins.one_line_errors(found["name"]):
            spec = _spec_for(kind)
    spec.file, spec.class_name = Path(found["file"]).expanduser().resolve(), found["name"]
    return spec


def fingerprint_of(spec: GameSpec) -> str | None:
    """Text that changes when the rules do. A class from a script may depend on anything."""
    if spec.file:
        return f"{spec.name} {spec.version} {digest_with_neighbours(spec.file)}"
    return f"{spec.name} {spec.version}" if type(game_named(spec.name)) is type(spec) else None


@overload
def make(
    game: Literal["classic"] = ..., seed: int | None = ..., **settings: Any
) -> "ClassicGame": ...
@overload
def make(game: Literal["serpent"], seed: int | None = ..., **settings: Any) -> "SerpentGame": ...
@overload
def make(
    game: Literal["sneks", "space", "toroidal"],
    seed: int | None = ...,
    players: int = ...,
    **settings: Any,
) -> "SneksGame": ...
@overload
def make(
    game: Literal["battlesnake"], seed: int | None = ..., players: int = ..., **settings: Any
) -> "BattlesnakeGame": ...
@overload
def make(game: Any, seed: int | None = ..., players: int = ..., **settings: Any) -> "Game": ...
def make(
    game: Any = "classic", seed: int | None = None, players: int | None = None, **settings: Any
) -> Any:
    """A new game. Nested settings are dicts: `make("sneks", players=4, world={"rows": 30})`."""
    spec = find_game(game)
    return spec.new(spec.settings(settings), given_or_drawn(seed), players)


def _spec_for(game: Any) -> GameSpec:
    if isinstance(game, type):  # A class of another kind, such as a Sneks world, can offer a spec.
        game = game() if issubclass(game, GameSpec) else getattr(game, "as_game", lambda: game)()
    if not isinstance(game, GameSpec):
        name = getattr(game, "__name__", repr(game))
        raise InputError(f"{name} is not a game: give a name, or a subclass of GameSpec or World.")
    parts = dir(game)
    if missing := [part for part in ("name", "defaults", "game", "kernels") if part not in parts]:
        raise InputError(f"The game {type(game).__name__} has no `{missing[0]}`: give it one.")
    if not (isinstance(game.seats, range) and game.seats and game.seats[0] > 0):
        raise InputError(f"The `seats` of {game.name} must be a range, such as range(2, 5).")
    if isinstance(game.defaults, type) or not dataclasses.is_dataclass(game.defaults):
        raise InputError(f"The `defaults` of {game.name} must be an instance of a dataclass.")
    return game
