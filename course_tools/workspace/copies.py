"""Make a student's copy of a notebook: for a workspace, for a handout, or for Colab and Kaggle."""

import re
from collections.abc import Collection
from copy import deepcopy
from pathlib import Path
from urllib.parse import quote

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from course_lib.classroom.language import say, speaking
from course_lib.classroom.workspace_settings import MANUAL
from course_lib.files import bundled
from course_tools.links import repository_url, require_ref
from course_tools.notebook.document import prose
from course_tools.notebook.record import make_copy
from course_tools.workspace.editions import localise_links
from course_tools.workspace.links import address, places, relink, rewrite_links
from course_tools.workspace.material import Material, read_material

_LINK_TO_SOLUTIONS = re.compile(r"\]\([^\s)]*\bsolutions\b")
_SENTENCE_END = re.compile(r"(?<=[.?!] )|(?<=[。？！])(?!）)|(?<=[。？！]）)")
# It is a function so that it leaves no name behind that an answer might use.
_INSTALL = """\
# Run this first. It installs the course, and keeps this machine's TensorFlow, Keras and NumPy.
def install_course(source, language):
    import os
    import subprocess
    import sys

    os.environ["COURSE_LANGUAGE"] = language
    for step in (["pip", "install", "--quiet", "--no-deps", source], ["course_lib.hosted"]):
        done = subprocess.run([sys.executable, "-m", *step], capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"The course was not installed. Is the internet on?\\n{done.stderr}")
    print(done.stdout, end="")


"""


def fresh_copy(lesson: Path, language: str = "en") -> NotebookNode:
    """A copy for a workspace, with links that work there."""
    material = read_material(lesson, language)
    moved = places()
    for cell in prose(material.notebook):
        cell.source = relink(cell.source, material.page, moved)
    make_copy(material.notebook, language)
    return material.notebook


def handout_copy(material: Material, folder: Path, coming: Collection[str] = ()) -> NotebookNode:
    """A copy that links only to files that are in `folder`, or among those `coming` to it."""
    moved = {}
    for page, place in places().items():
        is_there = place in coming or (folder / place).exists()
        if is_there and not place.startswith(f"{MANUAL}/solutions"):
            moved[page] = place
    moved[material.page] = material.name
    notebook = without_solutions(material)
    for cell in prose(notebook):
        cell.source = relink(cell.source, material.page, moved)
    return _as_handout(notebook, material)


def colab_copy(material: Material, repository: str, ref: str | None) -> NotebookNode:
    """A copy whose first cell installs the course from `repository`, and whose links go there."""
    url = repository_url(repository)
    require_ref(ref or "HEAD")

    def on_the_web(target: str, anchor: str) -> str | None:
        if not bundled(target).exists():
            return None
        if not target.endswith(".md"):
            return ""  # a stored lesson links to its solutions
        return f"{url}/blob/{quote(ref or 'HEAD')}/{target}#{anchor}".rstrip("#")

    notebook = without_solutions(material)
    for cell in prose(notebook):
        cell.source = rewrite_links(cell.source, material.page, on_the_web)
    source = f"git+{url}@{ref}" if ref else f"git+{url}"
    call = f"install_course({source!r}, {material.language!r})"
    notebook.cells.insert(0, new_code_cell(_INSTALL + call, id="install"))
    return _as_handout(notebook, material)


def _as_handout(notebook: NotebookNode, material: Material) -> NotebookNode:
    notebook.metadata.pop("widgets", None)  # their state may show a teacher's results
    own = material.number if material.own else ""
    make_copy(notebook, material.language, handout=True, own=own)
    return notebook


def without_solutions(material: Material) -> NotebookNode:
    """A copy without the sentences that link to solutions. A link to the glossary is kept."""
    link = address(material.page, "docs/glossary.md")
    with speaking(material.language):
        glossary = say("The terms in bold are in the [glossary]({}).", link)
    glossary = localise_links(glossary, material.page, material.language)

    def cut(line: str) -> str:
        if not _LINK_TO_SOLUTIONS.search(line):
            return line
        kept = []
        for sentence in _SENTENCE_END.split(line):
            if not _LINK_TO_SOLUTIONS.search(sentence):
                kept.append(sentence)
            elif "glossary" in sentence:
                kept.append(glossary)
        return "".join(kept).rstrip()

    notebook = deepcopy(material.notebook)
    for cell in prose(notebook):
        cell.source = "\n".join(cut(line) for line in cell.source.split("\n")).strip()
    return notebook
