"""What a class works on: the course's notebooks, and those in a teacher's own folder."""

import ast
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from course_lib.classroom.language import say, speaking
from course_lib.errors import CourseError
from course_lib.files import in_repository, notebooks, number_of
from course_tools.marking.parsing import defines, parse_cell
from course_tools.workspace.editions import read_edition
from course_tools.workspace.record import fingerprint, read_copy

_HEADING = r"\s*#+ *(?:Question|问题) *(\d+)\b"
QUESTION = re.compile(rf"{_HEADING}.*[(（](\d+) *(?:points?|marks?|分)[)）]", re.IGNORECASE)
_STUDENT = 'STUDENT = ""  # your name, if you will hand this notebook in'
Item = TypeVar("Item")


@dataclass
class Material:
    page: str  # its path in the repository, from which its links start
    notebook: NotebookNode  # without solutions; each stub has the id `exercise-NAME`
    language: str
    own: bool = False  # whether it has cells from a teacher's folder

    @property
    def name(self) -> str:
        return Path(self.page).name

    @property
    def number(self) -> str:
        return number_of(Path(self.page))


def material(path: Path, language: str = "en") -> Material:
    return _tidy(Material(in_repository(path), read_edition(path, language), language))


def materials(own: Path | None = None, language: str = "en") -> dict[str, Material]:
    """By number. A notebook in `own` that has a lesson's number is added to that lesson.

    If it began as a copy of the lesson, it takes the lesson's place.
    """
    found = {number_of(path): material(path, language) for path in notebooks()}
    paths = sorted(own.glob("[!.]*.ipynb")) if own else []
    if own and not paths:
        raise CourseError(f"There are no notebooks in {own}; --own names a folder of your own.")
    for path in paths:
        try:
            notebook = read_copy(path)
        except CourseError as error:
            raise CourseError(f"{path} cannot be read. {error}") from None
        if not re.fullmatch(r"[A-Za-z0-9]+", number := number_of(path)):
            raise CourseError(f"Begin the name of {path} with a short label, as in T1_topic.ipynb.")
        _require_readable(notebook, path)
        page, number = f"notebooks/{path.name}", _number(found, number) or number
        if base := found.get(number):
            if base.own:
                raise CourseError(f"Two notebooks in {own} begin with {number}; keep one.")
            page, notebook = base.page, _joined(base.notebook, notebook)
        elif not any(cell.source.startswith("STUDENT") for cell in notebook.cells):
            below_title = sum(cell.cell_type == "markdown" for cell in notebook.cells[:1])
            notebook.cells.insert(below_title, new_code_cell(_STUDENT, id="student"))
        found[number] = _tidy(Material(page, notebook, language, own=True))
    return found


def choose(items: dict[str, Item], names: Iterable[str]) -> dict[str, Item]:
    """Those with these numbers, such as 02, 2, a1, or a file's name."""
    chosen, files = {}, {path.stem: number_of(path) for path in notebooks()}
    for name in names:
        number = _number(items, files.get(Path(name).name.removesuffix(".ipynb"), name))
        if number is None:
            raise CourseError(f"There is no lesson {name!r}. Choose from {', '.join(items)}.")
        chosen[number] = items[number]
    return chosen


def check_calls(cells: Iterable[NotebookNode]) -> dict[str, ast.Call]:
    """Each `check("10.name", ...)`, by its first argument."""
    bodies = (parse_cell(cell.source) for cell in cells if "check(" in cell.source)
    return {
        str(call.args[0].value): call
        for body in bodies
        for statement in ([] if isinstance(body, str) else body)
        if isinstance(statement, ast.Expr)
        and isinstance(call := statement.value, ast.Call)
        and ast.unparse(call.func) == "check"
        and call.args
        and isinstance(call.args[0], ast.Constant)
    }


def _number(numbers: Iterable[str], typed: str) -> str | None:
    return next((n for n in numbers if typed.lower() in (n.lower(), n.removeprefix("0"))), None)


def _require_readable(notebook: NotebookNode, path: Path) -> None:
    """A check or a question that is not recognised would lose its points without a word."""
    for cell in notebook.cells:
        checks = cell.cell_type == "code" and "check(" in cell.source
        if checks and isinstance(problem := parse_cell(cell.source), str):
            raise CourseError(f"In {path}, a cell with a check {problem}.")
        heading = cell.cell_type == "markdown" and re.search(f"(?mi)^{_HEADING}", cell.source)
        if heading and not QUESTION.match(cell.source):
            raise CourseError(
                f"In {path}, begin a cell with `### Question {heading[1]} (5 points)`, with a "
                "whole number of points. If it is not to be marked, give it another heading."
            )


def _joined(lesson: NotebookNode, added: NotebookNode) -> NotebookNode:
    ids = [cell.id for cell in lesson.cells]
    if sum(cell.id in ids for cell in added.cells) > len(ids) / 2:
        return added
    lesson.cells += added.cells
    return lesson


def _tidy(found: Material) -> Material:
    notebook = found.notebook
    seen: set[str] = set()
    cells = [cell for cell in notebook.cells if "solution" not in cell.metadata.get("tags", [])]
    code = [cell for cell in cells if cell.cell_type == "code"]
    for label in check_calls(code):
        number, _, name = label.partition(".")
        stubs = [cell for cell in code if defines(cell.source, name)]
        if number != found.number:
            raise CourseError(f'In {found.name}, call the check "{found.number}.{name or number}".')
        if len(stubs) != 1 or stubs[0].id in seen - {""}:
            raise CourseError(
                f"{found.name} must define {name} once, in a cell of its own. "
                "Give the cell with your answer the tag `solution`."
            )
        stubs[0].id = f"exercise-{name}"
        seen.add(stubs[0].id)
    notebook.cells, notebook.nbformat_minor, seen = [], 5, set()
    for position, cell in enumerate(cells):
        notebook.cells.append(cell)
        if question := cell.cell_type == "markdown" and QUESTION.match(cell.source):
            if (key := f"question-{question[1]}") in seen:
                raise CourseError(f"{found.name} has two of Question {question[1]}.")
            cell.id, answer = key, f"answer-{question[1]}"
            if all(other.id != answer for other in cells):
                with speaking(found.language):
                    notebook.cells.append(new_markdown_cell(say("*Your answer.*"), id=answer))
        elif cell.id in seen or not cell.id:
            cell.id = f"{fingerprint(cell)}-{position}"
        seen.add(cell.id)
    return found
