"""Whether a bot plays the same again: its random numbers are seeded, and its clocks are watched."""

import os
import random
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from snakery.bots.faults import is_own

CLOCKS = ("time", "monotonic", "perf_counter", "process_time", "thread_time", "clock_gettime")
UNWATCHABLE = {"datetime", "_datetime", "signal", "threading", "concurrent", "uuid"}
"""Code that holds anything of these modules may depend on the time, a race or chance."""

_seed_generator = random.Random.seed


def seed_bot(seed: int) -> None:
    """Seed `random`, and the sources from which unseeded generators draw their seeds."""
    seeds, entropy = random.Random(seed + 1), random.Random(seed + 2)

    def seed_or_draw(self: random.Random, a: Any = None, version: int = 2) -> None:
        _seed_generator(self, seeds.getrandbits(64) if a is None else a, version)

    random.seed(seed)
    random.Random.seed = seed_or_draw  # type: ignore[method-assign]
    vars(random).update(seed=vars(random)["_inst"].seed, _urandom=entropy.randbytes)
    # NumPy seeds its global generator as it is imported, which in a worker is still to come.
    if numpy := sys.modules.get("numpy.random"):
        numpy.set_state(numpy.RandomState().get_state())
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(seed)


def save_randomness() -> Callable[[], None]:
    """Return a function that puts back all that `seed_bot` changes, as it is now."""
    method, state = random.Random.seed, random.getstate()
    functions = {name: vars(random)[name] for name in ("seed", "_urandom")}
    numpy = sys.modules.get("numpy.random")
    numpy_state = numpy and numpy.get_state()
    torch = sys.modules.get("torch")
    torch_state = torch and torch.get_rng_state()

    def restore() -> None:
        random.Random.seed = method  # type: ignore[method-assign]
        vars(random).update(functions)
        random.setstate(state)
        if numpy:
            numpy.set_state(numpy_state)
        if torch:
            torch.set_rng_state(torch_state)

    return restore


class ClockWatch:
    """Notes whether users' code reads a clock or the system's entropy, which no seed controls.

    A library that does so, as `logging` does for its records, does not count.
    """

    def __init__(self) -> None:
        self.was_read = False
        self._replaced: list[tuple[dict[str, Any], str, Any]] = []
        self._is_library: set[str] = set()
        for name in (name + unit for name in CLOCKS for unit in ("", "_ns")):
            self._watch(vars(time), name)
        self._watch(vars(os), "urandom")
        self._watch(vars(os), "getpid")
        # NumPy's unseeded generators draw from this.
        self._watch(vars(random), "_urandom", from_anywhere=True)

    def look_into(self, modules: Iterable[ModuleType]) -> None:
        """Watch the clocks that users' modules have imported by name, and note any others."""
        clocks = {id(original) for *_, original in self._replaced}
        for names in map(vars, modules):
            for name, value in [item for item in names.items() if item[0][:2] != "__"]:
                home = value if isinstance(value, ModuleType | type | FunctionType) else type(value)
                origin = home.__name__ if isinstance(home, ModuleType) else home.__module__
                self.was_read |= str(origin).partition(".")[0] in UNWATCHABLE
                if id(value) in clocks:
                    self._watch(names, name)

    def close(self) -> None:
        for names, name, original in reversed(self._replaced):
            names[name] = original

    def note_read(self, file: str) -> None:
        if not (self.was_read or file in self._is_library):
            self.was_read = not file.startswith("<frozen") and is_own(Path(file), None)
            self._is_library.add(file)

    def _watch(self, names: dict[str, Any], name: str, from_anywhere: bool = False) -> None:
        if name in names:
            self._replaced.append((names, name, names[name]))
            names[name] = _Watched(names[name], self, from_anywhere)


class _Watched:
    """A watched clock. A plain function would become a method if a class kept it."""

    def __init__(self, original: Callable[..., Any], watch: ClockWatch, always: bool) -> None:
        self._original, self._watch, self._always = original, watch, always

    def __call__(self, *arguments: Any) -> Any:
        if self._always:
            self._watch.was_read = True
        elif not self._watch.was_read:
            self._watch.note_read(sys._getframe(1).f_code.co_filename)
        return self._original(*arguments)

    def __deepcopy__(self, memo: object) -> "_Watched":
        return self
