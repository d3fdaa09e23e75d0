"""Recording, loading and verifying replays, whose format docs/replays.md describes."""

from snakery.replay.recorders import FrameRecorder, MoveRecorder
from snakery.replay.replay import CHECKSUM_TICKS, FORMAT, MAGIC, MAX_BYTES, Replay, Summary

__all__ = [
    "CHECKSUM_TICKS",
    "FORMAT",
    "MAGIC",
    "MAX_BYTES",
    "FrameRecorder",
    "MoveRecorder",
    "Replay",
    "Summary",
]
