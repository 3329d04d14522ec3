"""The library behind the course. Importing it does not load TensorFlow."""

from course_lib.errors import CourseError

__all__ = ["CourseError"]
