"""A stand-in for CuPy whose streams put their work off, so that a missing wait shows.

Arrays are NumPy's. Each operation with an `out` joins the current stream's queue. `hurry(stream)`
says whether a stream runs now, as far as its waits allow; otherwise it runs only when forced to.
"""

from collections import deque
from contextlib import contextmanager
from types import SimpleNamespace

import numpy as np

JUNK = 77  # what new memory holds


class Array(np.ndarray):
    @property
    def data(self):
        return SimpleNamespace(ptr=self.ctypes.data)

    def copy(self, order="C"):
        copy = aligned(self.shape, self.dtype)
        copy[...] = self
        return copy


def aligned(shape, dtype):
    """New memory, aligned as on a GPU."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    raw = np.full(size + 256, JUNK, np.uint8)
    return raw[-raw.ctypes.data % 256 :][:size].view(dtype).reshape(shape).view(Array)


class Stream:
    def __init__(self, cupy, name):
        self.cupy, self.name, self.queue, self.done = cupy, name, deque(), 0
        self.ignores_waits = False

    def __enter__(self):
        self.cupy.current.append(self)

    def __exit__(self, *_):
        self.cupy.current.pop()

    def record(self):
        return self, self.done + len(self.queue)

    def wait_event(self, event):
        if not self.ignores_waits:
            self.queue.append(event)

    def synchronize(self, upto=None):
        while self.queue and (upto is None or self.done < upto):
            if not callable(work := self.queue[0]):
                work[0].synchronize(upto=work[1])
            self._step()

    def run_until_blocked(self):
        while self.queue and (callable(work := self.queue[0]) or work[0].done >= work[1]):
            self._step()

    def _step(self):
        work = self.queue.popleft()
        self.done += 1
        if callable(work):
            work()


class DeferredCupy:
    def __init__(self, hurry=lambda stream: False, devices=2):
        self.hurry, self.uploads, self.allocated_on, self.gathers = hurry, [], [], 0
        self.consumer, self.producer = Stream(self, "consumer"), Stream(self, "producer")
        self.current, self.device = [self.consumer], 0
        self.cuda = SimpleNamespace(
            Device=self._select,
            Stream=lambda non_blocking: self.producer,
            get_current_stream=lambda: self.current[-1],
            runtime=SimpleNamespace(getDeviceCount=lambda: devices, deviceSynchronize=self._finish),
        )
        self.arange, self.searchsorted = np.arange, np.searchsorted

    def _finish(self):
        self.producer.synchronize()
        self.consumer.synchronize()

    @contextmanager
    def _select(self, number):
        before, self.device = self.device, number
        yield
        self.device = before

    def launch(self, work):
        self.current[-1].queue.append(work)
        for stream in (self.producer, self.consumer):
            if self.hurry(stream):
                stream.run_until_blocked()

    def __getattr__(self, name):
        if name not in ("less", "add", "multiply", "copyto"):
            raise AttributeError(name)
        return lambda *a, **options: self.launch(lambda: getattr(np, name)(*a, **options))

    def take(self, array, index, out):
        self.gathers += 1
        self.launch(lambda: np.take(array, index, out=out, mode="wrap"))  # CuPy's indices wrap

    def empty(self, size, dtype):
        self.allocated_on.append(self.device)
        return aligned(size, dtype)

    def asarray(self, host):
        self.uploads.append(host.size)
        array = self.empty(host.shape, host.dtype)
        if self.current[-1] is self.producer:
            self.copyto(array, host.copy())
        else:  # a block's operations have no `out`, so they run at once
            array[...] = host
        return array

    def read_later(self, batch):
        """What a model's kernels do. The list is filled when the current stream gets to it."""
        seen = []
        self.launch(lambda: seen.extend(array.tolist() for array in batch))
        return seen
