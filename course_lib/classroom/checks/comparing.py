"""Is a result the expected one, and if not, where does it differ?"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from course_lib.classroom.checks.showing import form, show
from course_lib.classroom.language import say

_RELATIVE, _ABSOLUTE = 1e-4, 1e-5  # enough for an answer that computes in float32
_NEAR = 0.05  # as far as rounding to one decimal can move a number


def same(got: Any, wanted: Any, margin: float = 0) -> bool:
    """Whether two results are equal. `margin` widens the tolerance for floats.

    Lists, tuples and arrays count alike, and so do all types of number.
    """
    if isinstance(wanted, list | tuple):
        if not _has_items(got) or len(got) != len(wanted):
            return False
        return all(same(ours, theirs, margin) for ours, theirs in zip(got, wanted, strict=True))
    expected = _numbers(wanted)
    if expected is None:
        return isinstance(got, type(wanted)) and bool(np.all(got == wanted))
    found = _numbers(got)
    if found is None or found.shape != expected.shape:
        return False
    return bool(_close(found, expected, margin).all())


def near_miss(results: list[tuple[Any, Any]]) -> str:
    """A sentence on the tolerance, if each pair `(got, wanted)` differs only as rounding can."""
    if not all(same(got, wanted, _NEAR) for got, wanted in results):
        return ""
    return say(
        "Your numbers are close, but the tolerance is {:.5f} plus {:.2%} of the expected value. "
        "Do not round them.",
        _ABSOLUTE,
        _RELATIVE,
    )


def difference(got: Any, wanted: Any, subject: str) -> str:
    """Say where two results differ. `subject` names the result, as in "its result"."""
    if isinstance(wanted, list | tuple):
        if not _has_items(got):
            return _wrong_form(got, wanted, subject)
        if len(got) != len(wanted):
            values = _capital(subject), len(got), len(wanted), _instead(got, wanted, say("it"))
            return say("{} has length {}, where {} was expected. {}", *values)
        n = next(n for n, item in enumerate(wanted) if not same(got[n], item))
        return difference(got[n], wanted[n], say("item {0} of {1}", n, subject))
    if isinstance(got, str) and isinstance(wanted, str):
        shared = next((n for n, char in enumerate(wanted) if got[n : n + 1] != char), len(wanted))
        start = max(0, shared - 20) if len(wanted) > 150 else 0
        where = say(", from character {},", start) if start else ""
        return _instead(got[start:], wanted[start:], subject + where)
    found, expected = _numbers(got), _numbers(wanted)
    if expected is None and isinstance(got, type(wanted)):
        return _instead(got, wanted, subject)
    if found is None or expected is None or found.shape != expected.shape:
        return _wrong_form(got, wanted, subject)
    return _wrong_numbers(found, expected, subject)


def _wrong_form(got: object, wanted: object, subject: str) -> str:
    found = _numbers(got) if isinstance(wanted, np.ndarray) else None
    given = form(got if found is None else found)
    return say("{} is {}, where {} was expected.", _capital(subject), given, form(wanted))


def _wrong_numbers(found: np.ndarray, expected: np.ndarray, subject: str) -> str:
    """An array is printed with few digits, so a difference that is hard to see is named."""
    whole = _instead(found, expected, subject)
    at = np.argwhere(~_close(found, expected))[0].tolist()
    entry = _instead(found[*at], expected[*at], say("entry {0} of {1}", at, subject))
    if found.ndim and _close(found, expected, _NEAR).all():
        return entry
    return f"{whole}\n{entry}" if found.size > 6 else whole


def _instead(got: object, wanted: object, subject: str) -> str:
    ours, theirs = show(got, plain=True), show(wanted, plain=True)
    if "\n" in ours + theirs or len(ours + theirs) > 60:
        return say("{} is\n{}\ninstead of\n{}", _capital(subject), ours, theirs)
    return say("{} is {} instead of {}.", _capital(subject), ours, theirs)


def _capital(text: str) -> str:
    return text[0].upper() + text[1:]


def _close(found: np.ndarray, expected: np.ndarray, margin: float = 0) -> np.ndarray:
    if expected.dtype.kind in "biu":
        return np.asarray(found == expected)
    return np.asarray(np.isclose(found, expected, _RELATIVE, _ABSOLUTE + margin, equal_nan=True))


def _has_items(value: Any) -> bool:
    if hasattr(value, "shape"):
        return len(value.shape) > 0
    return isinstance(value, Sequence) and not isinstance(value, str | bytes)


def _numbers(value: object) -> np.ndarray | None:
    """`value` as an array, or None if it is not a rectangle of numbers."""
    try:
        array = np.asarray(value)
        if array.dtype == object:  # such as a Fraction; adding 0 refuses a string of digits
            array = np.array([float(entry + 0) for entry in array.flat]).reshape(array.shape)
    except (TypeError, ValueError, OverflowError):
        return None
    return array if array.dtype.kind in "biufc" else None
