"""An assignment as a student would hand it in, with the solution in place of the stubs."""

import ast
import re
from collections.abc import Collection, Mapping
from pathlib import Path

from nbformat import NotebookNode

from course_tools.marking.slicing import bound
from course_tools.workspace.record import read_copy


def solved(path: Path, skip: Collection[str] = (), settings: Mapping | None = None) -> NotebookNode:
    """The parts in `skip` stay unwritten. `settings` replaces the notebook's own values."""
    notebook = read_copy(path)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    cells = {cell.id.removeprefix("exercise-"): cell for cell in code if "exercise-" in cell.id}
    given = {name for cell in code for s in ast.parse(cell.source).body for name in bound(s)}
    text = (path.parent / "solutions" / f"{path.stem}.py").read_text("utf-8")
    helpers: list[str] = []  # they go in the cell of the next part
    for statement in ast.parse(text).body:
        source, names = str(ast.get_source_segment(text, statement)), bound(statement)
        if part := next(iter(names & cells.keys()), None):
            own = cells[part].source if part in skip else source
            cells[part].source, helpers = "\n\n\n".join([*helpers, own]), []
        elif names - given:
            helpers.append(source)
    for name, value in (settings or {}).items():
        assignment = rf"(?m)^((?:[\w, ]*, )?{name}\b[\w, ]* = .*)$"
        (cell,) = (cell for cell in code if re.search(assignment, cell.source))
        cell.source = re.sub(assignment, rf"\1\n{name} = {value}", cell.source)
    return notebook
