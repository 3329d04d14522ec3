"""What a run will do, worked out before it starts. Nothing here loads TensorFlow."""

from course_lib.planning.inspection import Report, inspect
from course_lib.planning.presets import Recipe, preset

__all__ = ["Recipe", "Report", "inspect", "preset"]
