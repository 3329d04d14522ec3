"""What a submitted notebook holds: a name, a lesson, the code of each answer, and the writing.

Nothing here runs a student's code, or looks at a stored output.
"""

import ast
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from nbformat import NotebookNode

from course_lib.classroom.language import say, speaking
from course_lib.data import read_lines
from course_lib.errors import CourseError
from course_lib.files import LANGUAGES
from course_tools.marking.parsing import defines, parse_cell
from course_tools.marking.scheme import Scheme, schemes
from course_tools.marking.slicing import binding, bound, needed_by
from course_tools.workspace.material import QUESTION
from course_tools.workspace.merging import LABEL
from course_tools.workspace.record import fingerprint

LARGEST = 100_000_000  # bytes
_CHINESE_TITLE = r"# \w+\. .*[\u4e00-\u9fff]"


class Cell(NamedTuple):
    id: str
    is_code: bool
    source: str
    slow: bool


class Answer(NamedTuple):
    statements: list[str]  # to run in order; none if there is no answer to try
    note: str = ""


@dataclass(frozen=True)
class Submission:
    name: str
    lesson: str
    language: str
    answers: dict[str, Answer]  # to the exercises that its handout had
    writing: dict[str, str]  # for each question's number
    unknown: list[str]  # exercises that its handout had, and the scheme has not


def read_submission(
    path: Path,
    lesson: str | None = None,
    known: Callable[[str], dict[str, Scheme]] = lambda language: schemes(None, language),
) -> Submission:
    """Without the `lesson`'s number, it is recognised by its title and its exercises.

    `known` gives the schemes in a language.
    """
    cells, record = _read_cells(path)
    title = next((cell.source.partition("\n")[0] for cell in cells if not cell.is_code), "")
    # Some editors drop the record, and then the title tells.
    language = "zh" if "'language': 'zh'" in record or re.match(_CHINESE_TITLE, title) else "en"
    candidates = known(language)
    scheme = candidates[lesson or _lesson(cells, title, record, candidates)]
    given = re.findall(r"'([\w-]+) \w{8}'", record) + [cell.id for cell in cells]
    with speaking(language):
        code = [(cell, parse_cell(cell.source)) for cell in cells if cell.is_code]
        answers = {
            name: _answer(name, stub, code)
            for name, stub in scheme.stubs.items()
            if f"exercise-{name}" in given
            or any(_defines(cell, name) for cell in cells)
            or not scheme.is_own(name)
        }
    starts = {number: _question_at(cells, number) for number in scheme.questions}
    # A copy that has changed its language may hold the course's words in both.
    others = (known(other)[scheme.number] for other in LANGUAGES if other != language)
    editions = [scheme, *others] if starts else []
    writing = {
        number: _writing(cells[start:], editions, number, record)
        for number, start in starts.items()
        if start < len(cells) or f"question-{number}" in given or not record
    }
    had = (key.removeprefix("exercise-") for key in given if key.startswith("exercise-"))
    unknown = sorted({name for name in had if name not in scheme.stubs})
    return Submission(_name(code), scheme.number, language, answers, writing, unknown)


