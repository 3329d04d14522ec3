import os
import random
import subprocess
import sys
from importlib.util import find_spec

import pytest

# `pytest -m gpu` must also run on a machine that has only CuPy, NumPy, requests, tqdm and pytest.
if find_spec("hypothesis"):
    from hypothesis import settings

    settings.register_profile(
        "course", derandomize=True, max_examples=60, deadline=None, database=None
    )
    settings.load_profile("course")


def pytest_addoption(parser):
    if not find_spec("nbval"):
        parser.addoption("--nbval-current-env", action="store_true", help="ignored: no nbval")


def pytest_ignore_collect(collection_path, config):
    if config.option.markexpr == "gpu" and collection_path.is_file():
        return collection_path.name != "test_gpu.py"
    return None


@pytest.fixture(scope="session")
def python():
    """Run this Python in a new process, with text in and out."""

    def run(*arguments, stdin="", cwd=None, **environment):
        return subprocess.run(
            [sys.executable, *map(str, arguments)],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            cwd=cwd,
            env={**os.environ, **environment},
            timeout=600,
        )

    return run


@pytest.fixture(scope="session")
def digits(tmp_path_factory):
    """A tab-separated corpus that a tiny model can learn: numbers read out digit by digit."""
    english = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
    chance = random.Random(0)
    lines = []
    for _ in range(1500):
        number = chance.choices(range(10), k=chance.randint(1, 5))
        chinese = "".join("零一二三四五六七八九"[digit] for digit in number)
        lines.append(f"{' '.join(english[digit] for digit in number)}.\t{chinese}。\n")
    path = tmp_path_factory.mktemp("corpus") / "digits.tsv"
    path.write_text("".join(lines), "utf-8")
    return path
