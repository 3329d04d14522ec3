"""Sentence pairs from a user's files. A pair is kept or dropped whole, and drops are counted."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from course_lib.data.split import Pair
from course_lib.data.textfile import read_lines
from course_lib.errors import CourseError
from course_lib.files import PathLike

_QUOTED = re.compile(r'"[^"]*(?:""[^"]*)*"')
_COLUMN_NAME = re.compile(
    r"(source|target|src|tgt|trg|text|sentence|translation|english|chinese|mandarin|german|french"
    r"|spanish|japanese|en|eng|zh|cmn|de|deu|fr|fra|es|spa|ja|jpn)([ _-]\w+)?|英文|中文",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class ParallelText:
    """`dropped` holds the numbers, from 1, of the lines that had text on one side only."""

    pairs: list[Pair]
    dropped: list[int]


def read_pairs(*paths: PathLike, encoding: str | None = None) -> ParallelText:
    """Read two line-aligned files, or one tab-separated file.

    Its columns are source and target; or those and a credit, as from manythings.org; or id,
    source, id and target, as from Tatoeba. Blank rows are skipped.
    """
    if len(paths) == 1:
        rows = _table(paths[0], read_lines(paths[0], encoding))
    elif len(paths) == 2:
        sources, targets = (read_lines(path, encoding) for path in paths)
        if len(sources) != len(targets):
            raise CourseError(
                f"{paths[0]} has {len(sources)} lines but {paths[1]} has {len(targets)}, "
                "so they cannot be paired line by line."
            )
        rows = list(zip(sources, targets, strict=True))
    else:
        raise CourseError(f"Pairs come from one file or two, not {len(paths)}.")

    rows = [(source.strip(), target.strip()) for source, target in rows]
    pairs = [row for row in rows if all(row)]
    if not pairs:
        raise CourseError(f"There are no sentence pairs in {' and '.join(map(str, paths))}.")
    return ParallelText(pairs, [n for n, row in enumerate(rows, 1) if any(row) and not all(row)])


def group_references(pairs: Iterable[Pair]) -> dict[str, list[str]]:
    """Each distinct source, with all of its translations."""
    references: dict[str, list[str]] = {}
    for source, target in pairs:
        references.setdefault(source, []).append(target)
    return references


def _table(path: PathLike, lines: list[str]) -> list[Pair]:
    """One pair for each line, with empty strings where it has no text."""
    table = _unquote(path, [line.rstrip().split("\t") for line in lines])
    filled = {number: row for number, row in enumerate(table, 1) if len(row) > 1}
    if len(filled) * 2 < sum(map(any, table)):
        raise CourseError(
            f"{path} has no tab on most lines, so its source and target cannot be told apart; "
            "save it as tab-separated text, or give two line-aligned files."
        )
    if not filled:
        return []
    first_line, first = next(iter(filled.items()))
    if sum(bool(_COLUMN_NAME.fullmatch(field.strip())) for field in first) > 1:
        raise CourseError(f"{path}, line {first_line}, looks like column names; delete that line.")

    has_ids = len(first) == 4 and first[0].isdecimal() and first[2].isdecimal()
    for number, row in filled.items():
        if has_ids:
            fits = len(row) <= 4 and all(field.isdecimal() for field in row[::2])
        else:
            fits = len(row) == 2 or (len(row) == 3 and _is_credit(row[2]))
        if not fits:
            raise CourseError(
                f"{path}, line {number}, has {len(row)} columns and it is unclear which two are "
                "the sentences; keep only the source and the target."
            )
    source, target = (1, 3) if has_ids else (0, 1)
    padded = (row + [""] * 3 for row in table)
    return [(row[source], row[target]) for row in padded]


def _is_credit(field: str) -> bool:
    return bool(re.search(r"CC[- ]?(BY|0)|attribution|credit|tatoeba|©", field, re.IGNORECASE))


def _unquote(path: PathLike, table: list[list[str]]) -> list[list[str]]:
    """Undo a spreadsheet's quoting. One quote that does not fit it shows that all are text."""
    for number, (row, following) in enumerate(pairwise(table), 1):
        opens = row[-1].startswith('"') and row[-1].count('"') % 2
        if opens and 1 in (len(row), len(following)) and following[0].endswith('"'):
            raise CourseError(f"{path}, line {number}, has a line break inside quotes; remove it.")
    if all(_QUOTED.fullmatch(field) for row in table for field in row if '"' in field):
        return [[f[1:-1].replace('""', '"') if '"' in f else f for f in row] for row in table]
    return table
