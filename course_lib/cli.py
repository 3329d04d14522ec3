"""`main` runs the `course` command, for a script that first registers a network of its own."""

from course_tools.cli import main

__all__ = ["main"]
