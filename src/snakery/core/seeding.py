"""`derive(seed, "rules")` for kernels, so that an episode dealt in compiled code has a plain seed.

That seed is all that `snakery.make` and a replay need to deal it again. Replays store seeds, so
the hash has to stay what it is: BLAKE2b (RFC 7693) of one block, with a digest of eight bytes.
"""

from typing import Any

import numpy as np

from snakery.core.compiler.jit import inlined, kernel

u64: Any = np.uint64

_START = (
    *(0x6A09E667F3BCC908, 0xBB67AE8584CAA73B, 0x3C6EF372FE94F82B, 0xA54FF53A5F1D36F1),
    *(0x510E527FADE682D1, 0x9B05688C2B3E6C1F, 0x1F83D9ABFB41BD6B, 0x5BE0CD19137E2179),
)
_ORDERS = (
    *("0123456789abcdef", "ea489fd61c02b753", "b8c052fdae367194", "7931dcbe265a40f8"),
    *("905724afe1bc683d", "2c6a0b834d75fe19", "c51fed4a0763928b", "db7ec13950f4862a"),
    *("6fe9b308c2d714a5", "a2847615fb9e3cd0"),
)
IV, PARAMETERS = tuple(map(u64, _START)), u64(0x01010008)
SIGMA = np.array([[int(digit, 16) for digit in order] for order in _ORDERS], np.uint8)
ZERO, ENDING = u64(ord("0")), u64(int.from_bytes(b"/rules", "little"))


@kernel
def next_seed(seed: Any) -> Any:
    """The next episode's seed. The sequence goes through every seed before it repeats one."""
    return seed * u64(6364136223846793005) + u64(1442695040888963407)


@kernel
def rules_stream(seed: Any) -> Any:
    w0, w1 = _digits(seed // u64(10**16)), _digits(seed // u64(10**8))
    w2, w3, length = _digits(seed), ENDING, 30
    while w0 & u64(255) == ZERO and length > 7:  # This drops the leading zeros.
        w0, w1 = w0 >> u64(8) | w1 << u64(56), w1 >> u64(8) | w2 << u64(56)
        w2, w3, length = w2 >> u64(8) | w3 << u64(56), w3 >> u64(8), length - 1
    text = w0, w1, w2, w3
    v = (IV[0] ^ PARAMETERS, *IV[1:], *IV[:4], IV[4] ^ u64(length), IV[5], ~IV[6], IV[7])
    # The rounds are written out, so that the compiler can drop the words that are always zero.
    v = _round(_round(_round(_round(v, text, 0), text, 1), text, 2), text, 3)
    v = _round(_round(_round(_round(v, text, 4), text, 5), text, 6), text, 7)
    v = _round(_round(_round(_round(v, text, 8), text, 9), text, 0), text, 1)
    return IV[0] ^ PARAMETERS ^ v[0] ^ v[8]


@inlined
def _digits(number: Any) -> Any:
    """The last eight digits of a number, as one word of text."""
    word = u64(0)
    for _ in range(8):
        word, number = word << u64(8) | ZERO + number % u64(10), number // u64(10)
    return word


@inlined
def _round(v: Any, text: Any, lap: int) -> Any:
    a0, a1, a2, a3, b0, b1, b2, b3, c0, c1, c2, c3, d0, d1, d2, d3 = v
    a0, b0, c0, d0 = _mix(a0, b0, c0, d0, text, lap, 0)
    a1, b1, c1, d1 = _mix(a1, b1, c1, d1, text, lap, 2)
    a2, b2, c2, d2 = _mix(a2, b2, c2, d2, text, lap, 4)
    a3, b3, c3, d3 = _mix(a3, b3, c3, d3, text, lap, 6)
    a0, b1, c2, d3 = _mix(a0, b1, c2, d3, text, lap, 8)
    a1, b2, c3, d0 = _mix(a1, b2, c3, d0, text, lap, 10)
    a2, b3, c0, d1 = _mix(a2, b3, c0, d1, text, lap, 12)
    a3, b0, c1, d2 = _mix(a3, b0, c1, d2, text, lap, 14)
    return a0, a1, a2, a3, b0, b1, b2, b3, c0, c1, c2, c3, d0, d1, d2, d3


@inlined
def _mix(a: Any, b: Any, c: Any, d: Any, text: Any, lap: int, place: int) -> Any:
    for word, first, second in ((SIGMA[lap, place], 32, 24), (SIGMA[lap, place + 1], 16, 63)):
        a += text[word & 3] * u64(word < 4) + b
        d = (d ^ a) >> u64(first) | (d ^ a) << u64(64 - first)
        c += d
        b = (b ^ c) >> u64(second) | (b ^ c) << u64(64 - second)
    return a, b, c, d
