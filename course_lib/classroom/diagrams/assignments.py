"""`assignments.tagger` is the function `tagger` in an assignment's `figures.py`."""

from course_lib.classroom.lesson_folders import find_figure

__getattr__ = find_figure
