"""Turn a Jupyter notebook into Python files that define its bot and do nothing else."""

import re
from pathlib import Path
from typing import NamedTuple

import msgspec

from snakery.players.handins.archives import safe_parts
from snakery.players.handins.code_outline import bot_names, outline_of, parse
from snakery.players.handins.notebook_dependencies import needed_for

MAX_MAGICS = 200
CELL_MAGIC = re.compile(r"\s*%%(\w+)(.*)")
MAGICS_AROUND_PYTHON = {"time", "capture", "prun", "writefile", "file"}
LINE_MAGIC = re.compile(
    r"(\s*+)([%!?]|[\w, ]+=\s*[%!]|[\w.]+\?+\s*$|(pip3?|conda|cd|ls|cat|snakery) +[^\s=])"
)
RUN_CELL = 'exec(compile(open(cell := __file__ + "{}", "rb").read(), cell, "exec"))'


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
