"""A contest's games as rows of a table, one for each player and game."""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import msgspec

from snakery.arena.match import Outcome
from snakery.arena.schedule import Match
from snakery.rules.standing import Standing, with_failures_last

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
    """It compresses the matches as they end, since a contest may play millions."""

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


def game_rows(log: bytes, apart: bool, ids: Mapping[str, str | None]) -> list[Row]:
    """Every row has the same keys. Players who play `apart` are placed among those of one seed."""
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
    """The standings are as the leaderboard counts them, so that the rows add up to it."""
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
