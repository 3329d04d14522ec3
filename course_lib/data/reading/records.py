"""The records in JSON, JSON Lines or Parquet, and records as rows whose keys name the columns."""

import json
import re
from collections import Counter
from collections.abc import Iterator

from course_lib.data.reading.archives import PARQUET, Workbook, require_size
from course_lib.data.reading.header import LANGUAGE, SOURCE, TARGET, words_in_name
from course_lib.data.reading.table import FOR_RUNNING_TEXT, MOST_COLUMNS, Row, Table, clean_cell
from course_lib.data.reading.textfile import require_lines
from course_lib.errors import CourseError

Records = list[tuple[int, object]]  # each with the line on which it begins
KeyPath = tuple[str, ...]  # the keys that lead to a value, such as ("translation", "de")

_SIDE = re.compile(rf"{SOURCE}|{TARGET}|{LANGUAGE}|(?!id|no)[a-z]{{2}}", re.IGNORECASE)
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


def json_records(name: str, text: str, notes: list[str]) -> Records:
    """Read one JSON value, or one on each line. `notes` gets a word on how lines are counted."""
    require_lines(name, 1 + text.count("\n{") + text.count("\n["))  # before they fill the memory
    try:
        records = list(_top_level_values(text))
    except json.JSONDecodeError as error:
        raise CourseError(f"{name}, line {error.lineno}, is not valid JSON: {error.msg}.") from None
    except RecursionError:
        raise _too_deep(name) from None
    if len(records) == 1 and (inner := _records_within(records[0][1])) is not None:
        records = list(enumerate(inner, 1))
        notes.append("The file is one JSON value, so its records are counted as lines.")
    require_lines(name, len(records))
    return records


def parquet_records(name: str, raw: bytes | Workbook) -> Records | None:
    """The rows of a Parquet file, or None if `raw` is not one."""
    if isinstance(raw, Workbook) or not raw.startswith(PARQUET):
        return None
    import pyarrow
    import pyarrow.parquet

    rows, size = [], 0
    try:
        file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(raw))
        require_lines(name, file.metadata.num_rows)
        for batch in file.iter_batches(batch_size=1000):
            size += batch.nbytes
            require_size(name, size)
            rows += batch.to_pylist()
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise CourseError(f"{name} is a cut or damaged Parquet file.") from error
    return list(enumerate(rows, 1))


def records_table(name: str, records: Records, notes: list[str]) -> Table:
    """A row for each record, or for each of its turns. Records that are lists name no columns."""
    try:
        if any(_turns(record) for _, record in records[:100]):
            records = [(n, turn) for n, record in records for turn in _turns(record) or [record]]
            notes.append("Each turn of a document is read as a pair.")
        flat = [(line, dict(_flatten(record))) for line, record in records]
    except RecursionError:
        raise _too_deep(name) from None

    # The commonest order of keys comes first, so that one odd record cannot swap the sides.
    orders = Counter(tuple(cells) for _, cells in flat).most_common()
    paths = list(dict.fromkeys(path for order, _ in orders for path in order))
    if records and not 2 <= len(paths) <= MOST_COLUMNS:
        raise CourseError(
            f"{name} has no list of records with two sentences each; write each pair as in "
            f'{{"de": "Danke.", "en": "Thanks."}}. {FOR_RUNNING_TEXT}'
        )
    rows = [Row(line, [clean_cell(cells.get(path, "")) for path in paths]) for line, cells in flat]
    if not all(isinstance(record, dict) for _, record in records):
        return Table(rows, notes)
    # A column is named by its last key, unless another column has the same last key.
    last_keys = Counter(path[-1] for path in paths)
    names = [path[-1] if last_keys[path[-1]] == 1 else ".".join(path) for path in paths]
    return Table(rows, notes, keys=Row(0, names))


def _too_deep(name: str) -> CourseError:
    return CourseError(f"{name} is nested too deeply to be a corpus.")


def _top_level_values(text: str) -> Iterator[tuple[int, object]]:
    """Each JSON value in the text, with the line on which it begins."""
    line = 1
    start = end = 0
    while found := _NOT_SPACE.search(text, end):
        line += text.count("\n", start, found.start())
        start = found.start()
        value, end = _DECODER.raw_decode(text, start)
        yield line, value


def _turns(value: object) -> list[object]:
    """The pairs in a document's lists, however deep. A record that is itself a pair has none."""
    if isinstance(value, list):
        return [turn for item in value for turn in ([item] if _is_pair(item) else _turns(item))]
    if isinstance(value, dict) and not _is_pair(value):
        return [turn for item in value.values() for turn in _turns(item)]
    return []


def _is_pair(value: object) -> bool:
    """Whether two keys of a record name sides, as "de", "src" and "en_sentence" do."""
    if not isinstance(value, dict):
        return False
    names = [words_in_name(key) for key in value if "lang" not in key.lower()]  # not "source_lang"
    return sum(any(map(_SIDE.fullmatch, words)) for words in names) >= 2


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
    if isinstance(value, dict | list | tuple):
        items = value.items() if isinstance(value, dict) else enumerate(value, 1)
        for key, inner in items:
            yield from _flatten(inner, (*path, str(key)))
    elif isinstance(value, bytes):  # some writers of Parquet do not mark text as text
        yield path, value.decode(errors="replace")
    elif path:
        yield path, "" if value is None else str(value)
    elif value is not None:  # the whole record is one text
        yield ("",), str(value)
