"""The object that stands for a kernel, and compiles it when it is first needed."""

import copy
import gc
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from numba.core import sigutils, types, typing
from numba.core.compiler import compile_result
from numba.core.compiler_lock import global_compiler_lock
from numba.core.environment import Environment
from numba.core.registry import CPUDispatcher

from snakery.core.compiler.cache import KernelCache
from snakery.core.compiler.libraries import IrLibrary, MachineLibrary, environments_of
from snakery.core.compiler.progress import compiling
from snakery.core.compiler.translator import Translator, is_built_in


class Translation(NamedTuple):
    """A kernel as IR, for one list of argument types."""

    signature: Any
    descriptor: Any
    library: IrLibrary


class Kernel(CPUDispatcher):  # type: ignore[misc]
    """A call from another kernel only translates it to IR. A call from Python compiles that IR."""

    def __init__(self, function: Any, local_types: Any, options: dict[str, Any]) -> None:
        super().__init__(function, local_types, options, Translator)
        self._cache = KernelCache(function, options)
        self._translations: dict[Any, Translation] = {}

    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        """Numba asks this to type a call from another kernel."""
        parameters, arguments = self._compiler.fold_argument_types(arguments, keywords)
        # Signed integers are passed as int64, or each literal and width would be compiled apart.
        kinds = map(types.unliteral, arguments)
        arguments = tuple(types.int64 if kind in types.signed_domain else kind for kind in kinds)
        if self.is_compiling:  # Numba seeks a recursive call with new types in `overloads`.
            self.compile(arguments)
        signatures = [self._translation(arguments).signature]
        template = typing.make_concrete_template(self.__name__, self.__name__, signatures)
        return template, parameters, arguments, {}

    def get_overload(self, signature: Any) -> Any:
        """The key under which Numba finds how to write a call from another kernel."""
        arguments, _ = sigutils.normalize_signature(signature)
        return self._translations[tuple(arguments)].library

    def compile(self, signature: Any) -> Any:
        arguments, result = sigutils.normalize_signature(signature)
        with global_compiler_lock:
            if (arguments := tuple(arguments)) not in self.overloads:
                compiled = self._cache.load_code(arguments, result, self.targetctx)
                self.add_overload(compiled or self._build(arguments, result))
            return self.overloads[arguments].entry_point

    def _build(self, arguments: Any, result: Any) -> Any:
        with compiling(self.py_func), _no_garbage_collection():
            source = self._translation(arguments, result)
            compiled = self._machine_code(source)
        # An earlier call from a kernel may have settled on another type for the result.
        is_as_asked = result in (None, types.unliteral(source.signature.return_type))
        if source.library.is_portable and is_as_asked:
            self._cache.save_code(arguments, result, compiled)
        return compiled

    def _translation(self, arguments: Any, result: Any = None) -> Translation:
        if arguments not in self._translations:
            if stored := self._cache.load_ir(arguments, result, self.targetctx):
                signature, descriptor, parts = stored
                library = IrLibrary(self.targetctx.codegen(), descriptor.qualname, parts)
                translation = Translation(signature, descriptor, library)
            else:
                translation = self._translate(arguments, result)
            _, descriptor, library = self._translations[arguments] = translation
            self.targetctx.insert_user_function(library, descriptor, [library])
        return self._translations[arguments]

    def _translate(self, arguments: Any, result: Any) -> Translation:
        with compiling(self.py_func), self._compiling_counter:
            done = self._compiler.compile(arguments, result)
        done.library.may_be_cached = is_built_in(self.py_func) or not self._cache.has_changed()
        done.library.finalize()
        done.fndesc.typemap = done.fndesc.calltypes = None  # They are large, and may not pickle.
        if done.library.is_portable:
            stored = done.signature, done.fndesc, done.library.parts
            self._cache.save_ir(arguments, result, self.targetctx, stored)
        return Translation(done.signature, done.fndesc, done.library)

    def _machine_code(self, source: Translation) -> Any:
        """Optimise the IR, with the wrapper that turns Python's objects into its arguments."""
        self.targetctx.refresh()
        context = self.targetctx.subtarget(enable_nrt=self.targetoptions["_nrt"])
        library = MachineLibrary(source.library, source.descriptor.llvm_func_name)
        # The wrapper adds constants to its environment, and the IR's is in the cache already.
        descriptor = copy.copy(source.descriptor)
        descriptor.env_name += "_wrapper"
        environment = Environment.from_fndesc(descriptor)
        with context.push_code_library(library):
            nogil = self.targetoptions["nogil"]
            context.create_cpython_wrapper(library, descriptor, environment, None, nogil)
        entry_point = context.get_executable(library, descriptor, environment)
        for used in environments_of(library._final_module):
            library.codegen.set_env(used.env_name, used)
        return compile_result(
            target_context=context,
            entry_point=entry_point,
            signature=source.signature,
            objectmode=False,
            lifted=(),
            fndesc=descriptor,
            library=library,
            environment=environment,
        )


@contextmanager
def _no_garbage_collection() -> Iterator[None]:
    """Compiling makes millions of objects, and Python would search them all again and again."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
