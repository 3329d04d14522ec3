"""Replace a student's copy of a lesson, by a fresh or an updated one, and keep the old file."""

import re
import uuid
from contextlib import suppress
from itertools import count
from pathlib import Path

from nbformat import NotebookNode

from course_lib.classroom.language import speaking
from course_lib.classroom.workspace_settings import read_settings
from course_lib.errors import CourseError
from course_lib.files import exclusive, notebooks, write_atomically
from course_tools.workspace import record
from course_tools.workspace.answers import as_submitted, keep_answers_whole
from course_tools.workspace.copies import fresh_copy, handout_copy
from course_tools.workspace.folders import OLD_COPIES
from course_tools.workspace.matching import match_cells
from course_tools.workspace.material import material
from course_tools.workspace.merging import counted, merge


def outdated(workspace: Path) -> list[Path]:
    """The notebooks whose copies were made from another version, or in another language."""
    found, language = [], read_settings(workspace).language
    for lesson in notebooks():
        with suppress(CourseError, OSError):
            copy = record.read_copy(workspace / lesson.name)
            if not _stays(copy, fresh_copy(lesson, language), lesson.name):
                found.append(lesson)
    return found


def reset(workspace: Path, lesson: Path) -> str:
    """Returns what was done, in words."""
    path, settings = workspace / lesson.name, read_settings(workspace)
    with suppress(OSError, CourseError):
        if record.recorded(record.read_copy(path), "own"):
            return f"{lesson.name} has your teacher's own cells, so take it from the handout again."
    if settings.handout:
        fresh = record.as_bytes(handout_copy(material(lesson, settings.handout), workspace))
    else:
        fresh = record.as_bytes(fresh_copy(lesson, settings.language))
    if not path.exists():
        write_atomically(path, fresh)
        return f"{lesson.name} was missing, and is now a fresh copy."
    if (content := path.read_bytes()) == fresh:
        return f"{lesson.name} is a fresh copy already."
    kept = _replace(path, content, fresh)
    return f"{lesson.name} is now a fresh copy. Your old file is {kept}."


def update(workspace: Path, lesson: Path) -> list[str]:
    """Returns what was done, and then any remarks. Nothing is done to a copy that is current."""
    language = read_settings(workspace).language
    path, fresh = workspace / lesson.name, fresh_copy(lesson, language)
    notebook = record.parse(content := path.read_bytes())
    if _stays(notebook, fresh, lesson.name):
        return []
    old = as_submitted(notebook.cells)
    if not lesson.name.startswith(old.lesson):
        raise CourseError(f"It holds lesson {old.lesson}.")
    then, now = (record.handed_out(version, lesson.name) for version in (notebook, fresh))
    matches = match_cells(notebook.cells, then, now)
    with speaking(language):
        merged = merge(matches, fresh.cells, then, now)
    keep_answers_whole(old, matches, merged)
    fresh.cells = _with_distinct_ids(merged.cells)
    fresh.metadata = fresh.metadata | notebook.metadata | {"course": fresh.metadata["course"]}
    kept = _replace(path, content, record.as_bytes(fresh))

    work = ["your name"] * bool(old.name)
    work += [counted(n, kind) for kind, n in (+merged.carried).items() if kind != "name"]
    carried = f", with {', '.join(work)}" if work else ""
    return [f"{lesson.name} is updated{carried}. Your old file is {kept}.", *merged.remarks]


def _stays(copy: NotebookNode, fresh: NotebookNode, name: str) -> bool:
    """A handout is the version that the teacher will mark."""
    return bool(record.recorded(copy, "handout")) or record.is_current(copy, fresh, name)


def _with_distinct_ids(cells: list[NotebookNode]) -> list[NotebookNode]:
    seen = set()
    for cell in cells:
        if cell.id in seen or not re.fullmatch(r"[\w-]{1,64}", cell.id, re.ASCII):
            cell.id = uuid.uuid4().hex[:8]
        seen.add(cell.id)
    return cells


def _replace(path: Path, old: bytes, new: bytes) -> str:
    """Returns where the old file is kept. It is safely there before the new one is written."""
    folder = path.parent / OLD_COPIES
    with exclusive(folder):
        if path.read_bytes() != old:
            raise CourseError("The file was saved just now; run the command again.")
        names = (folder / f"{path.stem}-{number}.ipynb" for number in count(1))
        kept = next(name for name in names if not name.exists())
        write_atomically(kept, old)
        write_atomically(path, new)
    return f"{OLD_COPIES}/{kept.name}"
