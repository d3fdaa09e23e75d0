"""Stand-ins for web frameworks, so that a bot which imports one can play without it.

Whatever the bot does with them at import, such as adding routes or starting its server, is ignored.
"""

from types import FunctionType, ModuleType
from typing import Any

FRAMEWORKS = ("flask", "flask_cors", "waitress", "werkzeug", "werkzeug.serving")


class _Inert:
    def __getattr__(self, name: str) -> "_Inert":
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        """As a decorator, or as `jsonify`, it hands back what it is given."""
        is_kept = len(arguments) == 1 and isinstance(arguments[0], FunctionType | dict)
        return arguments[0] if is_kept else self if arguments or not keywords else _Fields(keywords)

    def __setitem__(self, key: Any, value: Any) -> None:
        pass


class _Fields(dict[str, Any], _Inert):
    """It may be an answer, as from `jsonify(move="up")`, or an app, as from `Flask(name=...)`."""


def _stand_in(name: str) -> ModuleType:
    module = ModuleType(name)
    vars(module).update(__getattr__=_Inert().__getattr__, __path__=[])
    return module


STAND_INS = {name: _stand_in(name) for name in FRAMEWORKS}
