"""What a user says about their own files: the paths, and the options for reading them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from course_lib.arguments import require_known
from course_lib.errors import CourseError

READING = ["encoding", "separator", "header", "columns", "keep_quotes", "reverse"]
PREPARING = ["valid", "test", "vocab", "unit", "lowercase", "simplify"]
_SWITCHES = {"header", "keep_quotes", "reverse", "parallel", "lowercase", "simplify"}
_ANSWERS = {"yes": True, "true": True, "1": True, "no": False, "false": False, "0": False}


@dataclass(frozen=True)
class OwnFiles:
    """`paths` has the key "data", and those of "valid", "test" and "vocab" that were given."""

    paths: dict[str, list[Path]]
    options: dict[str, Any]

    def for_sharing(self) -> dict[str, Any]:
        """The options that were set, and the files' names without their private folders."""
        names = {part: [path.name for path in paths] for part, paths in self.paths.items()}
        given = {}
        for name, value in self.options.items():
            is_set = value is not None if name == "header" else value and value != "auto"
            if is_set and name != "parallel":
                given[name] = ",".join(map(str, value)) if name == "columns" else value
        return {"files": names, "options": given}


def parse_options(**options: Any) -> dict[str, Any]:
    """Check the options, and convert those written as a flag's value, such as "no" or "2,1"."""
    require_known(options, [*READING, *PREPARING, "parallel"], "option")
    return {name: _parse(name, value) for name, value in options.items()}


def _parse(name: str, value: object) -> object:
    if value is None:
        return None
    if name in _SWITCHES:
        if str(value).lower() not in _ANSWERS:
            raise CourseError(f"The option {name} is True or False, not {value!r}.")
        return _ANSWERS[str(value).lower()]
    if name == "columns" and isinstance(value, str | int):
        return str(value).split(",")
    if name in ("encoding", "separator", "unit") and not isinstance(value, str):
        raise CourseError(f"The option {name} is one string, as its flag takes, not {value!r}.")
    return value
