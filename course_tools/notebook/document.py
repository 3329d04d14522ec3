"""Read and write a notebook's file, and pick out its cells."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from course_lib.errors import CourseError


def read_notebook(path: Path) -> NotebookNode:
    return parse_notebook(path.read_bytes())


def parse_notebook(content: bytes | str) -> NotebookNode:
    """Read a notebook as any editor may have saved it. A cell with no id gets an empty one."""
    try:
        notebook = json.loads(content)
        notebook["cells"] = [_with_all_fields(cell) for cell in notebook["cells"]]
        notebook["metadata"] = dict(notebook.get("metadata") or {})
        return nbformat.from_dict(notebook)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise CourseError("It is empty, cut short or damaged.") from error


def _with_all_fields(cell: dict) -> dict:
    cell["id"] = str(cell.get("id") or "")
    cell["cell_type"] = str(cell["cell_type"])
    cell["source"] = "".join(cell["source"])
    cell["metadata"] = dict(cell.get("metadata") or {})
    if cell["cell_type"] == "code":
        cell.setdefault("outputs", [])
        cell.setdefault("execution_count", None)
    return cell


def as_bytes(notebook: NotebookNode) -> bytes:
    return f"{nbformat.v4.writes(notebook)}\n".encode(errors="backslashreplace")


def fingerprint(*pieces: NotebookNode) -> str:
    """A short hash of a cell, or of the pieces of a split one. Blank lines do not count."""
    lines = [line.rstrip() for cell in pieces for line in cell.source.split("\n") if line.strip()]
    text = "\n".join([pieces[0].cell_type, *lines])
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:8]


def prose(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "markdown"]


def code_cells(cells: Iterable[NotebookNode]) -> list[NotebookNode]:
    return [cell for cell in cells if cell.cell_type == "code"]


def has_tag(cell: NotebookNode, tag: str) -> bool:
    tags = cell.metadata.get("tags")
    return isinstance(tags, list) and tag in tags


def first_line(cell: NotebookNode) -> str:
    return cell.source.partition("\n")[0]


def title(notebook: NotebookNode) -> str:
    """The first line of the first cell that is not code."""
    return next((first_line(cell) for cell in notebook.cells if cell.cell_type != "code"), "")
