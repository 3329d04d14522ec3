"""The English of a notebook or a page, cut into the pieces that are translated one by one."""

import re
from pathlib import Path

from course_tools.notebook.document import parse_notebook

_SECTION = re.compile(r"(?ms)^#+ (?:^```.*?^```|(?!^#+ ).)*")  # a comment in code is no heading


def english_pieces(original: Path, content: bytes | None = None) -> dict[str, str]:
    """A notebook's prose and alternative texts by cell id, or a page's sections by heading.

    `content` is read in place of the file, if it is given.
    """
    content = content or original.read_bytes()
    pieces = {}
    if original.suffix == ".ipynb":
        for cell in parse_notebook(content).cells:
            if cell.cell_type == "code":
                pieces[f"{cell.id}-alt"] = "\n".join(cell.metadata.get("alt", []))
            else:
                pieces[cell.id] = cell.source
    else:
        for section in _SECTION.findall(content.decode().replace("\r\n", "\n")):
            heading = section.partition("\n")[0]
            pieces[re.sub(r"\W+", "-", heading.lower()).strip("-")] = section.strip()
    return {key: text for key, text in pieces.items() if text}
