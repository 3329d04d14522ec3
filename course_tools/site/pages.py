"""One language's sources for Sphinx. They lie as in the repository, so that links keep working."""

import base64
import re
from dataclasses import dataclass
from functools import cached_property
from html import escape
from pathlib import Path
from urllib.parse import quote

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from course_lib.files import LANGUAGES, bundled, in_repository, notebooks, number_of
from course_tools.links import COLAB, hosted_links, lesson_links
from course_tools.site import words
from course_tools.workspace.copies import prose
from course_tools.workspace.editions import localise_links, read_edition, translation_of
from course_tools.workspace.links import address, places, rewrite_links
from course_tools.workspace.record import as_bytes

DOWNLOADS = "downloads"
_BRANCH = "gh-pages"  # where the workflow puts the site, and so where Colab finds its copies
_SOLUTIONS = "notebooks/solutions"


@dataclass(frozen=True)
class Edition:
    language: str
    repository: str | None
    ref: str

    @property
    def folder(self) -> str:
        return "" if self.language == "en" else f"{self.language}/"

    @property
    def locale(self) -> str:
        return {"zh": "zh_CN"}.get(self.language, self.language)

    @property
    def title(self) -> str:
        return self._text("README.md").partition("\n")[0].removeprefix("# ")

    @cached_property
    def _pages(self) -> list[str]:
        return list(places())

    @cached_property
    def _links(self) -> dict[str, dict[str, str]]:
        return lesson_links(self.repository, self.ref) if self.repository else {}

    def _text(self, page: str) -> str:
        """Without a link to the other language, since every page has a switch."""
        other = translation_of(path := bundled(page), self.language)
        text = (other if other.exists() else path).read_text("utf-8")
        text = re.sub(r"(?m)^<!-- .* -->\n| ?\[(English|中文版)\]\(README.*?\)", "", text)
        text = text.replace("REPO_URL", self.repository or "REPO_URL")
        return self._linked(localise_links(text, page, self.language), page)

    def write(self, source: Path) -> None:
        files: dict[str, str | bytes] = {}
        books = {path: read_edition(path, self.language) for path in notebooks()}
        for page in self._pages:
            path = bundled(page)
            if path in books:
                files[page] = self._notebook(books[path], path)
            elif page.startswith(_SOLUTIONS):
                lesson = books[bundled("notebooks") / f"{path.stem}.ipynb"]
                title = f"{words.SOLUTIONS[self.language]}{_title(lesson)}"
                files[_staged(page)] = f"# {title}\n\n````python\n{path.read_text('utf-8')}````\n"
            elif path.suffix != ".md":
                files[page] = path.read_bytes()
            elif page == _english(page):
                files[_staged(page)] = self._text(page)
        worked = [Path(name).stem for name in files if name.startswith(_SOLUTIONS)]
        files[_staged(_SOLUTIONS)] = (
            f"# {words.WORKED[self.language]}\n{_tree(worked, 'maxdepth: 1')}"
        )
        gallery, front = self._gallery(books, files), str(files["index.md"])
        front = re.sub(r"!\[.*\n\n.*\n\n", "", front, count=1)  # the gallery has that figure
        if self.repository:
            clone = f"git clone {self.repository} course\ncd course\n"
            front = front.replace("```\n", f"```\n{clone}", 1)
        title, opening, rest = front.split("\n\n", 2)
        files["index.md"] = "\n\n".join([title, opening, gallery, rest, self._sidebar([*files])])
        for name, content in files.items():
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            (source / name).write_bytes(content.encode() if isinstance(content, str) else content)

    def _notebook(self, notebook: NotebookNode, path: Path) -> bytes:
        page = in_repository(path)
        for cell in prose(notebook):
            cell.source = self._linked(cell.source, page)
        for cell in notebook.cells:
            if outputs := cell.get("outputs"):
                cell.outputs = [o for o in outputs if "".join(o.get("text", "x")).strip()]
                for data in (output.get("data", {}) for output in outputs):
                    if "".join(data.get("text/plain", "")).startswith("interactive("):
                        data["text/plain"] = words.WIDGET[self.language]
        drawn = (cell for cell in notebook.cells if cell.get("outputs"))
        notebook.metadata.alt = [alt for cell in drawn for alt in cell.metadata.get("alt", [])]
        notebook.cells.insert(1, new_markdown_cell(self._buttons(path), id="buttons"))
        return as_bytes(notebook)

    def _buttons(self, path: Path) -> str:
        page, language = in_repository(path), self.language
        copy = escape(address(page, f"{DOWNLOADS}/{path.name}"))
        buttons = [f'<a href="{copy}" download>{words.DOWNLOAD[language]}</a>']
        if self.repository:
            links = hosted_links(self.repository, _BRANCH, f"{self.folder}{COLAB}/{path.name}")
            labels = {url: words.OPEN[language].format(host.title()) for host, url in links.items()}
            labels[self._links[path.stem]["binder"]] = words.BINDER[language]
            buttons += [f'<a href="{escape(url)}">{label}</a>' for url, label in labels.items()]
        note = words.STORED[language].format(address(page, "index.html"))
        note += f' <span class="course-local" hidden>{words.SAVE[language]}</span>'
        row = f'<p class="course-buttons">{" ".join(buttons)}</p>'
        return f'<div class="course-top">{row}<p class="course-note">{note}</p></div>'

    def _linked(self, markdown: str, page: str) -> str:
        """A file that is not on the site is linked in the repository, if that is known."""

        def new(target: str, anchor: str) -> str | None:
            if target in self._pages or target == _SOLUTIONS:
                return address(_staged(page), _staged(target), anchor)
            if not bundled(target).exists():
                return None  # Sphinx will report it
            public = self.repository and "assignments/solutions" not in target
            return f"{self.repository}/blob/{quote(self.ref)}/{target}" if public else ""

        return rewrite_links(markdown, page, new)

    def _gallery(self, books: dict[Path, NotebookNode], files: dict[str, str | bytes]) -> str:
        """Stored figures that lead to their lessons, and a way in. Adds the figures to `files`."""
        cards, paths = [], {number_of(path): path for path in books}
        for (number, key), caption in words.GALLERY.items():
            cell = next(cell for cell in books[paths[number]].cells if cell.id == key)
            figure = next(o.data["image/png"] for o in cell.outputs if "data" in o)
            files[f"{number}.png"] = base64.b64decode("".join(figure))
            image = f"![{cell.metadata.alt[0]}]({number}.png)"
            cards.append(f"[{image}{caption[self.language]}]({in_repository(paths[number])})")
        start = f"[{words.START[self.language]}]({in_repository(paths['00'])})"
        gallery = [":::{container} course-gallery", *cards, ":::"]
        return "\n\n".join([*gallery, ":::{container} course-buttons", start, ":::"])

    def _sidebar(self, names: list[str]) -> str:
        parts: dict[str, list[str]] = {}
        for path in notebooks():
            if title := words.PARTS.get(number_of(path)):
                parts[title[self.language]] = part = []
            part.append(in_repository(path))
        readme = bundled("README.md").read_text("utf-8")  # its table gives the manual's order
        linked = re.findall(r"(?m)^\| \[.+?\]\((docs/[\w-]+\.md)\)", readme)
        others = [name for name in names if name.startswith("data/")]
        parts[words.MANUAL[self.language]] = [*linked, _staged(_SOLUTIONS), *others]
        return "".join(_tree(part, "hidden:", f"caption: {title}") for title, part in parts.items())


def _title(notebook: NotebookNode) -> str:
    return notebook.cells[0].source.partition("\n")[0].removeprefix("# ")


def _english(page: str) -> str:
    return re.sub(rf"\.({'|'.join(LANGUAGES)})\.md$", ".md", page)


def _staged(page: str) -> str:
    """A page has one name in every language, so the switch between them needs no table."""
    page = re.sub(r"\.py$", ".md", _english(page))
    return {"README.md": "index.md", _SOLUTIONS: f"{_SOLUTIONS}/index.md"}.get(page, page)


def _tree(pages: list[str], *options: str) -> str:
    return "\n".join(["\n```{toctree}", *(f":{option}" for option in options), *pages, "```\n"])
