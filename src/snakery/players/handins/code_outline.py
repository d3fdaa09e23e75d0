"""Parse students' code without running it, to see what it defines and whether it is a bot."""

import ast
import re
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from snakery.bots.api import BotApi
from snakery.rules.built_in import built_in_games

FILE_NAME = "<hand-in>"
MAX_SOURCE_BYTES = 1 << 20

ANY_API = [game.bot_api for game in built_in_games().values()]
FIXED_NAMES = {api.class_name for api in ANY_API if api.class_name}
"""A class with one of these names is a bot, whatever it holds."""
BASES = {api.base.__name__ for api in ANY_API}
TELLTALE_METHODS = {method for api in ANY_API for method in api.telltale_methods}
POLICY_BASES = {"Policy", "OnnxPolicy", "Checkpoint"}


def parse(source: str | bytes) -> ast.Module:
    """Parse code, and raise SyntaxError for anything that Python cannot parse."""
    warnings.filterwarnings("ignore", module=FILE_NAME)  # Only the student needs these.
    if len(source) > MAX_SOURCE_BYTES:
        raise SyntaxError("too long to parse")
    try:
        return ast.parse(source, FILE_NAME)
    except (ValueError, RecursionError, MemoryError) as error:
        raise SyntaxError(str(error)) from None


class Graph:
    def __init__(self, links: Iterable[tuple[str, str]]) -> None:
        self._next: dict[str, set[str]] = defaultdict(set)
        for start, end in links:
            self._next[start].add(end)

    def reach(self, starts: Iterable[str]) -> set[str]:
        """Return `starts` and every name that the links lead to from them."""
        reached = set(starts)
        waiting = list(reached)
        while waiting:
            new = self._next[waiting.pop()] - reached
            reached |= new
            waiting += new
        return reached


class Completeness(IntEnum):
    NO_BOT = 0
    NAME_ONLY = 1
    """It is called `submission.py`, and holds no bot."""
    PARTIAL = 2
    """It has a class that cannot play as it is: a base class, or a misnamed one."""
    COMPLETE = 3


class ClassOutline(NamedTuple):
    name: str
    bases: frozenset[str] = frozenset()
    methods: frozenset[str] = frozenset()


@dataclass
class Outline:
    classes: list[ClassOutline] = field(default_factory=list)
    imports: set[str] = field(default_factory=set)
    """Every module, package and name that an import statement mentions."""
    functions: dict[str, list[str]] = field(default_factory=dict)
    """The parameters of each function at the top of the file."""
    broken: bool = False

    def rate_functions(self, apis: Sequence[BotApi] = ANY_API) -> Completeness:
        """Rate the file as a bot of functions.

        A helper may also be called `move`, so a bot needs more of the API's names, or its
        parameter.
        """
        rate, names = Completeness.NO_BOT, self.functions.keys() | self.imports
        for api in (api for api in apis if api.functions):
            found = names & {*api.functions}
            if api.method in found and (api.functions[0] in found or len(found) > 2):
                return Completeness.COMPLETE
            if self.functions.get(api.method) == list(api.arguments):
                rate = Completeness.PARTIAL
        return rate


def outline_of(sources: Iterable[str | bytes]) -> Outline:
    """The outline of a file, or of all the cells of a notebook."""
    outline, aliases = Outline(), dict[str, str]()
    for source in sources:
        try:
            for statement in _top_level(parse(source).body):
                _add(statement, outline, aliases)
        except SyntaxError:
            _outline_broken_code(
                source if isinstance(source, str) else source.decode(errors="ignore"), outline
            )
    return outline


def rate_outlines(
    outlines: Mapping[str, Outline], apis: Sequence[BotApi]
) -> dict[str, Completeness]:
    """Rate a student's files together, since a bot's base class may be in another of them."""
    classes = [one for outline in outlines.values() for one in outline.classes]
    rates = dict.fromkeys(classes, Completeness.NO_BOT)
    for api in apis:
        bots = _descendants({api.base.__name__}, classes)
        movers = _descendants({one.name for one in classes if api.method in one.methods}, classes)
        for one in classes:
            can_move = one.bases & bots and one.name in movers
            if one.name == api.class_name or (can_move and not api.class_name):
                rates[one] = Completeness.COMPLETE
            elif one.bases & bots or one.methods.intersection(api.telltale_methods):
                rates[one] = max(rates[one], Completeness.PARTIAL)
    return {
        name: max([outline.rate_functions(apis), *(rates[one] for one in outline.classes)])
        for name, outline in outlines.items()
    }


