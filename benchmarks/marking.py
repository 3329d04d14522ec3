"""Time `course grade` on a zip of 80 submissions of an assignment.

    python -m benchmarks.marking [A3] [--students 80]

Every part is written, which is the slowest case. Two submissions also have an endless loop, which
runs to the default time limit.
"""

import argparse
import tempfile
import time
import zipfile
from collections import Counter
from pathlib import Path

from course_lib.files import notebooks, number_of
from course_tools.authoring.solved import solved
from course_tools.marking.grading import grade
from course_tools.notebook.document import as_bytes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("assignment", nargs="?", default="A3")
    parser.add_argument("--students", type=int, default=80)
    args = parser.parse_args()
    path = next(path for path in notebooks() if number_of(path) == args.assignment)
    with tempfile.TemporaryDirectory() as folder:
        with zipfile.ZipFile(export := Path(folder, "export.zip"), "w") as archive:
            for number in range(args.students):
                notebook = solved(path)
                if number % 40 == 20:
                    first = next(c for c in notebook.cells if c.id.startswith("exercise-"))
                    first.source += "\nwhile True: pass"
                name = f"Participant_{number}_assignsubmission_file/{path.name}"
                archive.writestr(name, as_bytes(notebook))
        start = time.perf_counter()
        rows = grade(export, Path(folder, "grades.csv"))
    print(f"{time.perf_counter() - start:.0f} s; scores {Counter(row.score for row in rows)}")


if __name__ == "__main__":
    main()
