"""The batchers' GPU path, against a stand-in for CuPy. test_gpu.py has the tests for a real one."""

import os
import random
import sys
from functools import partial
from itertools import islice
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from deferred_cupy import DeferredCupy
from hypothesis import given
from hypothesis import strategies as st

from course_lib import CourseError
from course_lib.backend import keras, tf
from course_lib.batching import SentenceBatches, StreamWindows, open_device
from course_lib.training import as_tensors, fit
from course_lib.training.fast.gpu_batches import shared_device

SENTENCES = [[n] * (1 + n % 7) for n in range(1, 40)]


def pairs(device, reuse_buffers=True):
    options = {"labels": range(39), "seed": 1, "device": device, "reuse_buffers": reuse_buffers}
    return SentenceBatches(SENTENCES, SENTENCES[::-1], batch_size=4, **options)


def windows(device, reuse_buffers=True):
    options = {"keep_tail": True, "device": device, "reuse_buffers": reuse_buffers}
    return StreamWindows(range(99), batch_size=3, window=5, **options)


BATCHERS = {"pairs": pairs, "windows": windows}


def on_stand_in(cupy, make, device="gpu"):
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "cupy", cupy)
        return make(device)


def mixed_passes(batches):
    training = batches.training()
    for part in (islice(training, 4), batches.validation(), islice(training, 12)):
        yield from part


def right(cupy, make):
    seen = [cupy.read_later(batch) for batch in mixed_passes(on_stand_in(cupy, make))]
    cupy.consumer.synchronize()
    return seen == [[array.tolist() for array in batch] for batch in mixed_passes(make("cpu"))]


@pytest.mark.parametrize("make", BATCHERS.values(), ids=BATCHERS)
@given(st.integers(0, 999), st.sampled_from([0, 0.1, 1]), st.sampled_from([0, 0.1, 1]))
def test_batches_are_right_however_the_streams_are_timed(make, seed, producer, consumer):
    chance, pace = random.Random(seed), {"producer": producer, "consumer": consumer}
    assert right(DeferredCupy(lambda stream: chance.random() < pace[stream.name]), make)


@pytest.mark.parametrize("make", BATCHERS.values(), ids=BATCHERS)
@pytest.mark.parametrize("hasty", ["producer", "consumer"])
def test_without_either_wait_the_batches_are_wrong(make, hasty):
    cupy = DeferredCupy(lambda stream: stream.name == hasty)
    getattr(cupy, hasty).ignores_waits = True
    assert not right(cupy, make)


def test_the_corpus_is_uploaded_once_and_a_batch_is_one_gather_ahead_of_its_use():
    cupy = DeferredCupy(lambda stream: stream.name == "producer")
    batches = on_stand_in(
        cupy,
        lambda on: SentenceBatches(SENTENCES, batch_size=3, device=on, reuse_buffers=True),
        "gpu:1",
    )
    assert cupy.uploads.count(7 + sum(map(len, SENTENCES))) == 1
    cupy.uploads.clear()
    training = batches.training()
    next(training)
    assert cupy.gathers == 2 and not cupy.producer.queue  # done, with the first still unused
    for batch in islice(training, 30):
        cupy.read_later(batch)
    assert cupy.gathers == 32 and cupy.uploads == [2 * 3] * 32  # starts and lengths
    assert set(cupy.allocated_on) == {1} and cupy.device == 0


@pytest.mark.parametrize("make", BATCHERS.values(), ids=BATCHERS)
def test_blocks_reach_tensorflow_whole_with_a_few_uploads_for_each_epoch(make):
    cupy = DeferredCupy()
    batches = on_stand_in(cupy, partial(make, reuse_buffers=False))
    cupy.uploads.clear()
    kept = list(as_tensors(batches.validation(), batches.device))
    assert len(cupy.uploads) <= 5 < len(kept)
    for tensors, arrays in zip(kept, make("cpu").validation(), strict=True):
        for tensor, array in zip(tensors, arrays, strict=True):
            np.testing.assert_array_equal(tensor.numpy(), array, strict=True)


def test_leaving_early_waits_for_the_gather_under_way():
    cupy = DeferredCupy()
    training = on_stand_in(cupy, BATCHERS["pairs"]).training()
    next(training)
    training.close()
    cupy.consumer.synchronize()
    assert not cupy.producer.queue


