"""Where a lesson's runs are kept: one folder for each name, and in it one for each variant."""

import hashlib
import json
import re
import tempfile
from functools import cache
from pathlib import Path

from course_lib.classroom.checking import is_checking
from course_lib.errors import CourseError
from course_lib.files import write_atomically

RULE = "2"  # raise it when fingerprints are made in a new way, so that no older one is trusted


def run_folder(name: str, hashes: dict[str, str]) -> Path:
    """The folder of the run whose parts have these hashes. A new variant says how it differs."""
    if not re.fullmatch(r"\w[\w =,+-]*(\.\w[\w =,+-]*)*(?<! )", name):
        raise CourseError(f"A run's name is also a folder's, so it cannot be {name!r}.")
    home = Path(_scratch().name if is_checking() else "runs") / name
    hashes = hashes | {"the rule": RULE}
    text = json.dumps(hashes, indent=1, sort_keys=True).encode()
    record = home / f"{hashlib.sha256(text).hexdigest()[:8]}.json"
    earlier = sorted(home.glob("*.json"), key=lambda path: path.stat().st_mtime)
    if earlier and not record.exists():
        print(f"{name} starts afresh, because {_difference(hashes, earlier[-1])}.")
    home.mkdir(parents=True, exist_ok=True)
    write_atomically(record, text)
    return record.with_suffix("")


def _difference(hashes: dict[str, str], record: Path) -> str:
    last = json.loads(record.read_bytes())
    if last.get("the rule") != RULE:
        older = record.with_suffix("")
        return f"its earlier run is from another version of the course. That run is kept in {older}"
    changed = [part for part in hashes | last if last.get(part) != hashes.get(part)]
    in_both = [part for part in changed if part in last and part in hashes]
    return (
        f"of a change in {', '.join(in_both or changed)}. "
        "The earlier run is kept, and comes back if you undo the change"
    )


@cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory()  # deleted when the kernel ends
