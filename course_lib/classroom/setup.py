"""The first cell of every lesson: is this the right Python, with the right libraries?"""

import importlib
import os
import platform
import sys
from importlib import metadata

from course_lib.classroom.kernel import watch_cells
from course_lib.errors import CourseError

# Lowest and highest (major, minor); the same ranges as in pyproject.toml.
PYTHON = (3, 11), (3, 14)
TENSORFLOW = (2, 20), (2, 22)
# Colab and Kaggle set these. There a student cannot choose the versions.
_HOSTS = {"COLAB_RELEASE_TAG", "KAGGLE_KERNEL_RUN_TYPE"}
_ON_BINDER = (
    "Binder ends this session after ten minutes in which no cell runs, and deletes your answers.\n"
    "To keep them, save the notebook and choose File, Download, before every pause.\n"
    "To carry on in a new session, drag that file into the list of files on the left."
)


def prepare(tensorflow: bool = True) -> None:
    """Check the versions, set the plot style, and load TensorFlow without its start-up chatter."""
    _require("Python", platform.python_version(), *PYTHON)
    if tensorflow:
        _require("TensorFlow", _tensorflow_version(), *TENSORFLOW)
        importlib.import_module("course_lib.backend")
    from course_lib.classroom import plots

    plots.use_style()
    watch_cells()
    if "BINDER_LAUNCH_HOST" in os.environ:
        print(_ON_BINDER)
    print("Ready.")


def within(version: str, low: tuple[int, int], high: tuple[int, int]) -> bool:
    """Whether the major and minor numbers of `version` are from `low` to `high`."""
    return low <= tuple(map(int, version.split(".")[:2])) <= high


def _tensorflow_version() -> str | None:
    for name in ("tensorflow", "tensorflow-cpu"):
        try:
            return metadata.version(name)
        except metadata.PackageNotFoundError:
            continue
    return None


def _require(name: str, found: str | None, low: tuple[int, int], high: tuple[int, int]) -> None:
    if found and within(found, low, high):
        return
    wanted = f"{low[0]}.{low[1]} to {high[0]}.{high[1]}"
    has = f"{name} {found}" if found else f"no {name}"
    if found and any(variable in os.environ for variable in _HOSTS):
        print(f"Note: this machine has {has}. The course is tested with {wanted}.")
        return
    raise CourseError(
        f"This notebook runs on {sys.executable} with {has}, but the course needs {name} "
        f"{wanted}. Close Jupyter and run `python start.py` in the course's folder."
    )
