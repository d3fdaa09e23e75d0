"""Changing one column of a user's table, and leaving the rest of the file as it is."""

import io
import re
import warnings
import zipfile
from collections.abc import Mapping

from snakery.errors import InputError
from snakery.storage import files

MAX_UNPACKED_BYTES = 64 << 20


def edit_text(
    content: bytes, delimiter: str, column: int, cells: Mapping[int, str], insert: bool
) -> bytes:
    """Set or insert the `cells`, which are given by row. Rows and columns count from 0.

    The csv module would quote every field anew, and some course sites insist on their own quotes.
    """
    encoding = files.encoding_of(content).replace("ascii", "utf-8")
    try:
        rows = _raw_rows(content.decode(encoding, "surrogateescape"), delimiter)
        for number, cell in cells.items():
            fields = rows[number][0]
            all_quoted = all(field.startswith('"') for field in fields if field)
            if all_quoted or re.search(f'["{delimiter}]', cell):
                cell = '"' + cell.replace('"', '""') + '"'
            fields += [""] * (column - len(fields))
            fields[column : column + (not insert)] = [cell]
        text = "".join(delimiter.join(fields) + end for fields, end in rows)
        return text.encode(encoding, "surrogateescape")
    except UnicodeError as error:
        raise InputError(
            f"The table's encoding, {encoding}, cannot hold "
            f"{error.args[1][error.args[2] : error.args[3]]!r}: save the table as UTF-8."
        ) from None


def _raw_rows(text: str, delimiter: str) -> list[tuple[list[str], str]]:
    """Each row's fields, still in their quotation marks, and its line ending."""
    field = rf'((?: *"(?:[^"]|"")*+"?)?[^{delimiter}\r\n]*)([{delimiter}]|\r\n?|\n|\Z)'
    rows, fields = [], []
    for cell, end in re.findall(field, text):
        fields.append(cell)
        if end != delimiter:
            rows.append((fields, end))
            fields = []
    return rows


def edit_workbook(
    content: bytes, sheet: str, column: int | None, cells: Mapping[int, str | float]
) -> bytes:
    """Set the `cells` of an .xlsx file. With no `column`, they go after all that are in use."""
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise InputError("The workbook is too large: save the class's sheet by itself.")
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(content), rich_text=True)
    except InputError:
        raise
    except Exception:  # The library has no error of its own for a file that it cannot read.
        raise InputError("This kind of workbook cannot be written: save it as .xlsx.") from None
    if column is None:
        used = (cell.column for row in book[sheet] for cell in row if cell.value is not None)
        column = max([*used, *(merged.max_col for merged in book[sheet].merged_cells.ranges)])
    for row, value in cells.items():
        cell = book[sheet].cell(row + 1, column + 1)
        if cell.data_type == "f" or isinstance(cell, openpyxl.cell.MergedCell):
            raise InputError(f"{cell.coordinate} is a formula or is merged: name another column.")
        cell.value = value
    book.save(written := io.BytesIO())
    return written.getvalue()
