"""The exercises, and that nbval really compares what the lessons store."""

import importlib
import re
import runpy
import shutil
import tempfile
from pathlib import Path

import nbformat
import numpy as np
import pytest

from course_lib.backend import tf
from course_lib.classroom.checks import judge

ROOT = Path(__file__).parent.parent
LESSONS = {path: nbformat.read(path, 4) for path in sorted(ROOT.glob("notebooks/[0-9]*.ipynb"))}


def tagged(notebook, tag):
    return [cell for cell in notebook.cells if tag in cell.metadata.get("tags", [])]


def exercises(path):
    return importlib.import_module(f"course_lessons.lesson{path.name[:2]}.checks").EXERCISES


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_a_lesson_is_saved_from_one_run_with_all_its_exercises(path):
    code = [cell for cell in LESSONS[path].cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    outputs = [output for cell in code for output in cell.outputs]
    assert not [o for o in outputs if o.output_type == "error" or o.get("name") == "stderr"]
    assert not [kind for o in outputs for kind in o.get("data", {}) if "widget" in kind]
    assert len(tagged(LESSONS[path], "nbval-ignore-output")) <= len(code) / 4
    ids = [cell.id for cell in tagged(LESSONS[path], "exercise")]
    assert sorted(ids) == sorted(f"exercise-{name}" for name in exercises(path))
    assert 3 <= len(ids) <= 5


@pytest.mark.parametrize(
    ("path", "name"),
    [(path, name) for path in LESSONS for name in exercises(path)],
    ids=lambda value: getattr(value, "stem", value),
)
def test_the_solution_passes_the_stub_is_not_attempted_and_mistakes_get_their_hints(path, name):
    exercise = f"{path.name[:2]}.{name}"
    solution = runpy.run_path(path.parent / "solutions" / f"{path.stem}.py")[name]
    assert judge(exercise, solution) == ("correct", "")

    scope = {"np": np, "tf": tf}
    exec(next(c.source for c in LESSONS[path].cells if c.id == f"exercise-{name}"), scope)
    assert judge(exercise, scope[name]).status == "not attempted"
    assert f'check("{exercise}", {name})' in [cell.source for cell in LESSONS[path].cells]

    assert exercises(path)[name].mistakes
    for hint, mistake in exercises(path)[name].mistakes.items():
        assert judge(exercise, mistake) == ("not yet", hint)
    for nonsense in (lambda *_: None, lambda *_: 0.123, lambda *_: "text", lambda *_: 1 / 0):
        assert judge(exercise, nonsense).status == "not yet"


@pytest.mark.slow
def test_lesson_04_runs_twice_where_a_mapped_file_cannot_be_written(tmp_path, monkeypatch):
    mapped = set()

    def mapping(cls, path, *rest, new=np.memmap.__new__, **options):
        mapped.add(Path(path))
        return new(cls, path, *rest, **options)

    def opening(path, mode="r", *rest, real=Path.open, **options):
        assert "w" not in mode or path not in mapped, f"Windows cannot write {path} now."
        return real(path, mode, *rest, **options)

    def replacing(path, target, real=Path.replace):
        assert target not in mapped, f"Windows cannot replace {target} now."
        return real(path, target)

    monkeypatch.setattr(np.memmap, "__new__", mapping)
    monkeypatch.setattr(Path, "open", opening)
    monkeypatch.setattr(Path, "replace", replacing)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    cells = LESSONS[ROOT / "notebooks" / "04_bytes_to_arrays.ipynb"].cells
    wanted = r"fetch\(|image_bytes =|parse_idx\(|new_folder|np.memmap|mmap_mode"
    code = [c.source for c in cells if c.cell_type == "code" and re.search(wanted, c.source)]
    scope = {}
    for source in [*code[:-1], *code[1:-1]]:  # the last only reads, and takes 400 MB
        exec(source, scope)
    assert len(mapped) >= 10


@pytest.mark.slow
def test_changing_a_stored_number_fails_the_run(python, tmp_path):
    text = (ROOT / "notebooks" / "01_rnn_by_hand.ipynb").read_text("utf-8")
    (tmp_path / "changed.ipynb").write_text(text.replace("y_2 = [2.727", "y_2 = [2.728"), "utf-8")
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    result = python("-m", "pytest", "--nbval", "changed.ipynb", cwd=tmp_path)
    assert result.returncode == 1 and " 1 failed, " in result.stdout and "2.728" in result.stdout
