"""Telling which snakes of a request are out.

The official site leaves them in `board.snakes`, unmarked, as they were after their last move. With
the request of the turn before, the answer is exact. Without it, a snake that ran into a rival which
has since moved on looks like any other, and is taken to be alive unless something gives it away.
"""

from collections import Counter
from collections.abc import Iterable

from snakery.rules.battlesnake.api_json import Board, Request, Snake

EVEN_START_SIDES, EVEN_START_SNAKES = (7, 11, 19), 8
"""On square boards of these sides, up to this many snakes all start on cells with an even x + y."""


def dead_in(request: Request, before: Request | None = None, is_asked: bool = True) -> set[str]:
    """The ids of the snakes that are out.

    `before` is an earlier turn of the same game. A snake that `is_asked` for a move is alive.
    """
    if not request.turn:
        return set()
    board, you = request.board, request.you.id if request.you else None
    still = _lying_still(request, before) if before else set()
    if you in still:  # No real game asks a dead snake, so these positions were made by hand.
        before, still = None, set()
    moved = [snake for snake in board.snakes if snake.id not in still]
    arrived = [snake for snake in moved if snake.health > 0 and board.holds(snake.body[0])]
    if before and before.turn + 1 == request.turn:
        living = _unhurt(arrived)
    else:
        living = [snake for snake in arrived if not _has_bitten_itself(snake)]
        if len(living) < len(board.snakes) or _overlap(living):
            living = _likeliest_alive(request, living, you if is_asked else None)
    return {snake.id for snake in board.snakes} - {snake.id for snake in living}


def _lying_still(request: Request, before: Request) -> set[str]:
    """The ids of the snakes that have not moved since `before`.

    Over several turns a living snake can circle back, but not with the same health.
    """

    def marks(snake: Snake) -> object:
        return snake.body[0] if before.turn + 1 == request.turn else (snake.health, snake.body)

    earlier = {snake.id: marks(snake) for snake in before.board.snakes}
    return {snake.id for snake in request.board.snakes if earlier.get(snake.id) == marks(snake)}


def _unhurt(snakes: list[Snake]) -> list[Snake]:
    """The snakes that survive the collisions, assuming that all of them have just moved."""
    bodies = {point for snake in snakes for point in snake.body[1:]}
    return [one for one in snakes if one.body[0] not in bodies and not _loses_head_on(one, snakes)]


def _loses_head_on(snake: Snake, snakes: Iterable[Snake]) -> bool:
    head, length = snake.body[0], len(snake.body)
    return any(
        one.body[0] == head and len(one.body) >= length for one in snakes if one is not snake
    )


def _has_bitten_itself(snake: Snake) -> bool:
    return snake.body[0] in snake.body[2:] and snake.body[0] != snake.body[1]


def _overlap(snakes: list[Snake]) -> bool:
    owners = Counter(point for snake in snakes for point in set(snake.body))
    return len(owners) < owners.total()


def _likeliest_alive(request: Request, snakes: list[Snake], you: str | None) -> list[Snake]:
    """Choose living snakes that share no cell, from a request that is known to list dead ones."""
    in_step = [snake for snake in snakes if not _is_out_of_step(request, snake)]
    if you in {snake.id for snake in snakes} - {snake.id for snake in in_step}:
        in_step = snakes  # The game did not begin on the usual cells.
    living = [snake for snake in snakes if snake.id == you]
    taken = {*request.board.food, *(point for snake in living for point in snake.body)}
    rivals = [
        snake
        for snake in in_step
        if snake.id != you and taken.isdisjoint(snake.body) and not _has_met(snake, in_step)
    ]

    def doubt(snake: Snake) -> tuple[bool, int]:
        """Sort the likeliest to be alive first.

        A head on a body has likely just hit it, and the dead have stopped growing.
        """
        has_hit = any(snake.body[0] in one.body for one in rivals if one is not snake)
        return has_hit, -len(snake.body)

    for snake in sorted(rivals, key=doubt):
        if taken.isdisjoint(snake.body):
            living.append(snake)
            taken.update(snake.body)
    return living


def _has_met(snake: Snake, snakes: list[Snake]) -> bool:
    """Whether it lost a head-on, or it and a rival each ran into the other."""
    hit = (one for one in snakes if one is not snake and snake.body[0] in one.body[1:])
    return _loses_head_on(snake, snakes) or any(one.body[0] in snake.body for one in hit)


def _is_out_of_step(request: Request, snake: Snake) -> bool:
    """Whether a head is on a cell of the wrong parity for this turn.

    A living head goes from an even cell to an odd one, and back, with every turn.
    """
    if "wrapped" in request.game.ruleset.name or not _starts_evenly(request.board):
        return False
    return (snake.body[0].x + snake.body[0].y + request.turn) % 2 == 1


def _starts_evenly(board: Board) -> bool:
    is_usual = board.width == board.height and board.width in EVEN_START_SIDES
    return is_usual and len(board.snakes) <= EVEN_START_SNAKES
