"""A program loads only what it uses. Each test of that starts a new interpreter."""

import sys

import pytest

from course_lib import data


@pytest.fixture
def loaded_by(python):
    """The names of the modules that some code leaves loaded."""

    def run(code):
        result = python("-c", f"import sys\n{code}\nprint(*sys.modules)")
        assert result.returncode == 0, result.stderr
        return set(result.stdout.split())

    return run


def test_lazy_exports_are_listed_and_others_are_refused():
    assert "load_ptb" in data.__all__ and set(data.__all__) <= set(dir(data))
    assert all(getattr(data, name).__name__ == name for name in data.__all__)
    assert not hasattr(data, "load_nothing")


def test_ptb_loads_no_reader_of_tables(loaded_by):
    loaded = loaded_by("from course_lib.data import load_ptb; load_ptb()")
    readers = {name.rpartition(".")[2] for name in loaded if "course_lib.data.reading." in name}
    assert "textfile" in readers
    assert not readers & {"pairs", "table", "records", "workbook", "header", "columns"}
    assert not loaded & {"openpyxl", "tensorflow"}


def test_the_downloader_converters_and_batchers_need_only_numpy_requests_and_tqdm(loaded_by):
    allowed = loaded_by("import numpy, requests, tqdm")
    loaded = loaded_by(
        "from course_lib.data import IdxFile, convert_idx, convert_mnist, fetch\n"
        "from course_lib.batching import SentenceBatches, StreamWindows"
    )
    packages = {name.partition(".")[0] for name in loaded - allowed}
    assert packages - sys.stdlib_module_names - allowed == {"course_lib"}


def test_the_process_that_marks_a_submission_loads_no_notebook_library(loaded_by):
    assert not loaded_by("import course_tools.marking.worker") & {"nbformat", "IPython"}


@pytest.mark.slow
def test_a_lessons_runs_load_no_presets_inspection_or_distributed_training(loaded_by):
    loaded = loaded_by("from course_lib.classroom import runs")
    unused = ("planning.presets", "planning.inspection", "training.distributed")
    assert "course_lib.classroom.runs" in loaded
    assert not [name for name in loaded if name.removeprefix("course_lib.").startswith(unused)]
