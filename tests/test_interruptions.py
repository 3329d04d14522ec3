"""`course train` in a real process that is killed, interrupted, or cannot write."""

import json
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file

pytestmark = [
    pytest.mark.system,
    pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals and limits"),
]

# A tiny model that saves at every step, so that a kill is likely to land in a write.
SCRIPT = """
import resource, signal, sys
from dataclasses import replace
from course_tools.cli import main
from course_lib.planning.presets import PRESETS
from course_lib.planning.recipe import with_network
small = with_network(PRESETS["quick"]["lm"], width=16)
PRESETS["quick"]["lm"] = replace(small, steps=200, checkpoint_every=1, validate_every=20)
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits "ignore"
resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[1]), resource.RLIM_INFINITY))
sys.exit(main(sys.argv[2:]))
"""


def steps_saved(folder):
    if not (folder / "checkpoint.safetensors").exists():
        return 0
    with safe_open(folder / "checkpoint.safetensors", "numpy") as checkpoint:
        return len(json.loads(checkpoint.metadata()["notes"])["losses"])


def test_after_kills_ctrl_c_and_a_full_disk_the_same_command_ends_as_an_unbroken_run(
    digits, tmp_path
):
    def start(folder, largest_file=2**30):
        command = [sys.executable, "-c", SCRIPT, str(largest_file), "train", "lm"]
        command += ["--data", digits, "--out", folder]
        return subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8")

    def finish(run):
        errors = run.communicate(timeout=300)[1]
        assert "Traceback" not in errors
        return run.returncode, errors.splitlines()[-1]

    whole, broken = tmp_path / "whole", tmp_path / "broken"
    unbroken = start(whole)
    for stop in (signal.SIGKILL, signal.SIGINT):
        step, run = steps_saved(broken) + 15, start(broken)
        while steps_saved(broken) < step and run.poll() is None:
            time.sleep(0.01)
        run.send_signal(stop)
        status, last_line = finish(run)
        assert (
            status == -9
            if stop == signal.SIGKILL
            else (status, last_line) == (130, "Stopped; the same command carries on.")
        )

    before = (broken / "checkpoint.safetensors").read_bytes()
    status, last_line = finish(start(broken, largest_file=len(before) // 2))
    assert status == 1 and "Cannot write" in last_line and "same command" in last_line
    assert (broken / "checkpoint.safetensors").read_bytes() == before

    assert finish(start(broken))[0] == finish(unbroken)[0] == 0
    assert sorted(path.name for path in broken.iterdir()) == sorted(
        path.name for path in whole.iterdir()
    )
    for name in ("checkpoint.safetensors", "weights.safetensors"):
        np.testing.assert_equal(load_file(broken / name), load_file(whole / name))
