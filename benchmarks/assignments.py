"""Run each assignment at full length with its solution, and print its score, time and length.

    python -m benchmarks.assignments [--seeds 0 1 2] [--keep FOLDER] [A1 ...]

A4 has three seeds within one run. --keep stores the executed notebooks, which hold the solutions.
"""

import argparse
import os
import time
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from course_lib.files import notebooks
from course_tools.authoring.solved import solved


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=["A"])
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    parser.add_argument("--keep", type=Path)
    args = parser.parse_args()
    os.environ["COURSE_CHECKING"] = "full"  # train afresh
    for path in (path for path in notebooks() if path.name.startswith(tuple(args.names))):
        runs = [{"CHANGE": {"gated": False}}] if path.name.startswith("A4") else []
        for number, settings in enumerate(runs or [{"SEED": seed} for seed in args.seeds]):
            notebook, start = solved(path, settings=settings), time.perf_counter()
            parts = [cell.source for cell in notebook.cells if cell.id.startswith("exercise-")]
            lines = sum(bool(line.strip()) for part in parts for line in part.splitlines())
            NotebookClient(notebook, timeout=None, coalesce_streams=True).execute()
            print(f"## {path.stem} {settings}: {lines} lines, {time.perf_counter() - start:.0f} s")
            for cell in notebook.cells:
                text = "".join(output.get("text", "") for output in cell.get("outputs", []))
                if any(word in text for word in ("bits", "F1", "BLEU", "not yet")):
                    print(text, end="", flush=True)
            if args.keep:
                nbformat.write(notebook, args.keep / f"{path.stem}-{number}.ipynb")


if __name__ == "__main__":
    main()
