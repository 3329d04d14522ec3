"""Handing batches that CuPy gathered to TensorFlow, through DLPack."""

from collections.abc import Iterable, Iterator

import numpy as np

from course_lib.backend import tf
from course_lib.batching.device import Array, Batch, Device, open_device
from course_lib.errors import CourseError


def shared_device(name: str) -> str:
    """Where to gather batches for TensorFlow, as a name for `open_device`.

    "auto" is the CPU, from which TensorFlow still trains on a GPU: the hand-over in `as_tensors`
    makes Python wait at each step, and has not been shown to make training faster.
    """
    device = open_device("cpu" if name == "auto" else name).name
    if device != "cpu" and not tf.config.get_visible_devices("GPU"):
        raise CourseError(
            "TensorFlow sees no GPU, though CuPy does; run `python start.py setup --gpu`."
        )
    return device


def as_tensors(batches: Iterable[Batch], device: Device) -> Iterator[Batch]:
    """GPU batches as tensors that share their memory. NumPy batches pass as they are.

    TensorFlow has a stream of its own and sees none of CuPy's events, so Python does the waiting
    in both directions. TensorFlow may still move int32 arguments of a `tf.function` to main memory.
    """
    if device.name == "cpu":
        yield from batches
        return
    for batch in batches:
        with device.selected():
            # TensorFlow needs an address that 64 divides, which a batch in a block may lack.
            arrays = [array.copy() if array.data.ptr % 64 else array for array in batch]
            device.synchronise()
            tensors = tuple(map(_shared, arrays))
        try:
            yield tensors
        finally:
            tf.test.experimental.sync_devices()


def _shared(array: Array) -> tf.Tensor:
    # TensorFlow expects an int32 tensor to be in main memory, so ids cross under another type.
    crossed = tf.experimental.dlpack.from_dlpack(array.view(np.float32).__dlpack__())
    return tf.bitcast(crossed, array.dtype)
