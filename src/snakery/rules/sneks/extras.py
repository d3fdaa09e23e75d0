"""Writing the part of a briefing that sneks-engine does not have."""

from snakery.core.compiler.jit import Words, kernel
from snakery.core.grid import NOWHERE
from snakery.core.moves import MAINTAIN
from snakery.rules.sneks.kernels import landing
from snakery.rules.sneks.message_format import FIRST_RIVAL, LANDINGS, RIVAL_HEADER, TICK
from snakery.rules.sneks.state import CELL, NEXT, SNEK, entity_of, sneks_of
from snakery.rules.sneks.vision import is_in_sight, number_from


@kernel
def write_extras(state: Words, seat: int, tick: int, out: Words) -> int:
    """Write them to `out`, as `message_format` describes, and return their length in words."""
    head = entity_of(state, seat).head
    out[TICK] = tick
    for action in range(MAINTAIN + 1):
        cell = landing(state, seat, action)
        out[LANDINGS + action] = NOWHERE if cell == NOWHERE else number_from(state, head, cell)
    end = FIRST_RIVAL
    for index in range(sneks_of(state).count):
        if index != seat and entity_of(state, index).kind == SNEK:
            end = _write_rival(state, head, index, out, end)
    return end


@kernel
def _write_rival(state: Words, head: int, index: int, out: Words, start: int) -> int:
    rival, end = entity_of(state, index), start + RIVAL_HEADER
    node = rival.last_node
    for _ in range(rival.length):
        if is_in_sight(state, head, state[node + CELL]):
            out[end] = number_from(state, head, state[node + CELL])
            end += 1
        node = state[node + NEXT]
    if end == start + RIVAL_HEADER:
        return start
    has_head = is_in_sight(state, head, rival.head)
    out[start], out[start + 1], out[start + 2] = index, not rival.ended, has_head
    out[start + 3], out[start + 4] = rival.vx * has_head, rival.vy * has_head
    out[start + 5] = end - start - RIVAL_HEADER
    return end
