"""A notebook in another language: the English one, with its prose replaced.

The prose is in the lesson's folder, as `zh.md`; a page such as `README.md` has `README.zh.md`.
Each piece of it follows a comment with a key and the fingerprint of the English that it translates.
"""

import re
from pathlib import Path
from typing import NamedTuple

from nbformat import NotebookNode

from course_lib.classroom.lesson_folders import lesson_folder
from course_lib.files import bundled, in_repository, number_of
from course_tools.notebook.document import fingerprint, read_notebook
from course_tools.workspace.links import address, anchors, rewrite_links

_PIECE = re.compile(r"(?ms)^<!-- ([\w-]+) (\w{8}) -->\n(.*?)(?=^<!-- [\w-]+ \w{8} -->$|\Z)")


class Piece(NamedTuple):
    """The translation of a cell, of a cell's alternative texts, or of a page's section."""

    fingerprint: str  # of the English
    text: str

    def translates(self, english: str) -> bool:
        return self.fingerprint == text_fingerprint(english)


def text_fingerprint(text: str) -> str:
    return fingerprint(NotebookNode(cell_type="markdown", source=text))


def translation_of(original: Path, language: str) -> Path:
    """Where the translation of a notebook or a page belongs, whether or not it exists."""
    if original.suffix == ".ipynb":
        return lesson_folder(number_of(original)) / f"{language}.md"
    return original.with_suffix(f".{language}.md")


def read_pieces(translation: Path) -> dict[str, Piece]:
    """The pieces of a translation, by key. A missing file has none."""
    text = translation.read_text("utf-8") if translation.is_file() else ""
    return {key: Piece(english, prose.strip()) for key, english, prose in _PIECE.findall(text)}


def read_edition(path: Path, language: str) -> NotebookNode:
    """The notebook in `language`. A cell whose translation is missing or stale stays in English."""
    notebook = read_notebook(path)
    pieces = read_pieces(translation_of(path, language))
    for cell in notebook.cells:
        prose = pieces.get(cell.id)
        if prose and prose.translates(cell.source):
            cell.source = localise_links(prose.text, in_repository(path), language)
        alt = pieces.get(f"{cell.id}-alt")
        if alt and alt.translates("\n".join(cell.metadata.get("alt", []))):
            cell.metadata.alt = alt.text.split("\n")
    return notebook


def localise_links(markdown: str, page: str, language: str) -> str:
    """Point each link at its page's translation, if there is one, and the same heading in it."""

    def translated_address(target: str, anchor: str) -> str | None:
        english = bundled(target)
        if english.suffix != ".md" or not translation_of(english, language).exists():
            return None
        translation = translation_of(english, language)
        headings = dict(zip(anchors(english), anchors(translation), strict=False))
        return address(page, in_repository(translation), headings.get(anchor, anchor))

    return rewrite_links(markdown, page, translated_address)
