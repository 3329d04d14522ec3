"""Moodle's grading worksheet or Canvas' gradebook, with one column filled in."""

import re
from pathlib import Path

from course_lib.errors import CourseError
from course_tools.marking.export import Owner
from course_tools.marking.tables import Table, read_number
from course_tools.marking.totals import Total

_ASSIGNMENT = re.compile(r"(.*) \(\d+\)", re.DOTALL)  # the title of a column in Canvas
_LATE = re.compile(r"\blate\b")  # in Moodle's status, in English


class Gradebook:
    """It is read, and any doubt is raised, before the marking begins."""

    def __init__(self, path: Path, column: str | None = None) -> None:
        self.path, self.table = path, Table(path)
        rows = self.table.rows
        if (ids := self.table.column("ID")) and self.table.header[0] in ("Student", "LastName"):
            self.platform, self._names = "Canvas", slice(ids)
            self.column = self._canvas_column(column)
            # The rows above the students have no id. One of them is "Points Possible".
            above = [row[self.column] for row in rows.values() if not row[ids]]
            maximum = next((text for text in above if read_number(text) is not None), "")
            self.rows = {row[ids]: n for n, row in rows.items() if row[ids]}
        elif rows and all(re.fullmatch(r"\D+\d+", row[0]) for row in rows.values()):
            self.platform, self._names = "Moodle", slice(2)  # "Participant 123", in any language
            self.column = self._moodle_column(column)
            maximum = next(iter(rows.values()))[self.column + 1]
            self.rows = {re.sub(r"\D", "", row[0]): n for n, row in rows.items()}
        else:
            raise CourseError(
                f"{path} is neither Moodle's grading worksheet (not its gradebook export) nor "
                "Canvas' gradebook. Give the file as it was downloaded."
            )
        self.maximum, self._comma = read_number(maximum) or 0.0, "," in maximum
        if not self.maximum:
            raise CourseError(
                f"{path} gives no maximum above 0 for {self.table.header[self.column]!r}. "
                "Grade the assignment in points, and export the sheet again."
            )

    def _canvas_column(self, wanted: str | None) -> int:
        titles = {
            n: m for n, title in enumerate(self.table.header) if (m := _ASSIGNMENT.fullmatch(title))
        }
        name = (wanted or "").strip().casefold()
        found = [n for n, m in titles.items() if name in ("", m[0].casefold(), m[1].casefold())]
        if len(found) != 1:
            choices = ", ".join(repr(title[0]) for title in titles.values()) or "none"
            raise CourseError(f"Choose one assignment of {self.path} with --column: {choices}.")
        return found[0]

    def _moodle_column(self, wanted: str | None) -> int:
        """In any language, the grade comes just before the maximum, which every row repeats."""
        table, last = self.table, len(self.table.header) - 1
        if (named := table.column(wanted or "Grade")) is not None and named < last:
            return named
        first, *others = table.rows.values()
        decimals = (n for n, cell in enumerate(first) if re.fullmatch(r"\d+[.,]\d+", cell))
        maxima = [n for n in decimals if all(row[n : n + 1] == [first[n]] for row in others)]
        if wanted or not maxima or maxima[-1] - maxima[0] > 1:
            raise CourseError(f"Name the column of grades in {self.path} with --column.")
        return maxima[-1] - 1

    def require_some(self, owners: list[Owner]) -> None:
        if not any(owner.platform == self.platform and owner.id in self.rows for owner in owners):
            raise CourseError(
                f"No file's name has the id of a student in {self.path}. Download the submissions "
                f"and the sheet from the same assignment in {self.platform}, and rename no file."
            )

    def resembles(self, other: Table) -> bool:
        """Whether `other` has the same first columns, and one of the same students."""
        ids = slice(self._names.stop + 1) if self.platform == "Canvas" else slice(1)
        students = [self.table.rows[number][ids] for number in self.rows.values()]
        shared = any(row[ids] in students for row in other.rows.values())
        return shared and other.header[:2] == self.table.header[:2]

    def is_late(self, owner: Owner) -> bool:
        status, row = self.table.column("Status"), self.rows.get(owner.id)
        if self.platform != "Moodle" or status is None or row is None:
            return False
        return bool(_LATE.search(self.table.rows[row][status]))

    def fill(self, totals: list[Total], whole: bool) -> dict[str, list[str]]:
        """Returns the students whom the teacher should look at, under a heading for each reason.

        With `whole`, a total that lacks an exercise of the teacher's is not entered.
        """
        by_id = {
            t.files[0].owner.id: t for t in totals if t.files[0].owner.platform == self.platform
        }
        lists: dict[str, list[str]] = {}
        for student, number in self.rows.items():
            row, total = self.table.rows[number], by_id.get(student)
            before, reason = row[self.column], None
            if total is None or not total.best:
                reason = "No notebook that counts" if total else "No submission"
                reason += ", so left as it was"
            elif whole and any(file.unknown for file in total.best.values()):
                reason = "Needs --own, so left as it was"
            elif before.upper() == "EX":
                reason = "Excused, so left as it was"
            else:
                grade = round(self.maximum * total.score / (total.out_of or 1), 2)
                text = f"{grade:.2f}"
                self.table.put(number, self.column, text.replace(".", ",") if self._comma else text)
                if before and read_number(before) != grade:
                    reason = "An earlier grade was replaced"
            if reason:
                lists.setdefault(reason, []).append(" ".join(row[self._names]) + f" ({student})")
        for total in totals:
            if (owner := total.files[0].owner).id not in self.rows or owner.id not in by_id:
                lists.setdefault("Not in the gradebook", []).append(total.name)
        return lists
