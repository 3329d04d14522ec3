"""Recognise a workspace, and find the one that a command means."""

import os
from pathlib import Path

from course_lib.classroom.workspace_settings import HANDOUT, MANUAL
from course_lib.errors import CourseError
from course_lib.files import bundled, notebooks

MARKER = f"{MANUAL}/.copied.json"


def find_workspace(chosen: Path | None = None) -> Path:
    """`chosen`; else the workspace around this folder, the one in JupyterLab, or `workspace`."""
    here = (chosen or Path.cwd()).expanduser().resolve()
    if is_among_originals(here):
        raise CourseError(
            f"{here} is the course's own, and is never changed. "
            "Name the folder with your copies of the lessons: --workspace FOLDER."
        )
    if chosen:
        if not is_workspace(here):
            raise CourseError(f"There are no lessons in {here}; `course lab FOLDER` copies them.")
        return here

    around = []
    for folder in (here, *here.parents):
        around.append(folder)
        if holds_originals(folder / "notebooks"):  # nothing above the repository is meant
            break
    jupyter_root = os.environ.get("JUPYTER_SERVER_ROOT")
    served = [Path(jupyter_root).resolve()] if jupyter_root else []
    # A subfolder may hold a spare copy of a lesson, so surer signs than that come first.
    sure = [folder for folder in around if os.path.lexists(folder / MARKER) or folder in served]
    defaults = [folder / "workspace" for folder in around + served]
    for folder in sure + around + served + defaults:
        if is_workspace(folder):
            return folder
    raise CourseError(
        f"There are no copies of the lessons in or around {here}. "
        "Name the folder with your copies: --workspace FOLDER."
    )


def is_workspace(folder: Path) -> bool:
    """Whether `folder` has a workspace's manual, a handout's, or just a copy of a lesson."""
    signs = [MARKER, HANDOUT, *(lesson.name for lesson in notebooks())]
    return any(os.path.lexists(folder / sign) for sign in signs) and not holds_originals(folder)


def holds_originals(folder: Path) -> bool:
    """Whether this is `notebooks/`, of the installed course or of any other clone."""
    in_a_clone = folder.name == "notebooks" and os.path.lexists(folder.parent / "course_lib")
    return in_a_clone or folder.resolve() == bundled("notebooks").resolve()


def is_among_originals(folder: Path) -> bool:
    return any(holds_originals(around) for around in (folder, *folder.parents))
