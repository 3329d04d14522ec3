"""Give a student their own copies of the lessons, and open JupyterLab on them."""

import os
import shlex
import signal
import subprocess
import sys
import sysconfig
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from course_lib.classroom.workspace_settings import CHOSEN, MANUAL, read_settings, write_language
from course_lib.errors import CourseError
from course_lib.files import PathLike, lessons, notebooks, write_atomically
from course_lib.progress import note
from course_tools.notebook.document import as_bytes, read_notebook
from course_tools.notebook.record import read_record
from course_tools.workspace.copies import fresh_copy
from course_tools.workspace.folders import holds_originals
from course_tools.workspace.manual import refresh_manual
from course_tools.workspace.merging import counted
from course_tools.workspace.replacing import outdated, update

_CONFIG = Path(__file__).resolve().parent / "workspace" / "jupyter"
# Defaults for JupyterLab. Whatever the user has chosen in its settings comes first.
OVERRIDES = _CONFIG / "labconfig" / "default_setting_overrides.json"


def copy_lessons(folder: Path) -> list[Path]:
    """Copy, with outputs cleared, the lessons that `folder` lacks. Returns the new files."""
    return _copy(lessons(), folder)


def fill_workspace(folder: Path) -> list[Path]:
    """The lessons and assignments that it lacks, and the pages that their links lead to."""
    if read_settings(folder).handout:
        return []
    copied = _copy(notebooks(), folder)
    refresh_manual(folder)
    return copied


def _copy(originals: list[Path], folder: Path) -> list[Path]:
    _make_folder(folder)
    copied, language = [], read_settings(folder).language
    for lesson in originals:
        if not os.path.lexists(copy := folder / lesson.name):
            write_atomically(copy, as_bytes(fresh_copy(lesson, language)))
            copied.append(copy)
    return copied


def _make_folder(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise CourseError(f"{folder} is a file, not a folder.")
    folder.mkdir(parents=True, exist_ok=True)


def set_language(folder: Path, language: str) -> None:
    """The copies that are there already change their prose as in an update, and keep their work."""
    _make_folder(folder)
    if (settings := read_settings(folder)).language == language:
        return
    write_language(folder / CHOSEN, language)
    if settings.handout not in ("", language):
        note("The menus and hints change their language. Your teacher's notebooks keep theirs.")
    for lesson in outdated(folder):
        copy = folder / lesson.name
        try:
            if copy.read_bytes() == as_bytes(fresh_copy(lesson, settings.language)):  # never saved
                write_atomically(copy, as_bytes(fresh_copy(lesson, language)))
            else:
                note("\n  - ".join(update(folder, lesson)))
        except CourseError as error:
            note(f"{lesson.name} keeps its language. {error}")


def open_lab(
    folder: PathLike, jupyter_flags: Sequence[str] = (), language: str | None = None
) -> int:
    """Run JupyterLab until it is shut down, and return its exit status."""
    folder = Path(folder).resolve()
    if holds_originals(folder):
        note(f"{folder} holds the course's own lessons, not copies.")
    else:
        if language := language or _language_of_loose_copy(folder):
            set_language(folder, language)
        copied = fill_workspace(folder)
        news = f" Copied {counted(len(copied), 'new notebook')} there." if copied else ""
        note(f"Your work is in {folder}.{news}")
        _offer_update(folder)
    command = [sys.executable, "-m", "jupyterlab", *_flags(jupyter_flags, folder)]
    environment = _environment(read_settings(folder).language)
    with subprocess.Popen(command, cwd=folder, env=environment) as jupyter:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is Jupyter's to answer
        signal.signal(signal.SIGTERM, lambda *_: jupyter.terminate())
        status = jupyter.wait()
    if not holds_originals(folder):
        _offer_update(folder)  # Jupyter's log has pushed the first offer off the screen
    return status


def _language_of_loose_copy(folder: Path) -> str | None:
    """A student may have downloaded a notebook alone, into a folder that is new to us."""
    for path in [] if (folder / MANUAL).exists() else sorted(folder.glob("*.ipynb")):
        with suppress(CourseError, OSError):
            if language := read_record(read_notebook(path)).language:
                return language
    return None


def _offer_update(folder: Path) -> None:
    if numbers := [lesson.name[:2] for lesson in outdated(folder)]:
        which = "a newer version of lesson" if len(numbers) == 1 else "newer versions of lessons"
        note(
            f"\nThe course has {which} {', '.join(numbers)}.\n"
            "To update and keep your answers, type `course update` in JupyterLab's terminal "
            "(File, New, Terminal).\n"
        )


def _flags(given: Sequence[str], folder: Path) -> list[str]:
    first = next((path.name for path in notebooks() if (folder / path.name).exists()), "")
    flags = [f"--LabApp.default_url=/lab/tree/{first}", *given]
    if hasattr(os, "geteuid") and os.geteuid() == 0:  # in a container there is no other user
        flags.append("--allow-root")
    # Unless it was started in a terminal, Jupyter opens login shells, which may reset the path.
    if os.name != "nt" and not os.isatty(1) and "terminado_settings" not in " ".join(given):
        shell = shlex.quote(os.environ.get("SHELL") or "sh")
        flags.append(f"--ServerApp.terminado_settings=shell_command={shell}")
    return flags


def _environment(language: str) -> dict[str, str]:
    """With `course` and this Python first on the path, for JupyterLab's terminals."""
    programs = [str(Path(sys.executable).parent), sysconfig.get_path("scripts")]
    configs = [_CONFIG] if language == "en" else [_CONFIG, _CONFIG / language]
    paths = {
        "PATH": [*dict.fromkeys(programs), os.environ.get("PATH")],
        "JUPYTER_CONFIG_PATH": [os.environ.get("JUPYTER_CONFIG_PATH"), *map(str, configs)],
    }
    joined = {name: os.pathsep.join(filter(None, parts)) for name, parts in paths.items()}
    return {**os.environ, **joined}
