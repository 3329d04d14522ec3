"""Lines of a TSV or CSV file to rows of cells: the separator, and the quotes."""

import csv
import re
from collections import Counter
from contextlib import suppress
from itertools import dropwhile
from typing import NamedTuple

from course_lib.errors import CourseError

SEPARATORS = {"tab": "\t", "comma": ",", "semicolon": ";", "pipe": "|", "|||": "|||"}
MOST_TITLE_ROWS = 20
MOST_COLUMNS = 1000
FOR_RUNNING_TEXT = "Running text is for a language model: lm or gpt, or parallel=False in Python."
_MOST_LINES_IN_A_CELL = 50
_MARKDOWN = re.compile(r"```\w*|[|: ]*---[-|: ]*")  # a fence, or the rule below a header
_EXCEL_SEPARATOR = re.compile(r'"?sep=(.)"?[;,\t]*')  # a first line that names the separator


class Row(NamedTuple):
    line: int  # from 1; the first, if a quoted cell runs over several
    cells: list[str]
    gap: int = 0  # empty lines before it

    @property
    def filled(self) -> int:
        """How many cells are not empty."""
        return len(self.cells) - self.cells.count("")

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


class Table(NamedTuple):
    rows: list[Row]  # those that are not empty
    notes: list[str]  # on how they were read
    keys: Row | None = None  # the columns' names, if they come from records and not from a row


def read_table(
    name: str, lines: list[str], separator: str | None, keep_quotes: bool, notes: list[str]
) -> Table:
    """Cut the lines into cells. `separator` is a sign or its name, or None to find it out."""
    if lines and (match := _EXCEL_SEPARATOR.fullmatch(lines[0])):
        separator = separator or match[1]
        lines = ["", *lines[1:]]  # so that the other lines keep their numbers
    if separator is None:
        sign = _choose_separator(name, lines[:20_000], keep_quotes)
    else:
        sign = SEPARATORS.get(separator, separator.replace("\\t", "\t"))
        if not sign or sign.isalnum() or any(char in sign for char in '"\n\r'):
            raise CourseError(f"--separator is tab, comma, semicolon or a sign, not {separator!r}.")
    rows, removed_quotes = _cut_rows(lines, sign, keep_quotes)
    if sign != "\t":
        notes.append(f"Columns are separated by {sign!r}.")
    elif removed_quotes:
        notes.append("Quotes around whole cells were removed; --keep-quotes makes them text.")
    return Table(rows, notes)


def clean_cell(cell: str) -> str:
    """The cell on one line, with no byte order mark or white space at its ends."""
    return cell.replace("\r\n", " ").replace("\n", " ").strip("\ufeff").strip()


def sample_rows(rows: list[Row]) -> list[Row]:
    """Up to 2,000 rows, evenly spaced."""
    return rows[:: 1 + len(rows) // 2000]


def filled_cells(rows: list[Row], column: int) -> list[str]:
    return [row.cell(column) for row in rows if row.cell(column)]


def _choose_separator(name: str, lines: list[str], keep_quotes: bool) -> str:
    """A tab, if it divides most lines. Or else the sign that gives most rows the same width."""
    regular_rows = {}  # how many there are, for each separator that could be right
    fault = "no tab, comma or semicolon divides its lines into columns"
    for word, sign in SEPARATORS.items():
        if not any(sign in line for line in lines):
            continue
        if sign == "|" and any("|||" in line for line in lines):
            continue
        rows, _ = _cut_rows(lines, sign, keep_quotes)
        body = list(dropwhile(lambda row: len(row.cells) == 1, rows))  # without titles
        divided = [row for row in body if len(row.cells) > 1]
        if len(rows) - len(body) > MOST_TITLE_ROWS or len(divided) <= len(body) / 2:
            continue
        if sign == "\t":  # it is never part of a sentence
            return sign
        prose = re.compile(rf"[^.!?\"]*\w{re.escape(sign)} .*[.!?]")  # as in "Yes, I know."
        if all(prose.fullmatch(lines[row.line - 1]) for row in divided):
            continue
        [(width, _)] = Counter(len(row.cells) for row in divided).most_common(1)
        irregular = [row for row in body if len(row.cells) < width or any(row.cells[width:])]
        allowed = max(len(body) // 5, 1) if len(body) > 2 else 0
        if len(irregular) <= allowed:
            regular_rows[word] = len(body) - len(irregular)
        else:
            fault = (
                f"cut at each {sign!r}, most lines have {width} columns, "
                f"but line {irregular[0].line} has {len(irregular[0].cells)}"
            )
    best = [word for word, count in regular_rows.items() if count == max(regular_rows.values())]
    if len(best) == 1:
        return SEPARATORS[best[0]]
    if best:
        fault = f"its separator could be {' or '.join(best)}"
    raise CourseError(
        f"{name} is not clearly a table of pairs: {fault}; "
        f"give --separator, or two line-aligned files. {FOR_RUNNING_TEXT}"
    )


def _cut_rows(lines: list[str], sign: str, keep_quotes: bool) -> tuple[list[Row], bool]:
    """The rows that are not empty, and whether any quotes were removed.

    `csv` reads one row at a time, so that a stray quote cannot swallow the rows below it. Most TSV
    files have no quoting, so in them one quote that is not a spreadsheet's makes all quotes text.
    """
    rows = []
    removed_quotes = False
    index = end_of_last_row = 0
    while index < len(lines):
        line = lines[index]
        cells, height = line.split(sign), 1
        if '"' in line and not keep_quotes and len(sign) == 1:
            quoted = _parse_quoted_row(lines[index : index + _MOST_LINES_IN_A_CELL], sign)
            if quoted:
                cells, height = quoted
                removed_quotes = True
            if sign == "\t" and not (quoted and _well_quoted(cells, lines[index : index + height])):
                return _cut_rows(lines, sign, keep_quotes=True)
        cells = [clean_cell(cell) for cell in cells]
        if any(cells) and not _MARKDOWN.fullmatch(line):
            rows.append(Row(index + 1, cells, gap=index - end_of_last_row))
            end_of_last_row = index + height
        index += height
    return rows, removed_quotes


def _parse_quoted_row(lines: list[str], sign: str) -> tuple[list[str], int] | None:
    """The first row's cells and its number of lines, or None if its quotes are malformed."""
    escapes = [None, "\\"] if '\\"' in lines[0] else [None]
    for escape in escapes:
        ended = (line.replace("\r", " ").rstrip(" ") + "\n" for line in lines)
        reader = csv.reader(
            ended, delimiter=sign, strict=True, skipinitialspace=sign != " ", escapechar=escape
        )
        with suppress(csv.Error):
            return next(reader), reader.line_num
    return None


def _well_quoted(cells: list[str], lines: list[str]) -> bool:
    """Whether every quote is inside a quoted cell, and no cell has swallowed whole rows."""
    raw = "\n".join(lines)
    for cell in cells:
        as_saved = '"' + cell.replace('"', '""') + '"'
        if ('"' in cell and as_saved not in raw) or ("\n" in cell and "\t" in cell):
            return False
    return True
