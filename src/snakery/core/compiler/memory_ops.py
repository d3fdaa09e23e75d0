"""Copying, clearing, fetching and narrowing blocks of memory in kernels, faster than a loop can."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.np.numpy_support import as_dtype

from snakery.core.compiler.jit import primitive
from snakery.core.compiler.lowering import field_of, new_array

LANES = 8


def _copy(typing: Any, target: Any, start: Any, source: Any, first: Any, count: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        to = _address(context, builder, target, arguments[0], arguments[1], arguments[4])
        origin = _address(context, builder, source, *arguments[2:])
        cgutils.raw_memcpy(builder, to, origin, arguments[4], target.dtype.bitwidth // 8)

    if target.dtype == source.dtype and target.layout == source.layout == "C":
        return types.none(target, types.int64, source, types.int64, types.int64), lower


def _clear(typing: Any, target: Any, start: Any, count: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        size = builder.mul(arguments[2], arguments[2].type(target.dtype.bitwidth // 8))
        cgutils.memset(builder, _address(context, builder, target, *arguments), size, 0)

    if target.layout == "C":
        return types.none(target, types.int64, types.int64), lower


def _prefetch(typing: Any, source: Any, index: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = field_of(builder, source, arguments[0], "data")
        place = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [place.type, *[cgutils.int32_t] * 3])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(hint, [place, *map(cgutils.int32_t, (0, 3, 1))])  # data, to be read and kept

    return types.none(source, types.int64), lower


def _view_as(typing: Any, source: Any, item: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data, count = (field_of(builder, source, arguments[0], name) for name in ("data", "nitems"))
        bits = builder.mul(count, count.type(source.dtype.bitwidth))
        rows = builder.udiv(bits, count.type(item.dtype.bitwidth))
        return new_array(builder, signature.return_type, data, rows, as_dtype(item.dtype))

    if (source.ndim, source.layout) == (1, "C"):
        return source.copy(dtype=item.dtype)(source, item), lower


def _by_sign(
    typing: Any, target: Any, start: Any, words: Any, first: Any, count: Any, high: Any, low: Any
) -> Any:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        count, positive, negative = arguments[4:]
        to = _address(context, builder, target, arguments[0], arguments[1], count)
        origin = _address(context, builder, words, arguments[2], arguments[3], count)
        # Load the words as two vectors, which overlap unless `count` is 2 * LANES.
        places = count.type(0), builder.sub(count, count.type(LANES))
        halves = [builder.load(_lanes_at(builder, origin, place), align=4) for place in places]
        values = builder.shuffle_vector(*halves, _lane_numbers(range(2 * LANES)))
        for bits in (16, 8):
            values = _saturated(builder, values, bits)
        zeros = result = values.type(None)
        for sign, value in ((">", positive), ("<", negative)):
            byte = builder.insert_element(zeros, builder.trunc(value, ir.IntType(8)), places[0])
            filled = builder.shuffle_vector(byte, zeros, _lane_numbers([0] * 2 * LANES))
            result = builder.select(builder.icmp_signed(sign, values, zeros), filled, result)
        for half, place in enumerate(places):
            lanes = _lane_numbers(range(half * LANES, (half + 1) * LANES))
            part = builder.shuffle_vector(result, zeros, lanes)
            builder.store(part, _lanes_at(builder, to, place), align=1)

    if (target.dtype, words.dtype) == (types.uint8, types.int32):
        return types.none(target, types.int64, words, *[types.int64] * 4), lower


def _lanes_at(builder: Any, pointer: Any, place: Any) -> Any:
    lanes = ir.VectorType(pointer.type.pointee, LANES)
    return builder.bitcast(builder.gep(pointer, [place]), lanes.as_pointer())


def _lane_numbers(numbers: Any) -> Any:
    return ir.VectorType(cgutils.int32_t, len(numbers))(list(numbers))


def _saturated(builder: Any, values: Any, bits: int) -> Any:
    for sign, bound in (("<", (1 << bits - 1) - 1), (">", -(1 << bits - 1))):
        bounds = values.type([bound] * values.type.count)
        values = builder.select(builder.icmp_signed(sign, values, bounds), values, bounds)
    return builder.trunc(values, ir.VectorType(ir.IntType(bits), values.type.count))


def _address(context: Any, builder: Any, kind: Any, value: Any, start: Any, count: Any) -> Any:
    if context.enable_boundscheck:
        for index in (start, builder.sub(builder.add(start, count), count.type(1))):
            cgutils.do_boundscheck(
                context, builder, index, field_of(builder, kind, value, "nitems")
            )
    return builder.gep(field_of(builder, kind, value, "data"), [start])


def _copy_in_python(target: Any, start: int, source: Any, first: int, count: int) -> None:
    target.flat[start : start + count] = source.flat[first : first + count]


def _by_sign_in_python(
    target: Any, start: int, words: Any, first: int, count: int, positive: int, negative: int
) -> None:
    for step, word in enumerate(words[first : first + count].tolist()):
        target[start + step] = positive if word > 0 else negative if word else 0


by_sign = primitive(_by_sign_in_python, _by_sign)
"""`by_sign(target, start, words, first, count, positive, negative)` writes a byte for each word.

A zero stays zero. The count is from LANES to twice that.
"""
copy = primitive(_copy_in_python, _copy)
"""`copy(target, start, source, first, count)`, between stretches that do not overlap."""
clear = primitive(lambda target, start, count: target.ravel()[start:][:count].fill(0), _clear)
"""`clear(target, start, count)` zeroes `count` items, as if the array were flat."""
prefetch = primitive(lambda source, index: None, _prefetch)
"""`prefetch(source, index)` starts an item on its way to the cache. Any index is harmless."""
view_as = primitive(lambda source, item: source.view(item), _view_as)
"""`view_as(source, np.uint8)` is `source.view(np.uint8)`, which takes Numba long to compile."""
