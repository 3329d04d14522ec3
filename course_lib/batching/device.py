"""Where batches are gathered: in main memory with NumPy, or on a GPU with CuPy."""

import importlib
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

import numpy as np

from course_lib.errors import CourseError

Array = Any  # of NumPy or CuPy
Event = Any  # of CuPy; None on the CPU
Batch = tuple[Array, ...]


class Device:
    """The CPU. Its work is done by the time a call returns, so there is nothing to order.

    `xp` is the array module. The methods act on the current stream: the caller's, or within
    `own_stream()` the device's own.
    """

    name = "cpu"
    xp: Any = np
    block_size = 2**16  # positions gathered at once: few enough to stay in the processor's cache

    def selected(self) -> AbstractContextManager:
        """Within this block, new arrays go on this device."""
        return nullcontext()

    def own_stream(self) -> AbstractContextManager:
        """Within this block, work is queued apart from the caller's."""
        return nullcontext()

    def record(self) -> Event:
        """An event that happens once all the work queued so far is done."""

    def wait(self, event: Event) -> None:
        """Hold back the work queued from now on until `event`. Python itself does not wait."""

    def synchronise(self) -> None:
        """Make Python wait until all the work queued so far is done."""

    def undisturbed(self) -> AbstractContextManager:
        """Work in this block begins after all other work on the device, and is done by its end."""
        return nullcontext()

    def upload(self, array: np.ndarray) -> Array:
        with self.undisturbed():
            return self.xp.asarray(array)

    def repeat(self, values: np.ndarray, counts: np.ndarray) -> Array:
        """On the device, `values[n]` repeated `counts[n]` times, for each n."""
        return np.repeat(values, counts)


class Gpu(Device):
    block_size = 2**20  # an operation costs far more to launch than on the CPU

    def __init__(self, number: int) -> None:
        self.name, self._number = f"gpu:{number}", number
        self.xp = importlib.import_module("cupy")
        if number >= (count := self.xp.cuda.runtime.getDeviceCount()):
            raise RuntimeError(f"this machine has {count}, numbered from 0")
        with self.selected():
            # Non-blocking, or the default stream would wait for it at every step.
            self._stream = self.xp.cuda.Stream(non_blocking=True)
            self.xp.arange(2)  # a missing library or compiler shows only at the first kernel

    def selected(self) -> AbstractContextManager:
        return self.xp.cuda.Device(self._number)

    @contextmanager
    def own_stream(self) -> Iterator[None]:
        with self.selected(), self._stream:
            yield

    def record(self) -> Event:
        with self.selected():
            return self.xp.cuda.get_current_stream().record()

    def wait(self, event: Event) -> None:
        with self.selected():
            self.xp.cuda.get_current_stream().wait_event(event)

    def synchronise(self) -> None:
        with self.selected():
            self.xp.cuda.get_current_stream().synchronize()

    @contextmanager
    def undisturbed(self) -> Iterator[None]:
        with self.selected():
            # New memory may be that of a dropped batch, which some stream has yet to read.
            self.xp.cuda.runtime.deviceSynchronize()
            yield
            self.synchronise()

    def repeat(self, values: np.ndarray, counts: np.ndarray) -> Array:
        # CuPy 13's own `repeat` launches one copy for each value.
        xp, ends = self.xp, np.cumsum(counts)
        which = xp.searchsorted(xp.asarray(ends), xp.arange(int(ends[-1])), side="right")
        return xp.asarray(values).take(which)


def open_device(name: str = "auto") -> Device:
    """`name` is cpu, gpu, gpu:N, or auto: the first GPU if CuPy can use it, and else the CPU."""
    if not re.fullmatch(r"auto|cpu|gpu(:[0-9]+)?", name):
        raise CourseError(f"A device is auto, cpu, gpu or gpu:N, not {name!r}.")
    if name == "cpu":
        return Device()
    try:
        return Gpu(int(name.partition(":")[2] or 0))
    except Exception as error:  # CuPy's failures to start share no narrower class
        if name == "auto":
            return Device()
        reason = " ".join(str(error).split()).rstrip(".")
        if isinstance(error, ModuleNotFoundError) and error.name == "cupy":
            reason = "CuPy is not installed; run `python start.py setup --gpu`"
        raise CourseError(f"Cannot use the GPU ({name}): {reason}.") from error
