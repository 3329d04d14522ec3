"""The diagrams of assignment A3."""

import matplotlib.pyplot as plt

from course_lib.classroom.diagrams.sketch import ACCENT, BLUE, GREEN, GREY, ORANGE, Sketch


def translator() -> None:
    """The translator, with its short path from the word vectors to the logits."""
    sketch = Sketch(7.6, 3.9)
    source = sketch.box((1.3, 0.25), "source characters")
    convolution = sketch.box((1.3, 0.95), "embedding, convolution", GREY, 10)
    words = sketch.box((1.3, 1.65), "word vectors $w$", BLUE, 10)
    gru = sketch.box((3.7, 0.95), "bidirectional GRU", GREY, 10)
    memory = sketch.box((3.7, 1.65), "memory $m$", BLUE, 10)
    sketch.arrows(source, convolution, words, gru, memory)
    target = sketch.box((6.3, 0.25), "the target so far")
    state = sketch.box((6.3, 1.65), "GRU: $h_t$", GREEN, 10)
    sketch.arrows(target, sketch.box((6.3, 0.95), "embedding $E$", GREY, 10), state)
    sketch.arrows(memory, state, linestyle="--")
    sketch.caption((5.0, 1.8), "first state")
    weights = sketch.box((3.7, 2.45), r"attention: $\alpha_t$", ORANGE, 10)
    combine = sketch.box((6.3, 2.85), "$D_c$", GREY)
    short = sketch.box((1.3, 2.85), r"$\sum_s \alpha_{ts} w_s$", GREY, 10)
    output = sketch.box((3.7, 3.55), r"add, norm, times $E^\top$: logits", GREEN, 10)
    sketch.arrows(memory, weights, combine, output)
    sketch.arrows(state, weights, short)
    sketch.arrows(state, combine)
    sketch.arrows(words, short, output, colour=ACCENT)
    plt.show()
