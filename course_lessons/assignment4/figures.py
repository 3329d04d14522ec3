"""The diagrams of assignment A4."""

import matplotlib.pyplot as plt

from course_lib.classroom.diagrams.sketch import BLUE, GREEN, GREY, ORANGE, Sketch


def parallel_block() -> None:
    """A block whose attention and feed-forward layer read the same normalised input."""
    sketch = Sketch(7.6, 2.9)
    x = sketch.box((0.3, 1.35), "$x$", BLUE, 13)
    norm = sketch.box((1.3, 1.35), "norm", GREY)
    plus = sketch.box((6.5, 1.35), "+", GREY)
    parts = sketch.box((2.8, 1.35), "a query for each head,\none key, one value", GREY, 9.5)
    attend = sketch.box((5.0, 1.35), "attention with\na distance bias", ORANGE, 10)
    sketch.arrows(x, norm, parts, attend, plus, sketch.box((7.3, 1.35), "$y$", BLUE, 13))
    sketch.arrows(norm, sketch.box((3.9, 0.3), "gated feed-forward layer", GREEN, 10), plus)
    sketch.arrows(sketch.box((4.0, 2.15), "cache", BLUE, 10), attend)
    sketch.arrows(x, plus, connectionstyle="arc3,rad=-0.42", linewidth=2)
    plt.show()
