"""What the Sneks games tell the `general` sensors."""

from snakery.core.compiler.jit import Words, inlined, wide
from snakery.rules.observing.hints import Hints
from snakery.rules.sneks.state import sneks_of


@inlined
def sight(state: Words, seat: int) -> int:
    return wide(sneks_of(state).vision)


HINTS = Hints(sight=sight)
