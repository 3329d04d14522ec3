"""Moved to course_tools.notebook.document."""

from course_tools.notebook.document import as_bytes, fingerprint
from course_tools.notebook.document import parse_notebook as parse
from course_tools.notebook.document import read_notebook as read_copy

__all__ = ["as_bytes", "fingerprint", "parse", "read_copy"]
