"""The one decorator through which Snakery compiles, and its disk cache."""

import functools
import hashlib
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
import platformdirs
from numba.core.caching import FunctionCache
from numpy.typing import NDArray

F = TypeVar("F", bound=Callable[..., Any])

Words = NDArray[np.int32]
"""A game's state or an agent's memory. One flat array is the cheapest thing to pass and copy."""

wide = cast(Callable[[Any], int], np.int64)
"""In a kernel, `int` leaves an integer's width and sign as they are. This makes it an int64."""

KERNEL_PACKAGES = {
    "core": (),
    "rules": ("core",),
    "agents": ("core", "rules"),
    "brains": ("core", "rules"),
    "study": ("core", "rules"),
    "evolve": ("core", "rules", "brains"),
    "envs": ("core", "rules", "agents", "brains"),
}
"""The packages that hold kernels, each with those whose kernels it may call by name."""
OPTIONS = {
    "nogil": True,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    # Reference counting would cost ten times the step itself. So kernels cannot allocate.
    "_nrt": False,
}


def kernel(function: F) -> F:
    """Compile `function` on first use. It works in place, on arrays that its caller owns."""
    compiled = numba.njit(**OPTIONS)(function)
    _widen_arguments(compiled)
    project, package, *_ = f"{function.__module__}.".split(".")
    if project == "snakery" and (folder := cache_folder(package)):
        users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        compiled._cache = _Cache(function)
        numba.config.CACHE_DIR = users_folder
    return cast(F, compiled)


def _widen_arguments(compiled: Any) -> None:
    """Have other kernels pass integers as int64, or each literal and width is compiled apart."""
    resolve = compiled.get_call_template

    def resolve_widened(arguments: Any, keywords: Any) -> Any:
        kinds = map(numba.types.unliteral, arguments)
        signed = numba.types.signed_domain
        return resolve(tuple(numba.int64 if kind in signed else kind for kind in kinds), keywords)

    compiled.get_call_template = resolve_widened


@functools.cache
def cache_folder(package: str) -> Path | None:
    """Where a package's compiled code is kept, or None if it cannot be.

    Numba notices neither a change in a callee's file nor its bounds-check flag, so the folder
    is named after both.
    """
    digest = hashlib.sha256(f"{numba.__version__} {numba.config.BOUNDSCHECK}".encode())
    for name in (*KERNEL_PACKAGES[package], package):
        digest.update(_sources_digest(name))
    root = os.environ.get("SNAKERY_CACHE") or platformdirs.user_cache_dir("snakery")
    folder = Path(root, digest.hexdigest()[:16])
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder if os.access(folder, os.W_OK) else None


@functools.cache
def _sources_digest(package: str) -> bytes:
    sources = sorted(Path(__file__).parents[1].joinpath(package).rglob("*.py"))
    return hashlib.sha256(b"".join(source.read_bytes() for source in sources)).digest()


class _Cache(FunctionCache):  # type: ignore[misc]
    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba would first load its whole compiler, which doubles the start-up time.
        compiled = self._load_overload(signature, context)
        if compiled is None:
            _announce_compiling()
        return compiled

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):  # a full disk costs only the next run's time
            super().save_overload(signature, compiled)


@functools.cache
def _announce_compiling() -> None:
    print("Compiling for this machine. This happens once.", file=sys.stderr, flush=True)
