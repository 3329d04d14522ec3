"""The files that marking writes, and how it keeps from replacing any that matter."""

import shutil
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

from course_lib.errors import CourseError
from course_lib.files import require_replaceable
from course_lib.progress import note
from course_tools.marking.gradebook import Gradebook
from course_tools.marking.sheet import Row
from course_tools.marking.tables import Table


class Outputs(NamedTuple):
    sheet: Path
    totals: Path
    writing: Path
    summary: Path
    upload: Path
    feedback: Path  # a folder
    earlier: Path  # a folder

    @classmethod
    def beside(cls, out: Path) -> "Outputs":
        ends = ["totals.csv", "written.csv", "summary.txt", "feedback.zip", "feedback", "earlier"]
        return cls(out, *(out.with_name(f"{out.stem}_{end}") for end in ends))

    def require_free(self, export: Path, gradebook: Sequence[Path], book: Gradebook | None) -> None:
        """No input, and no file of another kind, is ever replaced."""
        targets = [*self[:-2], *gradebook[1:]]
        named = [path.resolve() for path in [export, *gradebook[:1], *targets]]
        if len(set(named)) < len(named):
            raise CourseError("The submissions, --out and the two gradebooks need different names.")
        if self.totals.exists() and Table(self.totals).header[0] != "student_id":
            raise CourseError(f"{self.totals} exists, and is not our totals; choose another --out.")
        if book and gradebook[1].exists() and not book.resembles(Table(gradebook[1])):
            raise CourseError(f"{gradebook[1]} exists, and is not this gradebook; name a new file.")
        for path in targets:
            path.parent.mkdir(parents=True, exist_ok=True)
            require_replaceable(path)

    def keep_earlier(
        self, earlier: list[dict[str, str]], rows: list[Row], filled: Sequence[Path]
    ) -> None:
        """Move aside the marks of other files, such as last week's. The writing loses no rows."""
        before = {(row["file"], row["lesson"].lstrip("0")) for row in earlier if row["score"]}
        now = {(row.file, row.lesson.lstrip("0")) for row in rows if row.lesson}  # Excel drops a 0
        if 2 * len(before & now) >= len(before):
            return
        folder = next(path for n in count(1) if not (path := self.earlier / str(n)).exists())
        folder.mkdir(parents=True)
        for path in [self.sheet, self.totals, self.summary, self.upload, self.feedback, *filled]:
            if path.exists():
                shutil.move(path, folder / path.name)
        note(f"{self.sheet} had the marks of other files. They are kept in {folder}.")
