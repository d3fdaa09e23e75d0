"""A snake's surroundings, in a form that is the same for every game.

This is the only part of the `general` sensors that is compiled for each game. Its window is a
square of places round the head, row by row. A place is a cell, or as wide as a thick snake. It
holds for how many ticks after the next it stays blocked. A small board fits in whole.
"""

import functools
from collections.abc import Callable

import numpy as np

from snakery.core.compiler.jit import Words, inlined, kernel, unsigned, wide
from snakery.core.compiler.records import layout, reader, size_of
from snakery.core.end_reasons import LIMIT, PLAYING
from snakery.core.grid import GRID, NOWHERE, board_of, neighbour, offset, row_of, sign
from snakery.core.moves import DOWN, RIGHT
from snakery.rules.kernels import Kernels
from snakery.rules.observing.hints import NEVER, UNLIMITED, Hints

SIDE, MARGIN = 16, 2
"""The window's side, and the most places beyond a border that it shows if the board goes on."""
PLACES = SIDE * SIDE
BORDER = 2 * NEVER
MAX_RIVALS = 16
"""The most rivals that a survey notes, of those whose heads are in the window."""
FOOD, BONUS, PENALTY = range(3)

SURVEY = layout(
    seats=np.int32,
    heading=np.int32,
    length=np.int32,
    thickness=np.int32,
    safe=np.int32,  # a bit for each move
    head=np.int32,  # its place
    x=np.int32,
    y=np.int32,
    hunger=np.float32,
    lead=np.int32,  # in length, over the longest rival
    rivals=np.int32,
    rival_places=(np.int32, MAX_RIVALS),
    rival_is_shorter=(np.int32, MAX_RIVALS),
    gain=(np.float32, 4),  # by move
    growth=(np.int32, 4),
    exists=(np.int32, 3),  # this and the next two are for the nearest FOOD, BONUS and PENALTY
    right=(np.int32, 3),
    down=(np.int32, 3),
)
survey_of = reader(SURVEY)

WINDOW = size_of(SURVEY)
BITS = WINDOW + PLACES
"""Where the scratch array has space for one set of places, with a bit for each."""
NOTES = BITS + PLACES // 32


