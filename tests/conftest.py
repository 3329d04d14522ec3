import os
import random
import subprocess
import sys

import pytest
from hypothesis import settings

settings.register_profile("course", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("course")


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
