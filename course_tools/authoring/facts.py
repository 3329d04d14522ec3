"""What the tables and the site say of each lesson, from its notebook and its `facts.toml`.

A lesson's facts are `needs`, `builds`, `aim`, `trouble` and its glossary `terms`, and perhaps
`result`, `short_title`, `part` and `gallery`. An assignment's are `after` and `builds`.
"""

import re
import tomllib
from pathlib import Path

from course_lib.classroom.lesson_folders import lesson_folder
from course_lib.errors import CourseError
from course_lib.files import in_repository, notebooks, number_of
from course_tools.notebook.document import read_notebook
from course_tools.workspace.editions import read_pieces, translation_of
from course_tools.workspace.links import address


class Lesson:
    """A lesson or an assignment, described in one language."""

    def __init__(self, path: Path, language: str) -> None:
        self.path = path
        self.language = language
        self.number = number_of(path)
        self.notebook = read_notebook(path)  # in English
        self._file = lesson_folder(self.number) / "facts.toml"
        try:
            self.facts = tomllib.loads(self._file.read_text("utf-8"))
        except (OSError, tomllib.TOMLDecodeError) as error:
            raise CourseError(f"{self._file} cannot be read. {error}") from None

        opening = self.notebook.cells[0]
        translated = read_pieces(translation_of(path, language)).get(opening.id)
        text = translated.text if translated else opening.source
        self.title = text.partition("\n")[0].removeprefix("# ")  # as in "12. Attention"

    def text(self, name: str, default: str | None = None) -> str:
        """The fact `name` in this language. A fact that has a `default` may be left out."""
        if name not in self.facts and default is not None:
            return default
        try:
            return self.facts[name][self.language]
        except (KeyError, TypeError):
            raise CourseError(f"{self._file} needs `{name}.{self.language}`.") from None

    def link(self, text: str, page: str) -> str:
        """A Markdown link to the notebook, from the repository's file `page`."""
        return f"[{text}]({address(page, in_repository(self.path))})"

    def study_hours(self) -> float:
        """The study time that the table in the notebook's opening gives."""
        found = re.search(r"\| ([\d.]+) (hour|minute)", self.notebook.cells[0].source)
        if not found:
            raise CourseError(f"The opening of {self.path.name} needs a table with its study time.")
        return float(found[1]) if found[2] == "hour" else float(found[1]) / 60


def read_lessons(language: str) -> list[Lesson]:
    """The lessons in order, and then the assignments."""
    return [Lesson(path, language) for path in notebooks()]
