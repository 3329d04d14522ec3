"""What a run will do, and how runs differ. Nothing here loads TensorFlow."""

# ruff: noqa: F401
from typing import TYPE_CHECKING

from course_lib.lazy import lazy_exports

if TYPE_CHECKING:
    from course_lib.planning.comparison import compare
    from course_lib.planning.inspection import inspect
    from course_lib.planning.presets import preset
    from course_lib.planning.recipe import Recipe
    from course_lib.planning.report import Report
    from course_lib.planning.rereading import corpus_of_run
else:
    __getattr__, __dir__, __all__ = lazy_exports(__name__)
