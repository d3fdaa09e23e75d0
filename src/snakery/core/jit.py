"""The one decorator through which Snakery compiles."""

import hashlib
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

from snakery.core.cache import KernelCache, cache_folder

F = TypeVar("F", bound=Callable[..., Any])

Words = NDArray[np.int32]
"""A game's state or an agent's memory. One flat array is the cheapest thing to pass and copy."""

wide = cast(Callable[[Any], int], np.int64)
"""In a kernel, `int` leaves an integer's width and sign as they are. This makes it an int64."""

OPTIONS = {
    "nogil": True,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "forceinline": False,  # or a callee would inherit it from whichever caller compiled it first
    # Reference counting would cost ten times the step itself. So kernels cannot allocate.
    "_nrt": False,
}


def kernel(function: F, **options: bool) -> F:
    """Compile `function` on first use. It works in place, on arrays that its caller owns."""
    compiled = numba.njit(**OPTIONS | options)(function)
    _widen_arguments(compiled)
    project, package, *_ = f"{function.__module__}.".split(".")
    if project == "snakery":
        compiled._cache = KernelCache(function, cache_folder(package))
    return cast(F, compiled)


def inlined(function: F) -> F:
    """A kernel that is copied into each caller, where a call would cost as much as the work."""
    return kernel(function, forceinline=True)


def variant(closure: F, name: str | None, **options: bool) -> F:
    """A kernel that is made as the program runs. It is cached by a `name` for all that it holds."""
    closure.__qualname__ += "_" + hashlib.sha256(str(name).encode()).hexdigest()[:16]
    if name is None:
        closure.__module__ = "__main__"
    return kernel(closure, **options)


def _widen_arguments(compiled: Any) -> None:
    """Have other kernels pass integers as int64, or each literal and width is compiled apart."""
    resolve = compiled.get_call_template

    def resolve_widened(arguments: Any, keywords: Any) -> Any:
        kinds = map(numba.types.unliteral, arguments)
        signed = numba.types.signed_domain
        return resolve(tuple(numba.int64 if kind in signed else kind for kind in kinds), keywords)

    compiled.get_call_template = resolve_widened
