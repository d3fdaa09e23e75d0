"""Keep what bots print on the screen after the tick in which they printed it."""

from msgspec.structs import replace

from snakery.frame import Frame
from snakery.players.seats import Spectator

MAX_KEPT = 1000
"""A panel has room for only the end of a long print."""


def keeping_prints(spectator: Spectator) -> Spectator:
    """Give the spectator frames that hold each bot's latest print, marked with its tick."""
    latest: dict[int, str] = {}

    def show(frame: Frame) -> bool:
        for index, text in frame.prints.items():
            latest.pop(index, None)  # The newest comes last.
            latest[index] = f"[{frame.tick}] {text[-MAX_KEPT:]}"
        return spectator(replace(frame, prints=dict(latest)) if latest else frame)

    return show
