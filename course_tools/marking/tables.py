"""CSV files: those that we write for a spreadsheet, and those of which we change a few cells."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from course_lib.errors import CourseError

_LARGEST = 50_000_000  # bytes
# A spreadsheet runs a cell that begins with one of four signs, unless a quote comes first. Where
# the list separator is a semicolon, Excel also begins a cell after each of those, and on each line.
_FORMULA = r"""(^|[;\n]){}(?=[\s"]*[-=+@＝＋－＠])"""


class Table:
    """A file that is written back byte for byte, apart from the cells that are `put`."""

    def __init__(self, path: Path) -> None:
        if path.stat().st_size > _LARGEST:
            raise CourseError(f"{path} is over the limit of 50 MB.")
        if (content := path.read_bytes()).startswith(b"PK\x03\x04"):
            raise CourseError(f"{path} is a zip or an Excel workbook, where a CSV file belongs.")
        try:
            text = content.decode()
        except UnicodeDecodeError:
            raise CourseError(f"{path} is not UTF-8 text; save it as CSV UTF-8.") from None
        self._start = "\ufeff" * text.startswith("\ufeff")
        text = text.removeprefix("\ufeff")
        self.separator = max(",;\t", key=re.sub(r'"[^"]*"', "", text).partition("\n")[0].count)
        cell = rf'((?:"[^"]*")+|[^{self.separator}\r\n]*)({self.separator}|\r\n?|\n|\Z)'
        self._records: list[list[list[str]]] = [[]]  # each cell as it stands, and what ends it
        position, pattern = 0, re.compile(cell)
        while found := pattern.match(text, position):
            self._records[-1].append([found[1], found[2]])
            if not found[2]:
                break
            if found[2] != self.separator:
                self._records.append([])
            position = found.end()
        rows = [[_unquoted(raw) for raw, _ in record] for record in self._records]
        self.header = rows[0]
        self.rows = {n: row for n, row in enumerate(rows) if n and any(row)}  # by record number
        for row in self.rows.values():
            row += [""] * (len(self.header) - len(row))

    def column(self, title: str) -> int | None:
        titles = [name.casefold() for name in self.header]
        return titles.index(title.casefold()) if title.casefold() in titles else None

    def put(self, row: int, column: int, text: str) -> None:
        record = self._records[row]
        while len(record) <= column:
            record.append(["", record[-1][1]])
            record[-2][1] = self.separator
        quoted = self.separator in text or record[column][0].startswith('"')
        record[column][0] = f'"{text}"' if quoted else text

    def as_bytes(self) -> bytes:
        cells = (raw + end for record in self._records for raw, end in record)
        return (self._start + "".join(cells)).encode()


def read_number(text: str) -> float | None:
    """With a decimal point or a decimal comma, and no mark for thousands."""
    return float(text.replace(",", ".")) if re.fullmatch(r"\d*[.,]?\d+", text) else None


def as_csv(rows: Iterable[Iterable[object]], keep: str = "") -> bytes:
    """Control characters become spaces, apart from those in `keep`."""
    text = io.StringIO()
    csv.writer(text).writerows((_as_text(value, keep) for value in row) for row in rows)
    return encoded(text.getvalue())


def encoded(text: str) -> bytes:
    return text.encode("utf-8-sig", "backslashreplace")  # without the mark, Excel garbles Chinese


def _unquoted(raw: str) -> str:
    return (raw[1:-1].replace('""', '"') if raw.startswith('"') else raw).strip()


def as_typed(cell: str) -> str:
    """Without the quotes that `as_csv` puts before what looks like a formula."""
    return re.sub(_FORMULA.format("'"), r"\1", cell.replace("\r\n", "\n"))


def _as_text(value: object, keep: str) -> str:
    cell = f"{value:g}" if isinstance(value, float) else str(value)
    cell = "".join(" " if unicodedata.category(c) == "Cc" and c not in keep else c for c in cell)
    return re.sub(_FORMULA.format(""), r"\1'", cell)
