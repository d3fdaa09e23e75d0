"""Asking the rules what another move would have done, and whether it leads into a trap."""

from collections.abc import Sequence
from typing import Any

from snakery.core.end_reasons import NOT_DEATHS
from snakery.core.moves import MAINTAIN

AHEAD = 20
"""A move lasts if the snake can stay alive for this many ticks after it."""
MOST_TRIES = 300
"""The most positions that are searched. If they show no trap, the move is taken to last."""

Played = Sequence[Sequence[int]]
"""Every seat's moves in the coming ticks. After those, rivals turn only to save themselves."""


def deaths_so_far(game: Any, seat: int) -> tuple[int, bool]:
    """A value that changes when the snake dies, whether or not it comes back."""
    kernels = game.spec.kernels
    return kernels.crashes(game.state, seat), kernels.status(game.state, seat)[0] not in NOT_DEATHS


def survives(game: Any, seat: int, moves: Sequence[int], code: int) -> bool:
    """Whether a snake survives playing `code` while the other seats play their `moves`."""
    return deaths_so_far(after_move(game, seat, moves, code), seat) == deaths_so_far(game, seat)


def surviving_moves(game: Any, seat: int, moves: Sequence[int]) -> list[int]:
    """The moves that the snake survives.

    Of several with one effect, such as going straight and an ignored turn into the neck, only one
    is given.
    """
    plain, by_effect = game.safe_moves(seat), dict[int, int]()
    for code in sorted(move_words(game), key=lambda code: (code not in plain, code)):
        if survives(game, seat, moves, code):
            by_effect.setdefault(after_move(game, seat, moves, code).checksum(), code)
    return sorted(by_effect.values())


def straight_on(game: Any) -> list[int]:
    """The move with which each seat keeps going as it is."""
    snake = game.spec.kernels.snake
    return [MAINTAIN if game.has_momentum else snake(game.state, n)[1] for n in range(game.seats)]


def move_words(game: Any) -> dict[int, str]:
    return {code: word for word, code in game.spec.move_codes.items() if isinstance(word, str)}


def after_move(game: Any, seat: int, moves: Sequence[int], code: int) -> Any:
    trial = game.clone()
    trial.play_codes([*moves[:seat], code, *moves[seat + 1 :]])
    return trial


def lasting_moves(game: Any, seat: int, played: Played = ()) -> list[int]:
    """The safe moves that lead into no trap, where every way on ends in death."""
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
