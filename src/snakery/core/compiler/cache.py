"""Compiled kernels on disk.

Numba's own cache notices neither a change in a callee's file nor its bounds-check flag, cannot be
read from a read-only folder, and has an index that two first runs can mix up. So each signature
gets files of its own, named after all that its code depends on.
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

from snakery.core.compiler.fingerprint import fingerprint

ONLY_ENTRY = "code"


class KernelCache(NullCache):  # type: ignore[misc]
    def __init__(self, function: Any, options: dict[str, Any]) -> None:
        self._function, self._options = function, options
        self._fixed_fingerprint = ""

    def fingerprint(self, known: dict[Any, str]) -> str:
        return self._fixed_fingerprint or f"{fingerprint(self._function, known)}{self._options}"

    def has_changed(self) -> bool:
        """Whether a global has changed since the kernel's first use, which named its files."""
        fixed, self._fixed_fingerprint = self._fixed_fingerprint, ""
        try:
            return self.fingerprint({}) != fixed
        finally:
            self._fixed_fingerprint = fixed

    def load_code(self, arguments: Any, result: Any, context: Any) -> Any:
        # Numba would first load its whole compiler, which doubles the start-up time.
        if parts := self._load("code", arguments, result, context):
            with suppress(Exception):  # It may name a module that cannot be imported here.
                return CompileResult._rebuild(context, *parts)
        _announce_compiling(cache_folder().parent)
        return None

    def save_code(self, arguments: Any, result: Any, compiled: Any) -> None:
        self._save("code", arguments, result, compiled.target_context, compiled._reduce())

    def load_ir(self, arguments: Any, result: Any, context: Any) -> Any:
        return self._load("IR", arguments, result, context)

    def save_ir(self, arguments: Any, result: Any, context: Any, translation: Any) -> None:
        self._save("IR", arguments, result, context, translation)

    def _load(self, form: str, arguments: Any, result: Any, context: Any) -> Any:
        files = self._files(form, arguments, result, context)
        with suppress(Exception):  # a file that is cut short can fail in many ways
            saved_for, content = files.load(ONLY_ENTRY)
            # A class from a script is unpickled as a new class, which the code would not take.
            return content if saved_for == arguments else None

    def _save(self, form: str, arguments: Any, result: Any, context: Any, content: Any) -> None:
        files = self._files(form, arguments, result, context)
        with suppress(OSError):  # a full disk costs only the next run's time
            cache_folder().mkdir(parents=True, exist_ok=True)
            files.flush()
            files.save(ONLY_ENTRY, (arguments, content))

    def _files(self, form: str, arguments: Any, result: Any, context: Any) -> Any:
        if not self._fixed_fingerprint:  # Code keeps the globals that it was compiled with.
            self._fixed_fingerprint = self.fingerprint({})
            # Two kernels of one name would get the same symbol in the machine code.
            self._function.__qualname__ += f"_{_digest(self._fixed_fingerprint)}"
        key = form, types_digest(arguments, result)
        identity = self._fixed_fingerprint, key, context.codegen().magic_tuple()
        name = f"{self._function.__module__}.{self._function.__name__}.{_digest(identity)}"
        return IndexDataCacheFile(cache_folder(), name, source_stamp=None)


@functools.cache
def cache_folder() -> Path:
    """Each version of Python, of Numba and of this package's own code has its own folder."""
    sources = [file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py"))]
    versions = sys.implementation.cache_tag, numba.__version__, numba.config.BOUNDSCHECK
    root = os.environ.get("SNAKERY_CACHE") or platformdirs.user_cache_dir("snakery")
    return Path(root, _digest((versions, sources)))


def types_digest(arguments: Any, result: Any) -> str:
    """A digest of a signature, with the fields of named tuples, which their `repr` leaves out."""

    def spelt_out(kind: Any) -> Any:
        is_tuple = isinstance(kind, numba.types.BaseTuple)
        return (kind, getattr(kind, "fields", ()), *map(spelt_out, kind)) if is_tuple else kind

    return _digest([spelt_out(kind) for kind in (*arguments, result)])


def _digest(identity: object) -> str:
    return hashlib.sha256(repr(identity).encode()).hexdigest()[:16]


@functools.cache
def _announce_compiling(root: Path) -> None:
    with suppress(OSError):
        root.mkdir(parents=True, exist_ok=True)
    if os.access(root, os.W_OK):
        outlook = "Each part is compiled only once."
    else:
        outlook = f"{root} is read-only: to keep the result, set SNAKERY_CACHE to another folder."
    print("Compiling for this machine.", outlook, file=sys.stderr, flush=True)
