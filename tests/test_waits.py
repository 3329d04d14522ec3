"""A command answers without loading what it does not need. `benchmarks/waits.py` has the times."""

import pytest

# The slowest imports end in a traceback.
COURSE = """
import sys
class Forbidden:
    def find_spec(self, name, *_):
        assert name not in ("tensorflow", "keras", "rfc3987_syntax"), f"{name} was loaded"
sys.meta_path.insert(0, Forbidden())
from course_lib.cli import main
sys.exit(main())
"""


@pytest.mark.parametrize(
    ("command", "named"),
    [
        ("train lm --out run --steps 0", "--steps"),
        ("train lm --out run --preset fast", "fast"),
        ("train lm --out run --data absent.txt", "absent.txt"),
        ("train lm --out run --encoding gbk", "--encoding"),
        ("train transformer --out run --heads 7", "heads"),
        ("train lm --out notes.txt", "notes.txt"),
        ("evaluate absent", "absent"),
        ("evaluate attention --against absent", "absent"),
        ("evaluate lm --data absent.txt", "absent.txt"),
        ("evaluate lm --encoding gbk", "--encoding"),
        ("translate absent", "absent"),
        ("translate attention --n-best 3", "--beam"),
        ("translate attention --alpha 9", "alpha"),
        ("generate absent the", "absent"),
        ("generate lm the --top-p 2", "probability"),
        ("generate lm the --temperature -1", "temperature"),
        ("generate lm the --last", "checkpoint"),
        ("evaluate lm --beam 5", "for translators"),
    ],
)
def test_a_mistake_is_refused_before_tensorflow_loads(command, named, python, tmp_path):
    (tmp_path / "notes.txt").touch()
    done = python("-c", COURSE, *command.split(), cwd=tmp_path)
    assert done.returncode and "Traceback" not in done.stderr and named in done.stderr


def test_copying_a_notebook_needs_no_slow_import(python, tmp_path):
    done = python("-c", COURSE, "handout", "week", "--only", "01", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
