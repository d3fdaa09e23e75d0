"""Seeds. Each random stream gets a hash of the run's seed, so no stream reveals another."""

import operator
import random
from hashlib import blake2b

from snakery.errors import InputError

MAX_SEED = 2**64 - 1


def derive(seed: int, *purpose: int | str) -> int:
    """A 64-bit seed for one purpose, such as `derive(seed, game_number, "agent")`."""
    label = "/".join(map(str, (seed, *purpose))).encode()
    return int.from_bytes(blake2b(label, digest_size=8).digest(), "little")


def given_or_drawn(seed: int | None) -> int:
    if seed is None:
        return random.SystemRandom().randrange(10**12)
    if not hasattr(seed, "__index__") or not 0 <= seed <= MAX_SEED:
        raise InputError(f"A seed is a whole number from 0 to {MAX_SEED}, not {seed!r}.")
    return operator.index(seed)
