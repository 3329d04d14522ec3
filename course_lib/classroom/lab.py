"""Give a student their own copies of the lessons, and open JupyterLab on them."""

import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import nbformat

from course_lib.errors import CourseError
from course_lib.files import PathLike, lessons, write_atomically
from course_lib.progress import note


def copy_lessons(folder: Path) -> list[Path]:
    """Copy, with outputs cleared, the lessons that `folder` lacks. Returns the new files."""
    if folder.exists() and not folder.is_dir():
        raise CourseError(f"{folder} is a file, not a folder.")
    folder.mkdir(parents=True, exist_ok=True)
    copied = []
    for lesson in lessons():
        if os.path.lexists(copy := folder / lesson.name):
            continue
        notebook = nbformat.read(lesson, as_version=4)
        for cell in notebook.cells:
            if cell.cell_type == "code":
                cell.outputs, cell.execution_count = [], None
        write_atomically(copy, f"{nbformat.writes(notebook)}\n".encode())
        copied.append(copy)
    return copied


def open_lab(folder: PathLike, jupyter_flags: Sequence[str] = ()) -> int:
    """Run JupyterLab until it is shut down, and return its exit status."""
    folder = Path(folder).resolve()
    note(f"Your work is in {folder}; {len(copy_lessons(folder))} new lessons were copied there.")
    command = [sys.executable, "-m", "jupyterlab"]
    command += ["--LabApp.default_url=/lab/tree/00_start_here.ipynb", *jupyter_flags]
    if hasattr(os, "geteuid") and os.geteuid() == 0:  # in a container there is no other user
        command.append("--allow-root")
    # With this Python first on the path, `course` works in JupyterLab's terminals too.
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    with subprocess.Popen(command, cwd=folder, env={**os.environ, "PATH": path}) as jupyter:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is Jupyter's to answer
        signal.signal(signal.SIGTERM, lambda *_: jupyter.terminate())
        return jupyter.wait()
