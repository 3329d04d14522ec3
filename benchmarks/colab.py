"""Rebuild Colab's Python environment from its published versions, and run the lessons in it.

    python benchmarks/colab.py PYTHON_3_13 FOLDER [--pins FILE] [NUMBER...]

It runs the copies of `course handout --colab`, first cell included, with this checkout's last
commit in place of the public repository. A lesson passes if no cell raises, so its assertions and
its expected results all hold. FOLDER keeps the environment. This is not live Colab. Linux only.
"""

import argparse
import json
import os
import subprocess
import time
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError

from course_lib.files import bundled, data_folder
from course_tools.handout import hand_out

REPOSITORY = "https://course.invalid/course"


def versions(python: Path) -> set[str]:
    freeze = subprocess.check_output([python, "-m", "pip", "freeze"], text=True)
    return {line for line in freeze.splitlines() if "==" in line}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python")
    parser.add_argument("folder", type=Path)
    parser.add_argument("numbers", nargs="*")
    parser.add_argument("--pins", type=Path, default=Path(__file__).with_name("colab-pins.txt"))
    args = parser.parse_args()
    folder = args.folder.resolve()
    if not (python := folder / "bin" / "python").exists():
        subprocess.check_call([args.python, "-m", "venv", folder])
        subprocess.check_call([python, "-m", "pip", "install", "--quiet", "-r", args.pins])
    subprocess.check_call([python, "-m", "pip", "uninstall", "-qy", "sequence-models-course"])
    before = versions(python)

    (kernel := folder / "kernels" / "colab").mkdir(parents=True, exist_ok=True)
    command = [str(python), "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    spec = {"argv": command, "display_name": "Colab", "language": "python"}
    (kernel / "kernel.json").write_text(json.dumps(spec))
    os.environ.update(
        JUPYTER_PATH=str(folder), COURSE_CHECKING="full", COURSE_DATA=str(data_folder())
    )
    os.environ.update(GIT_CONFIG_COUNT="1", GIT_CONFIG_VALUE_0=REPOSITORY)
    os.environ["GIT_CONFIG_KEY_0"] = f"url.{bundled('').resolve().as_uri()}.insteadOf"

    copies = folder / f"handout-{time.time_ns()}"
    for number, name in enumerate(hand_out(copies, args.numbers, repository=REPOSITORY)):
        notebook, start, result = nbformat.read(copies / name, 4), time.perf_counter(), "passed"
        del notebook.cells[: bool(number)]  # one installation serves them all
        try:
            NotebookClient(notebook, kernel_name="colab", timeout=None).execute(cwd=copies)
        except (CellExecutionError, DeadKernelError) as error:
            result = f"FAILED\n{error}"
        nbformat.write(notebook, copies / name)
        print(f"{name:42} {time.perf_counter() - start:4.0f} s {result}", flush=True)
    after = versions(python)
    print("Added:", *sorted(after - before), "\nChanged or removed:", *sorted(before - after))


if __name__ == "__main__":
    main()
