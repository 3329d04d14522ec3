"""A notebook's file, and a copy's record of the cells as they were handed out.

The record is in the notebook's metadata, not the cells', so nothing done to a cell disturbs it.
"""

import hashlib
import json
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from course_lib.errors import CourseError

_RELEASED = Path(__file__).with_name("5ea5206.json")  # that release's copies have no record


def add_record(notebook: NotebookNode, **facts: object) -> None:
    """Also clears the outputs. The `facts` that are set are kept beside the record."""
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
    # A list, since editors sort the keys of a dictionary.
    record = [f"{cell.id} {fingerprint(cell)}" for cell in notebook.cells]
    notebook.metadata["course"] = {"cells": record} | {k: v for k, v in facts.items() if v}


def recorded(notebook: NotebookNode, fact: str) -> object:
    course = notebook.metadata.get("course")
    return course.get(fact) if isinstance(course, dict) else None


def handed_out(notebook: NotebookNode, name: str) -> dict[str, str]:
    """The id and fingerprint of each cell that the copy called `name` began with, in order."""
    try:
        return dict(entry.split() for entry in notebook.metadata["course"]["cells"])
    except (KeyError, TypeError, ValueError, AttributeError):
        return json.loads(_RELEASED.read_bytes()).get(name, {})


def is_current(notebook: NotebookNode, fresh: NotebookNode, name: str) -> bool:
    return [*handed_out(notebook, name).items()] == [*handed_out(fresh, name).items()]


def fingerprint(*pieces: NotebookNode) -> str:
    """A short hash of a cell, or of the pieces of a split one. Blank lines do not count."""
    lines = [line.rstrip() for cell in pieces for line in cell.source.split("\n") if line.strip()]
    text = "\n".join([pieces[0].cell_type, *lines])
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:8]


def read_copy(path: Path) -> NotebookNode:
    return parse(path.read_bytes())


def parse(content: bytes) -> NotebookNode:
    """A notebook as any editor may have saved it. A cell that has no id gets an empty one."""
    try:
        notebook = nbformat.from_dict({"metadata": {}} | json.loads(content))
        notebook.cells = [_whole(cell) for cell in notebook.cells]
        notebook.metadata = {**notebook.metadata}
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise CourseError("It is empty, cut short or damaged.") from error
    return notebook


def as_bytes(notebook: NotebookNode) -> bytes:
    return f"{nbformat.v4.writes(notebook)}\n".encode(errors="backslashreplace")


def _whole(cell: NotebookNode) -> NotebookNode:
    unrun: dict[str, object] = {"outputs": [], "execution_count": None}
    empty = {"code": unrun, "markdown": {}, "raw": {}}
    tidy = {"id": str(cell.get("id") or ""), "source": "".join(cell.source)}
    return nbformat.from_dict({"metadata": {}, **empty[cell.cell_type], **cell, **tidy})
