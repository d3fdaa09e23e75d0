"""A seat for a bot from a file that runs in this process, where a debugger can reach it."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from snakery.bots.importing import is_users_module, search_path
from snakery.bots.randomness import save_randomness, seed_bot
from snakery.players.handins import Entry
from snakery.players.seats import LocalSeat, Place
from snakery.rules.built_in import importing_users_code
from snakery.worker.loading import load_bot


class DebugSeat(LocalSeat):
    """While the bot runs it has its own folder, modules and random numbers, as in a worker."""

    root: Path

    def __init__(self, place: Place, entry: Entry, seed: int) -> None:
        self.root = _folder_to_run_in(entry)
        self._file = self.root / entry.file.relative_to(entry.root)
        self._modules: dict[str, ModuleType] = {}
        self._class: type | None = None
        self._use_own_randomness: Callable[[], None] = lambda: seed_bot(seed)
        super().__init__(place, self._new_bot)

    def _new_bot(self) -> Any:
        with importing_users_code():
            self._class = self._class or load_bot(self._file, self.game.spec.bot_api)
        return self._class()

    @contextmanager
    def surroundings(self) -> Iterator[None]:
        with self._own_randomness(), self._own_imports(), super().surroundings():
            yield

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
        folder, path, known = Path.cwd(), sys.path[:], set(sys.modules)
        writes_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
        os.chdir(self._file.parent)
        sys.path[:0] = search_path(self._file, self.root)
        sys.modules.update(self._modules)
        try:
            yield
        finally:
            own = [name for name in sys.modules.keys() - known if is_users_module(name, self.root)]
            self._modules = {name: sys.modules.pop(name) for name in own}
            sys.path[:], sys.dont_write_bytecode = path, writes_bytecode
            os.chdir(folder)


def _folder_to_run_in(entry: Entry) -> Path:
    """The real folder, where an editor's breakpoints are, unless a file there hides a library."""
    if entry.original is None:
        return entry.root
    others = (path for path in entry.original.glob("*.py") if path.name not in entry.contents)
    hides_a_library = any(path.stem in {*sys.stdlib_module_names, "numpy"} for path in others)
    return entry.root if hides_a_library else entry.original
