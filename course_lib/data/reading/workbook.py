"""A sheet of an .xlsx workbook to rows of cells."""

import io
import warnings
from collections.abc import Iterable, Sequence

from course_lib.data.reading.archives import Workbook
from course_lib.data.reading.table import MOST_COLUMNS, Row, Table, clean_cell
from course_lib.data.reading.textfile import require_lines
from course_lib.errors import CourseError


def read_sheet(name: str, workbook: Workbook) -> Table:
    """Read the sheet that the user named, or else the only visible one that holds a table."""
    import openpyxl

    tables = {}
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
            book = openpyxl.load_workbook(io.BytesIO(workbook.raw), read_only=True, data_only=True)
            if workbook.sheet is None:
                sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            else:
                sheets = [sheet for sheet in book.worksheets if sheet.title == workbook.sheet]
            for sheet in sheets:
                sheet.reset_dimensions()  # some programs store a wrong size
                rows = _rows(name, sheet.iter_rows(values_only=True))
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


def _rows(name: str, sheet: Iterable[Sequence[object]]) -> list[Row]:
    from openpyxl.utils.escape import unescape

    rows = []
    last_line = 0
    for line, values in enumerate(sheet, 1):
        require_lines(name, line)
        cells = ["" if v is None else clean_cell(unescape(str(v))) for v in values[:MOST_COLUMNS]]
        if any(cells):
            rows.append(Row(line, cells, gap=line - last_line - 1))
            last_line = line
    return rows
