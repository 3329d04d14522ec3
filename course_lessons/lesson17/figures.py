"""The diagrams of lesson 17."""

import matplotlib.pyplot as plt

from course_lib.classroom.diagrams.sketch import ACCENT, BLUE, GREEN, GREY, ORANGE, PALE, Sketch


def self_attention() -> None:
    """Every position attends to every position of the same sentence."""
    sketch = Sketch(6.6, 2.5)
    xs = (2.0, 3.3, 4.6, 5.9)
    words = ("drink", "hot", "green", "tea")
    inputs = [sketch.box((x, 0.7), f"$x_{t}$", BLUE, 12) for t, x in enumerate(xs, 1)]
    outputs = [sketch.box((x, 2.2), f"$a_{t}$", GREEN, 12) for t, x in enumerate(xs, 1)]
    for start, word in zip(inputs, words, strict=True):
        sketch.box((start[0], 0.22), word)
        for end in outputs[:-1]:
            sketch.arrows(start, end, colour=PALE)
        sketch.arrows(start, outputs[-1], colour=ACCENT, linewidth=2)
    sketch.caption((0.8, 2.2), "context vectors")
    sketch.caption((0.8, 1.45), "one attention weight\nfor each arrow")
    sketch.caption((0.8, 0.7), "embeddings")
    sketch.caption((6.17, 1.45), r"$\alpha_{44}$", ACCENT)
    plt.show()


def queries_keys_values() -> None:
    """One head of self-attention, from its input to the context vectors."""
    sketch = Sketch(8, 2.3)
    x = sketch.box((0.3, 1.15), "$X$", BLUE, 12)
    made = {}
    for name, y in {"Q": 1.95, "K": 1.15, "V": 0.35}.items():
        made[name] = sketch.box((2.4, y), f"${name}$", ORANGE, 12)
        sketch.arrows(x, sketch.box((1.4, y), f"× $W_{name}$", GREEN), made[name])
    scores = sketch.box((3.7, 1.55), r"$QK^\top / \sqrt{d_k}$", GREY)
    average = sketch.box((6.2, 0.35), "weighted\naverage", GREY)
    sketch.arrows(made["K"], scores)
    sketch.arrows(made["Q"], scores, sketch.box((5.15, 1.55), "softmax", GREY), average)
    sketch.arrows(made["V"], average, sketch.box((7.5, 0.35), "context\nvectors", BLUE))
    sketch.caption((3.7, 2.0), "scores, $T$ × $T$")
    sketch.caption((6.3, 1.12), "attention weights")
    plt.show()


def heads() -> None:
    """Three heads attend side by side, and their outputs are concatenated."""
    sketch = Sketch(8, 2.6)
    inputs = sketch.box((0.4, 1.5), "$X, M$", BLUE, 12)
    joined = sketch.box((5.6, 1.5), "concatenate", GREY)
    for i, y in enumerate((2.25, 1.5, 0.75), 1):
        matrices = sketch.box((2.05, y), f"× $W_Q^{i}, W_K^{i}, W_V^{i}$", GREEN, 10)
        sketch.arrows(inputs, matrices, sketch.box((3.8, y), f"attention {i}", ORANGE), joined)
    output = sketch.box((7.65, 1.5), "output")
    sketch.arrows(joined, sketch.box((6.75, 1.5), "× $W_O$", GREEN), output)
    for x, width in {0.4: "$d$", 2.9: "$d / 3$ in each head", 5.6: "$d$", 7.6: "$d$"}.items():
        sketch.caption((x, 0.17), f"width {width}")
    plt.show()


def block() -> None:
    """A pre-norm Transformer block, drawn along its residual stream."""
    sketch = Sketch(8, 2.1)
    stream = [sketch.box((0.25, 1.5), "$X$", BLUE, 12)]
    for x, name in {0.8: "multi-head\nself-attention", 4.2: "feed-forward\nlayer"}.items():
        stream.append(sketch.box((x + 2.8, 1.5), "+", GREY))
        norm = sketch.box((x + 0.4, 0.5), "norm", GREY)
        part = sketch.box((x + 1.8, 0.5), name, GREEN)
        sketch.arrows((x, 1.5), norm, part, stream[-1])
    sketch.arrows(*stream, sketch.box((7.75, 1.5), "$X$", BLUE, 12), colour=ACCENT, linewidth=2)
    sketch.caption((2.0, 1.72), "residual stream", ACCENT)
    plt.show()


def transformer() -> None:
    """The encoder and the decoder, joined by cross-attention."""
    sketch = Sketch(7.6, 5.2)
    embedded = "embedding + position"
    feed = "feed-forward"
    encoder = {0.95: embedded, 1.75: "self-attention", 2.45: feed, 3.4: "encoder outputs $M$"}
    decoder = {0.95: embedded, 1.75: "causal self-attention", 2.45: "cross-attention", 3.15: feed}
    left = [sketch.box((2.0, y), name, BLUE) for y, name in encoder.items()]
    right = [sketch.box((5.5, y), name, ORANGE) for y, name in decoder.items()]
    sketch.arrows(sketch.box((2.0, 0.25), "i  drink  tea  <eos>"), *left)
    logits = sketch.box((5.5, 4.0), "logits", GREEN)
    written = sketch.box((5.5, 4.75), "我  喝  茶  <eos>")
    sketch.arrows(sketch.box((5.5, 0.25), "<sos>  我  喝  茶"), *right, logits, written)
    sketch.arrows(left[-1], right[2], colour=ACCENT, linewidth=2)
    sketch.caption((3.95, 3.25), "keys and\nvalues", ACCENT)
    sketch.frame((1.0, 1.42), (3.0, 2.78))
    sketch.frame((4.45, 1.42), (6.55, 3.48))
    sketch.caption((0.5, 2.1), "encoder\nblock,\n$N$ times")
    sketch.caption((7.05, 2.45), "decoder\nblock,\n$N$ times")
    sketch.caption((2.0, 4.4), "Not drawn: the normalisations\nand the residual connections")
    plt.show()
