"""The two forms of a kernel's code: LLVM's IR for other kernels, and machine code for Python.

Numba optimises every function and makes its machine code, and does both again in each caller.
Here a kernel stays IR until Python calls it, and is then optimised once, with all that it calls.
"""

from typing import Any, NamedTuple

from llvmlite import binding
from llvmlite.binding import Linkage
from numba.core.codegen import JITCodeLibrary, RuntimeLinker
from numba.core.environment import lookup_environment
from numba.core.runtime import rtsys


class Part(NamedTuple):
    """One kernel's IR, without the kernels that it calls."""

    bitcode: bytes
    environments: list[Any]
    """The Python objects that the code refers to, which Numba looks up by name."""
    is_portable: bool
    """Whether the code is valid in another process, and so may be cached."""


class IrLibrary(JITCodeLibrary):  # type: ignore[misc]
    """The IR of a kernel and of all that it calls. Numba can link it into any caller."""

    def __init__(self, codegen: Any, name: str, parts: dict[str, Part] | None = None) -> None:
        super().__init__(codegen, name)
        self.parts = parts or {}
        self.may_be_cached = True
        self._finalized = bool(parts)

    @property
    def is_portable(self) -> bool:
        return all(part.is_portable for part in self.parts.values())

    def _optimize_functions(self, module: Any) -> None:
        """Turn variables into registers and drop dead code, which leaves a fraction of the IR."""
        module.data_layout = self.codegen._data_layout
        passes = binding.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_aggressive_dce_pass()
        passes.add_simplify_cfg_pass()
        passes.add_global_dead_code_eliminate_pass()  # It drops the unused addresses of callees.
        passes.run(module, self.codegen._pass_builder())

    def finalize(self) -> None:
        module = self._final_module
        _change_linkage(module, Linkage.external, Linkage.weak_odr)
        own, needs_set_up = next(self.get_defined_functions()).name, False
        for library in dict.fromkeys(self._linking_libraries):
            if isinstance(library, IrLibrary):
                self.parts |= library.parts
            elif library is not rtsys.library:
                module.link_in(library._get_module_for_linking(), preserve=True)
                # Code that uses Numba's threads has to start them in each process.
                needs_set_up |= bool(vars(library).get("_reload_init"))
        # Another process may give the name of one of Numba's own helpers to other code.
        _change_linkage(module, Linkage.linkonce_odr, Linkage.internal)
        self._finalize_dynamic_globals()
        is_local = self._dynamic_globals or needs_set_up or _called_back(module)
        is_portable = self.may_be_cached and not is_local
        self.parts[own] = Part(module.as_bitcode(), environments_of(module), is_portable)
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        module, *others = [binding.parse_bitcode(part.bitcode) for part in self.parts.values()]
        for other in others:
            module.link_in(other)
        _change_linkage(module, Linkage.weak_odr, Linkage.linkonce_odr)
        for name in _called_back(module) & self.parts.keys():
            module.get_function(name).linkage = Linkage.weak_odr
        return module


class MachineLibrary(JITCodeLibrary):  # type: ignore[misc]
    """The machine code of one kernel that Python calls, or whose address it takes."""

    def __init__(self, source: IrLibrary, symbol: str) -> None:
        super().__init__(source.codegen, source.name)
        self.enable_object_caching()
        self._final_module = source._get_module_for_linking()
        self._final_module.get_function(symbol).linkage = Linkage.external
        self.add_linking_library(rtsys.library)

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self.codegen._data_layout

    def _optimize_final_module(self) -> None:
        """Run only Numba's main passes. Its earlier ones only prune reference counting."""
        passes, builder = self.codegen._module_pass_manager()
        passes.run(self._final_module, builder)


def environments_of(module: Any) -> list[Any]:
    found = (lookup_environment(variable.name) for variable in module.global_variables)
    return [environment for environment in found if environment is not None]


def _called_back(module: Any) -> set[str]:
    """The functions that Numba finds by name at run time, because their callees call them."""
    names = (variable.name for variable in module.global_variables)
    prefix = RuntimeLinker.PREFIX
    return {name.removeprefix(prefix) for name in names if name.startswith(prefix)}


def _change_linkage(module: Any, old: Any, new: Any) -> None:
    for function in module.functions:
        if not function.is_declaration and function.linkage == old:
            function.linkage = new
