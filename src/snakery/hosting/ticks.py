"""Playing a game a tick at a time, with any mix of seats."""

from collections.abc import Iterator, Sequence

from snakery.core.moves import UP
from snakery.games.base import Game
from snakery.hosting.seats import Seat


def play_by_ticks(game: Game, seats: Sequence[Seat]) -> Iterator[list[int]]:
    """Play to the end, yielding each tick's codes. A snake that is out is not asked."""
    while not game.done:
        playing = [seats[index] for index in game.playing()]
        for seat in reversed(playing):  # so when the first has answered, most have
            seat.ask()
        codes = [UP] * len(seats)
        for seat in playing:
            codes[seat.index] = seat.answer()
        game.play_codes(codes)
        yield codes
