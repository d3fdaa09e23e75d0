"""Named fields inside a flat array, so that kernels read `game.length` and not `state[17]`."""

import warnings
from typing import Any, Protocol

import numba
import numpy as np
from numba.core import cgutils, types
from numba.extending import lower_builtin, type_callable

from snakery.core.compiler.jit import Words
from snakery.core.compiler.lowering import field_of
from snakery.core.compiler.plain_python import WideArray, WideRecord

Layout = np.dtype[np.void]

# A layout starts with the fields of its base on purpose, so that it can stand in for it.
warnings.filterwarnings("ignore", r"Record\(rng\[.* has been considered a subtype of Record")


class Reader(Protocol):
    def __call__(self, words: Words, offset: int = 0, /) -> Any: ...


def layout(base: Layout | None = None, /, **fields: Any) -> Layout:
    """A record type: the fields of `base`, then `fields`."""
    inherited = [(name, base[name]) for name in base.names or ()] if base is not None else []
    return np.dtype([*inherited, *fields.items()], align=True)


def size_of(record: Layout) -> int:
    """A record's size in 32-bit words, rounded up so that what follows is aligned to 64 bits."""
    return (record.itemsize + 7) // 8 * 2


def record_in(words: Words, record: Layout, offset: int = 0) -> Any:
    """A view for Python to index by name, which is much faster than a reader's attributes."""
    return np.frombuffer(words, record, 1, 4 * offset)[0]


def reader(record: Layout) -> Reader:
    """A function that views `words[offset:]` as one such record, in Python and in kernels."""
    length = record.itemsize // 4
    python_type = np.dtype((np.record, record))
    compiled_type = numba.from_dtype(record)

    def read(words: Words, offset: int = 0, /) -> Any:
        if isinstance(words, WideArray):
            return WideRecord(record_in(words, record, offset))
        return words[offset : offset + length].view(python_type)[0]

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = signature.args[0], arguments[0]
        offset = context.get_constant(types.intp, 0)
        if len(arguments) > 1:
            offset = context.cast(builder, arguments[1], signature.args[1], types.intp)
        if context.enable_boundscheck:
            for index in (offset, builder.add(offset, offset.type(length - 1))):
                cgutils.do_boundscheck(context, builder, index, field_of(builder, *array, "nitems"))
        address = builder.gep(field_of(builder, *array, "data"), [offset])
        return builder.bitcast(address, context.get_value_type(compiled_type))

    type_callable(read)(lambda context: lambda words, offset=None: compiled_type)
    lower_builtin(read, types.Array)(lower)
    lower_builtin(read, types.Array, types.Integer)(lower)
    return read
