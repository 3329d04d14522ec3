"""Where the repository's pages go in a workspace, and their links, rewritten to work there."""

import posixpath
import re
import zlib
from collections.abc import Callable
from pathlib import Path
from urllib.parse import quote, unquote

from course_lib.classroom.workspace_settings import MANUAL
from course_lib.files import bundled, in_repository, notebooks

_PAGES = [
    "README*.md",
    "docs/**/*.*",
    "data/README.md",
    "data/models/*/README.md",
    "notebooks/solutions/*.py",
]
# Its groups: "!" for an image, the text, the address, and the anchor.
_LINK = re.compile(r"(!?)\[((?:[^\[\]\n]|\[[^\[\]\n]*\])*)\]\(([^\s()#]*)(?:#([^\s()]+))?\)")
_CODE_BLOCK = r"^```(?s:.*?)^```"


def places() -> dict[str, str]:
    """The path of each notebook and file of the manual: in the repository, and in a workspace."""
    moved = {}
    for pattern in _PAGES:
        for path in sorted(bundled("").glob(pattern)):
            page = in_repository(path)
            if path.is_file() and "/." not in page:
                moved[page] = f"{MANUAL}/{page.removeprefix('notebooks/')}"
    return moved | {in_repository(notebook): notebook.name for notebook in notebooks()}


def rewrite_links(markdown: str, page: str, new: Callable[[str, str], str | None]) -> str:
    """Give each link in the file `page` the address `new(target, anchor)`.

    The target is a path from the root. With None the link stays, and with "" only its text does.
    """

    def rewritten(link: re.Match[str]) -> str:
        image, text, address, anchor = link.groups("")
        if ":" in address:  # on the web
            return link[0]
        target = posixpath.join(posixpath.dirname(page), address) if address else page
        to = new(posixpath.normpath(target), unquote(anchor))
        if to is None:
            return link[0]
        return f"{image}[{text}]({to})" if to else text

    return _LINK.sub(rewritten, markdown)


def targets(markdown: str, page: str) -> list[tuple[str, str]]:
    """The target and anchor of each link within the repository."""
    found: list[tuple[str, str]] = []
    rewrite_links(markdown, page, lambda target, anchor: found.append((target, anchor)))
    return found


def address(page: str, target: str, anchor: str = "") -> str:
    """What a link in `page` must say to reach `target`. Both are paths from the root."""
    if anchor and page == target:
        return f"#{anchor}"
    path = posixpath.relpath(f"/{target}", posixpath.dirname(f"/{page}"))
    return f"{path}#{anchor}" if anchor else path


def relink(markdown: str, page: str, moved: dict[str, str]) -> str:
    """Rewrite the links of the repository's `page` for a workspace laid out as in `moved`.

    A link to a file of the course that is not in `moved` becomes plain text.
    """
    folders = {posixpath.dirname(old): posixpath.dirname(new) for old, new in moved.items()}

    def new(target: str, anchor: str) -> str | None:
        place = moved.get(target, folders.get(target))
        if place is None:
            return "" if bundled(target).exists() else None
        if anchor and target.endswith(".md"):
            anchor = _ascii_anchor(anchors(bundled(target)).get(anchor, anchor))
        return address(moved[page], place, anchor)

    return rewrite_links(markdown, page, new)


def manual_page(page: str, moved: dict[str, str]) -> bytes:
    """The repository's `page`, relinked. A heading that JupyterLab cannot find gets an anchor."""

    def with_anchor(found: re.Match[str]) -> str:
        heading = found["heading"]
        if heading is None or heading.isascii():  # a block of code has none
            return found[0]
        return f'<a id="{_ascii_anchor(_heading_name(heading))}"></a>\n\n{found[0]}'

    text = relink(bundled(page).read_text("utf-8"), page, moved)
    return re.sub(rf"(?m){_CODE_BLOCK}|^##+ (?P<heading>.+)", with_anchor, text).encode()


def _ascii_anchor(name: str) -> str:
    """Stand in for `name`, since JupyterLab does not scroll to an anchor with Chinese in it."""
    return quote(name, safe="',:?") if name.isascii() else f"at-{zlib.crc32(name.encode()):x}"


def _heading_name(heading: str) -> str:
    return heading.replace("`", "").strip().replace(" ", "-")


def anchors(page: Path) -> dict[str, str]:
    """From GitHub's name for each heading to JupyterLab's, which keeps capitals and marks."""
    text = re.sub(f"(?m){_CODE_BLOCK}", "", page.read_text("utf-8"))
    names = map(_heading_name, re.findall(r"(?m)^#+ (.+)", text))
    return {re.sub(r"[^\w-]", "", name.lower()): name for name in names}
