"""Importing a user's file as they would expect: with its neighbours, plainly or relatively."""

import inspect
import re
import sys
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import module_from_spec, spec_from_loader
from pathlib import Path
from types import ModuleType

from snakery.bots.aliases import install
from snakery.bots.faults import OLD_API, BotError
from snakery.bots.snek import Snek
from snakery.bots.solo import Bot

PACKAGE = "_snakery_user"


def search_path(file: Path, root: Path) -> list[str]:
    """Where the file's imports are looked for: its folder, and those above it up to `root`."""
    folders = [folder for folder in file.parents if folder.is_relative_to(root)]
    if len(folders) > 1 and (file.parent / "__init__.py").exists():
        folders[:2] = folders[1], folders[0]
    return list(map(str, folders))


def import_file(file: Path, package_name: str = PACKAGE) -> ModuleType:
    """Run the file afresh, as a module of a package that is its folder."""
    install()
    package = module_from_spec(ModuleSpec(package_name, None, is_package=True))
    package.__path__ = [str(file.parent)]
    name = package_name + "." + re.sub(r"\W", "_", file.stem)
    loader = SourceFileLoader(name, str(file))
    spec = spec_from_loader(name, loader)
    assert spec is not None
    module = module_from_spec(spec)
    sys.modules.update({package_name: package, name: module})
    # Compiled from source, since a stale __pycache__ may have been handed in too.
    exec(loader.source_to_code(file.read_bytes(), str(file)), vars(module))
    return module


def load_bot(file: Path, family: str) -> type:
    """The bot class that `file` defines for a family of games."""
    module = import_file(file)
    return _find_snek(module, file) if family == "sneks" else _find_solo(module, file)


def _find_snek(module: ModuleType, file: Path) -> type:
    found = getattr(module, "CustomSnek", None)
    if not inspect.isclass(found):
        if others := _subclasses(module, Snek):
            message = f"Its class is called {others[0].__name__}, not CustomSnek."
            raise _about(others[0], file, "no class", message, "Write `class CustomSnek(Snek):`.")
        fix = "Define `class CustomSnek(Snek)` with a method `get_next_action(self)`."
        if _subclasses(module, Bot):
            fix = "This is a bot for a one-snake game: run it in `classic`."
        raise BotError("no class", "It has no class CustomSnek.", fix, str(file))
    if not issubclass(found, Snek):
        message = "CustomSnek is not a kind of Snek."
        raise _about(found, file, "no class", message, "Write `class CustomSnek(Snek):`.")
    if found.get_next_action is Snek.get_next_action:
        if hasattr(found, "get_next_direction"):
            raise _about(found, file, "old API", "It defines get_next_direction.", OLD_API)
        fix = "Add `def get_next_action(self):`, indented inside the class."
        raise _about(found, file, "no method", "CustomSnek has no get_next_action.", fix)
    return found


def _find_solo(module: ModuleType, file: Path) -> type:
    found = _subclasses(module, Bot)
    if not found:
        fix = "Define `class MyBot(snakery.Bot)` with a method `move(self, view)`."
        if _subclasses(module, Snek):
            fix = "This is a Sneks bot: run it in `sneks`, `space` or `toroidal`."
        raise BotError("no class", "It has no subclass of snakery.Bot.", fix, str(file))
    leaves = [one for one in found if not any(one in other.__mro__[1:] for other in found)]
    own = [one for one in leaves if one.__module__ == module.__name__] or leaves
    if len(own) > 1:
        message = f"It has several bots: {', '.join(one.__name__ for one in own)}."
        raise _about(own[-1], file, "no class", message, "Keep one bot in each file.")
    if own[0].move is Bot.move:  # type: ignore[attr-defined]
        fix = "Add `def move(self, view):`, indented inside the class."
        raise _about(own[0], file, "no method", f"{own[0].__name__} has no method move.", fix)
    return own[0]


def _subclasses(module: ModuleType, base: type) -> list[type]:
    classes = dict.fromkeys(filter(inspect.isclass, vars(module).values()))
    return [found for found in classes if base in found.__mro__[1:]]


def _about(culprit: type, file: Path, kind: str, message: str, fix: str) -> BotError:
    """An error at the line where a class is defined."""
    pattern = re.compile(rf"(\ufeff|\s)*class\s+{re.escape(culprit.__name__)}\b")
    lines = enumerate(file.read_text("utf-8", "replace").split("\n"), 1)
    return BotError(
        kind, message, fix, str(file), next((n for n, t in lines if pattern.match(t)), 0)
    )
