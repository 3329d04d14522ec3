"""Boxes, arrows and captions, from which every diagram is drawn."""

from collections.abc import Sequence
from itertools import pairwise

import matplotlib.pyplot as plt
from matplotlib.patches import Patch, Rectangle

BLUE, ORANGE, GREEN, GREY = "#CFE6F5", "#FBE0C3", "#CDEBDF", "#EEEEEE"
ACCENT, PALE = "#D55E00", "#BBBBBB"  # for arrows that stand out, and those that do not
Point = tuple[float, float]


class Sketch:
    """A canvas on which one unit is one inch, and arrows stop at the edges of boxes."""

    def __init__(self, width: float, height: float) -> None:
        figure = plt.figure(figsize=(width, height), layout="none")
        self._axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(0, height))
        self._axes.set_axis_off()
        self._boxes: dict[Point, Patch | None] = {}

    def box(self, at: Point, text: str, colour: str = "white", size: float = 11) -> Point:
        """Draw `text` in a box centred on `at`, and return `at`. A white box has no edge."""
        edge = "none" if colour == "white" else "#555555"
        frame = {"boxstyle": "round,pad=0.35", "facecolor": colour, "edgecolor": edge}
        label = self._axes.text(*at, text, ha="center", va="center", size=size, bbox=frame)
        self._boxes[at] = label.get_bbox_patch()
        return at

    def caption(self, at: Point, text: str, colour: str = "#444444") -> None:
        self._axes.text(*at, text, ha="center", va="center", size=9.5, color=colour, style="italic")

    def frame(self, low: Point, high: Point) -> None:
        """A dashed rectangle between two corners."""
        size = (high[0] - low[0], high[1] - low[1])
        self._axes.add_patch(Rectangle(low, *size, fill=False, linestyle="--", edgecolor="#777777"))

    def arrows(self, *path: Point, colour: str = "#333333", **style: object) -> None:
        """Join each point to the next. `style` has options of Matplotlib's `FancyArrowPatch`."""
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
