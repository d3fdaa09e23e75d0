"""Flood fills over a survey's window, with a bit for each place."""

import numpy as np

from snakery.core.compiler.bitboards import Bits, as_words, bitboards, count
from snakery.core.compiler.jit import Words, inlined, kernel, unsigned, wide
from snakery.rules.observing.survey import BITS, BORDER, PLACES, SIDE, WINDOW, survey_of

_, only, load, store, where_positive = bitboards(PLACES)

_INSIDE = range(1, SIDE - 1)
INNER = np.array(as_words(sum(1 << y * SIDE + x for y in _INSIDE for x in _INSIDE), PLACES))
"""Floods keep off the window's rim, so that no shift carries one into the next row."""


@inlined
def open_places(scratch: Words) -> Bits:
    return ~where_positive(scratch, WINDOW) & load(INNER, 0)


@inlined
def beside(places: Bits) -> Bits:
    return places << 1 | places >> 1 | places << SIDE | places >> SIDE


@inlined
def region_of(place: int, free: Bits) -> Bits:
    """The places that can be reached from one."""
    region = front = only(place)
    while front:
        front = beside(front) & free & ~region
        region |= front
    return region


@inlined
def nearest_of(goals: Bits, place: int, free: Bits) -> Bits:
    """The members of `goals` that are the fewest steps from `place`."""
    reached = front = only(place)
    while front and not front & goals:
        front = beside(front) & free & ~reached
        reached |= front
    return front & goals


@inlined
def way_out(region: Bits, scratch: Words) -> tuple[int, int]:
    """The place round a region that comes free first, and in how many ticks."""
    store(scratch, BITS, beside(region) & ~region)
    place, least = 0, BORDER + 1
    for word in range(PLACES // 32):
        bits = wide(scratch[BITS + word]) & 0xFFFFFFFF
        while bits:
            here = 32 * word + count((bits & -bits) - 1)
            stay, bits = wide(scratch[unsigned(WINDOW + here)]), bits & bits - 1
            place, least = here if stay < least else place, min(stay, least)
    return place, least


@kernel
def territory(place: int, scratch: Words) -> Bits:
    """The places that a snake reaches before its rivals, if it steps to `place` as they move."""
    own, free, front = survey_of(scratch), open_places(scratch), only(place)
    theirs = front & ~front
    for rival in range(own.rivals):
        theirs |= only(own.rival_places[rival])
    mine, theirs = front, beside(theirs) & free
    free &= ~(mine | theirs)
    while front:
        theirs = beside(theirs) & free
        front = beside(front) & free & ~theirs
        mine, free = mine | front, free & ~(front | theirs)
    return mine
