"""The deaths that `validate` and the report explain."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from snakery.arena.match import Outcome
from snakery.errors import InputError
from snakery.post_mortem import PostMortem, post_mortems
from snakery.prints import SeatPrints
from snakery.replay import Replay
from snakery.storage import files

MAX_DEATHS, FEWEST_EACH, MOST_EACH = 300, 2, 20
"""The players share MAX_DEATHS among them, so that a report stays quick to write and to open."""
LAST_LINES, LONGEST_LINE = 5, 200


class Death(NamedTuple):
    game: int
    """Its round, counted from 1."""
    seat: int
    post_mortem: PostMortem
    last_prints: list[tuple[int, str]]
    """The last lines that it printed up to then, each with its tick."""
    replay: str
    """The replay's path in a results folder, if there is one."""


class Deaths:
    """Each player's first deaths. Those by a fault are left out, since the fault explains them."""

    def __init__(self, players: int) -> None:
        self.each = min(MOST_EACH, max(FEWEST_EACH, MAX_DEATHS // max(1, players)))
        self.of: dict[str, list[Death]] = {}

    def add(
        self,
        game: int,
        names: Sequence[str],
        outcomes: Sequence[Outcome],
        load: Callable[[], tuple[Replay, SeatPrints]],
        path: str = "",
    ) -> list[Death]:
        """Add a match's deaths, and return them. `load` is called only if any is wanted."""
        load, new = cache(load), []
        for name, outcome in zip(names, outcomes, strict=True):
            known = self.of.setdefault(name, [])
            if len(known) < self.each and outcome.standing.deaths.keys() - {"fault"}:
                replay, prints = load()
                # A sparring partner has no outcome, and may have the same name.
                seated = list(zip(replay.players, replay.standings, strict=True))
                if (name, outcome.standing) in seated:
                    seat = seated.index((name, outcome.standing))
                    found = deaths_in(replay, prints, seat, game, path, self.each - len(known))
                    known += found
                    new += found
        return new


def deaths_in(
    replay: Replay,
    prints: SeatPrints,
    seat: int,
    game: int = 0,
    path: str = "",
    most: int | None = None,
    with_faults: bool = False,
) -> list[Death]:
    printed = prints.get(seat, {}).items()
    lines = [(tick, line[:LONGEST_LINE]) for tick, text in printed for line in text.splitlines()]
    return [
        Death(game, seat, one, [at for at in lines if at[0] <= one.last_tick][-LAST_LINES:], path)
        for one in post_mortems(replay, seat, most)
        if with_faults or one.cause != "fault"
    ]


def save_position(replay: Replay, death: Death, folder: Path) -> Path:
    """Save the position of a snake's last way out, or else of its last move."""
    name, found = re.sub(r"\W+", "_", replay.players[death.seat])[:40], death.post_mortem
    tick = found.way_out.tick if found.way_out else found.last_tick
    text = replay.game_at(tick).position(death.seat)
    path = folder / f"{name}-game{death.game}-tick{tick}.json"
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file: give --positions a folder.")
    folder.mkdir(parents=True, exist_ok=True)
    files.write_bytes(path, f"{text}\n".encode())
    return path
