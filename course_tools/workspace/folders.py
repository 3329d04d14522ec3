"""What lies where in a workspace, and which workspace a command means."""

import os
from pathlib import Path

from course_lib.classroom.workspace_settings import HANDOUT, MANUAL
from course_lib.errors import CourseError
from course_lib.files import bundled, notebooks

DEFAULT = "workspace"
OLD_COPIES = "old_copies"
MARKER = f"{MANUAL}/.copied.json"


def find_workspace(chosen: Path | None = None) -> Path:
    """`chosen`; else the workspace around this folder, the one in JupyterLab, or the default."""
    here = (chosen or Path.cwd()).expanduser().resolve()
    if any(map(holds_originals, [here, *here.parents])):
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
    served = [Path(root).resolve()] if (root := os.environ.get("JUPYTER_SERVER_ROOT")) else []
    # A subfolder may hold a spare copy of a lesson, so surer signs than that come first.
    sure = [folder for folder in around if os.path.lexists(folder / MARKER) or folder in served]
    defaults = [folder / DEFAULT for folder in around + served]
    for folder in sure + around + served + defaults:
        if is_workspace(folder):
            return folder
    raise CourseError(
        f"There are no copies of the lessons in or around {here}. "
        "Name the folder with your copies: --workspace FOLDER."
    )


def is_workspace(folder: Path) -> bool:
    """Those made by release 5ea5206 have no marker, only lessons."""
    signs = [MARKER, HANDOUT, *(lesson.name for lesson in notebooks())]
    return any(os.path.lexists(folder / sign) for sign in signs) and not holds_originals(folder)


def holds_originals(folder: Path) -> bool:
    """Whether this is `notebooks/`, of the installed course or of any other clone."""
    in_a_clone = folder.name == "notebooks" and os.path.lexists(folder.parent / "course_lib")
    return in_a_clone or folder.resolve() == bundled("notebooks").resolve()


def is_by_product(path: Path) -> bool:
    """Whether a file is part of a workspace's manual, old copies or training runs."""
    return any(
        folder.name in (MANUAL, OLD_COPIES, "runs") and is_workspace(folder.parent)
        for folder in path.parents
    )
