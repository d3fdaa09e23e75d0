"""Importing a user's file as they would expect: with its neighbours, plainly or relatively."""

import os
import re
import sys
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from types import CodeType, ModuleType

from snakery.bots.diagnoses import SAVE_AS_UTF8
from snakery.bots.faults import BotError

PACKAGE = "_snakery_user"
NOT_IN_A_NAME = re.compile(r"\W")


def search_path(file: Path, root: Path) -> list[str]:
    """Where the file's imports are looked for: its folder, and those above it up to `root`."""
    folders = [folder for folder in file.parents if folder.is_relative_to(root)]
    if len(folders) > 1 and (file.parent / "__init__.py").exists():
        folders[:2] = folders[1], folders[0]
    return list(map(str, folders))


def import_file(
    file: Path, package_name: str = PACKAGE, code: CodeType | None = None
) -> ModuleType:
    """Run the file afresh, as a module of a package that is its folder.

    `code` is the file, if it has been compiled already.
    """
    # A new worker copies each page of memory that it touches, so this runs little code.
    folder, base_name = os.path.split(path := str(file))
    package = ModuleType(package_name)
    package.__path__, package.__spec__ = [folder], ModuleSpec(package_name, None, is_package=True)
    name = package_name + "." + NOT_IN_A_NAME.sub("_", base_name.rpartition(".")[0])
    module, loader = ModuleType(name), SourceFileLoader(name, path)
    vars(module).update(__file__=path, __package__=package_name, __loader__=loader)
    module.__spec__ = ModuleSpec(name, loader, origin=path)
    sys.modules.update({package_name: package, name: module})
    _stand_for_template_package(module, file)
    exec(code or compile_file(file), vars(module))
    return module


def users_modules(root: str, since: int) -> dict[str, ModuleType]:
    """A bot's own modules, among those imported after `sys.modules` had `since` entries."""
    found = {}
    for name in islice(reversed(sys.modules), max(0, len(sys.modules) - since)):
        names = getattr(sys.modules[name], "__dict__", {})
        # A folder with no __init__.py is a package that has a path and no file.
        file = names.get("__file__") or next(iter(names.get("__path__") or ()), "")
        is_inside = file.startswith(root + os.sep) and "site-packages" not in file
        if is_inside or name.startswith(PACKAGE):
            found[name] = sys.modules[name]
    return found


def compile_file(file: Path) -> CodeType:
    """Compile a file from its source, since a stale __pycache__ may lie beside it."""
    if b"\0" in (source := file.read_bytes()):
        message = "It holds null bytes, as a file saved as UTF-16 does, and Python reads UTF-8."
        raise BotError("syntax", message, SAVE_AS_UTF8, str(file))
    return compile(source, str(file), "exec", dont_inherit=True)


def _stand_for_template_package(module: ModuleType, file: Path) -> None:
    """Let `submission.helper` be found in a folder that was handed in without its project.

    In the Sneks project template, the bot's folder is installed as the package `submission`.
    """
    if file.name == "submission.py" and file.stem not in sys.modules:
        found = find_spec(file.stem)
        if found and found.origin == str(file):
            module.__path__ = [str(file.parent)]
            sys.modules[file.stem] = module
