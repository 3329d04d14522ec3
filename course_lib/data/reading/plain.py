"""The lines of a running text, for a language model."""

import re
from collections.abc import Sequence

from course_lib.data.reading.text import Text
from course_lib.data.reading.textfile import read_lines
from course_lib.errors import CourseError
from course_lib.files import PathLike

_GUTENBERG = re.compile(r"\*\*\* ?(START|END) OF .*GUTENBERG", re.IGNORECASE)


def read_plain(
    paths: Sequence[PathLike],
    encoding: str | None = None,
    trim_gutenberg: bool = True,
    **pair_options: object,
) -> Text:
    """Read one file, from its first line of text to its last, with the blank lines between.

    `trim_gutenberg` drops the header and the licence of a book from Project Gutenberg.
    The other options of `read_pairs` are refused if they are set.
    """
    if len(paths) != 1:
        raise CourseError(f"A language model reads one text file, not {len(paths)}.")
    for option, value in pair_options.items():
        if value or (option == "header" and value is False):
            raise CourseError(f"--{option.replace('_', '-')} is for pairs, not a language model.")

    text = Text(str(paths[0]))
    lines = dict(enumerate(read_lines(paths[0], encoding), 1))
    if trim_gutenberg and any(map(_GUTENBERG.match, lines.values())):
        lines = _inside_gutenberg_books(lines)
        text.notes.append(
            "Only the text between Project Gutenberg's START and END lines is used, without its "
            "header and licence."
        )
    filled = [number for number, line in lines.items() if line.strip()]
    if not filled:
        raise CourseError(f"There is no text in {text.name}.")
    text.lines = [number for number in lines if filled[0] <= number <= filled[-1]]
    text.examples = [lines[number] for number in text.lines]
    return text


def without_blank_lines(text: Text) -> Text:
    kept = {n: line for n, line in zip(text.lines, text.examples, strict=True) if line.strip()}
    return Text(text.name, list(kept.values()), list(kept), text.dropped, text.notes)


def _inside_gutenberg_books(lines: dict[int, str]) -> dict[int, str]:
    """Those of the numbered lines that lie between a START line and an END line."""
    marks = [match[1].upper() for match in map(_GUTENBERG.match, lines.values()) if match]
    inside = marks[0] == "END"  # someone has already removed the header
    kept = {}
    for number, line in lines.items():
        if match := _GUTENBERG.match(line):
            inside = match[1].upper() == "START"
        elif inside:
            kept[number] = line
    return kept
