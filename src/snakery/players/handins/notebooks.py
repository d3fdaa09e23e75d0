"""Turn a Jupyter notebook into Python files that define its bot and do nothing else.

Its other statements install packages, play test games and draw charts, which a contest cannot do.
"""

import ast
import re
import symtable
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import msgspec

from snakery.players.handins.code_outline import (
    BASES,
    FILE_NAME,
    Graph,
    bot_names,
    outline_of,
    parse,
)
from snakery.players.handins.file_names import safe_parts

MAX_MAGICS = 200
CELL_MAGIC = re.compile(r"\s*%%(\w+)(.*)")
MAGICS_AROUND_PYTHON = {"time", "capture", "prun", "writefile", "file"}
LINE_MAGIC = re.compile(
    r"(\s*+)([%!?]|[\w, ]+=\s*[%!]|[\w.]+\?+\s*$|(pip3?|conda|cd|ls|cat|snakery) +[^\s=])"
)
RUN_CELL = 'exec(compile(open(cell := __file__ + "{}", "rb").read(), cell, "exec"))'
ANYTHING = "*"
"""A statement binds this name if its effect cannot be traced, as with `from math import *`."""
DEFINED = re.compile(
    rf"(?m)^(?:class +|def +|import +|(?=\w+ *=))(\w+)|\b(\w+) *\( *(?:{'|'.join(BASES)})\b"
)
IN_PLACE = {"shuffle", "heapify", "heappush", "insort", "copyto", "fill_diagonal", "putmask", "at"}
"""Library functions that change their first argument."""
PYTHON_SETTINGS = ("sys.path.", "sys.setrecursionlimit")

MAX_STATEMENTS = 2_000
"""A longer notebook is run whole, since tracing it would hold up the class."""
LIBRARIES = {*sys.stdlib_module_names, "numpy", "snakery", "sneks"}


class NotebookError(Exception):
    """The file is not a notebook."""


class Cell(NamedTuple):
    number: int
    """Its place among the code cells, from 1."""
    code: str
    """Its Python, in which every line has kept its number."""
    writes: str | None = None
    """The file that it saves with `%%writefile`."""


class _StoredCell(msgspec.Struct):
    cell_type: str
    source: str | list[str] = ""


class _StoredNotebook(msgspec.Struct):
    cells: list[_StoredCell]


def cells_of(content: bytes) -> list[Cell]:
    try:
        stored = msgspec.json.decode(content.decode("utf-8-sig"), type=_StoredNotebook)
    except (ValueError, RecursionError):
        raise NotebookError from None
    sources = ["".join(cell.source) for cell in stored.cells if cell.cell_type == "code"]
    return [_cell(number, source) for number, source in enumerate(sources, 1)]


def convert(notebook: Path) -> list[Path]:
    """Replace a notebook with a script that runs the cells which its bot needs.

    Each cell gets a file of its own, so that a fault reads `bot.ipynb, cell 3:2`. Returns the
    new files.
    """
    cells = cells_of(notebook.read_bytes())
    written, run = {}, []
    for cell in cells:
        if cell.writes:
            written[notebook.with_name(cell.writes)] = cell.code
        if not cell.writes or bot_names(outline_of([cell.code])):
            run.append(cell)
    sources = [cell.code for cell in run]
    if names := bot_names(outline_of(sources)):
        sources = needed_for({*names}, sources)
    script = [""] * len(cells)
    for cell, source in zip(run, sources, strict=True):
        if source.strip():
            suffix = f", cell {cell.number}"
            written[notebook.with_name(notebook.name + suffix)] = source
            script[cell.number - 1] = RUN_CELL.format(suffix)
    for path, text in (written | {notebook: "\n".join(script)}).items():
        path.write_bytes(text.encode(errors="replace"))
    return list(written)


def _cell(number: int, source: str) -> Cell:
    source = re.sub(r"\r\n?", "\n", source)
    magic = CELL_MAGIC.match(source)
    if not magic:
        return Cell(number, _without_magics(source))
    if magic[1] not in MAGICS_AROUND_PYTHON:
        return Cell(number, "")
    body = source[magic.end() :]
    saved = safe_parts(magic[2].strip().rpartition(" ")[2]) if "file" in magic[1] else ()
    if saved and not saved[-1].endswith(".py"):
        return Cell(number, body.removeprefix("\n"), saved[-1])
    code = "\n" * magic[0].count("\n") + _without_magics(body)
    return Cell(number, code, saved[-1] if saved else None)


