"""What a user is told when a file of theirs cannot be opened."""

import difflib
from contextlib import suppress

from course_lib.errors import CourseError
from course_lib.files import PathLike, as_path


def unreadable(path: PathLike, error: OSError) -> CourseError:
    """The error to raise. For a missing file, it names the folder and any similar name there."""
    if not isinstance(error, FileNotFoundError):
        return CourseError(f"Cannot read {path}: {error.strerror or error}.")
    missing = as_path(path).absolute()
    while missing.parent != missing.parent.parent and not missing.parent.exists():
        missing = missing.parent  # the mistake is in the name of a folder
    ending = "."
    with suppress(OSError):
        names = {entry.name.lower(): entry.name for entry in missing.parent.iterdir()}
        close = difflib.get_close_matches(missing.name.lower(), names, n=1, cutoff=0.7)
        if close and names[close[0]] != missing.name:  # a broken link has the very same name
            ending = f"; did you mean {names[close[0]]!r}?"
    return CourseError(
        f"Cannot read {path}: there is no {missing.name!r} in the folder {missing.parent}{ending}"
    )
