"""The rows of the study's tables, which the report and the CSV files share."""

import math
import re
from collections.abc import Iterator

from snakery.study.estimates import Estimate
from snakery.study.game_record import GameRecord
from snakery.views.spreadsheet import spreadsheet

Cell = str | float | Estimate | GameRecord
"""A record is shown as a link to its replay."""
Row = dict[str, Cell]


def as_csv(rows: list[Row]) -> bytes:
    return spreadsheet([dict(_fields(row)) for row in rows])


def _fields(row: Row) -> Iterator[tuple[str, object]]:
    for title, cell in row.items():
        name = re.sub(r"\W+", "_", title.replace("%", "percent").replace("N q²", "nq2"))
        if isinstance(cell, Estimate):
            yield from zip((name, f"{name}_low", f"{name}_high"), map(_plain, cell), strict=True)
        else:
            yield name, cell.link if isinstance(cell, GameRecord) else _plain(cell)


def _plain(cell: str | float) -> object:
    if isinstance(cell, float):
        return "" if math.isnan(cell) else f"{cell:z.7g}"
    return cell
