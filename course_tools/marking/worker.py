"""The process in which one submission's answers are run and judged. `runner.py` watches it."""

import builtins
import json
import linecache
import os
import random
import runpy
import sys
import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import MagicMock

from course_lib.classroom.checks import Check, course_check, points_of
from course_lib.classroom.checks.exercise import Exercise, Report, Verdict
from course_lib.classroom.checks.part import Part
from course_lib.classroom.checks.showing import REWRITTEN
from course_lib.classroom.language import say, speaking
from course_lib.errors import CourseError
from course_lib.files import write_atomically
from course_tools.notebook.code import operands

OWN_CHECK = "_the_check"


class Task(NamedTuple):
    exercise: str  # such as "10.top_k"
    statements: Sequence[str]  # that make the answer
    own_check: Sequence[str] = ()  # that make its check, if it is a teacher's


class Mark(NamedTuple):
    status: str  # a `Verdict`'s, or "stopped" or "missing"
    hint: str = ""
    earned: int = 0
    mistake: str = ""  # in English, for the summary of the class


def private_checks(path: Path) -> dict[str, Callable]:
    """A teacher's file: `CHECKS` maps names such as "12.coverage" to functions that assert."""
    try:
        checks = dict(runpy.run_path(str(path))["CHECKS"])
    except Exception as error:
        raise CourseError(f"{path} must run and define the dict CHECKS: {error!r}.") from error
    if not all(map(callable, checks.values())):
        raise CourseError(f"Each value of CHECKS in {path} must be a function.")
    return checks


@cache
def own_check(exercise: str, statements: tuple[str, ...]) -> Check:
    scope, failures = _run(statements, f"<check of {exercise}>")
    if failures or not isinstance(check := scope.get(OWN_CHECK), Exercise | Part):
        reason = failures[0] if failures else "it is neither a Part nor an Exercise"
        raise CourseError(f"The check of {exercise} cannot be made: {reason.rstrip('.')}.")
    code = compile("\n".join(statements), exercise, "exec")
    used, made = (operands(code, operation) for operation in ("LOAD_GLOBAL", "STORE_GLOBAL"))
    if absent := used - made - {*scope, *dir(builtins)}:
        raise CourseError(
            f"The check of {exercise} uses `{min(absent)}`, which a student's copy does not define "
            "above it. A cell with the tag `solution` or `slow` does not count."
        )
    return check


def mark(task: Task, checks: str | None = None, seed: int = 0) -> Mark:
    private = private_checks(Path(checks)).get(task.exercise) if checks else None
    random.seed(seed)  # Keras draws initial parameters from this, and marking again must agree
    statements = ["import numpy as np", *task.statements]
    scope, failures = _run(statements, f"{REWRITTEN} of {task.exercise}>")
    if (name := task.exercise.partition(".")[2]) not in scope:
        return Mark("not yet", " ".join([say("It was never defined."), *failures[-1:]]))
    report, earned = _examine(task, scope[name], seed)
    if report.verdict.status == "correct" and private:
        try:
            private(scope[name])
        except NotImplementedError:
            return Mark("not attempted")
        except Exception as error:
            told = error if isinstance(error, AssertionError) else say("It raised {}", repr(error))
            hint = say("It fails the teacher's own check. {}", told).strip()
            return Mark("not yet", hint, mistake="It fails your private check.")
    return Mark(report.verdict.status, report.feedback, earned, report.mistake)


def _examine(task: Task, answer: Callable, seed: int) -> tuple[Report, int]:
    """An exercise must pass the trials that the student saw, and then new ones."""
    if task.own_check:
        check = own_check(task.exercise, tuple(task.own_check))
    else:
        try:
            check = course_check(task.exercise)
        except CourseError:  # a teacher's exercise that has only a private check
            return Report(Verdict("correct")), 1
    for trials in dict.fromkeys([0, seed] if isinstance(check, Exercise) else [seed]):
        if (report := replace(check, seed=trials).examine(answer)).verdict.status != "correct":
            break
    return report, points_of(report, check)


def _run(statements: Sequence[str], label: str) -> tuple[dict[str, Any], list[str]]:
    """As in a notebook, what was defined before an error still stands."""
    scope: dict[str, Any] = {"__name__": "__main__", "get_ipython": MagicMock(), "display": _show}
    scope["exit"] = scope["quit"] = lambda *_: None  # in JupyterLab they do not end the cell
    failures, text = [], "\n".join(statements) + "\n"
    linecache.cache[label] = len(text), None, text.splitlines(keepends=True), label  # for hints
    for number, statement in enumerate(statements):
        above = sum(earlier.count("\n") + 1 for earlier in statements[:number])
        try:
            exec(compile("\n" * above + statement, label, "exec"), scope)
        except (Exception, SystemExit) as error:
            failures.append(f"{type(error).__name__}: {error}")
    return scope, failures


def _show(*values: Any, **_: Any) -> None:
    print(*values, sep="\n")


def _work(job: Path) -> None:
    tasks, checks, seed, language = json.loads(job.read_text())
    for number, task in enumerate(tasks):
        with speaking(language):
            marked = mark(Task(*task), checks, seed)
        write_atomically(job.with_name(f"{number}.json"), json.dumps(marked).encode())
        if any(not thread.daemon for thread in threading.enumerate()[1:]):
            break  # an answer left a thread behind, so the next gets a new process


if __name__ == "__main__":
    _work(Path(sys.argv[1]))
    os._exit(0)
