"""The geometry of a thick snake."""

from snakery.core.compiler.jit import Words, kernel
from snakery.core.grid import GRID, NOWHERE, board_of
from snakery.core.moves import DOWN, LEFT, UP
from snakery.rules.serpent.state import COVER, SERIALS, anchor, serpent_of


@kernel
def cell_at(state: Words, x: int, y: int) -> int:
    """The cell at a point, which may be just off the board.

    If that does not wrap, it is NOWHERE.
    """
    board = board_of(state)
    if not (0 <= x < board.width and 0 <= y < board.height):
        if not board.wrap:
            return NOWHERE
        x, y = x % board.width, y % board.height
    return int(y * board.width + x)


@kernel
def edge(state: Words, head: int, move: int) -> tuple[int, int, int, int]:
    """The cells that a move newly covers: the first one's x and y, and the step to each next."""
    game = serpent_of(state)
    x, y = head % game.width, head // game.width
    if move == UP:
        return x, y - 1, 1, 0
    if move == DOWN:
        return x, y + game.thickness, 1, 0
    if move == LEFT:
        return x - 1, y, 0, 1
    return x + game.thickness, y, 0, 1


@kernel
def steps_to_cover(state: Words, head: int, cell: int) -> int:
    """The steps on an empty board until the square anchored at `head` covers `cell`."""
    game = serpent_of(state)
    right, down = cell % game.width - head % game.width, cell // game.width - head // game.width
    return _gap(state, right, game.width) + _gap(state, down, game.height)


@kernel
def _gap(state: Words, ahead: int, side: int) -> int:
    game = serpent_of(state)
    if ahead < 0 and not game.wrap:
        return -ahead
    ahead += side if ahead < 0 else 0
    forward = max(0, ahead - game.thickness + 1)
    return int(min(forward, side - ahead) if game.wrap else forward)


@kernel
def cover(state: Words, index: int, change: int) -> None:
    """Add (1) or remove (-1) the square of a segment."""
    game, corner = serpent_of(state), anchor(state, index)
    x, y = corner % game.width, corner // game.width
    for down in range(game.thickness):
        for right in range(game.thickness):
            cell = cell_at(state, x + right, y + down)
            if cell != NOWHERE:
                game.covered -= state[GRID + cell] > 0
                state[GRID + cell] += change * COVER
                game.covered += state[GRID + cell] > 0
                if change > 0:
                    state[game.serials + cell] = (game.serial - index) % SERIALS


@kernel
def push_head(state: Words, cell: int) -> None:
    game = serpent_of(state)
    game.head_slot = game.head_slot + 1 if game.head_slot <= game.cells else 0
    game.head = state[game.ring + game.head_slot] = cell
    game.serial = (game.serial + 1) % SERIALS
    game.length += 1
    cover(state, 0, 1)


@kernel
def resize(state: Words, length: int) -> None:
    """Cut the tail, or stack segments on it."""
    game = serpent_of(state)
    game.stacked += length - game.length
    game.length = length
    while game.stacked < 0:
        cover(state, length - game.stacked - 1, -1)
        game.stacked += 1


@kernel
def thicken(state: Words) -> None:
    game = serpent_of(state)
    laid = game.length - game.stacked
    for index in range(laid):
        cover(state, index, -1)
    game.thickness += 1
    for index in range(laid - 1, -1, -1):
        cover(state, index, 1)
