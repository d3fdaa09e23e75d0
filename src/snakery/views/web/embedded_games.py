"""Put a player's games inside a page, so that its links play when it is sent as a lone file."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from markupsafe import Markup

from snakery.errors import InputError
from snakery.prints import read_prints
from snakery.replay import Replay
from snakery.style import Style, style_of
from snakery.views.panel import title_of
from snakery.views.web import viewer
from snakery.views.web.bundle import bundle, script_hash
from snakery.views.web.links import game_label, moment
from snakery.views.web.templates import template

SCRIPT = "views/web/scripts/embedded_games.js"
BEFORE, AFTER = 10, 2
"""The ticks that are kept round a moment, such as a death."""
MOVES_IN_ALL, MOST_MOVES_EACH = 36_000, 5_000
"""The pages share MOVES_IN_ALL moves among their whole games, which keeps them quick to write."""
FEWEST_TICKS = 50
POLICY = re.compile(rb"; img-src data:; script-src 'sha256-\S+ 'sha256-\S+'")
GAMES = re.compile(rb"<!-- games -->.*<!-- end of games -->", re.DOTALL)


class Embedded(NamedTuple):
    """What a page adds to its content security policy, and to the end of its body."""

    policy: str = ""
    html: str = ""


class EmbeddedGames:
    """Embeds games in the pages that lie one folder down in the results `folder`."""

    def __init__(self, folder: Path, pages: int) -> None:
        self._folder = folder
        self._moves = min(MOST_MOVES_EACH, MOVES_IN_ALL // max(1, pages))
        self._style: Style | None = None

    def of(self, player: str, moments: Iterable[tuple[str, int | None]]) -> Embedded:
        """Each moment is a replay's path, and a tick or else None for the game as a whole."""
        games: dict[str, dict[str, Any]] = {}
        for path, tick in dict.fromkeys(moments):
            with suppress(InputError):  # `snakery verify` tells of one that is lost or damaged.
                replay = self._as_seen_by(player, path)
                games[moment(f"../{path}", tick, player)] = self._game(replay, player, path, tick)
        if not games:
            return Embedded()
        title, style = title_of(replay.game, replay.settings), self._style_of(replay)
        content = {"viewer": viewer.empty_page(title, style, embedded=True), "games": games}
        hashes = " ".join(script_hash(bundle(script)) for script in (SCRIPT, viewer.SCRIPT))
        html = template("embedded_games.html.jinja").render(
            content=viewer.packed(content).decode(), script=SCRIPT
        )
        return Embedded(Markup(f"; img-src data:; script-src {hashes}"), Markup(html))

    def _style_of(self, replay: Replay) -> Style:
        """A contest's games all look alike, and reading their settings each time would be slow."""
        self._style = self._style or style_of(replay.settings)
        return self._style

    def _as_seen_by(self, player: str, path: str) -> Replay:
        replay = Replay.load(self._folder / path)
        own = [seat for seat, name in enumerate(replay.players) if name == player]
        return viewer.as_seen_by(replay, own, read_prints(self._folder / path))

    def _game(self, replay: Replay, player: str, path: str, tick: int | None) -> dict[str, Any]:
        first, last = self._ticks_kept(replay, player, tick)
        label = game_label(path)
        if (first, last) != (0, replay.ticks):
            label += (
                f", ticks {first:,} to {last:,} of {replay.ticks:,}. "
                "The organiser has the whole game."
            )
        about = viewer.about(replay, self._style_of(replay))
        about |= {"opening": {"tick": tick, "follow": player}}
        frames = b"".join(viewer.frame_elements(replay.frames(first, last)))
        parts = {viewer.ABOUT: viewer.as_json(about), viewer.FRAME_LOG: frames.decode()}
        return {"label": label, "parts": parts}

    def _ticks_kept(self, replay: Replay, player: str, tick: int | None) -> tuple[int, int]:
        """A game that is too long to keep whole is kept up to where the player's part ends."""
        if tick is not None:
            return max(0, tick - BEFORE), min(tick + AFTER, replay.ticks)
        most = max(FEWEST_TICKS, self._moves // len(replay.players))
        seated = zip(replay.players, replay.standings, strict=True)
        ends = (int(own.measures["ticks"]) for name, own in seated if name == player)
        last = min(max(most, next(ends, replay.ticks) + AFTER), replay.ticks)
        return max(0, last - most), last


def without_games(page: bytes) -> bytes:
    """A server plays each link's whole game, so it leaves out the page's own copies."""
    return POLICY.sub(b"", GAMES.sub(b"", page))
