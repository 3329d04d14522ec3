"""Wrong answers and unusual right answers to every exercise, for tests/test_checks.py.

They are model-made, nearly all from the lessons' text alone. Write new ones in the same way:
an answer that is written with the check in view repeats the check's own omissions.

Tests find `lessonNN.py` and `assignmentN.py` by the notebook's number. An assignment's file has:

- `MISTAKES`: for each, a part, a piece of its solution, and what replaces that piece.
- `SMALL_SETTINGS`: values with which the solved notebook runs in seconds.
- `SMALL_RESULT`: a regular expression for what it must then print.
- `SECRET`: a piece of the solution, which nothing that students are given may hold.
"""

import importlib
from functools import partial

import numpy as np

from course_lib.classroom.lesson_folders import lesson_folder

WRONG = {}  # {(exercise, label): function}
RIGHT = {}


def load_answers(number):
    """Import the file of a lesson ("01") or an assignment ("A1")."""
    return importlib.import_module(f"answers.{lesson_folder(number).name}")


def wrong(exercise, **answers):
    WRONG.update({(exercise, label): answer for label, answer in answers.items()})


def right(exercise, **answers):
    RIGHT.update({(exercise, label): answer for label, answer in answers.items()})


def ways(function, labels):
    """One answer for each label, from a function that takes the label as `way`."""
    return {label: partial(function, way=label) for label in labels.split()}


def softmax(z, axis=-1):
    powers = np.exp(z - np.max(z, axis, keepdims=True))
    return powers / powers.sum(axis, keepdims=True)


def bare_softmax(z):
    return np.exp(z) / np.exp(z).sum(-1, keepdims=True)


def global_softmax(z):
    """Subtracts the whole array's maximum, and not each vector's."""
    return bare_softmax(z - z.max())


def f32(array):
    return np.asarray(array, np.float32)
