"""Recording, loading and verifying replays, whose format docs/replays.md describes."""

import os
import zlib
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, Self

import msgspec
import numpy as np
from msgspec import Meta, Struct
from msgspec.structs import replace

from snakery.core.moves import FORFEIT
from snakery.core.seeds import given_or_drawn
from snakery.errors import InputError, Mismatch
from snakery.frame import Delta, Frame, Thoughts, carried_on, difference, unfold
from snakery.lazy import load
from snakery.rules.registry import game_named, named_games
from snakery.rules.result import result_of, shown_measure
from snakery.rules.standing import Standing
from snakery.settings import values
from snakery.storage import files
from snakery.storage.format_errors import FileFormat
from snakery.storage.msgpack_stream import Inflater, Reader

MAGIC = b"SNAKERY REPLAY\n"
FORMAT = FileFormat("replay", 1, "get a new copy")
MAX_BYTES = 1 << 30
MAX_GAME_FILE_BYTES = 1 << 28
CHECKSUM_TICKS = 1000
SMALL_BYTES = 1 << 20
"""Content of up to this size cannot take much memory, so it is decoded without a first check."""
TRIED_MOVES = 1 << 22
"""About this many moves of a long game must play as recorded before the rest are loaded."""
SPARE_FRAMES = 100_000
"""How many more frames than ticks a film may have, since a custom mode can set its clock back."""
MAX_FIGURES = 20_000
MAX_COVERED = 1 << 23
"""The most cells that one figure of a film can cover, counting those that it covers twice."""

BoardSide = Annotated[int, Meta(ge=2, le=1024)]


class FrameLog(Struct, frozen=True):
    """The frames of a game whose rules cannot be found again by name, such as a custom mode."""

    width: BoardSide
    height: BoardSide
    deltas: list[Delta]
    measure: str = ""
    """The name of the number that the frames show for each snake. Older files lack it."""
    wrap: bool = True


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
        """Open a replay, or a file in a game's own format."""
        content = files.read_bytes(path := files.as_path(path, "`path`"), MAX_BYTES, MAGIC)
        if content.removeprefix(BOM_UTF8).lstrip().startswith(b"{"):
            content = _from_game_file(path).to_bytes()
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
                fields = _check_large_file(Reader(packed, MAX_BYTES), with_game)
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

    def to_bytes(self) -> bytes:
        return MAGIC + bytes([FORMAT.version]) + zlib.compress(msgspec.msgpack.encode(self))

    def save(self, path: str | os.PathLike[str]) -> None:
        files.write_bytes(files.as_path(path, "`path`"), self.to_bytes())

    def __repr__(self) -> str:
        """The moves would fill a screen."""
        return f"<Replay of {self.game}: {self.players!r:.200}, {self.ticks:,} ticks>"

    def _repr_html_(self) -> str:
        return str(load("snakery.views.notebook:replay_player")(self))

    def frames(self) -> Iterator[Frame]:
        """The opening position, and then one frame a tick. The last has the stored result."""
        thoughts: Thoughts = {}
        for frame in self._positions():
            if thoughts or frame.tick in self.thoughts:
                new = self.thoughts.get(frame.tick)
                thoughts = carried_on(thoughts) if new is None else self._clipped(new, frame)
                frame = replace(frame, thoughts=thoughts)
            if frame.result or (self.film and frame.tick == self.ticks and self.finished):
                frame = replace(frame, result=result_of(self.players, self.standings))
            yield frame

    def _positions(self) -> Iterator[Frame]:
        if film := self.film:
            measure = film.measure or shown_measure(self.standings[0].normalised)
            empty = Frame(0, film.width, film.height, film.wrap, (), measure=measure)
            yield from unfold(empty, film.deltas)
            return
        for game in self.games():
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
            if self.checksums != [_frames_checksum(self.film.deltas)]:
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

    def _simulate(self, game: Any, stride: int) -> Iterator[Any]:
        """Play a new game, and yield it at its start and after every `stride` ticks."""
        seats = len(self.players)
        if not set(self.moves) <= {*game.spec.move_codes.values(), FORFEIT}:
            raise Mismatch("it holds a move that its game does not have")
        codes = np.frombuffer(self.moves, np.uint8)
        expected = iter(self.checksums)
        yield game
        for start in range(0, len(codes), stride * seats):
            moves = codes[start : start + stride * seats].astype(np.int32)
            if game.follow(moves) < len(moves):
                raise Mismatch(f"its moves go on after the game ends at tick {game.ticks}")
            due = (start + len(moves)) % (CHECKSUM_TICKS * seats) == 0
            if due and game.checksum() != next(expected, None):
                raise Mismatch(f"the position at tick {game.ticks} is not the one recorded")
            yield game
        if [game.checksum()] != list(expected) or game.ticks != self.ticks:
            raise Mismatch("the last position is not the one recorded")

    def _check_shape(self) -> None:
        super()._check_shape()
        if self.film:
            for _ in _checked_deltas(self.film.deltas, self.film, self.ticks):
                pass


