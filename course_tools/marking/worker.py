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

OWN_CHECK = "_the_check"  # the name to which the statements of a teacher's check assign it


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
    """Read a teacher's `CHECKS`, from names such as "12.coverage" to functions that assert."""
    try:
        checks = dict(runpy.run_path(str(path))["CHECKS"])
    except Exception as error:
        raise CourseError(f"{path} must run and define the dict CHECKS: {error!r}.") from error
    if not all(map(callable, checks.values())):
        raise CourseError(f"Each value of CHECKS in {path} must be a function.")
    return checks


@cache
def own_check(exercise: str, statements: tuple[str, ...]) -> Check:
    """Run the `statements` from a teacher's notebook, and return the check that they make."""
    scope, failures = _run(statements, f"<check of {exercise}>")
    check = scope.get(OWN_CHECK)
    if failures or not isinstance(check, Exercise | Part):
        reason = failures[0] if failures else "it is neither a Part nor an Exercise"
        raise CourseError(f"The check of {exercise} cannot be made: {reason.rstrip('.')}.")
    code = compile("\n".join(statements), exercise, "exec")
    defined = {*scope, *dir(builtins), *operands(code, "STORE_GLOBAL")}
    if absent := operands(code, "LOAD_GLOBAL") - defined:
        raise CourseError(
            f"The check of {exercise} uses `{min(absent)}`, which a student's copy does not define "
            "above it. A cell with the tag `solution` or `slow` does not count."
        )
    return check


def mark(task: Task, checks: str | None = None, seed: int = 0) -> Mark:
    """Run and judge one answer. `checks` is the path of a teacher's private checks."""
    private = private_checks(Path(checks)).get(task.exercise) if checks else None
    random.seed(seed)  # Keras draws initial parameters from this, and marking again must agree
    statements = ["import numpy as np", *task.statements]
    scope, failures = _run(statements, f"{REWRITTEN} of {task.exercise}>")
    name = task.exercise.partition(".")[2]
    if name not in scope:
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
    """Try `answer` with its check. Returns the report, and the points that it earned."""
    if task.own_check:
        check = own_check(task.exercise, tuple(task.own_check))
    else:
        try:
            check = course_check(task.exercise)
        except CourseError:  # a teacher's exercise that has only a private check
            return Report(Verdict("correct")), 1
    # An exercise must pass the trials that the student saw, and then new ones.
    seeds = [0, seed] if isinstance(check, Exercise) and seed != 0 else [seed]
    for trial_seed in seeds:
        report = replace(check, seed=trial_seed).examine(answer)
        if report.verdict.status != "correct":
            break
    return report, points_of(report, check)


def _run(statements: Sequence[str], label: str) -> tuple[dict[str, Any], list[str]]:
    """Run every statement, even after an error. Returns the global names, and the errors."""
    scope: dict[str, Any] = {"__name__": "__main__", "get_ipython": MagicMock(), "display": _show}
    scope["exit"] = scope["quit"] = lambda *_: None  # in JupyterLab they do not end the cell
    # A hint quotes the line that raised, so the text is filed under `label`, as a module's is.
    text = "\n".join(statements) + "\n"
    linecache.cache[label] = len(text), None, text.splitlines(keepends=True), label
    failures = []
    lines_above = 0
    for statement in statements:
        try:
            exec(compile("\n" * lines_above + statement, label, "exec"), scope)
        except (Exception, SystemExit) as error:
            failures.append(f"{type(error).__name__}: {error}")
        lines_above += statement.count("\n") + 1
    return scope, failures


def _show(*values: object, **_: object) -> None:
    print(*values, sep="\n")


def result_file(job: Path, number: int) -> Path:
    return job.with_name(f"{number}.json")


def _work(job: Path) -> None:
    tasks, checks, seed, language = json.loads(job.read_text())
    for number, task in enumerate(tasks):
        with speaking(language):
            marked = mark(Task(*task), checks, seed)
        write_atomically(result_file(job, number), json.dumps(marked).encode())
        if any(not thread.daemon for thread in threading.enumerate()[1:]):
            break  # an answer left a thread behind, so the next gets a new process


if __name__ == "__main__":
    _work(Path(sys.argv[1]))
    os._exit(0)  # without waiting for any such thread
