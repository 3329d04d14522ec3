"""Getting started: start.py, the student's workspace, and each lesson's first cell."""

import json
import os
import re
import subprocess
import sys
import tomllib
import warnings
import zipfile
from pathlib import Path
from types import SimpleNamespace

import matplotlib.pyplot as plt
import nbformat
import pytest
from packaging.requirements import Requirement

import start
from course_lib import CourseError
from course_lib.classroom import Glosser, plots, prepare, setup
from course_lib.files import lessons, notebooks
from course_tools.lab import fill_workspace

LESSONS = lessons()
IN_VENV = start.PYTHON.relative_to(start.VENV)


@pytest.mark.parametrize(
    "machine",
    [
        ((3, 10), "Linux", "x86_64", True),
        ((3, 15), "Linux", "x86_64", True),
        ((3, 12), "Darwin", "x86_64", True),
        ((3, 12), "Windows", "ARM64", True),
        ((3, 12), "Windows", "AMD64", False),  # without long paths
    ],
)
def test_start_refuses_a_machine_that_cannot_run_the_course(monkeypatch, machine):
    monkeypatch.setattr(start, "VENV", Path("deep" * 30))
    assert start.obstacle(*machine)
    assert start.obstacle((3, 14), "Windows", "AMD64", True) is None


@pytest.fixture
def empty_checkout(tmp_path, monkeypatch):
    for name in ("pyproject.toml", "constraints.txt"):
        (tmp_path / name).write_text("")
    monkeypatch.setattr(start, "ROOT", tmp_path)
    monkeypatch.setattr(start, "VENV", tmp_path / ".venv")
    monkeypatch.setattr(start, "STAMP", tmp_path / "stamp")
    monkeypatch.setattr(start, "PYTHON", Path(sys.executable))


@pytest.fixture
def installs(empty_checkout, monkeypatch):
    """Set up with a pip that only returns `status`. Returns the words of all that was done."""
    monkeypatch.setattr(start, "obstacle", lambda *_: None)
    monkeypatch.setattr(start.platform, "system", lambda: "Linux")
    monkeypatch.setattr(start.subprocess, "run", lambda *_, **__: SimpleNamespace(returncode=0))

    def set_up(status=0, **options):
        words = []

        def pip(command, **_):
            words.extend(command)
            return status

        monkeypatch.setattr(start.subprocess, "call", pip)
        monkeypatch.setattr(start.venv, "create", lambda *_, **__: words.append("new .venv"))
        start.set_up(**options)
        return words

    return set_up


def test_start_installs_again_only_after_a_failure_a_new_pin_or_a_move(installs, tmp_path):
    with pytest.raises(SystemExit):
        installs(status=1)
    assert installs() and not installs()
    (tmp_path / "constraints.txt").write_text("numpy==9")
    assert installs() and not installs()
    start.STAMP.write_text(start.STAMP.read_text("utf-8").replace(str(tmp_path), "elsewhere"))
    assert "new .venv" in installs() and not installs()


def test_a_gpu_is_refused_where_tensorflow_cannot_use_it(installs, monkeypatch):
    monkeypatch.setattr(start.platform, "system", lambda: "Darwin")
    with pytest.raises(SystemExit, match="Linux"):
        installs(gpu=True)


def test_a_choice_of_the_gpu_outlasts_an_interrupted_setup(installs):
    with pytest.raises(SystemExit):
        installs(status=1, gpu=True)
    assert "tensorflow[and-cuda]" in installs()


@pytest.mark.usefixtures("empty_checkout")
@pytest.mark.system
def test_start_finishes_a_package_that_pip_left_half_unpacked(tmp_path, monkeypatch):
    files = {
        "half-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: half\nVersion: 1\n",
        "half-1.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n",
        "half-1.dist-info/RECORD": "",
        "half.py": "",
    }
    with zipfile.ZipFile(tmp_path / "half-1-py3-none-any.whl", "w") as wheel:
        for name, text in files.items():
            wheel.writestr(name, text)
    start.venv.create(start.VENV, with_pip=True, symlinks=os.name != "nt")
    [packages] = start.VENV.rglob("site-packages")
    with zipfile.ZipFile(wheel.filename) as wheel:
        wheel.extractall(packages, list(files)[:-1])
    (packages / "added_by_the_student.py").touch()

    call, instead = subprocess.call, ["--no-index", "--find-links", ".", "half"]
    monkeypatch.setattr(start.subprocess, "call", lambda step, **k: call(step[:-2] + instead, **k))
    monkeypatch.setattr(start, "PYTHON", start.VENV / IN_VENV)
    start.set_up()
    assert (packages / "half.py").exists() and (packages / "added_by_the_student.py").exists()


def test_the_import_path_is_ascii_under_a_chinese_folder(tmp_path, monkeypatch, python):
    packages = tmp_path / "课程" / ".venv" / "Lib" / "site-packages"
    packages.mkdir(parents=True)
    (packages / "_sequence_models_course.pth").write_text(str(tmp_path / "课程"), "utf-8")
    (tmp_path / "课程" / "the_package.py").touch()
    monkeypatch.setattr(start, "ROOT", tmp_path / "课程")
    monkeypatch.setattr(start, "VENV", tmp_path / "课程" / ".venv")
    start.shorten_import_path()
    assert (packages / "_sequence_models_course.pth").read_bytes().isascii()
    script = "import site, sys; site.addsitedir(sys.argv[1]); import the_package"
    assert python("-c", script, packages).returncode == 0


