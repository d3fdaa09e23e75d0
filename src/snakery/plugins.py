"""Users' own games and agents: those that installed packages offer, and classes in files."""

import hashlib
import inspect
import logging
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

from snakery.bots.faults import explain
from snakery.bots.importing import import_file
from snakery.errors import InputError, unknown
from snakery.safe_text import printable

T = TypeVar("T")

CLASS_IN_FILE = re.compile(r"(?P<file>.+?\.py):(?P<name>\w+)(?::(?P<options>.*))?", re.I | re.S)
PACKAGE_PREFIX = "_snakery_file_"
_folders_run: set[Path] = set()


def installed(group: str, taken: set[str], wrap: Callable[[str, Any], T]) -> dict[str, T]:
    """`wrap(name, class)` for each entry point of a group. A broken one is reported and skipped."""
    from importlib.metadata import entry_points

    found: dict[str, T] = {}
    for point in sorted(entry_points(group=group), key=lambda point: point.name):
        name = point.name.lower()
        try:
            if name in taken or name in found:
                raise InputError("Its name is taken.")
            found[name] = wrap(name, point.load())
        except (Exception, SystemExit) as error:
            cause = error if isinstance(error, InputError) else f"{type(error).__name__}: {error}."
            package = point.dist.name if point.dist else point.module
            news = f"Skipping the plug-in {name!r}. {cause} Repair or uninstall {package}."
            logging.getLogger("snakery").warning("%s", printable(news))
    return found


def run_file(file: str) -> ModuleType:
    """Run a user's file in this process."""
    path = Path(file).expanduser().resolve()
    if not path.is_file():
        raise InputError(f"There is no file {file}.")
    package = PACKAGE_PREFIX + hashlib.sha256(bytes(path.parent)).hexdigest()[:8]
    # Its neighbours come first while it loads, and stay in reach for the imports in its functions.
    sys.path.insert(0, folder := str(path.parent))
    _forget_namesakes(path.parent)
    try:
        with one_line_errors(path.name):
            return import_file(path, package)
    finally:
        sys.path.remove(folder)
        sys.path += [folder] * (folder not in sys.path)


def _forget_namesakes(folder: Path) -> None:
    """Two versions of an agent have neighbours of the same names, and each must import its own."""
    others = _folders_run - {folder}
    _folders_run.add(folder)
    for name, module in list(sys.modules.items()) if others else ():
        top, names = name.partition(".")[0], getattr(module, "__dict__", {})
        place = str(names.get("__file__") or names.get("__path__") or "")
        is_anothers = any(str(other / top) in place for other in others)
        if is_anothers and ((folder / top).is_dir() or (folder / f"{top}.py").exists()):
            del sys.modules[name]


def class_in_file(file: str, name: str) -> type:
    module = run_file(file)
    classes = dict(inspect.getmembers(module, inspect.isclass))
    if name not in classes:
        own = [label for label, one in classes.items() if one.__module__ == module.__name__]
        raise unknown("class", name, own) if own else InputError(f"{file} defines no class.")
    return classes[name]


def home_of(kind: type) -> str:
    """Where another process finds a class: its module's name, or the path of a user's file."""
    return inspect.getfile(kind) if kind.__module__.startswith(PACKAGE_PREFIX) else kind.__module__


@contextmanager
def one_line_errors(name: str) -> Iterator[None]:
    """Report an error in a user's code by its line, as a command should."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        fault = explain(error, None)
        place = f" at {Path(fault.place).name}" if fault.place else ""
        hint = "" if place else " (for a line in a kernel, set NUMBA_DISABLE_JIT=1)"
        raise InputError(
            f"{name} failed{place}: {' '.join(fault.message.split())}{hint}"
        ) from error
