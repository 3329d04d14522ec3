"""What every batcher offers: an endless training pass that can resume, and one ordered pass."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Iterator
from itertools import count
from typing import NoReturn

import numpy as np

from course_lib.batching.buffers import DoubleBuffer
from course_lib.batching.device import Batch, open_device
from course_lib.errors import CourseError


class Batches(ABC):
    """`position` counts the training batches handed out. Set it to resume: it is the only state.

    A batch is the caller's to keep. Many are gathered at once into new memory, as a *block*, so
    that the fixed cost of each array operation is shared among them.

    With `reuse_buffers`, each pass fills its own two buffers in turn instead, and a batch is good
    only until the next is asked for from that pass. On a GPU, read it on the stream that is
    current when you ask for it and for the next.
    """

    def __init__(self, device: str, reuse_buffers: bool) -> None:
        self.device = open_device(device)
        self.reuse_buffers = reuse_buffers
        self.position = 0

    @abstractmethod
    def __len__(self) -> int:
        """Batches per epoch."""

    def __iter__(self) -> NoReturn:
        raise CourseError("Loop over `.training()`, which never ends, or over `.validation()`.")

    def training(self) -> Iterator[Batch]:
        """Epoch after epoch, for ever, from `position`."""
        while True:
            expected = self.position
            first_epoch, first = divmod(expected, len(self))
            for batch in self._serve(self._epochs_from(first_epoch, first)):
                self.position = expected = expected + 1
                yield batch
                if self.position != expected:  # the caller has set it
                    break

    def validation(self) -> Iterator[Batch]:
        """Everything once, always in the same order. It leaves `position` alone."""
        return self._serve(iter([(None, 0)]))

    def fingerprint(self) -> str:
        """A hash of all the data and of each setting that decides the batches."""
        digest = hashlib.sha256()
        for part in self._contents():
            if isinstance(part, np.ndarray):
                digest.update(f"{part.shape} {part.dtype}".encode())
                digest.update(part.data)
            else:
                digest.update(f"{part},".encode())
        return digest.hexdigest()

    @staticmethod
    def _epochs_from(epoch: int, first: int) -> Iterator[tuple[int, int]]:
        yield epoch, first
        for later in count(epoch + 1):
            yield later, 0

    def _serve(self, epochs: Iterator[tuple[int | None, int]]) -> Iterator[Batch]:
        """The batches of each epoch, from the given number on. Epoch None is the ordered pass."""
        if self.reuse_buffers:
            places = ((epoch, n) for epoch, first in epochs for n in range(first, len(self)))
            yield from DoubleBuffer(self.device, self._allocate, self._fill).serve(places)
            return
        for epoch, number in epochs:
            while number < len(self):
                with self.device.undisturbed():
                    block = self._block(epoch, number)
                yield from block
                number += len(block)

    @abstractmethod
    def _block(self, epoch: int | None, first: int) -> list[Batch]:
        """Batch `first` and some that follow it in its epoch, in new memory."""

    @abstractmethod
    def _allocate(self) -> list[Batch]:
        """A buffer that can hold the largest batch."""

    @abstractmethod
    def _fill(self, buffer: list[Batch], epoch: int | None, number: int) -> Batch:
        """Queue the work that puts one batch in `buffer`, and return views of it."""

    @abstractmethod
    def _contents(self) -> list[object]:
        """The arrays and settings that `fingerprint` covers."""
