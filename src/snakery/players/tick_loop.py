"""Playing a game a tick at a time, with any mix of seats."""

from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace

from snakery.core.moves import UP
from snakery.errors import InputError
from snakery.frame import Frame
from snakery.players.seats import Seat
from snakery.replay import MoveRecorder
from snakery.rules.game import Game

Spectator = Callable[[Frame], bool]
"""It is shown each frame, and answers whether the game should go on."""


def play_by_ticks(game: Game, seats: Sequence[Seat]) -> Iterator[list[int]]:
    """Play to the end, yielding each tick's codes. A snake that is out is not asked."""
    any_timed = any(seat.is_timed for seat in seats)
    while not game.done:
        codes = _answers(_playing(game, seats, any_timed), [UP] * len(seats))
        game.play_codes(codes)
        yield codes


def play_for(
    spectator: Spectator,
    game: Game,
    seats: Sequence[Seat],
    names: Sequence[str],
    recorder: MoveRecorder | None,
) -> Iterator[list[int]]:
    """`play_by_ticks`, showing each position with the reasons for the moves to come."""
    while True:
        playing = [] if game.done else _playing(game, seats)
        thoughts = {seat.index: why for seat in playing if (why := seat.reasoning())}
        if recorder:
            recorder.note(thoughts)
        early = [seat for seat in playing if seat.keeps_prints]
        codes = _answers(early, [UP] * len(seats))
        prints = {seat.index: text for seat in early if (text := seat.printed())}
        if not spectator(replace(game.frame(names), thoughts=thoughts, prints=prints)) or game.done:
            return
        game.play_codes(_answers([seat for seat in playing if not seat.keeps_prints], codes))
        yield codes


def _playing(game: Game, seats: Sequence[Seat], any_timed: bool = True) -> list[Seat]:
    if playing := [seats[index] for index in game.playing()]:
        return sorted(playing, key=lambda seat: not seat.is_timed) if any_timed else playing
    raise InputError(f"No snake is left in {game.name}: its `advance` must then return 1.")


def _answers(seats: Sequence[Seat], codes: list[int]) -> list[int]:
    """Fill in the codes of these seats."""
    for seat in reversed(seats):  # so when the first has answered, most have
        seat.ask()
    for seat in seats:
        codes[seat.index] = seat.answer()
    return codes
