"""The spec of a custom mode: a `World` subclass, from Python or from "file.py:Class"."""

import inspect
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from typing import Any, cast, get_type_hints

from snakery import plugins
from snakery.bots.checks import subclasses_in
from snakery.errors import InputError
from snakery.lazy import Lazy
from snakery.rules.sneks.settings import Config
from snakery.rules.sneks.spec import Sneks
from snakery.sneks.modes import Space
from snakery.sneks.world import World

TICK_HOOKS = {"before_step", "step", "after_step", "perform_step"}


class CustomMode(Sneks):
    runner = Lazy(".mode_runner:ModeRunner")

    def __init__(self, world: type[World]) -> None:
        self.name, self.criteria, self.growth = world.__name__, world.criteria, world.growth
        self._world, self.defaults = world, _config_for(world)

    @property
    def has_own_step(self) -> bool:
        return bool(self._hooks() & TICK_HOOKS)

    def _hooks(self) -> set[str]:
        """The methods of `World` that the mode overrides."""
        own = [base for base in self._world.__mro__ if not base.__module__.startswith("snakery.")]
        hooks = {name for base in own[:-1] for name in vars(base) if name in vars(World)}
        return {name for name in hooks if callable(getattr(World, name))}

    def new(self, settings: Any, seed: int, seats: int | None = None) -> Any:
        """A mode that changes only its settings, `criteria` and `growth` is a compiled game."""
        hooks = self._hooks()
        if hooks or issubclass(self._world, Space) != hasattr(settings.world, "asteroid_count"):
            raise InputError(
                f"{self.name} has Python hooks ({', '.join(sorted(hooks)) or 'load_entities'}), "
                "so it cannot be stepped in compiled code: use it in run, validate, watch or play."
            )
        return super().new(settings, seed, seats)

    def load(self) -> tuple[type[World], Config]:
        """A mode's file is run afresh for each game, so that it remembers nothing of the last."""
        if self.file is None:
            return self._world, self.defaults
        world = plugins.class_in_file(str(self.file), self.class_name)
        return world, _config_for(world)

    @contextmanager
    def running_its_code(self) -> Iterator[None]:
        """A mode in a file prints to stderr, and fails in one line."""
        if self.file is None:
            yield
            return
        with (
            self.bot_api.importing(),
            redirect_stdout(sys.stderr),
            plugins.one_line_errors(self.name),
        ):
            yield


def _config_for(world: type[World]) -> Config:
    """The config that the mode's file builds, or else the defaults of the class that it names."""
    module = sys.modules[world.__module__]
    named: Any = get_type_hints(world)["config"]
    with suppress(NameError):
        asked = get_type_hints(world.__init__).get("config")
        if inspect.isclass(asked) and issubclass(asked, named):
            named = asked
    built = [found for found in vars(module).values() if isinstance(found, Config)]
    if fitting := [config for config in built if isinstance(config, named)]:
        return cast(Config, fitting[-1])
    if named.__module__.startswith("snakery."):
        own = [kind for kind in subclasses_in(module, Config) if kind.__module__ == module.__name__]
        if len(own) == 1:
            named = own[0]
    return cast(Config, named.defaults())
