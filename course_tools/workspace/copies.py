"""A student's copy of a notebook: for a workspace, or for a handout, which has no solutions."""

import re
from collections.abc import Collection
from copy import deepcopy
from pathlib import Path

from nbformat import NotebookNode

from course_lib.classroom.language import say, speaking
from course_lib.classroom.workspace_settings import MANUAL
from course_tools.workspace.editions import localise_links
from course_tools.workspace.links import address, places, relink
from course_tools.workspace.material import Material, material
from course_tools.workspace.record import add_record

_TO_SOLUTIONS = re.compile(r"\]\([^\s)]*\bsolutions\b")
_SENTENCE_END = re.compile(r"(?<=[.?!] )|(?<=[。？！])(?!）)|(?<=[。？！]）)")


def fresh_copy(lesson: Path, language: str = "en") -> NotebookNode:
    """The lesson without outputs, with links that work in a workspace, and with its record."""
    found, moved = material(lesson, language), places()
    for cell in prose(found.notebook):
        cell.source = relink(cell.source, found.page, moved)
    add_record(found.notebook, language=language != "en" and language)
    return found.notebook


def handout_copy(found: Material, folder: Path, coming: Collection[str] = ()) -> NotebookNode:
    """Its links lead only to files that are in `folder`, or are among those `coming` to it."""
    moved = {
        page: place
        for page, place in places().items()
        if place in coming or (folder / place).exists()
        if not place.startswith(f"{MANUAL}/solutions")
    }
    notebook = without_solutions(found)
    for cell in prose(notebook):
        cell.source = relink(cell.source, found.page, moved | {found.page: found.name})
    return as_handout(notebook, found)


def as_handout(notebook: NotebookNode, found: Material) -> NotebookNode:
    notebook.metadata.pop("widgets", None)  # their state may show a teacher's results
    language = found.language != "en" and found.language
    add_record(notebook, handout=True, own=found.own and found.number, language=language)
    return notebook


def without_solutions(found: Material) -> NotebookNode:
    """A copy without the sentences that link to solutions. A link to the glossary is kept."""
    with speaking(found.language):
        link = address(found.page, "docs/glossary.md")
        terms = say("The terms in bold are in the [glossary]({}).", link)
    terms, notebook = localise_links(terms, found.page, found.language), deepcopy(found.notebook)

    def cut(line: re.Match[str]) -> str:
        kept = (
            terms * ("glossary" in sentence) if _TO_SOLUTIONS.search(sentence) else sentence
            for sentence in _SENTENCE_END.split(line[0])
        )
        return "".join(kept).rstrip()

    for cell in prose(notebook):
        cell.source = re.sub(rf".*{_TO_SOLUTIONS.pattern}.*", cut, cell.source).strip()
    return notebook


def prose(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "markdown"]
