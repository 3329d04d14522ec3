"""The diagrams of lesson 20."""

import matplotlib.pyplot as plt

from course_lib.classroom.diagrams.sketch import (
    ACCENT,
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PALE,
    Point,
    Sketch,
)


def minimal_gru() -> None:
    """A GRU beside a minGRU, whose gate does not read the hidden state."""
    sketch = Sketch(8, 2.4)
    for left, name in {0.0: "GRU", 4.1: "minGRU"}.items():
        old = sketch.box((left + 0.45, 1.7), "$h_{t-1}$", ORANGE, 12)
        mix = sketch.box((left + 2.3, 1.7), "mix", GREY)
        gates = sketch.box((left + 2.3, 0.9), "gate and\ncandidate", GREEN, 10)
        sketch.arrows(old, mix, sketch.box((left + 3.4, 1.7), "$h_t$", ORANGE, 12))
        sketch.arrows(sketch.box((left + 2.3, 0.2), "$x_t$", BLUE, 12), gates, mix)
        sketch.caption((left + 1.9, 2.2), name)
        if name == "GRU":
            sketch.arrows(old, gates, colour=ACCENT, linewidth=2)
    plt.show()


def parallel_scan() -> None:
    """Three rounds of a parallel scan over eight inputs."""
    sketch = Sketch(8, 3.1)
    below: list[Point] = []
    for done in range(4):
        y = 0.3 + 0.83 * done
        span = 2**done
        row = []
        for t in range(1, 9):
            first = max(1, t - span + 1)
            text = f"{first}–{t}" if first < t else str(t)
            row.append(sketch.box((0.5 + 0.87 * t, y), text, GREEN if first == 1 else GREY, 10))
        for t, start in enumerate(below):
            sketch.arrows(start, row[t], colour=PALE)
            if t + span // 2 < 8:
                sketch.arrows(start, row[t + span // 2], colour=ACCENT)
        sketch.caption((0.45, y), f"round {done}" if done else "inputs")
        below = row
    plt.show()


def two_orders() -> None:
    """Linear attention's product, computed in either order."""
    sketch = Sketch(8, 2.1)
    ways = {
        1.6: ("$Q$, $K$", "$Q K^\\top$\n$T$ × $T$", "× $V$"),
        0.5: ("$K$, $V$", "$K^\\top V$\n$d_k$ × $d_k$", "$Q$ ×"),
    }
    same = sketch.box((7.2, 1.05), "the same\noutputs", BLUE)
    for y, (inputs, product, last) in ways.items():
        middle = sketch.box((3.9, y), product, ORANGE)
        sketch.arrows(
            sketch.box((2.3, y), inputs, BLUE), middle, sketch.box((5.4, y), last, GREY), same
        )
    sketch.caption((0.9, 1.6), "as attention")
    sketch.caption((0.9, 0.5), "as a hidden state")
    plt.show()
