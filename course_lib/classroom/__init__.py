"""What a lesson uses but does not teach: the set-up check, exercise checks, plots and glosses."""

from course_lib.classroom.checks import Part, check, written
from course_lib.classroom.gloss import Glosser
from course_lib.classroom.kernel import expect
from course_lib.classroom.results import load_results
from course_lib.classroom.setup import prepare
from course_lib.progress import name_unknown

__all__ = [
    "Glosser",
    "Part",
    "check",
    "expect",
    "load_results",
    "name_unknown",
    "prepare",
    "written",
]
