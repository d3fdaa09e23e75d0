"""The starts that a goal's position gives, so that no fixed reply passes the goal."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from snakery.arena.match import open_runner
from snakery.errors import InputError
from snakery.goals.course import Start
from snakery.rules.spec import GameSpec
from snakery.rules.symmetry import SYMMETRIES
from snakery.settings import POSITION


def position_starts(
    spec: GameSpec, text: str, settings: dict[str, Any], right_moves: tuple[str, ...], turned: bool
) -> Iterator[Start]:
    """A position as it is written, and then turned and mirrored if its game can do that."""

    def start_at(position: str, moves: tuple[str, ...]) -> Start:
        runner = open_runner(spec, settings | {POSITION: position})
        game = spec.new(runner.settings, 0)
        if game.done or game.you not in game.playing():
            raise InputError("The snake is out already: save an earlier tick.")
        return Start(runner, game.you, moves)

    if not text.strip():
        raise InputError("It is empty: save a position with `snakery position`.")
    yield (written := start_at(text, right_moves))
    # A variant's own rules may treat the directions differently.
    if turned and (turn := type(spec).turn_position) and not spec.has_own_step:
        for symmetry in SYMMETRIES[1:]:
            with suppress(InputError):  # The goal's own settings may rule a quarter turn out.
                moves = tuple(map(symmetry.move, right_moves))
                start = start_at(turn(written.runner.settings, symmetry), moves)
                yield start._replace(unturned_moves=right_moves)
