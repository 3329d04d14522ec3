"""Checks for lesson 00. This file contains the answers."""

import numpy as np

from course_lib.classroom.checks.arrays import (
    OVERFLOW,
    UNDERFLOW,
    any_mask,
    bare_softmax,
    global_softmax,
    random_mask,
    shifted,
    sizes,
    small,
    softmax,
)
from course_lib.classroom.checks.exercise import Exercise


def _tiny_padded(random: np.random.Generator) -> tuple:
    batch, time, width = sizes(random, 3)
    x, mask = small(random, batch, time, width), any_mask(random, batch, time)
    x[mask == 0] *= random.choice([1, 1000])
    return x, mask


EXERCISES = {
    "sentence_means": Exercise(
        inputs=lambda r: (r.normal(size=(r.integers(2, 4), 5, 4)),),
        edges=lambda r: (small(r, *sizes(r, 3)),),
        reference=lambda x: np.array([sum(sentence) / len(sentence) for sentence in x]),
        mistakes={
            "You averaged over the batch, mixing sentences. Time is axis 1.": lambda x: x.mean(0),
            "That is the sum. Divide by the length.": lambda x: x.sum(1),
            "You averaged within each vector. Time is axis 1.": lambda x: x.mean(2),
        },
    ),
    "masked_means": Exercise(
        inputs=lambda r: (r.normal(size=(3, 6, 4)), random_mask(r, 3, 6)),
        edges=_tiny_padded,
        reference=lambda x, mask: np.array([x[i, mask[i] > 0].mean(0) for i in range(len(x))]),
        mistakes={
            "The padding is left out of your sum, but you still divide by the padded length.": (
                lambda x, mask: (x * mask[..., None]).mean(1)
            ),
            "The padding is in your sum. Padded positions can hold any numbers, not only zeros.": (
                lambda x, mask: x.sum(1) / mask.sum(1, keepdims=True)
            ),
            "You divide by the tokens of the whole batch. Each row has its own length.": (
                lambda x, mask: (x * mask[..., None]).sum(1) / mask.sum()
            ),
            "The mask has no effect on your result.": lambda x, mask: x.mean(1),
            "A real vector can hold zeros too. Count the real positions in the mask.": (
                lambda x, m: (x * m[..., None]).sum(1) / (x * m[..., None] != 0).sum(1)
            ),
        },
    ),
    "softmax": Exercise(
        inputs=lambda r: (r.normal(size=(2, 3, 5)),),
        edges=lambda r: (shifted(r, *sizes(r, 3)),),
        cases={
            "logits that are far apart": (np.array([[[-1000.0, -999, 999, 1000]]]),),
            "its largest logit in the middle": (np.array([[[0.0, 1000, 0]]]),),
        },
        reference=softmax,
        mistakes={
            OVERFLOW: bare_softmax,
            UNDERFLOW: global_softmax,
            "Your softmax runs along time. The vocabulary is the last axis.": (
                lambda z: softmax(z, 1)
            ),
            "Your whole array sums to 1; each vector along the last axis should.": (
                lambda z: softmax(z, None)
            ),
        },
    ),
}
