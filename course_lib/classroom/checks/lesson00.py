"""Checks for lesson 00. Reading on gives the answers away."""

import numpy as np

from course_lib.classroom.checks.exercise import Exercise, random_mask, softmax

EXERCISES = {
    "sentence_means": Exercise(
        inputs=lambda r: (r.normal(size=(r.integers(2, 4), 5, 4)),),
        reference=lambda x: np.array([sum(sentence) / len(sentence) for sentence in x]),
        mistakes={
            "You averaged over the batch, mixing sentences. Time is axis 1.": lambda x: x.mean(0),
            "That is the sum. Divide by the length.": lambda x: x.sum(1),
            "You averaged within each vector. Time is axis 1.": lambda x: x.mean(2),
        },
    ),
    "masked_means": Exercise(
        inputs=lambda r: (r.normal(size=(3, 6, 4)), random_mask(r, 3, 6)),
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
        },
    ),
    "softmax": Exercise(
        inputs=lambda r: (r.normal(size=(2, 3, 5)) + 1000 * r.integers(-1, 2, size=(2, 3, 5)),),
        reference=softmax,
        mistakes={
            "exp overflows on large logits. Subtract each vector's largest logit first.": (
                lambda z: np.exp(z) / np.exp(z).sum(-1, keepdims=True)
            ),
            "You subtract one number from all vectors, so some underflow. Each needs its own.": (
                lambda z: np.exp(z - z.max()) / np.exp(z - z.max()).sum(-1, keepdims=True)
            ),
            "Your softmax runs along time. The vocabulary is the last axis.": lambda z: softmax(
                z, 1
            ),
            "Your whole array sums to 1; each vector along the last axis should.": (
                lambda z: softmax(z, None)
            ),
        },
    ),
}
