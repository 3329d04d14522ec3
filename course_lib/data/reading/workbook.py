"""A sheet of an .xlsx workbook to rows of cells, as a spreadsheet shows them."""

import decimal
import io
import re
import warnings
from typing import Any

from course_lib.data.reading.archives import Workbook
from course_lib.data.reading.table import MOST_COLUMNS, Row, Table, clean_cell
from course_lib.data.reading.text import NOT_SHOWN
from course_lib.data.reading.textfile import require_lines
from course_lib.errors import CourseError

# The formats that look alike in every language, such as 0.0% and dd/mm/yyyy.
_NUMBER = re.compile(r"[$€£¥]?(#,##)?0+(\.0+)?%?")
_DATE = re.compile(r"(?!.*(mmm|ddd))[ymdhs /.:-]+")
_LOCAL_DATE = "mm-dd-yy"  # what openpyxl calls the format that follows the reader's country


def read_sheet(name: str, workbook: Workbook) -> Table:
    """Read the sheet that the user named, or else the only visible one that holds a table."""
    tables = {}
    try:
        with warnings.catch_warnings(action="ignore"):  # about features that are not read
            book = _open(workbook, stored_values=False)
            if workbook.sheet is None:
                sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            else:
                sheets = [sheet for sheet in book.worksheets if sheet.title == workbook.sheet]
            for sheet in sheets:
                rows = _rows(_grid(name, workbook, sheet))
                if any(row.filled > 1 for row in rows):
                    tables[sheet.title] = rows
    except CourseError:
        raise
    except Exception as error:  # openpyxl passes on whatever a damaged part causes
        raise CourseError(f"{name} is a damaged workbook ({error}).") from error

    listed = ", ".join(map(repr, tables or book.sheetnames))
    if len(tables) > 1:
        raise CourseError(f"{name} has tables in {listed}; choose by writing {name}/SHEET.")
    if not tables:
        raise CourseError(
            f"{name} has no table of two columns; the workbook's sheets are {listed}."
        )
    title, rows = tables.popitem()
    notes = [f"The table is the sheet {title!r}."] if len(book.sheetnames) > 1 else []
    return Table(rows, notes)


def _open(workbook: Workbook, stored_values: bool) -> Any:
    """openpyxl gives either the formulas or their stored values, and never both."""
    import openpyxl

    book = openpyxl.load_workbook(io.BytesIO(workbook.raw), read_only=True, data_only=stored_values)
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # some programs store a wrong size
    return book


def _grid(name: str, workbook: Workbook, sheet: Any) -> list[list[str]]:
    """The text of each cell. A sheet with formulas is read a second time, for their values."""
    from openpyxl.utils.escape import unescape

    def texts(row: tuple[Any, ...]) -> list[str]:
        return [clean_cell(unescape(_shown(cell))) for cell in row[:MOST_COLUMNS]]

    grid, has_formulas = [], False
    for line, row in enumerate(sheet.iter_rows(), 1):
        require_lines(name, line)
        grid.append(texts(row))
        has_formulas = has_formulas or any(cell.data_type == "f" for cell in row)
    if has_formulas:
        stored_rows = _open(workbook, stored_values=True)[sheet.title].iter_rows()
        for cells, row in zip(grid, stored_rows, strict=True):
            for column, text in enumerate(texts(row)):
                if text or row[column].data_type == "str":  # the value may be an empty text
                    cells[column] = text
    return grid


def _rows(grid: list[list[str]]) -> list[Row]:
    rows = []
    last_line = 0
    for line, cells in enumerate(grid, 1):
        if any(cells):
            rows.append(Row(line, cells, gap=line - last_line - 1))
            last_line = line
    return rows


def _shown(cell: Any) -> str:
    """What a spreadsheet shows in the cell, or `NOT_SHOWN` if that cannot be known."""
    value = cell.value
    if cell.data_type == "f":
        return NOT_SHOWN
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, bool):
        return str(value).upper()
    if cell.number_format in ("General", "@"):
        return f"{value:.15g}" if isinstance(value, float) else str(value)  # Excel has 15 digits
    return _formatted(value, re.sub(r'["\\]|;@', "", cell.number_format).lower())


def _formatted(value: Any, code: str) -> str:
    """A number or a date in Excel's format `code`, which is close to a pattern of Babel's."""
    from babel import dates, numbers

    if _NUMBER.fullmatch(code):
        with decimal.localcontext(rounding=decimal.ROUND_HALF_UP):
            return numbers.format_decimal(value, code, locale="en_US")
    if _DATE.fullmatch(code):
        code = "yyyy-mm-dd" if code == _LOCAL_DATE else code
        # Excel's m is the month, unless it is beside a colon.
        code = re.sub("(?<![:m])m+(?![:m])|h+", lambda letters: letters[0].upper(), code)
        return dates.format_datetime(value, code, locale="en_US")
    return NOT_SHOWN
