"""The one decorator through which Snakery compiles."""

import functools
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast, overload

import numba
import numpy as np
from numpy.typing import NDArray

from snakery.core.compiler.dispatcher import Kernel
from snakery.core.compiler.plain_python import JIT_IS_OFF, as_plain_python
from snakery.core.compiler.translator import is_built_in
from snakery.errors import InputError

F = TypeVar("F", bound=Callable[..., Any])

Words = NDArray[np.int32]
"""A game's state or an agent's memory. One flat array is the cheapest thing to pass and copy."""

wide: Callable[[Any], int] = int if JIT_IS_OFF else cast(Any, np.int64)
"""In a kernel, `int` leaves an integer's width and sign as they are. This makes it an int64."""
unsigned: Any = (lambda number: int(number) % 2**64) if JIT_IS_OFF else np.uint64
"""As an index, this spares the test for a negative one, which keeps loops from vectorising."""

OPTIONS = {
    "nopython": True,
    "nogil": True,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "forceinline": False,  # A callee would otherwise inherit it from its first caller.
    "_nrt": False,  # Reference counting would cost ten times a step, so kernels cannot allocate.
}

_closures: dict[Any, Any] = {}


@overload
def kernel(function: F, /, **options: bool) -> F: ...
@overload
def kernel(**options: bool) -> Callable[[F], F]: ...
def kernel(function: Any = None, /, **options: bool) -> Any:
    """Compile `function` on first use. It works in place, on arrays that its caller owns.

    A user's kernel raises IndexError for a bad index, unless it is given `boundscheck=False`.
    Defining the same inner function over the same values again gives the same kernel.
    """
    if function is None:
        return functools.partial(kernel, **options)
    if hasattr(function, "py_func"):
        return function
    with suppress(TypeError, ValueError):  # It holds an array, or a name that is not yet set.
        if held := [(type(c.cell_contents), c.cell_contents) for c in function.__closure__ or ()]:
            # A notebook's cell that is run again makes equal code, perhaps for other globals.
            place = id(function.__code__), id(function.__globals__)
            key = *place, function.__defaults__, *options.items(), *held
            return _closures.get(key) or _closures.setdefault(key, _new_kernel(function, options))
    return _new_kernel(function, options)


def inlined(function: F) -> F:
    """A kernel that is copied into each caller, where a call would cost as much as the work."""
    return kernel(function, forceinline=True)


def expanded(function: F) -> F:
    """A tiny kernel that is pasted into its callers before typing, so it is not compiled apart."""
    return cast(F, _new_kernel(function, {"inline": "always"}))


def primitive(in_python: Any, typer: Any) -> Any:
    """An operation that `typer` writes as machine code, and that `in_python` does with no JIT."""
    return in_python if JIT_IS_OFF else numba.extending.intrinsic(typer)


def _new_kernel(function: Any, options: dict[str, Any]) -> Any:
    if JIT_IS_OFF:
        return as_plain_python(function)
    if not is_built_in(function):
        if "random" in function.__code__.co_names:
            advice = "use `uniform` or `below` from snakery.kernels, which follow the seed"
            raise InputError(f"The kernel {function.__name__} names `random`: {advice}.")
        options = {"boundscheck": True} | options
    return Kernel(function, {}, OPTIONS | options)
