"""How an answer is judged: by what it does with many inputs, whatever its method."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Literal, NamedTuple

import numpy as np

from course_lib.classroom.checks.arrays import random_mask, softmax  # noqa: F401 (private checks)
from course_lib.classroom.checks.calling import Fault, Outcome, call
from course_lib.classroom.checks.comparing import difference, near_miss, same
from course_lib.classroom.checks.showing import (
    bulk,
    form,
    parameter_names,
    show_arguments,
    show_error,
    show_printed,
)
from course_lib.classroom.language import say

_ORDINARY, _EDGES = 20, 60  # trials of each kind


class Verdict(NamedTuple):
    """The hint never shows a trial's arguments, since a teacher's own trials are private."""

    status: Literal["correct", "not yet", "not attempted"]
    hint: str = ""


class Report(NamedTuple):
    verdict: Verdict
    arguments: tuple | None = None  # of the smallest failing trial
    details: str = ""  # that trial, as text
    mistake: str = ""  # the hint in English, if it is of a known mistake
    earned: int = 0  # the points of an answer that is partly right

    @property
    def feedback(self) -> str:
        return f"{self.verdict.hint}\n{self.details}".strip()


@dataclass(frozen=True)
class Exercise:
    """`inputs` draws the arguments of an ordinary trial, and `reference` is slow but plainly right.

    `edges` draws tiny arguments, with zeros, ties, large values and axes of size one. `cases` has
    fixed arguments, each under words that complete "The smallest failing trial has ...".
    An answer may change only the arguments that `reference` changes.

    `mistakes` maps a hint to a function that makes that mistake. `planted` behaves like the
    lesson's stub in a find-the-bug exercise. Where a tie allows several results,
    `also_right(result, *arguments)` accepts the others. Where many results are right,
    `observe(result, *arguments)` turns one into something that all of them share, which the
    feedback calls `subject`. Where what counts is what an answer does to its arguments,
    `run(answer, *arguments)` calls it and reports that. Both may raise a `Fault`.
    """

    inputs: Callable[[np.random.Generator], tuple]
    reference: Callable
    mistakes: Mapping[str, Callable]
    planted: Callable | None = None
    observe: Callable = field(default=lambda result, *_: result)
    run: Callable = field(default=lambda answer, *arguments: answer(*arguments))
    edges: Callable[[np.random.Generator], tuple] | None = None
    cases: Mapping[str, tuple] = field(default_factory=dict)
    also_right: Callable = field(default=lambda *_: False)
    subject: str = "its result"
    points: int = 1
    seed: int = 0  # a lesson uses 0, and marking another too

    def judge(self, answer: Callable) -> Verdict:
        return self.examine(answer).verdict

    def examine(self, answer: Callable) -> Report:
        got = []
        for n in range(len(self._trials)):
            got.append(self._try(answer, n, self._wanted[n]))
            if isinstance(got[-1].error, NotImplementedError):
                return Report(Verdict("not attempted"))
        misses = [n for n, outcome in enumerate(got) if not self._is_right(outcome, n)]
        if not misses:
            return self._report_changes(answer, got)
        # An answer that fails ordinary trials is recognised by those alone: it may have a
        # second, smaller mistake that shows only on the others.
        telling = range(_ORDINARY if misses[0] < _ORDINARY else len(got))
        if self.planted and all(self._agrees(self.planted, got[n], n) for n in telling):
            return Report(Verdict("not attempted", say("The planted bug is still there.")))
        for hint, mistake in self.mistakes.items():
            if all(self._agrees(mistake, got[n], n) for n in telling):
                n = self._smallest([n for n in misses if self._agrees(mistake, got[n], n)])
                evidence = self._describe(got[n], n)
                evidence = "" if evidence == say(hint) else evidence
                return self._report(answer, say(hint), got[n], n, evidence)._replace(mistake=hint)
        n = self._smallest(misses)
        hint = say("Wrong in {} of {} trials. {}", len(misses), len(got), self._describe(got[n], n))
        if not any(got[n].error for n in misses):
            hint += "\n" + near_miss([(got[n].value, self._wanted[n].value) for n in misses])
        return self._report(answer, hint.strip(), got[n], n)

    @cached_property
    def _trials(self) -> list[tuple]:
        seeds = range(self.seed * _EDGES, (self.seed + 1) * _EDGES)
        trials = [self.inputs(np.random.default_rng(seed)) for seed in seeds[:_ORDINARY]]
        trials += self.cases.values()
        if self.edges:
            trials += [self.edges(np.random.default_rng([seed, 1])) for seed in seeds]
        return trials

    @cached_property
    def _wanted(self) -> list[Outcome]:
        outcomes = [self._try(self.reference, n) for n in range(len(self._trials))]
        for outcome in outcomes:
            if outcome.error:
                raise outcome.error
        return outcomes

    def _try(self, function: Callable, n: int, wanted: Outcome | None = None) -> Outcome:
        outcome = call(self.run, function, self._trials[n])
        if outcome.returned is not None:
            try:
                with np.errstate(all="ignore"):
                    outcome.value = self.observe(outcome.returned, *self._trials[n])
            except Fault as fault:
                outcome.error = fault
            except Exception as error:  # the check cannot read this result
                outcome.error = error if wanted is None else _wrong_form(outcome, wanted)
        return outcome

    def _is_right(self, outcome: Outcome, n: int) -> bool:
        if outcome.error:
            return False
        if same(outcome.value, self._wanted[n].value):
            return True
        with suppress(TypeError, ValueError, LookupError), np.errstate(all="ignore"):
            return bool(self.also_right(outcome.value, *self._trials[n]))
        return False

    def _agrees(self, mistake: Callable, outcome: Outcome, n: int) -> bool:
        """Does `mistake` do in trial `n` what the answer did?"""
        theirs = self._try(mistake, n)
        if isinstance(theirs.error, Fault) and isinstance(outcome.error, Fault):
            return str(theirs.error) == str(outcome.error)
        if theirs.error or outcome.error:
            return False
        return same(outcome.value, theirs.value) or (
            self._is_right(outcome, n) and self._is_right(theirs, n)
        )

    def _smallest(self, trials: list[int]) -> int:
        return min(trials, key=lambda n: bulk(self._trials[n]))

    def _describe(self, outcome: Outcome, n: int) -> str:
        if isinstance(outcome.error, Fault):
            return str(outcome.error)
        if outcome.error:
            return show_error(outcome.error)
        if outcome.returned is None:
            return say("It returned None: is a `return` missing?")
        return difference(outcome.value, self._wanted[n].value, say(self.subject))

    def _report_changes(self, answer: Callable, got: list[Outcome]) -> Report:
        """For an answer whose results are all right."""
        allowed = set().union(*(outcome.changed for outcome in self._wanted))
        if not (trials := [n for n, outcome in enumerate(got) if outcome.changed - allowed]):
            return Report(Verdict("correct"))
        n = self._smallest(trials)
        name = parameter_names(answer, len(self._trials[n]))[min(got[n].changed - allowed)]
        hint = say(
            "Its results are right, but it changes `{}`, which the caller may still need. "
            "Work on a copy: `+=`, `a[...] = ...` and `.sort()` all change the original.",
            name,
        )
        return self._report(answer, hint, got[n], n)

    def _report(
        self, answer: Callable, hint: str, outcome: Outcome, n: int, evidence: str = ""
    ) -> Report:
        case = dict(enumerate(self.cases, _ORDINARY)).get(n)
        case = say(case) if case else say("these arguments")
        lines = [evidence, say("The smallest failing trial has {}:", case)]
        lines += [show_arguments(answer, self._trials[n]), show_printed(outcome.printed)]
        return Report(Verdict("not yet", hint), self._trials[n], "\n".join(lines).strip())


def faulty(function: Callable, hints: dict[str, str]) -> dict[str, Callable]:
    """An exercise's `mistakes`, from a function that makes the one that its `fault` names."""
    return {hint: partial(function, fault=fault) for fault, hint in hints.items()}


def _wrong_form(got: Outcome, wanted: Outcome) -> Fault:
    return Fault(
        "Its result is {}, where {} was expected.", form(got.returned), form(wanted.returned)
    )
