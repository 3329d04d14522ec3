"""Run lessons in fresh kernels, and print each one's time and peak memory.

    python benchmarks/lessons.py [--save] [NOTEBOOK...]

Nothing else should be computing. --save stores the new outputs in the notebook, with a record of
the run that `tests/test_lessons.py` and the short run hold it to. Not for Windows.
"""

import argparse
import os
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from course_lib.classroom.checking import is_short
from course_lib.files import lessons, write_atomically
from course_tools.authoring import stored_run
from course_tools.notebook.record import STORED_RUN


def run(path: Path, save: bool) -> str:
    notebook = nbformat.read(path, as_version=4)
    client = NotebookClient(notebook, timeout=None, record_timing=False, coalesce_streams=True)
    with tempfile.TemporaryDirectory() as scratch:
        log_file = Path(scratch, "log.jsonl")
        os.environ["COURSE_CHECK_LOG"] = str(log_file)
        start = time.perf_counter()
        client.execute()
        seconds = time.perf_counter() - start
        log = stored_run.read_log(log_file)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    gigabytes = peak * (1 if sys.platform == "darwin" else 1024) / 1e9
    if save:
        # Without its kernel, a widget would only look alive, or show an error. Its text stays.
        notebook.metadata.pop("widgets", None)
        for cell in notebook.cells:
            for output in cell.get("outputs", []):
                output.get("data", {}).pop("application/vnd.jupyter.widget-view+json", None)
        notebook.metadata[STORED_RUN] = {
            "stamp": stored_run.stamp(notebook),
            "seconds": round(seconds),
            "gigabytes": round(gigabytes, 2),
            "first_losses": stored_run.first_losses(log),
        }
        write_atomically(path, f"{nbformat.writes(notebook)}\n".encode())
    return f"{path.stem:32} {seconds:5.0f} s {gigabytes:5.2f} GB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", nargs="*", type=Path)
    parser.add_argument("--save", action="store_true")
    args = parser.parse_args()
    if args.save and is_short():
        parser.error("--save stores only a full run, but COURSE_CHECKING is short")
    if not is_short():
        os.environ["COURSE_CHECKING"] = "full"  # train afresh, and fail on an unexpected result
    for path in args.notebooks or lessons():
        with ProcessPoolExecutor(1) as process:  # a process keeps one peak for all its children
            print(process.submit(run, path, args.save).result(), flush=True)


if __name__ == "__main__":
    main()