def _without_magics(source: str) -> str:
    """Only lines that Python rejects are dropped, since `% 2` can continue an expression."""
    lines = source.split("\n")
    for _ in range(MAX_MAGICS):
        try:
            parse("\n".join(lines))
            break
        except SyntaxError as error:
            index = min(error.lineno or 1, len(lines)) - 1
            if not (magic := LINE_MAGIC.match(lines[index])):
                break
            last = index
            while lines[last].endswith("\\") and last + 1 < len(lines):
                last += 1
            lines[index : last + 1] = [f"{magic[1]}pass"] + [""] * (last - index)
    return "\n".join(lines)


@dataclass(eq=False)
class Statement:
    cell: int
    lines: range
    node: ast.stmt | None
    """This is None for a whole cell that does not parse."""
    binds: set[str] = field(default_factory=set)
    reads: set[str] = field(default_factory=set)
    reads_later: set[str] = field(default_factory=set)
    """The names in `reads` that functions and classes use, which may be after the last cell."""
    alters: set[str] = field(default_factory=set)
    """The objects that it may change: `table` in `table[0] = 1` and in `table.append(1)`."""
    calls: dict[str, set[str]] = field(default_factory=dict)
    """The functions that it calls, each with the variables that it passes to them."""
    alters_arguments: bool = False
    """Whether it is a function that may change what it is given, as in `fill(table)`."""

    @property
    def is_definition(self) -> bool:
        return isinstance(self.node, ast.ClassDef | ast.FunctionDef)

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, ast.Import | ast.ImportFrom)


def statements_of(cell: int, source: str) -> list[Statement]:
    try:
        return [_describe(cell, node) for node in parse(source).body]
    except (SyntaxError, ValueError, RecursionError):
        binds = {"".join(names) for names in DEFINED.findall(source)}
        return [Statement(cell, range(1, source.count("\n") + 2), None, binds)]


def names_used_at_once(node: ast.AST) -> set[str]:
    """The names that must exist when this runs. A function's body runs later."""
    return {one.id for one in _walk_outside_functions(node) if isinstance(one, ast.Name)}


def _walk_outside_functions(node: ast.AST) -> Iterator[ast.AST]:
    waiting = [node]
    while waiting:
        yield (one := waiting.pop())
        body = set(one.body if isinstance(one, ast.FunctionDef) else [])
        waiting.extend(child for child in ast.iter_child_nodes(one) if child not in body)


def _describe(cell: int, node: ast.stmt) -> Statement:
    first = min(one.lineno for one in [node, *getattr(node, "decorator_list", [])])
    statement = Statement(cell, range(first, (node.end_lineno or first) + 1), node)
    code = ast.unparse(node)
    is_star = isinstance(node, ast.ImportFrom) and node.names[0].name == "*"
    if is_star or code.startswith(("from __future__ ", *PYTHON_SETTINGS)):
        statement.binds.add(ANYTHING)
    _add_variables(statement, symtable.symtable(code, FILE_NAME, "exec"))
    _add_alterations(statement, node)
    return statement


def _add_variables(statement: Statement, top: symtable.SymbolTable) -> None:
    scopes = [top]
    for scope in scopes:
        scopes += scope.get_children()
        for symbol in scope.get_symbols():
            name = symbol.get_name()
            if scope is not top and not symbol.is_global():
                continue
            if symbol.is_assigned() or symbol.is_imported():
                (statement.binds if scope is top else statement.alters).add(name)
            if symbol.is_referenced() or scope is not top:
                statement.reads.add(name)
            if scope is not top:
                statement.reads_later.add(name)


def _add_alterations(statement: Statement, node: ast.stmt) -> None:
    altered = set()
    for part in ast.walk(node):
        match part:
            case ast.AugAssign(target=ast.Name(id=name)) if name in statement.binds:
                statement.reads.add(name)
            case ast.Call(func=ast.Name(id=name), args=arguments):
                statement.calls.setdefault(name, set()).update(map(_variable, arguments))
            case ast.Call(func=ast.Attribute(attr=name), args=[first, *_]) if name in IN_PLACE:
                altered.add(_variable(first))
            case ast.keyword(arg="out", value=target):
                altered.add(_variable(target))
            case ast.Call(func=ast.Attribute() as method):
                altered.add(_variable(method))
            case ast.Attribute(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store()):
                altered.add(_variable(part))
    statement.alters |= altered & statement.reads
    if isinstance(node, ast.FunctionDef):
        statement.alters_arguments = any(argument.arg in altered for argument in node.args.args)


