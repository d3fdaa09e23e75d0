"""What a policy plays by: its own attributes, and whatever its methods reach outside it."""

import hashlib
import io
import pickle
import random
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from snakery.bots.faults import is_own

MAX_DEPTH = 4
GENERATORS = (random.Random, np.random.Generator, np.random.RandomState)


def outside_weights(policy: Any) -> str | None:
    """The name of a network or of an array of weights that a copy of the policy would share."""
    found = (name for name, value in _outside(policy) if _holds_weights(value, MAX_DEPTH))
    return next(found, None)


def digest_of(policy: Any) -> bytes | None:
    """A digest of the policy's state, or None if it cannot be pickled."""
    generators = [value for _, value in _outside(policy) if _is_generator(value)]
    try:
        _Describer(description := io.BytesIO()).dump((policy, generators))
    except Exception:
        return None
    return hashlib.sha256(description.getbuffer()).digest()


def global_randomness() -> bytes:
    """The state of the global generators, which changes when anything is drawn from them."""
    torch = sys.modules.get("torch")
    states = random.getstate(), np.random.get_state(), torch and torch.get_rng_state().numpy()
    return pickle.dumps(states)


class _Describer(pickle.Pickler):
    """A pickler that gives equal objects the same bytes, which are only ever hashed."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.fast = True

    def persistent_id(self, value: Any) -> Any:
        if isinstance(value, FunctionType):
            return id(value.__code__), [cell.cell_contents for cell in value.__closure__ or ()]
        if isinstance(value, type | ModuleType):
            return id(value)
        if isinstance(value, _torch_kinds("Tensor")):
            return value.detach().cpu().numpy()
        return None


def _torch_kinds(name: str) -> tuple[Any, ...]:
    return (getattr(sys.modules["torch"], name),) if "torch" in sys.modules else ()


def _is_generator(value: Any) -> bool:
    return isinstance(value, (*GENERATORS, *_torch_kinds("Generator")))


def _outside(policy: Any) -> Iterator[tuple[str, Any]]:
    """The data that its class and its functions name, followed through the user's own code."""
    functions = [item for item in vars(policy).items() if isinstance(item[1], FunctionType)]
    waiting: list[tuple[str, Any]] = [("", type(policy)), *functions]
    seen = set()
    for name, value in waiting:
        if id(value) in seen:
            continue
        seen.add(id(value))
        if isinstance(value, type):
            for kind in (one for one in value.__mro__ if _is_users(one.__module__)):
                waiting += [item for item in vars(kind).items() if item[0] != "__init__"]
        elif isinstance(value, FunctionType):
            waiting += _named_by(value)
        elif isinstance(value, MethodType):
            waiting.append((name, value.__self__))
        elif isinstance(value, staticmethod | classmethod | property):
            waiting.append((name, value.fget if isinstance(value, property) else value.__func__))
        elif not isinstance(value, ModuleType):
            yield name, value


def _named_by(function: FunctionType) -> Iterator[tuple[str, Any]]:
    code = function.__code__
    if wrapped := getattr(function, "__wrapped__", None):  # as under torch.no_grad()
        yield function.__name__, wrapped
    if not _is_users(function.__globals__.get("__name__", "")):
        return
    names = sorted(_names_in(code))
    named = [(name, function.__globals__[name]) for name in names if name in function.__globals__]
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        try:
            named.append((name, cell.cell_contents))
        except ValueError:  # It has not been given a value yet.
            continue
    for name, value in named:
        yield name, value
        if isinstance(value, ModuleType) and _is_users(value.__name__):
            yield from ((f"{name}.{one}", vars(value)[one]) for one in names if one in vars(value))
    yield from ((f"a default of {function.__name__}", one) for one in function.__defaults__ or ())


def _names_in(code: CodeType) -> set[str]:
    inner = (_names_in(part) for part in code.co_consts if isinstance(part, CodeType))
    return set(code.co_names).union(*inner)


def _is_users(module: str) -> bool:
    """Whether code is the user's own. That includes a notebook's module, which has no file."""
    file = getattr(sys.modules.get(module), "__file__", None)
    return is_own(Path(file), None) if file else module not in sys.stdlib_module_names


def _holds_weights(value: Any, depth: int) -> bool:
    if isinstance(value, np.ndarray):
        return value.dtype.kind == "f" and value.flags.writeable
    if isinstance(value, _torch_kinds("Tensor")):
        return bool(value.is_floating_point())
    if not depth or isinstance(value, type | ModuleType | FunctionType):
        return False
    if hasattr(type(value), "state_dict"):
        return True
    parts = value if isinstance(value, Mapping | list | tuple) else getattr(value, "__dict__", ())
    inner = parts.values() if isinstance(parts, Mapping) else parts
    return any(_holds_weights(part, depth - 1) for part in inner)
