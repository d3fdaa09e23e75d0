"""Settings are frozen dataclasses, perhaps nested. This module declares, changes and checks them.

A settings class may define `check()` for conditions that span several fields.
"""

import copy
import dataclasses
import functools
import json
import os
import re
import typing
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

from snakery.errors import InputError, unknown

S = TypeVar("S")

MAX_TICKS = 10**15
MAX_POSITION_BYTES = 1 << 24
POSITION = "position"
"""This setting is text. A dict that is given for it is its JSON, and no table of settings."""
WORDS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
KINDS = {int: "a whole number", float: "a number", bool: "true or false", str: "text"}
NESTED = re.compile(r"[(\[].*[(\[]")
_type_hints: Any = functools.lru_cache(maxsize=64)(typing.get_type_hints)


class About(NamedTuple):
    help: str = ""
    low: float | None = None
    high: float | None = None

    @property
    def range(self) -> str:
        return "" if self.low is None else f"{self.low:,} to {self.high:,}"


class Setting(NamedTuple):
    name: str
    value: Any
    about: About


def setting(default: Any, help: str, low: float | None = None, high: float | None = None) -> Any:
    """A dataclass field with a line of help and, for numbers, an inclusive range."""
    return dataclasses.field(default=default, metadata={About: About(help, low, high)})


def describe(settings: Any, prefix: str = "") -> Iterator[Setting]:
    """Every setting under its dotted name."""
    for field in dataclasses.fields(settings):
        value = getattr(settings, field.name)
        if dataclasses.is_dataclass(value):
            yield from describe(value, f"{prefix}{field.name}.")
        else:
            yield Setting(prefix + field.name, value, _about(type(settings), field.name))


def values(settings: Any) -> dict[str, Any]:
    """Plain data that `configure` turns back into these settings."""
    import msgspec

    plain = {name: value for name, value, _ in describe(settings)}
    return dict(msgspec.json.decode(msgspec.json.encode(plain, enc_hook=repr)))


def flatten(changes: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested tables as dotted keys, spelt as the fields are."""
    flat: dict[str, Any] = {}
    for key, value in changes.items():
        name = prefix + str(key).strip().lower().replace("-", "_")
        if dataclasses.is_dataclass(value):
            value = {setting.name: setting.value for setting in describe(value)}
        if isinstance(value, Mapping) and name == POSITION:
            value = json.dumps(value, default=repr)
        more = flatten(value, name + ".") if isinstance(value, Mapping) else {name: value}
        if twice := flat.keys() & more.keys():
            raise InputError(f"{min(twice)} is given twice: keep one.")
        flat |= more
    return flat


def configure(base: S, changes: Mapping[str, Any], what: str = "setting") -> S:
    """A checked copy of `base` with `changes`, whose values may be typed or be text."""
    names = {setting.name.lower(): setting.name for setting in describe(base)}
    for name, value in flatten(changes).items():
        if name not in names:
            raise unknown(what, name, names.values())
        base = _replace(base, names[name].split("."), value, names[name])
    check(base)
    return base


def check(settings: Any) -> None:
    for name, value, about in describe(settings):
        if about.low is not None and value is not None and not about.low <= value <= about.high:
            raise InputError(f"{name} = {value} is out of range: use {about.range}.")
    if hasattr(settings, "check"):
        settings.check()


def _about(owner: type, name: str) -> About:
    # A subclass that gives a field a new default keeps the help and range of its parent.
    for parent in owner.__mro__:
        field = getattr(parent, "__dataclass_fields__", {}).get(name)
        if field and About in field.metadata:
            return typing.cast(About, field.metadata[About])
    return About()


def _replace(settings: S, path: list[str], value: Any, name: str) -> S:
    field, *rest = path
    if rest:
        value = _replace(getattr(settings, field), rest, value, name)
    else:
        value = _convert(value, _type_hints(type(settings))[field], name)
    # Unlike dataclasses.replace, a copy does not count as a newly built Sneks Config.
    changed = copy.copy(settings)
    object.__setattr__(changed, field, value)
    return changed


def _convert(value: Any, kind: Any, name: str) -> Any:
    import msgspec

    given = value.item() if hasattr(value, "item") else value  # NumPy scalars
    given = os.fspath(given) if isinstance(given, os.PathLike) else given
    try:
        if isinstance(given, str) and kind is not str:
            given = _read(given.strip(), kind)
        return msgspec.convert(given, kind, strict=False, dec_hook=lambda to, raw: to(raw))
    except (ValueError, TypeError, RecursionError):
        choices = typing.get_args(kind)
        if typing.get_origin(kind) is typing.Literal:
            wanted = "one of " + ", ".join(map(str, choices))
        else:
            wanted = KINDS.get(choices[0] if type(None) in choices else kind, f"of type {kind}")
        raise InputError(f"{name} must be {wanted}, not {value!r}.") from None


def _read(text: str, kind: Any) -> Any:
    word = text.lower()
    if word in ("none", "null") and type(None) in typing.get_args(kind):
        return None
    if kind is bool:
        return WORDS.get(word, word)
    if typing.get_origin(kind) in (tuple, list):
        if not NESTED.search(text):
            items = (item.strip().strip("\"'") for item in text.strip("[]()").split(","))
            return [_read(item, typing.get_args(kind)[0]) for item in items if item]
        return json.loads(text.replace("(", "[").replace(")", "]"))
    if typing.get_origin(kind) is typing.Literal:
        return word
    if str in (kind, *typing.get_args(kind)):
        return text
    for number in (int, float):
        with suppress(ValueError):
            return number(word)
    return text
