"""How an answer is judged: by what it returns for random inputs, whatever its method."""

from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np

_TRIALS = 20


class Verdict(NamedTuple):
    status: Literal["correct", "not yet", "not attempted"]
    hint: str = ""


@dataclass(frozen=True)
class Exercise:
    """`inputs` draws the arguments of one trial, and `reference` is slow but plainly right.

    `mistakes` maps a hint to a function that makes that mistake. `planted` behaves like the
    lesson's stub in a find-the-bug exercise. Where many answers are right, `observe(result,
    *arguments)` turns a result into something that all of them share. Where what counts is
    what an answer does to its arguments, `run(answer, *arguments)` calls it and reports that.
    """

    inputs: Callable[[np.random.Generator], tuple]
    reference: Callable
    mistakes: Mapping[str, Callable]
    planted: Callable | None = None
    observe: Callable = field(default=lambda result, *_: result)
    run: Callable = field(default=lambda answer, *arguments: answer(*arguments))

    def judge(self, answer: Callable) -> Verdict:
        trials = [self.inputs(np.random.default_rng(seed)) for seed in range(_TRIALS)]

        def results(function: Callable) -> list:
            with np.errstate(all="ignore"):
                returned = [self.run(function, *deepcopy(arguments)) for arguments in trials]
                return [
                    None if result is None else self.observe(result, *arguments)
                    for result, arguments in zip(returned, trials, strict=True)
                ]

        try:
            got = results(answer)
        except NotImplementedError:
            return Verdict("not attempted")
        except Exception as error:
            return Verdict("not yet", f"Trying it raised {type(error).__name__}: {error}")
        wanted = results(self.reference)
        if _same(got, wanted):
            return Verdict("correct")
        if self.planted and _same(got, results(self.planted)):
            return Verdict("not attempted", "The planted bug is still there.")
        for hint, mistake in self.mistakes.items():
            if _same(got, results(mistake)):
                return Verdict("not yet", hint)
        misses = [(g, w) for g, w in zip(got, wanted, strict=True) if not _same(g, w)]
        return Verdict(
            "not yet", f"Wrong in {len(misses)} of {_TRIALS} trials. {_compare(*misses[0])}"
        )


def _same(got: Any, wanted: Any) -> bool:
    try:
        if isinstance(wanted, list | tuple):
            return len(got) == len(wanted) and all(map(_same, got, wanted))
        if isinstance(wanted, str):
            return isinstance(got, str) and got == wanted
        if np.shape(got) != np.shape(wanted):
            return False
        if np.asarray(wanted).dtype.kind in "biu":
            return bool(np.array_equal(got, wanted))
        return bool(np.allclose(got, wanted, rtol=1e-4, atol=1e-5, equal_nan=True))
    except (TypeError, ValueError):
        return False


def _compare(got: Any, wanted: Any) -> str:
    if got is None:
        return "It returned None: is a `return` missing?"
    if isinstance(wanted, tuple) and isinstance(got, tuple) and len(got) == len(wanted):
        got, wanted = next((g, w) for g, w in zip(got, wanted, strict=True) if not _same(g, w))
    if isinstance(wanted, np.ndarray) and getattr(got, "shape", wanted.shape) != wanted.shape:
        return f"One result has shape {tuple(got.shape)}, where {wanted.shape} was expected."
    with np.printoptions(precision=3, threshold=24, edgeitems=2, suppress=True):
        return f"For one input it gave\n{got}\ninstead of\n{wanted}"


def random_mask(random: np.random.Generator, batch: int, time: int) -> np.ndarray:
    """A float mask [batch, time] with one full row and at least one short one."""
    lengths = random.permutation([time, *random.integers(2, time, batch - 1)])
    return (np.arange(time) < lengths[:, None]).astype(np.float32)


def softmax(scores: np.ndarray, axis: int | None = -1) -> np.ndarray:
    powers = np.exp(scores - scores.max(axis, keepdims=True))
    return powers / powers.sum(axis, keepdims=True)
