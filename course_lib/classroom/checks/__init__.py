"""Exercise checks. `lessonNN.py` holds the exercises of lesson NN."""

import importlib
from collections.abc import Callable

from course_lib.classroom.checks.exercise import Exercise, Verdict
from course_lib.errors import CourseError


def check(name: str, answer: Callable) -> None:
    """Try `answer` on random inputs and say how it did. A wrong answer never stops the lesson."""
    verdict = judge(name, answer)
    print(f"{name}: {verdict.status}." + (f" {verdict.hint}" if verdict.hint else ""))


def judge(name: str, answer: Callable) -> Verdict:
    """`name` is the lesson's number and the function's name, such as "01.final_states"."""
    lesson, _, function = name.partition(".")
    try:
        exercise: Exercise = importlib.import_module(f"{__name__}.lesson{lesson}").EXERCISES[
            function
        ]
    except (ModuleNotFoundError, KeyError):
        raise CourseError(f"There is no exercise {name!r}.") from None
    return exercise.judge(answer)
