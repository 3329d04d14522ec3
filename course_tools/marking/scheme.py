"""What a notebook asks of a student: its exercises, its written questions, and their points."""

import ast
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from course_lib.classroom.checks import Check, course_check
from course_lib.errors import CourseError
from course_tools.marking.parsing import parse_cell
from course_tools.marking.slicing import binding, needed_by
from course_tools.marking.worker import OWN_CHECK, Task, mark, own_check
from course_tools.workspace.material import QUESTION, Material, check_calls, materials


class Question(NamedTuple):
    points: int
    own_lines: frozenset[str]  # of the question and its empty answer: not the student's


@dataclass(frozen=True)
class Scheme:
    number: str
    stubs: dict[str, str]  # each exercise's code as handed out, in order
    own: dict[str, Task]  # each of a teacher's exercises, with its stub as the answer
    questions: dict[str, Question]  # by number
    landmarks: frozenset[str]  # the ids and headings of its cells, at which a written answer ends

    @classmethod
    def of(cls, found: Material) -> "Scheme":
        cells = {cell.id: cell for cell in found.notebook.cells}
        stubs = {
            key.removeprefix("exercise-"): cell.source
            for key, cell in cells.items()
            if key.startswith("exercise-") and cell.cell_type == "code"
        }
        questions = {}
        for cell in cells.values():
            if asked := cell.cell_type == "markdown" and QUESTION.match(cell.source):
                text = f"{cell.source}\n{cells[f'answer-{asked[1]}'].source}"
                questions[asked[1]] = Question(int(asked[2]), frozenset(text.split("\n")))
        firsts = (cell.source.partition("\n")[0] for cell in cells.values())
        landmarks = frozenset([*cells, *(line for line in firsts if line.startswith("#"))])
        return cls(found.number, stubs, _own_tasks(found), questions, landmarks)

    def check(self, name: str) -> Check | None:
        """None for an exercise that only a teacher's private check can judge."""
        label = f"{self.number}.{name}"
        if name in self.own:
            return own_check(label, tuple(self.own[name].own_check))
        try:
            return course_check(label)
        except CourseError:
            return None

    def points(self, name: str) -> int:
        return check.points if (check := self.check(name)) else 1

    @property
    def out_of(self) -> int:
        return sum(map(self.points, self.stubs)) + sum(q.points for q in self.questions.values())

    def is_own(self, name: str) -> bool:
        return name in self.own or self.check(name) is None

    def try_own_checks(self) -> None:
        for task in self.own.values():
            if mark(task).status == "correct":
                raise CourseError(
                    f"The stub of {task.exercise} passes its check, so it would give the answer "
                    "away. Move the answer to a cell with the tag `solution`."
                )

    def require_checks(self, private: Collection[str]) -> None:
        for name in self.stubs:
            if not self.check(name) and (label := f"{self.number}.{name}") not in private:
                raise CourseError(
                    f"The exercise {label} has no check. Give it one in its notebook, as in "
                    f'check("{label}", {name}, Part(...)), or in a file for --checks.'
                )


def schemes(own: Path | None = None, language: str = "en") -> dict[str, Scheme]:
    return {number: Scheme.of(found) for number, found in materials(own, language).items()}


@cache
def stubs() -> dict[str, dict[str, str]]:
    """For each of the course's notebooks, its exercises in order, with their code as handed out."""
    return {number: scheme.stubs for number, scheme in schemes().items()}


def _own_tasks(found: Material) -> dict[str, Task]:
    """From the teacher's notebook. The cell in a student's copy is never used."""
    code = [cell for cell in found.notebook.cells if cell.cell_type == "code"]
    tasks = {}
    for label, call in check_calls(code).items():
        if given := [*call.args[2:], *(keyword.value for keyword in call.keywords)]:
            checked = next(n for n, cell in enumerate(code) if label in check_calls([cell]))
            quick = (c for c in code[: checked + 1] if "slow" not in c.metadata.get("tags", []))
            bodies = (parse_cell(cell.source) for cell in quick)
            body = [s for body in bodies if not isinstance(body, str) for s in body]
            body += ast.parse(f"{OWN_CHECK} = {ast.unparse(given[0])}").body
            name = label.partition(".")[2]
            stub = binding(body, name)
            needed = (needed_by(own, body, len(body)) for own in (stub, body[-1:]))
            tasks[name] = Task(label, *([*map(ast.unparse, part)] for part in needed))
    return tasks
