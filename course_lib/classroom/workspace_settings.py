"""The language of a workspace, and whether it is a teacher's handout."""

import json
from pathlib import Path
from typing import NamedTuple

from course_lib.files import LANGUAGES, write_atomically

MANUAL = "manual"
# Each of these names a language. They are two, since a handout may be unzipped into a workspace.
CHOSEN = f"{MANUAL}/.language.json"  # by the student
HANDOUT = f"{MANUAL}/.handout.json"  # by the teacher


class Settings(NamedTuple):
    """What a folder remembers. A handout gains no solutions, and no notebooks but the teacher's."""

    language: str
    handout: str  # the language of the teacher's copies; empty for a student's own workspace


def read_settings(folder: Path) -> Settings:
    """A folder that has the solutions is a workspace, even if a handout was unzipped into it."""
    has_solutions = (folder / MANUAL / "solutions").is_dir()
    handout = "" if has_solutions else _language_in(folder / HANDOUT)
    return Settings(_language_in(folder / CHOSEN) or handout or "en", handout)


def write_language(path: Path, language: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, json.dumps(language).encode())


def _language_in(path: Path) -> str:
    try:
        language = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return ""
    return language if language in LANGUAGES else ""
