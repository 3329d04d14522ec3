"""Fill one column of Moodle's grading worksheet or Canvas' gradebook."""

import re
from collections import defaultdict
from pathlib import Path

from course_lib.errors import CourseError
from course_tools.marking.export import Owner
from course_tools.marking.tables import Table, read_number
from course_tools.marking.totals import Total

_CANVAS_ASSIGNMENT = re.compile(r"(?s)(?P<name>.*) \(\d+\)")  # the title of its column
_MOODLE_IDENTIFIER = re.compile(r"\D+\d+")  # "Participant 123", in any language


class Gradebook:
    """The file `source`, to be written to `target`. All doubts are raised before any marking."""

    def __init__(self, source: Path, target: Path, title: str | None = None) -> None:
        self.source = source
        self.target = target
        self.table = Table(source)
        rows = self.table.rows
        id_column = self.table.column("ID")
        if id_column and self.table.header[0] in ("Student", "LastName"):
            self.platform = "Canvas"
            self._id_column = id_column
            self._name_columns = id_column
            self._column = self._canvas_column(title)
            self._row_of = {row[id_column]: n for n, row in rows.items() if row[id_column]}
            # The rows above the students have no id. One of them is "Points Possible".
            above = [row[self._column] for row in rows.values() if not row[id_column]]
            maximum = next((text for text in above if read_number(text) is not None), "")
        elif rows and all(_MOODLE_IDENTIFIER.fullmatch(row[0]) for row in rows.values()):
            self.platform = "Moodle"
            self._id_column = 0
            self._name_columns = 2
            self._column = self._moodle_column(title)
            self._row_of = {re.sub(r"\D", "", row[0]): n for n, row in rows.items()}
            maximum = rows[min(rows)][self._column + 1]
        else:
            raise CourseError(
                f"{source} is neither Moodle's grading worksheet (not its gradebook export) nor "
                "Canvas' gradebook. Give the file as it was downloaded."
            )
        self._maximum = read_number(maximum) or 0.0
        self._decimal_mark = "," if "," in maximum else "."
        if not self._maximum:
            raise CourseError(
                f"{source} gives no maximum above 0 for {self.table.header[self._column]!r}. "
                "Grade the assignment in points, and export the sheet again."
            )

    def _canvas_column(self, wanted: str | None) -> int:
        wanted = (wanted or "").strip().casefold()
        titles = []
        found = []
        for position, title in enumerate(self.table.header):
            if assignment := _CANVAS_ASSIGNMENT.fullmatch(title):
                titles.append(repr(title))
                if wanted in ("", title.casefold(), assignment["name"].casefold()):
                    found.append(position)
        if len(found) != 1:
            choices = ", ".join(titles) or "none"
            raise CourseError(f"Choose one assignment of {self.source} with --column: {choices}.")
        return found[0]

    def _moodle_column(self, wanted: str | None) -> int:
        named = self.table.column(wanted or "Grade")
        if named is not None and named < len(self.table.header) - 1:
            return named
        # In any language, the grade comes just before the maximum, which every row repeats.
        first, *others = self.table.rows.values()
        maxima = [
            n
            for n, cell in enumerate(first)
            if re.fullmatch(r"\d+[.,]\d+", cell) and all(row[n : n + 1] == [cell] for row in others)
        ]
        if wanted or not maxima or maxima[-1] - maxima[0] > 1:
            raise CourseError(f"Name the column of grades in {self.source} with --column.")
        return maxima[-1] - 1

    def require_some(self, owners: list[Owner]) -> None:
        """Refuse a gradebook that has none of these students."""
        if not any(self._has(owner) for owner in owners):
            raise CourseError(
                f"No file's name has the id of a student in {self.source}. Download the "
                f"submissions and the sheet from the same assignment in {self.platform}, and "
                "rename no file."
            )

    def _has(self, owner: Owner) -> bool:
        return owner.platform == self.platform and owner.id in self._row_of

    def require_free_target(self) -> None:
        """Refuse to replace a file unless it has the same first columns, and a student of ours."""
        if not self.target.exists():
            return
        other = Table(self.target)
        width = self._id_column + 1
        students = [self.table.rows[number][:width] for number in self._row_of.values()]
        shares_student = any(row[:width] in students for row in other.rows.values())
        if not shares_student or other.header[:2] != self.table.header[:2]:
            raise CourseError(f"{self.target} exists, and is not this gradebook; name a new file.")

    def is_late(self, owner: Owner) -> bool:
        """Only Moodle's status tells, and only in English."""
        status = self.table.column("Status")
        if self.platform != "Moodle" or status is None or not self._has(owner):
            return False
        return bool(re.search(r"\blate\b", self.table.rows[self._row_of[owner.id]][status]))

    def fill(self, totals: list[Total], skip_unknown: bool) -> dict[str, list[str]]:
        """Enter the totals, but with `skip_unknown` none that lacks a teacher's exercise.

        Returns the students whom the teacher should look at, under a heading for each reason.
        """
        by_id = {total.owner.id: total for total in totals if self._has(total.owner)}
        lists = defaultdict(list)
        for student, number in self._row_of.items():
            if reason := self._enter(number, by_id.get(student), skip_unknown):
                name = " ".join(self.table.rows[number][: self._name_columns])
                lists[reason].append(f"{name} ({student})")
        lists["Not in the gradebook"] = [t.name for t in totals if not self._has(t.owner)]
        return lists

    def _enter(self, number: int, total: Total | None, skip_unknown: bool) -> str:
        """Enter a grade in the row `number`. Returns why the teacher should look at it, or ""."""
        before = self.table.rows[number][self._column]
        if total is None:
            return "No submission, so left as it was"
        if not total.best:
            return "No notebook that counts, so left as it was"
        if skip_unknown and any(row.unknown for row in total.best.values()):
            return "Needs --own, so left as it was"
        if before.upper() == "EX":
            return "Excused, so left as it was"
        grade = round(self._maximum * total.score / (total.out_of or 1), 2)
        self.table.put(number, self._column, f"{grade:.2f}".replace(".", self._decimal_mark))
        return "An earlier grade was replaced" if before and read_number(before) != grade else ""
