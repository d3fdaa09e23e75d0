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
def rules_streams(first: Any, second: Any) -> Any:
    """`derive(seed, "rules")` of two seeds, which takes little longer than of one."""
    return _derive(first, second)


@kernel
def next_seed(seed: Any) -> Any:
    """The seed of the episode after. It visits every seed before it repeats one."""
    return seed * _MULTIPLIER + _INCREMENT


def _lower(context: Any, code: Any, signature: Any, seeds: Any) -> Any:
    pairs = [_both(0)] * 5
    for lane, seed in enumerate(seeds):
        words = zip(pairs, _spell(code, seed, b"/rules"), strict=True)
        pairs = [code.insert_element(pair, word, WORD(lane)) for pair, word in words]
    digests = _digest(code, pairs[:4], pairs[4])
    streams = [code.extract_element(digests, WORD(lane)) for lane in range(2)]
    return context.make_tuple(code, signature.return_type, streams)


_SIGNATURE = types.UniTuple(types.uint64, 2)(types.uint64, types.uint64)
_derive = intrinsic(lambda typing, first, second: (_SIGNATURE, _lower))


def _both(number: int) -> Any:
    return ir.Constant(ir.VectorType(WORD, 2), [WORD(number)] * 2)


def _spell(code: Any, seed: Any, ending: bytes) -> list[Any]:
    """The seed's digits and the ending as four little-endian words, then their length in bytes."""
    digits, tens = TEXT(0), WORD(0)
    for place in range(DIGITS):
        leading = code.udiv(seed, WORD(10 ** (DIGITS - 1 - place)))
        digit, tens = code.sub(leading, tens), code.mul(leading, WORD(10))
        digits = code.or_(digits, code.shl(code.zext(digit, TEXT), TEXT(8 * place)))
    last_digit = TEXT(1 << 8 * (DIGITS - 1))
    padding = code.and_(code.cttz(code.or_(digits, last_digit), ir.IntType(1)(1)), TEXT(~7))
    text = code.or_(digits, TEXT(int.from_bytes(b"0" * DIGITS + ending, "little")))
    zeros = code.lshr(code.trunc(padding, WORD), WORD(3))
    text = code.lshr(text, padding)
    words = [code.trunc(code.lshr(text, TEXT(64 * word)), WORD) for word in range(4)]
    return [*words, code.sub(WORD(DIGITS + len(ending)), zeros)]


def _digest(code: Any, text: list[Any], length: Any) -> Any:
    def turned(first: Any, second: Any, bits: int) -> Any:
        word = code.xor(first, second)
        return code.or_(code.lshr(word, _both(bits)), code.shl(word, _both(64 - bits)))

    message = text + [_both(0)] * 12
    start = _both(IV[0] ^ PARAMETERS)
    v = [start, *map(_both, IV[1:] + IV)]
    v[12], v[14] = code.xor(v[12], length), code.xor(v[14], _both(-1))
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
