"""The diagrams of lesson 02."""

from functools import partial

import matplotlib.pyplot as plt

from course_lib.classroom.diagrams.sketch import ACCENT, BLUE, GREEN, GREY, Sketch


def backward_pass() -> None:
    """The two paths by which a gradient reaches each hidden state."""
    sketch = Sketch(7, 2.6)
    backward = partial(
        sketch.arrows, colour=ACCENT, linestyle="--", connectionstyle="arc3,rad=-0.4"
    )
    states = [sketch.box((0.6, 1.3), "$h_0$", GREY, 13)]
    for t, x in enumerate((2.4, 4.2, 6.0), 1):
        states.append(sketch.box((x, 1.3), f"$h_{t}$", BLUE, 13))
        loss = sketch.box((x, 2.3), f"loss at time step {t}", GREEN, 10)
        sketch.arrows(sketch.box((x, 0.3), f"$x_{t}$", size=13), states[-1], loss)
        backward(loss, states[-1])
    sketch.arrows(*states)
    backward(*reversed(states[1:]))
    sketch.caption((3.25, 1.8), "from the output", ACCENT)
    sketch.caption((3.3, 0.75), "from the next time step", ACCENT)
    plt.show()
