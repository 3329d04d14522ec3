"""A student's own file, such as `keras.py`, that Python would import in place of a library."""

import pkgutil
import site
import sys
from importlib.machinery import PathFinder
from pathlib import Path

from course_lib.errors import CourseError


def hiding_files(folder: Path) -> list[Path]:
    """The modules and packages in `folder` that have the name of an installed one."""
    libraries = [*site.getsitepackages(), site.getusersitepackages()]
    return [
        folder / (name if is_package else f"{name}.py")
        for _, name, is_package in pkgutil.iter_modules([str(folder)])
        if name in sys.stdlib_module_names or PathFinder.find_spec(name, libraries)
        if not name.startswith("course_")  # a clone of the course may well be installed too
    ]


def advice(path: Path) -> str:
    return f"{path} hides the library {path.stem}. Rename it, and restart the kernel."


def refuse_hiding_files() -> None:
    """Raise if a file in the current folder comes before its library on the import path."""
    for path in hiding_files(Path.cwd()):
        first = PathFinder.find_spec(path.stem)
        if first and Path(first.origin or "").is_relative_to(path):
            raise CourseError(advice(path))
