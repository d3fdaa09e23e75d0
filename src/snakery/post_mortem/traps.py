"""Asking the rules whether a move leads into a trap, where every way on ends in death."""

from collections.abc import Sequence
from typing import Any

from snakery.post_mortem.what_if import after_move, deaths_so_far, straight_on, surviving_moves

AHEAD = 20
"""A move lasts if the snake can stay alive for this many ticks after it."""
MOST_TRIES = 300
"""The most positions that are searched. If they show no trap, the move is taken to last."""

Played = Sequence[Sequence[int]]
"""Every seat's moves in the coming ticks. After those, rivals turn only to save themselves."""


def lasting_moves(game: Any, seat: int, played: Played = ()) -> list[int]:
    safe = surviving_moves(game, seat, _moves_of_all(game, played, 0))
    return [code for code in safe if lasts(game, seat, code, played)]


def lasts(game: Any, seat: int, code: int, played: Played = (), ahead: int = AHEAD) -> bool:
    waiting = [(game, code, 0)]
    for _ in range(MOST_TRIES):
        if not waiting:
            return False
        position, move, depth = waiting.pop()
        after = after_move(position, seat, _moves_of_all(position, played, depth), move)
        if deaths_so_far(after, seat) == deaths_so_far(game, seat):
            if after.done or depth == ahead:
                return True
            waiting += [(after, then, depth + 1) for then in after.safe_moves(seat)]
    return True


def _moves_of_all(game: Any, played: Played, depth: int) -> Sequence[int]:
    if depth < len(played):
        return played[depth]
    choices = zip(straight_on(game), map(game.safe_moves, range(game.seats)), strict=True)
    return [move if move in safe or not safe else safe[0] for move, safe in choices]