def test_tensorflow_gets_finished_batches_in_the_same_memory(monkeypatch):
    batches, synced = on_stand_in(DeferredCupy(), BATCHERS["pairs"]), []
    monkeypatch.setattr(tf.test.experimental, "sync_devices", lambda: synced.append(1))
    pairs = zip(
        as_tensors(mixed_passes(batches), batches.device),
        mixed_passes(BATCHERS["pairs"]("cpu")),
        strict=True,
    )
    for number, (tensors, arrays) in enumerate(pairs):
        assert len(synced) == number  # TensorFlow had finished before a buffer was reused
        for tensor, array in zip(tensors, arrays, strict=True):
            np.testing.assert_array_equal(tensor.numpy(), array, strict=True)

    arrays = next(batches.validation())
    tensors = next(as_tensors([arrays], batches.device))
    arrays[0][0, 0] = 1234
    assert tensors[0][0, 0] == 1234


def test_the_training_loop_takes_batches_from_the_device():
    def losses(batches):
        model = keras.layers.Dense(1)
        model.build([1])
        step = tf.function(lambda inputs, targets: tf.reduce_sum(inputs * targets))
        options = {"steps": 9, "validate": lambda: 1.0, "validate_every": 9}
        return fit(model, keras.optimizers.SGD(), step, batches, **options).losses

    make = BATCHERS["windows"]
    assert losses(on_stand_in(DeferredCupy(), make)) == losses(make("cpu"))


def no_driver():
    raise RuntimeError("cudaErrorInsufficientDriver: CUDA driver version is insufficient")


@pytest.mark.parametrize(
    ("cupy", "reason"),
    [
        (None, "CuPy is not installed; run `python start.py setup --gpu`"),
        (
            SimpleNamespace(
                cuda=SimpleNamespace(runtime=SimpleNamespace(getDeviceCount=no_driver))
            ),
            "driver version is insufficient",
        ),
        (DeferredCupy(devices=0), "this machine has 0"),
    ],
)
def test_auto_falls_back_but_asking_for_a_gpu_gives_the_reason(cupy, reason):
    assert on_stand_in(cupy, open_device, "auto").xp is np
    with pytest.raises(CourseError, match=reason):
        on_stand_in(cupy, BATCHERS["pairs"])


def test_a_device_that_is_misspelt_or_not_there():
    with pytest.raises(CourseError, match="auto, cpu, gpu or gpu:N, not 'cuda'"):
        open_device("cuda")
    with pytest.raises(CourseError, match=r"gpu:2.*has 2, numbered from 0"):
        on_stand_in(DeferredCupy(), open_device, "gpu:2")


def test_training_gathers_on_a_gpu_only_if_asked_and_tensorflow_sees_it_too(monkeypatch):
    monkeypatch.setattr(tf.config, "get_visible_devices", lambda _: ["a GPU"])
    assert on_stand_in(DeferredCupy(), shared_device, "gpu") == "gpu:0"
    assert on_stand_in(DeferredCupy(), shared_device, "auto") == "cpu"
    monkeypatch.setattr(tf.config, "get_visible_devices", lambda _: [])
    with pytest.raises(CourseError, match="TensorFlow sees no GPU"):
        on_stand_in(DeferredCupy(), shared_device, "gpu")


@pytest.mark.skipif(os.name == "nt", reason="the stand-in for nvidia-smi is a shell script")
@pytest.mark.parametrize(("listing", "status"), [("", 0), ("GPU 0: a card", 1)])
def test_the_gpu_tests_need_no_tensorflow_and_skip_only_without_a_card(
    python, tmp_path, listing, status
):
    (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\necho '{listing}'\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    script = """
import sys, pytest
absent = "cupy tensorflow keras nbval nbformat hypothesis opencc filelock platformdirs regex"
sys.modules.update(dict.fromkeys(absent.split()))
sys.exit(pytest.main(["-m", "gpu", "-rs", "-p", "no:cacheprovider"]))
"""
    options = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PATH": str(tmp_path)}
    result = python("-c", script, cwd=Path(__file__).parent.parent, **options)
    assert result.returncode == status and "Cannot use the GPU" in result.stdout
