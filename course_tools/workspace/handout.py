"""Moved to course_tools.handout."""

from course_tools.handout import hand_out

__all__ = ["hand_out"]
