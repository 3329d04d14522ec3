"""What a student's machine may hold or impose: old settings, files of their own, and limits."""

import json
import os
import sys

import matplotlib.pyplot as plt
import pytest

from course_lib import CourseError
from course_lib.classroom import prepare
from course_lib.classroom.hiding import refuse_hiding_files
from course_lib.threads import follow_processor_limit
from course_tools import doctor


@pytest.mark.slow
def test_another_projects_keras_settings_do_not_reach_the_course(python, tmp_path):
    left = {"floatx": "float64", "backend": "torch", "epsilon": 0.1}
    (tmp_path / "keras.json").write_text(json.dumps(left | {"image_data_format": "channels_first"}))
    script = (
        "from course_lib.backend import keras, tf\n"
        "product = keras.layers.Dense(2)(tf.ones([1, 2])) @ tf.ones([2, 2])\n"
        "print(product.dtype.name, keras.config.epsilon(), keras.config.image_data_format())"
    )
    done = python("-c", script, KERAS_HOME=str(tmp_path))
    assert done.stdout.split() == ["float32", "1e-07", "channels_last"], done.stderr


@pytest.mark.parametrize("file", ["keras.py", "numpy.py", "matplotlib/__init__.py", "queue.py"])
def test_a_file_that_hides_a_library_is_named(file, tmp_path, monkeypatch, python):
    workspace = tmp_path / "workspace"
    (workspace / file).parent.mkdir(parents=True)
    (workspace / file).touch()
    (workspace / "my_notes.py").touch()
    named = str(workspace / file.partition("/")[0])
    monkeypatch.chdir(tmp_path)
    (finding,) = doctor._own_files()
    assert finding.status == "FAIL" and named in finding.text

    done = python("-c", "from course_lib.classroom import check, prepare", cwd=workspace)
    assert f"CourseError: {named} hides" in done.stderr


def test_a_file_that_comes_after_its_library_stops_no_lesson(tmp_path, monkeypatch):
    (tmp_path / "queue.py").touch()  # a kernel looks in the standard library first
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.path", [*filter(None, sys.path), str(tmp_path)])
    refuse_hiding_files()
    sys.path.reverse()
    with pytest.raises(CourseError, match="library queue"):
        refuse_hiding_files()


def test_on_binder_the_first_cell_says_how_to_keep_a_copy(monkeypatch, capsys):
    monkeypatch.setenv("BINDER_LAUNCH_HOST", "https://binder.example/")
    with plt.rc_context():
        prepare(tensorflow=False)
    assert "Download" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("files", "threads"),
    [
        ({}, None),
        ({"cpu.max": "max 100000"}, None),
        ({"cpu.max": "100000 100000"}, "1"),
        ({"cpu.max": "9900000 100000"}, "48"),
        ({"users/cpu.max": "250000 100000", "users/me/cpu.max": "max 100000"}, "3"),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, None),
        ({"cpu/cpu.cfs_quota_us": "50000", "cpu/cpu.cfs_period_us": "100000"}, "1"),
    ],
)
def test_threads_follow_a_limit_on_processor_time(files, threads, tmp_path, monkeypatch):
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (files | {"proc/self/cgroup": "1:cpu:/\n0::/users/me"}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(48), raising=False)
    monkeypatch.setattr(os, "environ", environment := {"OPENBLAS_NUM_THREADS": "7"})
    follow_processor_limit(tmp_path)
    assert environment.get("TF_NUM_INTRAOP_THREADS") == threads
    assert environment["OPENBLAS_NUM_THREADS"] == "7"  # the user's own choice stands
