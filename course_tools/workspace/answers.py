"""Keep a student's answers working, and so their marks the same, in an updated lesson.

An answer may use an import that the student added to a cell that has since been replaced, or a
function that the lesson no longer has. Marking knows which statements each answer needs.
"""

import ast
import json
import tempfile
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from course_tools.marking.slicing import bound
from course_tools.marking.submission import Submission, read_submission
from course_tools.workspace.matching import Match
from course_tools.workspace.merging import LABEL, Merged, defines


def as_submitted(cells: list[NotebookNode], lesson: str | None = None) -> Submission:
    """What `course grade` would find in these cells."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "copy.ipynb"
        bare = [{**cell, "outputs": [], "attachments": {}} for cell in cells]
        path.write_text(json.dumps({"cells": bare}, indent=1))
        return read_submission(path, lesson)


def keep_answers_whole(old: Submission, matches: list[Match], merged: Merged) -> None:
    """Add to `merged` what its answers need from the `old` copy, with a remark on each addition."""
    stubs = as_submitted([match.cell for match in matches if match.intact], old.lesson).answers
    new = as_submitted(merged.cells, old.lesson)
    if old.name != new.name:
        _insert(merged.cells, "STUDENT", f"STUDENT = {old.name!r}", below=True)
    for name, (before, _) in old.answers.items():
        answer = _binding(before, {name})
        if not answer or answer == _binding(stubs[name].statements, {name}):
            continue
        after = new.answers[name].statements
        lost = [statement for statement in before if statement not in after]
        missing = _bound(lost) - _bound(after) | _bound(lost) & {name}
        if needed := [s for s in lost if (_bound([s]) or _mentioned(s)) & missing]:
            code = "\n".join([f"# {LABEL}: your answer to {name} needs this.", *needed])
            _insert(merged.cells, name, code, below=name in missing)
            merged.remarks.append(
                f"Your answer to {name} needs lines that the new lesson lacks. "
                f'They are in a new cell beside it, which runs; search for "{LABEL}".'
            )
            new = as_submitted(merged.cells, old.lesson)
        rewritten = [s for s in lost if s not in needed and not s.startswith(("import ", "from "))]
        if names := ", ".join(sorted(_bound(rewritten))):
            merged.remarks.append(
                f"Your answer to {name} uses {names}, which the course has changed. Check it again."
            )


def _insert(cells: list[NotebookNode], name: str, code: str, below: bool) -> None:
    """Put `code` above the first cell that defines `name`, or below the last."""
    found = [n for n, c in enumerate(cells) if c.cell_type == "code" and defines(c.source, name)]
    position = len(cells) if not found else found[-1] + 1 if below else found[0]
    cells.insert(position, new_code_cell(code))


def _binding(statements: list[str], names: set[str]) -> list[str]:
    return [statement for statement in statements if _bound([statement]) & names]


def _bound(statements: list[str]) -> set[str]:
    return bound(ast.parse("\n".join(statements)))


def _mentioned(statement: str) -> set[str]:
    return {node.id for node in ast.walk(ast.parse(statement)) if isinstance(node, ast.Name)}
