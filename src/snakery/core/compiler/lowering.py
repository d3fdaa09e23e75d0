"""Shorter IR for the commonest operations, which does the same and is quicker to compile.

Numba copies an array's fields to the stack to read any of them, and compiles a helper function for
each `min` and `max`.
"""

import operator
from typing import Any

import numpy as np
from numba.core import cgutils, ir, types
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.datamodel import default_manager
from numba.core.ir_utils import get_definition, guard
from numba.core.lowering import Lower
from numba.core.typed_passes import NativeLowering
from numba.cpython.builtins import do_minmax
from numba.extending import intrinsic


def field_of(builder: Any, kind: Any, array: Any, name: str) -> Any:
    """One of an array's fields, such as `data` or `nitems`."""
    return builder.extract_value(array, default_manager[kind].get_field_position(name))


def new_array(builder: Any, kind: Any, data: Any, rows: Any, row: np.dtype[Any]) -> Any:
    """Build an array of `rows` rows at the address `data`. A row is one item, or a flat array."""
    model, size = default_manager[kind], row.base.itemsize
    fixed = {
        "itemsize": size,
        "shape": [0, *row.shape],
        "strides": [row.itemsize, size][: kind.ndim],
    }
    array = model.get_value_type()([fixed.get(name) for name in model._fields])
    place = model.get_field_position
    data = builder.bitcast(data, array.type.elements[place("data")])
    items = builder.mul(rows, rows.type(row.itemsize // size), flags=["nsw"])
    for value, where in (
        (data, place("data")),
        (items, place("nitems")),
        (rows, [place("shape"), 0]),
    ):
        array = builder.insert_value(array, value, where)
    return array


class ShortLower(Lower):  # type: ignore[misc]
    """It writes variables and `array[index]` itself, and leaves all else to Numba."""

    def alloca_lltype(self, name: str, kind: Any, datamodel: Any = None) -> Any:
        return cgutils.alloca_once(self.builder, kind)

    def storevar(self, value: Any, name: str, argidx: int | None = None) -> None:
        """Store a variable without counting references, which kernels do not do."""
        if name in self._singly_assigned_vars and not self._disable_sroa_like_opt:
            self._blk_local_varmap[name] = value
        else:
            self.builder.store(value, self.getvar(name))

    def lower_assign(self, kind: Any, assignment: Any) -> Any:
        is_name = isinstance(assignment.value, ir.Global | ir.FreeVar)
        if is_name and isinstance(kind, types.Dispatcher):  # A call needs only the kernel's type.
            return self.context.get_dummy_value()
        return super().lower_assign(kind, assignment)

    def lower_getitem(
        self, result: Any, expression: Any, array: Any, index: Any, signature: Any
    ) -> Any:
        if (item := self._item(array, index, signature)) is None:
            return super().lower_getitem(result, expression, array, index, signature)
        number = self.builder.load(item)
        return self.context.cast(self.builder, number, signature.return_type, result)

    def lower_setitem(self, array: Any, index: Any, value: Any, signature: Any) -> Any:
        if (item := self._item(array, index, signature)) is None:
            return super().lower_setitem(array, index, value, signature)
        return self.builder.store(self._cast_var(value, signature.args[0].dtype), item)

    def _item(self, array: Any, index: Any, signature: Any) -> Any:
        """The address of one number in a flat array, or None for any other kind of indexing."""
        kind, index_kind = self.typeof(array.name), signature.args[1]
        if not (_is_flat(kind) and isinstance(index_kind, types.Integer)):
            return None
        builder, value = self.builder, self.loadvar(array.name)
        place = self._cast_var(index, types.intp)
        length = builder.extract_value(field_of(builder, kind, value, "shape"), 0)
        if index_kind.signed:
            is_negative = builder.icmp_signed("<", place, place.type(0))
            place = builder.select(is_negative, builder.add(place, length), place)
        if self.context.enable_boundscheck:
            cgutils.do_boundscheck(self.context, builder, place, length, 0)
        return builder.gep(field_of(builder, kind, value, "data"), [place])


def _is_flat(kind: Any) -> bool:
    is_row = isinstance(kind, types.Array) and kind.ndim == 1 and kind.is_contig and kind.aligned
    return is_row and kind.dtype in types.number_domain


@register_pass(mutates_CFG=True, analysis_only=False)
class Lowering(NativeLowering):  # type: ignore[misc]
    _name = "snakery_lowering"
    lowering_class = ShortLower


def _extreme(beats: Any) -> Any:
    def typer(typing: Any, *numbers: Any) -> Any:
        def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            values = cgutils.unpack_tuple(builder, arguments[0])
            return do_minmax(context, builder, list(signature.args[0]), values, beats)

        kinds = [types.unliteral(number) for number in numbers]
        return typing.unify_types(*kinds)(types.StarArgTuple(kinds)), lower

    return intrinsic(typer)


EXTREMES = {id(min): _extreme(operator.lt), id(max): _extreme(operator.gt)}


@register_pass(mutates_CFG=False, analysis_only=False)
class InlineExtremes(FunctionPass):  # type: ignore[misc]
    """It replaces `min` and `max` where they are given several numbers."""

    _name = "snakery_inline_extremes"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            for call in block.find_exprs("call"):
                callee = guard(get_definition, state.func_ir, call.func)
                if isinstance(callee, ir.Global) and len(call.args) > 1:
                    callee.value = EXTREMES.get(id(callee.value), callee.value)
        return True
