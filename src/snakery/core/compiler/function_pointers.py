"""Calling a kernel by its address.

Passing a kernel as an argument would recompile the caller on every run. With addresses, one
cached loop serves every rule set and any mix of agents, and only those in use get compiled.
"""

import functools
import re
from typing import Any

from numba.core import types
from numba.core.errors import NumbaError

from snakery.core.compiler.jit import primitive
from snakery.core.compiler.plain_python import JIT_IS_OFF
from snakery.errors import InputError

WORDS = types.int32[::1]

_by_address: dict[int, Any] = {}


@functools.cache
def address_of(kernel: Any) -> int:
    """The address of a kernel of the form `(Words, Words, int) -> int`, compiled if need be."""
    if not hasattr(kernel, "py_func"):
        raise InputError(f"{kernel!r} is not a kernel: put @kernel before its definition.")
    if JIT_IS_OFF:
        _by_address[id(kernel)] = kernel
        return id(kernel)
    signature = types.int64(WORDS, WORDS, types.int64)
    _compile(kernel, signature, "A kernel", "three arguments")
    compiled = kernel.overloads[signature.args]
    if types.unliteral(compiled.signature.return_type) != types.int64:
        raise InputError(f"The kernel {kernel.__name__} must return an int64: use `wide`.")
    return int(compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name))


def compile_now(kernel: Any, name: str) -> None:
    """Compile a user's kernel of the form `(Words)`, so that a mistake in it is told plainly."""
    if not JIT_IS_OFF:
        _compile(kernel, (WORDS,), name, "only the state")


def _compile(kernel: Any, signature: Any, name: str, arguments: str) -> None:
    try:
        kernel.compile(signature)
    except (NumbaError, TypeError) as error:
        lines = re.sub(r"\x1b\[\d+m", "", str(error)).splitlines()
        cause = [line for line in lines if line and not line.startswith(("Failed in", "File "))][:2]
        place = [line.rstrip(":") for line in lines if re.match('File "(?!unknown)', line)][:1]
        raise InputError(
            f"{name} cannot be compiled. It takes {arguments}, and may use numbers, loops, "
            "kernels and the arrays that it is given, but no `self`, lists or `:=`. "
            f"{' '.join(dict.fromkeys(cause + place))}"
        ) from None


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


call = primitive(lambda address, *arguments: _by_address[address](*arguments), _call)
"""In a kernel, `call(address, first, second, number)` runs what `address_of` named."""
