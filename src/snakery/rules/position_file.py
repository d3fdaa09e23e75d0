"""Saved positions, as JSON. Each game adds its own fields to those of `SavedPosition`."""

import json
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct

from snakery.core.moves import Point
from snakery.errors import InputError
from snakery.settings import POSITION, values
from snakery.storage.format_errors import FileFormat

FORMAT = FileFormat("position", 1, "correct it, or save it again with `snakery position`")
SOURCE = "The position"

Count = Annotated[int, Meta(ge=0, le=10**9)]
"""A count with a limit that leaves room in 32 bits for the game to go on counting."""
LongCount = Annotated[int, Meta(ge=0, le=10**15)]
P = TypeVar("P", bound="SavedPosition")


class _Version(Struct):
    snakery_position: Annotated[int, Meta(ge=1)]


class SavedPosition(_Version, kw_only=True):
    game: str
    settings: dict[str, Any] = {}
    """The settings that differ from the game's defaults."""
    tick: LongCount = 0
    you: Count = 0
    """The seat that it was saved for."""


def write_position(game: Any, seat: int, **fields: Any) -> str:
    """One line for each field, or for each of its items if they are rows or records."""
    usual = values(game.spec.defaults)
    changed = {name: value for name, value in values(game.settings).items() if value != usual[name]}
    changed.pop(POSITION, None)
    head = SavedPosition(
        FORMAT.version, game=game.name, settings=changed, tick=game.ticks, you=seat
    )
    lines = []
    for name, value in (msgspec.to_builtins(head) | msgspec.to_builtins(fields)).items():
        text = json.dumps(value)
        if isinstance(value, list) and value and isinstance(value[0], str | dict):
            text = "[\n    " + ",\n    ".join(map(json.dumps, value)) + "\n  ]"
        lines.append(f'  "{name}": {text}')
    return "{\n" + ",\n".join(lines) + "\n}"


def read_position(text: str, kind: type[P]) -> P:
    with FORMAT.decoding(SOURCE):
        content = text.lstrip("\ufeff").encode()
        FORMAT.check_version(SOURCE, msgspec.json.decode(content, type=_Version).snakery_position)
        return msgspec.json.decode(content, type=kind)


def saved_settings(text: str, game: str) -> dict[str, Any]:
    saved = read_position(text, SavedPosition)
    if saved.game != game:
        raise InputError(f"The position is one of {saved.game!r}, not {game}: name that game.")
    return saved.settings


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise FORMAT.damaged(SOURCE, otherwise)


def cells_at(points: Iterable[Point], width: int, height: int) -> list[int]:
    """The cell of each point, counted from the same corner."""
    cells = []
    for x, y in points:
        require(0 <= x < width and 0 <= y < height, f"[{x}, {y}] is off a {width} x {height} board")
        cells.append(y * width + x)
    return cells


def require_joined(body: Sequence[Point], width: int, height: int, wrap: bool) -> None:
    for (x, y), (next_x, next_y) in pairwise(body):
        across, down = abs(x - next_x), abs(y - next_y)
        if wrap:
            across, down = min(across, width - across), min(down, height - down)
        require(across + down == 1, f"a body jumps from [{x}, {y}] to [{next_x}, {next_y}]")