class MoveRecorder:
    """Records a game from its start. Tell it the moves after they are played."""

    def __init__(self, game: Any) -> None:
        self._game = game
        self._moves = bytearray()
        self._checksums: list[int] = []
        self._thoughts: dict[int, Thoughts] = {}
        self._expected: Thoughts = {}

    def note(self, thoughts: Thoughts) -> None:
        """Keep the reasoning behind the next moves. Call it in every tick, or in none."""
        if thoughts != self._expected:
            self._thoughts[self._game.ticks] = thoughts
        self._expected = carried_on(thoughts)

    def add(self, moves: Any) -> None:
        """Add move codes in seat order. They may span ticks, but no multiple of CHECKSUM_TICKS."""
        self._moves += (
            moves.astype(np.uint8).tobytes() if hasattr(moves, "astype") else bytes(moves)
        )
        if len(self._moves) % (CHECKSUM_TICKS * self._game.seats) == 0:
            self._checksums.append(self._game.checksum())

    def follow(self, moves: Any) -> None:
        """Play and add a whole game's move codes."""
        stride = CHECKSUM_TICKS * self._game.seats
        for start in range(0, len(moves), stride):
            self._game.follow(moves[start : start + stride])
            self.add(moves[start : start + stride])

    def replay(self, players: Sequence[str], faults: Sequence[str | None] = ()) -> Replay:
        game = self._game
        replay = Replay(
            game=game.name,
            rules_version=game.spec.version,
            settings=values(game.settings),
            seed=game.seed,
            players=list(players),
            standings=game.standings(),
            faults=list(faults) or [None] * len(players),
            ticks=game.ticks,
            moves=bytes(self._moves),
            checksums=[*self._checksums, game.checksum()],
            thoughts=self._thoughts,
            annotations=game.annotations(),
        )
        if type(game_named(game.name)) is type(game.spec):
            return replay
        # Its name will not find its rules again, so the replay has to hold the frames.
        frames, again = FrameRecorder(), game.clone()
        again.reset(game.seed)
        for position in replay._simulate(replay._prepared(again), stride=1):
            frames.add(position.frame(players))
        kept = (name for name in (*Summary.__struct_fields__, "thoughts") if name != "ticks")
        return frames.replay(**{name: getattr(replay, name) for name in kept})


class FrameRecorder:
    """Records a game as frames, so that it plays back without its rules."""

    def __init__(self) -> None:
        self._deltas: list[Delta] = []
        self._last = Frame(0, 0, 0, True, ())

    def add(self, frame: Frame) -> None:
        self._deltas.append(difference(self._last.figures, frame))
        self._last = frame

    def replay(self, **facts: Any) -> Replay:
        last, checksums = self._last, [_frames_checksum(self._deltas)]
        film = FrameLog(last.width, last.height, self._deltas, last.measure, last.wrap)
        return Replay(film=film, ticks=last.tick, checksums=checksums, **facts)


def _from_game_file(path: Path) -> Replay:
    content = files.read_bytes(path, MAX_GAME_FILE_BYTES).removeprefix(BOM_UTF8)
    for spec in named_games().values():
        if spec.game_file and spec.game_file.opening.match(content):
            try:
                game, players, moves = spec.game_file.read(content, spec)
            except Mismatch as error:
                raise Mismatch(f"{path} breaks the rules: {error}.") from None
            except (ValueError, RecursionError) as error:
                raise InputError(
                    f"{path} cannot be read as a game of {spec.name}: {error}"
                ) from None
            recorder = MoveRecorder(game)
            recorder.follow(moves)
            return recorder.replay(players)
    raise InputError(f"{path} is not a Snakery replay, nor a whole game in its own format.")


def _frames_checksum(deltas: Iterable[Delta]) -> int:
    """Hash only where things are, so that figures can gain fields without changing the result."""
    checksum = 0
    for delta in deltas:
        places = [(change.index, change.figure.cells, change.kept) for change in delta.changes]
        checksum = zlib.crc32(repr((delta.tick, places)).encode(), checksum)
    return checksum


