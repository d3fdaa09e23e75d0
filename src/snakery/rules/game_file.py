"""A game's own file format, as another program writes it. Views open such a file as a replay."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from snakery.core.compiler.jit import Words
    from snakery.rules.game import Game

Get = Callable[[str], bytes]
"""A function that downloads what is at an address, or raises `InputError`."""


class StoredGame(NamedTuple):
    game: "Game"
    """The game at its start."""
    players: list[str]
    moves: "Words"
    """One code for each seat in each tick."""


class GameFile(NamedTuple):
    suffix: str
    """`record` writes this format to a file whose name has this suffix."""
    opening: re.Pattern[bytes]
    """How such a file starts. It has to be JSON."""
    read: Callable[[bytes, Any], StoredGame]
    """`read(content, spec)` raises ValueError for damage, and `Mismatch` for a broken rule."""
    write: Callable[[Iterable[Any]], Iterator[bytes]]
    """A function that is given the game at its start, and again after each tick."""
    other_opening: re.Pattern[bytes] | None = None
    """How a file starts that `read` also takes if it is named, but that is not looked for."""
    download: Callable[[str, Get], bytes] | None = None
    """`download(address, get)` fetches a game for `read`, or raises `InputError`."""

    def can_read(self, content: bytes) -> bool:
        return any(one and one.match(content) for one in (self.opening, self.other_opening))
