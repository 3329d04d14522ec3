"""Moved to course_tools.notebook.code."""

from course_tools.notebook.code import names_bound as bound

__all__ = ["bound"]