def _read_cells(path: Path) -> tuple[list[Cell], str]:
    """The cells, and the copy's record as text, since a student's file may hold anything there."""
    if not path.is_file() or path.stat().st_size > LARGEST:
        raise CourseError("It is not an ordinary file, or is over 100 MB.")
    try:
        notebook = json.loads("\n".join(read_lines(path)))
        cells = [
            Cell(
                str(cell.get("id")),
                cell["cell_type"] == "code",
                "".join(cell["source"]),
                "slow" in cell.get("metadata", {}).get("tags", []),
            )
            for cell in notebook["cells"]
        ]
        return cells, str((notebook.get("metadata") or {}).get("course", ""))
    except (CourseError, ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        if ".ipynb" in path.name.lower():
            raise CourseError("The notebook is empty, cut short or damaged.") from error
        raise CourseError("It is not a notebook. If it is an archive, unpack it first.") from error


def _defines(cell: Cell, name: str) -> bool:
    indented = re.sub(r"(?m)^\s+(?=def )", "", cell.source)
    return cell.id == f"exercise-{name}" or (cell.is_code and defines(indented, name))


def _lesson(cells: list[Cell], title: str, record: str, candidates: dict[str, Scheme]) -> str:
    """File names say nothing: platforms and students change them."""
    signs = {
        number: title.startswith(f"# {number}.")
        + sum(any(_defines(cell, name) for cell in cells) for name in scheme.stubs)
        + (f"'own': '{number}'" in record)
        + any(f'check("{number}.' in cell.source for cell in cells)
        for number, scheme in candidates.items()
    }
    labels = {n for cell in cells for n in re.findall(r"(?m)^check\(.(\w+)\.", cell.source)}
    if not signs[best := max(signs, key=signs.__getitem__)] or (labels and not labels & {*signs}):
        raise CourseError(
            "It has neither the title nor any exercise of a lesson. "
            "If it is a notebook of your own, name its folder with --own."
        )
    return best


def _question_at(cells: list[Cell], number: str) -> int:
    def starts(cell: Cell) -> bool:
        heading = QUESTION.match(cell.source)
        is_it = heading is not None and heading[1] == number
        return is_it or cell.id in (f"question-{number}", f"answer-{number}")

    return next((n for n, cell in enumerate(cells) if starts(cell)), len(cells))


def _writing(cells: list[Cell], editions: list[Scheme], number: str, record: str) -> str:
    """What the student has written from the question to the next cell that was handed out."""
    ends = {end for scheme in editions for end in scheme.landmarks} - {f"answer-{number}"}
    asked = {line for scheme in editions for line in scheme.questions[number].own_lines}
    lines = []
    for position, cell in enumerate(cells):
        if position and (cell.id in ends or cell.source.partition("\n")[0] in ends):
            break
        as_given = fingerprint(NotebookNode(cell_type="markdown", source=cell.source))
        if f"'{cell.id} {as_given}'" not in record:  # the question may have been reworded since
            lines += cell.source.split("\n")
    theirs = (line for line in lines if line not in asked and not line.startswith(f"**{LABEL}"))
    return "\n".join(filter(str.strip, theirs))


def _name(code: list[tuple[Cell, Any]]) -> str:
    """Read as text, so that forgotten or curly quotes cost nothing."""
    pattern = r"""^STUDENT(?:: str)? *= *(?:(["'])(.*?)\1 *(?:#.*)?|([^#\n]*).*)$"""
    found = (m for cell, _ in code for m in re.finditer(pattern, cell.source, re.MULTILINE))
    names = ((m[2] or m[3] or "").strip(" \"'“”‘’") for m in found)
    return next(filter(None, names), "")[:200]


def _answer(name: str, stub: str, code: list[tuple[Cell, Any]]) -> Answer:
    bodies: list[list[ast.stmt]] = [[] if isinstance(body, str) else body for _, body in code]
    untouched = ast.dump(binding(ast.parse(stub).body, name)[0])
    found = [
        n
        for n, (cell, body) in enumerate(code)
        if _defines(cell, name) and (isinstance(body, str) or binding(body, name))
    ] or [n for n, body in enumerate(bodies) if binding(body, name)][:1]
    if not found:
        return Answer([], say("its cell was deleted, or no longer defines it"))
    edited = [n for n in found if [*map(ast.dump, binding(bodies[n], name))] != [untouched]]
    chosen = ([n for n in edited if bodies[n]] or edited or found)[-1]
    if not (own := bodies[chosen]):
        return Answer([], say("its cell {}", code[chosen][1]))

    kept = [
        (n, statement)
        for n, body in enumerate(bodies)
        for statement in body
        if n == chosen or not (code[n][0].slow or name in bound(statement))
    ]
    # Helpers count as they stood when the student last checked this answer.
    checks = [
        n for n, (cell, _) in enumerate(code) if re.search(rf"check\(.*\.{name}\b", cell.source)
    ]
    before = sum(n <= max([chosen, *checks]) for n, _ in kept)
    statements = [*map(ast.unparse, needed_by(own, [s for _, s in kept], before))]
    if len(found) > 1:
        return Answer(
            statements, say("it is defined in {} cells; the lowest attempt is marked", len(found))
        )
    if not isinstance(binding(own, name)[-1], ast.FunctionDef | ast.ClassDef):
        return Answer(statements, say("it is imported or assigned, not written with def"))
    return Answer(statements)
