"""A replay: opening and saving it, and playing it back."""

import os
import re
import zlib
from codecs import BOM_UTF8
from collections.abc import Iterator
from itertools import chain, dropwhile, islice, pairwise
from typing import Any, Self

import msgspec
import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from snakery.core.moves import FORFEIT
from snakery.core.seeds import given_or_drawn
from snakery.errors import InputError, Mismatch
from snakery.frame import Frame, Thoughts, carried_on, unfold
from snakery.lazy import load
from snakery.replay.film import FrameLog, checked_deltas, frames_checksum
from snakery.rules.registry import game_named
from snakery.rules.standing import Standing, result_of, shown_measure
from snakery.storage import files
from snakery.storage.format_errors import FileFormat
from snakery.storage.msgpack_stream import Inflater, Reader

MAGIC = b"SNAKERY REPLAY\n"
FORMAT = FileFormat("replay", 1, "get a new copy")
MAX_BYTES = 1 << 30
ADDRESS = re.compile(r"https?:[/\\]", re.IGNORECASE)
CHECKSUM_TICKS = 1000
SMALL_BYTES = 1 << 20
"""Content of up to this size cannot take much memory, so it is decoded without a first check."""


class Summary(Struct, frozen=True, kw_only=True):
    """Who played what, and how it went. It loads without the game itself."""

    game: str
    rules_version: int
    settings: dict[str, Any]
    seed: int
    players: list[str]
    """The names are in order of seat, as are `standings` and `faults`."""
    standings: list[Standing]
    faults: list[str | None]
    ticks: int

    @property
    def finished(self) -> bool:
        """Whether the game was played to its end. One that was left early has no result."""
        return all(standing.end for standing in self.standings)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Open a replay, or a file in a game's own format, or the address of a game on its site."""
        if ADDRESS.match(str(path := files.as_path(path, "`path`"))) and not path.exists():
            return cls.from_bytes(load("snakery.replay.game_files:from_address")(path).to_bytes())
        content = files.read_bytes(path, MAX_BYTES, MAGIC)
        if content.removeprefix(BOM_UTF8).lstrip().startswith((b"{", b"[")):
            content = load("snakery.replay.game_files:from_game_file")(path).to_bytes()
        return cls.from_bytes(content, str(path))

    @classmethod
    def from_bytes(cls, content: bytes, name: str = "This file") -> Self:
        if not (isinstance(content, bytes | bytearray) and content.startswith(MAGIC)):
            raise InputError(f"{name} is not a Snakery replay.")
        version, packed = int.from_bytes(content[len(MAGIC) :][:1]), content[len(MAGIC) + 1 :]
        FORMAT.check_version(name, version)
        with FORMAT.decoding(name):
            if version < 1:
                raise ValueError("it is cut short")
            if not Inflater(packed, MAX_BYTES).ends_within(SMALL_BYTES):
                with_game = issubclass(cls, Replay)
                check = load("snakery.replay.large_files:check_large_file")
                fields = check(Reader(packed, MAX_BYTES), with_game)
                if not with_game:
                    Inflater(packed, MAX_BYTES).ends_within(MAX_BYTES)
                    return msgspec.convert(fields, cls)
            replay = msgspec.msgpack.decode(zlib.decompress(packed), type=cls)
            replay._check_shape()
        return replay

    def _check_shape(self) -> None:
        given_or_drawn(self.seed)
        if not len(self.players) == len(self.standings) == len(self.faults) > 0:
            raise ValueError("its players and results do not match")
        if not all({"score", "ticks"} <= standing.measures.keys() for standing in self.standings):
            raise ValueError("a player has no score")


