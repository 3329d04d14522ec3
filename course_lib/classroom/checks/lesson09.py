"""Checks for lesson 09. Reading on gives the answers away."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from course_lib.classroom.checks.exercise import Exercise, random_mask, softmax


def _gradient(logits: np.ndarray, labels: np.ndarray, epsilon: float) -> np.ndarray:
    size = logits.shape[1]
    return softmax(logits) - (1 - epsilon) * np.eye(size)[labels] - epsilon / size


def _shares(words: Iterable[int], size: int) -> np.ndarray:
    counts = np.bincount(list(words), minlength=size)
    return counts / counts.sum()


EXERCISES = {
    "loss_gradient": Exercise(
        inputs=lambda r: (r.normal(size=(3, 5)), r.integers(5, size=3), r.uniform(0.05, 0.3)),
        reference=_gradient,
        mistakes={
            "The sign is wrong: raising the right logit lowers the loss.": lambda *a: (
                -_gradient(*a)
            ),
            "You left out the smoothing.": lambda logits, labels, _: _gradient(logits, labels, 0),
            "Epsilon is spread over all the tokens, the right one too.": (
                lambda logits, labels, epsilon: _gradient(logits, labels, epsilon * 5 / 4)
            ),
            "That is the gradient of the mean. Each position has its own loss.": (
                lambda *a: _gradient(*a) / 3
            ),
        },
    ),
    "masked_perplexity": Exercise(
        inputs=lambda r: (r.uniform(1, 6, (3, 7)), random_mask(r, 3, 7)),
        reference=lambda losses, mask: np.exp(losses[mask > 0].mean()),
        planted=lambda losses, mask: np.exp(np.mean(losses * mask)),
        mistakes={
            "A mean of the rows' means gives short rows too much weight. Divide once.": (
                lambda losses, mask: np.exp(np.mean((losses * mask).sum(1) / mask.sum(1)))
            ),
            "Now the padding's loss is counted.": lambda losses, _: np.exp(losses.mean()),
        },
    ),
    "bits_per_character": Exercise(
        inputs=lambda r: (r.uniform(50, 300), int(r.integers(90, 200)), int(r.integers(500, 900))),
        reference=lambda perplexity, tokens, characters: np.log2(perplexity) * tokens / characters,
        mistakes={
            "That is in nats.": lambda p, tokens, characters: np.log(p) * tokens / characters,
            "That is the perplexity per character. Take its logarithm.": (
                lambda p, tokens, characters: p ** (tokens / characters)
            ),
        },
    ),
    "continuation_shares": Exercise(
        inputs=lambda r: (r.choice(5, 25, p=[0.5, 0.2, 0.1, 0.1, 0.1]).tolist(), 6),
        reference=lambda ids, size: _shares((word for _, word in set(pairwise(ids))), size),
        mistakes={
            "These are plain frequencies. Count each different pair once.": _shares,
            "A pair that comes again must not count again.": lambda ids, n: _shares(ids[1:], n),
            "You count the different words after each word, not before it.": (
                lambda ids, size: _shares((word for word, _ in set(pairwise(ids))), size)
            ),
        },
    ),
}
