"""The sheet of written answers. The teacher types points into it, and marks again."""

import hashlib
from pathlib import Path

from course_lib.errors import CourseError
from course_tools.marking.sheet import Row, Writing
from course_tools.marking.tables import Table, as_csv, as_typed, read_number

_COLUMNS = ["lesson", "question", "out_of", "points", "comment", "answer", "name", "file", "key"]
_LONGEST = 30_000  # characters; a spreadsheet's cell holds little more
_GONE = "(No longer in the submissions.) "


def read_writing(path: Path) -> list[dict[str, str]]:
    """The rows as the teacher left them, with any columns that they added."""
    if not path.exists():
        return []
    table = Table(path)
    if not {"points", "out_of", "key"} <= set(table.header):
        raise CourseError(f"The first row of {path} must have the columns points, out_of and key.")
    if any(any(row[len(table.header) :]) for row in table.rows.values()):
        raise CourseError(f"{path} has a column with no title in its first row; give it one.")
    titles = [title or f"column {n + 1}" for n, title in enumerate(table.header)]
    rows = {n: dict(zip(titles, map(as_typed, row), strict=False)) for n, row in table.rows.items()}
    given: dict[str, str] = {}
    for number, row in rows.items():
        if not row["points"]:
            continue
        if not row["key"]:
            raise CourseError(f"{path}, row {number + 1}, has points but no key; restore the key.")
        points, most = read_number(row["points"]), read_number(row["out_of"])
        if points is None or most is None or points > most:
            wanted = f"a number from 0 to {row['out_of']}"
            raise CourseError(f"{path}, row {number + 1}: {row['points']!r} is not {wanted}.")
        if given.setdefault(row["key"], row["points"]) != row["points"]:
            raise CourseError(f"{path}, row {number + 1}: that answer has other points above.")
    return list(rows.values())


def merge_writing(rows: list[Row], earlier: list[dict[str, str]]) -> bytes | None:
    """Give the `rows` their points, and return the new sheet, by question. No mark is dropped.

    An answer that has changed gets a new row, with no points.
    """
    by_key = {row["key"]: row for row in sorted(earlier, key=lambda row: bool(row["points"]))}
    lines: dict[str, dict[str, str]] = {}  # the same answer in two files of a student is one row
    answers = [(row, *item) for row in rows for item in row.writing.items() if item[1].text]
    for row, number, answer in sorted(answers, key=lambda a: (a[0].lesson, int(a[1]))):
        typed = by_key.get(key := _key(row, number, answer), {})
        points = read_number(typed.get("points", ""))
        answer.points = points and min(points, answer.out_of)  # it may be worth less than it was
        answer.comment = typed.get("comment", "")
        ours = {"lesson": row.lesson, "question": number, "out_of": str(answer.out_of)}
        ours |= {"answer": answer.text[:_LONGEST], "name": row.name, "file": row.file, "key": key}
        lines[key] = typed | ours | {"points": typed.get("points", "").replace(",", ".")}
    added = list(dict.fromkeys(title for row in earlier for title in row if title not in _COLUMNS))
    for key, typed in by_key.items():
        if key not in lines and any(typed.get(title) for title in ["points", "comment", *added]):
            lines[key] = typed | {"answer": _GONE + typed.get("answer", "").removeprefix(_GONE)}
    if not lines and not earlier:
        return None
    titles = _COLUMNS + added
    cells = ([line.get(title, "") for title in titles] for line in lines.values())
    return as_csv([titles, *cells], keep="\n")


def _key(row: Row, number: str, answer: Writing) -> str:
    """It begins with a letter, or a spreadsheet might read it as a number."""
    text = repr([row.student, row.lesson, number, answer.text])
    return "k" + hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:12]
