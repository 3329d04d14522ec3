"""Checks for lesson 09. This file contains the answers."""

from collections.abc import Callable, Iterable
from functools import partial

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
    softmax,
)
from course_lib.classroom.checks.exercise import Exercise


def _gradient(
    logits: np.ndarray, labels: np.ndarray, epsilon: float, normalise: Callable = softmax
) -> np.ndarray:
    size = logits.shape[1]
    return normalise(logits) - (1 - epsilon) * np.eye(size)[labels] - epsilon / size


def _tiny_logits(random: np.random.Generator) -> tuple:
    positions, size = sizes(random, 2)
    labels = random.integers(size, size=positions)
    return shifted(random, positions, size), labels, float(random.choice([0, 0.1, 0.5]))


def _tiny_losses(random: np.random.Generator) -> tuple:
    mask = any_mask(random, *sizes(random, 2))
    return random.choice([0.0, 1, 2], mask.shape) * np.where(mask, 1, 500), mask


def _triples(ids: list[int]) -> Iterable[tuple[int, int, int]]:
    return zip(ids, ids[1:], ids[2:], strict=False)


def _after(triples: Iterable[tuple[int, int, int]], previous: int, size: int) -> np.ndarray:
    return np.bincount([word for _, middle, word in triples if middle == previous], minlength=size)


EXERCISES = {
    "loss_gradient": Exercise(
        inputs=lambda r: (r.normal(size=(3, 5)), r.integers(5, size=3), r.uniform(0.05, 0.3)),
        edges=_tiny_logits,
        cases={"logits that are far apart": (np.array([[0.0, 1000]]), np.array([0]), 0.1)},
        reference=_gradient,
        mistakes={
            "The sign is wrong. The gradient is the model's distribution minus the target.": (
                lambda *arguments: -_gradient(*arguments)
            ),
            "You left out the smoothing.": lambda logits, labels, _: _gradient(logits, labels, 0),
            "Epsilon is spread over all the tokens, the right one too.": (
                lambda z, labels, epsilon: _gradient(z, labels, epsilon / (1 - 1 / len(z.T)))
            ),
            "That is the gradient of the mean. Each position has its own loss.": (
                lambda logits, labels, epsilon: _gradient(logits, labels, epsilon) / len(logits)
            ),
            OVERFLOW: partial(_gradient, normalise=bare_softmax),
            UNDERFLOW: partial(_gradient, normalise=global_softmax),
        },
    ),
    "masked_perplexity": Exercise(
        inputs=lambda r: (r.uniform(1, 6, (3, 7)), random_mask(r, 3, 7)),
        edges=_tiny_losses,
        cases={
            "a real token with a loss of 0": (np.array([[0.0, 2]]), np.ones((1, 2))),
            "a row that is all padding": (np.array([[1.0], [2]]), np.array([[1.0], [0]])),
            "a total loss that is too large for exp": (np.full((2, 100), 5.0), np.ones((2, 100))),
        },
        reference=lambda losses, mask: np.exp(losses[mask > 0].mean()),
        planted=lambda losses, mask: np.exp(np.mean(losses * mask)),
        mistakes={
            "A mean of the rows' means gives short rows too much weight. Divide once.": (
                lambda losses, mask: np.exp(np.mean((losses * mask).sum(1) / mask.sum(1)))
            ),
            "Now the padding's loss is counted.": lambda losses, _: np.exp(losses.mean()),
            "A real token can have a loss of 0. Count the real tokens in the mask.": (
                lambda x, mask: np.exp((x * mask).sum() / np.count_nonzero(x * mask))
            ),
        },
    ),
    "bits_per_character": Exercise(
        inputs=lambda r: (r.uniform(50, 300), int(r.integers(90, 200)), int(r.integers(500, 900))),
        edges=lambda r: (float(r.choice([1, 2, 8])), int(r.integers(1, 4)), int(r.integers(3, 7))),
        cases={"a long text": (100.0, 80_000, 440_000)},
        reference=lambda perplexity, tokens, characters: np.log2(perplexity) * tokens / characters,
        mistakes={
            "That is in nats. Divide by ln 2.": lambda p, tokens, characters: (
                np.log(p) * tokens / characters
            ),
            "That is the perplexity per character. Take its logarithm.": (
                lambda p, tokens, characters: p ** (tokens / characters)
            ),
        },
    ),
    "continuation_counts": Exercise(
        inputs=lambda r: (r.integers(4, size=60).tolist(), int(r.integers(4)), 5),
        edges=lambda r: (r.integers(3, size=r.integers(1, 9)).tolist(), int(r.integers(3)), 3),
        reference=lambda ids, previous, size: _after(set(_triples(ids)), previous, size),
        mistakes={
            "These are plain counts of pairs. Count the different words that came before.": (
                lambda ids, previous, size: _after(_triples([0, *ids]), previous, size)
            ),
            "Count each different trigram only once.": (
                lambda ids, previous, size: _after(_triples(ids), previous, size)
            ),
        },
    ),
}
