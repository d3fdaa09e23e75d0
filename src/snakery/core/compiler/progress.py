"""A line on the terminal that shows which kernel is being compiled."""

import itertools
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_begun = itertools.count(1)
_unfinished: list[Any] = []


@contextmanager
def compiling(function: Any) -> Iterator[None]:
    """Show the kernel's name. Compiling a caller compiles its callees, so these blocks nest."""
    if function not in _unfinished:
        _show(f"Kernel {next(_begun)}: {function.__module__}.{function.__name__}")
    _unfinished.append(function)
    try:
        yield
    finally:
        _unfinished.pop()
        if not _unfinished:
            _show("")


def _show(text: str) -> None:
    # A stream that has been replaced, as under a progress bar, cannot go back over a line.
    if sys.stderr and sys.stderr.isatty() and sys.stderr is sys.__stderr__:
        width = min(shutil.get_terminal_size().columns, 80) - 1
        print(f"\r{text:{width}.{width}}\r", end="", file=sys.stderr, flush=True)
