"""Checks for lesson 10. This file contains the answers."""

from functools import partial
from typing import Any

import numpy as np

from course_lib.classroom.checks.arrays import OVERFLOW, bare_softmax, shifted, sizes, softmax
from course_lib.classroom.checks.comparing import same
from course_lib.classroom.checks.exercise import Exercise


def _windows(ids: np.ndarray, batch: int, time: int) -> np.ndarray:
    row = len(ids) // batch
    return np.array(
        [[ids[r * row + start :][:time] for r in range(batch)] for start in range(0, row, time)]
    )


def _count(size: int, width: int, layers: int, tied: bool, gates: int = 4) -> int:
    return size * width * (1 if tied else 2) + size + layers * gates * width * (2 * width + 1)


def _top(logits: np.ndarray, k: int) -> np.ndarray:
    return logits >= np.sort(logits)[-k]


def _other_ties(result: Any, logits: np.ndarray, k: int) -> bool:
    """Where several logits tie for place k, keep enough of them to make k, or all of them."""
    kept, tied = np.asarray(result, float) > 0, _top(logits, k)
    highest = kept.sum() == k and logits[kept].sum() == np.sort(logits)[-k:].sum()
    return highest and same(result, softmax(np.where(kept & tied, logits, -np.inf)))


def _tiny_batches(random: np.random.Generator) -> tuple:
    (count,) = sizes(random, 1)
    return random.choice([0.0, 1, 2], count), random.choice([1, 1, 2, 1000], count)


def _tiny_stream(random: np.random.Generator) -> tuple:
    windows, batch, time = sizes(random, 3)
    return np.arange(windows * batch * time), batch, time


def _tiny_logits(random: np.random.Generator) -> tuple:
    (size,) = sizes(random, 1, most=4)
    return shifted(random, size), int(random.integers(1, size + 1))


EXERCISES = {
    "corpus_perplexity": Exercise(
        inputs=lambda r: (r.uniform(1, 6, 5), r.integers(1, 50, 5)),
        edges=_tiny_batches,
        reference=lambda losses, counts: np.exp(np.repeat(losses, counts).mean()),
        mistakes={
            "Every batch counts equally in your mean. Weight each by its number of tokens.": (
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
        edges=_tiny_stream,
        reference=_windows,
        planted=lambda ids, batch, time: ids.reshape(-1, batch, time),
        mistakes={
            "The rows are right, but the axes must be [windows, batch, time].": (
                lambda ids, batch, time: ids.reshape(batch, -1, time)
            ),
            "Your rows skip tokens. Cut the stream into long pieces first, as many as `batch`.": (
                lambda ids, batch, time: ids.reshape(-1, time, batch).transpose(0, 2, 1)
            ),
        },
    ),
    "count_weights": Exercise(
        inputs=lambda r: (*map(int, r.integers([50, 4, 1], [999, 40, 4])), bool(r.integers(2))),
        edges=lambda r: (*sizes(r, 3), bool(r.integers(2))),
        reference=_count,
        mistakes={
            "An LSTM has four sets of parameters: three gates and the candidate.": (
                partial(_count, gates=1)
            ),
            "The softmax has a bias of its own, with or without weight tying.": (
                lambda size, *rest: _count(size, *rest) - size
            ),
            "Without weight tying, the softmax has a matrix of its own.": (
                lambda size, width, layers, tied: _count(size, width, layers, True)
            ),
        },
    ),
    "top_k": Exercise(
        inputs=lambda r: (r.normal(size=9), int(r.integers(1, 7))),
        edges=_tiny_logits,
        cases={
            "logits that all tie": (np.zeros(3), 2),
            "logits that are far apart": (np.array([0.0, 1000, 999]), 2),
        },
        also_right=_other_ties,
        reference=lambda z, k: softmax(np.where(_top(z, k), z, -np.inf)),
        mistakes={
            "Your probabilities no longer sum to 1: the cut comes after the softmax.": (
                lambda z, k: softmax(z) * _top(z, k)
            ),
            "A logit of 0 is not a probability of 0. Use minus infinity.": (
                lambda z, k: softmax(z * _top(z, k))
            ),
            OVERFLOW: lambda z, k: bare_softmax(np.where(_top(z, k), z, -np.inf)),
        },
    ),
}
