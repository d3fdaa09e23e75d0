"""Trying a user's sensors on fixed positions. Brain files rely on these, so keep them."""

import random
from collections.abc import Iterator

import numpy as np

from snakery.brains.network import Network
from snakery.core.compiler.jit import Words
from snakery.errors import InputError
from snakery.rules.observing.sensors import Floats, Sensors
from snakery.rules.registry import make
from snakery.rules.spec import GameSpec

POSITIONS = 400


def check_readings(network: Network, width: int, height: int) -> None:
    """Refuse sensors from which nothing could be learned."""
    sensors, used = network.sensors, network.inputs_used
    table = np.array(list(sample_readings(sensors, width, height, must_only_read=True)))[:, used]
    if broken := [sensors.labels[i] for i in np.compress(~np.isfinite(table).all(axis=0), used)]:
        raise InputError(
            f"The sensors {sensors.name!r} wrote NaN or infinity for {broken[0]!r}: write only "
            "finite numbers, and look for a division by zero."
        )
    if not table.any():
        raise InputError(
            f"The sensors {sensors.name!r} wrote only zeros in {POSITIONS} positions: write each "
            "reading to `out`, as in out[0] = 1."
        )


def sample_readings(
    sensors: Sensors, width: int, height: int, must_only_read: bool = False
) -> Iterator[Floats]:
    own = sensors.game.sample_positions(width, height, POSITIONS)
    for state, heading in own or _any_game(sensors.game):
        before = state.copy()
        yield from sensors.try_on(state, heading)
        if must_only_read and (state != before).any():
            raise InputError(f"The sensors {sensors.name!r} change the game: write only to `out`.")


def _any_game(spec: GameSpec) -> Iterator[tuple[Words, int]]:
    """The states and the first seat's headings, while all make safe moves at random."""
    draws, game = random.Random(1), None
    for number in range(POSITIONS):
        if game is None or game.done or 0 not in game.playing():
            game = make(spec, number, 1 if spec.solo else max(2, spec.seats[0]))
        yield game.state.copy(), spec.kernels.snake(game.state, 0)[1]
        choices = [game.safe_moves(seat) or [0] for seat in range(game.seats)]
        game.play_codes([moves[int(draws.random() * len(moves))] for moves in choices])
