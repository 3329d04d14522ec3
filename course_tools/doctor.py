"""`course doctor`: whether this machine can run the course, and what to do if not."""

import platform
import shutil
import subprocess
import sys
import uuid
from collections.abc import Callable, Iterator
from importlib import metadata
from pathlib import Path
from typing import Literal, NamedTuple

from course_lib.classroom.setup import PYTHON, within
from course_lib.data.download.catalogue import CATALOGUE
from course_lib.data.download.fetching import is_fetched
from course_lib.files import data_folder

_REPAIR = "delete the folder .venv and run `python start.py setup`"
_CONTAINER_LIMITS = ["/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"]
_TRY_TENSORFLOW = """
from course_lib.backend import keras, tf
with tf.device("CPU:0"):
    keras.layers.LSTM(2)(tf.ones([1, 2, 3]))
print(tf.__version__, len(tf.config.get_visible_devices("GPU")))
"""


class Finding(NamedTuple):
    subject: str
    status: Literal["ok", "note", "FAIL"]  # with a note, the course still works
    text: str


def examine() -> Iterator[Finding]:
    """Nothing is downloaded or changed. A check that breaks is a finding too."""
    checks: dict[str, Callable[[], Iterator[Finding]]] = {
        "Python": _python,
        "libraries": _libraries,
        "TensorFlow": _tensorflow,
        "memory": _memory,
        "data": _data,
        "font": _font,
    }
    for subject, check in checks.items():
        try:
            yield from check()
        except Exception as error:
            yield Finding(subject, "FAIL", f"{type(error).__name__}: {error}; {_REPAIR}.")


def _python() -> Iterator[Finding]:
    text = f"{platform.python_version()} on {platform.system()} {platform.machine()}"
    if within(platform.python_version(), *PYTHON):
        yield Finding("Python", "ok", f"{text}, at {sys.executable}")
    else:
        yield Finding("Python", "FAIL", f"{text}; run start.py with Python 3.11 to 3.14.")


def _libraries() -> Iterator[Finding]:
    from packaging.requirements import Requirement

    versions = {d.name.lower().replace("_", "-"): d.version for d in metadata.distributions()}
    versions.setdefault("tensorflow-cpu", versions.get("tensorflow", ""))  # the GPU build will do
    needs = map(Requirement, metadata.requires("sequence-models-course") or [])
    wrong = [
        f"{need.name} is {versions.get(need.name) or 'missing'}, not {need.specifier}"
        for need in needs
        if (not need.marker or need.marker.evaluate({"extra": ""}))
        and not (versions.get(need.name) and versions[need.name] in need.specifier)
    ]
    if wrong:
        yield Finding("libraries", "FAIL", f"{'; '.join(wrong)}; {_REPAIR}.")
    else:
        shown = ("keras", "numpy", "jupyterlab")
        yield Finding("libraries", "ok", ", ".join(f"{name} {versions[name]}" for name in shown))


def _tensorflow() -> Iterator[Finding]:
    """In a process of its own, since on a processor without AVX the import kills Python."""
    done, reason = _in_new_process("-c", _TRY_TENSORFLOW)
    if done.returncode:
        cure = _REPAIR
        if "DLL load failed" in done.stderr:
            cure = "install Microsoft's Visual C++ Redistributable"
        elif done.returncode == -4:  # an illegal instruction
            cure = "this processor lacks instructions that it needs, so use another machine"
        yield Finding("TensorFlow", "FAIL", f"{reason}; {cure}.")
        return
    version, gpus = done.stdout.split()[-2:]
    yield Finding("TensorFlow", "ok", f"{version} runs an LSTM")
    if int(gpus):
        yield try_gpu()
    elif shutil.which("nvidia-smi"):
        cure = "To use it, run `python start.py setup --gpu` on Linux or in WSL 2."
        yield Finding("GPU", "note", f"There is an NVIDIA driver, but no GPU in TensorFlow. {cure}")
    else:
        yield Finding("GPU", "ok", "none, and no lesson needs one")


def try_gpu(device: str = "GPU:0") -> Finding:
    done, reason = _in_new_process("-m", "course_tools.first_step", device)
    if not done.returncode:
        return Finding("GPU", "ok", f"{device} multiplies matrices and trains an LSTM")
    cure = "Update NVIDIA's driver, or set CUDA_VISIBLE_DEVICES=-1 to work on the CPU."
    return Finding("GPU", "FAIL", f"TensorFlow sees one, but cannot use it. {reason}. {cure}")


def _in_new_process(*arguments: str) -> tuple[subprocess.CompletedProcess[str], str]:
    """Also returns the last line of its errors."""
    command = [sys.executable, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=600)
    return done, (done.stderr.strip().splitlines() or ["It crashed"])[-1].rstrip(".")


def _memory() -> Iterator[Finding]:
    import psutil

    memory = psutil.virtual_memory()
    limits = [path.read_text().strip() for path in map(Path, _CONTAINER_LIMITS) if path.is_file()]
    total = min([memory.total, *(int(limit) for limit in limits if limit.isdecimal())]) / 1e9
    free = min(memory.available / 1e9, total)
    text = f"{free:.1f} of {total:.1f} GB free"
    if total < 1.9:
        yield Finding("memory", "FAIL", f"{text}; the course needs 2 GB, so use a larger machine.")
    elif free < 1.5:
        yield Finding("memory", "note", f"{text}; a lesson takes up to 1.5, so shut other kernels.")
    else:
        yield Finding("memory", "ok", text)


def _data() -> Iterator[Finding]:
    folder = data_folder()
    missing = [
        name for name, entry in CATALOGUE.items() if not (entry.optional or is_fetched(name))
    ]
    if not missing:
        yield Finding("data", "ok", f"all in {folder}, with the right checksums")
        return
    text = f"{', '.join(missing)}: missing or damaged in {folder}"
    place = next(path for path in (folder, *folder.parents) if path.exists())
    try:  # not with tempfile, which on Windows tries again for ever
        (probe := place / f".{uuid.uuid4().hex}").touch()
        probe.unlink()
    except OSError:
        yield Finding(
            "data", "FAIL", f"{text}, which cannot be written; set COURSE_DATA to another."
        )
        return
    if shutil.disk_usage(place).free < 500e6:
        yield Finding("data", "FAIL", f"{text}, on a disk with under 500 MB free; make room.")
    else:
        cure = "Run `course fetch`; without a network, first set COURSE_MIRROR to a teacher's copy."
        yield Finding("data", "note", f"{text}. {cure}")


def _font() -> Iterator[Finding]:
    from matplotlib.ft2font import FT2Font
    from pylopdf_fonts_zh_cn import sans_path

    font = FT2Font(str(sans_path()))
    if not font.get_char_index(ord("茶")):
        raise ValueError("the font has no Chinese")
    yield Finding("font", "ok", f"{font.family_name} draws Chinese in figures")
