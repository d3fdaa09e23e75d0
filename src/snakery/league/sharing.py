"""A game's page for people who may not see its bots' code."""

import json
import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from snakery.arena.deaths import Death, deaths_in
from snakery.bots.output import Prints
from snakery.frame import Change
from snakery.replay import Replay
from snakery.style import style_of
from snakery.views.web.viewer import as_seen_by, page

MOST_DEATHS = 3


class Showing(NamedTuple):
    replay: bytes
    names: Mapping[int, str] = {}
    """What the players of these seats are called now."""
    own_seats: Collection[int] = ()
    """The seats whose faults and prints the reader may see. A fault's message can quote code."""
    prints: Mapping[int, Prints] = {}
    label: str = ""
    """Which game this is."""


class Renaming:
    """The names that take the place of others."""

    def __init__(self, names: Mapping[str, str]) -> None:
        self._names = {json.dumps(old)[1:-1]: new for old, new in names.items()} | dict(names)
        longest_first = sorted(self._names, key=len, reverse=True)
        self._pattern = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, longest_first))})(?!\w)")

    def __call__(self, name: str) -> str:
        return self._names.get(name, name)

    def covers(self, name: str) -> bool:
        """Whether this is one of the old names or of the new."""
        return name in self._names or name in self._names.values()

    def in_text(self, text: str) -> str:
        return self._pattern.sub(lambda found: self(found[0]), text) if self._names else text


def game_page(showing: Showing) -> bytes:
    replay = renamed(Replay.from_bytes(showing.replay), showing.names)
    replay = as_seen_by(replay, showing.own_seats, showing.prints)
    style = style_of(replay.settings)
    return b"".join(page(replay, replay.frames(), style, label=showing.label))


def own_deaths(showing: Showing, path: str) -> list[Death]:
    """Why the reader's own snakes first died. `path` leads to the game's page."""
    replay, prints = renamed(Replay.from_bytes(showing.replay), showing.names), showing.prints
    return [
        death
        for seat in showing.own_seats
        for death in deaths_in(replay, dict(prints), seat, path=path, most=MOST_DEATHS)
    ]


def renamed(replay: Replay, names: Mapping[int, str]) -> Replay:
    players = [names.get(seat, name) for seat, name in enumerate(replay.players)]
    if not replay.film or players == replay.players:
        return replace(replay, players=players)
    new = dict(zip(replay.players, players, strict=True))

    def with_new_name(change: Change) -> Change:
        name = change.figure.name
        return replace(change, figure=replace(change.figure, name=new.get(name, name)))

    deltas = [
        replace(one, changes=tuple(map(with_new_name, one.changes))) for one in replay.film.deltas
    ]
    return replace(replay, players=players, film=replace(replay.film, deltas=deltas))
