"""Prepare a worker before it is given a bot, which a fork server does once for all its forks."""

import faulthandler
import json
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from types import CodeType, ModuleType
from typing import Any, NamedTuple

from snakery.bots.api import BotApi
from snakery.bots.faults import BotError, refuse_breakpoint
from snakery.bots.output import open_standard_streams
from snakery.bots.randomness import ClockWatch
from snakery.lazy import load
from snakery.rules.built_in import importing_users_code
from snakery.worker.confine import limit_files_and_stacks
from snakery.worker.protocol import LIBRARIES

COMMON_MODULES = ("__future__", "collections", "heapq", "itertools", "json", "math", "random")
NAMES_THAT_NEED_RULES = ("make", "agent", "Batch")


class Hooks:
    """The hooks that a bot's imports and clocks pass through. A worker sets them for its job."""

    clocks: ClockWatch
    barred_modules: tuple[str, ...] = ()
    load_rules: Callable[[], object] = staticmethod(lambda: None)

    def find_spec(self, name: str, *_: object) -> None:
        if name in self.barred_modules:
            fix = "Work the move out in your own code. The organiser can add --limit agents=true."
            raise BotError("forbidden", "It used one of Snakery's built-in agents.", fix)


hooks = Hooks()


def preload(channel: socket.socket) -> None:
    with importing_users_code():
        for name in COMMON_MODULES:
            import_module(name)
    for name, package in list(sys.modules.items()):
        if name.startswith("snakery") and {"__all__", "__getattr__"} <= vars(package).keys():
            _make_star_import_lazy(package)
    sys.meta_path.insert(0, hooks)
    hooks.clocks = ClockWatch()
    open_standard_streams()
    limit_files_and_stacks()
    sys.breakpointhook = refuse_breakpoint
    if sys.platform != "win32":  # A crash, or a stop by the host, then names the bot's line.
        faulthandler.enable(channel.fileno(), all_threads=False)
        faulthandler.register(signal.SIGUSR1, channel.fileno(), all_threads=False, chain=True)


class Prepared(NamedTuple):
    api: BotApi
    game_of: Callable[[bytes, int], Any] | None = None
    """If the compiled rules are loaded, this makes a game of a state and a seat."""


def configure(game: str) -> Prepared:
    """Get ready for a game's bots, given its API, its settings and what to load, as JSON."""
    home, name, settings, rules, libraries = json.loads(game)
    for bit, library in enumerate(LIBRARIES):
        if libraries >> bit & 1:
            with suppress(Exception):  # The bot may have claimed one that is not there.
                import_module(library)
    if home.lower().endswith(".py"):
        api: BotApi = load("snakery.plugins:class_in_file")(home, name)()
    else:
        api = load(f"{home}:{name}")()
    api.prepare_worker(settings)
    return Prepared(api, rules and load("snakery.rules.warm_up:warm_up")(*rules))


def _make_star_import_lazy(package: ModuleType) -> None:
    """Have `from package import *` skip the lazy names that the importing file never uses.

    They would load Numba, which takes most of a second in every game.
    """
    contents = vars(package)
    everything, find_lazy_name = contents.pop("__all__"), contents["__getattr__"]

    def find(name: str) -> Any:
        if name in NAMES_THAT_NEED_RULES and package.__name__ == "snakery":
            hooks.load_rules()
        if name != "__all__":
            return find_lazy_name(name)
        importer = sys._getframe(1).f_code
        if importer.co_name != "<module>" and "importlib" not in importer.co_filename:
            return everything  # This is no star import.
        used = _names_in(importer)
        return [name for name in everything if name in contents or name in used]

    contents["__getattr__"] = find


def _names_in(code: CodeType) -> set[str]:
    inner = (_names_in(part) for part in code.co_consts if isinstance(part, CodeType))
    return set(code.co_names).union(*inner)
