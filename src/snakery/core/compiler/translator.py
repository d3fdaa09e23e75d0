"""Numba's steps from Python to LLVM's IR, without the work that kernels do not need."""

import functools
from types import CodeType
from typing import Any

from numba.core import typed_passes, types, untyped_passes
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.targetconfig import ConfigStack

from snakery.core.compiler.cache import types_digest
from snakery.core.compiler.libraries import IrLibrary
from snakery.core.compiler.lowering import InlineExtremes, Lowering

ALL_PASSES: dict[Any, list[Any]] = {typed_passes.AnnotateTypes: []}
"""For each of Numba's passes, those that replace it. A user's kernel keeps every feature."""
QUICK_PASSES = ALL_PASSES | {
    untyped_passes.IRProcessing: [],
    untyped_passes.WithLifting: [],
    untyped_passes.InlineClosureLikes: [],
    untyped_passes.MakeFunctionToJitFunction: [],
    untyped_passes.FindLiterallyCalls: [],
    untyped_passes.LiteralUnroll: [],
    untyped_passes.LiteralPropagationSubPipelinePass: [InlineExtremes],
    typed_passes.NopythonRewrites: [],
    typed_passes.IRLegalization: [],  # It marks where variables die, for reference counting.
    typed_passes.NativeLowering: [Lowering],
}
"""Snakery's own kernels use no `with`, `yield`, `literal_unroll`, or arithmetic on whole arrays."""


class Translator(CompilerBase):  # type: ignore[misc]
    """A Numba compiler that stops at an `IrLibrary`, and makes no machine code."""

    def define_pipelines(self) -> list[Any]:
        state, function = self.state, self.state.func_id.func
        _remember_types(state.typingctx)
        state.flags.no_compile = state.flags.no_cpython_wrapper = True
        # Numba tells a kernel's versions apart by numbers that another process may use otherwise.
        state.func_id.func_qualname += f"_{types_digest(state.args, state.return_type)}"
        state.library = IrLibrary(state.targetctx.codegen(), function.__qualname__)
        pipeline = DefaultPassBuilder.define_nopython_pipeline(state)
        has_inner_code = any(isinstance(value, CodeType) for value in function.__code__.co_consts)
        changes = QUICK_PASSES if is_built_in(function) and not has_inner_code else ALL_PASSES
        pipeline.passes = [
            (new, purpose) for old, purpose in pipeline.passes for new in changes.get(old, [old])
        ]
        return [pipeline]


def is_built_in(function: Any) -> bool:
    return bool(function.__module__.startswith("snakery."))


@functools.cache
def _remember_types(context: Any) -> None:
    """Numba would search all overloads anew, several times, for each call and `a + b` it meets."""
    for kind in (types.Function, types.Dispatcher):
        kind.get_call_type = _remembering_calls(kind.get_call_type)
    context.resolve_getattr = _remembering_attributes(context.resolve_getattr)


def _remembering_attributes(search: Any) -> Any:
    recall = functools.cache(search)

    def resolve_getattr(owner: Any, name: str) -> Any:
        can_change = isinstance(owner, types.Module)  # A notebook may reload it.
        return (recall if _in_kernel() and not can_change else search)(owner, name)

    return resolve_getattr


def _remembering_calls(search: Any) -> Any:
    recall = functools.cache(lambda *asked: search(*asked, {}))

    def get_call_type(function: Any, context: Any, arguments: Any, keywords: Any) -> Any:
        if _in_kernel() and not keywords:
            return recall(function, context, tuple(arguments))
        return search(function, context, arguments, keywords)

    return get_call_type


def _in_kernel() -> bool:
    """Whether a kernel is being compiled, and not other Numba code, which counts references."""
    flags = ConfigStack.top_or_none()
    return flags is not None and not flags.nrt
