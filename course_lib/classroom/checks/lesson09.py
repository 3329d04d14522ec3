"""Checks for lesson 09. Reading on gives the answers away."""

from collections.abc import Iterable

import numpy as np

from course_lib.classroom.checks.exercise import Exercise, random_mask, softmax


def _gradient(logits: np.ndarray, labels: np.ndarray, epsilon: float) -> np.ndarray:
    size = logits.shape[1]
    return softmax(logits) - (1 - epsilon) * np.eye(size)[labels] - epsilon / size


def _triples(ids: list[int]) -> Iterable[tuple[int, int, int]]:
    return zip(ids, ids[1:], ids[2:], strict=False)


def _after(triples: Iterable[tuple[int, int, int]], previous: int, size: int) -> np.ndarray:
    return np.bincount([word for _, middle, word in triples if middle == previous], minlength=size)


EXERCISES = {
    "loss_gradient": Exercise(
        inputs=lambda r: (r.normal(size=(3, 5)), r.integers(5, size=3), r.uniform(0.05, 0.3)),
        reference=_gradient,
        mistakes={
            "The sign is wrong: the right logit should rise.": lambda logits, labels, epsilon: (
                -_gradient(logits, labels, epsilon)
            ),
            "You left out the smoothing.": lambda logits, labels, _: _gradient(logits, labels, 0),
            "Epsilon is spread over all the tokens, the right one too.": (
                lambda logits, labels, epsilon: _gradient(logits, labels, epsilon * 5 / 4)
            ),
            "That is the gradient of the mean. Each position has its own loss.": (
                lambda logits, labels, epsilon: _gradient(logits, labels, epsilon) / 3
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
    "continuation_counts": Exercise(
        inputs=lambda r: (r.integers(4, size=60).tolist(), int(r.integers(4)), 5),
        reference=lambda ids, previous, size: _after(set(_triples(ids)), previous, size),
        mistakes={
            "These are plain counts of pairs. Count the different words that came before.": (
                lambda ids, previous, size: _after(_triples([0, *ids]), previous, size)
            ),
            "A trigram that comes again must not count again.": (
                lambda ids, previous, size: _after(_triples(ids), previous, size)
            ),
        },
    ),
}
