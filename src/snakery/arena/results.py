"""The results of a contest, as `snakery.run` returns them and `--json` prints them."""

import os
from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from snakery.bots.faults import seen_tick
from snakery.lazy import load
from snakery.players.handins import Student
from snakery.players.limits import CpuUse
from snakery.stats.intervals import Interval
from snakery.storage import files
from snakery.views.spreadsheet import spreadsheet


class FaultReport(Struct, kw_only=True):
    """One way in which a bot failed. `message`, `game` and `tick` are of the first time."""

    kind: str
    message: str
    fix: str
    file: str | None
    line: int | None
    trace: str
    game: int
    """Its round, counted from 1. It is 0 for a player that could not play at all."""
    tick: int
    count: int = 1

    @property
    def where(self) -> str:
        place = f"{self.file}:{self.line}" if self.line else self.file
        when = f"tick {seen_tick(self.tick)}" if self.tick else "loading"
        game = f"game {self.game}" if self.game else None
        return ", ".join(filter(None, [place, game, when]))


class Latency(Struct):
    """How long a bot at a URL took over its moves, in milliseconds."""

    median: int
    p95: int
    worst: int


class PlayerResult(Struct, kw_only=True):
    name: str
    id: str | None = None
    """Its student's, from the roster or the course site. A team has none."""
    students: list[Student] = []
    played_as: str | None = None
    """The name in its games, if a league has changed it since."""
    nickname: str | None = None
    """What public pages call it, if its league uses nicknames."""
    places: tuple[int, int]
    """The best and the worst place that the data leave open."""
    tied_with: list[str]
    games: int
    wins: int
    mean: dict[str, float]
    interval: dict[str, Interval]
    """95% intervals of the means, from two games on."""
    normalised: dict[str, float]
    rating: float | None = None
    rating_interval: Interval | None = None
    ends: dict[str, int]
    deaths: dict[str, int]
    faults: list[FaultReport]
    moves: int | None = None
    missed_moves: int | None = None
    """Of its `moves`, in a game where a late or bad one does not put a bot out."""
    latency: Latency | None = None

    def name_students(self, students: Sequence[Student]) -> None:
        self.students, self.id = list(students), students[0].id if len(students) == 1 else None

    @property
    def deaths_in_play(self) -> int:
        """Those that no fault caused."""
        return sum(self.deaths.values()) - self.deaths.get("fault", 0)

    @property
    def place(self) -> str:
        best, worst = self.places
        return str(best) if best == worst else f"{best}-{worst}"


class Results(Struct, kw_only=True):
    game: str
    seed: int
    games: int
    """The number of games that each player played."""
    seats: int = 0
    """The most players on one board."""
    seconds: float
    clear: bool | None
    """Whether `until_clear` settled the top places before the cap, if it was given."""
    failures_last: bool = False
    """Whether some game in which a bot failed was counted below those of all who played on."""
    repeatable: bool = True
    """Whether the same seed gives the same games."""
    settings: dict[str, Any]
    players: list[PlayerResult]
    """The players, the best first."""
    notes: list[str]
    head_to_head: list[list[float | None]]
    """`[a][b]` is the share of their games in which `players[a]` finished ahead of `players[b]`."""
    output: dict[str, str] = {}
    """The start and the end of what each bot printed."""
    cpu: dict[str, CpuUse] = {}
    """What each confined bot used. Like `seconds`, it differs from run to run."""
    limits: dict[str, float] = {}
    match_log: bytes = b""
    """Each game's outcome, packed. `rows` reads it."""

    @classmethod
    def load(cls, folder: str | os.PathLike[str]) -> "Results":
        """The results that a contest stored in its `out` folder, less the bots' output."""
        path = files.as_path(folder, "`folder`")
        results: Results = load("snakery.arena.results_folder:load_results")(path)
        return results

    def rows(self) -> list[dict[str, Any]]:
        """One record for each player and game, as `pandas.DataFrame` takes them."""
        ids = {one.played_as or one.name: one.id for one in self.players if one.id}
        return list(load("snakery.arena.game_rows:game_rows")(self.match_log, self.seats == 1, ids))

    def to_csv(self, path: str | os.PathLike[str]) -> None:
        """Write `rows`, with no text that a spreadsheet would run as a formula."""
        files.check_target(path := files.as_path(path, "`path`"))
        files.write_bytes(path, spreadsheet(self.rows()))

    def to_dict(self) -> dict[str, Any]:
        """As `--json` prints it, which leaves out the bots' output."""
        text = msgspec.json.encode(replace(self, match_log=b""))
        plain: dict[str, Any] = msgspec.json.decode(text)
        del plain["output"], plain["match_log"]
        return plain

    def __repr__(self) -> str:
        return f"<Results of {self.game}: {len(self.players)} players, {self.games:,} games each>"

    def __str__(self) -> str:
        return str(load("snakery.arena.columns:as_text")(self))

    def _repr_html_(self) -> str:
        return str(load("snakery.arena.columns:as_html")(self))
