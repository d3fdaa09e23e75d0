"""Sets of cells as the bits of one wide integer, for `&`, `|`, `~` and shifts in kernels.

With the JIT off they are Python's own integers. Either way, bits that are shifted off the board
have to be masked away.
"""

import operator
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba.core import types
from numba.extending import lower_builtin, models, register_model, type_callable

from snakery.core.compiler.jit import Words, primitive
from snakery.core.compiler.lowering import field_of

Bits = Any
WORD = ir.IntType(32)


class _BitsType(types.Type):  # type: ignore[misc]
    def __init__(self, size: int) -> None:
        self.size = size
        super().__init__(f"bits{size}")


@register_model(_BitsType)
class _BitsModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _BitsType) -> None:
        super().__init__(manager, kind, ir.IntType(kind.size))


class Bitboards(NamedTuple):
    """The operations that depend on how many cells a board may have."""

    size: int
    only: Any
    """`only(cell)` is the set of that cell."""
    load: Any
    """`load(words, start)` reads what `store` wrote."""
    store: Any
    """`store(words, start, bits)` fills `size // 32` words."""
    where_positive: Any
    """`where_positive(words, start)` has a bit for each positive one of `size` words."""


def as_words(bits: int, size: int) -> Words:
    return np.frombuffer((bits % (1 << size)).to_bytes(size // 8, "little"), np.int32)


def from_words(words: Words) -> int:
    return int.from_bytes(words.tobytes(), "little")


def bitboards(size: int) -> Bitboards:
    """`size` is a multiple of 64."""
    kind, integer, length = _BitsType(size), ir.IntType(size), size // 32

    def address(builder: Any, array: Any, arguments: Any, of: Any) -> Any:
        data = field_of(builder, array, arguments[0], "data")
        return builder.bitcast(builder.gep(data, [arguments[1]]), of.as_pointer())

    def only(typing: Any, cell: Any) -> Any:
        def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return builder.shl(integer(1), builder.zext(arguments[0], integer))

        return kind(types.int64), lower

    def load(typing: Any, words: Any, start: Any) -> Any:
        def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return builder.load(address(builder, words, arguments, integer), align=4)

        return kind(words, types.int64), lower

    def store(typing: Any, words: Any, start: Any, bits: Any) -> Any:
        def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            builder.store(arguments[2], address(builder, words, arguments, integer), 4)

        return types.none(words, types.int64, kind), lower

    def where_positive(typing: Any, words: Any, start: Any) -> Any:
        def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            vector = ir.VectorType(WORD, size)
            cells = builder.load(address(builder, words, arguments, vector), align=4)
            return builder.bitcast(builder.icmp_signed(">", cells, vector(None)), integer)

        return kind(words, types.int64), lower

    def store_in_python(words: Words, start: int, bits: int) -> None:
        words[start : start + length] = as_words(bits, size)

    def where_positive_in_python(words: Words, start: int) -> int:
        return from_words(np.packbits(words[start : start + size] > 0, bitorder="little"))  # type: ignore[arg-type]

    return Bitboards(
        size,
        primitive(lambda cell: 1 << cell, only),
        primitive(lambda words, start: from_words(words[start : start + length]), load),
        primitive(store_in_python, store),
        primitive(where_positive_in_python, where_positive),
    )


def _count(typing: Any, bits: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.trunc(builder.ctpop(arguments[0]), ir.IntType(64))

    return types.int64(bits), lower


def _keep(typing: Any, bits: Any, wanted: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(arguments[1], arguments[0], arguments[0].type(0))

    return bits(bits, types.boolean), lower


count = primitive(int.bit_count, _count)
keep = primitive(lambda bits, wanted: bits if wanted else 0, _keep)
"""`keep(bits, wanted)` gives `bits` if `wanted` is true and else no bits, without a branch."""


def _define(functions: Any, operands: Any, write: Any, result: Any = None) -> None:
    def typer(*kinds: Any) -> Any:
        fits = len(kinds) == len(operands) and all(map(isinstance, kinds, operands))
        return (result or kinds[0]) if fits else None

    by_arity = (lambda a: typer(a)), (lambda a, b: typer(a, b))  # Numba reads the signature.
    for function in functions:
        type_callable(function)(lambda context: by_arity[len(operands) - 1])
        lower_builtin(function, *operands)(lambda _, builder, __, values: write(builder, *values))


def _shift(builder: Any, instruction: Any, bits: Any, cells: Any) -> Any:
    return instruction(bits, builder.zext(cells, bits.type))


_PAIR, _SHIFT = (_BitsType, _BitsType), (_BitsType, types.Integer)
_define((operator.and_, operator.iand), _PAIR, ir.IRBuilder.and_)
_define((operator.or_, operator.ior), _PAIR, ir.IRBuilder.or_)
_define((operator.lshift,), _SHIFT, lambda builder, *both: _shift(builder, builder.shl, *both))
_define((operator.rshift,), _SHIFT, lambda builder, *both: _shift(builder, builder.lshr, *both))
_define((operator.invert,), (_BitsType,), ir.IRBuilder.not_)
_define(
    (bool,),
    (_BitsType,),
    lambda builder, bits: builder.icmp_unsigned("!=", bits, bits.type(0)),
    types.boolean,
)
