"""The diagrams of lesson 10."""

import matplotlib.pyplot as plt

from course_lib.classroom.diagrams.sketch import ACCENT, BLUE, GREEN, Sketch


def language_model() -> None:
    """Two windows of a text. The state crosses between them, and the gradient does not."""
    sketch = Sketch(8.2, 3.6)
    words = ["the", "market", "fell", "sharply", "on", "friday", "<eos>"]
    xs = [1, 2, 3, 5, 6, 7]
    first = sketch.stack(xs[:3], words[:3], BLUE)
    second = sketch.stack(xs[3:], words[3:6], BLUE)
    for left, right in zip(first, second, strict=True):
        sketch.arrows(left[-1], right[0], colour=ACCENT, linestyle="--")
    for x, word in zip(xs, words[1:], strict=True):
        softmax = sketch.box((x, 2.55), "softmax", GREEN, 9)
        sketch.arrows((x, 1.85), softmax, sketch.box((x, 3.25), word, size=10))
    sketch.caption((4, 1.5), "the LSTM's state\ncrosses; the\ngradient does not", ACCENT)
    sketch.caption((2, 0.1), "one window")
    sketch.caption((6, 0.1), "the next window")
    plt.show()
