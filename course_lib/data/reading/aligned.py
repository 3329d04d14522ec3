"""Sentence pairs from two files, in which line N of one translates line N of the other."""

import re

from course_lib.data.reading.header import header_note, names_columns
from course_lib.data.reading.table import Row
from course_lib.data.reading.text import Text
from course_lib.errors import CourseError

_QUOTED = re.compile(r'"[^"]*(?:""[^"]*)*"')  # a whole cell of CSV


def read_aligned(
    names: list[str],
    source_lines: list[str],
    target_lines: list[str],
    header: bool | None,
    guess_header: bool,
    keep_quotes: bool,
) -> Text:
    """Pair the lines of the two files called `names`. See `read_pairs` for the options."""
    text = Text(" and ".join(names))
    sources = _sentences(text, names[0], source_lines, keep_quotes)
    targets = _sentences(text, names[1], target_lines, keep_quotes)
    numbers = list(range(1, len(sources) + 1))
    if len(sources) != len(targets):
        numbers = [number for number, source in enumerate(sources, 1) if source]
        sources = [source for source in sources if source]
        targets = [target for target in targets if target]
        if len(sources) != len(targets):
            raise CourseError(
                f"{names[0]} has {len(source_lines)} lines but {names[1]} has {len(target_lines)}, "
                "so they cannot be paired line by line."
            )
        text.notes.append(
            f"The files have {len(source_lines)} and {len(target_lines)} lines, but equally many "
            "with text, so the empty ones were skipped."
        )

    lines = zip(numbers, sources, targets, strict=True)
    rows = [Row(number, [source, target]) for number, source, target in lines if source or target]
    if not rows:
        return text
    may_be_header = header is None and names_columns(rows[0].cells)
    if header or (may_be_header and guess_header):
        text.notes.append(header_note(rows.pop(0)))
    elif may_be_header:
        text.notes.append(f"Line {rows[0].line} was read as a pair; --header yes skips it.")
    for row in rows:
        text.add_pair(row.line, *row.cells)
    return text


def _sentences(text: Text, name: str, lines: list[str], keep_quotes: bool) -> list[str]:
    """The sentence on each line of a file, which a spreadsheet may have saved as CSV."""
    lines = [line.strip() for line in lines]
    has_pandas_index = [line[:2] for line in lines[1:3]] == ["0,", "1,"]
    is_csv = has_pandas_index or name.endswith((".csv", ".csv.gz"))
    separator = re.compile("[\t,;]" if is_csv else "\t")
    divided = [line for line in lines if separator.search(line) and not _QUOTED.fullmatch(line)]
    if len(divided) > len(lines) / 2:
        raise CourseError(
            f"{name} has columns on most lines, so it looks like a table; give a table alone, "
            "and any held-out files with --valid and --test."
        )

    # A spreadsheet puts quotes around every line that has a comma or a quote.
    if keep_quotes or not any("," in line for line in lines):
        return lines
    if not all(_QUOTED.fullmatch(line) for line in lines if "," in line or '"' in line):
        return lines
    text.notes.append(f"Quotes around the lines of {name} were removed; see --keep-quotes.")
    return [line[1:-1].replace('""', '"') if '"' in line else line for line in lines]
