"""The diagrams of lesson 01."""

import matplotlib.pyplot as plt

from course_lib.classroom.diagrams.sketch import ACCENT, BLUE, GREY, Sketch


def rnn() -> None:
    """An RNN unrolled over three time steps, with its three weight matrices."""
    sketch = Sketch(7, 2.6)
    states = [sketch.box((0.6, 1.3), "$h_0$", GREY, 13)]
    for t, x in enumerate((2.2, 3.8, 5.4), 1):
        states.append(sketch.box((x, 1.3), f"$h_{t}$", BLUE, 13))
        below = sketch.box((x, 0.3), f"$x_{t}$", size=13)
        above = sketch.box((x, 2.3), f"$y_{t}$", size=13)
        sketch.arrows(below, states[-1], above)
        sketch.caption((x + 0.22, 0.78), "$W_x$", ACCENT)
        sketch.caption((x + 0.22, 1.8), "$W_y$", ACCENT)
        sketch.caption((x - 0.8, 1.47), "$W_h$", ACCENT)
    sketch.arrows(*states, sketch.box((6.6, 1.3), "…"))
    plt.show()
