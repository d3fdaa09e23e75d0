"""Matching a bot's exception against a table of advice. It is imported only after a fault.

Nothing here runs the student's code: values are read from variables and instance dictionaries.
"""

import difflib
import linecache
import re
import traceback
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple


class Failure:
    """An exception, with the student's innermost line and the variables that it could see."""

    def __init__(self, error: BaseException, own_files: Sequence[str]) -> None:
        self.error: Any = error
        self.line = ""
        self.variables: dict[str, Any] = {}
        text = error.msg if isinstance(error, SyntaxError) else str(error)
        self.message = f"{type(error).__name__}: {text}"
        for frame, number in traceback.walk_tb(error.__traceback__):
            if frame.f_code.co_filename in own_files:
                self.line = linecache.getline(frame.f_code.co_filename, number).strip()
                self.variables |= frame.f_globals | frame.f_locals
        if isinstance(error, SyntaxError):
            self.line = (error.text or "").strip()

    def values_in_line(self) -> Iterable[tuple[str, Any]]:
        """What the line reads by plain names and literal keys, such as `state["you"]`."""
        for whole in re.finditer(
            r"""(?<![\w.])(\w+)((?:\.\w+|\[["']\w+["']\]|\[\d+\])*)""", self.line
        ):
            text, value = whole[1], self.variables.get(whole[1])
            for step in re.findall(r"\.\w+|\[.*?\]", whole[2]):
                yield text, value
                key = step.strip(".[]\"'")
                if step[0] == ".":
                    value = getattr(value, "__dict__", {}).get(key)
                elif type(value) is list and key.isdigit():
                    value = value[int(key)] if int(key) < len(value) else None
                else:
                    value = value.get(key) if type(value) is dict else None
                text += step
            yield text, value


class Advice(NamedTuple):
    error: str
    """A pattern for the exception's "Type: text"."""
    fix: str | Callable[[Failure], str | None]
    """Text, in which `{name}` is a group of either pattern, or a function that may decline."""
    line: str = ""
    """A pattern for the student's line."""


def first_fix(
    table: Sequence[Advice], error: BaseException, own_files: Sequence[str]
) -> str | None:
    failure = Failure(error, own_files)
    for row in table:
        in_error, in_line = re.search(row.error, failure.message), re.search(row.line, failure.line)
        if in_error and in_line:
            groups = in_error.groupdict() | in_line.groupdict()
            if fix := row.fix(failure) if callable(row.fix) else row.fix.format_map(groups):
                return fix
    return None


def likeliest(name: str, names: Iterable[str]) -> str | None:
    """The name that was probably meant, whatever its case, underscores or leading "get"."""

    def plain(one: str) -> str:
        return one.lower().replace("_", "").removeprefix("get")

    known = {plain(one): one for one in names if one != name and not one.startswith("_")}
    return next((known[one] for one in difflib.get_close_matches(plain(name), known, 1, 0.7)), None)
