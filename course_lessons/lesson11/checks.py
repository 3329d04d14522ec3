"""Checks for lesson 11. This file contains the answers."""

from collections.abc import Callable
from functools import partial

import numpy as np

from course_lib.classroom.checks.arrays import (
    OVERFLOW,
    UNDERFLOW,
    any_mask,
    bare_softmax,
    global_softmax,
    random_mask,
    sizes,
    small,
    softmax,
)
from course_lib.classroom.checks.exercise import Exercise


def _padded(random: np.random.Generator, tiny: bool = False) -> tuple:
    mask = any_mask(random, *sizes(random, 2, most=4)) if tiny else random_mask(random, 4, 7)
    ids = random.choice([0, 3, 4, 5, 6, 7], mask.shape)  # 0 is <unk> here, as well as padding
    ids[range(len(ids)), mask.sum(1).astype(int) - 1] = 2
    return ids * mask.astype(int), mask


def _with_sos(random: np.random.Generator, tiny: bool = False) -> tuple:
    return tuple(np.pad(a, [(0, 0), (1, 0)], constant_values=1) for a in _padded(random, tiny))


def _tiny_logits(random: np.random.Generator) -> tuple:
    batch, time, size = sizes(random, 3)
    target = random.integers(size, size=(batch, time))
    mask = any_mask(random, batch, time)
    return small(random, batch, time, size), target * mask.astype(int), mask


def _one_sentence(logits: list[list[int]], token: int) -> tuple:
    return np.array([logits], float), np.full((1, len(logits)), token), np.ones((1, len(logits)))


def _reverse(ids: np.ndarray, mask: np.ndarray, keep: int = 1) -> np.ndarray:
    ids = ids.copy()
    for row, length in zip(ids, mask.sum(1).astype(int), strict=True):
        row[: length - keep] = row[: length - keep][::-1].copy()
    return ids


def _chosen(values: np.ndarray, target: np.ndarray) -> np.ndarray:
    return np.take_along_axis(values, target[..., None], -1)[..., 0]


def _total(
    z: np.ndarray, target: np.ndarray, mask: np.ndarray, normalise: Callable = softmax
) -> np.ndarray:
    return (np.log(_chosen(normalise(z), target)) * mask).sum(1)


def _entropy(right: float, wrong: float, size: int) -> float:
    return -right * np.log(right) - (size - 1) * wrong * np.log(wrong)


EXERCISES = {
    "reverse_words": Exercise(
        inputs=_padded,
        edges=partial(_padded, tiny=True),
        reference=_reverse,
        mistakes={
            "You reversed the padding too, so it now comes first.": lambda ids, mask: ids[:, ::-1],
            "You moved <eos> to the front. It stays last.": partial(_reverse, keep=0),
        },
    ),
    "teacher_forcing": Exercise(
        inputs=_with_sos,
        edges=partial(_with_sos, tiny=True),
        reference=lambda ids, mask: (ids[:, :-1], ids[:, 1:], mask[:, 1:]),
        planted=lambda ids, mask: (ids[:, :-1], ids[:, 1:], mask[:, :-1]),
        mistakes={
            "Id 0 is <unk> as well as padding, so the ids cannot tell you the mask.": (
                lambda ids, mask: (ids[:, :-1], ids[:, 1:], ids[:, 1:] != 0)
            ),
            "Now the labels equal the inputs, and the decoder would learn to copy.": (
                lambda ids, mask: (ids[:, :-1], ids[:, :-1], mask[:, :-1])
            ),
        },
    ),
    "lowest_loss": Exercise(
        inputs=lambda r: (int(r.integers(3, 30)), r.uniform(0.05, 0.4)),
        edges=lambda r: (int(r.choice([2, 3, 4000])), float(r.choice([0.001, 0.1, 0.5, 0.9]))),
        reference=lambda size, e: _entropy(1 - e + e / size, e / size, size),
        mistakes={
            "The right token gets a share too: its target is 1 - smoothing + smoothing / size.": (
                lambda size, e: _entropy(1 - e, e / (size - 1), size)
            ),
            "That is only the right token's surprisal. Take a weighted sum over all tokens.": (
                lambda size, e: -np.log(1 - e + e / size)
            ),
            "Only a one-hot target can be matched at a loss of 0.": lambda size, e: 0.0,
        },
    ),
    "log_probabilities": Exercise(
        inputs=lambda r: (r.normal(size=(4, 7, 8)), *_padded(r)),
        edges=_tiny_logits,
        cases={
            "large logits": _one_sentence([[1000, 1001]], token=0),
            "large and very negative logits": _one_sentence([[1000, 1001], [-1000, -999]], token=0),
            "logits that are far apart": _one_sentence([[0, 720, 721]], token=1),
            "a very unlikely token": _one_sentence([[30, 0]], token=1),
            "a probability that is too small for a float": _one_sentence([[30, 0]] * 30, token=1),
        },
        reference=_total,
        mistakes={
            "That is the mean per token. A sentence's log-probability is the sum.": (
                lambda z, target, mask: _total(z, target, mask) / mask.sum(1)
            ),
            "The padding is in your sum.": (
                lambda z, target, mask: np.log(_chosen(softmax(z), target)).sum(1)
            ),
            "You added logits. First turn them into log-probabilities, with a log-softmax.": (
                lambda z, target, mask: (_chosen(z, target) * mask).sum(1)
            ),
            "That is the loss. A log-probability has the opposite sign.": (
                lambda z, target, mask: -_total(z, target, mask)
            ),
            OVERFLOW: partial(_total, normalise=bare_softmax),
            UNDERFLOW: partial(_total, normalise=global_softmax),
        },
    ),
}
