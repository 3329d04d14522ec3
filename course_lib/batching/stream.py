"""Windows over one long stream of ids, for a language model that carries its state."""

import numpy as np
from numpy.typing import ArrayLike

from course_lib.arguments import require_positive
from course_lib.batching.base import Batches
from course_lib.batching.buffers import shaped
from course_lib.batching.device import Batch
from course_lib.batching.ids import as_ids
from course_lib.errors import CourseError


class StreamWindows(Batches):
    """Cuts a stream into `batch_size` rows, and walks along them `window` columns at a time.

    A batch is `(inputs, targets)`, both int32 [batch, time], the targets one token ahead.
    Row r of a batch continues row r of the batch before, so training is not shuffled.
    The tail that does not fill a whole batch is left out, unless `keep_tail` is set: then the
    last window is short, and with one row every token but the first is a target.
    `device` is as in `open_device`, and `reuse_buffers` as in `Batches`.
    """

    def __init__(
        self,
        ids: ArrayLike,
        *,
        batch_size: int,
        window: int,
        keep_tail: bool = False,
        device: str = "cpu",
        reuse_buffers: bool = False,
    ) -> None:
        super().__init__(device, reuse_buffers)
        require_positive(batch_size=batch_size, window=window)
        self._stream = stream = as_ids(ids)
        columns = (len(stream) - 1) // batch_size
        if not keep_tail:
            columns -= columns % window
        if columns < 1:
            raise CourseError(
                f"A text of {len(stream)} tokens is too short for {batch_size} rows of {window}."
            )
        self.batch_size, self.window = batch_size, window
        stream = self.device.upload(stream)
        self._inputs = stream[: batch_size * columns].reshape(batch_size, columns)
        self._targets = stream[1 : batch_size * columns + 1].reshape(batch_size, columns)

    def __len__(self) -> int:
        return -(-self._inputs.shape[1] // self.window)

    def _block(self, epoch: int | None, first: int) -> list[Batch]:
        start = first * self.window
        remaining = self._inputs.shape[1] - start
        width = min(self.window, remaining)  # a short last window is a block of its own
        count = min(remaining // width, 1 + self.device.block_size // (self.batch_size * width))
        inputs, targets = (
            rows[:, start : start + count * width]
            .reshape(self.batch_size, count, width)
            .transpose(1, 0, 2)  # [count, batch, time]
            .copy(order="C")
            for rows in (self._inputs, self._targets)
        )
        return list(zip(inputs, targets, strict=True))

    def _allocate(self) -> list[Batch]:
        size = self.batch_size * min(self.window, self._inputs.shape[1])
        return [(self.device.xp.empty(size, np.int32), self.device.xp.empty(size, np.int32))]

    def _fill(self, buffer: list[Batch], epoch: int | None, number: int) -> Batch:
        columns = slice(number * self.window, (number + 1) * self.window)
        windows = self._inputs[:, columns], self._targets[:, columns]
        batch = tuple(shaped(flat, *windows[0].shape) for flat in buffer[0])
        for place, window in zip(batch, windows, strict=True):
            self.device.xp.copyto(place, window)
        return batch

    def _contents(self) -> list[object]:
        return [self._stream, self.batch_size, self.window, self._inputs.shape[1]]
