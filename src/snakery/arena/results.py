"""The results of a contest, as `snakery.run` returns them, and its games as rows of a table."""

import os
import zlib
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from snakery.arena.match import Outcome
from snakery.arena.schedule import Match
from snakery.bots.faults import seen_tick
from snakery.lazy import load
from snakery.players.handins import Student
from snakery.players.limits import CpuUse, SlowMove
from snakery.rules.standing import Standing, with_failures_last
from snakery.stats import Interval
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
    slowest_move: SlowMove | None = None


class PlayerResult(Struct, kw_only=True):
    name: str
    id: str | None = None
    """Its student's id, from the roster or the course site. A team has none."""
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
    """How many of its `moves` it missed, in a game where a late or bad one does not put it out."""
    latency: Latency | None = None

    def name_students(self, students: Sequence[Student]) -> None:
        self.students, self.id = list(students), students[0].id if len(students) == 1 else None

    @property
    def deaths_in_play(self) -> int:
        """The deaths that no fault caused."""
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
    """Whether any bot that failed in a game was ranked there below all who played on."""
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

    @property
    def slowest_moves(self) -> dict[str, SlowMove]:
        """The slowest move of each bot that is timed, the slowest first."""
        timed = self.cpu | {one.name: one.latency for one in self.players if one.latency}
        moves = [(name, times.slowest_move) for name, times in timed.items() if times.slowest_move]
        return dict(sorted(moves, key=lambda named: -named[1].ms))

    def rows(self) -> list[dict[str, Any]]:
        """One record for each player and game, as `pandas.DataFrame` takes them."""
        ids = {one.played_as or one.name: one.id for one in self.players if one.id}
        return _game_rows(self.match_log, self.seats == 1, ids)

    def to_csv(self, path: str | os.PathLike[str]) -> None:
        """Write `rows`, with no text that a spreadsheet would run as a formula."""
        files.check_target(path := files.as_path(path, "`path`"))
        files.write_bytes(path, spreadsheet(self.rows()))

    def to_dict(self) -> dict[str, Any]:
        """The results as `--json` prints them, without the bots' output."""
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


Row = dict[str, Any]


class LoggedMatch(msgspec.Struct, array_like=True):
    round: int
    table: int
    seed: int
    names: list[str]
    standings: list[Standing]
    faults: list[str | None]
    replay: str | None
    seat_in_bye: int | None


class MatchLog:
    """Every match's outcome, compressed as it ends, since a contest may play millions."""

    def __init__(self, folder: Path | None) -> None:
        """The replays are in `folder`, if they are kept."""
        self._folder, self._packer, self._packed = folder, zlib.compressobj(1), bytearray()

    def add(
        self, match: Match, names: Sequence[str], outcomes: Sequence[Outcome], replay: str | None
    ) -> None:
        standings = [outcome.standing for outcome in outcomes]
        faults = [outcome.fault.kind if outcome.fault else None for outcome in outcomes]
        path = str(self._folder / replay) if self._folder and replay else None
        seat = None if match.stand_in is None else match.seated.index(match.players[0])
        logged = LoggedMatch(*match[:3], list(names), standings, list(faults), path, seat)
        packed = msgspec.msgpack.encode(logged)
        self._packed += self._packer.compress(len(packed).to_bytes(4) + packed)

    def finish(self) -> bytes:
        return bytes(self._packed + self._packer.flush())


def _game_rows(log: bytes, apart: bool, ids: Mapping[str, str | None]) -> list[Row]:
    """A row for each player and game, all with the same keys.

    Players who play `apart` are placed among all who played the same seed.
    """
    groups = groupby(_matches(log), lambda match: (match.round, 0 if apart else match.table))
    rows = [row for _, rivals in groups for row in _rows(list(rivals), apart, ids)]
    keys = dict.fromkeys(key for row in rows for key in row)
    deaths = sorted(key for key in keys if key.startswith("deaths_"))
    last = [*deaths, "fault", *["replay"] * ("replay" in keys)]
    blank = dict.fromkeys([*(key for key in keys if key not in last), *last])
    blank |= dict.fromkeys(deaths, 0)
    return [blank | row for row in rows]


def _matches(log: bytes) -> Iterator[LoggedMatch]:
    content, start = zlib.decompress(log) if log else b"", 0
    while start < len(content):
        end = start + 4 + int.from_bytes(content[start : start + 4])
        yield msgspec.msgpack.decode(content[start + 4 : end], type=LoggedMatch)
        start = end


def _rows(rivals: list[LoggedMatch], apart: bool, ids: Mapping[str, str | None]) -> Iterator[Row]:
    """The rows of one game, with its standings counted as the leaderboard counts them."""
    seats = [(match, seat) for match in rivals for seat in range(len(match.names))]
    standings = with_failures_last([match.standings[seat] for match, seat in seats])
    keys = sorted((standing.rank_key for standing in standings), reverse=True)
    places = {key: place for place, key in reversed(list(enumerate(keys, 1)))}
    for (match, seat), standing in zip(seats, standings, strict=True):
        name, fault, place = match.names[seat], match.faults[seat], places[standing.rank_key]
        if match.seat_in_bye is not None:
            seat, place = match.seat_in_bye, 1 if standing.won else 2
        yield {
            "player": name,
            **({"id": ids.get(name)} if ids else {}),
            "game": match.round + 1,
            **({} if apart else {"board": match.table + 1, "seat": seat}),
            "seed": match.seed,
            "place": place,
            "won": standing.won,
            "end": standing.end or "limit",
            **standing.measures,
            **{f"normalised_{part}": value for part, value in standing.normalised.items()},
            **{f"deaths_{cause}": count for cause, count in standing.deaths.items()},
            "fault": fault,
            **({"replay": match.replay} if match.replay else {}),
        }
