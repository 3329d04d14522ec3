"""Batches of sentences, or of sentence pairs, whose lengths are nearly equal."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from course_lib.arguments import require_positive
from course_lib.batching.base import Batches
from course_lib.batching.device import Batch
from course_lib.batching.ids import Sentences
from course_lib.batching.side import Integers, Side
from course_lib.errors import CourseError


class _Plan(NamedTuple):
    """How one epoch is cut into batches."""

    epoch: int | None
    order: Integers  # [examples]
    heights: Integers  # [batches]: the number of rows
    widths: Integers  # [sides, batches]: the padded length
    ends: Integers  # [batches]: the positions in this batch and all before it


class SentenceBatches(Batches):
    """Bucketing: one length fills a batch, and the next length fills any remaining rows.

    With one list of sentences a batch is `(ids, mask)`, as from `pad`. With two aligned lists it
    is `(source, source_mask, target, target_mask)`, grouped by target length, then source length.
    With `labels`, one for each example, a batch ends with those of its rows, as int32 or float32.
    An example with a side that is empty or over `max_length` is left out, and counted in
    `dropped`. Every other example comes once per epoch, and only the last batch can be short.
    To resume, give the same `seed` and set `position`. `device` is as in `open_device`, and
    `reuse_buffers` as in `Batches`.
    """

    def __init__(
        self,
        *sides: Sentences,
        batch_size: int,
        labels: ArrayLike | None = None,
        max_length: int | None = None,
        seed: int | None = None,
        device: str = "cpu",
        reuse_buffers: bool = False,
    ) -> None:
        super().__init__(device, reuse_buffers)
        require_positive(batch_size=batch_size)
        self._sides = [Side(side, self.device) for side in sides]
        counts = [len(side.lengths) for side in self._sides]
        if len(set(counts)) != 1:
            found = " and ".join(map(str, counts)) or "none"
            raise CourseError(f"Each side needs the same number of sentences; got {found}.")
        self._labels = None if labels is None else _as_labels(labels, counts[0])

        self._lengths = np.stack([side.lengths for side in self._sides])  # [sides, examples]
        fits = self._lengths > 0
        if max_length is not None:
            fits &= self._lengths <= max_length
        self._kept = np.flatnonzero(fits.all(axis=0))
        self.dropped = counts[0] - len(self._kept)
        if not len(self._kept):
            raise CourseError(
                f"There is nothing to batch: {self.dropped} sentences were given, "
                "and none that is neither empty nor too long."
            )
        self.batch_size = batch_size
        self._given_seed = seed  # for the fingerprint: without one, any order will do
        self.seed = int(np.random.default_rng().integers(2**63)) if seed is None else seed
        self._keys = _sort_keys(self._lengths)
        self._ordered = self._shuffled = self._make_plan(None, self._by_length(self._kept))

    def __len__(self) -> int:
        return -(-len(self._kept) // self.batch_size)

    def _block(self, epoch: int | None, first: int) -> list[Batch]:
        plan = self._plan(epoch)
        last = np.searchsorted(plan.ends, plan.ends[first] + self.device.block_size, "right")
        rows = plan.order[first * self.batch_size : last * self.batch_size]
        parts = [
            side.gather_block(rows, plan.heights[first:last], widths[first:last])
            for side, widths in zip(self._sides, plan.widths, strict=True)
        ]
        if self._labels is not None:
            labels = self.device.xp.asarray(self._labels[rows])
            starts = range(0, len(rows), self.batch_size)
            parts.append([(labels[start : start + self.batch_size],) for start in starts])
        return [sum(pieces, ()) for pieces in zip(*parts, strict=True)]

    def _allocate(self) -> list[Batch]:
        buffer = [side.allocate(self._kept, self.batch_size) for side in self._sides]
        if self._labels is not None:
            shape = self._labels[: self.batch_size].shape
            buffer.append((self.device.xp.empty(shape, self._labels.dtype),))
        return buffer

    def _fill(self, buffer: list[Batch], epoch: int | None, number: int) -> Batch:
        rows = self._plan(epoch).order[number * self.batch_size : (number + 1) * self.batch_size]
        batch: Batch = ()
        for side, room in zip(self._sides, buffer, strict=False):
            batch += side.gather_into(room, rows)
        if self._labels is not None:
            labels = buffer[-1][0][: len(rows)]
            self.device.xp.copyto(labels, self.device.xp.asarray(self._labels[rows]))
            batch += (labels,)
        return batch

    def _contents(self) -> list[object]:
        labels = [] if self._labels is None else [self._labels]
        ids = [side.ids for side in self._sides]
        return [*ids, self._lengths, self._kept, *labels, self.batch_size, self._given_seed]

    def _plan(self, epoch: int | None) -> _Plan:
        if epoch is None:
            return self._ordered
        if epoch != self._shuffled.epoch:
            self._shuffled = self._make_plan(epoch, self._shuffle(epoch))
        return self._shuffled

    def _make_plan(self, epoch: int | None, order: Integers) -> _Plan:
        starts = np.arange(0, len(order), self.batch_size)
        heights = np.diff(starts, append=len(order))
        widths = np.maximum.reduceat(self._lengths.take(order, axis=1), starts, axis=1)
        return _Plan(epoch, order, heights, widths, np.cumsum(heights * widths.sum(axis=0)))

    def _by_length(self, examples: Integers) -> Integers:
        return examples[np.lexsort(self._keys.take(examples, axis=1))]

    def _shuffle(self, epoch: int) -> Integers:
        """Shuffle within each length, cut into batches, then shuffle the batches."""
        random = np.random.default_rng([self.seed, epoch])
        order = self._by_length(random.permutation(self._kept))
        whole, spare = divmod(len(order), self.batch_size)
        # The short batch is cut out at a random place, or it would always hold the longest.
        start = random.integers(whole + 1) * self.batch_size
        short = slice(start, start + spare)
        batches = np.delete(order, short).reshape(whole, self.batch_size)
        return np.concatenate([batches[random.permutation(whole)].ravel(), order[short]])


def _sort_keys(lengths: Integers) -> np.ndarray:
    """Keys [sides, examples] for `np.lexsort`, which sorts by the last side first."""
    # Sources run up within one target length and down within the next, so that a batch which
    # straddles the two does not hold both the longest sources and the shortest.
    keys = lengths.copy()
    keys[:-1] *= np.where(keys[-1] % 2, -1, 1)
    return keys.astype(np.min_scalar_type(-1 - lengths.max()))  # small types sort in linear time


def _as_labels(labels: ArrayLike, count: int) -> np.ndarray:
    """Classes as int32, or scores as float32."""
    given = np.asarray(labels)
    if given.dtype.kind not in "biuf":
        raise CourseError("Labels are numbers. Number the classes from 0, and give those.")
    if given.shape[:1] != (count,):
        raise CourseError(f"{count} sentences need as many labels, not shape {given.shape}.")
    if given.dtype.kind == "f":
        return given.astype(np.float32, order="C")
    classes = given.astype(np.int32, order="C")
    if not np.array_equal(classes, given):
        raise CourseError("A label is too large for a 32-bit integer.")
    return classes
