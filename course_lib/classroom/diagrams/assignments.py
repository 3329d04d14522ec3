"""The networks that the assignments specify."""

import matplotlib.pyplot as plt

from course_lib.classroom.diagrams.sketch import ACCENT, BLUE, GREEN, GREY, ORANGE, Sketch


def tagger() -> None:
    sketch, forward, backward = Sketch(7.2, 3.3), [], []
    for x, word, t in zip((1.2, 3.6, 6.0), ("is", "tom", "i"), ("t-1", "t", "t+1"), strict=True):
        forward.append(sketch.box((x - 0.5, 1.2), f"$f_{{{t}}}$", BLUE, 12))
        backward.append(sketch.box((x + 0.5, 1.9), f"$b_{{{t}}}$", GREEN, 12))
        for state in (forward[-1], backward[-1]):
            sketch.arrows(sketch.box((x, 0.3), word), state, colour="#999999")
    sketch.arrows(*forward)
    sketch.arrows(*backward[::-1])
    for at, text, read in (((2.9, 2.95), "case: capital", 1), ((4.9, 2.95), "mark: ?", 2)):
        for state in (forward[1], backward[read]):
            sketch.arrows(state, sketch.box(at, text, ORANGE), colour=ACCENT)
    plt.show()


def translator() -> None:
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


def parallel_block() -> None:
    sketch = Sketch(7.6, 2.9)
    x, norm = sketch.box((0.3, 1.35), "$x$", BLUE, 13), sketch.box((1.3, 1.35), "norm", GREY)
    plus = sketch.box((6.5, 1.35), "+", GREY)
    parts = sketch.box((2.8, 1.35), "a query for each head,\none key, one value", GREY, 9.5)
    attend = sketch.box((5.0, 1.35), "attention with\na distance bias", ORANGE, 10)
    sketch.arrows(x, norm, parts, attend, plus, sketch.box((7.3, 1.35), "$y$", BLUE, 13))
    sketch.arrows(norm, sketch.box((3.9, 0.3), "gated feed-forward layer", GREEN, 10), plus)
    sketch.arrows(sketch.box((4.0, 2.15), "cache", BLUE, 10), attend)
    sketch.arrows(x, plus, connectionstyle="arc3,rad=-0.42", linewidth=2)
    plt.show()
