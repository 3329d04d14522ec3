"""List what the Chinese edition lacks, or has in an older form, with the English change beside it.

    python -m course_tools.authoring.translations [NAME...]

NAME is the start of a file's name, such as 02, A1 or README, or `messages`. A fault exits with 1.
"""

import difflib
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from course_lib.files import bundled, in_repository, notebooks
from course_tools.authoring import messages
from course_tools.authoring.comparing import differences
from course_tools.authoring.pieces import english_pieces
from course_tools.workspace.editions import Piece, read_pieces, text_fingerprint, translation_of


def originals() -> list[Path]:
    """Every notebook, and the pages that have a translation."""
    pages = [bundled("README.md"), *sorted(bundled("docs").glob("*.md"))]
    return [*notebooks(), *(page for page in pages if translation_of(page, "zh").exists())]


def faults(original: Path) -> Iterator[str]:
    """What is missing, stale or wrong in the translation of a notebook or a page."""
    english = english_pieces(original)
    chinese = read_pieces(translation_of(original, "zh"))
    yield from (f"{key} is no longer in the English." for key in chinese if key not in english)
    for key, text in english.items():
        comment = f"<!-- {key} {text_fingerprint(text)} -->"
        piece = chinese.get(key)
        if not piece or not piece.text:
            yield f"{key} is not translated. Begin it with this line:\n{comment}\n{text}"
        elif not piece.translates(text):
            change = _changed_sentences(_translated_english(original, key, piece), text)
            yield f"{key} is stale. Revise it, and change its first line to\n{comment}\n{change}"
        else:
            yield from (f"{key}: {fault}" for fault in differences(text, piece.text, original))


def _translated_english(original: Path, key: str, piece: Piece) -> str:
    """The English that `piece` translates, from git's history. Empty if that lacks it."""

    def git(*arguments: str) -> bytes:
        return subprocess.run(["git", *arguments], cwd=bundled(""), capture_output=True).stdout

    page = in_repository(original)
    for commit in git("log", "--format=%H", "--", page).decode().split():
        text = english_pieces(original, git("show", f"{commit}:{page}")).get(key, "")
        if piece.translates(text):
            return text
    return ""


def _changed_sentences(before: str, after: str) -> str:
    boundary = re.compile(r"\n+|(?<=[.?!]) ")
    lines = difflib.ndiff(boundary.split(before) if before else [], boundary.split(after))
    return "\n".join(line for line in lines if line[0] in "+-")


def main(names: list[str]) -> int:
    starts = tuple(names or [""])
    found = {}  # the faults of each translated file
    for original in originals():
        if original.name.startswith(starts):
            found[translation_of(original, "zh")] = list(faults(original))
    if "messages".startswith(starts):
        for path, wanted in messages.wanted_messages().items():
            found[path] = list(messages.faults(path, wanted))
    for path, texts in found.items():
        for text in texts:
            print(f"{in_repository(path)}: {text}\n")
    print(f"{sum(map(len, found.values()))} faults in {len(found)} files.")
    return 1 if any(found.values()) or not found else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
