"""How `tests/` and `notebooks/` are run together: side by side, the longest first, or quickly."""

import json
import os
from contextlib import nullcontext, suppress
from functools import cache
from pathlib import Path
from unittest.mock import patch

import pytest

# Workers take whole files in this order, so that none is left with a long one at the end.
LONGEST_FIRST = ["12_", "17_", "18_", "10_", "20_", "11_", "19_", "15_", "06_", "test_browser"]
LONGEST_FIRST += ["test_assignments", "test_site", "test_shipped", "03_"]
LONGEST_FIRST += ["test_distributed", "test_training", "test_cli", "test_runs", "13_", "14_"]

if os.environ.get("PYTEST_XDIST_WORKER"):  # the workers already fill the cores
    for name in ("TF_NUM_INTRAOP_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ.setdefault(name, "1")


def pytest_addoption(parser):
    about = "only the fast unit tests, and the lessons that train nothing"
    parser.addoption("--quick", action="store_true", help=about)
    about = "every test, with each lesson at full length and every claim checked"
    parser.addoption("--full", action="store_true", help=about)


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config):
    if getattr(config.option, "dist", "no") != "no":
        config.option.dist = "loadscope"  # a notebook's cells share a kernel, and so a worker
        config.option.loadscopereorder = False


def pytest_collection_modifyitems(config, items):
    def rank(item):
        starts = [item.path.name.startswith(start) for start in LONGEST_FIRST]
        return [*starts, True].index(True)

    items.sort(key=rank)
    left_out = {item for item in items if is_left_out(item, config)}
    items[:] = [item for item in items if item not in left_out]
    config.hook.pytest_deselected(items=list(left_out))


def is_left_out(item, config):
    if config.option.full:
        return False
    if item.get_closest_marker("full"):
        return True
    if item.get_closest_marker("system"):  # run only when asked for, by mark or by file
        asked = config.option.markexpr or config.args_source == pytest.Config.ArgsSource.ARGS
        return config.option.quick or not asked
    return config.option.quick and bool(item.get_closest_marker("slow") or trains(item.path))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup(item):
    """A lesson's kernel trains afresh, and fails on a result that its text does not expect."""
    if is_lesson(item.path) and item.path.name.startswith("19_") and (why := no_pretrained_model()):
        pytest.skip(f"{item.path.name} needs distilgpt2. {why}")
    with patch.dict(os.environ, COURSE_CHECKING="short") if is_lesson(item.path) else nullcontext():
        return (yield)


@cache
def no_pretrained_model() -> str:
    """Why lesson 19's model cannot be had. If the hub serves it, the lesson runs, pass or fail."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    from course_lib import CourseError
    from course_lib.data import fetch
    from course_lib.data.download.catalogue import CATALOGUE

    try:
        fetch("distilgpt2")
    except CourseError as error:
        if os.environ.get("COURSE_SOURCES") != "mirror":
            model = CATALOGUE["distilgpt2"].repository
            with suppress(Exception):
                url = hf_hub_url(model.name, model.names[0], revision=model.revision)
                get_hf_file_metadata(url, token=False)
                return ""
        return " ".join(str(error).split())
    return ""


def is_lesson(path: Path) -> bool:
    return path.suffix == ".ipynb"


@cache
def trains(path: Path) -> bool:
    cells = json.loads(path.read_bytes())["cells"] if is_lesson(path) else []
    return any("slow" in cell["metadata"].get("tags", []) for cell in cells)
