"""Recording a game as it is played, by its moves or by its frames."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from snakery.frame import Delta, Frame, Thoughts, carried_on, difference
from snakery.replay.film import FrameLog, frames_checksum
from snakery.replay.replay import CHECKSUM_TICKS, Replay, Summary
from snakery.rules.registry import game_named
from snakery.settings import values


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
        """Add move codes in seat order. They may span ticks, but not cross a checksum's tick."""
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
        last, checksums = self._last, [frames_checksum(self._deltas)]
        film = FrameLog(last.width, last.height, self._deltas, last.measure, last.wrap)
        return Replay(film=film, ticks=last.tick, checksums=checksums, **facts)
