"""`course doctor` and `course links`."""

import os
from importlib import metadata
from types import SimpleNamespace
from urllib.parse import parse_qs, urlsplit

import psutil
import pytest

from course_lib import CourseError
from course_lib.files import notebooks
from course_tools import doctor
from course_tools.cli import main
from course_tools.links import lesson_links


@pytest.mark.slow
def test_a_sound_machine_without_data_passes_and_is_told_how_to_fetch(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.setenv("COURSE_DATA", str(tmp_path / "data"))
    assert main(["doctor"]) == 0
    out = capsys.readouterr().out
    assert "runs an LSTM" in out and "course fetch" in out and "FAIL" not in out
    assert not list(tmp_path.iterdir())


def test_each_fault_is_named_with_its_cure_and_hides_no_other(tmp_path, monkeypatch, capsys):
    (tmp_path / "file").touch()
    monkeypatch.setenv("COURSE_DATA", str(tmp_path / "file" / "data"))
    monkeypatch.setattr(doctor, "_TRY_TENSORFLOW", "raise ImportError('DLL load failed')")
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=1e9, available=1e9))
    monkeypatch.setattr(
        metadata, "requires", lambda _: ["numpy<1", "absent>1", "x; extra == 'gpu'"]
    )
    monkeypatch.setattr("pylopdf_fonts_zh_cn.sans_path", lambda: tmp_path / "gone.ttf")
    assert main(["doctor"]) == 1
    lines = [line for line in capsys.readouterr().out.splitlines() if line.startswith("FAIL")]
    cures = [
        "not <1; absent is missing, not >1; delete",
        "Visual C++",
        "needs 2 GB",
        "COURSE_DATA",
        "setup",
    ]
    assert [cure in line for cure, line in zip(cures, lines, strict=True)] == [True] * 5


def test_a_folder_that_refuses_every_file_is_tried_once(tmp_path, monkeypatch):
    """There Windows says that the folder is writable, so `tempfile` would try again for ever."""
    tried = []

    def refuse(path, *_):
        tried.append(path)
        raise PermissionError

    monkeypatch.setenv("COURSE_DATA", str(tmp_path))
    with monkeypatch.context() as as_on_windows:
        as_on_windows.setattr(os, "open", refuse)
        (finding,) = doctor._data()
    assert finding.status == "FAIL" and "cannot be written" in finding.text and len(tried) == 1


@pytest.mark.slow
def test_a_device_is_called_usable_only_after_it_has_computed(monkeypatch):
    from course_tools.first_step import compute_on

    compute_on("CPU:0")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "-1")
    monkeypatch.setattr(doctor, "_TRY_TENSORFLOW", "print('2.22.0', 1)")  # it lists a GPU
    gpu = next(finding for finding in doctor.examine() if finding.subject == "GPU")
    assert gpu.status == "FAIL" and "not on GPU:0" in gpu.text


def test_tf32_is_off():
    from course_lib.backend import tf

    assert not tf.config.experimental.tensor_float_32_execution_enabled()


def query(url):
    return {key: value for key, (value,) in parse_qs(urlsplit(url).query).items()}


@pytest.mark.parametrize(
    ("repository", "spec"),
    [
        ("https://github.com/school/course", "gh/school/course"),
        ("https://www.github.com/school/course.git/", "gh/school/course"),
        ("git@github.com:school/course.git", "gh/school/course"),
        ("https://gitlab.com/school/year/course", "gl/school%2Fyear%2Fcourse"),
        ("https://git.example.edu/course", "git/https%3A%2F%2Fgit.example.edu%2Fcourse"),
    ],
)
def test_links_name_the_repository_the_ref_and_a_real_lesson(repository, spec):
    links = lesson_links(repository, "term/2&x")
    assert list(links) == [path.stem for path in notebooks()]
    binder, puller = links["12_attention"].values()
    assert urlsplit(binder).path == urlsplit(puller).path == f"/v2/{spec}/term%2F2%26x"
    assert query(binder) == {"urlpath": "lab/tree/workspace/12_attention.ipynb"}
    pull = query(query(puller)["urlpath"])
    assert pull["branch"] == "term/2&x" and pull["repo"].endswith("/course")
    assert pull["urlpath"] == "lab/tree/course/notebooks/12_attention.ipynb"


@pytest.mark.parametrize("hub", ["/j", "/j/", "/j/hub/login", "/j/user/me/lab"])
def test_a_schools_hub(hub, capsys):
    hub = f"https://www.a.example{hub}"
    assert main(["links", "https://github.com/school/course", "--ref", "v1", "--hub", hub]) == 0
    assert "https://www.a.example/j/hub/user-redirect/git-pull?repo=" in capsys.readouterr().out


def test_a_commit_gets_every_link_but_nbgitpullers(course):
    command = ["links", "https://github.com/school/course", "--ref", "22cd391"]
    status, out, err = course(*command)
    assert status == 0 and "mybinder" in out and "git-pull" not in out and "a commit" in err
    status, out, err = course(*command, "--hub", "https://hub.example")
    assert status == 1 and not out and "a commit" in err
    assert "git-pull" in course(*command[:-1], "20270901")[1]


@pytest.mark.parametrize(
    ("repository", "ref"),
    [
        ("school/course", "v1"),
        ("https://github.com/school/course/tree/main", "v1"),
        ("https://me:secret@github.com/school/course", "v1"),
        ("https://github.com/school/course", "two words"),
    ],
)
def test_what_would_make_a_dead_or_leaky_link_is_refused(repository, ref):
    with pytest.raises(CourseError) as refusal:
        lesson_links(repository, ref)
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize("package", ["numpy", "requests"])
def test_the_doctor_names_a_package_without_which_it_cannot_start(python, package):
    script = f"import sys; sys.modules[{package!r}] = None; from course_tools.cli import main"
    result = python("-c", f"{script}; sys.exit(main())", "doctor")
    assert result.returncode == 1 and "Traceback" not in result.stderr
    assert package in result.stdout + result.stderr
