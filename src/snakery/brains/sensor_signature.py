"""Telling whether a user's sensors still read what they did, by trying them on fixed positions.

Their source would not show a change in a function that they call, and would count a new comment.
Brain files hold signatures, so the sums must never change.
"""

import functools
import math
import random
import zlib
from collections.abc import Sequence

import numpy as np

from snakery.brains.inference import move_kernel
from snakery.brains.network import Network
from snakery.brains.sensor_samples import sample_readings

TOLERANCE = 1e-4

Signature = Sequence[float | None]
"""A number for each input of a network, or None where it differs from one try to the next."""


@functools.cache
def signature(network: Network, width: int, height: int) -> Signature:
    """Sum up what the sensors read. Give the board they were trained on, which they may rely on."""
    # This gives a clear error if they cannot be compiled.
    move_kernel(network, network.sensors.game)
    first, second = (_weighted_sums(network, width, height) for _ in range(2))
    return [a if a == b and math.isfinite(a) else None for a, b in zip(first, second, strict=True)]


def signature_digest(network: Network, width: int, height: int) -> str:
    rounded = " ".join(f"{number or 0:.4g}" for number in signature(network, width, height))
    return f"{zlib.crc32(rounded.encode()):08x}"


def changed_labels(network: Network, stored: Signature, width: int, height: int) -> list[str]:
    """The labels of the inputs that no longer read as they did for `stored`."""
    pairs = zip(network.inputs_used, stored, signature(network, width, height), strict=True)
    return [
        network.sensors.labels[index]
        for index, was, now in pairs
        if was is not None
        and (now is None or not math.isclose(was, now, rel_tol=TOLERANCE, abs_tol=TOLERANCE))
    ]


def _weighted_sums(network: Network, width: int, height: int) -> list[float]:
    sums, weights = np.zeros(len(network.sensors)), random.Random(0)
    for readings in sample_readings(network.sensors, width, height):
        sums += weights.random() * np.nan_to_num(readings, posinf=1e9, neginf=-1e9)
    return list(sums[network.inputs_used].tolist())