def _checked_deltas(deltas: Iterable[Delta], film: FrameLog, ticks: int) -> Iterator[Delta]:
    """Yield the deltas, and raise ValueError at the first that does not fit the film's board."""
    lengths: dict[int, int] = {}
    cells, last_tick = range(film.width * film.height), None
    for number, delta in enumerate(deltas):
        for change in delta.changes:
            figure = change.figure
            follows = change.index in lengths or (change.index == len(lengths) and not change.kept)
            inside = all(cell in cells for cell in (*figure.cells, figure.crash or 0))
            length = len(figure.cells) + min(change.kept, lengths.get(change.index, 0))
            fits = change.index < MAX_FIGURES and length * figure.thickness**2 <= MAX_COVERED
            if not (follows and inside and fits and change.kept >= 0):
                raise ValueError(f"the frame of tick {delta.tick} makes no sense")
            lengths[change.index] = length
        if not 0 <= delta.figures <= len(lengths):
            raise ValueError(f"the frame of tick {delta.tick} lacks figures")
        if number > delta.tick + SPARE_FRAMES:
            raise ValueError("it has more frames than ticks")
        last_tick = delta.tick
        yield delta
    if last_tick != ticks:
        raise ValueError("its last frame is missing")


def _check_large_file(reader: Reader, with_game: bool) -> dict[str, Any]:
    """Refuse a large replay whose parts do not fit its summary, without holding those parts.

    No limit on size could do this, since a long game compresses as well as a run of zeros.
    Returns the summary's fields.
    """
    fields: dict[str, Any] = {}
    names = reader.field_names()
    for name in names:
        if name == "moves":
            break
        fields[name] = reader.value()
    else:
        raise ValueError("it holds no game")
    start = msgspec.convert(fields | {"checksums": []}, Replay)
    start._check_shape()
    if not with_game:
        return fields

    count, seats = reader.binary_length(), len(start.players)
    if count > (start.ticks + 1) * seats:
        raise ValueError("it has more moves than ticks")
    strides = TRIED_MOVES // (CHECKSUM_TICKS * seats) + 1
    tried = min(count, strides * CHECKSUM_TICKS * seats)
    start = replace(start, moves=reader.binary(tried))
    reader.skip_binary(count - tried)
    film = None
    for name in names:
        if name == "checksums":
            start = replace(start, checksums=msgspec.convert(reader.value(), list[int]))
        elif name == "film":
            film = _check_large_film(reader, start)
        elif name == "thoughts":
            _check_large_thoughts(reader, start, start.ticks if film else count // seats, film)
        elif name in Replay.__struct_fields__ and name != "annotations":
            raise ValueError(f"its {name} is out of place")
        else:
            reader.value()
    reader.expect_end()
    if tried < count:
        next(islice(start._simulate(start._new_game(), stride=CHECKSUM_TICKS), strides, None))
    return fields


def _check_large_film(reader: Reader, replay: Replay) -> FrameLog | None:
    """Returns the log without its frames, or None if the replay holds moves."""

    def deltas(count: int) -> Iterator[Delta]:
        for _ in range(count):
            reader.start_piece()
            yield msgspec.convert(reader.value(), Delta)

    fields: dict[str, Any] = {"deltas": []}
    for name in reader.field_names():
        if name != "deltas":
            fields[name] = reader.value()
            continue
        if replay.moves:
            raise ValueError("it has both moves and frames")
        if (count := reader.array_length()) > replay.ticks + 1 + SPARE_FRAMES:
            raise ValueError("it has more frames than ticks")
        checked = _checked_deltas(deltas(count), msgspec.convert(fields, FrameLog), replay.ticks)
        if [_frames_checksum(checked)] != replay.checksums:
            raise Mismatch("its frames are not those that were recorded")
    return msgspec.convert(fields, FrameLog) if "width" in fields else None


def _check_large_thoughts(
    reader: Reader, replay: Replay, ticks: int, film: FrameLog | None
) -> None:
    if (count := reader.map_length()) > ticks + 1:
        raise ValueError("it has more thoughts than ticks")
    if count:
        board = film or replay._new_game()
        for _ in range(count):
            # An agent's planned path may cross the board several times.
            reader.start_piece(len(replay.players) * (8 * board.width * board.height + 1000))
            msgspec.convert([reader.value(), reader.value()], tuple[int, Thoughts])
