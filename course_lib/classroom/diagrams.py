"""The box-and-arrow pictures that come before each mechanism. They show no measured result."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import matplotlib.pyplot as plt

__all__ = [
    "attention",
    "backward_pass",
    "beam",
    "chain",
    "encoder_decoder",
    "input_feeding",
    "language_model",
    "lstm",
    "rnn",
    "text_pipeline",
    "two_buffers",
]

_BLUE, _ORANGE, _GREEN, _GREY = "#CFE6F5", "#FBE0C3", "#CDEBDF", "#EEEEEE"
_ACCENT = "#D55E00"
Point = tuple[float, float]


class _Sketch:
    """A canvas on which one unit is one inch, and arrows stop at the edges of boxes."""

    def __init__(self, width: float, height: float) -> None:
        figure = plt.figure(figsize=(width, height), layout="none")
        self._axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(0, height))
        self._axes.set_axis_off()
        self._boxes: dict[Point, Any] = {}

    def box(self, at: Point, text: str, colour: str = "white", size: float = 11) -> Point:
        edge = "none" if colour == "white" else "#555555"
        frame = {"boxstyle": "round,pad=0.35", "facecolor": colour, "edgecolor": edge}
        label = self._axes.text(*at, text, ha="center", va="center", size=size, bbox=frame)
        self._boxes[at] = label.get_bbox_patch()
        return at

    def caption(self, at: Point, text: str, colour: str = "#444444") -> None:
        self._axes.text(*at, text, ha="center", va="center", size=9.5, color=colour, style="italic")

    def arrows(self, *path: Point, colour: str = "#333333", **style: Any) -> None:
        style.update(arrowstyle="-|>", color=colour)
        for start, end in pairwise(path):
            ends = {"patchA": self._boxes.get(start), "patchB": self._boxes.get(end)}
            self._axes.annotate("", end, start, arrowprops={**style, **ends})

    def stack(self, xs: Sequence[float], words: Sequence[str], colour: str) -> list[list[Point]]:
        """Two layers of LSTM boxes over a row of words. Returns the boxes, layer by layer."""
        layers = [[self.box((x, y), "LSTM", colour, 10) for x in xs] for y in (1.15, 1.85)]
        for x, word, lower, upper in zip(xs, words, *layers, strict=True):
            self.arrows(self.box((x, 0.4), word, size=10), lower, upper)
        for layer in layers:
            self.arrows(*layer)
        return layers


def rnn() -> None:
    sketch = _Sketch(7, 2.6)
    states = [sketch.box((0.6, 1.3), "$h_0$", _GREY, 13)]
    for t, x in enumerate((2.2, 3.8, 5.4), 1):
        states.append(sketch.box((x, 1.3), f"$h_{t}$", _BLUE, 13))
        below, above = (
            sketch.box((x, y), f"${v}_{t}$", size=13) for y, v in ((0.3, "x"), (2.3, "y"))
        )
        sketch.arrows(below, states[-1], above)
        for at, name in (((x + 0.22, 0.78), "x"), ((x + 0.22, 1.8), "y"), ((x - 0.8, 1.47), "h")):
            sketch.caption(at, f"$W_{name}$", _ACCENT)
    sketch.arrows(*states, sketch.box((6.6, 1.3), "…"))
    plt.show()


def backward_pass() -> None:
    sketch = _Sketch(7, 2.6)
    states = [sketch.box((0.6, 1.3), "$h_0$", _GREY, 13)]
    back: dict[str, Any] = {
        "colour": _ACCENT,
        "linestyle": "--",
        "connectionstyle": "arc3,rad=-0.4",
    }
    for t, x in enumerate((2.4, 4.2, 6.0), 1):
        states.append(sketch.box((x, 1.3), f"$h_{t}$", _BLUE, 13))
        loss = sketch.box((x, 2.3), f"error at step {t}", _GREEN, 10)
        sketch.arrows(sketch.box((x, 0.3), f"$x_{t}$", size=13), states[-1], loss)
        sketch.arrows(loss, states[-1], **back)
    sketch.arrows(*states)
    sketch.arrows(*states[:0:-1], **back)
    sketch.caption((3.15, 1.8), "from above", _ACCENT)
    sketch.caption((3.3, 0.75), "from the future", _ACCENT)
    plt.show()


def lstm() -> None:
    sketch = _Sketch(8, 3.1)
    times, plus = sketch.box((2, 2.6), "×", _GREY), sketch.box((3.9, 2.6), "+", _GREY)
    cell = sketch.box((6, 2.6), "$c_t$", _BLUE, 13)
    old = sketch.box((0.5, 2.6), "$c_{t-1}$", _BLUE, 13)
    sketch.arrows(old, times, plus, cell, colour=_ACCENT, linewidth=2.5)
    write, show = sketch.box((3.9, 1.85), "×", _GREY), sketch.box((6, 1.85), "×", _GREY)
    sketch.arrows(write, plus)
    sketch.arrows(cell, show, sketch.box((7.3, 1.85), "$h_t$", _BLUE, 13))
    sketch.caption((6.3, 2.2), "tanh")
    inputs = sketch.box((3.9, 0.25), "$x_t$ and $h_{t-1}$")
    for x, text, goal in (
        (2, "forget $f$", times),
        (3.3, "write $i$", write),
        (4.5, "candidate $g$", write),
        (6, "show $o$", show),
    ):
        sketch.arrows(inputs, sketch.box((x, 1.1), text, _GREEN, 10), goal)
    plt.show()


def chain(*stages: str) -> None:
    """Boxes in a row, each leading to the next. One whose text holds "queue" is orange."""
    sketch = _Sketch(1.5 * len(stages), 0.9)
    boxes = (
        sketch.box((0.75 + 1.5 * n, 0.45), text, _ORANGE if "queue" in text else _BLUE, 10)
        for n, text in enumerate(stages)
    )
    sketch.arrows(*boxes)
    plt.show()


def two_buffers() -> None:
    sketch = _Sketch(8.4, 2.2)
    gathers, uses = (
        [
            sketch.box(
                (x + 1.6 * n, y), f"{verb} {n}\nin {'AB'[n % 2]}", (_BLUE, _ORANGE)[n % 2], 10
            )
            for n in range(4)
        ]
        for verb, x, y in (("gather", 1.4, 1.75), ("use", 3.0, 0.45))
    )
    for gather, use in zip(gathers, uses, strict=True):
        sketch.arrows(gather, use)
    for use, gather in zip(uses, gathers[2:], strict=False):
        sketch.arrows(use, gather, colour=_ACCENT, linestyle="--")
    sketch.caption((0.45, 1.75), "batcher")
    sketch.caption((0.45, 0.45), "model")
    sketch.caption((1.8, 1.05), "ready")
    sketch.caption((4.55, 1.2), "released", _ACCENT)
    plt.show()


def text_pipeline() -> None:
    sketch = _Sketch(8.6, 1.3)
    stages = {
        0.7: "Don’t go!",
        2.75: "don't go!",
        5.1: "don | 't | go | !",
        7.6: "one id per token,\nthen <eos>",
    }
    sketch.arrows(*(sketch.box((x, 0.5), text, _BLUE) for x, text in stages.items()))
    for x, verb in ((1.72, "normalise"), (3.78, "split"), (6.35, "look up")):
        sketch.caption((x, 0.95), verb, _ACCENT)
    plt.show()


def language_model() -> None:
    sketch = _Sketch(8.2, 3.6)
    words, xs = ["the", "market", "fell", "sharply", "on", "friday", "<eos>"], [1, 2, 3, 5, 6, 7]
    first, second = sketch.stack(xs[:3], words[:3], _BLUE), sketch.stack(xs[3:], words[3:6], _BLUE)
    for left, right in zip(first, second, strict=True):
        sketch.arrows(left[-1], right[0], colour=_ACCENT, linestyle="--")
    for x, word in zip(xs, words[1:], strict=True):
        softmax = sketch.box((x, 2.55), "softmax", _GREEN, 9)
        sketch.arrows((x, 1.85), softmax, sketch.box((x, 3.25), word, size=10))
    sketch.caption((4, 1.5), "state crosses,\ngradient does not", _ACCENT)
    sketch.caption((2, 0.1), "one window")
    sketch.caption((6, 0.1), "the next window")
    plt.show()


def encoder_decoder() -> None:
    sketch = _Sketch(8.6, 3.6)
    outputs, xs = ["我\nI", "喝\ndrink", "茶\ntea", "<eos>"], [5, 6, 7, 8]
    encoder = sketch.stack([0.5, 1.5, 2.5, 3.5], ["i", "drink", "tea", "<eos>"], _BLUE)
    decoder = sketch.stack(xs, ["<sos>", "我", "喝", "茶"], _ORANGE)
    for left, right in zip(encoder, decoder, strict=True):
        sketch.arrows(left[-1], right[0], colour=_ACCENT, linewidth=2.5)
    for x, word in zip(xs, outputs, strict=True):
        softmax = sketch.box((x, 2.5), "softmax", _GREEN, 9)
        sketch.arrows((x, 1.85), softmax, sketch.box((x, 3.25), word, size=10))
    sketch.caption((4.25, 1.5), "hand-over", _ACCENT)
    sketch.caption((2, 0.1), "encoder")
    sketch.caption((6.5, 0.1), "decoder")
    plt.show()


def attention() -> None:
    sketch = _Sketch(8, 3.4)
    context = sketch.box((2.3, 2.3), "context: a weighted average", _GREEN)
    for s, (word, weight) in enumerate({"i": 0.7, "drink": 1.2, "tea": 4.5, "<eos>": 0.7}.items()):
        memory = sketch.box((0.65 + 1.1 * s, 1.05), f"$m_{s + 1}$", _BLUE, 12)
        sketch.arrows(sketch.box((memory[0], 0.3), word), memory)
        sketch.arrows(memory, context, colour=_ACCENT, linewidth=weight)
    query = sketch.box((6.5, 1.05), "query $q_t$", _ORANGE)
    combine = sketch.box((6.5, 2.3), "combine", _GREEN)
    sketch.arrows(
        sketch.box((6.5, 0.3), "喝 (drink)"), query, combine, sketch.box((6.5, 3.1), "茶 (tea)")
    )
    sketch.arrows(context, combine)
    sketch.arrows(query, (3.55, 1.7), linestyle="--", colour=_ACCENT)
    sketch.caption((5.1, 1.68), "sets the weights", _ACCENT)
    plt.show()


def input_feeding() -> None:
    sketch = _Sketch(7.4, 3.3)
    cells, features = [], []
    for t, x in enumerate((1, 3.7, 6.4), 1):
        cells.append(sketch.box((x, 1.1), "LSTM", _ORANGE))
        features.append(sketch.box((x, 2.85), f"$u_{t}$", _BLUE, 13))
        attend = sketch.box((x, 1.95), "attend, combine", _GREEN, 10)
        sketch.arrows(sketch.box((x, 0.3), f"token {t - 1}"), cells[-1], attend, features[-1])
    sketch.arrows(*cells)
    for feature, cell in zip(features, cells[1:], strict=False):
        sketch.arrows(feature, cell, colour=_ACCENT, linewidth=2)
    sketch.caption((2.4, 2.5), "fed back", _ACCENT)
    plt.show()


def beam() -> None:
    """Lesson 13's toy model, and what a beam of two keeps of it."""
    sketch = _Sketch(7, 3.1)
    tree = {
        ("he", 0.6, 2.2): [("runs", 0.4, 2.8), ("sits", 0.35, 2.2), ("<eos>", 0.25, 1.6)],
        ("it", 0.4, 0.7): [("rains", 0.9, 1.0), ("<eos>", 0.1, 0.4)],
    }
    root = sketch.box((0.5, 1.45), "<sos>", _BLUE)
    for (word, p, y), branches in tree.items():
        sketch.arrows(root, first := sketch.box((2.1, y), f"{word}  {p}", _BLUE))
        for following, q, height in branches:
            kept = following in ("runs", "rains")
            second = sketch.box((4.1, height), f"{following}  {q}", _BLUE if kept else _GREY)
            sketch.arrows(first, second, linestyle="-" if kept else "--")
            verdict = "kept" if kept else "dropped"
            sketch.caption((5.8, height), f"{p} × {q} = {p * q:.2f}: {verdict}")
    plt.show()
