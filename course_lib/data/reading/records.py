"""JSON and JSON Lines to rows of cells. A record is a row, and its keys name the columns."""

import json
import re
from collections import Counter
from collections.abc import Iterator

from course_lib.data.reading.table import MOST_COLUMNS, Row, Table, clean_cell
from course_lib.data.reading.textfile import require_lines
from course_lib.errors import CourseError

KeyPath = tuple[str, ...]  # the keys that lead to a value, such as ("translation", "de")

_JSON_NAME = re.compile(r"\.(jsonl?|ndjson)(\.gz)?$", re.IGNORECASE)
_JSON_START = re.compile(
    r"""\s* ( (\[\s*)? \{ \s* "[^"\n]*" \s* :   # a record, or a list of records
            | \[ \s* \[ \s* "                   # a list of lists
            | \[ \s* ".*" \s* \] \s* (\n|$) )   # a list on each line""",
    re.VERBOSE,
)
_RECORD_ON_A_LINE = re.compile(r"""(\d*,)?["\[\s]*\{\s*["'][\w -]+["']+\s*:""")
_NOT_SPACE = re.compile(r"\S")
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str)


def is_json(name: str, text: str) -> bool:
    return bool(_JSON_NAME.search(name) or _JSON_START.match(text[:100_000]))


def require_no_json(name: str, lines: list[str]) -> None:
    """Refuse records where sentences should be: in a cell of a CSV file, or in an aligned file."""
    if any(map(_RECORD_ON_A_LINE.match, lines[:3])):
        raise CourseError(
            f"{name} holds JSON or the like; give one JSON file, or two of sentences."
        )


def read_records(name: str, text: str) -> Table:
    """Read one JSON value, or one on each line. Records that are lists give no column names."""
    notes = []
    try:
        records = list(_top_level_values(name, text))
        inner = _records_within(records[0][1]) if len(records) == 1 else None
        if inner is not None:
            require_lines(name, len(inner))
            records = list(enumerate(inner, 1))
            notes.append("The file is one JSON value, so its records are counted as lines.")
        flat = [(line, dict(_flatten(record))) for line, record in records]
    except json.JSONDecodeError as error:
        raise CourseError(f"{name}, line {error.lineno}, is not valid JSON: {error.msg}.") from None
    except RecursionError:
        raise CourseError(f"{name} is nested too deeply to be a table of pairs.") from None

    # The commonest order of keys comes first, so that one odd record cannot swap the sides.
    orders = Counter(tuple(cells) for _, cells in flat).most_common()
    paths = list(dict.fromkeys(path for order, _ in orders for path in order))
    if records and not 2 <= len(paths) <= MOST_COLUMNS:
        raise CourseError(
            f"{name} has no list of records with two sentences each; write each pair as in "
            '{"de": "Danke.", "en": "Thanks."}.'
        )
    rows = [Row(line, [clean_cell(cells.get(path, "")) for path in paths]) for line, cells in flat]
    if not all(isinstance(record, dict) for _, record in records):
        return Table(rows, notes)
    # A column is named by its last key, unless another column has the same last key.
    last_keys = Counter(path[-1] for path in paths)
    names = [path[-1] if last_keys[path[-1]] == 1 else ".".join(path) for path in paths]
    return Table(rows, notes, keys=Row(0, names))


def _top_level_values(name: str, text: str) -> Iterator[tuple[int, object]]:
    """Each JSON value in the text, with the line on which it begins."""
    line = 1
    start = end = count = 0
    while found := _NOT_SPACE.search(text, end):
        line += text.count("\n", start, found.start())
        start = found.start()
        value, end = _DECODER.raw_decode(text, start)
        count += 1
        require_lines(name, count)
        yield line, value


def _records_within(value: object) -> list | None:
    """The records in a whole file's value, in any layout of pandas; None if it is one record."""
    if isinstance(value, list):
        return value if all(isinstance(item, dict | list) for item in value) else None
    if not isinstance(value, dict) or not value:
        return None

    tables = [item for item in value.values() if isinstance(item, list) and _records_within(item)]
    if len(tables) == 1:  # {"data": [RECORD, ...]}, perhaps beside "columns": [NAME, ...]
        rows, names = tables[0], value.get("columns")
        if isinstance(names, list) and isinstance(rows[0], list):
            return [dict(zip(map(str, names), row, strict=False)) for row in rows]
        return rows
    if tables or not all(isinstance(item, dict | list) for item in value.values()):
        return None
    if all(key.isdecimal() for key in value):  # {"0": RECORD, "1": RECORD, ...}
        return list(value.values())

    columns = {}  # {"de": [TEXT, ...], "en": [TEXT, ...]}, or each as {"0": TEXT, ...}
    for key, column in value.items():
        columns[key] = column if isinstance(column, dict) else dict(enumerate(column))
    first, *others = columns.values()
    if not others or any(column.keys() != first.keys() for column in others):
        return None
    return [{key: column[index] for key, column in columns.items()} for index in first]


def _flatten(value: object, path: KeyPath = ()) -> Iterator[tuple[KeyPath, str]]:
    """Each text in a record, however deep, with the keys that lead to it."""
    if isinstance(value, dict | list):
        items = value.items() if isinstance(value, dict) else enumerate(value, 1)
        for key, inner in items:
            yield from _flatten(inner, (*path, str(key)))
    elif path:
        yield path, "" if value is None else str(value)
    elif value is not None:  # the whole record is one text
        yield ("",), str(value)
