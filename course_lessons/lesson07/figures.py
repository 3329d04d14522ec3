"""The diagrams of lesson 07."""

import matplotlib.pyplot as plt

from course_lib.classroom.diagrams.sketch import ACCENT, BLUE, Sketch


def text_pipeline() -> None:
    """A sentence as it is normalised, tokenised and turned into ids."""
    sketch = Sketch(8.6, 1.3)
    stages = {
        0.7: "Don’t go!",
        2.75: "don't go!",
        5.1: "don | 't | go | !",
        7.6: "one id per token,\nthen <eos>",
    }
    sketch.arrows(*(sketch.box((x, 0.5), text, BLUE) for x, text in stages.items()))
    for x, verb in ((1.72, "normalise"), (3.74, "tokenise"), (6.35, "look up")):
        sketch.caption((x, 0.95), verb, ACCENT)
    plt.show()
