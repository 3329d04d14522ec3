"""Read a submitted notebook: the student's name, the lesson, the answers and the writing.

Nothing here runs a student's code, or looks at a stored output.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from nbformat import NotebookNode

from course_lib.classroom.language import speaking
from course_lib.data import read_lines
from course_lib.errors import CourseError
from course_lib.files import LANGUAGES
from course_tools.marking.scheme import Scheme, schemes
from course_tools.notebook.answers import (
    Answer,
    find_answers,
    has_exercise,
    student_name,
    which_lesson,
)
from course_tools.notebook.document import fingerprint, first_line, parse_notebook, title
from course_tools.notebook.record import Fingerprints, read_record
from course_tools.workspace.material import QUESTION
from course_tools.workspace.merging import LABEL

LARGEST = 100_000_000  # bytes
SchemesIn = Callable[[str], dict[str, Scheme]]  # from a language to its schemes, by number
_COURSE_SCHEMES = partial(schemes, None)
_CHINESE_TITLE = re.compile(r"# \w+\. .*[\u4e00-\u9fff]")


@dataclass(frozen=True)
class Submission:
    name: str
    lesson: str
    language: str
    answers: dict[str, Answer]  # to the exercises that its handout had
    writing: dict[str, str]  # for each question's number
    unknown: list[str]  # exercises that its handout had, and the scheme has not


def read_submission(path: Path, schemes_in: SchemesIn = _COURSE_SCHEMES) -> Submission:
    """Raises CourseError, with a reason for the sheet, if the file is not a known notebook."""
    notebook = _read(path)
    cells = notebook.cells
    record = read_record(notebook)
    # Some editors drop the record, and then the title tells.
    language = record.language or ("zh" if _CHINESE_TITLE.match(title(notebook)) else "en")
    known = schemes_in(language)
    lesson = which_lesson(notebook, {number: scheme.stubs for number, scheme in known.items()})
    scheme = known[lesson]

    # A teacher may have added an exercise or a question after this copy was handed out.
    ids = {*record.cells, *(cell.id for cell in cells)}
    had = {key.removeprefix("exercise-") for key in ids if key.startswith("exercise-")}
    stubs = {
        name: stub
        for name, stub in scheme.stubs.items()
        if name in had or has_exercise(cells, name) or not scheme.is_own(name)
    }
    with speaking(language):
        answers = find_answers(cells, stubs)

    writing = {}
    if scheme.questions:
        # A copy that has changed its language may hold the course's words in both.
        editions = [schemes_in(other)[lesson] for other in LANGUAGES]
        for number in scheme.questions:
            below = _from_question(cells, number)
            if below or f"question-{number}" in ids or not record.cells:
                writing[number] = _written_answer(below, number, editions, record.cells)
    unknown = sorted(had - set(scheme.stubs))
    return Submission(student_name(cells), lesson, language, answers, writing, unknown)


def _read(path: Path) -> NotebookNode:
    if not path.is_file() or path.stat().st_size > LARGEST:
        raise CourseError("It is not an ordinary file, or is over 100 MB.")
    try:
        return parse_notebook("\n".join(read_lines(path)))
    except CourseError as error:
        if ".ipynb" in path.name.lower():
            raise CourseError("The notebook is empty, cut short or damaged.") from error
        raise CourseError("It is not a notebook. If it is an archive, unpack it first.") from error


def _from_question(cells: list[NotebookNode], number: str) -> list[NotebookNode]:
    """The cells from this question to the end. None, if the question and its answer are gone."""
    for position, cell in enumerate(cells):
        heading = QUESTION.match(cell.source)
        has_heading = heading and heading["number"] == number
        if has_heading or cell.id in (f"question-{number}", f"answer-{number}"):
            return cells[position:]
    return []


def _written_answer(
    cells: list[NotebookNode], number: str, editions: list[Scheme], handed_out: Fingerprints
) -> str:
    """What the student has written from the question to the next cell that was handed out."""
    ends = {end for scheme in editions for end in scheme.landmarks} - {f"answer-{number}"}
    given = {line for scheme in editions for line in scheme.questions[number].given_lines}
    lines = []
    for position, cell in enumerate(cells):
        if position > 0 and (cell.id in ends or first_line(cell) in ends):
            break
        # The question may have been reworded since, so the record also tells what was given.
        as_prose = NotebookNode(cell_type="markdown", source=cell.source)
        if handed_out.get(cell.id) == fingerprint(as_prose):
            continue
        for line in cell.source.split("\n"):
            if line.strip() and line not in given and not line.startswith(f"**{LABEL}"):
                lines.append(line)
    return "\n".join(lines)
