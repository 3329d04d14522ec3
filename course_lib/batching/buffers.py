"""Double buffering: one batch is gathered while the one before it is in use."""

from collections.abc import Callable, Iterator

from course_lib.batching.device import Array, Batch, Device, Event

Place = tuple[int | None, int]  # the epoch (None in the ordered pass), and the batch's number


class DoubleBuffer:
    """Two buffers from `allocate()`, which `fill(buffer, epoch, number)` fills in turn.

    On a GPU, the batcher's stream and the caller's wait for each other through two events.
    """

    def __init__(
        self,
        device: Device,
        allocate: Callable[[], list[Batch]],
        fill: Callable[[list[Batch], int | None, int], Batch],
    ) -> None:
        self._device, self._fill = device, fill
        with device.selected():
            self._buffers = [allocate(), allocate()]

    def serve(self, places: Iterator[Place]) -> Iterator[Batch]:
        """The batch at each place. The next one's gather is queued before it is handed out."""
        batch, ready = self._gather(next(places))
        try:
            for place in places:
                current, current_ready = batch, ready
                batch, ready = self._gather(place)
                self._device.wait(current_ready)
                yield current
        finally:  # also if the caller leaves early: the memory's next owner must not meet a gather
            self._device.wait(ready)
        yield batch

    def _gather(self, place: Place) -> tuple[Batch, Event]:
        """Queue a gather into the older buffer. Returns the batch, and the event of its end."""
        self._buffers.reverse()
        released = self._device.record()  # by then, the caller has finished with this buffer
        with self._device.own_stream():
            self._device.wait(released)
            return self._fill(self._buffers[0], *place), self._device.record()


def shaped(buffer: Array, rows: int, columns: int) -> Array:
    """The start of a flat buffer as a matrix. Unlike a slice of a matrix, it has no gaps."""
    return buffer[: rows * columns].reshape(rows, columns)
