"""What every batcher offers: an endless training pass that can resume, and one ordered pass."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np

from course_lib.errors import CourseError

Batch = tuple[np.ndarray, ...]


class Batches(ABC):
    """`position` counts the training batches handed out. Set it to resume: it is the only state."""

    position: int = 0

    @abstractmethod
    def __len__(self) -> int:
        """Batches per epoch."""

    @abstractmethod
    def _batch(self, number: int, epoch: int | None) -> Batch:
        """One batch of a training epoch, or of the ordered pass if `epoch` is None."""

    def training(self) -> Iterator[Batch]:
        """Epoch after epoch, for ever, from `position`."""
        while True:
            epoch, number = divmod(self.position, len(self))
            self.position += 1
            yield self._batch(number, epoch)

    def validation(self) -> Iterator[Batch]:
        """Everything once, always in the same order. It leaves `position` alone."""
        return (self._batch(number, None) for number in range(len(self)))


def require_positive(**sizes: int) -> None:
    for name, size in sizes.items():
        if size < 1:
            raise CourseError(f"{name} must be at least 1, not {size}.")