def test_every_dependency_has_a_pin_inside_its_range():
    project = tomllib.loads((start.ROOT / "pyproject.toml").read_text())["project"]
    pins = dict(re.findall(r"(?m)^(\S+)==([^;\s]+)", (start.ROOT / "constraints.txt").read_text()))
    needs = project["dependencies"] + project["optional-dependencies"]["site"]
    for requirement in map(Requirement, needs):
        assert pins[requirement.name] in requirement.specifier


@pytest.mark.system
def test_the_wheel_brings_the_whole_course_but_not_the_assignments_solutions(python, tmp_path):
    built = python("-m", "pip", "wheel", "--no-deps", "-w", tmp_path, start.ROOT)
    assert built.returncode == 0, built.stderr
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(installed := tmp_path / "installed")

    def files(root, pattern):
        found = [path.relative_to(root) for path in root.glob(pattern) if path.is_file()]
        litter = re.compile(r"__pycache__|/\.")
        return {path for path in found if not litter.search(path.as_posix())}

    code = ["course_lib/**/*", "course_lessons/**/*", "course_tools/*.py"]
    code += [f"course_tools/{name}/**/*" for name in ("cli", "marking", "notebook", "workspace")]
    data = ["notebooks/*.ipynb", "notebooks/assignments/*.ipynb", "notebooks/solutions/*.py"]
    data += ["notebooks/results/*", "docs/**/*", "data/models/**/*", "README.md"]
    for root, patterns in [(installed, code), (installed / "course_lib" / "bundled", data)]:
        for pattern in patterns:
            wanted = files(start.ROOT, pattern)
            assert wanted and wanted - files(root, pattern) == set(), pattern
    assert not list(installed.rglob("assignments/solutions"))

    # With no checkout in reach, it hands out the same Chinese notebooks as the checkout does.
    command = ["-m", "course_tools", "handout", "--language", "zh"]
    for source, folder in [(installed, "from wheel"), (start.ROOT, "from checkout")]:
        done = python(*command, folder, cwd=tmp_path, PYTHONPATH=str(source))
        assert done.returncode == 0, done.stderr
    for path in notebooks():
        copy = (tmp_path / "from wheel" / path.name).read_text("utf-8")
        assert "。" in copy and copy == (tmp_path / "from checkout" / path.name).read_text("utf-8")


def test_copies_have_no_outputs_and_work_is_never_overwritten(tmp_path):
    first, second, *_ = fill_workspace(tmp_path)
    assert {path.name for path in tmp_path.glob("*.ipynb")} == {path.name for path in notebooks()}
    cells = [cell for cell in nbformat.read(first, 4).cells if cell.cell_type == "code"]
    assert cells and not any(cell.outputs or cell.execution_count for cell in cells)
    first.write_text("my work")
    second.unlink()
    assert fill_workspace(tmp_path) == [second] and first.read_text() == "my work"


@pytest.mark.system
def test_course_lab_opens_lesson_00_and_passes_flags_on(lab, tmp_path):
    with lab() as (url, session):
        reply = session.get(url, allow_redirects=False, timeout=30)
        assert reply.headers["Location"].startswith(f"/lab/tree/{LESSONS[0].name}")
        listing = session.get(f"{url}/api/contents", timeout=30).json()["content"]
    assert {item["name"] for item in listing} == {"manual", *(path.name for path in notebooks())}
    assert (tmp_path / "workspace" / LESSONS[0].name).exists()


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda path: path.stem)
def test_under_another_python_the_first_cell_names_it_and_the_cure(python, lesson, tmp_path):
    cells = json.loads(lesson.read_text("utf-8"))["cells"]
    first = next("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    error = python("-I", "-S", "-c", first, cwd=tmp_path).stderr
    assert sys.executable in error and "python start.py" in error and "Traceback" not in error


@pytest.mark.parametrize("found", ["2.15.1", None])
def test_an_unsupported_or_missing_tensorflow_is_refused(monkeypatch, found):
    monkeypatch.setattr(setup, "_tensorflow_version", lambda: found)
    with pytest.raises(CourseError, match=found or "TensorFlow"):
        prepare()


def test_on_colab_a_newer_tensorflow_gets_a_note_and_no_error(monkeypatch, capsys):
    monkeypatch.setenv("COLAB_RELEASE_TAG", "1")
    monkeypatch.setattr(setup, "_tensorflow_version", lambda: "2.99.0")
    with plt.rc_context():
        prepare()
    assert "2.99.0" in capsys.readouterr().out


def test_the_data_folder_does_not_depend_on_where_a_lesson_runs(python, tmp_path):
    (tmp_path / "My Course").mkdir()
    script = "from course_lib.files import data_folder; print(data_folder())"
    places = {python("-c", script, cwd=cwd).stdout for cwd in (tmp_path, tmp_path / "My Course")}
    assert len(places) == 1 and Path(places.pop().strip()).is_absolute()


def test_chinese_labels_are_drawn_and_dollars_stay_text():
    plt.switch_backend("agg")
    with plt.rc_context(), warnings.catch_warnings(action="error"):  # a missing glyph warns
        plots.use_style()
        plots.heatmap([[0, 1]], ["我喜欢茶。"], [r"$\nonsense$", "猫"], xlabel="x", ylabel="y")
        plt.gcf().canvas.draw()
    assert plt.gca().get_yticklabels()[0].get_text() == "我喜欢茶。"
    plt.close("all")


def test_glosses():
    pairs = [
        ("I like tea.", "我喜欢茶。"),
        ("Tea!", "茶！"),
        ("I go.", "我走。"),
        ("Like it.", "喜欢"),
    ]
    assert Glosser(pairs * 9)("我喜欢茶。猫") == "我(i) 喜欢(like) 茶(tea) 。猫"
    assert Glosser(pairs)("我喜欢茶。") == "我喜欢茶。"  # too little evidence
