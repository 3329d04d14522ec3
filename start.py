"""Set up the course in .venv if need be, then open it or test it.

python start.py [FOLDER] [Jupyter's flags]    open the lessons in JupyterLab
python start.py test [pytest's arguments]     run the unit tests and every lesson
python start.py setup                         only set up
"""

from __future__ import annotations

import hashlib
import os
import platform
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


def obstacle(version: tuple[int, ...], system: str, machine: str, long_paths: bool) -> str | None:
    """Why TensorFlow cannot be installed here, if it cannot."""
    if not (3, 11) <= version[:2] <= (3, 13):
        return (
            f"This is Python {version[0]}.{version[1]}, but the course needs 3.11, 3.12 or 3.13; "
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


def set_up() -> None:
    """The stamp is written last, so an install that was interrupted is taken up again."""
    pins = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    wanted = [str(ROOT), hashlib.sha256(pins).hexdigest()]
    stamp = STAMP.read_text("utf-8").splitlines() if STAMP.exists() else []
    if stamp == wanted and PYTHON.exists():
        return
    here = sys.version_info[:2], platform.system(), platform.machine(), long_paths_enabled()
    if problem := obstacle(*here):
        sys.exit(problem)

    print("Setting up .venv. This takes a few minutes and 2 GB, the first time only.", flush=True)
    pip = [str(PYTHON), "-m", "pip", "--disable-pip-version-check"]
    moved = stamp[:1] not in ([], wanted[:1])
    if moved or not PYTHON.exists() or subprocess.run([*pip, "-V"], capture_output=True).returncode:
        try:
            venv.create(VENV, clear=True, with_pip=True, symlinks=os.name != "nt")
        except (OSError, subprocess.CalledProcessError) as error:
            sys.exit(f"Could not make {VENV} ({error}); on Debian or Ubuntu, install python3-venv.")
    if subprocess.call([*pip, "install", "-c", "constraints.txt", "-e", "."], cwd=ROOT):
        sys.exit("pip failed, for the reason above; once that is mended, run this command again.")
    STAMP.write_text("\n".join(wanted), "utf-8")


def main(arguments: list[str]) -> int:
    if arguments[:1] in (["-h"], ["--help"]):
        print(__doc__)
        return 0
    if arguments[:1] == ["setup"] and arguments[1:]:
        sys.exit(f"setup takes no arguments, but got {' '.join(arguments[1:])}.")
    try:
        set_up()
    except KeyboardInterrupt:
        sys.exit("Stopped; run this command again to finish setting up.")
    if arguments == ["setup"]:
        return 0
    if arguments[:1] == ["test"]:
        command = [str(PYTHON), "-m", "pytest", "--nbval", *arguments[1:]]
    else:
        command = [str(PYTHON), "-m", "course_lib", "lab", *arguments]
    with subprocess.Popen(command, cwd=ROOT) as child:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the child's to answer
        signal.signal(signal.SIGTERM, lambda *_: child.terminate())
        return child.wait()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
