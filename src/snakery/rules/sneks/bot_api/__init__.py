"""What Sneks bots are written against: the API of sneks-engine. Nothing here imports Numba."""

import dataclasses
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from snakery.bots.api import BotApi, Fetch, Session
from snakery.bots.diagnoses import Diagnosis, look_up
from snakery.bots.lookahead import FetchGame, no_copy
from snakery.lazy import load
from snakery.rules.sneks import modes
from snakery.rules.sneks import settings as stock
from snakery.rules.sneks.bot_api import diagnoses
from snakery.rules.sneks.bot_api.cell_cache import cell_cache
from snakery.rules.sneks.bot_api.rehearsal import rehearse
from snakery.rules.sneks.bot_api.session import SnekSession
from snakery.rules.sneks.bot_api.snek import EXTRA_METHODS, Snek
from snakery.rules.sneks.settings import in_force, running

MAX_PREBUILT_CELLS = 10_000
STOCK = {
    name: found
    for module in (stock, modes)
    for name, found in vars(module).items()
    if isinstance(found, type) and dataclasses.is_dataclass(found)
}


class SneksBotApi(BotApi):
    base, class_name = Snek, "CustomSnek"
    method, arguments = "get_next_action", ()
    telltale_methods = ("get_next_action", "get_next_direction")
    secret_settings = ("position",)

    def find_class(self, module: ModuleType, file: Path) -> type:
        return diagnoses.find_snek(module, file)

    def session(
        self, new_bot: Callable[[], Any], fetch: Fetch, fetch_game: FetchGame = no_copy
    ) -> Session:
        return SnekSession(new_bot, fetch, fetch_game)

    def turned_off(self, settings: Any) -> Sequence[str]:
        return () if settings.snek.extras else EXTRA_METHODS

    def settings_as_text(self, settings: Any) -> str:
        return _portable(settings, self.secret_settings)

    def prepare_worker(self, settings: str) -> None:
        _restore(settings)
        if in_force.columns * in_force.rows <= MAX_PREBUILT_CELLS:
            cell_cache().build_all()
        rehearse()

    def in_process(self, settings: Any) -> AbstractContextManager[None]:
        return running(settings)

    @contextmanager
    def importing(self) -> Iterator[None]:
        """Import a bot, which may use sneks-engine's paths.

        A `Config` that it builds affects no other.
        """
        load("snakery.sneks:install")()
        last_built = in_force.last_built
        try:
            yield
        finally:
            in_force.last_built = last_built
            in_force.update()

    def diagnose(self, error: BaseException, own_files: Sequence[str]) -> Diagnosis | None:
        if isinstance(error, ImportError) and diagnoses.OLD_MODULE.match(error.name or ""):
            return "old API", diagnoses.old_api_fix(own_files)
        return look_up(f"{__name__}.beginner_errors:TABLE", error, own_files)


def _portable(settings: Any, secrets: tuple[str, ...]) -> str:
    """A config as JSON, for a worker that lacks the organiser's code. Their objects become text."""
    described = _describe(settings)
    described["plain"].update(dict.fromkeys(secrets, ""))
    return json.dumps(described, default=repr, skipkeys=True)


def _describe(settings: Any) -> dict[str, Any]:
    base = next((kind.__name__ for kind in type(settings).__mro__ if kind in STOCK.values()), "")
    fields = {field.name: getattr(settings, field.name) for field in dataclasses.fields(settings)}
    nested = {
        name: _describe(part) for name, part in fields.items() if dataclasses.is_dataclass(part)
    }
    plain = {name: value for name, value in fields.items() if name not in nested}
    return {"class": base, "nested": nested, "plain": plain}


def _restore(text: str) -> None:
    """Put a config in force for the whole process."""
    data = json.loads(text)
    stock.in_force.running = _rebuild(data)
    stock.in_force.update()


def _rebuild(data: dict[str, Any]) -> Any:
    settings: Any = object.__new__(STOCK.get(data["class"], stock.EntityConfig))
    vars(settings).update(data["plain"])
    vars(settings).update({name: _rebuild(part) for name, part in data["nested"].items()})
    return settings
