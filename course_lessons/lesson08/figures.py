"""The diagrams of lesson 08."""

import matplotlib.pyplot as plt

from course_lib.classroom.diagrams.sketch import ACCENT, BLUE, GREEN, ORANGE, Sketch


def blank_filling() -> None:
    """Two LSTMs read towards a token from either side, and their hidden states predict it."""
    sketch = Sketch(7.6, 2.5)
    words = {0.9: "the", 2.3: "market", 5.3: "sharply", 6.7: "today"}
    lstms = []
    for x, word in words.items():
        lstms.append(sketch.box((x, 1.15), "LSTM", BLUE if x < 3.8 else ORANGE, 10))
        sketch.arrows(sketch.box((x, 0.3), word), lstms[-1])
    sketch.box((3.8, 0.3), "?")
    logits = sketch.box((3.8, 2.1), "logits for the token at ?", GREEN, 10)
    sketch.arrows(lstms[0], lstms[1], logits)
    sketch.arrows(lstms[3], lstms[2], logits)
    sketch.caption((1.6, 1.6), "forward")
    sketch.caption((6.0, 1.6), "backward")
    plt.show()


def two_buffers() -> None:
    """The batcher fills one buffer while the model reads the other."""
    sketch = Sketch(8.4, 2.2)
    gathers, uses = [], []
    for n, (buffer, colour) in enumerate([("A", BLUE), ("B", ORANGE), ("A", BLUE), ("B", ORANGE)]):
        gathers.append(sketch.box((1.4 + 1.6 * n, 1.75), f"gather {n}\nin {buffer}", colour, 10))
        uses.append(sketch.box((3.0 + 1.6 * n, 0.45), f"use {n}\nin {buffer}", colour, 10))
    for gather, use in zip(gathers, uses, strict=True):
        sketch.arrows(gather, use)
    for use, gather in zip(uses, gathers[2:], strict=False):
        sketch.arrows(use, gather, colour=ACCENT, linestyle="--")
    sketch.caption((0.45, 1.75), "batcher")
    sketch.caption((0.45, 0.45), "model")
    sketch.caption((1.8, 1.05), "ready")
    sketch.caption((4.55, 1.2), "released", ACCENT)
    plt.show()
