"""Lesson 09's counting model, with sorted arrays in place of its dictionaries."""

import numpy as np
from numpy.typing import ArrayLike

from course_lib.arguments import require_positive
from course_lib.errors import CourseError


class KneserNey:
    """Interpolated Kneser-Ney over one stream of ids, with three discounts for each order."""

    def __init__(self, ids: ArrayLike, vocabulary_size: int, order: int = 5) -> None:
        require_positive(order=order)
        self.vocabulary_size, self.order = vocabulary_size, order
        self._ids = self._checked(ids, min_length=order)

    def probabilities(self, ids: ArrayLike) -> np.ndarray:
        """Return the probability of each token after the first, given those before it."""
        # The training text and `ids` are joined, so that their n-grams get one numbering.
        separator = self.vocabulary_size  # an id that no text has
        text = np.concatenate([[separator], self._ids, [separator], self._checked(ids, 2)])
        grams = _number_ngrams(text, self.order, base=separator + 1)
        trained = np.arange(self.order, len(self._ids) + 1)  # where training n-grams end
        scored = slice(len(self._ids) + 3, None)

        p = np.array(1 / self.vocabulary_size)  # each order is interpolated with the one below
        for n in range(1, self.order + 1):
            gram, context = grams[n], np.roll(grams[n - 1], 1)
            ends = trained
            if n < self.order:  # continuation counts: each longer n-gram counts only once
                _, first_occurrences = np.unique(grams[n + 1][trained], return_index=True)
                ends = trained[first_occurrences]
            counts = np.bincount(gram[ends], minlength=len(text))
            discounts = _discounts(counts)

            # What the discounts take from each context. An n-gram's occurrences share its discount.
            occurrences = counts[gram[ends]]
            shares = discounts[np.minimum(occurrences, 3)] / occurrences
            spare = np.bincount(context[ends], shares, minlength=len(text))[context[scored]]
            total = np.bincount(context[ends], minlength=len(text))[context[scored]]

            count = counts[gram[scored]]
            kept = count - discounts[np.minimum(count, 3)]
            p = np.where(total > 0, (kept + spare * p) / np.maximum(total, 1), p)
        return p

    def perplexity(self, ids: ArrayLike) -> float:
        return float(np.exp(-np.log(self.probabilities(ids)).mean()))

    def _checked(self, ids: ArrayLike, min_length: int) -> np.ndarray:
        ids = np.asarray(ids, np.int64)
        if len(ids) < min_length:
            raise CourseError(f"A text of {len(ids)} tokens is too short; it needs {min_length}.")
        if ids.min() < 0 or ids.max() >= self.vocabulary_size:
            raise CourseError(f"Ids must run from 0 to {self.vocabulary_size - 1}.")
        return ids


def _number_ngrams(text: np.ndarray, order: int, base: int) -> list[np.ndarray]:
    """Give equal n-grams equal numbers: entry [n][t] is that of the n tokens that end at t."""
    grams = [np.zeros(len(text), np.int32)]
    for _ in range(order):
        keys = np.roll(grams[-1], 1) * np.int64(base) + text  # a context, and the token after it
        _, numbers = np.unique(keys, return_inverse=True)
        grams.append(numbers.astype(np.int32))
    return grams


def _discounts(counts: np.ndarray) -> np.ndarray:
    """What to take from a count of 0, 1, 2, and 3 or more: Chen and Goodman's estimate."""
    n = np.bincount(counts, minlength=5)[1:5]  # how many n-grams occur 1, 2, 3 and 4 times
    if n.all():
        k = np.arange(1, 4)
        estimate = k - (k + 1) * n[0] / (n[0] + 2 * n[1]) * n[1:] / n[:3]
        if estimate.min() > 0:
            return np.array([0, *estimate])
    return np.array([0, 0.5, 1.0, 1.5])  # a text too small to estimate from
