"""`core.seeds.derive` for kernels, so that an episode dealt in compiled code has a plain seed.

That seed is all that `snakery.make` and a replay need to deal it again. The hash is BLAKE2b
(RFC 7693) of one block, written out as straight-line code.
"""

from itertools import product
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import types
from numba.extending import intrinsic

from snakery.core.jit import kernel

WORD, TEXT = ir.IntType(64), ir.IntType(256)
DIGITS = 20
IV = (
    *(0x6A09E667F3BCC908, 0xBB67AE8584CAA73B, 0x3C6EF372FE94F82B, 0xA54FF53A5F1D36F1),
    *(0x510E527FADE682D1, 0x9B05688C2B3E6C1F, 0x1F83D9ABFB41BD6B, 0x5BE0CD19137E2179),
)
PARAMETERS = 0x01010008
"""No key, no tree, and a digest of eight bytes."""
SIGMA = (
    *("0123456789abcdef", "ea489fd61c02b753", "b8c052fdae367194", "7931dcbe265a40f8"),
    *("905724afe1bc683d", "2c6a0b834d75fe19", "c51fed4a0763928b", "db7ec13950f4862a"),
    *("6fe9b308c2d714a5", "a2847615fb9e3cd0"),
)
ROUNDS = 12
TURNS = (32, 24), (16, 63)
QUARTETS = [
    [4 * row + (c + row * slant) % 4 for row in range(4)] for slant in (0, 1) for c in range(4)
]
"""The columns of the working square, and then its diagonals."""

_MULTIPLIER, _INCREMENT = np.uint64(6364136223846793005), np.uint64(1442695040888963407)


@kernel
def rules_stream(seed: Any) -> Any:
    """`derive(seed, "rules")`."""
    return _derive(seed)


@kernel
def next_seed(seed: Any) -> Any:
    """The seed of the episode after. It visits every seed before it repeats one."""
    return seed * _MULTIPLIER + _INCREMENT


def _lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return _digest(builder, *_spell(builder, arguments[0], b"/rules"))


_derive = intrinsic(lambda typing, seed: (types.uint64(types.uint64), _lower))


def _spell(code: Any, seed: Any, ending: bytes) -> tuple[Any, Any]:
    """The seed's digits and the ending as one little-endian number, and its length in bytes."""
    digits, tens = TEXT(0), WORD(0)
    for place in range(DIGITS):
        leading = code.udiv(seed, WORD(10 ** (DIGITS - 1 - place)))
        digit, tens = code.sub(leading, tens), code.mul(leading, WORD(10))
        digits = code.or_(digits, code.shl(code.zext(digit, TEXT), TEXT(8 * place)))
    last_digit = TEXT(1 << 8 * (DIGITS - 1))
    padding = code.and_(code.cttz(code.or_(digits, last_digit), ir.IntType(1)(1)), TEXT(~7))
    text = code.or_(digits, TEXT(int.from_bytes(b"0" * DIGITS + ending, "little")))
    zeros = code.lshr(code.trunc(padding, WORD), WORD(3))
    return code.lshr(text, padding), code.sub(WORD(DIGITS + len(ending)), zeros)


def _digest(code: Any, text: Any, length: Any) -> Any:
    def turned(first: Any, second: Any, bits: int) -> Any:
        word = code.xor(first, second)
        return code.or_(code.lshr(word, WORD(bits)), code.shl(word, WORD(64 - bits)))

    message = [code.trunc(code.lshr(text, TEXT(64 * word)), WORD) for word in range(4)]
    message += [WORD(0)] * 12
    start = WORD(IV[0] ^ PARAMETERS)
    v = [start, *map(WORD, IV[1:] + IV)]
    v[12], v[14] = code.xor(v[12], length), code.not_(v[14])
    for lap in range(ROUNDS):
        words = [message[int(index, 16)] for index in SIGMA[lap % len(SIGMA)]]
        for first, (half, turns) in product((0, 4), enumerate(TURNS)):
            for lane in range(first, first + 4):
                a, b, c, d = QUARTETS[lane]
                v[a] = code.add(code.add(v[a], words[2 * lane + half]), v[b])
                v[d] = turned(v[d], v[a], turns[0])
                v[c] = code.add(v[c], v[d])
                v[b] = turned(v[b], v[c], turns[1])
    return code.xor(start, code.xor(v[0], v[8]))
