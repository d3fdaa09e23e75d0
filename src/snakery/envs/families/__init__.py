"""For each family of games, the kernels that an environment needs."""

from collections.abc import Callable
from typing import Any, NamedTuple

from snakery.core.jit import Words, kernel

BODY_PLANE, HEAD_PLANE, TAIL_PLANE, FOOD_PLANE, ORDER_PLANE, WAKE_PLANE = range(6)
PLANES = ("body", "head", "tail", "food", "order", "wake")

Observe = Callable[[Words, Words, int, Any], None]
"""`observe(state, desk, seat, out)` fills a flat array."""


class Observer(NamedTuple):
    name: str
    """It stands for all that is compiled into the kernel."""
    observe: Observe
    on_zeros: bool = True
    """Whether it needs `out` zeroed."""


@kernel
def _fetch_nothing(state: Words) -> None:
    pass


class Family(NamedTuple):
    deal: Callable[[Words, Words], None]
    """On a blank whose stream is seeded."""
    play: Callable[[Words, Words], None]
    """One tick of the learners' moves on the desk. It leaves their outcomes there."""
    heading: Callable[[Words, int], int]
    score: Callable[[Words, Words, int], float]
    safe_moves: Callable[[Words, Words, int], int]
    """As bits."""
    chart: Observe
    planes: Observe
    plane_names: tuple[str, ...]
    solo: bool = True
    fetch: Callable[[Words], None] = _fetch_nothing
    """Prefetches what the next tick will touch."""
