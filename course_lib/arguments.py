"""Checks of what callers pass to the public functions."""

import os
from collections.abc import Iterable
from difflib import get_close_matches
from numbers import Integral
from pathlib import Path
from typing import Any

from course_lib.errors import CourseError
from course_lib.files import Files, as_path


def require_positive(**sizes: int) -> None:
    """Refuse any size that is not an integer, of Python or NumPy, from 1 up."""
    for name, size in sizes.items():
        if not isinstance(size, Integral):
            raise CourseError(f"{name} must be an integer, not {size!r}.")
        if size < 1:
            raise CourseError(f"{name} must be at least 1, not {size}.")


def require_known(names: Iterable[str], known: Iterable[str], kind: str) -> None:
    """Refuse the first of `names` that is not `known`. `kind` is a noun, such as "option"."""
    choices = list(known)
    for name in names:
        if name not in choices:
            close = get_close_matches(name, choices, 1)
            advice = f"did you mean {close[0]}?" if close else f"choose from {', '.join(choices)}."
            raise CourseError(f"There is no {kind} {name!r}; {advice}")


def as_list(texts: Iterable[Any]) -> list[Any]:
    """Like `list(texts)`, but one string is one text, and not a list of characters."""
    return [texts] if isinstance(texts, str) else list(texts)


def as_paths(files: Files) -> list[Path]:
    given = [files] if isinstance(files, str | os.PathLike) else files
    return [as_path(file) for file in given]
