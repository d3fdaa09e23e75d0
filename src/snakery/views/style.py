"""How a game is drawn. Every game takes the `graphics.` settings of the Sneks games."""

from collections.abc import Mapping
from typing import Any

from snakery.rules.sneks.config import GraphicsConfig
from snakery.settings import configure, values

PREFIX = "graphics."
FIT_BOARD = 0
"""The `cell_size` of a game that does not set one."""


def split(changes: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The changes to the game, and those to its graphics."""
    graphics = {name: value for name, value in changes.items() if name.startswith(PREFIX)}
    return {name: value for name, value in changes.items() if name not in graphics}, graphics


def style_of(
    settings: Mapping[str, Any], changes: Mapping[str, Any] | None = None
) -> GraphicsConfig:
    """From a game's settings, as a replay keeps them, and the user's changes."""
    plain = GraphicsConfig(cell_size=FIT_BOARD)
    # A custom mode may have graphics settings of its own, which mean nothing here.
    kept = {name: settings[PREFIX + name] for name in values(plain) if PREFIX + name in settings}
    asked = {name.removeprefix(PREFIX): value for name, value in (changes or {}).items()}
    return configure(plain, kept | asked, "graphics setting")
