"""The diagrams of lesson 11."""

import matplotlib.pyplot as plt

from course_lib.classroom.diagrams.sketch import ACCENT, BLUE, GREEN, ORANGE, Sketch


def encoder_decoder() -> None:
    """An encoder hands its final state to a decoder, which writes the translation."""
    sketch = Sketch(8.6, 3.6)
    outputs = ["我\nI", "喝\ndrink", "茶\ntea", "<eos>"]
    xs = [5, 6, 7, 8]
    encoder = sketch.stack([0.5, 1.5, 2.5, 3.5], ["i", "drink", "tea", "<eos>"], BLUE)
    decoder = sketch.stack(xs, ["<sos>", "我", "喝", "茶"], ORANGE)
    for left, right in zip(encoder, decoder, strict=True):
        sketch.arrows(left[-1], right[0], colour=ACCENT, linewidth=2.5)
    for x, word in zip(xs, outputs, strict=True):
        softmax = sketch.box((x, 2.5), "softmax", GREEN, 9)
        sketch.arrows((x, 1.85), softmax, sketch.box((x, 3.25), word, size=10))
    sketch.caption((4.25, 1.5), "final\n[h, c]", ACCENT)
    sketch.caption((2, 0.1), "encoder")
    sketch.caption((6.5, 0.1), "decoder")
    plt.show()
