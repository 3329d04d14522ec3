"""A notebook in another language: the English one, with its prose replaced.

`notebooks/zh/NAME.md` has the prose. Each piece follows a comment with the id of its cell and the
fingerprint of the English that it translates. A page such as `README.md` has `README.zh.md`.
"""

import re
from pathlib import Path

from nbformat import NotebookNode

from course_lib.files import bundled, in_repository
from course_tools.workspace.links import address, anchors, rewrite_links
from course_tools.workspace.record import fingerprint, read_copy

MARK = re.compile(r"^<!-- ([\w-]+) (\w{8}) -->\n", re.MULTILINE)


def read_edition(path: Path, language: str) -> NotebookNode:
    """A cell stays in English if its translation is missing, or is of an earlier text."""
    notebook, page = read_copy(path), in_repository(path)
    if language != "en":
        pieces = read_pieces(translation_of(path, language))
        for cell in notebook.cells:
            then, text = pieces.get(cell.id, ("", ""))
            if then == fingerprint(cell):
                cell.source = localise_links(text, page, language)
            then, text = pieces.get(f"{cell.id}-alt", ("", ""))
            if then == fingerprint(described(cell)):
                cell.metadata.alt = text.split("\n")
    return notebook


def described(cell: NotebookNode) -> NotebookNode:
    """The alternative text of a cell's figures, one line for each, as a cell of prose."""
    return NotebookNode(cell_type="markdown", source="\n".join(cell.metadata.get("alt", [])))


def translation_of(path: Path, language: str) -> Path:
    if path.suffix == ".ipynb":
        return bundled(f"notebooks/{language}/{path.stem}.md")
    return path.with_suffix(f".{language}.md")


def read_pieces(path: Path) -> dict[str, tuple[str, str]]:
    """For each id, the English fingerprint and the translation."""
    parts = iter(MARK.split(path.read_text("utf-8") if path.is_file() else "")[1:])
    return {key: (then, text.strip()) for key, then, text in zip(*[parts] * 3, strict=True)}


def localise_links(markdown: str, page: str, language: str) -> str:
    """With links to a page's translation, where there is one, and to the same heading in it."""

    def new(target: str, anchor: str) -> str | None:
        english = bundled(target)
        if english.suffix != ".md" or not (other := translation_of(english, language)).exists():
            return None
        same = dict(zip(anchors(english), anchors(other), strict=False))
        return address(page, in_repository(other), same.get(anchor, anchor))

    return rewrite_links(markdown, page, new)
