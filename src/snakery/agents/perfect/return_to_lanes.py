"""Ways back onto the lanes, for a snake that is off them.

A way back is a path that ends with the whole body on the lanes. A single apple cannot lie on two
that share no free cell, so such a pair proves that the snake can get back without eating. The
search ignores apples and uses no randomness, so a pair that was foreseen is found again.
"""

from snakery.agents.classic_lookahead import APPLE, number_cells
from snakery.agents.perfect.lanes import is_lane
from snakery.agents.perfect.memory import NEVER, header_of, off_lane_of
from snakery.core.compiler.jit import Words, kernel, wide
from snakery.core.grid import GRID, NOWHERE, neighbour
from snakery.rules.classic.state import classic_of, segment

NO_LEAD = -1
PROOF_TRIES_A_SEGMENT = 60
RESCUE_TRIES = 400_000


@kernel
def prove_retreat(state: Words, memory: Words) -> int:
    """Put in `retreat` a way back that works wherever the one apple is. Returns its steps, or 0.

    Sometimes, as in a corner, both ways must begin with the same move, which is called the lead.
    Its cell is assumed to hold an apple. If it does, the retreat stops there, and the same pair of
    ways then applies with no lead.
    """
    game, off = classic_of(state), off_lane_of(memory)
    for lead in range(NO_LEAD, 4):
        _start(state, memory)
        for index in range(game.apple_count):
            off.numbers[state[game.apples + index]] = 0
        start, led = off.route[0], 0
        if lead != NO_LEAD:
            cell = neighbour(state, start.cell, lead)
            if cell == NOWHERE or off.numbers[cell] > 0 or lead == start.move ^ 2:
                continue
            start.streak = (start.streak + 1) * is_lane(memory, start.cell, cell)
            start.cell, start.move, start.length = cell, lead, start.length + 1
            off.numbers[cell], off.retreat[0], led = start.length, lead, 1
        steps = _find_pair(state, memory)
        if steps[1]:
            if led and state[GRID + start.cell] < 0:
                return 1
            which = wide(_steps_to_meal(state, memory, steps[0]) != NEVER)
            for step in range(steps[which]):
                off.retreat[led + step] = off.ways_back[step, which]
            return led + steps[which]
    return 0


@kernel
def rescue(state: Words, memory: Words) -> int:
    """Put in `retreat` an unproved way back, as far as its first meal. Returns its steps.

    If there is none, it is the start of the path that stayed alive longest.
    """
    off = off_lane_of(memory)
    _start(state, memory)
    steps, is_back = _find_way_back(state, memory, 0, RESCUE_TRIES)
    if steps == 0:
        off.retreat[0] = classic_of(state).heading
        return 1
    steps = min(steps if is_back else 1 + steps // 8, _steps_to_meal(state, memory, steps))
    for step in range(steps):
        off.retreat[step] = off.ways_back[step, 0]
    return steps


@kernel
def _start(state: Words, memory: Words) -> None:
    game, off = classic_of(state), off_lane_of(memory)
    number_cells(state, off.numbers)
    streak = 0
    while streak < game.length - 1 and is_lane(
        memory, segment(state, streak + 1), segment(state, streak)
    ):
        streak += 1
    start = off.route[0]
    start.cell, start.move = game.head, game.heading
    start.length, start.streak = game.length, streak


@kernel
def _find_pair(state: Words, memory: Words) -> tuple[int, int]:
    """The steps of two ways back that share no free cell. The second is 0 if there is no pair."""
    off = off_lane_of(memory)
    tries = PROOF_TRIES_A_SEGMENT * off.route[0].length
    first, is_back = _find_way_back(state, memory, 0, tries)
    if not is_back:
        return 0, 0
    cell = off.route[0].cell
    for step in range(first):
        cell = neighbour(state, cell, off.ways_back[step, 0])
        if off.numbers[cell] == 0:
            off.numbers[cell] = NEVER
    second, is_back = _find_way_back(state, memory, 1, tries)
    return first, second * is_back


@kernel
def _steps_to_meal(state: Words, memory: Words, steps: int) -> int:
    """The steps along the first way back to an apple, or NEVER."""
    off = off_lane_of(memory)
    cell = off.route[0].cell
    for step in range(steps):
        cell = neighbour(state, cell, off.ways_back[step, 0])
        if state[GRID + cell] < 0:
            return step + 1
    return NEVER


@kernel
def _find_way_back(state: Words, memory: Words, which: int, tries: int) -> tuple[int, bool]:
    """Search depth first, lane moves first, and keep the longest path in a column of `ways_back`.

    Returns its steps and whether it gets back, and leaves `numbers` as it found them.
    """
    off, slots = off_lane_of(memory), header_of(memory).slots
    route, numbers = off.route, off.numbers
    depth, longest, saved, is_back = 0, 0, 0, False
    route[0].tried = 0
    while depth >= 0:
        here = route[depth]
        if here.tried == 8 or tries <= 0 or is_back or depth + 1 == len(route):
            if depth > 0:
                numbers[here.cell] = here.was
            depth -= 1
            saved = min(saved, depth)
            continue
        wants_lane, move = here.tried < 4, (here.move + here.tried + which) % 4
        here.tried += 1
        cell = neighbour(state, here.cell, move)
        tail_moves = depth + 1 - (here.length - route[0].length)
        if cell == NOWHERE or numbers[cell] > tail_moves or move == here.move ^ 2:
            continue
        if is_lane(memory, here.cell, cell) != wants_lane:
            continue
        depth, tries = depth + 1, tries - 1
        there = route[depth]
        there.cell, there.move, there.tried, there.was = cell, move, 0, numbers[cell]
        there.length = here.length + (numbers[cell] == APPLE)
        there.streak = (here.streak + 1) * wants_lane
        numbers[cell] = route[0].length + depth
        is_back = there.streak >= there.length - 1 or there.length > slots
        if is_back or depth > longest:
            for step in range(saved, depth):
                off.ways_back[step, which] = route[step + 1].move
            longest = saved = depth
    return longest, is_back
