"""Sentence pairs from two files, in which line N of one translates line N of the other."""

import re
from collections import Counter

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
    notes: list[str],
) -> Text:
    """Pair the lines of the two files called `names`. See `read_pairs` for the options."""
    text = Text(" and ".join(names), notes=notes)
    sources = _sentences(text, names[0], source_lines, keep_quotes)
    targets = _sentences(text, names[1], target_lines, keep_quotes)
    numbers = list(range(1, len(sources) + 1))
    if _blank_lines_are_spacing(names, sources, targets):
        numbers = [number for number, source in enumerate(sources, 1) if source]
        sources = [source for source in sources if source]
        targets = [target for target in targets if target]
        text.notes.append(
            f"The files have {len(source_lines)} and {len(target_lines)} lines, but equally many "
            "with text, so the empty ones were skipped."
        )

    lines = zip(numbers, sources, targets, strict=False)  # any surplus is blank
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


def _blank_lines_are_spacing(names: list[str], sources: list[str], targets: list[str]) -> bool:
    """Whether blank lines must be skipped, and are not lost sentences. A doubt is refused."""
    source_end, target_end = _last_text(sources), _last_text(targets)
    if source_end == target_end:
        return False
    source_gaps, target_gaps = _gaps(sources[:source_end]), _gaps(targets[:target_end])
    equally_many = source_end - source_gaps.total() == target_end - target_gaps.total()
    could_skip = equally_many and (source_gaps <= target_gaps or target_gaps <= source_gaps)
    could_keep = max(source_end, target_end) <= min(len(sources), len(targets))
    if could_skip != could_keep:
        return could_skip
    if equally_many:
        pairs = enumerate(zip(sources, targets, strict=False), 1)
        line = next(number for number, pair in pairs if any(pair) and not all(pair))
        raise CourseError(
            f"{names[0]} and {names[1]} have blank lines in different places, first on line "
            f"{line}; delete those that stand for no sentence, so that both end on the same line."
        )
    raise CourseError(
        f"{names[0]} has {len(sources)} lines but {names[1]} has {len(targets)}, "
        "so they cannot be paired line by line."
    )


def _last_text(lines: list[str]) -> int:
    """The number of the last line that is not blank."""
    return next((number for number in range(len(lines), 0, -1) if lines[number - 1]), 0)


def _gaps(lines: list[str]) -> Counter[int]:
    """How many blank lines follow each number of sentences."""
    blanks = [index for index, line in enumerate(lines) if not line]
    return Counter(index - earlier_blanks for earlier_blanks, index in enumerate(blanks))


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
