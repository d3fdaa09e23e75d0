"""A config as text, so that a worker can show it to its bot without the organiser's code."""

import dataclasses
import json
from typing import Any

from snakery.rules.sneks import modes
from snakery.rules.sneks import settings as stock

STOCK = {
    name: found
    for module in (stock, modes)
    for name, found in vars(module).items()
    if isinstance(found, type) and dataclasses.is_dataclass(found)
}


def portable(settings: Any, secrets: tuple[str, ...]) -> str:
    """One line of JSON. Values that it cannot hold, such as an organiser's objects, become text."""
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


def restore(text: str) -> None:
    """Put a config in force for the whole process."""
    data = json.loads(text)
    stock.in_force.running = _rebuild(data)
    stock.in_force.update()


def _rebuild(data: dict[str, Any]) -> Any:
    settings: Any = object.__new__(STOCK.get(data["class"], stock.EntityConfig))
    vars(settings).update(data["plain"])
    vars(settings).update({name: _rebuild(part) for name, part in data["nested"].items()})
    return settings
