"""Finding a bot's class in its module, and saying what is wrong if it cannot play."""

import inspect
import re
from pathlib import Path
from types import ModuleType

from snakery.bots.faults import BotError


def only_bot_in(
    module: ModuleType, file: Path, base: type, method: str, arguments: tuple[str, ...]
) -> type:
    found, call = subclasses_in(module, base), f"{method}({', '.join(['self', *arguments])})"
    if not found:
        fix = f"Define `class MyBot({base.__name__})` with a method `{call}`."
        if any(hasattr(found, "plays_games") for found in subclasses_in(module, object)):
            fix = f"It holds an Agent, which is named with its class: {file.name}:Class."
        raise BotError("no class", f"It has no subclass of {base.__name__}.", fix, str(file))
    leaves = [one for one in found if not any(one in other.__mro__[1:] for other in found)]
    own = [one for one in leaves if one.__module__ == module.__name__] or leaves
    if len(own) > 1:
        message = f"It has several bots: {', '.join(one.__name__ for one in own)}."
        raise error_at_class(own[-1], file, "no class", message, "Keep one bot in each file.")
    if getattr(own[0], method) is getattr(base, method):
        message = f"{own[0].__name__} has no method {method}."
        fix = f"Add `def {call}:`, indented inside the class."
        raise error_at_class(own[0], file, "no method", message, fix)
    return own[0]


def check_calls(bot: type, file: Path, name: str, *arguments: str) -> None:
    """Refuse a class that cannot be made or asked to move, since Python would name no line."""
    if missing := sorted(getattr(bot, "__abstractmethods__", ())):
        message = f"{bot.__name__} lacks the abstract method {missing[0]}."
        raise error_at_class(
            bot, file, "no method", message, f"Define `{missing[0]}` in the class."
        )
    for maker in ("__new__", "__init__"):
        if not accepts(function := getattr(bot, maker), "self"):
            message = f"{bot.__name__}.{maker} cannot be called with only `self`."
            fix = f"Write `def {maker}(self):`, or give each other parameter or field a default."
            raise _error_at_function(function, bot, file, message, fix)
    method, wanted = getattr(bot, name), ", ".join(["self", *arguments])
    if inspect.isfunction(inspect.getattr_static(bot, name)):
        arguments = ("self", *arguments)
    if isinstance(method, property) or not accepts(method, *arguments):
        message = f"{bot.__name__}.{name} cannot be called as `{name}({wanted})`."
        fix = f"Write `def {name}({wanted}):`, with no decorator and no other parameters."
        raise _error_at_function(method, bot, file, message, fix)


def accepts(function: object, *arguments: str) -> bool:
    """Whether a function may take these arguments. It is false only if the call is sure to fail."""
    if not inspect.isfunction(function):
        return callable(function) or hasattr(function, "__get__")
    code = function.__code__
    if code.co_argcount == len(arguments) and not code.co_kwonlyargcount:
        return True  # Every game loads its bots afresh, and a signature is slow to work out.
    try:
        inspect.signature(function, follow_wrapped=False).bind(*arguments)
    except TypeError:
        return False
    return True


def _error_at_function(function: object, bot: type, file: Path, message: str, fix: str) -> BotError:
    """An error at the function's line, or at its class's if a dataclass generated the function."""
    code = getattr(function, "__code__", None)
    if code and Path(code.co_filename).is_file():
        return BotError("no method", message, fix, code.co_filename, code.co_firstlineno)
    return error_at_class(bot, file, "no method", message, fix)


def subclasses_in(module: ModuleType, base: type) -> list[type]:
    classes = dict.fromkeys(filter(inspect.isclass, vars(module).values()))
    return [found for found in classes if base in found.__mro__[1:]]


def error_at_class(culprit: type, file: Path, kind: str, message: str, fix: str) -> BotError:
    """An error at the line where a class is defined."""
    pattern = re.compile(rf"(\ufeff|\s)*class\s+{re.escape(culprit.__name__)}\b")
    lines = enumerate(file.read_text("utf-8", "replace").split("\n"), 1)
    return BotError(
        kind, message, fix, str(file), next((n for n, t in lines if pattern.match(t)), 0)
    )
