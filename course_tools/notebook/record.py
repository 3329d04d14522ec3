"""A student's copy keeps a record of how it was handed out.

The record is in the notebook's metadata, not the cells', so nothing done to a cell disturbs it.
"""

from typing import NamedTuple

from nbformat import NotebookNode

from course_lib.files import LANGUAGES
from course_tools.notebook.document import code_cells, fingerprint

STORED_RUN = "stored_run"  # in a lesson's metadata: the run that its stored outputs come from
Fingerprints = dict[str, str]  # of each cell, by its id, in the notebook's order


class Record(NamedTuple):
    cells: Fingerprints  # as they were handed out; empty if the copy has no record
    language: str  # empty for English
    handout: bool  # whether `course handout` made the copy
    own: str  # the notebook's number, if it has cells from a teacher's own folder


def make_copy(notebook: NotebookNode, language: str, handout: bool = False, own: str = "") -> None:
    """Turn `notebook` into a student's copy: remove all traces of a run, and add the record."""
    for cell in code_cells(notebook.cells):
        cell.outputs = []
        cell.execution_count = None
    notebook.metadata.pop(STORED_RUN, None)
    facts = {
        # A list, since editors sort the keys of a dictionary.
        "cells": [f"{cell.id} {fingerprint(cell)}" for cell in notebook.cells],
        "language": "" if language == "en" else language,
        "handout": handout,
        "own": own,
    }
    notebook.metadata["course"] = {name: value for name, value in facts.items() if value}


def read_record(notebook: NotebookNode) -> Record:
    """A student's file may hold anything here, so what cannot be read counts as absent."""
    facts = notebook.metadata.get("course")
    if not isinstance(facts, dict):
        facts = {}
    try:
        cells = dict(entry.split() for entry in facts["cells"])
    except (KeyError, TypeError, ValueError, AttributeError):
        cells = {}
    language = facts["language"] if facts.get("language") in LANGUAGES else ""
    return Record(cells, language, bool(facts.get("handout")), str(facts.get("own") or ""))
