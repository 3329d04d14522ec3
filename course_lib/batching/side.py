"""The sentences of one language on a device, and the two ways to gather them into batches."""

import numpy as np
from numpy.typing import NDArray

from course_lib.batching.buffers import shaped
from course_lib.batching.device import Batch, Device
from course_lib.batching.ids import Sentences, join

Integers = NDArray[np.int64]


class Side:
    """All the ids are in one array, which is uploaded once. A sentence is a start and a length.

    The array begins with a row of zeros, which is where padding is read from.
    """

    def __init__(self, sentences: Sentences, device: Device) -> None:
        ids, self.lengths = join(sentences)
        self._longest = int(self.lengths.max(initial=0))
        self.ids = np.concatenate([np.zeros(self._longest, np.int32), ids])
        self._starts = self._longest + np.cumsum(self.lengths) - self.lengths
        self._device = device
        self._ids = device.upload(self.ids)
        self._columns = device.upload(np.arange(self._longest))

    def gather_block(self, rows: Integers, heights: Integers, widths: Integers) -> list[Batch]:
        """Ids and a mask for each of several batches, laid end to end in two new arrays.

        Batch n is the next `heights[n]` sentences of `rows`, padded to `widths[n]` columns.
        """
        # The block is a series of runs: a row's tokens, its padding, the next row's tokens, ...
        run_lengths = np.zeros(2 * len(rows), np.int64)
        run_lengths[0::2] = self.lengths[rows]
        run_lengths[1::2] = np.repeat(widths, heights) - run_lengths[0::2]
        # A run is read from consecutive places, so one shift leads from the block to the corpus.
        shifts = run_lengths - np.cumsum(run_lengths)  # leads each run to the zeros
        shifts[0::2] += self._starts[rows]
        index = self._device.repeat(shifts, run_lengths)  # [positions]
        index += self._device.xp.arange(len(index))
        ids = self._ids.take(index)
        mask = (index >= self._longest).astype(np.float32)

        batches: list[Batch] = []
        start = 0
        for shape in zip(heights.tolist(), widths.tolist(), strict=True):
            end = start + shape[0] * shape[1]
            batches.append((ids[start:end].reshape(shape), mask[start:end].reshape(shape)))
            start = end
        return batches

    def allocate(self, rows: Integers, batch_size: int) -> Batch:
        """A buffer for any `batch_size` of `rows`: ids, mask, and two arrays to work in."""
        size = min(batch_size, len(rows)) * int(self.lengths[rows].max())
        kinds = np.int32, np.float32, bool, np.int64
        return tuple(self._device.xp.empty(size, kind) for kind in kinds)

    def gather_into(self, buffer: Batch, rows: Integers) -> Batch:
        """Ids and a mask for one batch, as views of `buffer`."""
        xp = self._device.xp
        spans = np.stack([self._starts[rows], self.lengths[rows]])[:, :, None]
        columns = self._columns[: int(spans[1].max())]  # [time]
        ids, mask, real, index = (shaped(flat, len(rows), len(columns)) for flat in buffer)
        starts, lengths = xp.asarray(spans)  # each [batch, 1]: all that crosses to the device
        xp.less(columns, lengths, out=real)
        xp.add(columns, starts, out=index)
        xp.multiply(index, real, out=index)  # padding reads a zero, so no stale id is left
        xp.take(self._ids, index, out=ids)
        xp.copyto(mask, real)
        return ids, mask
