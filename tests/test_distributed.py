"""Training on several replicas: real worker processes on loopback, and logical CPUs."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack

import numpy as np
import pytest
from safetensors.numpy import load_file
from test_interruptions import steps_saved

from course_lib import CourseError
from course_lib.training.distributed.replicas import find_replicas

# Small models, with dropout, clipping that bites, and batches that do not divide evenly. SGD shows
# a gradient of the wrong size, which Adam would hide. Each replica notes the rows that it is given.
SCRIPT = """
import os, sys, time
from dataclasses import replace
from course_lib.backend import tf
from course_tools.cli import main
from course_lib.planning.presets import PRESETS, with_network
from course_lib.training import checkpoint, run
from course_lib.training.distributed import replicas, step

quick = PRESETS["quick"]
small = dict(batch_size=7, steps=30, checkpoint_every=5, validate_every=20, clip=0.5)
small.update(optimizer="sgd", learning_rate=0.3)
quick["lm"] = with_network(replace(quick["lm"], **small, sampled=5), width=8)
quick["gpt"] = with_network(replace(quick["gpt"], **small, sampled=5), width=8)
quick["attention"] = with_network(replace(quick["attention"], **small), width=8, encoder_width=4)
small.update(optimizer="muon", learning_rate=0.01)
quick["transformer"] = replace(quick["transformer"], **small)
if sys.argv[1] == "logical":
    del os.environ["TF_CONFIG"]
    cpu, = tf.config.list_physical_devices("CPU")
    tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 3)
    three = tf.distribute.MirroredStrategy(["CPU:0", "CPU:1", "CPU:2"])
    run.find_replicas = lambda: replicas.Replicas(three)

def own_rows(batch_size, own_rows=step.own_rows):
    rows, counts = own_rows(batch_size)
    tf.print("rows", rows, summarize=-1, output_stream=sys.stdout)
    return rows, counts

step.own_rows = own_rows
save = checkpoint.write_arrays  # slowed, so that a kill cannot come too late
checkpoint.write_arrays = lambda *arguments: (save(*arguments), time.sleep(0.3))
sys.exit(main(sys.argv[2:]))
"""


@pytest.fixture
def start(digits, tmp_path):
    """Start one process for each folder named. Several make a cluster."""
    runs = []

    def start(model, *folders, mode="usual", flags=(), last_flags=()):
        with ExitStack() as stack:
            probes = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in folders]
            cluster = {"worker": [f"127.0.0.1:{probe.getsockname()[1]}" for probe in probes]}
        for index, folder in enumerate(folders):
            config = json.dumps({"cluster": cluster, "task": {"type": "worker", "index": index}})
            environment = {
                **os.environ,
                "TF_CONFIG": config * (len(folders) > 1),
                "no_grpc_proxy": "127.0.0.1",
            }
            command = [sys.executable, "-c", SCRIPT, mode, "train", model, "--data", digits]
            command += ["--device", "cpu", "--out", tmp_path / folder, *last_flags * (index > 0)]
            command += flags
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
            runs.append(subprocess.Popen(command, env=environment, **pipes))
        return runs[-len(folders) :]

    yield start
    for run in runs:
        run.kill()
        run.communicate()


def finish(runs):
    outputs = [run.communicate(timeout=300) for run in runs]
    assert [run.returncode for run in runs] == [0] * len(runs), outputs[0][1] + outputs[-1][1]
    return outputs


def assert_same_training(one, other):
    for file in ("checkpoint.safetensors", "weights.safetensors"):
        ours, theirs = load_file(one / file), load_file(other / file)
        assert ours.keys() == theirs.keys()
        for name in ours:
            np.testing.assert_allclose(ours[name], theirs[name], atol=2e-4)


@pytest.mark.system
def test_two_workers_share_the_rows_survive_a_kill_and_end_as_one_worker_does(start, tmp_path):
    finish(start("attention", "alone"))
    chief, second = start("attention", "chief", "second")
    while steps_saved(tmp_path / "chief") < 10 and chief.poll() is None:
        time.sleep(0.005)
    second.kill()
    errors = chief.communicate(timeout=300)[1]
    assert chief.returncode == 1 and "Another worker has stopped" in errors, errors
    assert 10 <= (saved := steps_saved(tmp_path / "chief")) < 30

    outputs = finish(start("attention", "chief", "second"))
    assert all(f"Resuming after step {saved}." in errors for _, errors in outputs)
    assert [set(out.splitlines()) for out, _ in outputs] == [{"rows [0 2 4 6]"}, {"rows [1 3 5]"}]
    assert not (tmp_path / "second").exists()
    assert_same_training(tmp_path / "chief", tmp_path / "alone")


@pytest.mark.system
@pytest.mark.parametrize(
    ("model", "size"), [("lm", "--layers=1"), ("gpt", "--layers=1 --max-length=6 --steps=10")]
)
def test_devices_in_one_process_carry_a_language_models_state(start, tmp_path, model, size):
    flags = ["--batch-size", "2", *size.split()]  # so the third replica has no row of its own
    finish(start(model, "alone", flags=flags) + start(model, "shared", mode="logical", flags=flags))
    assert_same_training(tmp_path / "shared", tmp_path / "alone")


@pytest.mark.system
def test_two_workers_train_a_transformer_with_muon_as_one_does(start, tmp_path):
    flags = ["--width", "8", "--layers", "1", "--dropout", "0.1", "--steps", "10"]
    finish(start("transformer", "alone", flags=flags))
    finish(start("transformer", "chief", "second", flags=flags))
    assert_same_training(tmp_path / "chief", tmp_path / "alone")


@pytest.mark.system
def test_a_worker_with_other_settings_says_so(start):
    _, second = start("lm", "chief", "second", last_flags=("--seed", "1"))
    assert "differ from the chief's" in second.communicate(timeout=300)[1]


@pytest.mark.parametrize(
    "config", ["{", "[]", '{"cluster": {"worker": []}, "task": {"type": "worker", "index": 0}}']
)
def test_a_bad_tf_config_is_explained(monkeypatch, config):
    monkeypatch.setenv("TF_CONFIG", config)
    with pytest.raises(CourseError, match="TF_CONFIG must be like"):
        find_replicas.__wrapped__()
