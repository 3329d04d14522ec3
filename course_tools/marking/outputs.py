"""The files that marking writes, and how it keeps from replacing any that matter."""

import shutil
from pathlib import Path

from course_lib.errors import CourseError
from course_lib.files import require_replaceable
from course_lib.progress import note
from course_tools.marking.gradebook import Gradebook
from course_tools.marking.sheet import Row
from course_tools.marking.tables import Table


class Outputs:
    """The paths of the sheet, and of the files and folders that go beside it."""

    def __init__(self, sheet: Path, book: Gradebook | None = None) -> None:
        self.sheet = sheet
        self.totals = sheet.with_name(f"{sheet.stem}_totals.csv")
        self.writing = sheet.with_name(f"{sheet.stem}_written.csv")
        self.summary = sheet.with_name(f"{sheet.stem}_summary.txt")
        self.upload = sheet.with_name(f"{sheet.stem}_feedback.zip")
        self.feedback = sheet.with_name(f"{sheet.stem}_feedback")
        self.earlier = sheet.with_name(f"{sheet.stem}_earlier")
        self._book = book
        self.files = [self.sheet, self.totals, self.writing, self.summary, self.upload]
        if book:
            self.files.append(book.target)

    def require_free(self, inputs: list[Path]) -> None:
        """Refuse to replace one of the `inputs`, a file of another kind, or one that is in use."""
        paths = [path.resolve() for path in inputs + self.files]
        if len(set(paths)) < len(paths):
            raise CourseError("The submissions, --out and the two gradebooks need different names.")
        if self.totals.exists() and Table(self.totals).header[0] != "student_id":
            raise CourseError(f"{self.totals} exists, and is not our totals; choose another --out.")
        if self._book:
            self._book.require_free_target()
        for path in self.files:
            path.parent.mkdir(parents=True, exist_ok=True)
            require_replaceable(path)

    def keep_earlier(self, earlier: list[dict[str, str]], rows: list[Row]) -> None:
        """If most of the `earlier` marks are of other files, such as last week's, move them."""
        # Excel drops the 0 of a lesson's number.
        before = {(row["file"], row["lesson"].lstrip("0")) for row in earlier if row["score"]}
        now = {(row.file, row.lesson.lstrip("0")) for row in rows if row.lesson}
        if len(before & now) >= len(before) / 2:
            return
        number = 1
        while (folder := self.earlier / str(number)).exists():
            number += 1
        folder.mkdir(parents=True)
        for path in [*self.files, self.feedback]:
            if path.exists() and path != self.writing:  # that sheet never loses a row
                shutil.move(path, folder / path.name)
        note(f"{self.sheet} had the marks of other files. They are kept in {folder}.")
