"""The language of hints and feedback. Messages are written in English, and translated as shown."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path

from course_lib.classroom.lesson_folders import LESSON_FOLDERS
from course_lib.classroom.workspace_settings import CHOSEN, HANDOUT, read_settings

_chosen: ContextVar[str] = ContextVar("language", default="")


def say(message: str, *values: object) -> str:
    """`message`, translated if a catalogue has it, with `values` in its braces."""
    language = _chosen.get() or _workspace_language()
    translated = catalogue(language).get(message, message)
    return translated.format(*values) if values else translated


@contextmanager
def speaking(language: str) -> Iterator[None]:
    """Within this block, `say` uses `language`."""
    token = _chosen.set(language)
    try:
        yield
    finally:
        _chosen.reset(token)


@cache
def catalogue(language: str) -> dict[str, str]:
    """The translation of each message, from the shared `.po` file and those of the lessons."""
    translations = {}
    for path in [*Path(__file__).parent.glob("*.po"), *sorted(LESSON_FOLDERS.glob("*/*.po"))]:
        if path.stem == language:
            from babel.messages.pofile import read_po  # English needs no Babel

            with path.open("rb") as file:
                finished = [m for m in read_po(file) if m.id and m.string and not m.fuzzy]
            translations.update({str(m.id): str(m.string) for m in finished})
    return translations


@cache
def _workspace_language() -> str:
    """The language of the workspace around the notebook. Colab has none, and sets a variable."""
    for folder in (Path.cwd(), *Path.cwd().parents):
        if os.path.lexists(folder / CHOSEN) or os.path.lexists(folder / HANDOUT):
            return read_settings(folder).language
    return os.getenv("COURSE_LANGUAGE", "en")
