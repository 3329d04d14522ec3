"""The diagrams of lesson 13."""

import matplotlib.pyplot as plt

from course_lib.classroom.diagrams.sketch import BLUE, GREY, Sketch


def beam() -> None:
    """Lesson 13's toy model, and what beam search keeps of it at a beam size of 2."""
    sketch = Sketch(7, 3.1)
    tree = {
        ("he", 0.6, 2.2): [("runs", 0.4, 2.8), ("sits", 0.35, 2.2), ("<eos>", 0.25, 1.6)],
        ("it", 0.4, 0.7): [("rains", 0.9, 1.0), ("<eos>", 0.1, 0.4)],
    }
    root = sketch.box((0.5, 1.45), "<sos>", BLUE)
    for (word, p, y), branches in tree.items():
        first = sketch.box((2.1, y), f"{word}  {p}", BLUE)
        sketch.arrows(root, first)
        for following, p_next, height in branches:
            kept = following in ("runs", "rains")
            second = sketch.box((4.1, height), f"{following}  {p_next}", BLUE if kept else GREY)
            sketch.arrows(first, second, linestyle="-" if kept else "--")
            verdict = "kept" if kept else "dropped"
            sketch.caption((5.8, height), f"{p} × {p_next} = {p * p_next:.2f}: {verdict}")
    plt.show()
