"""Time `course grade` on 80 submissions of lesson 12.

    python benchmarks/marking.py

Most hold the worked answers. Of every ten, one is untouched and one has an answer that uses
TensorFlow. Two in all have an endless loop, which runs to the default time limit.
"""

import ast
import tempfile
import time
from collections import Counter
from pathlib import Path

import nbformat

from course_lib.classroom.marking.grading import grade
from course_lib.classroom.marking.scheme import stubs
from course_lib.files import bundled


def main() -> None:
    lessons = bundled("notebooks")
    solutions = ast.parse((lessons / "solutions" / "12_attention.py").read_text("utf-8")).body
    worked = {s.name: ast.unparse(s) for s in solutions if isinstance(s, ast.FunctionDef)}
    helpers = [code for name, code in worked.items() if name not in stubs()["12"]]
    with tempfile.TemporaryDirectory() as folder:
        for number in range(80):
            answers = {} if number % 10 == 0 else dict(worked)
            if number % 10 == 1:
                answers["coverage"] = (
                    "def coverage(w, m): return tf.einsum('bts,bt->bs', w, 1.0 * m.astype(w.dtype))"
                )
            elif number % 40 == 2:
                answers["coverage"] = "def coverage(w, m):\n    while True: pass"
            notebook = nbformat.read(lessons / "12_attention.ipynb", as_version=4)
            for cell in notebook.cells:
                cell.source = answers.get(cell.id.removeprefix("exercise-"), cell.source)
            notebook.cells += map(nbformat.v4.new_code_cell, helpers)
            nbformat.write(notebook, Path(folder) / f"{number}.ipynb")
        start = time.perf_counter()
        rows = grade(Path(folder), Path(folder) / "grades.csv")
    print(f"{time.perf_counter() - start:.0f} s; scores {Counter(row.score for row in rows)}")


if __name__ == "__main__":
    main()
