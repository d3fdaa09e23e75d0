"""Calling a kernel by its address.

Passing a kernel as an argument would recompile the caller on every run. With addresses, one
cached loop serves every rule set and any mix of agents, and only those in use get compiled.
"""

import functools
from typing import Any

from numba.core import types
from numba.extending import intrinsic

WORDS = types.int32[::1]


@functools.cache
def address_of(kernel: Any) -> int:
    """The address of a kernel of the form `(Words, Words, int) -> int`, compiled if need be."""
    signature = (WORDS, WORDS, types.int64)
    kernel.compile(signature)
    compiled = kernel.overloads[signature]
    if types.unliteral(compiled.signature.return_type) != types.int64:
        raise TypeError(f"{kernel.__name__} must return an int64")
    return int(compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name))


def _call(typing_context: Any, address: Any, first: Any, second: Any, number: Any) -> Any:
    parameters = (WORDS, WORDS, types.int64)

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        convention = context.call_conv
        pointer = convention.get_function_type(types.int64, parameters).as_pointer()
        callee = builder.inttoptr(arguments[0], pointer)
        status, result = convention.call_function(
            builder, callee, types.int64, parameters, arguments[1:]
        )
        with builder.if_then(status.is_error, likely=False):
            convention.return_status_propagate(builder, status)
        return result

    return types.int64(types.int64, *parameters), lower


call = intrinsic(_call)
"""In a kernel, `call(address, first, second, number)` runs what `address_of` named."""
