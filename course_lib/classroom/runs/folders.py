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


def run_folder(name: str, fingerprint: dict[str, str]) -> Path:
    """The folder of the run with this fingerprint. A new variant says how it differs."""
    if not re.fullmatch(r"\w[\w =,+-]*(\.\w[\w =,+-]*)*(?<! )", name):
        raise CourseError(f"A run's name is also a folder's, so it cannot be {name!r}.")
    home = Path(_scratch().name if is_checking() else "runs") / name
    text = json.dumps(fingerprint, indent=1, sort_keys=True).encode()
    record = home / f"{hashlib.sha256(text).hexdigest()[:8]}.json"
    earlier = sorted(home.glob("*.json"), key=lambda path: path.stat().st_mtime)
    if earlier and not record.exists():
        last = json.loads(earlier[-1].read_bytes())
        changed = [part for part in fingerprint if last.get(part) != fingerprint[part]]
        changed = [part for part in changed if part in last] or changed or ["the code"]
        print(
            f"{name} starts afresh, because of a change in {', '.join(changed)}. "
            "The earlier run is kept, and comes back if you undo the change."
        )
    home.mkdir(parents=True, exist_ok=True)
    write_atomically(record, text)
    return record.with_suffix("")


@cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory()  # deleted when the kernel ends
