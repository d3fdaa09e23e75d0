"""`time.monotonic` for kernels, which calls back into Python and so takes about a microsecond."""

import ctypes
import time
from typing import Any

from llvmlite import binding, ir
from numba.core import cgutils, types

from snakery.core.compiler.jit import primitive

SYMBOL = "snakery_monotonic"
"""Cached code finds the callback by this name, since its address differs in each process."""

_callback = ctypes.CFUNCTYPE(ctypes.c_double)(time.monotonic)
binding.add_symbol(SYMBOL, ctypes.cast(_callback, ctypes.c_void_p).value)


def _now(typing: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(ir.DoubleType(), [])
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, SYMBOL), [])

    return types.float64(), lower


now = primitive(time.monotonic, _now)
