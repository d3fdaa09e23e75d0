"""Find the deaths in a game by comparing its frames."""

from snakery.frame import Figure, Frame
from snakery.views.colors import is_dead


def cause_of_death(before: Figure, now: Figure) -> str | None:
    """Say why a snake died between two frames, if it did. It may have respawned already."""
    if now.kind == "snake" and (now.crash is not None or (is_dead(now) and not is_dead(before))):
        return now.crash_cause or now.end or "crash"
    return None


def any_death(before: tuple[Figure, ...], frame: Frame) -> bool:
    return any(map(cause_of_death, before, frame.figures))
