"""The assignments: their solutions, mistakes in them, and where the solutions must not be."""

import ast
import re
import runpy
import zipfile
from dataclasses import replace

import nbformat
import pytest
from answers.assignments import MISTAKES
from nbclient import NotebookClient

from course_lib.classroom.checks import course_check
from course_lib.files import bundled, notebooks, number_of
from course_tools import lab
from course_tools.authoring.solved import solved
from course_tools.marking import worker
from course_tools.marking.scheme import schemes, stubs
from course_tools.marking.submission import read_submission
from course_tools.workspace.handout import hand_out

ASSIGNMENTS = {number_of(path): path for path in notebooks() if path.name.startswith("A")}
PARTS = [f"{number}.{name}" for number in ASSIGNMENTS for name in stubs()[number]]
SHORT = {  # settings with which the whole notebook runs in seconds, and what it must then print
    "A1": ({"STEPS": 60}, r"GRU: [23]\.\d+ bits"),
    "A2": ({"WIDTH": 16, "EPOCHS": 1}, r"bidirectional: F1 of capitals 0\.[6-9]"),
    "A3": (
        {"STEPS": 60, "RATE": 0.02, "WIDTH": 32, "valid_sources": "valid_sources[:30]"},
        r"training loss [3-6]\.[\s\S]*beam 4: BLEU",
    ),
    "A4": (
        {"STEPS": 25, "SEEDS": [0, 1], "BATCH": 8, "CHANGE": {"layers": 1}},
        r"bits: \[[34]\.[\s\S]*95% interval",
    ),
}
each_assignment = pytest.mark.parametrize("number", ASSIGNMENTS)


def solution(number, suffix=".py"):
    path = ASSIGNMENTS[number]
    return (path.parent / "solutions" / path.name).with_suffix(suffix)


@each_assignment
def test_the_points_in_the_text_are_the_checks_and_make_100(number):
    text = "\n".join(cell.source for cell in nbformat.read(ASSIGNMENTS[number], 4).cells)
    scheme = schemes()[number]
    stated = re.findall(r"(?m)^### Part \d.*\((\d+) points\)", text)
    assert [*map(int, stated)] == [*map(scheme.points, scheme.stubs)] and scheme.out_of == 100
    rubrics = re.findall(r"(?m)^Rubric: (.*)", text)
    sums = [sum(map(int, re.findall(r"(\d+)(?: points?)? for", rubric))) for rubric in rubrics]
    assert sums == [question.points for question in scheme.questions.values()]
    answered = re.findall(r"(?m)^## Question (\d)", solution(number, ".md").read_text("utf-8"))
    assert answered == list(scheme.questions)


@each_assignment
def test_the_solutions_copy_of_given_code_is_the_notebooks(number):
    cells = nbformat.read(ASSIGNMENTS[number], 4).cells
    given = [c.source for c in cells if c.cell_type == "code" and "exercise-" not in c.id]
    there, ours = (
        {s.name: ast.dump(s) for s in ast.parse(text).body if hasattr(s, "name")}
        for text in ("\n".join(given), solution(number).read_text("utf-8"))
    )
    assert {name for name in ours if there.get(name, ours[name]) != ours[name]} == set()


@pytest.mark.slow
@pytest.mark.parametrize("part", PARTS)
def test_a_part_earns_its_points_when_no_other_is_written(part, tmp_path):
    number, name = part.split(".")
    *earlier, last = stubs()[number]
    nbformat.write(solved(ASSIGNMENTS[number], {*earlier, last} - {name}), tmp_path / "a")
    statements, note = read_submission(tmp_path / "a").answers[name]
    mark = worker.mark(worker.Task(part, statements), seed=12345)
    assert (course_check(part).points - mark.earned, note) == (4 * (name == last), ""), mark.hint


def test_every_part_has_a_mistake():
    assert {part for part, *_ in MISTAKES} == set(PARTS)


@pytest.mark.slow
@pytest.mark.parametrize(("part", "right", "wrong"), MISTAKES)
def test_a_mistake_loses_points_and_gets_a_hint(part, right, wrong, tmp_path):
    number, name = part.split(".")
    text, check = solution(number).read_text("utf-8"), course_check(part)
    assert text.count(right) == 1
    (tmp_path / "wrong.py").write_text(text.replace(right, wrong), "utf-8")
    quick = {test: points for test, points in check.tests.items() if test.__name__ != "learns"}
    report = replace(check, tests=quick).examine(runpy.run_path(tmp_path / "wrong.py")[name])
    assert report.verdict.status == "not yet" and report.earned < sum(quick.values())
    assert report.mistake in report.feedback and "could not call" not in report.feedback


@pytest.mark.slow
@each_assignment
def test_the_solved_notebook_passes_its_checks_and_trains(number, monkeypatch):
    monkeypatch.setenv("COURSE_CHECKING", "full")
    settings, result = SHORT[number]
    notebook = solved(ASSIGNMENTS[number], settings=settings)
    NotebookClient(notebook, timeout=1800, startup_timeout=300).execute()
    printed = "".join(o.get("text", "") for c in notebook.cells for o in c.get("outputs", []))
    assert sum(map(int, re.findall(r": correct, (\d+) of", printed))) == 70
    assert re.search(result, printed) and "This cell runs once" not in printed


@pytest.mark.slow
def test_no_solution_is_in_a_workspace_a_handout_or_the_wheel(python, tmp_path):
    lab.fill_workspace(tmp_path / "workspace")
    hand_out(tmp_path / "handout")
    built = python("-m", "pip", "wheel", "--no-deps", "-w", tmp_path, bundled(""))
    assert built.returncode == 0, built.stderr
    with zipfile.ZipFile(wheel := next(tmp_path.glob("*.whl"))) as archive:
        archive.extractall(tmp_path / "wheel")
    wheel.unlink()
    for folder in ("workspace", "handout", "wheel"):
        assert len(list((tmp_path / folder).rglob("A[1-4]_*.ipynb"))) == 4
        assert not solved_lines_in(tmp_path / folder)


def solved_lines_in(folder):
    """The files that hold a line of a solution, even between the tags of highlighted code."""
    lines = ["d_g * (m + 1), d_g * (a + 1)", "self.right_to_left(", "tf.nn.relu(self.convolution("]
    lines += ["self.attend(tf.transpose(queries"]
    assert all(x in solution(n).read_text("utf-8") for n, x in zip(ASSIGNMENTS, lines, strict=True))
    files = (path for path in folder.rglob("*") if path.is_file())
    texts = ((path, re.sub(rb"</?span[^>]*>", b"", path.read_bytes())) for path in files)
    return [path for path, text in texts if any(line.encode() in text for line in lines)]
