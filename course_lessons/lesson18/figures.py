"""The diagrams of lesson 18."""

import matplotlib.pyplot as plt

from course_lib.classroom.diagrams.sketch import ACCENT, BLUE, GREEN, GREY, ORANGE, PALE, Sketch


def gpt() -> None:
    """Two blocks of causal self-attention predict each next word."""
    sketch = Sketch(7.4, 3.3)
    xs = (2.6, 3.9, 5.2, 6.5)
    words = ("the", "shares", "fell", "sharply", "<eos>")
    rows = {0.85: ("embedding", BLUE), 1.65: ("block 1", ORANGE), 2.45: ("block 2", ORANGE)}
    boxes = [[sketch.box((x, y), *row, 10) for x in xs] for y, row in rows.items()]
    for t, x in enumerate(xs):
        sketch.arrows(sketch.box((x, 0.2), words[t]), *(row[t] for row in boxes))
        sketch.arrows(boxes[2][t], sketch.box((x, 3.1), words[t + 1]))
        for s in range(t):
            sketch.arrows(boxes[0][s], boxes[1][t], colour=PALE)
            sketch.arrows(boxes[1][s], boxes[2][t], colour=PALE)
    for y, text in {0.2: "read", 1.65: "causal\nself-attention", 3.1: "predicted"}.items():
        sketch.caption((1.1, y), text)
    plt.show()


def key_value_cache() -> None:
    """A new query attends to the stored keys and values, and to its own."""
    sketch = Sketch(7.4, 2.6)
    query = sketch.box((6.4, 2.25), "$q_4$", GREEN, 12)
    for t, x in enumerate((1.9, 3.1, 4.3), 1):
        sketch.arrows(query, sketch.box((x, 1.15), f"$k_{t}, v_{t}$", GREY, 12), colour=ACCENT)
    new = sketch.box((5.5, 1.15), "$k_4, v_4$", GREEN, 12)
    x4 = sketch.box((6.4, 0.25), "$x_4$", BLUE, 12)
    sketch.arrows(query, new, colour=ACCENT)
    sketch.arrows(x4, new)
    sketch.arrows(x4, query)
    sketch.frame((1.3, 0.78), (4.9, 1.52))
    sketch.caption((3.1, 0.55), "the cache: computed at earlier time steps")
    sketch.caption((3.6, 2.05), "attends to", ACCENT)
    sketch.caption((6.95, 1.15), "computed\nnow")
    plt.show()
