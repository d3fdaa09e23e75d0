"""Compiled kernels on disk.

Numba's own cache notices neither a change in a callee's file nor its bounds-check flag, cannot be
read from a read-only folder, and has an index that two first runs can mix up. So each
signature gets files of its own, named after all that its code depends on.
"""

import functools
import hashlib
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core.caching import IndexDataCacheFile, NullCache
from numba.core.compiler import CompileResult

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
ONLY_ENTRY = "code"


class KernelCache(NullCache):  # type: ignore[misc]
    def __init__(self, function: Any, folder: Path) -> None:
        self._function, self._folder = function, folder

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba would first load its whole compiler, which doubles the start-up time.
        with suppress(Exception):  # a file that is cut short can fail in many ways
            if parts := self._files(signature, context).load(ONLY_ENTRY):
                return CompileResult._rebuild(context, *parts)
        _announce_compiling(self._folder.parent)
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:  # addresses that hold only in this process
            return
        files = self._files(signature, compiled.target_context)
        with suppress(OSError):  # a full disk costs only the next run's time
            self._folder.mkdir(parents=True, exist_ok=True)
            files.flush()
            files.save(ONLY_ENTRY, compiled._reduce())

    def _files(self, signature: Any, context: Any) -> Any:
        function, processor = self._function, context.codegen().magic_tuple()
        identity = function.__qualname__, function.__code__.co_firstlineno, signature, processor
        digest = hashlib.sha256(repr(identity).encode()).hexdigest()[:16]
        name = f"{function.__module__}.{function.__name__}.{digest}"
        return IndexDataCacheFile(self._folder, name, source_stamp=None)


@functools.cache
def cache_folder(package: str) -> Path:
    versions = sys.implementation.cache_tag, numba.__version__, numba.config.BOUNDSCHECK
    digest = hashlib.sha256(repr(versions).encode())
    for name in (*KERNEL_PACKAGES[package], package):
        digest.update(_sources_digest(name))
    root = os.environ.get("SNAKERY_CACHE") or platformdirs.user_cache_dir("snakery")
    return Path(root, digest.hexdigest()[:16])


@functools.cache
def _sources_digest(package: str) -> bytes:
    sources = sorted(Path(__file__).parents[1].joinpath(package).rglob("*.py"))
    return hashlib.sha256(b"".join(source.read_bytes() for source in sources)).digest()


@functools.cache
def _announce_compiling(root: Path) -> None:
    with suppress(OSError):
        root.mkdir(parents=True, exist_ok=True)
    if os.access(root, os.W_OK):
        outlook = "This happens once."
    else:
        outlook = f"{root} is read-only: to keep the result, set SNAKERY_CACHE to another folder."
    print("Compiling for this machine.", outlook, file=sys.stderr, flush=True)
