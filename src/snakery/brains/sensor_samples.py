"""Trying a user's sensors on fixed positions. Brain files rely on these, so keep them."""

import random
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from snakery.brains.network import Network
from snakery.core.compiler.jit import Words
from snakery.errors import InputError
from snakery.rules.observing.sensors import DEFAULT_GAME, Floats, Sensors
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
    seat = (0,) * sensors.takes_seat
    is_classic = sensors.game.name == DEFAULT_GAME
    positions = _classic(sensors.game, width, height) if is_classic else _any_game(sensors.game)
    for state, heading in positions:
        before = state.copy()
        for turn in (-1, 0, 1) if sensors.each_move else (0,):
            readings = np.zeros(len(sensors), np.float32)
            with suppress(IndexError, ArithmeticError):  # Playing reports these.
                sensors.read(state, *seat, (heading + turn) % 4, readings)
            yield readings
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


def _classic(spec: GameSpec, width: int, height: int) -> Iterator[tuple[Words, int]]:
    """The states and headings of a snake that mostly heads for the food, and sometimes strays."""
    draws, game = random.Random(1), None
    for number in range(POSITIONS):
        if game is None or game.done:
            game = make(spec, number, width=width, height=height)
        head, heading, _ = spec.kernels.snake(game.state, 0)
        yield game.state.copy(), heading
        food, body = spec.kernels.nearest_food(game.state, head), game.figures([""])[0].cells
        (y, x), (food_y, food_x) = divmod(head, width), divmod(food, width)
        costs = [
            10 * (b * width + a in body or not (0 <= a < width and 0 <= b < height))
            + abs(a - food_x)
            + abs(b - food_y)
            + 3 * draws.random()
            for a, b in ((x, y - 1), (x + 1, y), (x, y + 1), (x - 1, y))
        ]
        game.step(costs.index(min(costs)))
