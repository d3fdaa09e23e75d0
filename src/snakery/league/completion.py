"""What the editor offers as a student types. It is read from the classes that their bot gets."""

import inspect
import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from enum import Enum
from typing import Any, get_args, get_type_hints

from snakery.bots.api import BotApi
from snakery.bots.web_api import WebBotApi
from snakery.league.rules import Rules


def completions(rules: Rules) -> dict[str, Any]:
    """For static/completion.js.

    `names` has what may follow a dot after each name, `others` the members of the values that
    those give, by class, and `keys` the keys of a request, as a tree in which lists are skipped.
    """
    api, settings = rules.spec.bot_api, rules.runner.settings
    found: dict[str, Any] = {"method": api.method, "argument": next(iter(api.arguments), None)}
    if isinstance(api, WebBotApi):
        return found | {
            "names": {},
            "others": {},
            "keys": _keys_in(json.loads(first_request(rules))),
        }
    hidden = {api.method, *api.turned_off(settings)}
    own = [name for name in _public(api.base) if name not in hidden]
    names, classes = {"self": own}, list(_classes_given_by(api.base, own))
    if api.arguments and type(api).session is BotApi.session:
        view = api.view(api.unpack(first_request(rules)))  # Only an instance has every attribute.
        names[api.arguments[0]] = [name for name in _public(view) if name != "update"]
        classes += _classes_given_by(api.view, names[api.arguments[0]])
    names |= {kind.__name__: [*kind.__members__] for kind in classes if issubclass(kind, Enum)}
    others = {kind.__name__: _members(kind) for kind in classes}
    return found | {"names": names, "others": others, "keys": {}}


def first_request(rules: Rules) -> bytes:
    """What a bot is sent for its first move, in one game."""
    request: bytes = rules.spec.new(rules.runner.settings, 0).encoder()(0, 0)
    return request


def _public(thing: object) -> list[str]:
    return [name for name in dir(thing) if not name.startswith("_")]


def _members(kind: type) -> list[str]:
    """Its own fields and methods, without those of `tuple`, `str` or `int`."""
    own = [*inspect.get_annotations(kind), *vars(kind)]
    constants = getattr(kind, "__members__", ())
    return sorted({name for name in own if not name.startswith("_") and name not in constants})


def _classes_given_by(kind: type, names: Iterable[str]) -> Iterator[type]:
    """Snakery's classes that the annotations of these methods name."""
    for name in names:
        if inspect.isfunction(method := getattr(kind, name, None)):
            with suppress(NameError):  # A user's class may name what it imports only for mypy.
                yield from _classes_in(get_type_hints(method).values())


def _classes_in(hints: Iterable[Any]) -> Iterator[type]:
    for hint in hints:
        if isinstance(hint, type) and hint.__module__.startswith("snakery."):
            yield hint
        yield from _classes_in(get_args(hint))


def _keys_in(value: Any) -> dict[str, Any]:
    if isinstance(value, list):
        return _keys_in(value[0]) if value else {}
    return {key: _keys_in(one) for key, one in value.items()} if isinstance(value, dict) else {}