def policy_files(outlines: Mapping[str, Outline]) -> list[str]:
    """The student's files that define a policy. Other libraries use the same names too."""
    if not any({"snakery", "envs"} <= outline.imports for outline in outlines.values()):
        return []
    classes = [one for outline in outlines.values() for one in outline.classes]
    policies = _descendants(POLICY_BASES - {one.name for one in classes}, classes)
    return [n for n, file in outlines.items() if any(c.bases & policies for c in file.classes)]


def bot_names(outline: Outline) -> list[str]:
    """What should play: a class of a fixed name, or else the last that is a bot, or functions."""
    bots = _descendants(BASES, outline.classes)
    names = [c.name for c in outline.classes if c.bases & bots or c.methods & TELLTALE_METHODS]
    names += [one.name for one in outline.classes if one.name in FIXED_NAMES]
    functions = [name for api in ANY_API for name in api.functions if name in outline.functions]
    found = names[-1:] or functions * bool(outline.rate_functions())
    if not found and policy_files({"": outline}):
        policies = _descendants(POLICY_BASES, outline.classes)
        found = [one.name for one in outline.classes if one.bases & policies][-1:]
    return found


def _descendants(ancestors: set[str], classes: list[ClassOutline]) -> set[str]:
    return Graph((base, one.name) for one in classes for base in one.bases).reach(ancestors)


def _top_level(body: list[ast.stmt]) -> Iterator[ast.AST]:
    """The statements that run on import, also those under an `if` or a `try`."""
    waiting: list[ast.AST] = list(reversed(body))
    while waiting:
        yield (statement := waiting.pop())
        if isinstance(statement, ast.If | ast.Try | ast.With | ast.ExceptHandler):
            waiting.extend(reversed(list(ast.iter_child_nodes(statement))))


def _add(statement: ast.AST, outline: Outline, aliases: dict[str, str]) -> None:
    match statement:
        case ast.ClassDef(name=name, bases=bases, body=body):
            names = (getattr(base, "id", None) or getattr(base, "attr", "") for base in bases)
            methods = frozenset(one.name for one in body if isinstance(one, ast.FunctionDef))
            parents = frozenset(aliases.get(parent, parent) for parent in names)
            outline.classes.append(ClassOutline(name, parents, methods))
        case ast.FunctionDef(name=name, args=args) | ast.AsyncFunctionDef(name=name, args=args):
            outline.functions[name] = [parameter.arg for parameter in args.args]
        case ast.Assign(targets=[ast.Name(id=name)]) if name in FIXED_NAMES:
            outline.classes.append(ClassOutline(name))
        case ast.Import(names=imported) | ast.ImportFrom(names=imported):
            outline.imports.update((getattr(statement, "module", None) or "").split("."))
            for alias in imported:
                outline.imports.update([*alias.name.split("."), alias.asname or alias.name])
                aliases[alias.asname or alias.name] = alias.name


def _outline_broken_code(text: str, outline: Outline) -> None:
    """Outline code that does not parse, so that its error is reported and no other file plays."""
    text = text.replace("\0", "")  # UTF-16 has these between its letters.
    outline.broken = True
    methods = frozenset(re.findall(r"\bdef +(\w+)", text))
    found = [
        ClassOutline(name, frozenset(re.findall(r"\w+", bases)), methods)
        for name, bases in re.findall(r"\bclass +(\w+)([^:\n]*)", text)
    ]
    named = any(re.search(rf"{name} *\( *\w", text) for name in FIXED_NAMES)
    if not found and (named or methods & TELLTALE_METHODS):
        found = [ClassOutline(name) for name in FIXED_NAMES]
    outline.classes += found
    for name, first in re.findall(r"(?m)^(?:async +)?def +(\w+)\W*(\w*)", text):
        outline.functions[name] = [first]
    for line in re.findall(r"(?m)^[ \t]*(?:import|from) (.*)", text):
        outline.imports.update(re.findall(r"\w+", line))
