"""The sheet of marks: one row for each file."""

import hashlib
import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from course_lib.errors import CourseError
from course_tools.marking.export import Owner
from course_tools.marking.tables import Table, as_csv
from course_tools.marking.worker import Mark

_FIRST = ["file", "name", "lesson", "score", "out_of", "notes", "feedback"]
_FEWEST = 5  # columns for exercises. More come last, so that no column ever moves.
_LATER = ["student_id", "late", "writing", "seed"]


@dataclass
class Writing:
    text: str
    out_of: int
    points: float | None = None  # until the teacher gives them
    comment: str = ""

    @property
    def waiting(self) -> bool:
        return bool(self.text) and self.points is None


@dataclass
class Row:
    file: str
    owner: Owner
    name: str = ""
    lesson: str = ""
    language: str = "en"
    marks: dict[str, Mark] = field(default_factory=dict)
    points: dict[str, int] = field(default_factory=dict)  # that each exercise is worth
    writing: dict[str, Writing] = field(default_factory=dict)  # by the question's number
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)  # for the teacher alone
    unknown: list[str] = field(default_factory=list)  # a teacher's exercises that have no check

    @property
    def score(self) -> float:
        written = sum(answer.points or 0 for answer in self.writing.values())
        return float(sum(mark.earned for mark in self.marks.values()) + written)

    @property
    def out_of(self) -> int:
        return sum(self.points.values()) + sum(answer.out_of for answer in self.writing.values())

    @property
    def student(self) -> tuple[str, str]:
        """What tells students apart: the platform's id, else the typed name, else the file."""
        if self.owner.id:
            return "id", self.owner.id
        return ("name", " ".join(self.name.casefold().split())) if self.name else ("", self.file)

    @property
    def feedback_file(self) -> str:
        """Safe on every system, and the same in each run."""
        words = re.sub(r"\W+", "_", self.file.removesuffix(".ipynb"))[:50]
        return f"{words}-{hashlib.sha256(os.fsencode(self.file)).hexdigest()[:8]}.txt"


def earlier_rows(out: Path) -> list[dict[str, str]]:
    """Those of the sheet at `out`, if there is one. Any other file there is refused."""
    if not out.exists():
        return []
    start = b""
    if out.is_file():
        with out.open("rb") as file:
            start = file.read(9)
    if b"file" not in start or (table := Table(out)).header[: len(_FIRST)] != _FIRST:
        raise CourseError(f"{out} exists, and is not a sheet of marks; choose another --out.")
    return [dict(zip(table.header, row, strict=False)) for row in table.rows.values()]


def sheet(rows: list[Row], seed: int) -> bytes:
    most = max(_FEWEST, *(len(row.marks) for row in rows))
    exercises = [f"exercise_{number + 1}" for number in range(most)]
    lines: list[list] = [[*_FIRST, *exercises[:_FEWEST], *_LATER, *exercises[_FEWEST:]]]
    for row in rows:
        marks = [_cell(name, mark, row.points[name]) for name, mark in row.marks.items()]
        marks += [""] * (most - len(marks))
        totals = [row.score, row.out_of] if row.lesson else ["", ""]
        first = [row.file, row.name, row.lesson, *totals, " ".join(row.notes + row.doubts)]
        later = [row.owner.id, "late" * row.owner.late, _writing(row), seed]
        lines.append([*first, row.feedback_file, *marks[:_FEWEST], *later, *marks[_FEWEST:]])
    return as_csv(lines)


def _cell(name: str, mark: Mark, points: int) -> str:
    return f"{name}: {mark.status}" + f" ({mark.earned} of {points})" * (points > 1)


def _writing(row: Row) -> str:
    if not (answers := row.writing.values()):
        return ""
    given = f"{sum(a.points or 0 for a in answers):g} of {sum(a.out_of for a in answers)}"
    waiting = sum(answer.waiting for answer in answers)
    return given + f", {waiting} not marked" * bool(waiting)
