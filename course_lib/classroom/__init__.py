"""What a lesson uses but does not teach: the set-up check, exercise checks, plots and glosses."""

from course_lib.classroom.checks import check
from course_lib.classroom.gloss import Glosser
from course_lib.classroom.setup import prepare

__all__ = ["Glosser", "check", "prepare"]
