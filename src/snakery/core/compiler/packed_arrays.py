"""Named arrays of any size inside one flat array: what `records` does for single fields.

A group of tables is a NamedTuple whose fields are `Annotated[Any, row_type]`. In a kernel, its
reader costs two loads for each table that is used.
"""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar, get_type_hints

import numba
import numpy as np
from numba.core import types
from numba.extending import lower_builtin, type_callable

from snakery.core.compiler.jit import Words
from snakery.core.compiler.lowering import field_of, new_array
from snakery.core.compiler.records import Layout, size_of

G = TypeVar("G")


class Tables:
    """The layout of a memory: a header, each table's start and rows, and then the data."""

    def __init__(self, header: Layout, *groups: type) -> None:
        self._entries: dict[type, list[tuple[int, np.dtype[Any]]]] = {}
        self._data_start = size_of(header)
        for group in groups:
            self._entries[group] = []
            for hint in get_type_hints(group, include_extras=True).values():
                self._entries[group].append((self._data_start, np.dtype(hint.__metadata__[0])))
                self._data_start += 2

    def pack(self, *groups: Any) -> Words:
        """A new memory. Each field of each group gives its table's contents, or a row count."""
        places, end = [], self._data_start
        for (entry, row), content in self._tables(groups):
            rows = content if isinstance(content, int) else len(content)
            places.append((entry, end, rows))
            end += (rows * row.itemsize + 7) // 8 * 2
        memory = np.zeros(end, np.int32)
        for entry, start, rows in places:
            memory[entry : entry + 2] = start, rows
        for (entry, row), content in self._tables(groups):
            if not isinstance(content, int):
                _view(memory, entry, row)[:] = content
        return memory

    def reader(self, group: type[G]) -> Callable[[Words], G]:
        """A function that views a memory as this group, in Python and in kernels."""
        entries = self._entries[group]
        arrays = [types.Array(numba.from_dtype(row.base), 1 + row.ndim, "C") for _, row in entries]
        compiled_type = types.BaseTuple.from_types(arrays, group)

        def read(memory: Words) -> G:
            return group(*(_view(memory, entry, row) for entry, row in entries))

        def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            words = field_of(builder, signature.args[0], arguments[0], "data")
            views = [
                _lower_view(context, builder, words, array, entry, row)
                for array, (entry, row) in zip(arrays, entries, strict=True)
            ]
            return context.make_tuple(builder, compiled_type, views)

        type_callable(read)(lambda context: lambda memory: compiled_type)
        lower_builtin(read, types.Array)(lower)
        return read

    def _tables(self, groups: tuple[Any, ...]) -> Iterator[tuple[tuple[int, np.dtype[Any]], Any]]:
        for group in groups:
            yield from zip(self._entries[type(group)], group, strict=True)


def _view(memory: Words, entry: int, row: np.dtype[Any]) -> Any:
    table = np.frombuffer(memory, row, count=int(memory[entry + 1]), offset=4 * int(memory[entry]))
    return table.view(type(memory))


def _lower_view(
    context: Any, builder: Any, words: Any, array: Any, entry: int, row: np.dtype[Any]
) -> Any:
    def constant(number: int) -> Any:
        return context.get_constant(types.intp, number)

    start, rows = (
        builder.zext(builder.load(builder.gep(words, [constant(word)])), constant(0).type)
        for word in (entry, entry + 1)
    )
    return new_array(builder, array, builder.gep(words, [start]), rows, row)
