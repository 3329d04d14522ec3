"""Checks for lesson 08. This file contains the answers."""

from collections.abc import Callable
from typing import Any

import numpy as np

from course_lib.batching import pad
from course_lib.classroom.checks.arrays import any_mask, random_mask, sizes
from course_lib.classroom.checks.calling import Fault
from course_lib.classroom.checks.comparing import same
from course_lib.classroom.checks.exercise import Exercise

_NO_VIEW = "The values are right, but they are in a new array. Return a view of the buffer."


def _budgeting(area: Callable) -> Callable:
    def budget_sizes(lengths: np.ndarray, budget: int) -> list[int]:
        batches: list[list[int]] = [[]]
        for length in lengths:
            if batches[-1] and area([*batches[-1], length]) > budget:
                batches.append([])
            batches[-1].append(length)
        return [len(batch) for batch in batches]

    return budget_sizes


_budget_sizes = _budgeting(lambda batch: len(batch) * max(batch))


def _used_buffer(random: np.random.Generator) -> tuple:
    sentences = [random.integers(1, 50, n).tolist() for n in random.permutation([1, 3, 5])]
    return random.integers(50, 99, (4, 7)), sentences


def _filling(values: Callable) -> Callable:
    def fill_batch(buffer: np.ndarray, sentences: list[list[int]]) -> np.ndarray:
        ids, mask = pad(sentences)
        view = buffer[: len(ids), : ids.shape[1]]
        view[:] = values(ids, mask, view)
        return view

    return fill_batch


def _tiny_buffer(random: np.random.Generator) -> tuple:
    rows, columns = sizes(random, 2, most=4)
    lengths = sizes(random, random.integers(1, rows + 1), most=columns)
    return np.full((rows, columns), 9), [random.integers(4, size=n).tolist() for n in lengths]


def _in_place(answer: Callable, buffer: np.ndarray, sentences: list[list[int]]) -> Any:
    wanted = pad(sentences)[0]
    ids = answer(buffer, sentences)
    if same(ids, wanted) and not np.shares_memory(ids, buffer):
        raise Fault(_NO_VIEW)
    return ids


def _padded(random: np.random.Generator) -> tuple:
    real = random_mask(random, 4, 6) > 0
    return random.integers(9, size=real.shape) * real, real.sum(1)


def _tiny_padded(random: np.random.Generator) -> tuple:
    real = any_mask(random, *sizes(random, 2, most=4)) > 0
    return random.integers(4, size=real.shape) * real, real.sum(1)


def _repeating(ids: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    return np.take_along_axis(ids, (lengths[:, None] - 1 - np.arange(ids.shape[1])).clip(0), 1)


def _reversed(ids: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    return np.array([[*row[:n][::-1], *row[n:]] for row, n in zip(ids, lengths, strict=True)])


EXERCISES = {
    "budget_sizes": Exercise(
        inputs=lambda r: (np.sort(r.integers(1, 13, 25)), int(r.integers(12, 37))),
        edges=lambda r: (np.sort(r.integers(1, 4, r.integers(1, 6))), int(r.integers(3, 8))),
        reference=_budget_sizes,
        mistakes={
            "Padding counts too: multiply the rows by the padded length.": (_budgeting(sum)),
            "A batch that meets the budget exactly is allowed.": (
                lambda lengths, budget: _budget_sizes(lengths, budget - 1)
            ),
            "The last batch is missing.": (
                lambda lengths, budget: _budget_sizes(lengths, budget)[:-1]
            ),
        },
    ),
    "fill_batch": Exercise(
        inputs=_used_buffer,
        run=_in_place,
        edges=_tiny_buffer,
        reference=_filling(lambda ids, mask, old: ids),
        planted=_filling(lambda ids, mask, old: np.where(mask, ids, old)),
        mistakes={
            "Everything is 0 now. Clear the buffer before you write the sentences, not after.": (
                _filling(lambda ids, mask, old: 0)
            ),
            _NO_VIEW: lambda _, sentences: pad(sentences)[0],
        },
    ),
    "reverse_rows": Exercise(
        inputs=_padded,
        edges=_tiny_padded,
        reference=_reversed,
        mistakes={
            "That moves the padding to the front.": lambda ids, _: ids[:, ::-1],
            "The sentences are right, but the padding repeats a token. It must stay 0.": (
                _repeating
            ),
        },
    ),
    "epoch_seconds": Exercise(
        inputs=lambda r: (*r.uniform(1, 5, 2), int(r.integers(2, 9))),
        edges=lambda r: tuple(sizes(r, 3)),
        reference=lambda g, u, n: (n * (g + u), g + (n - 1) * max(g, u) + u),
        mistakes={
            "Nothing overlaps the first gather or the last use.": (
                lambda g, u, n: (n * (g + u), n * max(g, u))
            ),
            "That is true only when gathering is faster than using.": (
                lambda g, u, n: (n * (g + u), g + n * u)
            ),
        },
    ),
}
