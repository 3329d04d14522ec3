"""The diagrams of lesson 19."""

import matplotlib.pyplot as plt

from course_lib.classroom.diagrams.sketch import ACCENT, BLUE, GREEN, GREY, Sketch


def low_rank() -> None:
    """LoRA: two thin matrices are trained beside a frozen one."""
    sketch = Sketch(7.4, 2.3)
    x = sketch.box((0.4, 1.2), "$x$", BLUE, 12)
    plus = sketch.box((6.0, 1.2), "+", GREY)
    sketch.arrows(x, sketch.box((3.2, 1.75), "× $W$,  768 × 2,304", GREY), plus)
    down = sketch.box((2.2, 0.6), "× $A$,  768 × 8", GREEN)
    up = sketch.box((4.3, 0.6), "× $B$,  8 × 2,304", GREEN)
    sketch.arrows(x, down, up, plus, sketch.box((7.0, 1.2), "$q, k, v$", BLUE, 12))
    sketch.caption((3.2, 2.15), "frozen")
    sketch.caption((3.2, 0.17), "the adapter: trained", ACCENT)
    plt.show()
