"""The batchers on a real GPU: `pytest -m gpu`. They need no TensorFlow."""

import importlib
import shutil
import subprocess
from importlib.util import find_spec
from itertools import islice

import numpy as np
import pytest

from course_lib import CourseError
from course_lib.batching import SentenceBatches, StreamWindows, open_device

pytestmark = pytest.mark.gpu

SENTENCES = [list(range(n, n + 1 + n % 37)) for n in range(1, 2000)]
SPIN = """extern "C" __global__ void spin(long long cycles) {
    for (long long start = clock64(); clock64() - start < cycles;) {}
}"""


def pairs(device, **options):
    options |= {"labels": range(len(SENTENCES)), "seed": 1, "device": device}
    return SentenceBatches(SENTENCES, SENTENCES[::-1], batch_size=63, **options)


def windows(device, **options):
    options |= {"keep_tail": True, "device": device}
    return StreamWindows(range(9999), batch_size=20, window=35, **options)


each_batcher = pytest.mark.parametrize("make", [pairs, windows])


@pytest.fixture
def cupy(request):
    """With a card, a CuPy that is broken fails. So does one that is missing, under `-m gpu`."""
    try:
        return open_device("gpu").xp
    except CourseError as error:
        wanted = request.config.option.markexpr == "gpu" or find_spec("cupy")
        if wanted and has_a_card():
            raise
        pytest.skip(str(error))


def has_a_card():
    program = shutil.which("nvidia-smi")
    return program and b"GPU 0" in subprocess.run([program, "-L"], capture_output=True).stdout


def passes(batches):
    yield from islice(batches.training(), 40)
    yield from batches.validation()


def assert_equal_to_numpys(batches, make):
    for theirs, ours in zip(batches, passes(make("cpu")), strict=True):
        for on_gpu, on_cpu in zip(theirs, ours, strict=True):
            np.testing.assert_array_equal(on_gpu.get(), on_cpu, strict=True)


@each_batcher
def test_batches_can_be_kept(cupy, make):
    assert_equal_to_numpys(list(passes(make("gpu"))), make)


@each_batcher
def test_a_dropped_batch_is_not_overwritten_while_another_stream_reads_it(cupy, make):
    kernel, reader, copies = cupy.RawKernel(SPIN, "spin"), cupy.cuda.Stream(non_blocking=True), []
    batches = make("gpu")
    batches.device.block_size = 3000
    for batch in passes(batches):
        with reader:
            kernel((1,), (1,), (np.int64(5_000_000),))
            copies.append([array.copy() for array in batch])
    reader.synchronize()
    assert_equal_to_numpys(copies, make)


@each_batcher
@pytest.mark.parametrize("reuse_buffers", [False, True])
def test_a_framework_reads_the_batches_through_dlpack(cupy, make, reuse_buffers):
    batches = make("gpu", reuse_buffers=reuse_buffers)
    if find_spec("torch") and (torch := importlib.import_module("torch")).cuda.is_available():
        handed = ([torch.from_dlpack(array) for array in batch] for batch in passes(batches))
    else:
        pytest.importorskip("tensorflow", reason="needs PyTorch or TensorFlow")
        from course_lib.training import as_tensors

        handed = as_tensors(passes(batches), batches.device)
    for tensors, arrays in zip(handed, passes(make("cpu")), strict=True):
        for tensor, array in zip(tensors, arrays, strict=True):
            assert any(name in str(tensor.device) for name in ("cuda", "GPU"))
            np.testing.assert_array_equal((tensor + tensor).cpu().numpy(), 2 * array, strict=True)


@each_batcher
@pytest.mark.parametrize("slow", ["neither", "batcher", "consumer"])
def test_two_buffers_give_numpys_batches_whichever_stream_lags(cupy, make, slow):
    def lag():
        kernel((1,), (1,), (np.int64(5_000_000),))

    kernel, batches, copies = cupy.RawKernel(SPIN, "spin"), make("gpu", reuse_buffers=True), []
    with cupy.cuda.Stream(non_blocking=True) as consumer:
        for batch in passes(batches):
            if slow == "consumer":
                lag()
            copies.append([array.copy() for array in batch])  # queued; Python does not wait
            if slow == "batcher":
                with batches.device.own_stream():
                    lag()
        consumer.synchronize()
    assert_equal_to_numpys(copies, make)


def test_two_buffers_on_the_chosen_device_are_shared_through_dlpack(cupy):
    last = cupy.cuda.runtime.getDeviceCount() - 1
    places = set()
    for ids, *_ in islice(pairs(f"gpu:{last}", reuse_buffers=True).training(), 50):
        assert ids.device.id == last and ids.flags.c_contiguous
        with ids.device:
            assert cupy.from_dlpack(ids.view(np.float32)).data.ptr == ids.data.ptr
        places.add(ids.data.ptr)
    assert len(places) == 2
    with pytest.raises(CourseError, match="numbered from 0"):
        open_device(f"gpu:{last + 1}")
