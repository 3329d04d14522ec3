"""Set up the course in .venv if need be, then open it or test it.

python start.py [FOLDER] [Jupyter's flags]    open the lessons in JupyterLab
python start.py update | reset LESSON         the same as `course update` and `course reset`
python start.py test [pytest's arguments]     the unit tests, and every lesson, cut short
python start.py test --full                   every test, and every lesson at full length
python start.py test --quick                  only the fast tests, and lessons that train nothing
python start.py site [--repository URL]       build the course as a static site, in site/
python start.py setup [--gpu]                 only set up; --gpu adds CUDA and CuPy
"""

from __future__ import annotations

import hashlib
import os
import platform
import shutil
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
STAMP = VENV / "course-installed.txt"
DEEPEST_FILE = 185  # about how much TensorFlow's longest path adds to that of .venv
TRY_THE_GPU = """
from course_lib import CourseError
from course_tools.doctor import try_gpu
from course_lib.training import shared_device
try:
    device = shared_device("gpu")
except CourseError as error:
    raise SystemExit(f"Everything is installed, and works on the CPU. {error}")
if (finding := try_gpu()).status != "ok":
    raise SystemExit(f"Everything is installed. {finding.text}")
print(f"TensorFlow and CuPy can both use {device}. {finding.text}.")
"""


def obstacle(version: tuple[int, ...], system: str, machine: str, long_paths: bool) -> str | None:
    """Why TensorFlow cannot be installed here, if it cannot."""
    if not (3, 11) <= version[:2] <= (3, 14):
        return (
            f"This is Python {version[0]}.{version[1]}, but the course needs 3.11 to 3.14; "
            "install one from python.org and run start.py with it."
        )
    if (system, machine.lower()) in (("Darwin", "x86_64"), ("Windows", "arm64")):
        return (
            "There is no current TensorFlow for Intel Macs or for Windows on Arm; use another "
            "machine, or on Apple silicon a Python that is built for arm64."
        )
    if system == "Windows" and not long_paths and len(str(VENV)) + DEEPEST_FILE >= 260:
        return (
            f"TensorFlow's files would pass Windows' 260-character path limit under {ROOT}; move "
            "the course to a short folder such as C:\\course, or turn on long paths."
        )
    return None


def long_paths_enabled() -> bool:
    if sys.platform == "win32":
        import winreg

        name = r"SYSTEM\CurrentControlSet\Control\FileSystem"
        try:
            with winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, name) as key:
                return bool(winreg.QueryValueEx(key, "LongPathsEnabled")[0])
        except OSError:
            return False
    return True


def installed(pattern: str) -> list[Path]:
    """What matches in .venv's site-packages, which Windows keeps in another place."""
    libraries = ("Lib", "lib/python*")
    return [path for lib in libraries for path in VENV.glob(f"{lib}/site-packages/{pattern}")]


def forget_half_installed() -> None:
    """pip may unpack a package's metadata before its code, and then believes that it has both."""
    for metadata in installed("*.dist-info"):
        if not (metadata / "INSTALLER").exists():  # written once every file is in place
            shutil.rmtree(metadata)


def shorten_import_path() -> None:
    """On Windows, Python 3.11 misreads a .pth file that has a folder's Chinese name in it."""
    for path in installed("*sequence_models_course.pth"):
        path.write_text(os.path.relpath(ROOT, path.parent) + "\n", "ascii")


def set_up(gpu: bool = False, site: bool = False) -> None:
    """The pins' hash is stamped last, so an install that was interrupted is taken up again."""
    pins = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    stamp = STAMP.read_text("utf-8").splitlines() if STAMP.exists() else []
    gpu = gpu or "gpu" in stamp[2:]  # once chosen, it lasts until .venv is deleted
    site = site or "site" in stamp[2:]
    wanted = [str(ROOT), hashlib.sha256(pins).hexdigest(), "gpu" if gpu else "cpu"]
    wanted += ["site"] * site
    if stamp == wanted and PYTHON.exists():
        return
    here = sys.version_info[:2], platform.system(), platform.machine(), long_paths_enabled()
    if problem := obstacle(*here):
        sys.exit(problem)
    if gpu and platform.system() != "Linux":
        sys.exit("TensorFlow can use an NVIDIA GPU only on Linux; on Windows, work inside WSL 2.")

    size = 8 if gpu else 2
    news = f"Setting up .venv. This takes a few minutes and {size} GB, once only."
    print("Adding Sphinx to .venv, once only." if stamp == wanted[:3] else news, flush=True)
    pip = [str(PYTHON), "-m", "pip", "--disable-pip-version-check"]
    moved = stamp[:1] not in ([], wanted[:1])
    forget_half_installed()
    show_pip = [*pip, "show", "pip"]
    if moved or not PYTHON.exists() or subprocess.run(show_pip, capture_output=True).returncode:
        try:
            venv.create(VENV, clear=True, with_pip=True, symlinks=os.name != "nt")
        except (OSError, subprocess.CalledProcessError) as error:
            sys.exit(f"Could not make {VENV} ({error}); on Debian or Ubuntu, install python3-venv.")
    STAMP.write_text("\n".join([wanted[0], "unfinished", *wanted[2:]]), "utf-8")
    install = [*pip, "install", "-c", "constraints.txt"]
    extras = ",".join(extra for extra in wanted[2:] if extra != "cpu")
    steps = [[*install, "-e", f".[{extras}]" if extras else "."]]
    if gpu:  # the two TensorFlows share their files, so removing either one breaks the other
        steps.append([*pip, "uninstall", "--yes", "--quiet", "tensorflow-cpu", "tensorflow"])
        steps.append([*install, "tensorflow[and-cuda]"])
    if any(subprocess.call(step, cwd=ROOT) for step in steps):
        sys.exit("pip failed, for the reason above; once that is mended, run this command again.")
    shorten_import_path()
    STAMP.write_text("\n".join(wanted), "utf-8")


def main(arguments: list[str]) -> int:
    if arguments[:1] in (["-h"], ["--help"]):
        print(__doc__)
        return 0
    gpu = arguments == ["setup", "--gpu"]
    if arguments[:1] == ["setup"] and arguments[1:] and not gpu:
        sys.exit(f"setup takes only --gpu, but got {' '.join(arguments[1:])}.")
    try:
        set_up(gpu, site=arguments[:1] == ["site"])
    except KeyboardInterrupt:
        sys.exit("Stopped; run this command again to finish setting up.")
    if gpu:
        return subprocess.call([str(PYTHON), "-c", TRY_THE_GPU])
    if arguments == ["setup"]:
        return 0
    if arguments[:1] == ["test"]:
        workers = ["-n", "logical", "--maxprocesses", "4"]  # each can take 2 GB of memory
        lessons = ["--nbval", "--nbval-cell-timeout", "3600"]
        command = [str(PYTHON), "-m", "pytest", *lessons, *workers, *arguments[1:]]
    elif arguments[:1] == ["site"]:
        command = [str(PYTHON), "-m", "course_tools.site", *arguments[1:]]
    elif arguments[:1] in (["reset"], ["update"]):
        command = [str(PYTHON), "-m", "course_tools", *arguments]
    else:
        command = [str(PYTHON), "-m", "course_tools", "lab", *arguments]
    with subprocess.Popen(command, cwd=ROOT) as child:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the child's to answer
        signal.signal(signal.SIGTERM, lambda *_: child.terminate())
        return child.wait()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
