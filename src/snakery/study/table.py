"""Tables are rows of titled cells. The report and the CSV files show the same ones."""

import math
import re
from collections.abc import Iterator

from snakery.study.estimates import Estimate
from snakery.study.record import Record
from snakery.views.spreadsheet import spreadsheet

Cell = str | float | Estimate | Record
"""A record stands for a link to its replay."""
Row = dict[str, Cell]


def as_csv(rows: list[Row]) -> bytes:
    return spreadsheet([dict(_fields(row)) for row in rows])


def _fields(row: Row) -> Iterator[tuple[str, object]]:
    for title, cell in row.items():
        name = re.sub(r"\W+", "_", title.replace("%", "percent"))
        if isinstance(cell, Estimate):
            yield from zip((name, f"{name}_low", f"{name}_high"), map(_plain, cell), strict=True)
        else:
            yield name, cell.link if isinstance(cell, Record) else _plain(cell)


def _plain(cell: str | float) -> object:
    if isinstance(cell, float):
        return "" if math.isnan(cell) else f"{cell:z.7g}"
    return cell
