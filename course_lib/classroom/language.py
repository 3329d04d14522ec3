"""The language of hints and feedback. Messages are written in English, and translated as shown."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any

from course_lib.classroom.workspace_settings import CHOSEN, HANDOUT, read_settings
from course_lib.files import LANGUAGES, bundled

_chosen: ContextVar[str] = ContextVar("language", default="")


def say(message: str, *values: Any) -> str:
    """`message` in the reader's language, with `values` in its braces. A teacher's own is kept."""
    translated = catalogue(_chosen.get() or _of_this_kernel()).get(message, message)
    return translated.format(*values) if values else translated


@contextmanager
def speaking(language: str) -> Iterator[None]:
    token = _chosen.set(language)
    try:
        yield
    finally:
        _chosen.reset(token)


@cache
def catalogue(language: str) -> dict[str, str]:
    if language not in LANGUAGES[1:]:
        return {}
    from babel.messages.pofile import read_po

    with bundled(f"notebooks/{language}/messages.po").open("rb") as file:
        return {str(m.id): str(m.string) for m in read_po(file) if m.id and m.string}


@cache
def _of_this_kernel() -> str:
    """That of the workspace around the notebook. On Colab there is none, so a variable says."""
    around = Path.cwd(), *Path.cwd().parents
    marked = (f for f in around if os.path.lexists(f / CHOSEN) or os.path.lexists(f / HANDOUT))
    workspace = next(marked, None)
    return read_settings(workspace).language if workspace else os.getenv("COURSE_LANGUAGE", "en")
