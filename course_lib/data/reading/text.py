"""What a reader returns. A pair is kept or dropped whole, and each drop is recorded."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from course_lib.data.reading.textfile import require_length

NOT_SHOWN = "=…"  # stands for a workbook's cell whose text cannot be known
BROKEN = re.compile("[\0\ud800-\udfff]")  # only an escape in JSON or a workbook can give these
_SPREADSHEET_ERROR = re.compile(r"#(NAME\?|VALUE!|REF!|DIV/0!|N/A|ERROR!)|Err:\d{3}|\\N|NaN")


@dataclass
class Text:
    """The examples in a user's file or files."""

    name: str
    examples: list[Any] = field(default_factory=list)  # all (source, target) pairs, or all lines
    lines: list[int] = field(default_factory=list)  # the line number of each example, from 1
    dropped: dict[str, list[int]] = field(default_factory=dict)  # line numbers, by reason
    notes: list[str] = field(default_factory=list)  # each choice that the reader made
    column_names: list[str] = field(default_factory=list)  # a table's two, before any `reverse`
    blank_lines: int = 0  # in a running text, counting those at its ends, which are never kept

    def columns(self) -> list[Sequence[str]]:
        """[sources, targets] for pairs, and [lines] for running text."""
        if self.examples and not isinstance(self.examples[0], str):
            return list(zip(*self.examples, strict=True))
        return [self.examples]

    def add_pair(self, line: int, source: str, target: str, fault: str | None = None) -> None:
        """Keep the pair, or record it as dropped if it has a fault, found here or by the caller."""
        require_length(self.name, line, max(len(source), len(target)))
        if not source or not target:
            fault = "one side is empty"
        elif _SPREADSHEET_ERROR.fullmatch(source) or _SPREADSHEET_ERROR.fullmatch(target):
            fault = "it has an error code in place of a sentence"
        elif NOT_SHOWN in (source, target):
            fault = "a cell has a formula with no stored value, or a format that is not read"
        elif BROKEN.search(source + target):
            fault = "it has a NUL or half of a character"
        if fault:
            self.dropped.setdefault(fault, []).append(line)
        else:
            self.examples.append((source, target))
            self.lines.append(line)
