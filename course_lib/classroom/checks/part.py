"""A check that holds no solution: tests of properties and worked values, each worth some points."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from textwrap import indent
from typing import Any

import numpy as np

from course_lib.classroom.checks.calling import Fault, Outcome, call, differs
from course_lib.classroom.checks.comparing import difference, same
from course_lib.classroom.checks.exercise import Report, Verdict
from course_lib.classroom.checks.showing import (
    own_frames,
    parameter_names,
    show_error,
    show_printed,
)
from course_lib.classroom.language import say
from course_lib.errors import CourseError


@dataclass(frozen=True)
class Part:
    """`tests` maps each `test(answer, random)` to its points. A test fails by an `assert`.

    Its docstring says what must hold, and is the hint. It is tried `trials` times, with another
    NumPy generator each time. If the first test fails, the others are not tried. So make it one
    that an honest attempt passes, and an empty one does not.
    """

    tests: Mapping[Callable, int]
    trials: int = 5
    seed: int = 0  # a notebook uses 0, and marking another

    def __post_init__(self) -> None:
        points = self.tests.values() if isinstance(self.tests, Mapping) else []
        if not points or not all(isinstance(n, int) and n > 0 for n in points):
            raise CourseError("A Part needs tests with whole points, as in Part({a_test: 2}).")

    @property
    def points(self) -> int:
        return sum(self.tests.values())

    def judge(self, answer: Callable) -> Verdict:
        return self.examine(answer).verdict

    def examine(self, answer: Callable) -> Report:
        earned, failed, lines = 0, [], []
        for number, (test, points) in enumerate(self.tests.items()):
            if (miss := self._first_miss(test, number, answer)) is None:
                earned += points
                continue
            if isinstance(miss.error, NotImplementedError) and number == 0:
                return Report(Verdict("not attempted", _unwritten(miss.error, answer, test)))
            failed.append(hint_of(test))
            details = f"{_evidence(miss.error, test)}\n{show_printed(miss.printed)}".strip()
            lines.append(f"- {say(failed[-1])}\n{indent(details, '  ')}".strip())
            if number == 0:
                break
        if not failed:
            return Report(Verdict("correct"))
        return Report(Verdict("not yet", "\n".join(lines)), mistake=failed[0], earned=earned)

    def _first_miss(self, test: Callable, number: int, answer: Callable) -> Outcome | None:
        for trial in range(self.trials):
            random = np.random.default_rng([self.seed, number, trial])
            if (outcome := call(test, _guarded(answer), (random,))).error:
                return outcome
        return None


def hint_of(test: Callable) -> str:
    return " ".join((test.__doc__ or test.__name__.replace("_", " ")).split())


def agree(got: Any, wanted: Any, subject: str = "its result", margin: float = 0) -> None:
    """Fail, with both values, unless they are the `same`."""
    if not same(got := _plain(got), wanted := _plain(wanted), margin):
        raise Fault("{}", difference(got, wanted, say(subject)))


def unlike(a: Any, b: Any) -> bool:
    return not same(_plain(a), _plain(b))


def _plain(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return value.numpy() if hasattr(value, "numpy") else value


def _guarded(answer: Callable) -> Callable:
    """The answer gets copies of a test's data, and must leave them as they are."""

    def guarded(*arguments: Any, **options: Any) -> Any:
        copies = [_copied(argument) for argument in arguments]
        result = answer(*copies, **options)
        names = parameter_names(answer, len(arguments))
        for name, copy, argument in zip(names, copies, arguments, strict=True):
            if differs(copy, argument):
                raise Fault("It changes `{}`, which the caller may still need.", name)
        if result is None:
            raise Fault("It returned None: is a `return` missing?")
        return result

    return answer if inspect.isclass(answer) else guarded


def _copied(value: Any) -> Any:
    """Data alone. A model or a generator is there to be changed."""
    if type(value) is dict:
        return {key: _copied(item) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map(_copied, value))
    return value.copy() if isinstance(value, np.ndarray) else value


def _evidence(error: Any, test: Callable) -> str:
    if isinstance(error, Fault):
        return str(error)
    if own_frames(error, test):
        return show_error(error, test)
    if isinstance(error, AssertionError):
        return say(str(error))
    problem = f"{type(error).__name__}: {str(error)[:300]}"
    return say("The check could not call it, or use what it returned. {}", problem)


def _unwritten(error: Exception, answer: Callable, test: Callable) -> str:
    """A remark, if the stub that raised is that of another part."""
    frames = own_frames(error, test)
    if inspect.isclass(answer) or len(frames) < 2:
        return ""
    return say("It needs another part, which is not written yet.")
