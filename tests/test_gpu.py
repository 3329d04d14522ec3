"""The batchers on a real GPU: `pytest -m gpu`. Nothing here needs TensorFlow."""

from itertools import islice

import numpy as np
import pytest

from course_lib import CourseError
from course_lib.batching import SentenceBatches, StreamWindows, open_device

pytestmark = pytest.mark.gpu

SENTENCES = [list(range(n, n + 1 + n % 37)) for n in range(1, 2000)]
BATCHERS = {
    "pairs": lambda on: SentenceBatches(
        SENTENCES, SENTENCES[::-1], batch_size=64, seed=1, device=on
    ),
    "windows": lambda on: StreamWindows(
        range(9999), batch_size=20, window=35, keep_tail=True, device=on
    ),
}
SPIN = """extern "C" __global__ void spin(long long cycles) {
    for (long long start = clock64(); clock64() - start < cycles;) {}
}"""


@pytest.fixture
def cupy():
    try:
        return open_device("gpu").xp
    except CourseError as error:
        pytest.skip(str(error))


@pytest.mark.parametrize("make", BATCHERS.values(), ids=BATCHERS)
@pytest.mark.parametrize("slow", ["neither", "batcher", "consumer"])
def test_batches_equal_numpys_whichever_stream_lags(cupy, make, slow):
    def passes(batches):
        yield from islice(batches.training(), 40)
        yield from batches.validation()

    def lag():
        kernel((1,), (1,), (np.int64(5_000_000),))

    kernel, batches, copies = cupy.RawKernel(SPIN, "spin"), make("gpu"), []
    with cupy.cuda.Stream(non_blocking=True) as consumer:
        for batch in passes(batches):
            if slow == "consumer":
                lag()
            copies.append([array.copy() for array in batch])  # queued; Python does not wait
            if slow == "batcher":
                with batches.device.own_stream():
                    lag()
        consumer.synchronize()
    for theirs, ours in zip(copies, passes(make("cpu")), strict=True):
        for on_gpu, on_cpu in zip(theirs, ours, strict=True):
            np.testing.assert_array_equal(on_gpu.get(), on_cpu, strict=True)


def test_two_buffers_on_the_chosen_device_are_shared_through_dlpack(cupy):
    last = cupy.cuda.runtime.getDeviceCount() - 1
    places = set()
    for ids, *_ in islice(BATCHERS["pairs"](f"gpu:{last}").training(), 50):
        assert ids.device.id == last and ids.flags.c_contiguous
        with ids.device:
            assert cupy.from_dlpack(ids.view(np.float32)).data.ptr == ids.data.ptr
        places.add(ids.data.ptr)
    assert len(places) == 2
    with pytest.raises(CourseError, match="numbered from 0"):
        open_device(f"gpu:{last + 1}")