@functools.cache
def surveyor(kernels: Kernels, hints: Hints) -> Callable[[Words, Words, int], None]:
    """Build `survey(state, scratch, seat)`, which fills the record and the window in `scratch`."""
    snake, status, safe_moves = kernels.snake, kernels.status, kernels.safe_moves
    nearest_food, items = hints.nearest_food or kernels.nearest_food, hints.items
    vacated_in, take_notes, hunger = hints.vacated_in, hints.take_notes, hints.hunger
    thickness, sight = hints.thickness, hints.sight

    @inlined
    def meal(state: Words, seat: int, move: int) -> tuple[float, int]:
        cell = neighbour(state, snake(state, seat)[0], move)
        eats = cell != NOWHERE and state[GRID + cell] < 0
        return (1.0, 1) if eats else (0.0, 0)

    effect = hints.effect or meal

    @inlined
    def fill_window(state: Words, scratch: Words, step: int) -> None:
        board, own, notes = board_of(state), survey_of(scratch), scratch[NOTES:]
        width, height = wide(board.width), wide(board.height)
        head_column, column, end_column, x = _span(own.x, width, step, board.wrap)
        head_row, first_row, end_row, top = _span(own.y, height, step, board.wrap)
        own.head = head_row * SIDE + head_column
        take_notes(state, notes)
        for place in range(PLACES):
            scratch[WINDOW + place] = BORDER
        while column < end_column:  # once for each lap of a board that wraps
            run, y = min(end_column - column, (width - x + step - 1) // step), top
            for row in range(first_row, end_row):
                start, place = y * width + x, WINDOW + row * SIDE + column
                for index in range(run):
                    cell = start + index * step
                    is_blocked = state[unsigned(GRID + cell)] > 0
                    stay = min(NEVER, vacated_in(state, notes, cell) - 1) if is_blocked else 0
                    scratch[unsigned(place + index)] = stay
                y = y + step if y + step < height else (y + step) % height
            column, x = column + run, (x + run * step) % width

    @inlined
    def note_rivals(state: Words, scratch: Words, seat: int, centre: int, reach: int) -> None:
        own, longest = survey_of(scratch), 0
        own.rivals = 0
        for other in range(own.seats):
            head, _, length = snake(state, other)
            if other != seat and head != NOWHERE and status(state, other)[0] in (PLAYING, LIMIT):
                seen_length = wide(length if reach == UNLIMITED else own.length)
                longest = max(longest, seen_length)
                _note_rival(state, scratch, centre, head, seen_length < own.length, reach)
        own.lead = own.length - longest if longest else 0

    @kernel
    def survey(state: Words, scratch: Words, seat: int) -> None:
        own = survey_of(scratch)
        head, own.heading, own.length = snake(state, seat)
        own.safe = 0
        if head == NOWHERE or status(state, seat)[0] not in (PLAYING, LIMIT):
            return
        own.safe, own.hunger = safe_moves(state, seat), hunger(state, seat)
        for move in range(4):
            if own.safe >> move & 1:
                own.gain[move], own.growth[move] = effect(state, seat, move)

        step, reach, centre = max(1, thickness(state, seat)), sight(state, seat), wide(head)
        for _ in range((step - 1) // 2):
            centre = _towards(state, _towards(state, centre, RIGHT), DOWN)
        own.thickness, own.y = step, row_of(state, centre)
        own.x = centre - own.y * board_of(state).width
        fill_window(state, scratch, step)
        if reach < 2 * SIDE * step:
            _hide_beyond(scratch, reach)

        bonus, penalty = items(state, seat)
        _note_goal(state, scratch, centre, FOOD, nearest_food(state, centre))
        _note_goal(state, scratch, centre, BONUS, bonus)
        _note_goal(state, scratch, centre, PENALTY, penalty)
        if own.seats > 1:
            note_rivals(state, scratch, seat, centre, reach)

    return survey


@inlined
def _span(at: int, size: int, step: int, wrap: int) -> tuple[int, int, int, int]:
    """Fit the window along one axis.

    Returns the head's place, the start and end of the places that are on the board, and the
    coordinate of the first of those.
    """
    if wrap:
        return SIDE // 2, 0, SIDE, (at - SIDE // 2 * step) % size
    before, after = at // step, (size - 1 - at) // step
    head = min(max(SIDE // 2, SIDE - 1 - MARGIN - after), before + MARGIN)
    first = max(0, head - before)
    return head, first, min(SIDE, head + after + 1), at - (head - first) * step


@kernel
def _towards(state: Words, cell: int, move: int) -> int:
    beside = neighbour(state, cell, move)
    return cell if beside == NOWHERE else beside


@kernel
def _hide_beyond(scratch: Words, sight: int) -> None:
    """Show the bodies that are out of sight as open places."""
    own = survey_of(scratch)
    head_row, head_column = divmod(own.head, SIDE)
    far_right, far_down = max(head_column, SIDE - head_column), max(head_row, SIDE - head_row)
    if (far_right**2 + far_down**2) * own.thickness**2 < sight**2:
        return
    for place in range(PLACES):
        gap = (place % SIDE - head_column) ** 2 + (place // SIDE - head_row) ** 2
        if gap * own.thickness**2 >= sight**2 and scratch[WINDOW + place] != BORDER:
            scratch[WINDOW + place] = 0


@inlined
def _note_goal(state: Words, scratch: Words, centre: int, goal: int, cell: int) -> None:
    """Note how far the head has to go to cover a cell."""
    own = survey_of(scratch)
    own.exists[goal] = cell != NOWHERE
    if cell != NOWHERE:
        (right, down), half = offset(state, centre, cell), (own.thickness - 1) // 2
        own.right[goal] = sign(right) * max(0, abs(right) - half)
        own.down[goal] = sign(down) * max(0, abs(down) - half)


@kernel
def _note_rival(
    state: Words, scratch: Words, centre: int, head: int, is_shorter: bool, sight: int
) -> None:
    own, (right, down) = survey_of(scratch), offset(state, centre, head)
    column, row = own.head % SIDE + right // own.thickness, own.head // SIDE + down // own.thickness
    is_seen = 0 <= column < SIDE and 0 <= row < SIDE and right**2 + down**2 < sight**2
    if is_seen and own.rivals < MAX_RIVALS:
        own.rival_places[own.rivals] = row * SIDE + column
        own.rival_is_shorter[own.rivals] = is_shorter
        own.rivals += 1
