"""Users' code that runs in the host's process: with no limits or guards, one game at a time."""

import os
import random
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from snakery.bots.api import MOVE, Message, Session
from snakery.bots.faults import Fault, explain
from snakery.bots.importing import search_path, users_modules
from snakery.bots.lookahead import no_copy
from snakery.bots.randomness import ClockWatch, save_randomness, seed_bot
from snakery.core.moves import FORFEIT
from snakery.core.seeds import derive
from snakery.players.bot_options import SYSTEM_VARIABLES
from snakery.players.bot_seat import Remark, Transport
from snakery.players.handins import Entry
from snakery.players.seats import Place
from snakery.rules.built_in import importing_users_code
from snakery.worker.bot_loop import load_bot

process_state = threading.RLock()
"""A game holds this while it uses what a process has only one of: the global random generators,
a bot API's settings, the working folder and the import path."""


@contextmanager
def users_game(seed: int, modules: Iterable[ModuleType] = ()) -> Iterator[ClockWatch]:
    """Lock the process's shared state for one game, and seed the global generators.

    `modules` are those of the users' classes, whose clocks are watched.
    """
    with process_state, closing(ClockWatch()) as clocks:
        clocks.look_into(modules)
        restore = save_randomness()
        random.seed(derive(seed, "random"))
        np.random.seed(derive(seed, "numpy") % 2**32)
        if torch := sys.modules.get("torch"):
            torch.default_generator.manual_seed(derive(seed, "torch"))
        try:
            yield clocks
        finally:
            restore()


class ClassTransport(Transport):
    """It calls a bot's class, whose prints go to the screen."""

    root: Path | None = None
    session: Session | None = None

    def __init__(self, place: Place, new_bot: Callable[[], Any]) -> None:
        super().__init__(place)
        self._call = MOVE
        try:
            with self.surroundings():
                self.session = self.api.session(new_bot, self._fetch, self._fetch_game)
            self.has_loaded = True
        except (Exception, SystemExit) as error:
            self.fault = self._explained(error)

    def send(self, call: int) -> None:
        self._call = call

    def receive(self) -> int:
        session = self.session
        assert session
        try:
            with self.surroundings():
                code = session.act(self._fetch(session.wanted))
        except (Exception, SystemExit) as error:
            self.fault = self._explained(error)
            return FORFEIT
        if session.said or session.error:
            fault = self._explained(session.error) if session.error else None
            self.remark = Remark(dict(session.said), fault)
        return code

    def surroundings(self) -> AbstractContextManager[None]:
        return self.api.in_process(self.game.settings)

    def _fetch(self, wanted: int) -> Message:
        return self.api.unpack(self.api.message(self._call, self.request(self._call, wanted)))

    def _fetch_game(self) -> Any:
        state = self.game.state_for_bot(self.index)
        return no_copy() if state is None else self.game.copy_for(self.index, state)

    def _explained(self, error: BaseException) -> Fault:
        if type(error).__name__ == "BdbQuit":  # The user has left the debugger.
            raise KeyboardInterrupt from None
        return explain(error, self.root, advise=self.api.diagnose)


class DebugTransport(ClassTransport):
    """It runs a bot from a file where a debugger can reach it.

    While the bot runs it has its own folder, modules, environment and random numbers, as in a
    worker.
    """

    root: Path

    def __init__(self, place: Place, entry: Entry, seed: int, options: Mapping[str, str]) -> None:
        self.root = _folder_to_run_in(entry)
        self._file = self.root / entry.file.relative_to(entry.root)
        self._modules: dict[str, ModuleType] = {}
        self._class: Callable[[], Any] | None = None
        self._use_own_randomness: Callable[[], None] = lambda: seed_bot(seed)
        self._environment = {k: v for k, v in os.environ.items() if SYSTEM_VARIABLES.fullmatch(k)}
        self._environment |= options
        super().__init__(place, self._new_bot)

    def _new_bot(self) -> Any:
        with importing_users_code():
            self._class = self._class or load_bot(self._file, self.api)
        return self._class()

    @contextmanager
    def surroundings(self) -> Iterator[None]:
        with (
            self._own_environment(),
            self._own_randomness(),
            self._own_imports(),
            super().surroundings(),
        ):
            yield

    @contextmanager
    def _own_environment(self) -> Iterator[None]:
        hosts = _swap_environment(self._environment)
        try:
            yield
        finally:
            self._environment = _swap_environment(hosts)

    @contextmanager
    def _own_randomness(self) -> Iterator[None]:
        restore = save_randomness()
        self._use_own_randomness()
        try:
            yield
        finally:
            self._use_own_randomness = save_randomness()
            restore()

    @contextmanager
    def _own_imports(self) -> Iterator[None]:
        folder, path, known = Path.cwd(), sys.path[:], len(sys.modules)
        writes_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
        os.chdir(self._file.parent)
        sys.path[:0] = search_path(self._file, self.root)
        sys.modules.update(self._modules)
        try:
            yield
        finally:
            own = users_modules(str(self.root), since=known)
            self._modules = {name: sys.modules.pop(name) for name in own}
            sys.path[:], sys.dont_write_bytecode = path, writes_bytecode
            os.chdir(folder)


def _swap_environment(new: Mapping[str, str]) -> dict[str, str]:
    """Make this the process's environment, and return the one that it had."""
    old = dict(os.environ)
    for key in old.keys() - new.keys():
        del os.environ[key]
    os.environ.update(new.items() - old.items())
    return old


def _folder_to_run_in(entry: Entry) -> Path:
    """The real folder, where an editor's breakpoints are, unless a file there hides a library."""
    if entry.original is None:
        return entry.root
    others = (path for path in entry.original.glob("*.py") if path.name not in entry.contents)
    hides_a_library = any(path.stem in {*sys.stdlib_module_names, "numpy"} for path in others)
    return entry.root if hides_a_library else entry.original
