"""Late imports. Numba takes most of a second to load, and bots and `--help` never need it."""

from collections.abc import Callable
from importlib import import_module
from typing import Any


def load(reference: str) -> Any:
    """The object that "package.module:name" refers to."""
    module, _, name = reference.partition(":")
    return getattr(import_module(module), name)


def lazy_names(modules: dict[str, list[str]]) -> Callable[[str], Any]:
    """A module `__getattr__` that imports each name on first use, from or as its home."""
    homes = {name: module for module, names in modules.items() for name in names}

    def find(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"Snakery has no {name!r} here; there are {', '.join(homes)}")
        home = import_module(homes[name])
        return home if homes[name].endswith(f".{name}") else getattr(home, name)

    return find
