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
        playing = [seats[index] for index in game.playing()]
        if not playing:
            raise InputError(f"No snake is left in {game.name}: its `advance` must then return 1.")
        if any_timed:
            playing.sort(key=lambda seat: not seat.is_timed)
        for seat in reversed(playing):  # so when the first has answered, most have
            seat.ask()
        codes = [UP] * len(seats)
        for seat in playing:
            codes[seat.index] = seat.answer()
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
    ticks = play_by_ticks(game, seats)
    while True:
        playing = () if game.done else game.playing()
        thoughts = {index: why for index in playing if (why := seats[index].reasoning())}
        if recorder:
            recorder.note(thoughts)
        if not spectator(replace(game.frame(names), thoughts=thoughts)) or game.done:
            return
        yield next(ticks)
