"""Links to a moment of a game, and the words for them."""

import re
from urllib.parse import quote, urlencode

from snakery.safe_text import printable

CONTEST_REPLAY = re.compile(r"0*(\d+)-0*(\d+)(-.*)?")
"""A contest names a replay by its round and its board, and by the player if there is only one."""


def moment(replay: str, tick: int | None = None, follow: str | None = None) -> str:
    """Link to a replay's path. With a tick, the game opens paused there."""
    return quote(printable(replay)) + fragment(tick, follow)


def fragment(tick: int | None = None, follow: str | None = None) -> str:
    asked = {"tick": tick, "follow": follow}
    parts = urlencode({k: v for k, v in asked.items() if v is not None}, errors="replace")
    return f"#{parts}" if parts else ""


def game_label(replay: str) -> str:
    """Say which game a replay's path holds, as a contest's report counts them."""
    name = printable(replay.rpartition("/")[2].removesuffix(".replay"))
    if not (found := CONTEST_REPLAY.fullmatch(name)):
        return name
    game, board, player = found.groups()
    return f"Game {game}" + ("" if player or board == "1" else f", board {board}")
