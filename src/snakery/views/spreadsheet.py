"""Write tables that spreadsheets open correctly and safely."""

import csv
import io
import re
import zipfile
from collections.abc import Mapping, Sequence
from datetime import datetime

from snakery.safe_text import printable

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
NEGATIVE = re.compile(r"-(\d+(\.\d+)?(e[+-]\d+)?|inf)")
UNEDITED = b"Written by Snakery"
"""A workbook ends with this, until a spreadsheet saves it again."""


def spreadsheet(rows: Sequence[Mapping[str, object]], missing: object = "") -> bytes:
    """Return the rows as CSV, with a column for every key that any row has."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [as_text(cell) if isinstance(cell, str) else cell for cell in row]
        for row in _table(rows, missing)
    )
    return text.getvalue().encode("utf-8-sig")  # Excel needs the byte order mark.


def workbook(rows: Sequence[Mapping[str, object]], missing: object = "") -> bytes:
    """Return the rows as an .xlsx file. Unlike in CSV, text such as 0071 stays text."""
    import xlsxwriter

    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True, "nan_inf_to_errors": True}) as book:
        book.set_properties({"created": datetime(2000, 1, 1)})  # The same rows give the same bytes.
        sheet, text = book.add_worksheet(), book.add_format({"num_format": "@"})
        for y, row in enumerate(_table(rows, missing)):
            for x, cell in enumerate(row):
                if cell and isinstance(cell, str):
                    sheet.write_string(y, x, printable(cell), text)
                else:
                    sheet.write(y, x, cell)
        sheet.freeze_panes(1, 1)
        sheet.autofit()
    with zipfile.ZipFile(content, "a") as archive:
        archive.comment = UNEDITED
    return content.getvalue()


def _table(rows: Sequence[Mapping[str, object]], missing: object) -> list[Sequence[object]]:
    titles = list(dict.fromkeys(title for row in rows for title in row))
    return [titles, *([row.get(title, missing) for title in titles] for row in rows)]


def as_text(cell: str) -> str:
    """Escape a user's text, since a spreadsheet would run a cell that starts like a formula."""
    cell = printable(cell)
    is_formula = cell.lstrip().startswith(FORMULA_STARTS) and not NEGATIVE.fullmatch(cell)
    return "'" + cell if is_formula else cell
