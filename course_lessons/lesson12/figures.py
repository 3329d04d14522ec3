"""The diagrams of lesson 12."""

import matplotlib.pyplot as plt

from course_lib.classroom.diagrams.sketch import ACCENT, BLUE, GREEN, GREY, ORANGE, Point, Sketch


def weighted_average() -> None:
    """A context vector as the weighted sum of four encoder outputs."""
    sketch = Sketch(6.4, 2.8)
    average = sketch.box((3.75, 2.45), "context vector $a$", GREEN)
    for s, (word, weight) in enumerate({"i": 0.1, "drink": 0.2, "tea": 0.6, "<eos>": 0.1}.items()):
        x = 1.95 + 1.2 * s
        output = sketch.box((x, 0.9), f"$m_{s + 1}$", BLUE, 12)
        times = sketch.box((x, 1.6), f"× {weight}", GREY)
        sketch.arrows(sketch.box((x, 0.2), word), output, times)
        sketch.arrows(times, average, colour=ACCENT, linewidth=7 * weight)
    for y, text in {0.2: "source", 0.9: "encoder outputs", 1.6: "attention weights"}.items():
        sketch.caption((0.75, y), text)
    sketch.caption((0.75, 2.45), "sum")
    plt.show()


def attention() -> None:
    """The four steps from a query to a context vector."""
    sketch = Sketch(8, 2.2)
    steps = {1.9: "score", 3.3: "mask", 4.55: "softmax", 6.1: "weighted\naverage"}
    score, mask, softmax, average = (sketch.box((x, 1.3), name, GREEN) for x, name in steps.items())
    query = sketch.box((0.55, 1.3), "query\n$q_t$", ORANGE)
    result = sketch.box((7.45, 1.3), "context\nvector $a_t$", BLUE)
    sketch.arrows(query, score, mask, softmax, average, result)
    outputs = sketch.box((4, 0.25), r"encoder outputs $m_1, \dots, m_S$", BLUE)
    sketch.arrows(outputs, score)
    sketch.arrows(outputs, average)
    sketch.arrows(sketch.box((3.3, 2), "which positions are padding", size=10), mask)
    sketch.caption((2.6, 1.48), "$e_{ts}$")
    sketch.caption((5.3, 1.48), r"$\alpha_{ts}$")
    plt.show()


def attention_decoder() -> None:
    """Luong's wiring without input feeding, as in the translator that lesson 12 scores."""
    _query_with_new_hidden_state(feeding=False)


def additive_score() -> None:
    """Bahdanau's score: a small network of the query and one encoder output."""
    sketch = Sketch(7.4, 1.7)
    plus = sketch.box((4, 0.85), "+", GREY)
    query = sketch.box((0.95, 1.35), "query $q$", ORANGE)
    output = sketch.box((0.95, 0.35), "encoder output $m$", BLUE)
    sketch.arrows(query, sketch.box((2.7, 1.35), "× $W_q$", GREEN), plus)
    sketch.arrows(output, sketch.box((2.7, 0.35), "× $W_m$", GREEN), plus)
    tanh = sketch.box((4.9, 0.85), "tanh", GREY)
    dot = sketch.box((5.85, 0.85), "· $v$", GREEN)
    sketch.arrows(plus, tanh, dot, sketch.box((6.9, 0.85), "score"))
    sketch.caption((3.5, 0.42), "key")
    plt.show()


def bahdanau_decoder() -> None:
    """Bahdanau's wiring, in which the query is the previous hidden state."""
    sketch = Sketch(8, 3.5)
    before = sketch.box((0.3, 1.85), "$h_0$", size=12)
    for t, x in enumerate((2.1, 4.6, 7.1), 1):
        recurrent = sketch.box((x, 1.85), "GRU", ORANGE)
        attend = sketch.box((x - 0.75, 0.95), "attend", GREEN, 10)
        token = sketch.box((x, 0.25), f"$y_{t - 1}$", size=12)
        predict = sketch.box((x, 2.6), "output layer", GREEN, 10)
        sketch.arrows(token, recurrent, predict, sketch.box((x, 3.3), f"$y_{t}$", size=12))
        sketch.arrows(before, recurrent)
        sketch.arrows(before, attend, recurrent, colour=ACCENT, linewidth=2)
        _from_encoder(sketch, attend, (x - 0.75, 0.25))
        sketch.caption((x - 1.55, 1.08), f"$q_{t} = h_{t - 1}$", ACCENT)
        sketch.caption((x - 0.58, 1.45), f"$a_{t}$", ACCENT)
        before = recurrent
    plt.show()


def input_feeding() -> None:
    """Luong's wiring, with each time step's combined vector fed to the next."""
    _query_with_new_hidden_state(feeding=True)


def _query_with_new_hidden_state(feeding: bool) -> None:
    """Three time steps of Luong's decoder, with or without input feeding."""
    sketch = Sketch(8, 3.8)
    lstms, combined = [], []
    for t, x in enumerate((1.1, 3.8, 6.5), 1):
        lstms.append(sketch.box((x, 0.95), "LSTM", ORANGE))
        combined.append(sketch.box((x + 0.5, 2.75), "combine", GREEN, 10))
        attend = sketch.box((x - 0.3, 1.85), "attend", GREEN, 10)
        sketch.arrows(sketch.box((x, 0.2), f"$y_{t - 1}$", size=12), lstms[-1], combined[-1])
        sketch.arrows(lstms[-1], attend, combined[-1])
        sketch.arrows(combined[-1], sketch.box((x + 0.5, 3.55), f"$y_{t}$", size=12))
        _from_encoder(sketch, attend, (x - 0.7, 2.65))
        sketch.caption((x - 0.55, 1.38), f"$q_{t} = h_{t}$")
        sketch.caption((x + 0.02, 2.42), f"$a_{t}$")
        sketch.caption((x + 0.68, 3.15), f"$u_{t}$")
    sketch.arrows(*lstms)
    if feeding:
        for t, (features, lstm) in enumerate(zip(combined, lstms[1:], strict=False), 1):
            bend = "arc3,rad=0.32"
            sketch.arrows(features, lstm, colour=ACCENT, linewidth=2, connectionstyle=bend)
            sketch.caption((features[0] + 0.35, 1.65), f"$u_{t}$", ACCENT)
    plt.show()


def _from_encoder(sketch: Sketch, attend: Point, at: Point) -> None:
    """Draw the encoder outputs at `at`, with an arrow to the box `attend`."""
    sketch.arrows(sketch.box(at, "encoder\noutputs", BLUE, 8.5), attend)
