"""The one way from the library to a lesson's own folder, in `course_lessons`."""

import importlib
from types import ModuleType


def lesson_module(number: str, name: str) -> ModuleType:
    """The module `name`, such as "checks", of a lesson ("01") or an assignment ("A1")."""
    folder = f"assignment{number[1:]}" if number.startswith("A") else f"lesson{number}"
    return importlib.import_module(f"course_lessons.{folder}.{name}")
