"""The sheet of written answers. The teacher types points into it, and marks again."""

import hashlib
from pathlib import Path

from course_lib.errors import CourseError
from course_tools.marking.sheet import Row, Writing
from course_tools.marking.tables import Table, as_csv, as_typed, read_number

_COLUMNS = ["lesson", "question", "out_of", "points", "comment", "answer", "name", "file", "key"]
_LONGEST = 30_000  # characters; a spreadsheet's cell holds little more
_GONE = "(No longer in the submissions.) "
Line = dict[str, str]  # a row of this sheet, by the titles of its columns


def read_writing(path: Path) -> list[Line]:
    """Read and check the sheet as the teacher left it, with any columns that they added."""
    if not path.exists():
        return []
    table = Table(path)
    if not {"points", "out_of", "key"} <= set(table.header):
        raise CourseError(f"The first row of {path} must have the columns points, out_of and key.")
    if any(any(row[len(table.header) :]) for row in table.rows.values()):
        raise CourseError(f"{path} has a column with no title in its first row; give it one.")
    titles = [title or f"column {n}" for n, title in enumerate(table.header, 1)]
    lines = []
    points_by_key: dict[str, str] = {}
    for number, row in table.rows.items():
        line = dict(zip(titles, map(as_typed, row), strict=False))
        lines.append(line)
        if not line["points"]:
            continue
        place = f"{path}, row {number + 1}"
        if not line["key"]:
            raise CourseError(f"{place}, has points but no key; restore the key.")
        points = read_number(line["points"])
        most = read_number(line["out_of"])
        if points is None or most is None or points > most:
            wanted = f"a number from 0 to {line['out_of']}"
            raise CourseError(f"{place}: {line['points']!r} is not {wanted}.")
        if points_by_key.setdefault(line["key"], line["points"]) != line["points"]:
            raise CourseError(f"{place}: that answer has other points above.")
    return lines


def merge_writing(rows: list[Row], earlier: list[Line]) -> bytes | None:
    """Give `rows` the points from the `earlier` sheet. Returns the new sheet, if there is one.

    No mark is dropped: an answer that has changed gets a new line, with no points.
    """
    typed_by_key = {line["key"]: line for line in earlier if not line["points"]}
    typed_by_key |= {line["key"]: line for line in earlier if line["points"]}
    lines: dict[str, Line] = {}  # by key, so the same answer in two files of a student is one line
    answered = [(row, number) for row in rows for number in row.writing if row.writing[number].text]
    for row, number in sorted(answered, key=lambda pair: (pair[0].lesson, int(pair[1]))):
        answer = row.writing[number]
        key = _key(row, number, answer)
        typed = typed_by_key.get(key, {})
        points = read_number(typed.get("points", ""))
        if points is not None:
            answer.points = min(points, answer.out_of)  # it may be worth less than it was
        answer.comment = typed.get("comment", "")
        lines[key] = typed | {
            "lesson": row.lesson,
            "question": number,
            "out_of": str(answer.out_of),
            "points": typed.get("points", "").replace(",", "."),
            "answer": answer.text[:_LONGEST],
            "name": row.name,
            "file": row.file,
            "key": key,
        }

    added = [title for title in earlier[0] if title not in _COLUMNS] if earlier else []
    for key, typed in typed_by_key.items():
        if key not in lines and any(typed.get(title) for title in ["points", "comment", *added]):
            lines[key] = typed | {"answer": _GONE + typed.get("answer", "").removeprefix(_GONE)}
    if not lines and not earlier:
        return None
    titles = _COLUMNS + added
    cells = [[line.get(title, "") for title in titles] for line in lines.values()]
    return as_csv([titles, *cells], keep="\n")


def _key(row: Row, number: str, answer: Writing) -> str:
    """A hash of the answer and whose it is. Teachers' sheets hold it, so it must never change."""
    text = repr([row.student, row.lesson, number, answer.text])
    digest = hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()
    return f"k{digest[:12]}"  # without a letter first, a spreadsheet might read it as a number