class Replay(Summary, frozen=True, kw_only=True):
    moves: bytes = b""
    """One code for each seat in each tick."""
    checksums: list[int]
    """The checksums of the position every CHECKSUM_TICKS ticks, and at the end."""
    film: FrameLog | None = None
    thoughts: dict[int, Thoughts] = {}
    """Agents' reasoning by tick. A tick is left out if `carried_on` predicts it from the last."""
    annotations: Any = None
    """What the game needs besides its seed and moves, such as its bots' colours."""
    misses: dict[int, dict[int, str]] = {}
    """Why a bot missed a move and kept going, by its seat and the tick in which it was asked."""

    def to_bytes(self) -> bytes:
        return MAGIC + bytes([FORMAT.version]) + zlib.compress(msgspec.msgpack.encode(self))

    def save(self, path: str | os.PathLike[str]) -> None:
        files.write_bytes(files.as_path(path, "`path`"), self.to_bytes())

    def __repr__(self) -> str:
        """The moves would fill a screen."""
        return f"<Replay of {self.game}: {self.players!r:.200}, {self.ticks:,} ticks>"

    def _repr_html_(self) -> str:
        return str(load("snakery.views.notebook:replay_player")(self))

    def frames(self, start: int = 0, end: int | None = None) -> Iterator[Frame]:
        """The opening position, and then one frame a tick. The last has the stored result.

        The ticks before `start` are played without frames, which is far quicker.
        """
        thoughts: Thoughts = {}
        for frame in self._positions(start):
            if end is not None and frame.tick > end:
                return
            if thoughts or frame.tick in self.thoughts:
                new = self.thoughts.get(frame.tick)
                thoughts = carried_on(thoughts) if new is None else self._clipped(new, frame)
                frame = replace(frame, thoughts=thoughts)
            if frame.result or (self.film and frame.tick == self.ticks and self.finished):
                frame = replace(frame, result=result_of(self.players, self.standings))
            yield frame

    def _positions(self, start: int) -> Iterator[Frame]:
        if film := self.film:
            measure = film.measure or shown_measure(self.standings[0].normalised)
            empty = Frame(0, film.width, film.height, film.wrap, (), measure=measure)
            yield from dropwhile(lambda frame: frame.tick < start, unfold(empty, film.deltas))
            return
        for game in self._simulate(self._new_game(), 1, start):
            yield game.frame(self.players)

    def games(self, stride: int = 1) -> Iterator[Any]:
        """One game, yielded at its start and after every `stride` ticks, which divides 1,000."""
        if self.film:
            raise InputError("This replay holds frames, not moves, so its game cannot be rebuilt.")
        return self._simulate(self._new_game(), stride)

    def game_at(self, tick: int) -> Any:
        """The game at a tick. One that began from a saved position may not have the first."""
        games = self.games()
        first = (game := next(games)).ticks
        if not (isinstance(tick, int) and first <= tick <= self.ticks):
            raise InputError(
                f"This replay has the ticks {first:,} to {self.ticks:,}, not {tick!r}."
            )
        return next(islice(games, tick - first - 1, None)) if tick > first else game

    def _clipped(self, thoughts: Thoughts, frame: Frame) -> Thoughts:
        """The thoughts without any seats and cells that the game does not have."""
        cells = range(frame.width * frame.height)
        return {
            seat: replace(reasoning, path=tuple(filter(cells.__contains__, reasoning.path)))
            for seat, reasoning in thoughts.items()
            if 0 <= seat < min(len(self.players), len(frame.figures))
        }

    def verify(self) -> None:
        """Play the game again, and raise `Mismatch` unless it goes as recorded.

        A custom mode's rules are not in its replay, so only its frames can be checked.
        """
        if self.film:
            if self.checksums != [frames_checksum(self.film.deltas)]:
                raise Mismatch("its frames are not those that were recorded")
            return
        *_, game = self._simulate(self._new_game(), stride=CHECKSUM_TICKS)
        # Older replays state their standings without `counts_last`.
        older = [replace(standing, counts_last=False) for standing in game.standings()]
        if self.standings not in (game.standings(), older):
            raise Mismatch("its moves do not give the results that it states")

    def _new_game(self) -> Any:
        if not (spec := game_named(self.game)):  # A replay must not name a file to run.
            advice = "install the plug-in that has it, or upgrade Snakery"
            raise InputError(f"This replay is of an unknown game, {self.game!r}: {advice}.")
        if self.rules_version != spec.version:
            raise InputError(
                f"This replay has version {self.rules_version} of the {self.game} rules, and this "
                f"Snakery has {spec.version}: upgrade Snakery."
            )
        return self._prepared(spec.new(spec.settings(self.settings), self.seed, len(self.players)))

    def _prepared(self, game: Any) -> Any:
        game.introduce(self.players)
        if self.annotations is not None:
            with FORMAT.decoding("This replay"):
                game.annotate(self.annotations)
        return game

    def _simulate(self, game: Any, stride: int, from_tick: int = 0) -> Iterator[Any]:
        """Play a new game, and yield it at `from_tick` and after every `stride` ticks."""
        seats = len(self.players)
        if not set(self.moves) <= {*game.spec.move_codes.values(), FORFEIT}:
            raise Mismatch("it holds a move that its game does not have")
        codes = np.frombuffer(self.moves, np.uint8)
        expected = iter(self.checksums)
        unseen = min(max(0, from_tick - game.ticks) * seats, len(codes))
        starts = range(0, unseen, CHECKSUM_TICKS * seats), range(unseen, len(codes), stride * seats)
        if not unseen:
            yield game
        for start, stop in pairwise(chain(*starts, [len(codes)])):
            moves = codes[start:stop].astype(np.int32)
            if game.follow(moves) < len(moves):
                raise Mismatch(f"its moves go on after the game ends at tick {game.ticks}")
            due = stop % (CHECKSUM_TICKS * seats) == 0
            if due and game.checksum() != next(expected, None):
                raise Mismatch(f"the position at tick {game.ticks} is not the one recorded")
            if stop >= unseen:
                yield game
        if [game.checksum()] != list(expected) or game.ticks != self.ticks:
            raise Mismatch("the last position is not the one recorded")

    def _check_shape(self) -> None:
        super()._check_shape()
        if self.film:
            for _ in checked_deltas(self.film.deltas, self.film, self.ticks):
                pass