def _variable(node: ast.expr) -> str:
    """The variable at the start of an expression such as `table[0].cost`."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def needed_for(bot: set[str], cells: list[str]) -> list[str]:
    """Return the cells with blank lines in place of whatever the names in `bot` do not need."""
    statements = [one for cell, source in enumerate(cells) for one in statements_of(cell, source)]
    if len(statements) > MAX_STATEMENTS:
        return cells
    kept = _trace(bot, _without_tests(bot, _without_drafts(bot, statements)))
    lines = {(one.cell, line) for one in kept for line in one.lines}
    return [
        "\n".join(text if (cell, n) in lines else "" for n, text in enumerate(code.split("\n"), 1))
        for cell, code in enumerate(cells)
    ]


def _without_drafts(bot: set[str], statements: list[Statement]) -> list[Statement]:
    """Leave out definitions that a later cell replaces, and imports of a saved copy of the bot."""
    current: list[Statement] = []
    replaced: set[str] = set()
    for one in reversed(statements):
        may_be_draft = one.node is None or one.is_definition
        if (may_be_draft and one.binds <= replaced) or (one.is_import and bot & one.binds):
            continue
        current.append(one)
        if may_be_draft:
            replaced |= one.binds
        if one.node is not None:
            replaced -= names_used_at_once(one.node)
    return current[::-1]


def _without_tests(bot: set[str], statements: list[Statement]) -> list[Statement]:
    """Leave out the calls that involve the bot, directly or through a function."""
    definitions = [one for one in statements if one.is_definition]
    links = ((read, name) for one in definitions for name in one.binds for read in one.reads)
    users = Graph(links).reach(bot)

    def is_test(one: Statement) -> bool:
        if one.node is None or one.is_definition or bot & one.binds:
            return False
        calls = (node for node in ast.walk(one.node) if isinstance(node, ast.Call))
        return any(names_used_at_once(call) & users for call in calls)

    return [one for one in statements if not is_test(one)]


def _trace(bot: set[str], statements: list[Statement]) -> set[Statement]:
    """Find the statements that bind or alter what the bot needs, and what those need in turn."""
    altered, end = _alterations(statements), len(statements)
    # A later loop that reuses the name `i` is not needed by an earlier one.
    needed_until = dict.fromkeys([*bot, ANYTHING], end)
    kept: set[Statement] = set()
    while more := [
        (place, one)
        for place, one in enumerate(statements)
        if one not in kept
        and (
            any(place < needed_until.get(name, 0) for name in one.binds)
            or any(name in needed_until for name in altered[one])
        )
    ]:
        for place, one in more:
            kept.add(one)
            for name in one.reads - _own_variables(one):
                until = end if name in one.reads_later else place
                needed_until[name] = max(until, needed_until.get(name, 0))
    return kept


def _own_variables(one: Statement) -> set[str]:
    """What a `for` or a `with` sets before it runs its body."""
    match one.node:
        case ast.For(target=target):
            return names_used_at_once(target)
        case ast.With(items=items):
            targets = filter(None, (item.optional_vars for item in items))
            return set().union(*map(names_used_at_once, targets))
    return set()


def _alterations(statements: list[Statement]) -> dict[Statement, set[str]]:
    """What running each statement may alter, also through the functions that it calls."""
    functions = {name: one for one in statements if one.is_definition for name in one.binds}
    callees = Graph((name, callee) for name, one in functions.items() for callee in one.calls)
    # `np.save(...)` is a call in a library, and alters nothing of the notebook's.
    libraries = {name for one in statements if _imports_library(one) for name in one.binds}

    def altered_by(one: Statement) -> set[str]:
        called = callees.reach(one.calls) & functions.keys()
        altered = one.alters.union(*(functions[name].alters for name in called))
        for name in called.intersection(one.calls):
            if functions[name].alters_arguments:
                altered |= one.calls[name]
        return altered - libraries

    return {one: set() if one.is_definition else altered_by(one) for one in statements}


def _imports_library(one: Statement) -> bool:
    match one.node:
        case ast.Import(names=[ast.alias(name=module), *_]) | ast.ImportFrom(module=str(module)):
            return module.partition(".")[0] in LIBRARIES
    return False
