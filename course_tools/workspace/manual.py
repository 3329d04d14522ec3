"""A workspace's copy of the solutions, the manual and the model cards.

JupyterLab opens nothing outside its root, and a student on Windows cannot make symbolic links.
"""

import hashlib
import json
import os
from pathlib import Path

from course_lib.classroom.workspace_settings import MANUAL, read_settings
from course_lib.files import bundled, write_atomically
from course_lib.progress import note
from course_tools.workspace.folders import MARKER
from course_tools.workspace.links import manual_page, places


def refresh_manual(workspace: Path) -> None:
    """Bring the copy up to date, unless the folder is a handout, which is the teacher's."""
    try:
        if not read_settings(workspace).handout:
            write_manual(workspace, _pages())
    except OSError as error:  # the lessons work without it
        note(f"Links into {MANUAL}/ may not open. {error.strerror}: {error.filename}.")


def write_manual(workspace: Path, pages: dict[str, bytes]) -> None:
    """Write `pages`, and remove those no longer among them. What the student changed is kept."""
    before = _read_marker(workspace)
    after = {}
    for name, content in pages.items():
        path = workspace / name
        wanted = _hash(content)
        found = _hash_of(path)
        if found in (None, wanted, before.get(name)):
            after[name] = wanted
            if found != wanted:
                path.parent.mkdir(parents=True, exist_ok=True)
                write_atomically(path, content)
        else:
            after[name] = before.get(name, "")
            if after[name] != wanted:
                note(f"You changed {name}, so it is kept. Rename it to get the course's version.")
    for path in list((workspace / MANUAL).rglob("*")):
        name = path.relative_to(workspace).as_posix()
        if name in before and name not in pages and _hash_of(path) == before[name]:
            path.unlink()
    if after != before:
        write_atomically(workspace / MARKER, json.dumps(after, indent=1).encode())


def _pages() -> dict[str, bytes]:
    moved = places()
    pages = {}
    for page, place in moved.items():
        if place.endswith(".md"):
            pages[place] = manual_page(page, moved)
        elif place.startswith(f"{MANUAL}/"):
            pages[place] = bundled(page).read_bytes()
    return pages


def _read_marker(workspace: Path) -> dict[str, str]:
    """The hash of each file as it was copied."""
    try:
        return dict(json.loads((workspace / MARKER).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _hash_of(path: Path) -> str | None:
    if not os.path.lexists(path):
        return None
    return _hash(path.read_bytes()) if path.is_file() else "not a file"


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]
