"""Checks for lesson 10. Reading on gives the answers away."""

from functools import partial

import numpy as np

from course_lib.classroom.checks.exercise import Exercise, softmax


def _windows(ids: np.ndarray, batch: int, time: int) -> np.ndarray:
    row = len(ids) // batch
    return np.array(
        [[ids[r * row + start :][:time] for r in range(batch)] for start in range(0, row, time)]
    )


def _count(size: int, width: int, layers: int, tied: bool, gates: int = 4) -> int:
    return size * width * (1 if tied else 2) + size + layers * gates * width * (2 * width + 1)


def _top(logits: np.ndarray, k: int) -> np.ndarray:
    return logits >= np.sort(logits)[-k]


EXERCISES = {
    "corpus_perplexity": Exercise(
        inputs=lambda r: (r.uniform(1, 6, 5), r.integers(1, 50, 5)),
        reference=lambda losses, counts: np.exp(np.repeat(losses, counts).mean()),
        mistakes={
            "Every batch has the same say in your mean. Weight each by its number of tokens.": (
                lambda losses, counts: np.exp(losses.mean())
            ),
            "You averaged perplexities. Average the losses, and take exp once, at the end.": (
                lambda losses, counts: np.average(np.exp(losses), weights=counts)
            ),
            "That is the mean loss. Perplexity is its exponential.": (
                lambda losses, counts: np.average(losses, weights=counts)
            ),
        },
    ),
    "cut_windows": Exercise(
        inputs=lambda r: (r.integers(100, size=6 * 4 * r.integers(2, 6)), int(r.integers(2, 4)), 4),
        reference=_windows,
        planted=lambda ids, batch, time: ids.reshape(-1, batch, time),
        mistakes={
            "The rows are right, but the axes must be [windows, batch, time].": (
                lambda ids, batch, time: ids.reshape(batch, -1, time)
            ),
            "Your rows skip tokens. Cut the stream into `batch` long pieces first.": (
                lambda ids, batch, time: ids.reshape(-1, time, batch).transpose(0, 2, 1)
            ),
        },
    ),
    "count_weights": Exercise(
        inputs=lambda r: (*map(int, r.integers([50, 4, 1], [999, 40, 4])), bool(r.integers(2))),
        reference=_count,
        mistakes={
            "An LSTM has four sets of weights: three gates and the candidate.": (
                partial(_count, gates=1)
            ),
            "The softmax has a bias of its own, tied or not.": (
                lambda size, *rest: _count(size, *rest) - size
            ),
            "Untied, the softmax has a table of its own.": (
                lambda size, width, layers, tied: _count(size, width, layers, True)
            ),
        },
    ),
    "top_k": Exercise(
        inputs=lambda r: (r.normal(size=9), int(r.integers(1, 7))),
        reference=lambda z, k: softmax(np.where(_top(z, k), z, -np.inf)),
        mistakes={
            "Your probabilities no longer sum to 1: the cut comes after the softmax.": (
                lambda z, k: softmax(z) * _top(z, k)
            ),
            "A logit of 0 is not a probability of 0. Use minus infinity.": (
                lambda z, k: softmax(z * _top(z, k))
            ),
        },
    ),
}
