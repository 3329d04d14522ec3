"""What changes when a lesson runs under test. Nothing here acts in a student's notebook.

`COURSE_CHECKING` is "full" or "short". Either way a lesson trains afresh and `expect` is an
assertion. A short run ends each training after `SHORT_STEPS` steps, on the schedule of the whole.
"""

import json
import os
from pathlib import Path

SHORT_STEPS = 12


def is_checking() -> bool:
    return os.environ.get("COURSE_CHECKING") in ("full", "short")


def is_short() -> bool:
    return os.environ.get("COURSE_CHECKING") == "short"


def cut_short(steps_done: int) -> bool:
    return is_short() and steps_done >= SHORT_STEPS


def tell_tests(**facts: object) -> None:
    """Add a line of JSON to the file `COURSE_CHECK_LOG`, if the test runner has named one."""
    if log := os.environ.get("COURSE_CHECK_LOG"):
        with Path(log).open("a", encoding="utf-8") as file:
            print(json.dumps(facts), file=file)
