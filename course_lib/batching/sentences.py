"""Batches of sentences, or of sentence pairs, whose lengths are nearly equal."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from course_lib.batching.base import Batch, Batches, require_positive
from course_lib.errors import CourseError

Sentences = Sequence[Sequence[int]]


class _Side:
    """All sentences of one language in one int32 array. A sentence is a start and a length."""

    def __init__(self, sentences: Sentences) -> None:
        self.lengths = np.array([len(sentence) for sentence in sentences], np.int64)
        self.starts = 1 + np.cumsum(self.lengths) - self.lengths
        self.ids = np.fromiter(chain([0], *sentences), np.int32)  # slot 0 is the padding

    def gather(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        lengths = self.lengths[rows, None]  # [batch, 1]
        columns = np.arange(lengths.max(initial=0))  # [time]
        real = columns < lengths  # [batch, time]
        return self.ids[(self.starts[rows, None] + columns) * real], real.astype(np.float32)


def pad(sentences: Sentences) -> tuple[np.ndarray, np.ndarray]:
    """Int32 ids padded with 0, and a float32 mask that is 1 on real tokens; both [batch, time]."""
    return _Side(sentences).gather(np.arange(len(sentences)))


class SentenceBatches(Batches):
    """Length-homogeneous batches: one length fills a batch, topped up from the next length.

    With one list of sentences a batch is `(ids, mask)`, as from `pad`. With two aligned lists it
    is `(source, source_mask, target, target_mask)`, grouped by target length, then source length.
    An example with a side that is empty or over `max_length` is left out, and counted in
    `dropped`. Every other example comes once per epoch, and only the last batch can be short.
    To resume, give the same `seed` and set `position`.
    """

    def __init__(
        self,
        *sides: Sentences,
        batch_size: int,
        max_length: int | None = None,
        seed: int | None = None,
    ) -> None:
        require_positive(batch_size=batch_size)
        if len({len(side) for side in sides}) != 1:
            counts = " and ".join(str(len(side)) for side in sides) or "no"
            raise CourseError(f"Each side needs the same number of sentences; got {counts}.")
        self._sides = [_Side(side) for side in sides]
        self._lengths = np.stack([side.lengths for side in self._sides])  # [sides, examples]
        fits = (self._lengths > 0) & (
            self._lengths <= (np.inf if max_length is None else max_length)
        )
        self._kept = np.flatnonzero(fits.all(axis=0))
        self.dropped = len(sides[0]) - len(self._kept)
        if not len(self._kept):
            raise CourseError(
                f"There is nothing to batch: {self.dropped} sentences were given, "
                "and none that is neither empty nor too long."
            )
        self.batch_size = batch_size
        self.seed = int(np.random.default_rng().integers(2**63)) if seed is None else seed
        self._ordered = self._by_length(self._kept)
        self._shuffled = (-1, self._ordered)  # the latest epoch, and its order

    def __len__(self) -> int:
        return -(-len(self._kept) // self.batch_size)

    def _batch(self, number: int, epoch: int | None) -> Batch:
        if epoch is not None and epoch != self._shuffled[0]:
            self._shuffled = (epoch, self._shuffle(epoch))
        order = self._ordered if epoch is None else self._shuffled[1]
        rows = order[number * self.batch_size : (number + 1) * self.batch_size]
        return tuple(array for side in self._sides for array in side.gather(rows))

    def _by_length(self, examples: np.ndarray) -> np.ndarray:
        keys = self._lengths[:, examples]
        # Sources run up within one target length and down within the next, so that a batch
        # which straddles the two does not hold both the longest sources and the shortest.
        keys[:-1] *= np.where(keys[-1] % 2, -1, 1)
        return examples[np.lexsort(keys)]

    def _shuffle(self, epoch: int) -> np.ndarray:
        """Shuffle within each length, cut into batches, then shuffle the batches."""
        random = np.random.default_rng([self.seed, epoch])
        order = self._by_length(random.permutation(self._kept))
        whole, spare = divmod(len(order), self.batch_size)
        # The short batch is cut out at a random place, or it would always hold the longest.
        start = random.integers(whole + 1) * self.batch_size
        short = slice(start, start + spare)
        batches = np.delete(order, short).reshape(whole, self.batch_size)
        return np.concatenate([random.permutation(batches).ravel(), order[short]])
